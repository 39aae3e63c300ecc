//! What `sync` reports.

use rutter_context::{CAUTION, Exit, Reply, Screen, Skipped};
use rutter_core::text::{count, printable};
use rutter_vault::git::Clash;
use schemars::JsonSchema;
use serde::Serialize;

use crate::archive::Exchanged;

const FILES_LISTED: usize = 30;

/// What a sync committed, pulled and pushed.
#[derive(Default, Serialize, JsonSchema)]
pub struct Synced {
    pub(super) vault: String,
    /// The files in the commit that was made.
    pub(super) committed: Vec<String>,
    /// The remote and branch; absent if only a commit was made.
    pub(super) upstream: Option<String>,
    /// Commits taken in.
    pub(super) pulled: usize,
    /// Commits sent.
    pub(super) pushed: usize,
    pub(super) conflicts: Vec<Clash>,
    /// The changed files that were not committed, each with the reason.
    pub(super) left_out: Vec<Skipped>,
    /// The sessions that went each way, if the archive is linked.
    pub(super) archive: Option<Exchanged>,
    pub(super) notices: Vec<String>,
}

impl Reply for Synced {
    fn render(&self, screen: &Screen) -> String {
        let steps = [
            (self.committed.len(), "committed", "file"),
            (self.pulled, "pulled", "commit"),
            (self.pushed, "pushed", "commit"),
        ];
        let done: Vec<String> = steps
            .iter()
            .filter(|step| step.0 > 0)
            .map(|(number, verb, noun)| format!("{verb} {}", count(*number, noun)))
            .collect();
        let summary = match (&self.upstream, done.is_empty()) {
            (Some(upstream), true) => format!("up to date with {upstream}"),
            (Some(upstream), false) => format!("{} ({upstream})", done.join(", ")),
            (None, true) => "nothing to commit".into(),
            (None, false) => done.join(", "),
        };
        let conflict = |Clash { path, copy, .. }: &Clash| {
            let outcome = match copy {
                Some(copy) => format!(
                    "conflict: {path} is yours, and {copy} the other version; merge them and \
                     delete the copy"
                ),
                None => format!(
                    "conflict: {path} was edited on one machine and deleted or renamed on \
                     another; it is kept"
                ),
            };
            screen.line(CAUTION, &outcome)
        };
        let conflicts: String = self.conflicts.iter().map(conflict).collect();
        let mut left_out: String = self
            .left_out
            .iter()
            .take(FILES_LISTED)
            .map(|file| file.line(screen, "left out"))
            .collect();
        if self.left_out.len() > FILES_LISTED {
            left_out += &format!(
                "left out {} more; --json lists them all\n",
                self.left_out.len() - FILES_LISTED
            );
        }
        let archive = self.archive.as_ref().map(|it| it.render(screen)).unwrap_or_default();
        left_out + &conflicts + &printable(&format!("{}: {summary}.\n", self.vault)) + &archive
    }

    fn notices(&self) -> Vec<String> {
        self.notices.iter().cloned().chain(self.archive.iter().flat_map(Reply::notices)).collect()
    }

    fn exit(&self) -> Exit {
        if self.conflicts.is_empty() { Exit::Done } else { Exit::Objection }
    }
}
