//! Changes one field of a note, and leaves every other byte alone.

use std::ops::Range;

use serde_json::{Map, Value};

use super::{Frontmatter, Syntax, key_of, toml, toml_editing};
use crate::text::slice;

/// Why a field cannot be changed safely.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotEditable {
    #[error("its frontmatter is not valid: {0}")]
    Invalid(String),
    #[error("`{0}` cannot be a field's name")]
    Name(String),
    #[error("`{0}` cannot be changed without touching other fields")]
    Entangled(String),
}

/// `text` with the field `name` set to `value`, or without it.
pub fn set(text: &str, name: &str, value: Option<&Value>) -> Result<String, NotEditable> {
    let before = Frontmatter::parse(text);
    if let Some(invalid) = before.error {
        return Err(NotEditable::Invalid(invalid.message));
    } else if key_of(&format!("{name}:")) != Some(name) || name.contains(['\n', '#']) {
        return Err(NotEditable::Name(name.into()));
    } else if before.body_start == 0 {
        let block = value.map(|value| format!("---\n{}---\n", entry(name, value)));
        return Ok(block.unwrap_or_default() + text);
    }
    let block = slice(text, before.source.clone());
    let (keys, splice) = match before.syntax {
        Syntax::Yaml => (vec![name.to_owned()], Some(yaml_splice(block, name, value))),
        Syntax::Toml => {
            let keys = toml::keys_of(&before.fields, name);
            let splice = toml_editing::splice(block, &keys, value);
            (keys, splice)
        }
    };
    let entangled = || NotEditable::Entangled(name.into());
    let ((range, mut new), start) = (splice.ok_or_else(entangled)?, before.source.start);
    if slice(text, 0..before.body_start).contains("\r\n") {
        new = new.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    let mut edited = text.to_owned();
    edited.replace_range(start + range.start..start + range.end, &new);

    let after = Frontmatter::parse(&edited);
    let is_sound = after.error.is_none()
        && without(before.fields, &keys) == without(after.fields.clone(), &keys)
        && after.get(name).is_some() == value.is_some();
    if is_sound { Ok(edited) } else { Err(entangled()) }
}

/// `fields` without the one that `keys` lead to, and without the tables that this leaves empty.
fn without(mut fields: Map<String, Value>, keys: &[String]) -> Map<String, Value> {
    let Some((first, rest)) = keys.split_first() else { return fields };
    fields.retain(|key, value| match value {
        _ if !key.eq_ignore_ascii_case(first) => true,
        Value::Object(inner) if !rest.is_empty() => {
            *inner = without(std::mem::take(inner), rest);
            !inner.is_empty()
        }
        _ => !rest.is_empty(),
    });
    fields
}

fn yaml_splice(block: &str, name: &str, value: Option<&Value>) -> (Range<usize>, String) {
    let (mut at, mut found) = (0, None);
    for line in block.split_inclusive('\n') {
        match (&mut found, key_of(line)) {
            (None, Some(key)) if key.eq_ignore_ascii_case(name) => {
                found = Some((key, at..at + line.len()));
            }
            (Some(_), _) if line.trim().is_empty() || line.starts_with('#') => {}
            (Some((_, range)), _) if line.starts_with([' ', '\t', '-', ']', '}']) => {
                range.end = at + line.len();
            }
            (Some(_), _) => break,
            (None, _) => {}
        }
        at += line.len();
    }
    let (key, range) = found.unwrap_or((name, block.len()..block.len()));
    (range, value.map(|value| entry(key, value)).unwrap_or_default())
}

fn entry(name: &str, value: &Value) -> String {
    match value {
        Value::Array(items) if !items.is_empty() => {
            let lines = items.iter().map(|item| format!("  - {}\n", scalar(item)));
            format!("{name}:\n{}", lines.collect::<String>())
        }
        other => format!("{name}: {}\n", scalar(other)),
    }
}

/// A single word or a date goes without quotes, unless YAML would take it for something else.
fn scalar(value: &Value) -> String {
    const RESERVED: [&str; 11] =
        ["true", "false", "yes", "no", "on", "off", "null", "y", "n", "nan", "inf"];
    let is_word = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-/".contains(c))
            && !RESERVED.contains(&text.to_ascii_lowercase().as_str())
    };
    let is_date =
        |text: &str| text.parse::<jiff::civil::Date>().is_ok_and(|d| d.to_string() == text);
    match value.as_str() {
        Some(text) if is_word(text) || is_date(text) => text.into(),
        _ => value.to_string(),
    }
}
