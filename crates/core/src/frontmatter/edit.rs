//! Changes one field of a note, and leaves every other byte alone.

use serde_json::Value;

use super::{Frontmatter, key_of};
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
    let (mut at, mut found) = (before.yaml.start, None);
    for line in slice(text, before.yaml.clone()).split_inclusive('\n') {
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
    let (key, range) = found.unwrap_or((name, before.yaml.end..before.yaml.end));
    let mut edited = text.to_owned();
    let line_end = if slice(text, 0..before.body_start).contains("\r\n") { "\r\n" } else { "\n" };
    let lines = value.map(|value| entry(key, value).replace('\n', line_end));
    edited.replace_range(range, &lines.unwrap_or_default());

    let after = Frontmatter::parse(&edited);
    let others = |fields: &Frontmatter| {
        let mut fields = fields.fields.clone();
        fields.retain(|key, _| !key.eq_ignore_ascii_case(name));
        fields
    };
    let is_sound = after.error.is_none()
        && others(&before) == others(&after)
        && after.get(name).is_some() == value.is_some();
    if is_sound { Ok(edited) } else { Err(NotEditable::Entangled(name.into())) }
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
