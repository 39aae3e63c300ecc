//! Edits a JSON settings file in place, keeping the user's order, spacing and line ends.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use crate::SettingsError;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) struct JsonFile {
    mark: &'static str,
    root: CstRootNode,
}

impl JsonFile {
    /// Refuses what the host itself could not read. An empty file is an empty object.
    pub fn parse(text: &str) -> Result<Self, SettingsError> {
        let (mark, text) =
            text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |rest| (BYTE_ORDER_MARK, rest));
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let unreadable =
            |error: &dyn std::fmt::Display| SettingsError::Unreadable(error.to_string());
        serde_json::from_str::<serde_json::Map<String, Value>>(text)
            .map_err(|error| unreadable(&error))?;
        let root = CstRootNode::parse(text, &ParseOptions::default())
            .map_err(|error| unreadable(&error))?;
        Ok(Self { mark, root })
    }

    pub fn object(&self, keys: &[&str]) -> Option<CstObject> {
        keys.iter().try_fold(self.root.object_value()?, |object, key| object.object_value(key))
    }

    /// The array `key` of the object at `keys`, made if absent.
    pub fn array(&self, keys: &[&str], key: &str) -> Result<CstArray, SettingsError> {
        let root = self.root.object_value();
        let object = root.and_then(|root| {
            keys.iter().try_fold(root, |object, key| object.object_value_or_create(key))
        });
        let array = object.and_then(|object| object.array_value_or_create(key));
        array.ok_or_else(|| SettingsError::Shape([keys, &[key]].concat().join(".")))
    }

    /// Removes the value at `keys` if it is an empty array or object, and so on upwards.
    pub fn prune(&self, keys: &[&str]) {
        let Some((key, above)) = keys.split_last() else { return };
        let Some(property) = self.object(above).and_then(|object| object.get(key)) else { return };
        let no_elements = property.array_value().is_some_and(|array| array.elements().is_empty());
        if no_elements
            || property.object_value().is_some_and(|object| object.properties().is_empty())
        {
            property.remove();
            self.prune(above);
        }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.mark, self.root)
    }
}

pub(crate) fn input(value: &Value) -> CstInputValue {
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
