//! Gemini CLI's chat logs. A message is written again each time it changes, and compression writes
//! its summary and the turns that it keeps as if they were new. Removals are passed over: they
//! erase real prompts.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::DIALECT;
use crate::records::log::{Whole, document_bytes};
use crate::records::stream::Format;
use crate::records::stream::Stream;
use crate::records::{
    Content, Ending, Entry, HOST_ERROR, Header, Part, Unreadable, agent, calls, entries, of_call,
    of_result, parse, text_of, time, user,
};
use crate::results::is_host_error;
use crate::tools::{self, CallKind};
use crate::words;

/// The client speaks to the model in the user's name with these.
const NUDGES: &[&str] = &["System: ", "Please continue."];
const SUMMARY: &str = "<state_snapshot>";

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    subagent: bool,
    phase: Phase,
    /// The latest message, and the ids of the entries that it has given.
    message: String,
    given: Vec<String>,
    /// A user turn that the next record will show to be a prompt or a summary.
    #[serde(skip)]
    held: Option<Entry>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Phase {
    #[default]
    Live,
    /// The log has just been opened again, to resume or to compress.
    Reopened,
    /// A live message is followed by a `$set`; replayed ones follow each other.
    Replaying,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    session_id: Option<String>,
    project_hash: Option<IgnoredAny>,
    start_time: Option<String>,
    kind: Option<String>,
    directories: Option<Vec<String>>,
    #[serde(rename = "$set")]
    set: Option<Set>,
    #[serde(rename = "$patch", alias = "$rewindTo")]
    mutation: Option<IgnoredAny>,
    id: Option<String>,
    #[serde(rename = "type")]
    role: Option<String>,
    timestamp: Option<String>,
    #[serde(default)]
    content: Value,
    display_content: Option<Value>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Set {
    session_id: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Call {
    id: Option<String>,
    name: String,
    #[serde(default)]
    args: Value,
    status: Option<String>,
    #[serde(default)]
    result: Value,
}

/// Older versions kept a chat as one JSON document, which is read as the log that it would be now.
pub(super) fn older_chat(path: &std::path::Path) -> std::io::Result<Whole> {
    let document = document_bytes(path)?;
    let as_log = |mut chat: Value| {
        let Value::Array(messages) = chat.as_object_mut()?.remove("messages")? else { return None };
        let records = [chat].into_iter().chain(messages);
        Some(records.flat_map(|record| format!("{record}\n").into_bytes()).collect())
    };
    let log: Vec<u8> = parse(&document).ok().and_then(as_log).unwrap_or(document);
    let stream = Stream::of::<State>();
    let mut whole = Whole { header: (stream.header)(&mut &log[..])?, ..Whole::default() };
    (stream.read)("gemini", &mut &log[..], &mut whole.cursor, &mut |entry| {
        whole.entries.push(entry);
        Ok(())
    })?;
    Ok(whole)
}

/// Gives whether the header is complete. The folder is named only in the first message, where the
/// client describes the workspace to the model.
fn read_header(record: &[u8], header: &mut Option<Header>) -> bool {
    let Ok(record) = parse::<Record>(record) else { return true };
    if let Some(header) = header {
        header.folder = workspace(&text_of(&record.content)).map(Into::into);
        return record.role.is_some();
    }
    let Some(session) = record.session_id.filter(|_| record.project_hash.is_some()) else {
        return true;
    };
    let found = header.insert(Header {
        session,
        folder: record.directories.into_iter().flatten().next().map(Into::into),
        started: time(record.start_time.as_deref()),
        subagent: record.kind.as_deref() == Some("subagent"),
        ..Header::default()
    });
    found.folder.is_some()
}

fn workspace(context: &str) -> Option<&str> {
    let (_, list) =
        context.strip_prefix("<session_context>")?.split_once("Workspace Directories:")?;
    list.lines().nth(1)?.trim().strip_prefix("- ")
}

impl Format for State {
    fn header(record: &[u8], header: &mut Option<Header>) -> bool {
        read_header(record, header)
    }

    fn is_undecided(&self) -> bool {
        self.held.is_some()
    }

    fn read(&mut self, bytes: &[u8], found: &mut Vec<Entry>) -> Result<(), Unreadable> {
        let record: Record = parse(bytes)?;
        let in_parts = record.content.is_array() && record.display_content.is_none();
        if let Some(held) = self.held.take() {
            let replayed = record.role.is_some() && in_parts;
            self.phase = if replayed { Phase::Replaying } else { Phase::Live };
            found.push(if replayed { Entry { content: Content::Compacted, ..held } } else { held });
        }
        let Some(role) = record.role.as_deref() else {
            let known = record.set.is_some() || record.mutation.is_some();
            self.subagent |= record.kind.as_deref() == Some("subagent");
            let reopened = record.set.is_some_and(|set| set.session_id.is_some());
            self.phase = if reopened { Phase::Reopened } else { Phase::Live };
            return (known || record.session_id.is_some()).then_some(()).ok_or(Unreadable);
        };
        if self.phase == Phase::Replaying && in_parts {
            return Ok(());
        }
        let text = text_of(&record.content);
        let said = match role {
            "user" if self.subagent => None,
            "user" => prompt(&text, record.display_content.as_ref()),
            // A reply is recorded as a string, and replayed in parts.
            "gemini" if in_parts => None,
            "gemini" => agent(&text),
            "error" => Some(HOST_ERROR),
            "info" | "warning" => None,
            _ => return Err(Unreadable),
        };
        let (id, timestamp) = (record.id.as_deref(), record.timestamp.as_deref());
        let mut new = entries(id, bytes, timestamp, said);
        for (number, call) in record.tool_calls.iter().flatten().enumerate() {
            let id = call.id.clone().or_else(|| Some(format!("{}.call{number}", id?)));
            new.extend(entries(id.as_deref(), bytes, timestamp, called(call, id.as_deref())));
        }
        if id != Some(&self.message) {
            self.message = id.unwrap_or_default().into();
            self.given.clear();
        }
        new.retain(|entry| !self.given.contains(&entry.id));
        self.given.extend(new.iter().map(|entry| entry.id.clone()));
        if self.phase == Phase::Reopened && role == "user" && in_parts {
            self.held = new.pop();
        }
        found.append(&mut new);
        Ok(())
    }
}

/// `shown` is present only when it differs from what the model was sent.
fn prompt(sent: &str, shown: Option<&Value>) -> Option<Content> {
    if shown.is_none() && sent.trim_start().starts_with(SUMMARY) {
        return Some(Content::Compacted);
    }
    let shown = shown.map(text_of);
    let typed = shown.as_deref().unwrap_or(sent);
    let is_nudge = match shown {
        // A retry carries the prompt that it retries.
        Some(_) => NUDGES.iter().any(|nudge| sent.starts_with(nudge) && !typed.starts_with(nudge)),
        None => sent.starts_with(NUDGES[0]) || sent == NUDGES[1],
    };
    user(&DIALECT.wrapping, Some(typed).filter(|_| !is_nudge)?)
}

/// A call is recorded when it is made, and again with its result.
fn called(call: &Call, id: Option<&str>) -> Vec<Part> {
    let mut parts: Vec<Part> =
        of_call(id, tools::describe(&DIALECT.tools, &call.name, &call.args)).collect();
    let response = &call.result[0]["functionResponse"]["response"];
    let output = response["output"].as_str().unwrap_or_default();
    let kind = tools::kind(&DIALECT.tools, &call.name, &call.args);
    let ending = match call.status.as_deref() {
        Some("error") => Ending::Void,
        Some("cancelled") if text_of(&response["error"]).contains("User denied") => {
            Ending::Refused(None)
        }
        Some("cancelled") => Ending::Void,
        _ if response.is_null() => return parts,
        _ if kind == CallKind::Plan && output.starts_with("Plan rejected") => {
            let feedback = output.split_once("User feedback: ").map(|(_, rest)| rest);
            Ending::Refused(
                feedback.and_then(|it| it.split("\n\nThe plan is stored").next()).map(String::from),
            )
        }
        _ if call.name == "run_shell_command" => shell_ending(output),
        _ => Ending::worked(),
    };
    let contents = match kind {
        CallKind::Question => {
            let answers = calls::keyed_answers(&call.args["questions"], output);
            [Content::Ended(ending)].into_iter().chain(answers).collect()
        }
        _ => calls::ended(kind, ending, output, &Value::Null),
    };
    parts.extend(of_result(id, contents));
    parts
}

/// Gemini's shell tool succeeds whatever the command's status, which it names only if it is not 0.
pub(super) fn shell_ending(text: &str) -> Ending {
    const TRAILERS: [&str; 5] =
        ["Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ", "Error: (none)"];
    let text = words::without_injections(text);
    let mut rest = words::inside(&text, "untrusted_context").unwrap_or(&text).trim();
    if is_host_error(rest) {
        return Ending::Void;
    }
    let mut failed = false;
    while let Some((before, last)) = rest.rsplit_once('\n')
        && TRAILERS.iter().any(|trailer| last.starts_with(trailer))
    {
        failed |=
            last.strip_prefix(TRAILERS[0]).is_some_and(|code| !["0", "(none)"].contains(&code));
        rest = before;
    }
    Ending::ran(rest.strip_prefix("Output: ").unwrap_or(rest), Some(failed))
}
