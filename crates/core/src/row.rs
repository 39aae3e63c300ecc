//! Rows: facts, entities and edges, one JSON object to a line. Agentplane's field names are read too.

use std::ops::Range;

use serde_json::{Map, Value};

const STATEMENT: [&str; 4] = ["statement", "summary", "claim", "content"];
const LABEL: [&str; 2] = ["label", "name"];
const SOURCES: [&str; 4] = ["sources", "source_refs", "source_ref", "source"];
const RETIRED: [&str; 5] = ["superseded", "deprecated", "stale", "inactive", "dropped"];

/// One line of a JSONL file of facts, entities or edges.
#[derive(Debug, Clone)]
pub struct Row {
    pub line: u32,
    pub fields: Map<String, Value>,
}

/// What a row describes, as told by its fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Fact,
    Entity,
    Edge,
    /// Further names for an entity that another row defines.
    Alias,
    Other,
}

/// Each line that is not blank: its row, or its number and why it is none.
pub fn parse(text: &str) -> impl Iterator<Item = Result<Row, (u32, String)>> {
    let filled = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    filled.map(|(json, line)| match serde_json::from_str(json) {
        Ok(Value::Object(fields)) => Ok(Row { line, fields }),
        Ok(_) => Err((line, "the line is not a JSON object".into())),
        Err(error) => Err((line, format!("the line is not JSON, from column {}", error.column()))),
    })
}

impl Row {
    pub fn text(&self, name: &str) -> Option<&str> {
        self.fields.get(name)?.as_str().filter(|text| !text.trim().is_empty())
    }

    pub fn list(&self, name: &str) -> Vec<&str> {
        match self.fields.get(name) {
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            _ => self.text(name).into_iter().collect(),
        }
    }

    pub fn id(&self) -> Option<&str> {
        self.text("id")
    }

    pub fn label(&self) -> Option<&str> {
        LABEL.iter().find_map(|name| self.text(name))
    }

    pub fn statement(&self) -> Option<&str> {
        STATEMENT.iter().find_map(|name| self.text(name))
    }

    pub fn sources(&self) -> Vec<&str> {
        SOURCES.iter().flat_map(|name| self.list(name)).collect()
    }

    pub fn kind(&self) -> Kind {
        let has = |name| self.fields.contains_key(name);
        if has("from") || has("to") {
            Kind::Edge
        } else if has("entity") && has("aliases") {
            Kind::Alias
        } else if self.label().is_some() {
            Kind::Entity
        } else if self.statement().is_some() {
            Kind::Fact
        } else {
            Kind::Other
        }
    }

    /// In the form in which it is compared.
    pub fn status(&self) -> Option<String> {
        self.text("status").map(|status| crate::text::fold(status.trim()))
    }

    /// Whether it is kept only as history.
    pub fn is_retired(&self) -> bool {
        self.status().is_some_and(|status| RETIRED.contains(&&*status))
    }

    /// What the row says, without its bookkeeping.
    pub fn words(&self) -> Vec<&str> {
        let named = ["from", "relation", "to"].into_iter().filter(|_| self.kind() == Kind::Edge);
        let edge = named.filter_map(|name| self.text(name));
        let names = self.label().into_iter().chain(self.list("aliases"));
        names.chain(self.statement()).chain(edge).collect()
    }

    pub fn to_line(&self) -> String {
        Value::Object(self.fields.clone()).to_string()
    }

    /// The bytes of `line`, from which this row was read, that hold none of its [`words`](Self::words).
    pub(crate) fn silent_bytes(&self, line: &str) -> Vec<Range<usize>> {
        let place = |word: &str| {
            let json = Value::from(word).to_string();
            line.rfind(&json).map(|at| at + 1..at + json.len() - 1)
        };
        // A writer that escapes differently leaves the whole line to be searched.
        let Some(mut spoken) = self.words().into_iter().map(place).collect::<Option<Vec<_>>>()
        else {
            return Vec::new();
        };
        spoken.sort_by_key(|range| range.start);
        spoken.push(line.len()..line.len());
        let mut reached = 0;
        let gap = |range: Range<usize>| {
            let gap = reached..range.start;
            reached = reached.max(range.end);
            Some(gap).filter(|gap| !gap.is_empty())
        };
        spoken.into_iter().filter_map(gap).collect()
    }
}
