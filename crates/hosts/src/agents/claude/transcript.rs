//! Claude Code's transcripts. Most of their bytes are copies of requests, so a record's type is read
//! before anything else of it.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::DIALECT;
use crate::records::calls::{self, Waiting};
use crate::records::stream::Format;
use crate::records::{
    Content, Ending, Entry, HOST_ERROR, Header, Part, Unreadable, agent, entries, of_call,
    of_result, parse, text_of, time, user,
};
use crate::tools::{self, CallKind};
use crate::words;

const BOOKKEEPING: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "ai-title",
    "atis-latch",
    "call-started",
    "cost-state",
    "custom-title",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "progress",
    "queue-operation",
    "summary",
    "tag",
    "tools-used",
    "worktree-state",
];

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    waiting: Waiting,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    #[serde(rename = "type")]
    kind: String,
    subtype: Option<String>,
    uuid: Option<String>,
    timestamp: Option<String>,
    session_id: Option<String>,
    agent_id: Option<String>,
    cwd: Option<String>,
    git_branch: Option<String>,
    forked_from: Option<IgnoredAny>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    is_api_error_message: Option<bool>,
    prompt_source: Option<String>,
    #[serde(default)]
    origin: Value,
    attachment: Option<Attachment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attachment {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(default)]
    prompt: Value,
    command_mode: Option<String>,
    is_meta: Option<bool>,
    #[serde(default)]
    origin: Value,
}

#[derive(Deserialize)]
struct Turn {
    message: Message,
}

/// Built only for the few tools whose details are read: for an edit, they hold the whole file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    #[serde(default)]
    tool_use_result: Value,
}

#[derive(Deserialize)]
struct Message {
    content: Value,
    model: Option<String>,
}

/// Gives whether the header is complete.
fn read_header(record: &[u8], header: &mut Option<Header>) -> bool {
    let Ok(record) = parse::<Envelope>(record) else { return false };
    let in_conversation = ["user", "assistant", "attachment", "system"].contains(&&*record.kind);
    let Some(session) = record.session_id.filter(|_| in_conversation) else { return false };
    let subagent = record.is_sidechain == Some(true);
    *header = Some(Header {
        session: record.agent_id.filter(|_| subagent).unwrap_or(session),
        folder: record.cwd.map(Into::into),
        branch: branch(record.git_branch),
        remote: None,
        started: time(record.timestamp.as_deref()),
        subagent,
        fork: record.forked_from.is_some(),
        is_second_best: false,
    });
    true
}

fn branch(name: Option<String>) -> Option<String> {
    name.filter(|name| !name.is_empty() && name != "HEAD")
}

impl Format for State {
    fn header(record: &[u8], header: &mut Option<Header>) -> bool {
        read_header(record, header)
    }

    fn read(&mut self, record: &[u8], found: &mut Vec<Entry>) -> Result<(), Unreadable> {
        let envelope: Envelope = parse(record)?;
        let parts = match envelope.kind.as_str() {
            "user" => self.user_turn(&envelope, record)?,
            "assistant" => self.assistant_turn(&envelope, &parse::<Turn>(record)?.message),
            "attachment" => queued(&envelope),
            "system" if envelope.subtype.as_deref() == Some("compact_boundary") => {
                vec![Content::Compacted.into()]
            }
            kind if kind == "system" || kind.starts_with("api-") || BOOKKEEPING.contains(&kind) => {
                return Ok(());
            }
            _ => return Err(Unreadable),
        };
        let branch = branch(envelope.git_branch);
        let new = entries(envelope.uuid.as_deref(), record, envelope.timestamp.as_deref(), parts);
        found.extend(new.into_iter().map(|entry| Entry { branch: branch.clone(), ..entry }));
        Ok(())
    }
}

