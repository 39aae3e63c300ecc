//! What was injected into a session, and whether the agent went on to open it. One JSON object to
//! a line, only ever added to, so hooks need no lock. No prompt's text is kept here.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use rutter_context::{Error, state};
use rutter_core::remarks;
use rutter_core::text::one_line;
use rutter_hosts::transcript::{Content, Entry};
use rutter_vault::disk;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::muted::Muted;

/// Transcripts round their times.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(1);

/// What sort of text a hook gave to an agent.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum InjectionKind {
    #[default]
    Brief,
    Recall,
    /// A directive, as part of a brief.
    Directive,
    /// A warning that notes cite a file which the agent edited, or that an edited note has faults.
    Warning,
}

/// The moment at which something was recalled.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    Start,
    Prompt,
    BeforeTool,
    AfterFailure,
    AfterCompaction,
}

/// One piece of text that a hook gave to an agent.
#[derive(Debug, Default, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Injection {
    #[schemars(with = "String")]
    pub time: Timestamp,
    pub kind: InjectionKind,
    pub chars: usize,
    /// The recalled passage.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The folder to which `path` is relative.
    pub root: Option<String>,
    pub path: Option<String>,
    /// Whether the agent then read it, named it, or ran the command that it gave. Known only from a
    /// digested transcript.
    #[serde(default)]
    pub opened: bool,
    #[serde(default)]
    pub moment: Option<Occasion>,
    /// The subagent that was given it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Of each sentence or command in it, so that none is shown twice.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hashes: Vec<u32>,
    /// Why it was chosen, in words that quote no prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

/// A line of the log after which an agent no longer has what it was given.
#[derive(Serialize, Deserialize)]
struct Compaction {
    compacted: Timestamp,
    agent: Option<String>,
}

/// The log of what one agent of a session was given.
pub struct Usage {
    pub(super) file: PathBuf,
    agent: Option<String>,
}

/// What one agent has been given, and still has in its context.
#[derive(Default)]
pub struct Shown {
    pub injections: Vec<Injection>,
    /// When its context was last compacted.
    pub compacted: Option<Timestamp>,
    /// What it must not be given.
    pub muted: Muted,
}

impl Shown {
    pub fn has(&self, hash: u32) -> bool {
        self.injections.iter().any(|one| one.hashes.contains(&hash))
    }

    pub fn has_reference(&self, reference: &str) -> bool {
        self.injections.iter().any(|one| one.reference.as_deref() == Some(reference))
    }

    /// The characters that count against the session's budget. A brief has a budget of its own.
    pub fn spent(&self) -> usize {
        let recalled = self.injections.iter().filter(|one| one.kind == InjectionKind::Recall);
        recalled.filter(|one| !one.is_in_brief()).map(|one| one.chars).sum()
    }
}

/// Watches a transcript for signs that the agent has used what was recalled.
pub(super) struct Unopened {
    usage: Usage,
    injections: Vec<Injection>,
}

impl Injection {
    pub fn new(kind: InjectionKind, text: &str, time: Timestamp) -> Self {
        Self { time, kind, chars: text.chars().count(), ..Self::default() }
    }

    /// Of `words` that a session or a commit has, shown as `text`.
    pub fn quoting(
        reference: String,
        words: &str,
        text: &str,
        moment: Occasion,
        time: Timestamp,
    ) -> Self {
        Self {
            reference: Some(reference),
            moment: Some(moment),
            hashes: Self::hashes_of(words),
            ..Self::new(InjectionKind::Recall, text, time)
        }
    }

    /// Whether it is a part of a brief, whose own line counts its characters too.
    pub fn is_in_brief(&self) -> bool {
        matches!(self.moment, Some(Occasion::Start | Occasion::AfterCompaction))
    }

    pub fn hash(text: &str) -> u32 {
        xxhash_rust::xxh3::xxh3_64(one_line(text).as_bytes()) as u32
    }

    pub fn hashes_of(words: &str) -> Vec<u32> {
        remarks::sentences(words).iter().map(|sentence| Self::hash(sentence)).collect()
    }

