//! Codex's rollouts. Each message is recorded twice: as the model saw it, among injections, and as
//! the user saw it. Only the second is read.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Content, Entry, Header, Unreadable, agent, entries, error, parse, text_of, time, user,
};
use crate::{Host, tools};

const BOOKKEEPING: &[&str] =
    &["inter_agent_communication_metadata", "token_usage_record", "turn_context", "world_state"];
/// The editor extension puts open files and selections before this line.
const REQUEST_HEADING: &str = "## My request for Codex:";

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    subagent: bool,
    /// Set by the first prompt, so that a rollout written in both ways is read in one.
    dialect: Option<Dialect>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Dialect {
    /// Messages, commands and edits are `item_completed` events.
    Items,
    /// Older versions: `user_message` and `agent_message` events, and the model's own calls.
    Events,
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "type")]
    kind: String,
    timestamp: Option<String>,
    payload: Option<Kind>,
}

#[derive(Deserialize)]
struct Kind {
    #[serde(rename = "type")]
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Whole {
    payload: Value,
}

/// Gives whether the header is complete, which it is after the first record.
pub(super) fn header(record: &[u8], header: &mut Option<Header>) -> bool {
    if parse::<Envelope>(record).is_ok_and(|envelope| envelope.kind == "session_meta")
        && let Ok(Whole { payload }) = parse(record)
    {
        let text = |at: &str| payload.pointer(at).and_then(Value::as_str);
        *header = Some(Header {
            session: text("/id").unwrap_or_default().into(),
            folder: text("/cwd").map(Into::into),
            branch: text("/git/branch").map(Into::into),
            remote: text("/git/repository_url").map(Into::into),
            started: time(text("/timestamp")),
            subagent: is_subagent(&payload),
        });
    }
    true
}

fn is_subagent(meta: &Value) -> bool {
    meta["thread_source"] == "subagent" || meta["source"].get("subagent").is_some()
}

impl State {
    pub fn read(&mut self, record: &[u8], found: &mut Vec<Entry>) -> Result<(), Unreadable> {
        let envelope: Envelope = parse(record)?;
        let inner = envelope.payload.and_then(|payload| payload.kind).unwrap_or_default();
        let payload = || parse::<Whole>(record).map(|whole| whole.payload);
        let mut id = None;
        let mut contents = match (envelope.kind.as_str(), inner.as_str(), self.dialect) {
            ("session_meta", ..) => {
                // A forked rollout repeats its parent's record after its own.
                self.subagent |= is_subagent(&payload()?);
                Vec::new()
            }
            ("compacted", ..) => vec![Content::Compacted],
            ("event_msg", "error", _) => {
                error(&text_of(&payload()?["message"])).into_iter().collect()
            }
            ("event_msg", "item_completed", None | Some(Dialect::Items)) => {
                let item = &payload()?["item"];
                if item["type"] == "UserMessage" {
                    self.dialect = Some(Dialect::Items);
                }
                id = item["id"].as_str().map(String::from);
                completed(item)
            }
            ("event_msg", "user_message", None | Some(Dialect::Events)) => {
                self.dialect = Some(Dialect::Events);
                prompt(&payload()?["message"]).into_iter().collect()
            }
            ("event_msg", "agent_message", None | Some(Dialect::Events)) => {
                agent(&text_of(&payload()?["message"])).into_iter().collect()
            }
            ("response_item", "function_call" | "custom_tool_call", Some(Dialect::Events)) => {
                called(&payload()?)
            }
            ("response_item", output, Some(Dialect::Events))
                if output.ends_with("_call_output") =>
            {
                failure(&text_of(&payload()?["output"])).into_iter().collect()
            }
            ("event_msg" | "response_item", ..) => Vec::new(),
            (kind, ..) if BOOKKEEPING.contains(&kind) => Vec::new(),
            _ => return Err(Unreadable),
        };
        contents.retain(|content| !(self.subagent && matches!(content, Content::User(_))));
        found.extend(entries(id.as_deref(), record, envelope.timestamp.as_deref(), contents));
        Ok(())
    }
}

fn prompt(content: &Value) -> Option<Content> {
    let text = text_of(content);
    user(text.split_once(REQUEST_HEADING).map_or(&text, |(_, request)| request))
}

fn completed(item: &Value) -> Vec<Content> {
    let text = |key: &str| item[key].as_str().unwrap_or_default();
    let failed =
        text("status") == "failed" || item["exit_code"].as_i64().is_some_and(|code| code != 0);
    let mut contents = Vec::new();
    match text("type") {
        "UserMessage" => contents.extend(prompt(&item["content"])),
        "AgentMessage" => contents.extend(agent(&text_of(&item["content"]))),
        "Plan" => contents.extend(agent(text("text"))),
        "CommandExecution" => {
            contents.extend(tools::command(&item["command"]).map(Content::Command));
            // Codex has no tool for reading; it recognises the commands that do.
            let parts = item["parsed_cmd"].as_array().into_iter().flatten();
            let read = parts.filter(|part| part["type"] == "read");
            contents
                .extend(read.filter_map(|part| Some(Content::Read(part["path"].as_str()?.into()))));
        }
        "FileChange" if !failed && text("status") != "declined" => {
            let changes = item["changes"].as_object().into_iter().flatten();
            contents.extend(changes.map(|(path, change)| {
                Content::Edited(change["move_path"].as_str().unwrap_or(path).into())
            }));
        }
        "McpToolCall" => {
            let name = format!("mcp__{}__{}", text("server"), text("tool"));
            contents.push(tools::other(&name, &item["arguments"]));
        }
        _ => {}
    }
    if failed {
        let places = ["/aggregated_output", "/stderr", "/error/message", "/result/content"];
        contents.extend(places.iter().find_map(|at| error(&text_of(item.pointer(at)?))));
    }
    contents
}

fn called(call: &Value) -> Vec<Content> {
    let arguments = call["arguments"].as_str().and_then(|text| serde_json::from_str(text).ok());
    let name = call["name"].as_str().unwrap_or_default();
    tools::describe(Host::Codex, name, arguments.as_ref().unwrap_or(&call["input"]))
}

/// Older versions give a command's status only in the text that the model reads.
fn failure(output: &str) -> Option<Content> {
    if let Ok(output) = serde_json::from_str::<Value>(output) {
        output.pointer("/metadata/exit_code")?.as_i64().filter(|&code| code != 0)?;
        return error(output["output"].as_str()?);
    }
    let (head, body) = output.split_once("\nOutput:")?;
    let code = head.lines().find_map(|line| {
        line.strip_prefix("Exit code: ").or_else(|| line.strip_prefix("Process exited with code "))
    })?;
    if code == "0" { None } else { error(body) }
}
