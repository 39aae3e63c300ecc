//! The operations that the server runs, and the fields that each may be given. No field here names
//! a file outside the vaults and the archive, which is why `show` is absent.

use rutter_ops::{Cause, Environment, Error, Screen};
use serde_json::Value;

use crate::output;

const SEARCH: &[&str] = &[
    "query",
    "mode",
    "limit",
    "budget",
    "scope",
    "path",
    "collection",
    "tag",
    "where",
    "since",
    "until",
];

pub const ROUTES: &[(&str, &[&str])] = &[
    ("search", SEARCH),
    ("status", &[]),
    ("stats", &["days"]),
    ("check", &[]),
    ("next", &["all"]),
    ("inbox", &["id"]),
    ("accept", &["id", "seen", "despite_review"]),
    ("reject", &["id", "reason", "seen"]),
    ("undo", &["id"]),
    ("note confirm", &["note", "seen", "hash"]),
    ("task list", &["all"]),
    ("task add", &["title", "due", "priority"]),
    ("task done", &["task", "seen"]),
    ("task drop", &["task", "seen"]),
    ("sessions", &["id", "project", "host", "since", "limit"]),
    ("mute", &["ref", "undo"]),
    ("forget", &["target", "dry_run", "seen"]),
    ("graph export", &["private"]),
    ("graph backlinks", &["note"]),
    ("page stamps", &[]),
    ("page today", &[]),
    ("page decisions", &["project"]),
    ("page health", &["code", "limit"]),
    ("page history", &["limit", "proposal"]),
    ("page facets", &[]),
    ("page note", &["ref", "peek"]),
    ("page amend", &["note", "seen", "due", "priority", "uncite", "retire"]),
    ("page text", &["ref", "session"]),
    ("page digest", &["id"]),
    ("page proposal", &["id"]),
    ("page edit", &["id", "seen", "path", "text"]),
    ("page recalled", &["limit", "session", "used"]),
    ("page keep", &["session", "at", "seen"]),
    ("page try", &["prompt", "session"]),
];

/// Gives the JSON that the command of this name prints.
pub fn call(environment: &Environment, name: &str, request: Value) -> Result<Value, Error> {
    let route = ROUTES.iter().find(|(route, _)| *route == name);
    let (Some((_, allowed)), Some(operation)) = (route, rutter_ops::operation(name)) else {
        return Err(Cause::NoRoute.error(format!("`{name}` is not served here")));
    };
    let fields = request.as_object().ok_or_else(|| Error::usage("send a JSON object"))?;
    if let Some(field) = fields.keys().find(|field| !allowed.contains(&field.as_str())) {
        return Err(Error::usage(format!("`{name}` does not take `{field}` here")));
    }
    // Anywhere in the text, since a reference may be wrapped in spaces or a wikilink.
    if request["note"].as_str().is_some_and(|note| note.contains("repo:")) {
        return Err(Cause::PathRefused.error("a repository's files are not served"));
    }
    Ok(output::guarded(|| (operation.run_json)(environment, request, &Screen::Pipe))?.json)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_route_names_an_operation_and_its_fields() {
        for (name, fields) in super::ROUTES {
            let schema = (rutter_ops::operation(name).expect(name).request_schema)();
            for field in *fields {
                assert!(schema.as_value()["properties"].get(field).is_some(), "{name}: {field}");
            }
        }
    }
}
