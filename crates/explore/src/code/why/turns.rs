//! The turns of past sessions in which a change was made. A digest names the files that were edited
//! and not the lines, so a turn is tied to a change by the commit that followed it, or by its time.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use rutter_context::{Context, Error, checkouts};
use rutter_core::text::slice;
use rutter_sessions::{Archive, Outcome, Record, Step, Summary, Turn, archive, record};
use schemars::JsonSchema;
use serde::Serialize;

use super::changes::Change;

const MOST_TURNS: usize = 2;
/// For each change, so many sessions are read: the last to begin before it.
const SESSIONS_READ: usize = 50;
/// Work is seldom left uncommitted for longer, in seconds.
const LONGEST_WAIT: i64 = 14 * 24 * 3600;
/// So much of a subject tells a commit, and survives the cutting of a long command.
const SUBJECT_BYTES: usize = 40;

/// How a turn is tied to the lines.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Basis {
    /// Its session made the commit.
    Commit,
    /// It edited the file after the change before this one, and before this one.
    Time,
}

/// The sessions of one repository.
pub(super) struct Sessions {
    archive: Archive,
    root: PathBuf,
    /// The last to begin first, each with its turns once they are read.
    all: Vec<(Summary, OnceCell<Vec<Turn>>)>,
    records: Vec<Record>,
}

/// Where a change was made.
#[derive(Default)]
pub(super) struct Making<'a> {
    /// The session that committed it.
    pub session: Option<String>,
    /// The latest first.
    pub turns: Vec<(&'a Summary, &'a Turn, Basis)>,
}

impl Sessions {
    pub fn of(cx: &Context<'_>, root: &Path) -> Result<Self, Error> {
        let archive = Archive::of(cx)?;
        archive.catch_up_briefly(cx);
        let remotes = checkouts::around(root).and_then(|repo| repo.remotes()).unwrap_or_default();
        let mut summaries = archive.summaries();
        summaries.retain(|one| {
            folder_of(one).is_some_and(|folder| folder.starts_with(root))
                || one.origin.remotes.iter().any(|remote| remotes.contains(remote))
        });
        summaries.sort_by_key(|one| std::cmp::Reverse(one.started));
        let home = cx.home_vault().ok();
        let records = home.iter().flat_map(|home| {
            let (files, reader) = (record::record_files(home).into_iter(), cx.reader(home));
            let readable = files.filter(move |path| reader.may_read_file(path));
            readable.filter_map(move |path| Some(Record::read(home, &path)?.0))
        });
        let all = summaries.into_iter().map(|summary| (summary, OnceCell::new())).collect();
        Ok(Self { archive, root: root.into(), all, records: records.collect() })
    }

    /// `names` are those of the symbols that are asked about.
    pub fn making(&self, change: &Change, names: &[&str]) -> Making<'_> {
        let recorded = change.commit.as_ref().and_then(|(hash, _)| {
            let made_it = |it: &&Record| it.commits.iter().any(|made| hash.starts_with(&made.hash));
            self.records.iter().find(made_it).map(|record| archive::id_of(&record.session))
        });
        let until = change.commit.as_ref().map_or(i64::MAX, |(_, message)| message.time);
        let earliest = change.commit.as_ref().map(|_| until - LONGEST_WAIT);
        let since = change.since.max(earliest).unwrap_or(i64::MIN);
        let was_open =
            |it: &Summary| it.started.as_second() <= until && it.ended.as_second() >= since;
        let candidates =
            self.all.iter().filter(|(it, _)| was_open(it) || Some(&it.id) == recorded.as_ref());

