//! A hook's input and output.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::adapter::Hook;
use crate::{Host, tools, words};

/// The points in a session that rutter acts on, whatever a host calls them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    /// A subagent starts. It has not seen what was injected into its parent.
    Subagent,
    Prompt,
    /// A tool has written or read files.
    Edited,
    /// The host is about to summarise the conversation.
    Compact,
    End,
}

/// Why a session starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Source {
    #[default]
    Startup,
    Resume,
    Clear,
    Compact,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub host: Host,
    pub moment: Moment,
    pub session: String,
    pub folder: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// At [`Moment::Start`].
    pub source: Source,
    /// At [`Moment::Prompt`]: the human's words, if there are any.
    pub prompt: Option<String>,
    /// At [`Moment::Edited`]: the files written.
    pub edited: Vec<PathBuf>,
    /// At [`Moment::Edited`]: the files read.
    pub read: Vec<PathBuf>,
    hook: &'static Hook,
}

impl Event {
    /// `None` for an event that rutter has no use for. Hosts add fields often, so unknown ones
    /// are passed over.
    pub fn read(host: Host, payload: &Value) -> Option<Self> {
        // Cursor also runs the hooks in Claude Code's settings, and would be handled twice.
        let from_cursor = ["cursor_version", "conversation_id"].map(|key| payload.get(key));
        if host == Host::Claude && from_cursor.iter().any(Option::is_some) {
            return None;
        }
        let text = |at: &str| payload.pointer(at)?.as_str().filter(|text| !text.is_empty());
        let name = text("/hook_event_name")?;
        let hook = host.adapter().hooks.iter().find(|hook| hook.event == name)?;
        let folder = text("/cwd").or_else(|| text("/workspace_roots/0")).map(PathBuf::from);
        let (mut edited, mut read) = (Vec::new(), Vec::new());
        if hook.moment == Moment::Edited {
            let (tool, input) = (text("/tool_name")?, &payload["tool_input"]);
            let base = folder.as_deref().unwrap_or(Path::new(""));
            let whole = |path: String| base.join(path).components().collect::<PathBuf>();
            edited.extend(tools::written(host, tool, input).into_iter().map(whole));
            read.extend(tools::read(host, tool, input).into_iter().map(whole));
            edited.first().or(read.first())?;
        }
        let session = text("/conversation_id").or_else(|| text("/session_id"));
        Some(Self {
            host,
            moment: hook.moment,
            session: session.unwrap_or("unknown").to_owned(),
            folder,
            transcript: text("/transcript_path").map(PathBuf::from),
            source: match text("/source") {
                Some("resume") => Source::Resume,
                Some("clear") => Source::Clear,
                Some("compact") => Source::Compact,
                _ => Source::Startup,
            },
            // What prompts a subagent is its parent.
            prompt: text("/prompt")
                .filter(|_| hook.moment == Moment::Prompt && text("/agent_id").is_none())
                .and_then(words::typed),
            edited,
            read,
            hook,
        })
    }

    /// Whether the host takes context at this event.
    pub fn can_inject(&self) -> bool {
        self.hook.injects
    }

    /// What the hook prints to put `context` before the model. Codex drops an answer that has any
    /// other key.
    pub fn reply(&self, context: &str) -> Option<Value> {
        self.can_inject().then(|| match self.host {
            Host::Cursor => json!({"additional_context": context}),
            _ => json!({
                "hookSpecificOutput": {"hookEventName": self.hook.event, "additionalContext": context}
            }),
        })
    }
}
