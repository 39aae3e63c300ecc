//! The fields that the flat formats give each node and edge.

use rutter_core::text::printable;
use serde_json::Value;

/// Each with its type, as GraphML names it.
pub(super) const NODE_FIELDS: [(&str, &str); 4] =
    [("label", "string"), ("kind", "string"), ("community", "int"), ("degree", "int")];
pub(super) const EDGE_FIELDS: [(&str, &str); 4] =
    [("kind", "string"), ("relation", "string"), ("origin", "string"), ("line", "int")];

pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => printable(text).into_owned(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
