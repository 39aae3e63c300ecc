//! A hook's input and output.

use std::path::{Path, PathBuf};

use rutter_core::failure;

use serde_json::{Value, json};

use crate::adapter::Told;
use crate::agents::Host;
use crate::folders::Folders;
use crate::moment::{Hook, Moment, Source};
use crate::results::Ending;
use crate::{settings, tools, words};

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
    /// At [`Moment::Prompt`], whose reply may have to repeat some of it.
    payload: Value,
}

impl Event {
    /// `None` for an event that rutter has no use for. Hosts add fields often, so unknown ones
    /// are passed over.
    pub fn read(host: Host, payload: &Value) -> Option<Self> {
        let (events, dialect) = (&host.adapter().events, host.adapter().dialect);
        let text = |at: &str| payload.pointer(at)?.as_str().filter(|text| !text.is_empty());
        let name = (events.name)(payload)?;
        let hook = events.hooks.iter().find(|hook| hook.event == name)?;
        // Qwen Code reports each tool's result as a prompt without words.
        if hook.moment == Moment::Prompt
            && payload["prompt"] == ""
            && payload.get("prompt_id").is_some()
        {
            return None;
        }
        let folder = text("/cwd").or_else(|| text("/workspace_roots/0")).map(PathBuf::from);
        let (mut edited, mut read) = (Vec::new(), Vec::new());
        let (mut command, mut output, mut failed) = (None, None, None);
        if matches!(hook.moment, Moment::BeforeTool | Moment::AfterTool) {
            let (tool, input) = (text("/tool_name")?, &payload["tool_input"]);
            let base = folder.as_deref().unwrap_or(Path::new(""));
            let whole = |path: String| base.join(path).components().collect::<PathBuf>();
            command = tools::shell_line(&dialect.tools, tool, input);
            let ending = (hook.moment == Moment::AfterTool).then(|| {
                let is_interrupted = payload["is_interrupt"] == true
                    || payload["tool_response"]["interrupted"] == true;
                if is_interrupted { Ending::Void } else { (events.ending)(payload) }
            });
            let went_wrong =
                |ending: &Ending| !matches!(ending, Ending::Ran { failed: None | Some(false), .. });
            if !ending.as_ref().is_some_and(went_wrong) {
                edited.extend(tools::written(&dialect.tools, tool, input).into_iter().map(whole));
            }
            if let Some(Ending::Ran { output: printed, failed: status }) = ending {
                if status != Some(true) {
                    read.extend(tools::read(&dialect.tools, tool, input).into_iter().map(whole));
                }
                if command.is_some() {
                    (output, failed) = (Some(failure::both_ends(&printed)), status);
                }
            }
            if command.is_none() && edited.is_empty() && read.is_empty() {
                return None;
            }
        }
        let session = ["/conversation_id", "/session_id", "/sessionId"].into_iter().find_map(text);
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
                .and_then(|prompt| words::typed(&dialect.wrapping, prompt)),
            edited,
            read,
            command,
            output,
            failed,
            hook,
            payload: if hook.moment == Moment::Prompt { payload.clone() } else { Value::Null },
        })
    }

    /// Whether the host takes context at this event.
    pub fn can_inject(&self) -> bool {
        self.hook.injects
    }

    /// Finds the transcript, for a host whose events do not name it.
    pub fn locate(&mut self, folders: &Folders<'_>) {
        let is_plain = !self.session.contains(['/', '\\', '.']);
        if let Some(locate) = self.host.adapter().events.transcript.filter(|_| is_plain) {
            self.transcript.get_or_insert_with(|| locate(folders, &self.session));
        }
    }

    /// What the hook prints to put `context` before the model, and `notice` before the person where
    /// the host can show one.
    pub fn reply(&self, context: &str, notice: Option<&str>) -> Option<Value> {
        let told = Told { hook: self.hook, payload: &self.payload, context, notice };
        self.can_inject().then(|| (self.host.adapter().events.reply)(&told))
    }

    /// What the hook prints if the command is the user's to run, and the host has no rules for that.
    /// No other reply decides whether a tool may run.
    pub fn objection(&self) -> Option<Value> {
        let applies = self.moment == Moment::BeforeTool && self.host.adapter().events.asks_by_hook;
        let mut decision =
            json!({"permissionDecision": "ask", "permissionDecisionReason": settings::REASON});
        decision["hookSpecificOutput"] = decision.clone();
        (applies && settings::is_the_users(self.command.as_deref()?)).then_some(decision)
    }
}
