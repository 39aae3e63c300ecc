//! The operations that are offered as tools. Their schemas sit in every request that a host makes
//! of its model, so each is cut down from the operation's own.

use rmcp::model::{JsonObject, ToolAnnotations};
use rutter_ops::{Answer, Environment, Error, Operation, Screen};
use serde_json::{Value, json};

struct Offer {
    operation: &'static str,
    description: &'static str,
    /// No other field is accepted, so a flag that is added to a command is not given to agents unseen.
    fields: &'static [&'static str],
    /// Hosts run such a tool without asking, or offer to.
    read_only: bool,
}

/// A field of `sessions`, and the operation that it asks for.
const HANDOVER: &str = "handover";

const OFFERS: &[Offer] = &[
    Offer {
        operation: "search",
        description: "Ask this project's notes, documents, past sessions and commits in plain \
                      words; get cited lines. \"Quoted words\" occur together; -word excludes. Give `also` too.",
        fields: &[
            "query", "also", "scope", "mode", "limit", "budget", "path", "tag", "since", "until",
        ],
        read_only: true,
    },
    Offer {
        operation: "show",
        description: "Read a note or a part of it. A reference is as `search` gives it, or a path \
                      or name, optionally with #lines=12-24 or #section=slug.",
        fields: &["refs", "context"],
        read_only: true,
    },
    Offer {
        operation: "brief",
        description: "A project's status, next steps, standing directives and recent work.",
        fields: &["project"],
        read_only: true,
    },
    Offer {
        operation: "sessions",
        description: "List past agent sessions, or read one. To go on with another agent's work, set `handover`.",
        fields: &["id", "project", "since", "limit"],
        read_only: true,
    },
    Offer {
        operation: "check",
        description: "Find broken links, invalid frontmatter and citations whose evidence has \
                      changed. Call it after editing a note.",
        fields: &["paths"],
        read_only: true,
    },
    Offer {
        operation: "remember",
        description: "Propose a note, standing rule or task for the user's memory. It is \
                      permanent only once the user accepts it.",
        fields: &["text", "kind", "title", "sources", "supersedes", "global", "team"],
        read_only: false,
    },
    Offer {
        operation: "work submit",
        description: "Work orders turn documents into cited pages. No fields: list them. `id`: \
                      read one. `id` and `result`: answer it, as a proposal.",
        fields: &["id", "result"],
        read_only: false,
    },
];

/// An operation as an MCP tool.
#[derive(Clone, Copy)]
pub struct Tool {
    offer: &'static Offer,
    operation: &'static Operation,
}

pub fn all() -> impl Iterator<Item = Tool> {
    OFFERS.iter().filter_map(|offer| {
        Some(Tool { offer, operation: rutter_ops::operation(offer.operation)? })
    })
}

impl Tool {
    pub fn name(self) -> String {
        self.operation.name.split(' ').next().unwrap_or_default().into()
    }

    pub fn describe(self) -> rmcp::model::Tool {
        let mut schema = JsonObject::new();
        schema.insert("type".into(), "object".into());
        let mut properties = self.properties();
        if ["show", "sessions", "work"].contains(&&*self.name()) {
            properties.insert(
                super::parts::FIELD.into(),
                json!({"type": "integer", "description": "Of a long reply"}),
            );
        }
        if self.operation.name == "sessions" {
            properties.insert(HANDOVER.into(), json!({"type": "boolean"}));
        }
        schema.insert("properties".into(), properties.into());
        let required = self.required();
        if !required.is_empty() {
            schema.insert("required".into(), required.into());
        }
        rmcp::model::Tool::new(self.name(), self.offer.description, schema)
            .with_annotations(hints(self.offer.read_only))
    }

    pub fn call(
        self,
        environment: &Environment,
        mut arguments: JsonObject,
    ) -> Result<Answer, Error> {
        let properties = self.properties();
        let is_handover =
            arguments.remove(HANDOVER).is_some_and(|given| as_meant(given, "boolean") == true);
        if let Some(operation) = rutter_ops::operation(HANDOVER).filter(|_| is_handover) {
            let id = as_meant(arguments.remove("id").unwrap_or_default(), "string");
            return (operation.run_json)(environment, json!({"id": id}), &Screen::Pipe);
        }
        for (name, value) in arguments.iter_mut().filter(|(_, value)| !value.is_null()) {
            let property = properties.get(name).ok_or_else(|| {
                let known: Vec<_> = properties.keys().collect();
                Error::usage(format!("there is no field `{name}`"))
                    .hint(format!("the fields are {known:?}"))
            })?;
            *value = as_meant(value.take(), property["type"].as_str().unwrap_or_default());
        }
        arguments.retain(|_, value| !value.is_null());
        if let Some(name) = self.required().iter().find(|name| !arguments.contains_key(*name)) {
            return Err(Error::usage(format!("the field `{name}` is required")));
        }
        (self.step(&arguments).run_json)(environment, arguments.into(), &Screen::Pipe)
    }

