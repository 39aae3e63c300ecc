//! The changes that brought some lines in, the one with the most lines first.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use rutter_context::TIMEOUT;
use rutter_core::text::LineSpan;
use rutter_evidence::Target;
use rutter_index::read_note;
use rutter_vault::git::blame::{Message, Revision};
use rutter_vault::git::history::History;

const MOST_COMMITS: usize = 8;

/// A commit, or the work that is not committed yet.
pub(super) struct Change {
    /// With its hash.
    pub commit: Option<(String, Message)>,
    /// By file: the numbers that its lines have now.
    pub lines: BTreeMap<String, Vec<u32>>,
    /// The files in which it wrote them, as they were called then.
    pub paths: Vec<String>,
    /// When those had last changed before, in seconds since 1970.
    pub since: Option<i64>,
}

/// What is known of where some lines came from.
pub(super) struct Changes {
    pub list: Vec<Change>,
    /// How many commits, each with fewer lines, are left out.
    pub more: usize,
    /// Why the list may be wrong or short.
    pub faults: Vec<String>,
}

#[derive(Default)]
struct Share {
    lines: BTreeMap<String, Vec<u32>>,
    revisions: Vec<Revision>,
}

impl Changes {
    /// Each target comes with the lines that are meant, unless all are.
    pub fn behind(root: &Path, targets: &[(Target, Option<LineSpan>)]) -> Self {
        let history = History { folder: root, deadline: Instant::now() + TIMEOUT };
        let (mut shares, mut faults) = (BTreeMap::<Option<String>, Share>::new(), Vec::new());
        for (Target { path, .. }, span) in targets {
            let origins = read_note(&root.join(path)).and_then(|text| {
                history.origins(path, &telling_lines(&text, *span)).map_err(|it| it.to_string())
            });
            let fault =
                |reason| faults.push(format!("the lines of {path} are not traced: {reason}"));
            for (revision, lines) in origins.map_err(fault).unwrap_or_default() {
                let share = shares.entry(revision.commit.clone()).or_default();
                share.lines.entry(path.clone()).or_default().extend(lines);
                share.revisions.push(revision);
            }
        }
        let uncommitted = shares.remove(&None).map(|share| (None, share));
        let mut shares = Vec::from_iter(shares);
        let weight = |lines: &BTreeMap<String, Vec<u32>>| {
            std::cmp::Reverse(lines.values().flatten().count())
        };
        shares.sort_by_key(|(_, share)| weight(&share.lines));
        let more = shares.len().saturating_sub(MOST_COMMITS);
        let history = History { folder: root, deadline: Instant::now() + TIMEOUT };
        let change = |(hash, share): (Option<String>, Share)| {
            let commit = match hash {
                Some(hash) => Some(history.message(&hash).map(|message| (hash, message))?),
                None => None,
            };
            let since = share.revisions.iter().map(|it| history.changed_before(it)).min().flatten();
            let mut paths: Vec<String> = share.revisions.into_iter().map(|it| it.path).collect();
            paths.sort();
            paths.dedup();
            Some(Change { commit, lines: share.lines, paths, since })
        };
        let chosen = uncommitted.into_iter().chain(shares.into_iter().take(MOST_COMMITS));
        let mut list: Vec<Change> = chosen.filter_map(change).collect();
        list.sort_by_key(|it| {
            it.commit.as_ref().map(|(_, message)| (weight(&it.lines), -message.time))
        });
        if list.iter().flat_map(|it| &it.commit).any(|(_, message)| message.is_cut_off) {
            faults
                .push("the clone is shallow, so its oldest commit stands for all before it".into());
        }
        Self { list, more, faults }
    }
}

/// A blank line or a lone bracket has no reason of its own, unless nothing else is asked about.
fn telling_lines(text: &str, span: Option<LineSpan>) -> Vec<u32> {
    let is_meant = |number: &u32| span.is_none_or(|span| (span.start..=span.end).contains(number));
    let meant = || text.lines().zip(1..).filter(|(_, number)| is_meant(number));
    let has_words = |(line, _): &(&str, u32)| line.contains(char::is_alphanumeric);
    let any_has = meant().any(|line| has_words(&line));
    meant().filter(|line| !any_has || has_words(line)).map(|(_, number)| number).collect()
}
