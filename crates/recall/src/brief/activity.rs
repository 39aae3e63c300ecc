//! The brief's account of a project's recent sessions.

use std::collections::HashSet;

use rutter_core::text::count;
use rutter_sessions::Record;

const SESSIONS_SHOWN: usize = 5;
const SESSIONS_READ: usize = 30;
const COMMITS_SHOWN: usize = 8;

/// The last session, which says how things were left, then the latest that committed something.
pub(super) fn lines(records: impl Iterator<Item = Record>) -> Vec<String> {
    // Sessions that overlap in one checkout record the same commits.
    let mut seen = HashSet::new();
    let distinct = records.take(SESSIONS_READ).map(|mut record| {
        record.commits.retain(|commit| seen.insert(commit.hash.clone()));
        record
    });
    let mut lines = Vec::new();
    for (age, record) in distinct
        .enumerate()
        .filter(|(age, record)| *age == 0 || !record.commits.is_empty())
        .take(SESSIONS_SHOWN)
    {
        let branch =
            record.branch.as_ref().map(|branch| format!(", branch {branch}")).unwrap_or_default();
        let dirty = record
            .dirty_files
            .filter(|&files| age == 0 && files > 0)
            .map(|files| format!(", {} left uncommitted", count(files, "file")));
        lines.push(format!(
            "- {} on {}{branch}: {}{}",
            record.time(),
            record.machine,
            count(record.commits.len(), "commit"),
            dirty.unwrap_or_default()
        ));
        lines.extend(
            record
                .commits
                .iter()
                .rev()
                .take(COMMITS_SHOWN)
                .map(|commit| format!("  - {} {}", commit.hash, commit.subject)),
        );
        if record.commits.len() > COMMITS_SHOWN {
            lines.push(format!("  - and {} earlier", record.commits.len() - COMMITS_SHOWN));
        }
    }
    lines
}
