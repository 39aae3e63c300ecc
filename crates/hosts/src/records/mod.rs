//! What the readers of all hosts' transcripts share.

pub(crate) mod calls;
mod lines;
pub(crate) mod log;
pub(crate) mod stream;

use std::path::PathBuf;

use jiff::Timestamp;

pub(crate) use crate::content::{Content, Task};
pub(crate) use crate::results::Ending;
pub(crate) use crate::words::text_of;
use crate::words::{self, Wrapping};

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
    /// The host may keep the same session in another store too, which is then the one to read.
    pub is_second_best: bool,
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

/// A record is broken, or of a type that rutter does not know.
pub(crate) struct Unreadable;

/// Fields that `T` does not name are scanned, not built, which is how bulk is skipped.
pub(crate) fn parse<T: serde::de::DeserializeOwned>(record: &[u8]) -> Result<T, Unreadable> {
    serde_json::from_slice(record).or_else(|_| {
        let mended = lines::mend(record).ok_or(Unreadable)?;
        serde_json::from_str(&mended).map_err(|_| Unreadable)
    })
}

/// A record's content, and the id of the call to which it belongs.
pub(crate) struct Part(pub Content, pub Option<String>);

impl From<Content> for Part {
    fn from(content: Content) -> Self {
        Self(content, None)
    }
}

/// `contents` as the start of the call `id`.
pub(crate) fn of_call(id: Option<&str>, contents: Vec<Content>) -> impl Iterator<Item = Part> {
    let id = id.map(String::from);
    contents.into_iter().map(move |content| Part(content, id.clone()))
}

/// `contents` as the end of the call `id`, and what its result held.
pub(crate) fn of_result(id: Option<&str>, contents: Vec<Content>) -> impl Iterator<Item = Part> {
    let mut id = id.map(String::from);
    contents.into_iter().map(move |content| Part(content, id.take()))
}

/// One entry for each of a record's contents. A record without an id is known by its bytes.
pub(crate) fn entries(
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

pub(crate) fn time(text: Option<&str>) -> Option<Timestamp> {
    text?.parse().ok()
}

pub(crate) fn user(wrapping: &Wrapping, sent: &str) -> Option<Content> {
    words::turn(wrapping, sent).map(|turn| match turn {
        words::Turn::Human(words) => Content::User(words),
        words::Turn::Notice => Content::Notice,
    })
}

pub(crate) fn agent(text: &str) -> Option<Content> {
    Some(words::without_injections(text)).filter(|text| !text.is_empty()).map(Content::Agent)
}

/// An error of the host or its API.
pub(crate) const HOST_ERROR: Content = Content::Ended(Ending::Void);
