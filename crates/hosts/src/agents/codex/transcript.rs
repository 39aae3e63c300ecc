//! Codex's rollouts. Each message is recorded twice: as the model saw it, among injections, and as
//! the user saw it. Only the second is read.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::DIALECT;
use crate::records::calls::{self, Waiting};
use crate::records::stream::Format;
use crate::records::{
    Content, Ending, Entry, HOST_ERROR, Header, Part, Unreadable, agent, entries, of_call,
    of_result, parse, text_of, time, user,
};
use crate::results::is_host_error;
use crate::tools::{self, CallKind};

const BOOKKEEPING: &[&str] =
    &["inter_agent_communication_metadata", "token_usage_record", "turn_context", "world_state"];

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    subagent: bool,
    /// Set by the first prompt, so that a rollout written in both ways is read in one.
    dialect: Option<Dialect>,
    waiting: Waiting,
    /// The questions last asked, which their answers name only by id. They are not stored, so
    /// answers that come in a later reading keep the id.
    #[serde(skip)]
    questions: Value,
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
    payload: Option<PayloadType>,
}

#[derive(Deserialize)]
struct PayloadType {
    #[serde(rename = "type")]
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Whole {
    payload: Value,
}

/// Gives whether the header is complete, which it is after the first record.
fn read_header(record: &[u8], header: &mut Option<Header>) -> bool {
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
            fork: text("/forked_from_id").is_some(),
            is_second_best: false,
        });
    }
    true
}

fn is_subagent(meta: &Value) -> bool {
    meta["thread_source"] == "subagent" || meta["source"].get("subagent").is_some()
}

impl Format for State {
    fn header(record: &[u8], header: &mut Option<Header>) -> bool {
        read_header(record, header)
    }

    fn read(&mut self, record: &[u8], found: &mut Vec<Entry>) -> Result<(), Unreadable> {
        let envelope: Envelope = parse(record)?;
        let inner = envelope.payload.and_then(|payload| payload.kind).unwrap_or_default();
        let payload = || parse::<Whole>(record).map(|whole| whole.payload);
        let mut id = None;
        let plain = |content: Option<Content>| content.into_iter().map(Part::from).collect();
        let mut parts: Vec<Part> = match (envelope.kind.as_str(), inner.as_str(), self.dialect) {
            ("session_meta", ..) => {
                // A forked rollout repeats its parent's record after its own.
                self.subagent |= is_subagent(&payload()?);
                Vec::new()
            }
            ("compacted", ..) => plain(Some(Content::Compacted)),
            ("event_msg", "error", _) => plain(Some(HOST_ERROR)),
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
                plain(prompt(&payload()?["message"]))
            }
            ("event_msg", "agent_message", None | Some(Dialect::Events)) => {
                plain(agent(&text_of(&payload()?["message"])))
            }
            ("response_item", "agent_message", _) => plain(report(&payload()?)),
            ("response_item", "function_call" | "custom_tool_call", Some(_)) => {
                self.called(&payload()?)
            }
            ("response_item", output, Some(_)) if output.ends_with("_call_output") => {
                self.returned(&payload()?)
            }
            ("event_msg" | "response_item", ..) => Vec::new(),
            (kind, ..) if BOOKKEEPING.contains(&kind) => Vec::new(),
            _ => return Err(Unreadable),
        };
        parts.retain(|part| {
            !(self.subagent && matches!(part.0, Content::User(_) | Content::Notice))
        });
        found.extend(entries(id.as_deref(), record, envelope.timestamp.as_deref(), parts));
        Ok(())
    }
}

impl State {
    fn called(&mut self, call: &Value) -> Vec<Part> {
        let arguments = call["arguments"].as_str().and_then(|text| serde_json::from_str(text).ok());
        let input = arguments.as_ref().unwrap_or(&call["input"]);
        let [id, name] = ["call_id", "name"].map(|key| call[key].as_str().unwrap_or_default());
        if name == "request_user_input" {
            self.questions = input["questions"].clone();
        // Every other call is an item too.
        } else if self.dialect == Some(Dialect::Items) && name != "update_plan" {
            return Vec::new();
        }
        self.waiting.add(&DIALECT.tools, id, name, input);
        of_call(Some(id), tools::describe(&DIALECT.tools, name, input)).collect()
    }

