//! `index`: does now, and waits for, what searches would otherwise do as they go.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use rutter_context::{Context, Cx, Error, Op, Read, Reply, Screen, Skipped, Unit};
use rutter_core::text::count;
use rutter_encoder::Model;
use rutter_index::Entry;
use rutter_vault::disk::Lock;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::history::{History, Key, Pending, Place};
use crate::sources::{
    Coverage, Embedding, IndexWait, IndexedFolder, Models, Refreshed, SearchSources,
};
use crate::{history, sources};

/// A later search starts another background process if work remains.
const BACKGROUND_TIME: Duration = Duration::from_secs(30 * 60);

/// This many of the current project's sessions are embedded before the notes.
const SESSIONS_FIRST: usize = 20;
/// A note's description and its first lines.
const OPENING_PASSAGES: usize = 2;

/// Bring the index up to date, and wait for the embeddings
///
/// You never have to run this: a search first picks up what changed, and embeddings fill in from
/// a background process. It covers past sessions too, and the current repository's commits and
/// documents. An interrupted run carries on where it stopped.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Index {
    /// Index the words only; use no model
    #[arg(long)]
    keyword: bool,
    /// Read every note again; embeddings of unchanged text are kept
    #[arg(long)]
    rebuild: bool,
    #[arg(long, hide = true)]
    #[serde(skip)]
    background: Option<Background>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Background {
    All,
    Archive,
}

/// How much `index` took in.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Indexed {
    notes: usize,
    /// Notes added, edited or removed.
    changed: usize,
    /// Files of the archive, which is indexed with the home vault.
    digests: usize,
    /// The current repository's Markdown files.
    documents: usize,
    /// The current repository's.
    commits: usize,
    skipped: Vec<Skipped>,
    /// Absent with `--keyword`, or without a model.
    embeddings: Option<Coverage>,
    degraded: Option<String>,
}

impl Op for Index {
    const NAME: &'static str = "index";
    type Access = Read;
    type Reply = Indexed;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Indexed, Error> {
        let mut sources = SearchSources::open(cx)?;
        // Whoever indexes some other folder should not wait for years of sessions.
        let has_history = sources.has_history(cx);
        if has_history {
            sources = sources.with_documents(cx)?;
        }
        if self.background.is_some() || has_history {
            sources = sources.with_archive(cx)?;
        }
        match self.background {
            Some(Background::Archive) => sources = sources.only_archive(),
            Some(Background::All) => {}
            None => sources.discard(self.rebuild, Duration::MAX)?,
        }
        let folders = sources.refresh(cx, IndexWait::Exhaustive)?;
        let mut faults = sources.faults.clone();
        let commits = match has_history && self.background != Some(Background::Archive) {
            true => self.index_history(cx).unwrap_or_else(|error| {
                faults.push(format!("turns or commits are not indexed: {error}"));
                0
            }),
            false => 0,
        };
        let embeddings = if self.keyword {
            None
        } else if self.background.is_some() {
            fill_in_background(cx, &sources, &folders)?
        } else {
            let model = Models::of(cx).embedder(true);
            let is_local = model.as_ref().is_ok_and(|model| model.endpoint().is_none());
            match model.and_then(|model| fill_now(cx, &sources, &folders, model)) {
                Ok(coverage) => Some(coverage),
                Err(error) if is_local => return Err(error),
                Err(error) => {
                    faults.push(format!("indexed by keyword only: {error}"));
                    None
                }
            }
        };
        let skipped = folders.iter().zip(&sources.folders).flat_map(|(fresh, indexed)| {
            fresh.skipped().map(|(path, reason)| Skipped {
                path: format!("{}{path}", indexed.root),
                reason: reason.into(),
            })
        });
        let of_kind = |is_it: fn(&IndexedFolder) -> bool| {
            let all = folders.iter().zip(&sources.folders);
            all.filter(move |(_, indexed)| is_it(indexed)).map(|(fresh, _)| fresh)
        };
        let files = |is_it| of_kind(is_it).map(|fresh| fresh.snapshot.notes().count()).sum();
        let is_notes = |indexed: &IndexedFolder| !indexed.is_archive() && !indexed.is_documents();
        Ok(Indexed {
            notes: files(is_notes),
            changed: of_kind(is_notes).map(|fresh| fresh.changed).sum(),
            digests: files(IndexedFolder::is_archive),
            documents: files(IndexedFolder::is_documents),
            commits,
            skipped: skipped.collect(),
            embeddings,
            degraded: (!faults.is_empty()).then(|| faults.join("; ")),
        })
    }
}

