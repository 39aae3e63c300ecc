//! A plan: every change to a vault, as data, before anything is written.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use crate::decode::{NotEncodable, decode, encode_like};
use crate::hash;
use crate::text::slice;

/// Edits to a vault that are applied together or not at all.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Plan {
    /// Who asks for the change, such as `init` or `hook:claude`.
    pub actor: String,
    pub reason: String,
    /// The id of the proposal that this accepts or rejects.
    pub proposal: Option<String>,
    pub edits: Vec<Edit>,
    /// The receipt names no file, since a name may be part of what is being forgotten.
    #[serde(skip)]
    pub hides_paths: bool,
}

/// A change to one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Edit {
    pub path: String,
    #[serde(flatten)]
    pub change: Change,
}

/// What happens to a file, and what the file must hold beforehand.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "change", rename_all = "lowercase")]
pub enum Change {
    /// Makes a file that does not exist yet.
    Create { text: String },
    /// Adds a line to a log, which starts with `heading` if it is new.
    Append { heading: String, line: String },
    /// Replaces `range` in a file whose SHA-256 is still `expected`.
    Splice { expected: String, range: Range<usize>, text: String },
    /// Makes a file of any bytes that does not exist yet, as when one is moved or restored.
    Place { bytes: Vec<u8> },
    /// Gives new bytes to a file whose SHA-256 is still `expected`.
    Replace { expected: String, bytes: Vec<u8> },

    /// Removes a file whose SHA-256 is still `expected`.
    Delete { expected: String },
}

/// Why a change cannot be made to a file as it now is.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    #[error("it already exists")]
    Exists,
    #[error("it has changed since it was read")]
    Changed,
    #[error("it was saved as UTF-16, and rutter writes UTF-8")]
    Utf16,
    #[error(transparent)]
    Encoding(#[from] NotEncodable),
}

impl Plan {
    pub fn new(actor: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            actor: actor.into(),
            reason: reason.into(),
            proposal: None,
            edits: Vec::new(),
            hides_paths: false,
        }
    }

    pub fn push(&mut self, path: impl Into<String>, change: Change) {
        self.edits.push(Edit { path: path.into(), change });
    }

    pub fn create(&mut self, path: impl Into<String>, text: impl Into<String>) {
        self.push(path, Change::Create { text: text.into() });
    }

    /// Changes a file from `old` to `new` by splicing the span in which they differ.
    pub fn rewrite(&mut self, path: impl Into<String>, old: &str, new: &str) {
        let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
            pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
        };
        let start = shared(&mut old.chars().zip(new.chars()));
        let (was, is) = (slice(old, start..old.len()), slice(new, start..new.len()));
        let tail = shared(&mut was.chars().rev().zip(is.chars().rev()));
        let (range, text) = (start..old.len() - tail, slice(is, 0..is.len() - tail).to_owned());
        self.push(path, Change::Splice { expected: hash::sha256(old.as_bytes()), range, text });
    }

    pub fn delete(&mut self, path: impl Into<String>, old: &[u8]) {
        self.push(path, Change::Delete { expected: hash::sha256(old) });
    }
}

impl Change {
    /// The file's new bytes; `None` if it is not to exist. A change that is already in place gives
    /// the old ones, so repeating a plan does nothing.
    pub fn apply(&self, old: Option<&[u8]>) -> Result<Option<Vec<u8>>, Conflict> {
        let create = |bytes: &[u8]| match old {
            Some(old) if old != bytes => Err(Conflict::Exists),
            _ => Ok(bytes.to_vec()),
        };
        let still = |expected: &String| {
            old.filter(|old| hash::sha256(old) == *expected).ok_or(Conflict::Changed)
        };
        Ok(Some(match (self, old) {
            (Self::Create { text }, _) => create(text.as_bytes())?,
            (Self::Place { bytes }, _) => create(bytes)?,
            (Self::Replace { expected, bytes }, _) => still(expected).map(|_| bytes.clone())?,
            (Self::Append { heading, line }, None) => format!("{heading}{line}\n").into_bytes(),
            (Self::Append { line, .. }, Some(old)) => append(old, line)?,
            (Self::Splice { expected, range, text }, _) => {
                let old = still(expected)?;
                let (before, after) =
                    old.get(..range.start).zip(old.get(range.end..)).ok_or(Conflict::Changed)?;
                [before, text.as_bytes(), after].concat()
            }
            (Self::Delete { .. }, None) => return Ok(None),

            (Self::Delete { expected }, _) => return still(expected).map(|_| None),
        }))
    }
}

fn append(old: &[u8], line: &str) -> Result<Vec<u8>, Conflict> {
    if old.starts_with(&[0xff, 0xfe]) || old.starts_with(&[0xfe, 0xff]) {
        return Err(Conflict::Utf16);
    }
    let text = decode(old).map_err(NotEncodable::from)?;
    if text.lines().any(|had| had.trim_ascii_end() == line) {
        return Ok(old.to_vec());
    }
    let separator = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    Ok(encode_like(old, &format!("{text}{separator}{line}\n"))?)
}
