//! Brings the index of a repository's commits level with its branches.

use std::path::Path;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use rayon::prelude::*;
use rutter_context::{Cause, Context, Error, Unit};
use rutter_core::secrets::redact;
use rutter_core::text::{one_line, printable, truncate};
use rutter_index::history::{self, Reader, Store, number_of};
use rutter_vault::disk;
use rutter_vault::git::{Failure, Logged, Repo};

use super::entry::{Entry, Key, Said, Source, Voice};
use super::place::Place;
use super::{folder, lock, turns};

/// Of a longer history, the latest are indexed.
const MOST_COMMITS: usize = 250_000;
/// An interrupted run keeps what it has committed, the latest commits first.
const COMMITS_PER_BATCH: usize = 10_000;
/// How many commits are indexed while a search waits.
const COMMITS_AT_ONCE: usize = 3_000;
const MESSAGE_CHARS: usize = 6_000;
const MOST_FILES: usize = 200;
const GIT_TIME: Duration = Duration::from_secs(600);

/// How much of what is not indexed yet a caller waits for.
#[derive(Clone, Copy, PartialEq)]
pub enum Pending {
    All,
    Latest,
}

pub(super) fn store(folder: &Path, main_root: &Path) -> Store {
    Store::at(folder.join("commits").join(disk::key_of(main_root)))
}

/// Takes in new commits, and drops those that no branch has any longer. Gives whether the index
/// is then complete.
pub fn index_commits(
    cx: &Context<'_>,
    place: &Place,
    repo: &Repo,
    pending: Pending,
    timeout: Duration,
) -> Result<bool, Error> {
    let Some(root) = &place.repository else { return Ok(true) };
    let store = store(&folder(cx)?, root);
    let git = |failure: Failure| Cause::Git.error(failure);
    let tips = repo.tips().map_err(git)?;
    let mark = tips.join(" ");
    if store.reader().unwrap_or_default().mark() == mark {
        return Ok(true);
    }
    let Some(_lock) = lock(store.folder(), timeout)? else { return Ok(false) };
    let most = if pending == Pending::All { MOST_COMMITS } else { COMMITS_AT_ONCE };
    // This comes first, since it empties an index that is damaged.
    let mut writer = store.writer()?;
    let (removed, mut added) =
        difference(repo, &tips, &store.reader().unwrap_or_default()).map_err(git)?;
    let is_complete = added.len() <= most;
    added.truncate(most);
    removed.into_iter().for_each(|source| writer.remove(source));
    let mut done = 0;
    for batch in added.chunks(COMMITS_PER_BATCH) {
        let commits = repo.logged(batch, Instant::now() + GIT_TIME).map_err(git)?;
        writer.add(commits.into_par_iter().map(source).collect())?;
        done += batch.len();
        cx.environment.report("Indexing commits", Unit::Items, done, added.len());
        if done < added.len() {
            writer.commit("")?;
        }
    }
    writer.commit(if is_complete { &mark } else { "" })?;
    writer.finish()?;
    Ok(is_complete)
}

/// The sources to remove, and the commits to add.
fn difference(
    repo: &Repo,
    tips: &[String],
    reader: &Reader,
) -> Result<(Vec<u64>, Vec<String>), Failure> {
    let beyond = |tips: &[String], known: &[String]| {
        repo.commits_beyond(tips, known, MOST_COMMITS, Instant::now() + GIT_TIME)
    };
    let indexed: Vec<String> = reader.mark().split_whitespace().map(Into::into).collect();
    // Git refuses old tips that it has since thrown away; then the whole history is compared.
    if !indexed.is_empty()
        && let Ok(lost) = beyond(&indexed, tips)
    {
        return Ok((lost.iter().map(|hash| number_of(hash)).collect(), beyond(tips, &indexed)?));
    }
    let (mut all, known) = (beyond(tips, &[])?, reader.stamps());
    let wanted: HashSet<u64> = all.iter().map(|hash| number_of(hash)).collect();
    all.retain(|hash| !known.contains_key(&number_of(hash)));
    Ok((known.into_keys().filter(|source| !wanted.contains(source)).collect(), all))
}

fn source(Logged { hash, time, author, message, mut files }: Logged) -> history::Source {
    let text = own_words(&message);
    files.truncate(MOST_FILES);
    let entry = Entry {
        source: Source::Commit { hash: hash.clone(), author: one_line(&author) },
        time,
        said: vec![Said { voice: Voice::Commit, text: text.clone() }],
        files,
    };
    let committed = entry.files.iter().filter(|file| rutter_core::path::is_markdown(file));
    let mut records =
        vec![entry.record(committed.map(|file| Key::Committed(file)).chain([Key::Commit]))];
    // A commit's subject says what was done; only its body gives rules or reasons.
    if let Some((_, body)) = text.split_once("\n\n") {
        let body = unwrapped(body);
        records.extend(turns::cautions(&entry, Voice::Commit, &body, None));
        records.extend(turns::decisions(&entry, Voice::Commit, &body));
    }
    history::Source { id: hash, stamp: 0, records }
}

/// A message, redacted and without trailers such as `Signed-off-by`.
fn own_words(message: &str) -> String {
    let is_trailer = |line: &str| {
        line.split_once(": ").is_some_and(|(name, _)| name.contains('-') && !name.contains(' '))
    };
    let message = printable(&redact(&message.replace('\r', ""))).into_owned();
    let words = match message.rsplit_once("\n\n") {
        Some((words, last)) if last.lines().all(is_trailer) => words,
        _ => &message,
    };
    truncate(words, MESSAGE_CHARS).into_owned()
}

/// Commit messages are wrapped, so a sentence runs over several lines.
fn unwrapped(body: &str) -> String {
    let mut text = String::new();
    for line in body.lines() {
        let opens =
            line.is_empty() || line.starts_with(['-', '*', '\t']) || line.starts_with("    ");
        text.extend([if opens || text.ends_with('\n') { "\n" } else { " " }, line]);
    }
    text
}

/// A commit as `rutter show` prints it.
pub fn as_text(commit: &Logged) -> String {
    let time = jiff::Timestamp::from_second(commit.time).unwrap_or_default();
    let files: String = commit.files.iter().map(|file| format!("\n- {file}")).collect();
    let (message, day) = (&commit.message, time.strftime("%Y-%m-%d %H:%M UTC"));
    redact(format!("{message}\n\nCommitted by {}, {day}\n{files}", commit.author).trim_end())
        .to_string()
}