impl Index {
    /// Gives the number of commits.
    fn index_history(&self, cx: &Context<'_>) -> Result<usize, Error> {
        let (place, repo) = Place::of_caller(cx)?;
        let timeout = if self.background.is_some() { Duration::ZERO } else { Duration::MAX };
        history::discard(cx, &place, self.rebuild, timeout)?;
        history::index_sessions(cx, timeout)?;
        if let Some(repo) = &repo {
            history::index_commits(cx, &place, repo, Pending::All, timeout)?;
        }
        Ok(History::of_commits(cx, &place)?.count(&Key::Commit))
    }
}

fn fill_now(
    cx: &Context<'_>,
    sources: &SearchSources,
    folders: &[Refreshed],
    model: Model,
) -> Result<Coverage, Error> {
    let _lock = Lock::acquire(&sources.embedding_lock(), Duration::MAX)?;
    let report =
        |done: usize, total| cx.environment.report("Embedding passages", Unit::Items, done, total);
    let coverage = fill(cx, sources, folders, model, |done, total| {
        report(done, total);
        true
    })?;
    report(coverage.passages, coverage.passages);
    Ok(coverage)
}

/// Downloads nothing, and gives way to a `rutter index` in the foreground.
fn fill_in_background(
    cx: &Context<'_>,
    sources: &SearchSources,
    folders: &[Refreshed],
) -> Result<Option<Coverage>, Error> {
    let lock = sources::background_lock(cx, Duration::from_millis(100))?;
    let (Some(_lock), Some(model)) = (lock, Models::of(cx).available_embedder()?) else {
        return Ok(None);
    };

    let started = Instant::now();
    let carry_on = |_, _| {
        started.elapsed() < BACKGROUND_TIME
            && sources.vault.root().exists()
            && !Lock::is_held(&sources.embedding_lock())
    };
    fill(cx, sources, folders, model, carry_on).map(Some)
}

fn fill(
    cx: &Context<'_>,
    sources: &SearchSources,
    folders: &[Refreshed],
    model: Model,
    carry_on: impl Fn(usize, usize) -> bool,
) -> Result<Coverage, Error> {
    let mut embedding = Embedding::open(sources, model)?;
    embedding.embedder.relate_words()?;
    embedding.settle(folders, true)?;
    let (notes, first) = in_order(cx, sources, folders)?;
    let before = Coverage::of(notes.iter().copied(), &embedding.caches);
    // Every note can be found by meaning long before all of it is embedded.
    let openings = notes
        .iter()
        .enumerate()
        .map(|(at, &note)| (note, if at < first { usize::MAX } else { OPENING_PASSAGES }));
    let rest = notes[first..].iter().map(|&note| (note, usize::MAX));
    embedding.store(embedding.missing_among(openings.chain(rest)), |done| {
        carry_on(before.embedded + done, before.passages)
    })?;
    embedding.settle(folders, true)?;
    Ok(Coverage::of(notes.into_iter(), &embedding.caches))
}

/// A note, with the number of its folder.
type Numbered<'a> = (usize, &'a Entry);

/// The current project's newest sessions, then the notes, then the other sessions from the newest back.
/// Also gives how many the first are.
fn in_order<'a>(
    cx: &Context<'_>,
    sources: &SearchSources,
    folders: &'a [Refreshed],
) -> Result<(Vec<Numbered<'a>>, usize), Error> {
    let (mut sessions, notes): (Vec<_>, Vec<_>) = sources
        .by_priority(folders)
        .into_iter()
        .partition(|(folder, _)| sources.folders[*folder].is_archive());
    if sessions.is_empty() {
        return Ok((notes, 0));
    }
    let (place, _) = Place::of_caller(cx)?;
    let date = |entry: &'a Entry| {
        entry.fields.iter().find(|(name, _)| name == "date").map(|(_, date)| date)
    };
    sessions.sort_by_cached_key(|(_, entry)| Reverse((place.holds_digest(entry), date(entry))));
    let first = sessions
        .iter()
        .take(SESSIONS_FIRST)
        .take_while(|(_, entry)| place.holds_digest(entry))
        .count();
    Ok(([&sessions[..first], &notes, &sessions[first..]].concat(), first))
}

impl Reply for Indexed {
    fn render(&self, screen: &Screen) -> String {
        let embedded = self
            .embeddings
            .map(|coverage| format!(", {} embedded", count(coverage.embedded, "passage")));
        let skipped: String =
            self.skipped.iter().map(|skipped| skipped.line(screen, "skipped")).collect();
        let others =
            [(self.digests, "digest"), (self.documents, "document"), (self.commits, "commit")];
        let others = others.into_iter().filter(|(number, _)| *number > 0);
        let mut kinds = vec![count(self.notes, "note")];
        kinds.extend(others.map(|(number, noun)| count(number, noun)));
        format!(
            "{skipped}{} indexed, {} changed{}\n",
            rutter_core::text::listed(&kinds),
            self.changed,
            embedded.unwrap_or_default()
        )
    }

    fn notices(&self) -> Vec<String> {
        self.degraded.iter().cloned().collect()
    }
}