    /// The start of the id of the session or commit that it quotes.
    fn quoted_id(&self) -> Option<&str> {
        let reference = self.reference.as_ref().filter(|_| self.path.is_none())?;
        reference.split_once(':')?.1.get(..8)
    }

    pub fn is_of(&self, root: &str, path: &str) -> bool {
        self.root.as_deref() == Some(root) && self.path.as_deref() == Some(path)
    }

    pub fn describe(&self) -> String {
        let what = match (self.kind, &self.reference) {
            (InjectionKind::Recall | InjectionKind::Directive, Some(reference)) => reference,
            (InjectionKind::Warning, _) => "a warning",
            _ => "the brief",
        };
        format!("{what}, {} characters{}", self.chars, if self.opened { ", opened" } else { "" })
    }
}

impl Usage {
    pub(super) fn at(file: PathBuf) -> Self {
        Self { file, agent: None }
    }

    /// A subagent's hooks carry its parent's session, but it has a context of its own.
    pub fn of_agent(self, agent: Option<&str>) -> Self {
        Self { agent: agent.map(Into::into), ..self }
    }

    pub fn shown(&self) -> Shown {
        let (bytes, mut shown) = (std::fs::read(&self.file).unwrap_or_default(), Shown::default());
        for line in bytes.split(|&byte| byte == b'\n') {
            if let Ok(one) = state::parse::<Injection>(&self.file, line) {
                shown.injections.extend((one.agent == self.agent && !one.opened).then_some(one));
            } else if let Ok(Compaction { compacted, agent }) = state::parse(&self.file, line)
                && agent == self.agent
            {
                shown = Shown { compacted: Some(compacted), ..Shown::default() };
            }
        }
        Shown { muted: Muted::beside(&self.file), ..shown }
    }

    /// From here on, what was shown may be shown again.
    pub fn note_compaction(&self, compacted: Timestamp) -> Result<(), Error> {
        let line = state::encode(&Compaction { compacted, agent: self.agent.clone() });
        Ok(disk::append(&self.file, &line)?)
    }

    /// A later line with `opened` amends the injection of the same note.
    pub fn injections(&self) -> Vec<Injection> {
        let bytes = std::fs::read(&self.file).unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n');
        let mut injections: Vec<Injection> = Vec::new();
        for line in lines.filter_map(|line| state::parse::<Injection>(&self.file, line).ok()) {
            let same = |known: &&mut Injection| {
                (known.kind, &known.root, &known.path) == (line.kind, &line.root, &line.path)
                    && (line.path.is_some() || known.reference == line.reference)
            };
            let marked = injections
                .iter_mut()
                .filter(|_| line.opened)
                .filter(same)
                .map(|known| known.opened = true);
            if marked.count() == 0 {
                injections.push(line);
            }
        }
        injections
    }

    pub fn add(&self, injections: &[Injection]) -> Result<(), Error> {
        if injections.is_empty() {
            return Ok(());
        }
        let encode = |one: &Injection| {
            state::encode(&Injection { agent: self.agent.clone(), ..one.clone() })
        };
        let lines: Vec<u8> = injections.iter().flat_map(encode).collect();
        Ok(disk::append(&self.file, &lines)?)
    }

    pub(super) fn unopened(self) -> Unopened {
        let mut injections = self.injections();
        injections.retain(|injection| injection.kind == InjectionKind::Recall && !injection.opened);
        Unopened { usage: self, injections }
    }
}

impl Unopened {
    pub fn observe(&mut self, entry: &Entry) {
        for injection in &mut self.injections {
            let path = injection.root.as_ref().zip(injection.path.as_ref());
            let name = injection.quoted_id().or(injection.path.as_deref());
            let names = |text: &str| name.is_some_and(|name| text.contains(name));
            let names_it = match &entry.content {
                Content::Read(file) | Content::Edited(file) => path.is_some_and(|(root, path)| {
                    std::path::Path::new(root).join(path).ends_with(file)
                }),
                Content::Command(line) => {
                    let is_remedy = injection.moment == Some(Occasion::AfterFailure)
                        && injection.hashes.contains(&Injection::hash(line));
                    is_remedy || names(line)
                }
                Content::Tool { input, .. } => names(input),
                Content::Agent(text) => path.is_none() && names(text),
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
