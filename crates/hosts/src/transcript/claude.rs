//! Claude Code's transcripts. Most of their bytes are copies of requests, so a record's type is read
//! before anything else of it.

use serde::Deserialize;
use serde_json::Value;

use super::{
    Content, Entry, Header, Unreadable, agent, entries, error, parse, text_of, time, user,
};
use crate::{Host, tools, words};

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

#[derive(Deserialize)]
struct Message {
    content: Value,
    model: Option<String>,
}

/// Gives whether the header is complete.
pub(super) fn header(record: &[u8], header: &mut Option<Header>) -> bool {
    let Ok(record) = parse::<Envelope>(record) else { return false };
    let in_conversation = ["user", "assistant", "attachment", "system"].contains(&&*record.kind);
    let Some(session) = record.session_id.filter(|_| in_conversation) else { return false };
    let subagent = record.is_sidechain == Some(true);
    *header = Some(Header {
        session: record.agent_id.filter(|_| subagent).unwrap_or(session),
        folder: record.cwd.map(Into::into),
        branch: record.git_branch.filter(|branch| !branch.is_empty() && branch != "HEAD"),
        remote: None,
        started: time(record.timestamp.as_deref()),
        subagent,
    });
    true
}

pub(super) fn read(record: &[u8], found: &mut Vec<Entry>) -> Result<(), Unreadable> {
    let envelope: Envelope = parse(record)?;
    let contents = match envelope.kind.as_str() {
        "user" => user_turn(&envelope, &parse::<Turn>(record)?.message.content),
        "assistant" => assistant_turn(&envelope, &parse::<Turn>(record)?.message),
        "attachment" => queued_prompt(&envelope).into_iter().collect(),
        "system" if envelope.subtype.as_deref() == Some("compact_boundary") => {
            vec![Content::Compacted]
        }
        kind if kind == "system" || kind.starts_with("api-") || BOOKKEEPING.contains(&kind) => {
            return Ok(());
        }
        _ => return Err(Unreadable),
    };
    found.extend(entries(
        envelope.uuid.as_deref(),
        record,
        envelope.timestamp.as_deref(),
        contents,
    ));
    Ok(())
}

fn user_turn(envelope: &Envelope, content: &Value) -> Vec<Content> {
    let failed = blocks(content).filter(|block| block["is_error"] == true);
    let mut contents: Vec<_> =
        failed.filter_map(|block| error(&text_of(&block["content"]))).collect();
    let flags = [envelope.is_meta, envelope.is_compact_summary, envelope.is_sidechain];
    if !flags.contains(&Some(true))
        && envelope.prompt_source.as_deref() != Some("system")
        && is_human(&envelope.origin)
    {
        let text = text_of(content);
        match words::inside(&text, "bash-input").filter(|_| text.starts_with("<bash-input>")) {
            Some(command) => contents.push(Content::Command(command.into())),
            None => contents.extend(user(&text)),
        }
    }
    contents
}

/// What the user types while the agent works is recorded only as an attachment.
fn queued_prompt(envelope: &Envelope) -> Option<Content> {
    let attachment = envelope.attachment.as_ref()?;
    let typed = attachment.kind.as_deref() == Some("queued_command")
        && attachment.command_mode.as_deref().is_none_or(|mode| mode == "prompt")
        && ![attachment.is_meta, envelope.is_sidechain].contains(&Some(true))
        && is_human(&attachment.origin);
    user(&text_of(typed.then_some(&attachment.prompt)?))
}

fn is_human(origin: &Value) -> bool {
    origin["kind"].as_str().is_none_or(|kind| kind == "human" || kind == "user")
}

fn assistant_turn(envelope: &Envelope, message: &Message) -> Vec<Content> {
    let text = text_of(&message.content);
    if envelope.is_api_error_message == Some(true) {
        return error(&text).into_iter().collect();
    }
    // The client writes such turns itself, to keep the roles alternating.
    if message.model.as_deref() == Some("<synthetic>") {
        return Vec::new();
    }
    let calls = blocks(&message.content).filter(|block| block["type"] == "tool_use");
    let calls = calls.flat_map(|call| {
        tools::describe(Host::Claude, call["name"].as_str().unwrap_or_default(), &call["input"])
    });
    agent(&text).into_iter().chain(calls).collect()
}

fn blocks(content: &Value) -> impl Iterator<Item = &Value> {
    content.as_array().into_iter().flatten()
}