impl State {
    /// Errors come first and other results last, which keeps the ids that archives hold.
    fn user_turn(&mut self, envelope: &Envelope, record: &[u8]) -> Result<Vec<Part>, Unreadable> {
        let content = &parse::<Turn>(record)?.message.content;
        let (errors, others): (Vec<_>, Vec<_>) = blocks(content)
            .filter(|block| block["type"] == "tool_result" || block["is_error"] == true)
            .partition(|block| block["is_error"] == true);
        let mut parts: Vec<Part> =
            errors.into_iter().flat_map(|block| self.result(block, record)).collect();
        let text = text_of(content);
        let flags = [envelope.is_meta, envelope.is_compact_summary, envelope.is_sidechain];
        let may_be_typed = !flags.contains(&Some(true))
            && envelope.prompt_source.as_deref() != Some("system")
            && is_human(&envelope.origin);
        match words::inside(&text, "bash-input").filter(|_| text.starts_with("<bash-input>")) {
            Some(command) if may_be_typed => parts.push(Content::Command(command.into()).into()),
            _ if envelope.is_compact_summary == Some(true) => {}
            _ => parts.extend(prompt_or_report(&text, may_be_typed)),
        }
        parts.extend(others.into_iter().flat_map(|block| self.result(block, record)));
        Ok(parts)
    }

    fn result(&mut self, block: &Value, record: &[u8]) -> Vec<Part> {
        let id = block["tool_use_id"].as_str().unwrap_or_default();
        let text = text_of(&block["content"]);
        let unseen = if text.starts_with("Exit code ") { CallKind::Shell } else { CallKind::Other };
        let kind = self.waiting.take(id).unwrap_or(unseen);
        let ending = match kind {
            _ if block["is_error"] == true => Ending::of_error(&text),
            _ if text.starts_with("<tool_use_error>") => Ending::Void,
            CallKind::Shell if text.starts_with("Command running in background") => {
                Ending::ran("", None)
            }
            CallKind::Shell => Ending::ran(&text, Some(false)),
            _ => Ending::worked(),
        };
        let details = matches!(kind, CallKind::Question | CallKind::Plan)
            .then(|| parse::<Details>(record).ok());
        let details = details.flatten().map(|it| it.tool_use_result).unwrap_or_default();
        of_result(Some(id), calls::ended(kind, ending, &text, &details)).collect()
    }

    fn assistant_turn(&mut self, envelope: &Envelope, message: &Message) -> Vec<Part> {
        if envelope.is_api_error_message == Some(true) {
            return vec![HOST_ERROR.into()];
        }
        // The client writes such turns itself, to keep the roles alternating.
        if message.model.as_deref() == Some("<synthetic>") {
            return Vec::new();
        }
        let mut parts: Vec<Part> =
            agent(&text_of(&message.content)).map(Part::from).into_iter().collect();
        for call in blocks(&message.content).filter(|block| block["type"] == "tool_use") {
            let [id, tool] = ["id", "name"].map(|key| call[key].as_str().unwrap_or_default());
            self.waiting.add(&DIALECT.tools, id, tool, &call["input"]);
            parts.extend(of_call(Some(id), tools::describe(&DIALECT.tools, tool, &call["input"])));
        }
        parts
    }
}

/// What the user types while the agent works is recorded only as an attachment, as is a notice then.
fn queued(envelope: &Envelope) -> Vec<Part> {
    let is_queued = |attachment: &&Attachment| attachment.kind.as_deref() == Some("queued_command");
    let Some(attachment) = envelope.attachment.as_ref().filter(is_queued) else {
        return Vec::new();
    };
    let may_be_typed = attachment.command_mode.as_deref().is_none_or(|mode| mode == "prompt")
        && ![attachment.is_meta, envelope.is_sidechain].contains(&Some(true))
        && is_human(&attachment.origin);
    prompt_or_report(&text_of(&attachment.prompt), may_be_typed)
}

fn prompt_or_report(text: &str, may_be_typed: bool) -> Vec<Part> {
    let turn = may_be_typed.then(|| user(&DIALECT.wrapping, text)).flatten();
    let report = if matches!(turn, Some(Content::User(_))) { None } else { calls::notified(text) };
    turn.into_iter().chain(report).map(Part::from).collect()
}

fn is_human(origin: &Value) -> bool {
    origin["kind"].as_str().is_none_or(|kind| kind == "human" || kind == "user")
}

fn blocks(content: &Value) -> impl Iterator<Item = &Value> {
    content.as_array().into_iter().flatten()
}
