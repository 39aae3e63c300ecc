//! What was injected into a session, and whether the agent went on to open it. One JSON object to
//! a line, only ever added to, so hooks need no lock. No prompt's text is kept here.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use rutter_hosts::transcript::{Content, Entry};
use rutter_vault::disk;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, state};

/// Transcripts round their times.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Brief,
    Recall,
    /// A directive, as part of a brief.
    Directive,
    /// A warning that notes cite a file which the agent edited, or that an edited note has faults.
    Warning,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Injection {
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub kind: Kind,
    pub chars: usize,
    /// The recalled passage.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The folder to which `path` is relative.
    pub root: Option<String>,
    pub path: Option<String>,
    /// Whether the agent then read the note. Known only from a digested transcript.
    #[serde(default)]
    pub opened: bool,
}

pub(crate) struct Usage {
    pub(super) file: PathBuf,
}

/// Watches a transcript for the recalled notes that have not been opened yet.
pub(super) struct Unopened {
    usage: Usage,
    injections: Vec<Injection>,
}

impl Injection {
    pub fn new(kind: Kind, text: &str, time: Timestamp) -> Self {
        Self {
            time,
            kind,
            chars: text.chars().count(),
            reference: None,
            root: None,
            path: None,
            opened: false,
        }
    }

    pub fn is_of(&self, root: &str, path: &str) -> bool {
        self.root.as_deref() == Some(root) && self.path.as_deref() == Some(path)
    }

    pub fn describe(&self) -> String {
        let what = match (self.kind, &self.reference) {
            (Kind::Recall | Kind::Directive, Some(reference)) => reference,
            (Kind::Warning, _) => "a warning",
            _ => "the brief",
        };
        format!("{what}, {} characters{}", self.chars, if self.opened { ", opened" } else { "" })
    }
}

impl Usage {
    pub(super) fn at(file: PathBuf) -> Self {
        Self { file }
    }

    /// A later line with `opened` amends the injection of the same note.
    pub fn injections(&self) -> Vec<Injection> {
        let bytes = std::fs::read(&self.file).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n');
        let mut injections: Vec<Injection> = Vec::new();
        for line in lines.filter_map(|line| state::parse::<Injection>(&self.file, line).ok()) {
            let same = |known: &&mut Injection| {
                (known.kind, &known.root, &known.path) == (line.kind, &line.root, &line.path)
            };
            match injections.iter_mut().find(same).filter(|_| line.opened) {
                Some(known) => known.opened = true,
                None => injections.push(line),
            }
        }
        injections
    }

    pub fn add(&self, injections: &[Injection]) -> Result<(), Error> {
        if injections.is_empty() {
            return Ok(());
        }
        let lines: Vec<u8> = injections.iter().flat_map(state::encode).collect();
        Ok(disk::append(&self.file, &lines)?)
    }

    pub(super) fn unopened(self) -> Unopened {
        let mut injections = self.injections();
        injections.retain(|injection| injection.kind == Kind::Recall && !injection.opened);
        Unopened { usage: self, injections }
    }
}

impl Unopened {
    pub fn observe(&mut self, entry: &Entry) {
        for injection in &mut self.injections {
            let (Some(root), Some(path)) = (&injection.root, &injection.path) else { continue };
            let names_it = match &entry.content {
                Content::Read(file) | Content::Edited(file) => {
                    std::path::Path::new(root).join(path).ends_with(file)
                }
                Content::Command(text) | Content::Tool { input: text, .. } => {
                    text.contains(path.as_str())
                }
                _ => false,
            };
            injection.opened |=
                names_it && entry.time.is_none_or(|time| time + CLOCK_SLACK >= injection.time);
        }
    }

    pub fn record(mut self, now: Timestamp) -> Result<(), Error> {
        self.injections.retain(|injection| injection.opened);
        self.injections.iter_mut().for_each(|injection| injection.time = now);
        self.usage.add(&self.injections)
    }
}
