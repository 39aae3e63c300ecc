//! Reads a host's transcript as a stream of what was said and done.

mod calls;
mod claude;
mod codex;
mod gemini;
mod lines;

use std::io::{self, BufRead};
use std::path::PathBuf;

use jiff::Timestamp;
use lines::{Line, Lines};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use crate::content::{Content, Task};
pub use crate::results::Ending;
use crate::{Host, words};
pub use gemini::log_of_older_chat;

/// Claude Code writes bookkeeping before the first record that names the folder.
const HEADER_RECORDS: usize = 200;

/// What the start of a transcript says about its session.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Header {
    /// A subagent's transcript has an id of its own.
    pub session: String,
    pub folder: Option<PathBuf>,
    pub branch: Option<String>,
    pub remote: Option<String>,
    pub started: Option<Timestamp>,
    pub subagent: bool,
    /// Whether it says that it begins with a copy of another session. Not every fork does.
    pub fork: bool,
}

/// One item of a transcript, with its id and time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The same in every reading and every copy of the transcript, and for a repeated record.
    /// Archives hold these, so a record must go on giving every id that it has ever given.
    pub id: String,
    pub time: Option<Timestamp>,
    /// The id that a tool's call shares with its [`Content::Ended`].
    pub call: Option<String>,
    /// The branch that was checked out, where the host records it.
    pub branch: Option<String>,
    pub content: Content,
}

/// How far a transcript has been read. It holds ids, and none of the transcript's text.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub offset: u64,
    /// Records that were broken, too long or of an unknown type.
    pub skipped: u64,
    claude: claude::State,
    codex: codex::State,
    gemini: gemini::State,
}

/// A record is broken, or of a type that rutter does not know.
struct Unreadable;

/// What the first records say of a session. `None` if this is not a transcript of `host`, or has no
/// conversation yet. Cursor's format is not documented, so its transcripts are never read.
pub fn header(host: Host, input: impl BufRead) -> io::Result<Option<Header>> {
    let mut lines = Lines::new(input);
    let mut header = None;
    for _ in 0..HEADER_RECORDS {
        let Some((line, _)) = lines.next()? else { break };
        let Line::Record(record) = line else { continue };
        let finished = match host {
            Host::Claude => claude::header(record, &mut header),
            Host::Codex => codex::header(record, &mut header),
            Host::Gemini => gemini::header(record, &mut header),
            Host::Cursor => true,
        };
        if finished {
            break;
        }
    }
    Ok(header.filter(|header| !header.session.is_empty()))
}

/// Gives `each` the entries in `input`, which is positioned at `cursor.offset`. The cursor moves only
/// past whole records whose entries `each` has taken, so a later call loses nothing.
pub fn read(
    host: Host,
    input: impl BufRead,
    cursor: &mut Cursor,
    each: &mut dyn FnMut(Entry) -> io::Result<()>,
) -> io::Result<()> {
    let mut lines = Lines::new(input);
    let mut ahead = cursor.clone();
    let mut entries = Vec::new();
    while let Some((line, bytes)) = lines.next()? {
        let outcome = match (line, host) {
            (Line::Blank, _) => Ok(()),
            (Line::TooLong, _) | (_, Host::Cursor) => Err(Unreadable),
            (Line::Record(record), Host::Claude) => ahead.claude.read(record, &mut entries),
            (Line::Record(record), Host::Codex) => ahead.codex.read(record, &mut entries),
            (Line::Record(record), Host::Gemini) => ahead.gemini.read(record, &mut entries),
        };
        ahead.offset += bytes;
        ahead.skipped += u64::from(outcome.is_err());
        entries.drain(..).try_for_each(&mut *each)?;
        if !ahead.gemini.is_undecided() {
            cursor.clone_from(&ahead);
        }
    }
    Ok(())
}

/// Fields that `T` does not name are scanned, not built, which is how bulk is skipped.
fn parse<T: serde::de::DeserializeOwned>(record: &[u8]) -> Result<T, Unreadable> {
    serde_json::from_slice(record).or_else(|_| {
        let mended = lines::mend(record).ok_or(Unreadable)?;
        serde_json::from_str(&mended).map_err(|_| Unreadable)
    })
}

/// A record's content, and the id of the call to which it belongs.
struct Part(Content, Option<String>);

impl From<Content> for Part {
    fn from(content: Content) -> Self {
        Self(content, None)
    }
}

/// `contents` as the start of the call `id`.
fn of_call(id: Option<&str>, contents: Vec<Content>) -> impl Iterator<Item = Part> {
    let id = id.map(String::from);
    contents.into_iter().map(move |content| Part(content, id.clone()))
}

/// `contents` as the end of the call `id`, and what its result held.
fn of_result(id: Option<&str>, contents: Vec<Content>) -> impl Iterator<Item = Part> {
    let mut id = id.map(String::from);
    contents.into_iter().map(move |content| Part(content, id.take()))
}

/// One entry for each of a record's contents. A record without an id is known by its bytes.
fn entries(
    id: Option<&str>,
    record: &[u8],
    timestamp: Option<&str>,
    contents: impl IntoIterator<Item = impl Into<Part>>,
) -> Vec<Entry> {
    let contents: Vec<Part> = contents.into_iter().map(Into::into).collect();
    if contents.is_empty() {
        return Vec::new();
    }
    let id = id.map_or_else(|| rutter_core::hash::short(record, 16), String::from);
    let time = time(timestamp);
    let entry = |(number, Part(content, call))| {
        let id = if number == 0 { id.clone() } else { format!("{id}.{number}") };
        Entry { id, time, call, branch: None, content }
    };
    contents.into_iter().enumerate().map(entry).collect()
}

fn time(text: Option<&str>) -> Option<Timestamp> {
    text?.parse().ok()
}

/// The text of a message's content: a string, or parts of which some have `text`.
pub(crate) fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            let texts = parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str()));
            texts.collect::<Vec<_>>().join("\n")
        }
        other => other["text"].as_str().unwrap_or_default().to_owned(),
    }
}

fn user(host: Host, sent: &str) -> Option<Content> {
    words::turn(host, sent).map(|turn| match turn {
        words::Turn::Human(words) => Content::User(words),
        words::Turn::Notice => Content::Notice,
    })
}

fn agent(text: &str) -> Option<Content> {
    Some(words::without_injections(text)).filter(|text| !text.is_empty()).map(Content::Agent)
}

/// An error of the host or its API.
const HOST_ERROR: Content = Content::Ended(Ending::Void);
