//! Edits a JSON settings file in place, keeping the user's order, spacing, comments and line ends.

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner, ScannerOptions};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::SettingsError;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) struct JsonFile {
    mark: &'static str,
    root: CstRootNode,
}

impl JsonFile {
    /// Refuses what the host itself could not read. An empty file is an empty object.
    pub fn parse(text: &str, allow_comments: bool) -> Result<Self, SettingsError> {
        let (mark, text) =
            text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |rest| (BYTE_ORDER_MARK, rest));
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let unreadable =
            |error: &dyn std::fmt::Display| SettingsError::Unreadable(error.to_string());
        // The editing parser forgives much that hosts do not.
        let strict = if allow_comments { blank_comments(text) } else { text.into() };
        serde_json::from_slice::<IgnoredAny>(&strict).map_err(|error| unreadable(&error))?;
        let root = CstRootNode::parse(text, &ParseOptions::default())
            .map_err(|error| unreadable(&error))?;
        root.object_value().ok_or_else(|| unreadable(&"it is not a JSON object"))?;
        Ok(Self { mark, root })
    }

    pub fn object(&self, keys: &[&str]) -> Option<CstObject> {
        keys.iter().try_fold(self.root.object_value()?, |object, key| object.object_value(key))
    }

    pub fn value(&self, keys: &[&str]) -> Option<Value> {
        let (key, above) = keys.split_last()?;
        self.object(above)?.get(key)?.value()?.to_serde_value()
    }

    /// The object at `keys`, made if absent.
    pub fn make_object(&self, keys: &[&str]) -> Result<CstObject, SettingsError> {
        let object = self.root.object_value().and_then(|root| {
            keys.iter().try_fold(root, |object, key| object.object_value_or_create(key))
        });
        object.ok_or_else(|| SettingsError::Shape(keys.join(".")))
    }

    /// The array `key` of the object at `keys`, made if absent.
    pub fn make_array(&self, keys: &[&str], key: &str) -> Result<CstArray, SettingsError> {
        let array = self.make_object(keys)?.array_value_or_create(key);
        array.ok_or_else(|| SettingsError::Shape([keys, &[key]].concat().join(".")))
    }

    /// Removes the value at `keys` if it is an empty array or object, and so on upwards.
    pub fn prune(&self, keys: &[&str]) {
        let Some((key, above)) = keys.split_last() else { return };
        let Some(property) = self.object(above).and_then(|object| object.get(key)) else { return };
        // Judged by its text, so that one with a comment in it stays.
        let text = property.value().map(|value| value.to_string()).unwrap_or_default();
        if matches!(&*text.split_whitespace().collect::<String>(), "[]" | "{}") {
            property.remove();
            self.prune(above);
        }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.mark, self.root)
    }
}

/// Lines and columns stay where they are, for error messages.
fn blank_comments(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            let comment = &mut bytes[scanner.token_start()..scanner.token_end()];
            comment.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
    }
    bytes
}

/// Gives `key` this value, and leaves its spelling alone if it has it already.
pub(super) fn set(object: &CstObject, key: &str, value: &Value) {
    match object.get(key) {
        Some(old) if old.value().and_then(|old| old.to_serde_value()).as_ref() == Some(value) => {}
        Some(old) => old.set_value(input(value)),
        None => drop(object.append(key, input(value))),
    }
}

pub(super) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
