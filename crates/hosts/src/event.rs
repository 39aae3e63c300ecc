//! A hook's input and output.

use std::path::{Path, PathBuf};

use rutter_core::failure;
use rutter_core::text::one_line;
use serde_json::{Value, json};

use crate::adapter::{FAILURE, Hook};
use crate::results::Ending;
use crate::transcript::text_of;
use crate::{Host, tools, words};

/// The points in a session that rutter acts on, whatever a host calls them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    /// A subagent starts. It has not seen what was injected into its parent.
    Subagent,
    Prompt,
    /// A tool is about to run a command or write files.
    BeforeTool,
    /// A tool has run a command, whether or not that failed, or has written or read files.
    AfterTool,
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

/// What a host tells a hook, in the same terms for every host.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub host: Host,
    pub moment: Moment,
    pub session: String,
    /// The subagent that the event is about. Its `session` is its parent's.
    pub agent: Option<String>,
    pub folder: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// At [`Moment::Start`].
    pub source: Source,
    /// At [`Moment::Prompt`]: the human's words, if there are any.
    pub prompt: Option<String>,
    /// Before and after a tool: the files that it writes.
    pub edited: Vec<PathBuf>,
    /// At [`Moment::AfterTool`]: the files read.
    pub read: Vec<PathBuf>,
    /// Before and after a tool: the line that it gives to a shell.
    pub command: Option<String>,
    /// After a command: both ends of what it printed, which may hold secrets. `None` after an
    /// interrupt, a refusal or an error of the host's own.
    pub output: Option<String>,
    /// After a command: what its exit status said, where the host gives that.
    pub failed: Option<bool>,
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
        let (mut command, mut output, mut failed) = (None, None, None);
        if matches!(hook.moment, Moment::BeforeTool | Moment::AfterTool) {
            let (tool, input) = (text("/tool_name")?, &payload["tool_input"]);
            let base = folder.as_deref().unwrap_or(Path::new(""));
            let whole = |path: String| base.join(path).components().collect::<PathBuf>();
            command = tools::shell_line(tool, input);
            let ending = (hook.moment == Moment::AfterTool).then(|| ending(host, name, payload));
            let went_wrong =
                |ending: &Ending| !matches!(ending, Ending::Ran { failed: None | Some(false), .. });
            if !ending.as_ref().is_some_and(went_wrong) {
                edited.extend(tools::written(host, tool, input).into_iter().map(whole));
            }
            if let Some(Ending::Ran { output: printed, failed: status }) = ending {
                if status != Some(true) {
                    read.extend(tools::read(host, tool, input).into_iter().map(whole));
                }
                if command.is_some() {
                    (output, failed) = (Some(failure::both_ends(&printed)), status);
                }
            }
            if command.is_none() && edited.is_empty() && read.is_empty() {
                return None;
            }
        }
        let session = text("/conversation_id").or_else(|| text("/session_id"));
        Some(Self {
            host,
            moment: hook.moment,
            session: session.unwrap_or("unknown").to_owned(),
            agent: text("/agent_id").map(String::from),
            folder,
            transcript: text("/transcript_path").map(PathBuf::from),
            source: match text("/source") {
                Some("resume") => Source::Resume,
                Some("clear") => Source::Clear,
                Some("compact") => Source::Compact,
                _ => Source::Startup,
            },
            // A subagent's prompt comes from its parent agent, not from a human.
            prompt: text("/prompt")
                .filter(|_| hook.moment == Moment::Prompt && text("/agent_id").is_none())
                .and_then(|prompt| words::typed(host, prompt)),
            edited,
            read,
            command,
            output,
            failed,
            hook,
        })
    }

    /// Whether the host takes context at this event.
    pub fn can_inject(&self) -> bool {
        self.hook.injects
    }

    /// What the hook prints to put `context` before the model, and `notice` before the person where
    /// the host can show one. Codex drops an answer that has any other key. No reply decides
    /// whether a tool may run.
    pub fn reply(&self, context: &str, notice: Option<&str>) -> Option<Value> {
        self.can_inject().then(|| match (self.host, self.moment) {
            (Host::Cursor, Moment::Prompt) => {
                json!({"continue": true, "additional_context": context})
            }
            (Host::Cursor, _) => json!({"additional_context": context}),
            _ => {
                let output =
                    json!({"hookEventName": self.hook.event, "additionalContext": context});
                let mut reply = json!({"hookSpecificOutput": output});
                if let Some(notice) = notice {
                    reply["systemMessage"] = one_line(notice).into();
                }
                reply
            }
        })
    }
}

/// How the call that `payload` reports has ended.
fn ending(host: Host, event: &str, payload: &Value) -> Ending {
    let response = &payload["tool_response"];
    let streams = |of: &Value| {
        let streams = ["stdout", "output", "stderr"].iter().filter_map(|key| of[key].as_str());
        of.as_str().map_or_else(|| streams.collect::<Vec<_>>().join("\n"), String::from)
    };
    match host {
        _ if payload["is_interrupt"] == true || response["interrupted"] == true => Ending::Void,
        Host::Claude if event == FAILURE => Ending::of_error(&text_of(&payload["error"])),
        Host::Claude if response["backgroundTaskId"].is_string() => Ending::ran("", None),
        Host::Claude => Ending::ran(&streams(response), Some(false)),
        Host::Codex => Ending::of_codex(&streams(response)),
        Host::Gemini if !response["error"].is_null() => Ending::Void,
        Host::Gemini if payload["tool_name"] == "run_shell_command" => {
            Ending::of_gemini_shell(&text_of(&response["llmContent"]))
        }
        Host::Gemini => Ending::worked(),
        Host::Cursor => {
            let given = &payload["tool_output"];
            let parsed = given.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
            let given = parsed.as_ref().filter(|parsed| parsed.is_object()).unwrap_or(given);
            Ending::ran(&streams(given), given["exitCode"].as_i64().map(|code| code != 0))
        }
    }
}
