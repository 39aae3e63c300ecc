//! What is known of a digest, and what capture needs to carry on with it.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use rutter_core::frontmatter::{self, quote, quote_list};
use rutter_hosts::Host;
use serde::{Deserialize, Serialize};

use super::compose::Composer;
use super::origin::Origin;
use super::source::Position;

/// Format 1 has no outcomes, answers, refusals, plans, to-dos or subagents.
const FORMAT: u32 = 2;

/// What is known of one digest. Saving it commits what was written to the digest's files.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    pub host: Host,
    pub origin: Origin,
    pub title: String,
    pub started: Timestamp,
    pub ended: Timestamp,
    /// The number of the last turn.
    pub turns: u32,
    /// How many keys of the `.seen` file count.
    pub entries: usize,
    /// How far each transcript has been read, by its path.
    pub sources: BTreeMap<String, Position>,
    pub(super) parts: u32,
    pub(super) composer: Composer,
    /// While a run is writing: how long the last part's body was before it.
    pub(super) unfinished: Option<usize>,
    /// The format in which the digest was begun.
    #[serde(default = "first_format")]
    pub(super) digest_format: u32,
    #[serde(default)]
    pub(super) last_branch: Option<String>,
    /// The sessions whose digests hold this one's first turns.
    #[serde(default)]
    pub(super) shares_with: Vec<String>,
    /// `shares_with` and any forgotten such sessions, until this session has a prompt of its own.
    #[serde(default)]
    pub(super) copying: Vec<String>,
    /// Turns' numbers, with the pins that they had while they seemed to be over.
    #[serde(default)]
    pub(super) former_pins: Vec<(u32, String)>,
    /// A hash of the transcripts that turned out to hold less than the digest.
    #[serde(default)]
    pub(super) not_enriched_by: Option<String>,
    /// The machine that it came from, if it did not run on this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
}

fn first_format() -> u32 {
    1
}

impl Summary {
    pub(super) fn new(id: &str, host: Host, time: Timestamp, parts: u32) -> Self {
        Self {
            id: id.into(),
            host,
            origin: Origin::default(),
            title: String::new(),
            started: time,
            ended: time,
            turns: 0,
            entries: 0,
            sources: BTreeMap::new(),
            parts,
            composer: Composer::default(),
            unfinished: None,
            digest_format: FORMAT,
            last_branch: None,
            shares_with: Vec::new(),
            copying: Vec::new(),
            former_pins: Vec::new(),
            not_enriched_by: None,
            machine: None,
        }
    }

    /// The branch on which the session ended; where that is not known, the one on which it began.
    pub fn last_branch(&self) -> Option<&str> {
        self.last_branch.as_deref().or(self.origin.branch.as_deref())
    }

    /// Whether the turn had this pin before it went on.
    pub fn had_pin(&self, turn: u32, pin: &str) -> bool {
        self.former_pins.iter().any(|(number, former)| (*number, former.as_str()) == (turn, pin))
    }

    pub fn is_current(&self) -> bool {
        self.digest_format >= FORMAT
    }

    pub fn has_all_of(&self, file: &Path) -> bool {
        self.sources
            .get(file.to_string_lossy().as_ref())
            .is_some_and(|read| read.is_at_end_of(file))
    }

    /// Keeps what the transcripts cannot give, when this digest replaces `old`.
    pub(super) fn take_over(&mut self, old: &Self) {
        self.former_pins.clone_from(&old.former_pins);
        self.last_branch = self.last_branch.take().or_else(|| old.last_branch.clone());
        // `forget` names the transcripts, and one that is out of reach now may come back.
        for (file, position) in &old.sources {
            self.sources.entry(file.clone()).or_insert_with(|| position.clone());
        }
    }

    pub(super) fn frontmatter(&self) -> String {
        let Origin { project, project_name, remotes, folder, branch, private, .. } = &self.origin;
        let list = |items: &[String]| {
            (!items.is_empty()).then(|| quote_list(items.iter().map(String::as_str)))
        };
        let quoted = |text: &Option<String>| text.as_deref().map(quote);
        let fields = [
            ("type", Some("session".into())),
            ("format", Some(self.digest_format.to_string())),
            ("title", Some(quote(&self.title)).filter(|_| !self.title.is_empty())),
            ("date", Some(format!("{:.0}", self.started))),
            ("host", Some(self.host.name().into())),
            ("project", quoted(project)),
            ("project_name", quoted(project_name)),
            ("remotes", list(remotes)),
            ("folder", quoted(folder)),
            ("branch", quoted(branch)),
            ("shares_turns_with", list(&self.shares_with)),
            ("private", private.then(|| "true".into())),
        ];
        frontmatter::block(fields)
    }
}
