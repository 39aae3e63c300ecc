//! Collects a conversation for a host whose records are plain messages, calls and results.

use std::fs::File;
use std::io::{self, Read};
use std::marker::PhantomData;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::calls::{self, Waiting};
use super::stream::{Cursor, Format};
use super::{Content, Ending, Entry, Header, Unreadable, agent, parse, user};
use crate::tools::{self, CallKind, Tools};
use crate::words::Wrapping;

/// A transcript that is one JSON document has to be held whole.
const LARGEST_DOCUMENT: u64 = 256 << 20;

/// How a host names its tools, and wraps its prompts.
pub(crate) struct Dialect {
    pub tools: Tools,
    pub wrapping: Wrapping,
}

/// All of a session that can only be read whole.
#[derive(Default)]
pub struct Whole {
    pub header: Option<Header>,
    pub entries: Vec<Entry>,
    /// Counts what was not understood.
    pub cursor: Cursor,
}

/// Each thing that is added belongs to the record last named with [`Log::at`].
pub(crate) struct Log {
    pub whole: Whole,
    dialect: &'static Dialect,
    waiting: Waiting,
    id: String,
    time: Option<Timestamp>,
    given: usize,
}

/// A time that is written out, or counted in milliseconds.
pub(crate) fn time_of(value: &Value) -> Option<Timestamp> {
    let counted = || Timestamp::from_millisecond(value.as_i64()?).ok();
    value.as_str().and_then(|text| text.parse().ok()).or_else(counted)
}

/// The items of what should be a list.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// What should be a string.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The bytes of a transcript that is one JSON document.
pub(crate) fn document_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    if file.metadata()?.len() >= LARGEST_DOCUMENT {
        return Err(io::Error::other("it is one JSON document of more than 256 MB"));
    }
    file.take(LARGEST_DOCUMENT).read_to_end(&mut bytes)?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).map(Vec::from).unwrap_or(bytes))
}

/// `Null` if the file is not JSON, as while its host is writing it.
pub(crate) fn document(path: &Path) -> io::Result<Value> {
    Ok(parse(&document_bytes(path)?).unwrap_or_default())
}

impl Log {
    pub fn new(dialect: &'static Dialect) -> Self {
        let (whole, waiting, id) = Default::default();
        Self { whole, dialect, waiting, id, time: None, given: 0 }
    }

    /// `id` must be the same in every reading, and in a fork's copy.
    pub fn at(&mut self, id: impl Into<String>, time: &Value) {
        (self.id, self.time, self.given) = (id.into(), time_of(time), 0);
    }

    fn push(&mut self, content: Content, call: Option<&str>) {
        let id =
            if self.given == 0 { self.id.clone() } else { format!("{}.{}", self.id, self.given) };
        self.given += 1;
        let call = call.map(String::from);
        self.whole.entries.push(Entry { id, time: self.time, call, branch: None, content });
    }

    pub fn add(&mut self, content: impl Into<Option<Content>>) {
        content.into().into_iter().for_each(|content| self.push(content, None));
    }

    pub fn user(&mut self, sent: &str) {
        self.add(user(&self.dialect.wrapping, sent));
    }

    pub fn agent(&mut self, said: &str) {
        self.add(agent(said));
    }

    pub fn call(&mut self, id: &str, tool: &str, input: &Value) {
        self.waiting.add(&self.dialect.tools, id, tool, input);
        for content in tools::describe(&self.dialect.tools, tool, input) {
            self.push(content, Some(id));
        }
    }

    /// `told` is what the model was told of it.
    pub fn result(&mut self, id: &str, ending: Ending, told: &str) {
        let kind = self.waiting.take(id).unwrap_or(CallKind::Other);
        let mut id = Some(id);
        for content in calls::ended(kind, ending, told, &Value::Null) {
            self.push(content, id.take());
        }
    }

    pub fn unknown(&mut self, kind: &Value) {
        self.whole.cursor.skip(kind.as_str());
    }
}

/// A host that writes one such record on each line.
pub(crate) trait Records: Default + Clone {
    const DIALECT: &'static Dialect;

    /// `log` is at an id made of the record and its place, for a host that gives none.
    fn read(log: &mut Log, record: &Value) -> Result<(), Unreadable>;
}

/// The [`Format`] of such a host.
#[derive(Default, Clone, Serialize, Deserialize)]
#[serde(default, bound = "R: Records")]
pub(crate) struct Logged<R> {
    waiting: Waiting,
    records: u64,
    #[serde(skip)]
    host: PhantomData<R>,
}

impl<R: Records> Format for Logged<R> {
    fn header(record: &[u8], header: &mut Option<Header>) -> bool {
        let mut log = Log::new(R::DIALECT);
        let is_read = parse(record).and_then(|record| R::read(&mut log, &record)).is_ok();
        *header = log.whole.header.filter(|_| is_read);
        header.is_some()
    }

    fn read(&mut self, record: &[u8], found: &mut Vec<Entry>) -> Result<(), Unreadable> {
        self.records += 1;
        let (value, mut log) = (parse(record)?, Log::new(R::DIALECT));
        log.at(format!("{}-{}", self.records, rutter_core::hash::short(record, 12)), &Value::Null);
        log.waiting = std::mem::take(&mut self.waiting);
        let outcome = R::read(&mut log, &value);
        self.waiting = log.waiting;
        found.append(&mut log.whole.entries);
        outcome
    }
}