    fn returned(&mut self, result: &Value) -> Vec<Part> {
        let id = result["call_id"].as_str().unwrap_or_default();
        let unseen = (self.dialect == Some(Dialect::Events)).then_some(CallKind::Shell);
        let Some(kind) = self.waiting.take(id).or(unseen) else { return Vec::new() };
        let text = text_of(&result["output"]);
        let mut contents = calls::ended(kind, ending(&text), "", &Value::Null);
        if kind == CallKind::Question {
            contents.extend(calls::keyed_answers(&std::mem::take(&mut self.questions), &text));
        }
        of_result(Some(id), contents).collect()
    }
}

fn prompt(content: &Value) -> Option<Content> {
    user(&DIALECT.wrapping, &text_of(content))
}

/// A subagent's last message to its parent.
fn report(message: &Value) -> Option<Content> {
    let text = text_of(&message["content"]);
    calls::report(text.strip_prefix("Message Type: FINAL_ANSWER")?.split_once("\nPayload:")?.1)
}

fn completed(item: &Value) -> Vec<Part> {
    let text = |key: &str| item[key].as_str().unwrap_or_default();
    let said = |content: Option<Content>| content.into_iter().map(Part::from).collect();
    let failed =
        text("status") == "failed" || item["exit_code"].as_i64().is_some_and(|code| code != 0);
    let mut ending = if failed { Ending::Void } else { Ending::worked() };
    let mut contents = Vec::new();
    match text("type") {
        "UserMessage" => return said(prompt(&item["content"])),
        "AgentMessage" => return said(agent(&text_of(&item["content"]))),
        "Plan" => return said(agent(text("text"))),
        "CommandExecution" => {
            contents.extend(tools::command(&item["command"]).map(Content::Command));
            // Codex has no tool for reading; it recognises the commands that do.
            let parts = item["parsed_cmd"].as_array().into_iter().flatten();
            let read = parts.filter(|part| part["type"] == "read");
            contents
                .extend(read.filter_map(|part| Some(Content::Read(part["path"].as_str()?.into()))));
            let output =
                ["aggregated_output", "stderr"].map(text).into_iter().find(|it| !it.is_empty());
            let status = (failed || item["exit_code"] == 0).then_some(failed);
            ending = Ending::ran(output.unwrap_or_default(), status);
        }
        "FileChange" => {
            let changes = item["changes"].as_object().into_iter().flatten();
            contents.extend(changes.map(|(path, change)| {
                Content::Edited(change["move_path"].as_str().unwrap_or(path).into())
            }));
        }
        "McpToolCall" => {
            let name = format!("mcp__{}__{}", text("server"), text("tool"));
            contents.push(tools::other(&name, &item["arguments"]));
        }
        _ if failed => {}
        _ => return Vec::new(),
    }
    if text("status") == "declined" {
        ending = Ending::Refused(None);
    }
    contents.push(Content::Ended(ending));
    of_call(Some(text("id")), contents).collect()
}

/// Codex gives a status only in some versions, and only in the text that the model reads.
pub(super) fn ending(text: &str) -> Ending {
    if let Ok(whole) = serde_json::from_str::<Value>(text)
        && let Some(code) = whole.pointer("/metadata/exit_code").and_then(Value::as_i64)
    {
        return Ending::ran(whole["output"].as_str().unwrap_or_default(), Some(code != 0));
    }
    let with_status = text.split_once("\nOutput:").and_then(|(head, body)| {
        let code = head.lines().find_map(|line| {
            line.strip_prefix("Exit code: ")
                .or_else(|| line.strip_prefix("Process exited with code "))
        })?;
        Some(Ending::ran(body, Some(code != "0")))
    });
    with_status.unwrap_or_else(|| {
        if text.len() < 200 && text.trim_end().ends_with("rejected by user") {
            Ending::Refused(None)
        } else if is_host_error(text) || text.starts_with("apply_patch verification failed") {
            Ending::Void
        } else {
            Ending::ran(text, None)
        }
    })
}
