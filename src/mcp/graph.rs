//! One tool for all questions to the graph of notes and of code, since each tool costs tokens in
//! every request.

use rmcp::model::{JsonObject, Tool};
use rutter_ops::{Answer, Environment, Error, Screen};
use serde_json::json;

pub const NAME: &str = "graph";
const DESCRIPTION: &str = "Ask about this repository's code, or how notes connect. Start with \
                           `code explore` and a question: it gives source, callers and notes. Use \
                           `code why` and `code impact` before changing code.";

/// The operations on offer. None writes anything when given only positional arguments.
const QUESTIONS: [&str; 17] = [
    "code explore",
    "code why",
    "code impact",
    "code callers",
    "code callees",
    "code implementations",
    "code routes",
    "code path",
    "code affected",
    "code outline",
    "code symbols",
    "graph backlinks",
    "graph neighbours",
    "graph path",
    "graph suggest",
    "graph communities",
    "graph report",
];

pub fn describe() -> Tool {
    let schema = json!({
        "type": "object",
        "properties": {
            "ask": {"type": "string", "enum": QUESTIONS},
            "about": {"type": "string", "description": "A question, symbol, file or note"},
            "to": {"type": "string", "description": "The end of a path"},
        },
        "required": ["ask"],
    });
    Tool::new(NAME, DESCRIPTION, schema.as_object().cloned().unwrap_or_default())
        .with_annotations(super::tools::hints(true))
}

pub fn call(environment: &Environment, arguments: &JsonObject) -> Result<Answer, Error> {
    let text = |field: &str| arguments.get(field)?.as_str().filter(|text| !text.is_empty());
    let operation =
        text("ask").filter(|ask| QUESTIONS.contains(ask)).and_then(rutter_ops::operation);
    let operation = operation
        .ok_or_else(|| Error::usage(format!("`ask` must be one of: {}", QUESTIONS.join(", "))))?;
    let words = [operation.name, "--"].into_iter().chain(text("about")).chain(text("to"));
    let matches =
        (operation.describe)(clap::Command::new(operation.name)).try_get_matches_from(words);
    let matches = matches.map_err(|_| {
        Error::usage(format!("`{}` takes other fields", operation.name))
            .hint("give `about`, and `to` only for a path")
    })?;
    (operation.run_arguments)(environment, &matches, &Screen::Pipe)
}
