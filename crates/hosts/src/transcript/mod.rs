//! Reads a host's transcript as a stream of what was said and done.

mod claude;
mod codex;
mod gemini;
mod lines;

use std::io::{self, BufRead};
use std::path::PathBuf;

use jiff::Timestamp;
use lines::{Line, Lines};
use rutter_core::text::slice;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Host, words};

/// Claude Code writes bookkeeping before the first record that names the folder.
const HEADER_RECORDS: usize = 200;
const ERROR_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Header {
    /// A subagent's transcript has an id of its own.
    pub session: String,
    pub folder: Option<PathBuf>,
    pub branch: Option<String>,
    pub remote: Option<String>,
    pub started: Option<Timestamp>,
    pub subagent: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The same in every reading and every copy of the transcript, and for a repeated record.
    pub id: String,
    pub time: Option<Timestamp>,
    pub content: Content,
}

/// Nothing here has been redacted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    /// A human's own words.
    User(String),
    Agent(String),
    /// A path.
    Read(String),
    /// A path.
    Edited(String),
    Command(String),
    /// Any other call. `input` is compact JSON, cut at 2,000 characters.
    Tool {
        name: String,
        input: String,
    },
    /// A failed tool's output or an API error, up to 16 KB.
    Error(String),
    Compacted,
}

/// How far a transcript has been read. It holds none of the transcript's text.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub offset: u64,
    /// Records that were broken, too long or of an unknown type.
    pub skipped: u64,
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
            (Line::Record(record), Host::Claude) => claude::read(record, &mut entries),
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

/// One entry for each of a record's contents. A record without an id is known by its bytes.
fn entries(
    id: Option<&str>,
    record: &[u8],
    timestamp: Option<&str>,
    contents: impl IntoIterator<Item = Content>,
) -> Vec<Entry> {
    let contents: Vec<Content> = contents.into_iter().collect();
    if contents.is_empty() {
        return Vec::new();
    }
    let id = id.map_or_else(|| rutter_core::hash::short(record, 16), String::from);
    let time = time(timestamp);
    let entry = |(number, content)| {
        let id = if number == 0 { id.clone() } else { format!("{id}.{number}") };
        Entry { id, time, content }
    };
    contents.into_iter().enumerate().map(entry).collect()
}

fn time(text: Option<&str>) -> Option<Timestamp> {
    text?.parse().ok()
}

/// The text of a message's content: a string, or parts of which some have `text`.
fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            let texts = parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str()));
            texts.collect::<Vec<_>>().join("\n")
        }
        other => other["text"].as_str().unwrap_or_default().to_owned(),
    }
}

fn user(turn: &str) -> Option<Content> {
    words::human(turn).map(Content::User)
}

fn agent(text: &str) -> Option<Content> {
    Some(words::without_injections(text)).filter(|text| !text.is_empty()).map(Content::Agent)
}

fn error(text: &str) -> Option<Content> {
    let text = words::without_injections(words::inside(text, "tool_use_error").unwrap_or(text));
    (!text.is_empty()).then(|| Content::Error(slice(&text, 0..ERROR_BYTES.min(text.len())).into()))
}
