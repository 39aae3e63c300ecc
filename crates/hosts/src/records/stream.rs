//! Reads a transcript that is a growing file of JSON lines, and keeps its place in it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::lines::{Line, Lines};
use super::{Entry, Header, Unreadable, parse};

/// Claude Code writes bookkeeping before the first record that names the folder.
const HEADER_RECORDS: usize = 200;
const KINDS_KEPT: usize = 8;

/// How far a transcript has been read. It holds ids, and none of the transcript's text.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub offset: u64,
    /// Records that were broken, too long or of an unknown type.
    pub skipped: u64,
    /// Some of the types that they gave.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unknown: BTreeSet<String>,
    /// What the reader needs to carry on, under its host's name.
    #[serde(flatten)]
    states: BTreeMap<String, Value>,
}

impl Cursor {
    pub(crate) fn skip(&mut self, kind: Option<&str>) {
        let is_name = |kind: &&str| {
            (1..=40).contains(&kind.len())
                && kind.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        self.skipped += 1;
        if self.unknown.len() < KINDS_KEPT {
            self.unknown.extend(kind.filter(is_name).map(String::from));
        }
    }
}

/// Takes each entry as it is read.
pub(crate) type Each<'a> = &'a mut dyn FnMut(Entry) -> io::Result<()>;

/// One host's lines. The value is what must be remembered from one line to the next.
pub(crate) trait Format: Default + Clone + Serialize + DeserializeOwned {
    /// Gives whether the header is complete.
    fn header(record: &[u8], header: &mut Option<Header>) -> bool;

    fn read(&mut self, record: &[u8], found: &mut Vec<Entry>) -> Result<(), Unreadable>;

    /// Whether only the next record will tell what the last one was.
    fn is_undecided(&self) -> bool {
        false
    }
}

/// A [`Format`]'s functions, for a host's table.
pub(crate) struct Stream {
    pub header: fn(&mut dyn BufRead) -> io::Result<Option<Header>>,
    pub read: fn(&str, &mut dyn BufRead, &mut Cursor, Each<'_>) -> io::Result<()>,
}

impl Stream {
    pub const fn of<F: Format>() -> Self {
        Self { header: header::<F>, read: read::<F> }
    }
}

fn header<F: Format>(input: &mut dyn BufRead) -> io::Result<Option<Header>> {
    let (mut lines, mut header) = (Lines::new(input), None);
    for _ in 0..HEADER_RECORDS {
        match lines.next()? {
            Some((Line::Record(record), _)) if F::header(record, &mut header) => break,
            Some(_) => {}
            None => break,
        }
    }
    Ok(header)
}

fn read<F: Format>(
    host: &str,
    input: &mut dyn BufRead,
    cursor: &mut Cursor,
    each: Each<'_>,
) -> io::Result<()> {
    let saved = cursor.states.get(host).and_then(|state| F::deserialize(state).ok());
    let mut settled = saved.unwrap_or_default();
    let outcome = advance(input, cursor, &mut settled, each);
    cursor.states.insert(host.into(), serde_json::to_value(settled)?);
    outcome
}

fn advance<F: Format>(
    input: &mut dyn BufRead,
    cursor: &mut Cursor,
    settled: &mut F,
    each: Each<'_>,
) -> io::Result<()> {
    let (mut lines, mut entries) = (Lines::new(input), Vec::new());
    let (mut state, mut offset, mut skipped) = (settled.clone(), cursor.offset, Vec::new());
    while let Some((line, bytes)) = lines.next()? {
        match line {
            Line::Record(record) if state.read(record, &mut entries).is_err() => {
                skipped.push(
                    parse::<Value>(record)
                        .ok()
                        .and_then(|it| it["type"].as_str().map(String::from)),
                );
            }
            Line::TooLong => skipped.push(None),
            _ => {}
        }
        offset += bytes;
        entries.drain(..).try_for_each(&mut *each)?;
        if !state.is_undecided() {
            settled.clone_from(&state);
            cursor.offset = offset;
            skipped.drain(..).for_each(|kind| cursor.skip(kind.as_deref()));
        }
    }
    Ok(())
}