        let mut making = Making { session: recorded.clone(), turns: Vec::new() };
        let mut committing = None;
        for (summary, turns) in candidates.take(SESSIONS_READ) {
            let turns = turns.get_or_init(|| self.archive.turns(&summary.id));
            let edits = |step: &Step| matches!(step, Step::Edited(file) if self.is_of(change, summary, file));
            let subject = change.commit.as_ref().map(|(_, message)| message.subject.as_str());
            let began = |turn: &Turn| turn.time.unwrap_or(summary.started).as_second();
            let timely = &turns[..turns.partition_point(|turn| began(turn) <= until)];
            let may_have = recorded.as_ref().is_none_or(|id| *id == summary.id);
            if let Some((turn, before)) =
                subject.filter(|_| may_have).and_then(|it| committed(timely, it, edits))
            {
                making.session = Some(summary.id.clone());
                committing.get_or_insert((summary, turn, Basis::Commit));
                making.turns.extend(before.into_iter().map(|turn| (summary, turn, Basis::Commit)));
            }
            // A turn's time is known to the minute. The last may have begun long before, and gone on.
            let is_in_time = |(at, turn): &(usize, &Turn)| {
                let goes_on = at + 1 == timely.len()
                    && turn.steps.iter().any(|it| commit_command(it).is_some());
                began(turn) + 59 >= since || goes_on && recorded.as_ref() == Some(&summary.id)
            };
            let is_known = making.turns.iter().any(|(known, ..)| known.id == summary.id);
            let in_time = timely.iter().enumerate().filter(is_in_time).map(|(_, turn)| turn);
            let editing = in_time.filter(|turn| !is_known && turn.steps.iter().any(edits));
            let basis = if making.session.as_ref() == Some(&summary.id) {
                Basis::Commit
            } else {
                Basis::Time
            };
            making.turns.extend(editing.map(|turn| (summary, turn, basis)));
        }
        let turns = &mut making.turns;
        prefer(turns, |(_, _, basis)| *basis == Basis::Commit);
        prefer(turns, |(_, turn, _)| names.iter().any(|name| turn.text.contains(name)));
        // A script may have made the edit, which the digest then does not list.
        turns.extend(committing.filter(|_| turns.is_empty()));
        turns.sort_by_key(|(_, turn, _)| std::cmp::Reverse((turn.time, turn.number)));
        turns.truncate(MOST_TURNS);
        making
    }

    /// Whether `file`, as a session's digest names it, is one that `change` wrote.
    fn is_of(&self, change: &Change, summary: &Summary, file: &str) -> bool {
        let folder = folder_of(summary).filter(|folder| folder.starts_with(&self.root));
        let edited = folder.as_ref().unwrap_or(&self.root).join(file);
        let mut paths = change.paths.iter().chain(change.lines.keys());
        // Another checkout of the repository may lie anywhere.
        paths.any(|path| {
            edited == self.root.join(path)
                || folder.is_none() && Path::new(file).is_absolute() && edited.ends_with(path)
        })
    }
}

fn folder_of(summary: &Summary) -> Option<PathBuf> {
    summary.origin.folder.as_ref().and_then(|folder| dunce::canonicalize(folder).ok())
}

/// Keeps only the items that are `better`, if there are any.
fn prefer<T>(items: &mut Vec<T>, is_better: impl Fn(&T) -> bool) {
    if items.iter().any(&is_better) {
        items.retain(is_better);
    }
}

/// The command of a step that made a commit.
fn commit_command(step: &Step) -> Option<&str> {
    let Step::Ran { command, outcome } = step else { return None };
    let commits = command.contains("git ") && command.contains(" commit");
    (commits && !matches!(outcome, Outcome::Failed(_))).then_some(command)
}

/// The last turn that committed with this `subject`, and those with `edits` since the commit before.
fn committed<'a>(
    turns: &'a [Turn],
    subject: &str,
    edits: impl Fn(&Step) -> bool,
) -> Option<(&'a Turn, Vec<&'a Turn>)> {
    let subject = Some(slice(subject, 0..SUBJECT_BYTES)).filter(|it| !it.is_empty())?;
    let (mut editing, mut found) = (Vec::<&Turn>::new(), None);
    for (turn, step) in turns.iter().flat_map(|turn| turn.steps.iter().map(move |it| (turn, it))) {
        if let Some(command) = commit_command(step) {
            let before = std::mem::take(&mut editing);
            // An amendment adds nothing to the edits of the commit that it replaces.
            if command.contains(subject) && (found.is_none() || !before.is_empty()) {
                found = Some((turn, before));
            }
        } else if edits(step) && editing.last().is_none_or(|last| last.number != turn.number) {
            editing.push(turn);
        }
    }
    found
}
