//! Reads YAML fields without losing how their numbers were written.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_saphyr::{NonFiniteFloatPolicy, Options};

use super::fields::Fields;
use super::{Invalid, key_of};

/// What the parser makes of a number that no float can hold, such as the commit `12e4567`.
const NOT_FINITE: [&str; 3] = [".inf", "-.inf", ".nan"];

pub(super) fn read(yaml: &str) -> (Fields, Option<Invalid>) {
    match parse(yaml).or_else(|invalid| as_template(yaml).ok_or(invalid)) {
        Ok(fields) => (fields, None),
        Err(invalid) => (
            Fields::salvage(yaml, |line| key_of(line).is_some(), |entry| parse(entry).ok()),
            Some(invalid),
        ),
    }
}

/// As in Obsidian, `no` and `on` are words and `007` keeps its zeros.
fn options() -> Options {
    serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        with_snippet: false,
    }
}

fn parse(yaml: &str) -> Result<Fields, Invalid> {
    let read = |reader: Reader<'_>| {
        serde_saphyr::with_deserializer_from_str_with_options(yaml, options(), |deserializer| {
            reader.deserialize(deserializer)
        })
    };
    let mut typed = read(Reader(&Value::Null)).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line() as u32) + 1;
        // The parser counts lines from the fence, so its own position would mislead.
        let text = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let cause = text.split(" at line ").next().unwrap_or_default();
        Invalid { line, message: format!("the frontmatter is not valid YAML: {cause}") }
    })?;
    // A number tagged `!!int` refuses to be read as text.
    let reread = has_number(&typed).then(|| read(Reader(&typed)).ok()).flatten();
    let written = reread.unwrap_or_else(|| typed.clone());
    keep_only_decimals(&mut typed, &written);
    match (typed, written) {
        (Value::Object(typed), Value::Object(written)) => Ok(Fields { typed, written }),
        (Value::Null, _) => Ok(Fields::default()),
        _ => {
            Err(Invalid { line: 2, message: "the frontmatter is not `name: value` fields".into() })
        }
    }
}

fn has_number(value: &Value) -> bool {
    match value {
        Value::Number(_) => true,
        Value::String(text) => NOT_FINITE.contains(&text.as_str()),
        Value::Array(items) => items.iter().any(has_number),
        Value::Object(fields) => fields.values().any(has_number),
        Value::Null | Value::Bool(_) => false,
    }
}

/// Turns every number that is not a plain decimal back into its text.
fn keep_only_decimals(typed: &mut Value, written: &Value) {
    match (typed, written) {
        (Value::Array(items), Value::Array(written)) => {
            items.iter_mut().zip(written).for_each(|(a, b)| keep_only_decimals(a, b));
        }
        (Value::Object(fields), Value::Object(written)) => {
            fields.values_mut().zip(written.values()).for_each(|(a, b)| keep_only_decimals(a, b));
        }
        (typed, Value::String(text)) if has_number(typed) => {
            let is_decimal = text.chars().all(|c| c.is_ascii_digit() || "+-.".contains(c));
            let overflowed = typed.is_f64() && !text.contains('.');
            if !is_decimal || overflowed || typed.is_string() {
                *typed = written.clone();
            }
        }
        _ => {}
    }
}

/// Parses YAML a second time, as text wherever the first parse (the field) found a number.
struct Reader<'a>(&'a Value);

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        match self.0 {
            Value::Number(_) | Value::String(_) if has_number(self.0) => {
                String::deserialize(deserializer).map(Value::String)
            }
            _ => deserializer.deserialize_any(self),
        }
    }
}

macro_rules! visit_scalars {
    ($($method:ident($value:ident: $type:ty) => $json:expr;)*) => {$(
        fn $method<E>(self, $value: $type) -> Result<Value, E> {
            Ok(Value::from($json))
        }
    )*};
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    visit_scalars! {
        visit_bool(value: bool) => value;
        visit_str(value: &str) => value;
        visit_f64(value: f64) => value;
        visit_i64(value: i64) => value;
        visit_u64(value: u64) => value;
        // `Value`'s own visitor refuses these, and a long id would spoil the whole block.
        visit_i128(value: i128) => value as f64;
        visit_u128(value: u128) => value as f64;
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(Reader(&self.0[items.len()]))? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(name) = map.next_key::<String>()? {
            let value = map.next_value_seed(Reader(&self.0[&name]))?;
            fields.insert(name, value);
        }
        Ok(Value::Object(fields))
    }
}

/// A template's `created: {{date}}` is not YAML until it is filled in, and is no fault.
fn as_template(yaml: &str) -> Option<Fields> {
    let masked = yaml.contains("{{").then(|| yaml.replace("{{", "⦃").replace("}}", "⦄"))?;
    let unmask = |fields| {
        let json = Value::Object(fields).to_string();
        serde_json::from_str(&json.replace('⦃', "{{").replace('⦄', "}}")).ok()
    };
    let Fields { typed, written } = parse(&masked).ok()?;
    Some(Fields { typed: unmask(typed)?, written: unmask(written)? })
}