    /// One tool lists, shows and answers work orders, by the fields that it is given.
    fn step(self, arguments: &JsonObject) -> &'static Operation {
        let earlier = if arguments.contains_key("id") { "work show" } else { "work" };
        rutter_ops::operation(earlier)
            .filter(|_| self.is_work() && !arguments.contains_key("result"))
            .unwrap_or(self.operation)
    }

    fn is_work(self) -> bool {
        self.operation.name == "work submit"
    }

    fn properties(self) -> JsonObject {
        let schema = (self.operation.request_schema)().to_value();
        let property = |name: &&str| {
            let field = schema["properties"].get(name)?;
            let mut property = shape(field, &schema);
            if let Some(description) = field["description"].as_str() {
                let summary = description.split("\n\n").next().unwrap_or_default();
                property["description"] = summary.replace("repeatable: ", "match ").into();
            }
            Some((name.to_string(), property))
        };
        self.offer.fields.iter().filter_map(property).collect()
    }

    /// The required fields, read from clap, since the schema gives every field a default.
    fn required(self) -> Vec<String> {
        let command = (self.operation.describe)(clap::Command::new(self.operation.name));
        let required = command
            .get_arguments()
            .filter(|argument| argument.is_required_set() && !self.is_work());
        required.map(|argument| argument.get_id().to_string()).collect()
    }
}

/// A tool that writes only makes a proposal on this device. Unless it says so, `codex exec` cancels it.
pub fn hints(read_only: bool) -> ToolAnnotations {
    let hints = ToolAnnotations::new().read_only(read_only).open_world(false);
    if read_only { hints } else { hints.destructive(false) }
}

/// Clients and models send a list, a number or a switch as text, one value for a list, and an empty
/// value for a field that they mean to leave out. That becomes null.
fn as_meant(given: Value, kind: &str) -> Value {
    let is_empty = |value: &Value| {
        value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
    };
    let parsed = given.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    match (kind, parsed.unwrap_or_else(|| given.clone())) {
        _ if is_empty(&given) || given == json!([]) => Value::Null,
        ("array", parsed) => {
            let items = if let Value::Array(items) = parsed { items } else { vec![given] };
            let items: Vec<Value> = items
                .into_iter()
                .map(|it| as_meant(it, "string"))
                .filter(|it| !it.is_null())
                .collect();
            if items.is_empty() { Value::Null } else { items.into() }
        }
        ("string", _) if given.is_number() => given.to_string().into(),
        ("string", Value::Array(one)) if given.is_array() && one.len() == 1 => one[0].clone(),
        ("string", _) => given,
        ("integer", Value::Number(number))
            if number.as_f64().is_some_and(|it| it.fract() == 0.0) =>
        {
            json!(number.as_f64().unwrap_or_default() as i64)
        }
        (_, parsed) => parsed,
    }
}

/// A field's type alone, with no references, unions or nulls, which some hosts' models refuse.
fn shape(field: &Value, root: &Value) -> Value {
    let defined = field["$ref"].as_str().and_then(|at| root.pointer(at.strip_prefix('#')?));
    if let Some(inner) = defined.or_else(|| field["anyOf"].get(0)) {
        return shape(inner, root);
    }
    let variants = field["oneOf"].as_array().map_or(std::slice::from_ref(field), Vec::as_slice);
    let choices = variants.iter().flat_map(|variant| {
        variant.get("const").into_iter().chain(variant["enum"].as_array().into_iter().flatten())
    });
    let choices: Vec<_> = choices.collect();
    let kind = field["type"].get(0).unwrap_or(&field["type"]);
    match field.get("items") {
        _ if !choices.is_empty() => json!({"type": "string", "enum": choices}),
        Some(items) => json!({"type": kind, "items": shape(items, root)}),
        None => json!({"type": kind}),
    }
}
