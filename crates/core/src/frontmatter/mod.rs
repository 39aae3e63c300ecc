//! The YAML block at the top of a note.

mod edit;
mod yaml;

use std::ops::Range;

pub use edit::{NotEditable, set};
use serde_json::{Map, Value};

/// A note's fields. Invalid YAML leaves an error, and whichever fields can be read on their own.
#[derive(Debug, Default, Clone)]
pub struct Frontmatter {
    /// Plain decimals are numbers here. `0x1F` and `1234e56` are text, since they may be ids.
    pub fields: Map<String, Value>,
    /// The same fields with every number as it is written: `1.10` is not `1.1`.
    written: Map<String, Value>,
    /// The YAML between the fences, in bytes. Its first line is line 2 of the file.
    pub yaml: Range<usize>,
    /// The byte at which the body starts; 0 if there is no frontmatter.
    pub body_start: usize,
    pub error: Option<Invalid>,
}

/// A fault in frontmatter, with its line in the file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invalid {
    pub line: u32,
    pub message: String,
}

impl Frontmatter {
    pub fn parse(text: &str) -> Self {
        let mut lines = text.split_inclusive('\n');
        let is_fence = |line: &str| line.trim_end() == "---";
        let Some(opening) =
            lines.next().filter(|line| is_fence(line.trim_start_matches('\u{feff}')))
        else {
            return Self::default();
        };
        let mut end = opening.len();
        for line in lines {
            if is_fence(line) {
                return Self::read(text, opening.len()..end, end + line.len());
            }
            end += line.len();
        }
        let starts_with_field = text.lines().nth(1).and_then(key_of).is_some();
        let message = "the frontmatter has no closing `---`".to_owned();
        Self { error: starts_with_field.then_some(Invalid { line: 1, message }), ..Self::default() }
    }

    fn read(text: &str, yaml: Range<usize>, body_start: usize) -> Self {
        let source = text.get(yaml.clone()).unwrap_or_default();
        let (yaml::Fields { typed, written }, error) = yaml::read(source);
        Self { fields: typed, written, yaml, body_start, error }
    }

    pub(crate) fn with_field(name: &str, value: &str) -> Self {
        let fields = Map::from_iter([(name.to_owned(), value.into())]);
        Self { written: fields.clone(), fields, ..Self::default() }
    }

    /// The line of `text` on which the field `name` starts, else the first.
    pub fn line_of(&self, text: &str, name: &str) -> u32 {
        let starts_it = |line| key_of(line).is_some_and(|key| key.eq_ignore_ascii_case(name));
        let index = text.get(self.yaml.clone()).and_then(|yaml| yaml.lines().position(starts_it));
        index.map_or(1, |index| index as u32 + 2)
    }

    /// A field, whatever the letter case of its name.
    pub fn get(&self, name: &str) -> Option<&Value> {
        named(&self.fields, name)
    }

    /// A field's values as they are written, whether it holds one or a list.
    pub fn list(&self, name: &str) -> Vec<String> {
        named(&self.written, name).map(scalars).unwrap_or_default()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.list(name).into_iter().next()
    }

    /// A field that holds one of some fixed words, such as `type`, in the form in which it is compared.
    pub fn word(&self, name: &str) -> Option<String> {
        self.text(name).map(|value| crate::text::fold(&value))
    }

    /// Every value with its field's name; nested fields are named `outer.inner`.
    pub fn flatten(&self) -> Vec<(String, String)> {
        fn visit(name: &str, value: &Value, out: &mut Vec<(String, String)>) {
            match value {
                Value::Object(map) => {
                    map.iter().for_each(|(k, v)| visit(&format!("{name}.{k}"), v, out))
                }
                Value::Array(items) => items.iter().for_each(|item| visit(name, item, out)),
                scalar => {
                    out.extend(scalars(scalar).into_iter().map(|text| (name.to_owned(), text)))
                }
            }
        }
        let mut out = Vec::new();
        self.written.iter().for_each(|(name, value)| visit(name, value, &mut out));
        out
    }
}

/// The fields of a whole YAML or JSON document.
pub fn read_yaml(text: &str) -> Result<Map<String, Value>, String> {
    match yaml::read(text) {
        (fields, None) => Ok(fields.typed),
        (_, Some(invalid)) => Err(invalid.message),
    }
}

/// A whole block, with its fences, of the `fields` that have a value. Each value is YAML already.
pub fn block<'a>(fields: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let lines =
        fields.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}\n", value?)));
    format!("---\n{}---\n", lines.collect::<String>())
}

/// `text` as a quoted YAML scalar. JSON's escapes are a subset of YAML's.
pub fn quote(text: &str) -> String {
    Value::from(text).to_string()
}

/// `items` as a one-line YAML list.
pub fn quote_list<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    format!("[{}]", items.into_iter().map(quote).collect::<Vec<_>>().join(", "))
}

/// The name of the top-level field that `line` starts, if it starts one.
pub fn key_of(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    let plain = key.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    (plain && value.chars().next().is_none_or(char::is_whitespace)).then_some(key.trim_end())
}

fn scalars(value: &Value) -> Vec<String> {
    match value {
        Value::Null | Value::Object(_) => Vec::new(),
        Value::String(text) if text.trim().is_empty() => Vec::new(),
        Value::String(text) => vec![text.trim().to_owned()],
        Value::Array(items) => items.iter().flat_map(scalars).collect(),
        other => vec![other.to_string()],
    }
}

fn named<'a>(fields: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    let any_case = || fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
    fields.get(name).or_else(|| any_case().map(|(_, value)| value))
}
