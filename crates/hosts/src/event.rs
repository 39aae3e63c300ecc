//! A hook's input and output.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::Host;

/// The points in a session that rutter acts on, whatever a host calls them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    End,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub host: Host,
    pub moment: Moment,
    pub session: String,
    pub folder: Option<PathBuf>,
    name: &'static str,
}

impl Event {
    /// `None` for an event that rutter has no use for. Hosts add fields often, so unknown ones
    /// are passed over.
    pub fn read(host: Host, payload: &Value) -> Option<Self> {
        let text =
            |key: &str| payload.get(key).and_then(Value::as_str).filter(|text| !text.is_empty());
        let hook =
            host.adapter().hooks.iter().find(|hook| Some(hook.event) == text("hook_event_name"))?;
        Some(Self {
            host,
            moment: hook.moment,
            session: text("session_id").unwrap_or("unknown").to_owned(),
            folder: text("cwd").map(PathBuf::from),
            name: hook.event,
        })
    }

    /// What the hook prints to put `context` before the model.
    pub fn reply(&self, context: &str) -> Value {
        json!({"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": context}})
    }
}
