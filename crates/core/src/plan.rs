//! A plan: every change to a vault, as data, before anything is written.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use crate::hash;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Plan {
    /// Who asks for the change, such as `init` or `hook:claude`.
    pub actor: String,
    pub reason: String,
    pub edits: Vec<Edit>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Edit {
    pub path: String,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "change", rename_all = "lowercase")]
pub enum Change {
    /// Makes a file that does not exist yet.
    Create { text: String },
    /// Adds a line to a log, which starts with `heading` if it is new.
    Append { heading: String, line: String },
    /// Replaces `range` in a file whose SHA-256 is still `expected`.
    Splice { expected: String, range: Range<usize>, text: String },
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
}

impl Plan {
    pub fn new(actor: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { actor: actor.into(), reason: reason.into(), edits: Vec::new() }
    }

    pub fn push(&mut self, path: impl Into<String>, change: Change) {
        self.edits.push(Edit { path: path.into(), change });
    }

    pub fn create(&mut self, path: impl Into<String>, text: impl Into<String>) {
        self.push(path, Change::Create { text: text.into() });
    }
}

impl Change {
    /// The file's new bytes. A change that is already in place gives the old ones, so repeating
    /// a plan does nothing.
    pub fn apply(&self, old: Option<&[u8]>) -> Result<Vec<u8>, Conflict> {
        match (self, old) {
            (Self::Create { text }, Some(old)) if old != text.as_bytes() => Err(Conflict::Exists),
            (Self::Create { text }, _) => Ok(text.clone().into_bytes()),
            (Self::Append { heading, line }, None) => Ok(format!("{heading}{line}\n").into_bytes()),
            (Self::Append { line, .. }, Some(old)) => append(old, line),
            (Self::Splice { expected, range, text }, Some(old))
                if hash::sha256(old) == *expected =>
            {
                let (before, after) =
                    old.get(..range.start).zip(old.get(range.end..)).ok_or(Conflict::Changed)?;
                Ok([before, text.as_bytes(), after].concat())
            }
            (Self::Splice { .. }, _) => Err(Conflict::Changed),
        }
    }
}

fn append(old: &[u8], line: &str) -> Result<Vec<u8>, Conflict> {
    if old.starts_with(&[0xff, 0xfe]) || old.starts_with(&[0xfe, 0xff]) {
        return Err(Conflict::Utf16);
    }
    if old.split(|&byte| byte == b'\n').any(|had| had.trim_ascii_end() == line.as_bytes()) {
        return Ok(old.to_vec());
    }
    let line_end: &[u8] = if old.windows(2).any(|pair| pair == b"\r\n") { b"\r\n" } else { b"\n" };
    let separator = if old.is_empty() || old.ends_with(b"\n") { b"" } else { line_end };
    Ok([old, separator, line.as_bytes(), line_end].concat())
}
