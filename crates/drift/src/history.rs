//! All that a checkout's history has removed. Each commit is read once, whatever names are asked
//! about, and is then cached by its hash, so a new branch or a rebase costs only its own commits.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;
use rutter_vault::git::{Failure, Git, Repo};
use serde::{Deserialize, Serialize};

use crate::cache;
use crate::files::FOREIGN;
use crate::patch::{self, Loss};

/// Commits for one run of git, and runs at a time.
const BATCH: usize = 50;
const AT_ONCE: usize = 4;
const ATTEMPTS: usize = 8;
const MONTHS: i64 = 90 * 24 * 60 * 60;
/// Each overrides a setting of the user's that would change the output, or run a program.
const PATCH: [&str; 12] = [
    "--raw",
    "--patch",
    "--unified=1",
    "--find-renames",
    "-l1000",
    "--no-prefix",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--ignore-submodules=dirty",
    "--submodule=short",
];
const PATHS: [&str; 2] = ["--raw", "--find-renames=100%"];
const BULKY: [&str; 6] = ["*.lock", "*-lock.json", "*-lock.yaml", "*.min.js", "*.map", "*.snap"];

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Commit {
    /// Empty for the changes that are not committed yet.
    pub hash: String,
    /// In seconds since 1970.
    time: i64,
    pub day: String,
    pub subject: String,
    pub losses: Vec<Loss>,
}

pub(crate) struct History {
    /// Newest first.
    pub commits: Vec<Commit>,
    /// What was not read, and why.
    pub gap: Option<String>,
}

/// A partial clone must not fetch what it lacks, and a huge file is not compared.
pub(crate) fn git(root: &Path, arguments: &[&str]) -> Git {
    let settings = ["core.quotePath=false", "core.bigFileThreshold=1m", "protocol.allow=never"];
    let settings = settings.into_iter().flat_map(|setting| ["-c", setting]);
    Git::new(root, &settings.chain(arguments.iter().copied()).collect::<Vec<_>>())
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_LITERAL_PATHSPECS", "0")
}

fn diff(root: &Path, command: &[&str], detail: &[&str]) -> Git {
    let folders = FOREIGN.iter().map(|folder| format!(":(exclude,glob)**/{folder}/**"));
    let left_out: Vec<String> =
        folders.chain(BULKY.iter().map(|files| format!(":(exclude){files}"))).collect();
    let left_out: Vec<&str> = left_out.iter().map(String::as_str).collect();
    git(root, &[command, detail, &["--"], &left_out].concat())
}

/// The commits up to the first that git cannot show, as when the clone lacks one of its files.
fn read(
    root: &Path,
    hashes: &[&str],
    detail: &[&str],
    deadline: Instant,
) -> Result<Vec<Commit>, Failure> {
    let command = ["diff-tree", "--stdin", "-r", "--always", "--format=%x00%H %ct %cs %s"];
    let input = (hashes.join("\n") + "\n").into_bytes();
    let outcome = diff(root, &command, detail).input(input).run(deadline)?;
    let log = format!("\n{}", String::from_utf8_lossy(&outcome.stdout));
    let commit = |text: &str| {
        let (head, patch) = text.split_once('\n').unwrap_or((text, ""));
        let mut fields = head.splitn(4, ' ').map(String::from);
        let mut next = || fields.next().unwrap_or_default();
        let (hash, time) = (next(), next().parse().unwrap_or_default());
        Commit { hash, time, day: next(), subject: next(), losses: patch::losses(patch) }
    };
    let mut commits: Vec<Commit> = log.split("\n\0").skip(1).map(commit).collect();
    if outcome.code != Some(0) {
        commits.pop();
    }
    Ok(commits)
}

/// Passes over a few commits that git cannot show, and keeps what it has when time runs out.
fn read_batch(root: &Path, mut hashes: &[&str], deadline: Instant) -> Vec<Commit> {
    let mut commits = Vec::new();
    for _ in 0..ATTEMPTS {
        let Ok(more) = read(root, hashes, &PATCH, deadline) else { break };
        hashes = hashes.get(more.len() + 1..).unwrap_or_default();
        commits.extend(more);
        if hashes.is_empty() {
            break;
        }
    }
    commits
}

impl History {
    /// The first commit that was made some months after `commit`.
    pub fn well_after(&self, commit: &Commit) -> Option<&Commit> {
        let later = self.commits.iter().rfind(|other| other.time > commit.time + MONTHS);
        later.filter(|_| !commit.hash.is_empty())
    }

    pub fn of(repo: &Repo, cache: Option<&Path>, deadline: Instant) -> Result<Self, Failure> {
        let root = &repo.root;
        // A merge repeats its branch, and a first commit removes nothing. Where a shallow clone ends,
        // a commit only seems to be a first one, so it must not be cached as such.
        let list = ["rev-list", "--date-order", "--min-parents=1", "--max-parents=1", "HEAD", "--"];
        let list = git(root, &list).text(deadline)?;
        // If git cannot compare a changed file, the commits are still worth reading.
        let uncommitted =
            diff(root, &["diff-index", "HEAD"], &PATCH).text(deadline).unwrap_or_default();

        let file = cache.map(|cache| cache::file(cache, &repo.main_root, "history"));
        let mut known: HashMap<String, Commit> =
            file.as_deref().map(cache::load).unwrap_or_default();
        let unread: Vec<&str> = list.lines().filter(|hash| !known.contains_key(*hash)).collect();
        let before = known.len();
        let by_hash = |commit: Commit| (commit.hash.clone(), commit);
        for round in unread.chunks(BATCH * AT_ONCE) {
            let batches =
                round.par_chunks(BATCH).flat_map_iter(|hashes| read_batch(root, hashes, deadline));
            let commits: Vec<Commit> = batches.collect();
            if commits.is_empty() {
                break;
            }
            known.extend(commits.into_iter().map(by_hash));
        }
        if let Some(file) = file.filter(|_| known.len() > before) {
            cache::save(&file, &known);
        }
        let is_late = Instant::now() >= deadline;
        let left: Vec<&str> =
            unread.into_iter().filter(|hash| !known.contains_key(*hash)).collect();
        if !left.is_empty() {
            // A clone that lacks old files still has their names.
            known.extend(
                read(root, &left, &PATHS, deadline).unwrap_or_default().into_iter().map(by_hash),
            );
        }

        let mut commits = vec![Commit { losses: patch::losses(&uncommitted), ..Commit::default() }];
        commits.extend(list.lines().filter_map(|hash| known.remove(hash)));
        let (left, all) = (left.len(), list.lines().count());
        let is_shallow = || {
            let answer = git(root, &["rev-parse", "--is-shallow-repository"]).text(deadline);
            answer.is_ok_and(|answer| answer == "true")
        };
        let gap = match left {
            0 => is_shallow().then(|| {
                "the clone is shallow, so older removals are unknown; `git fetch --unshallow` brings them"
                    .into()
            }),
            _ if is_late => Some(format!(
                "there was no time for {left} of {all} commits; the next run reads on from there"
            )),
            _ => Some(format!(
                "the clone lacks files of {left} of {all} commits, which were read only for paths"
            )),
        };
        Ok(Self { commits, gap })
    }
}
