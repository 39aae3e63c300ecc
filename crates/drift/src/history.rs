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
const BATCH: usize = 100;
const AT_ONCE: usize = 4;
const MONTHS: i64 = 90 * 24 * 60 * 60;
/// Each overrides a setting of the user's that would change the output, or run a program.
const DIFF: [&str; 12] = [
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

fn diff(root: &Path, command: &[&str]) -> Git {
    let folders = FOREIGN.iter().map(|folder| format!(":(exclude,glob)**/{folder}/**"));
    let left_out: Vec<String> =
        folders.chain(BULKY.iter().map(|files| format!(":(exclude){files}"))).collect();
    let left_out: Vec<&str> = left_out.iter().map(String::as_str).collect();
    git(root, &[command, &DIFF, &["--"], &left_out].concat())
}

fn read(root: &Path, hashes: &[&str], deadline: Instant) -> Result<Vec<Commit>, Failure> {
    let command = ["diff-tree", "--stdin", "-r", "--always", "--format=%x00%H %ct %cs %s"];
    let input = (hashes.join("\n") + "\n").into_bytes();
    let log = format!("\n{}", diff(root, &command).input(input).text(deadline)?);
    let commit = |text: &str| {
        let (head, patch) = text.split_once('\n').unwrap_or((text, ""));
        let mut fields = head.splitn(4, ' ').map(String::from);
        let mut next = || fields.next().unwrap_or_default();
        Commit {
            hash: next(),
            time: next().parse().unwrap_or_default(),
            day: next(),
            subject: next(),
            losses: patch::losses(patch),
        }
    };
    Ok(log.split("\n\0").skip(1).map(commit).collect())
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
        let uncommitted = diff(root, &["diff-index", "HEAD"]).text(deadline)?;

        let file = cache.map(|cache| cache::file(cache, &repo.main_root, "history"));
        let mut known: HashMap<String, Commit> =
            file.as_deref().map(cache::load).unwrap_or_default();
        let unread: Vec<&str> = list.lines().filter(|hash| !known.contains_key(*hash)).collect();
        let mut failure = None;
        for round in unread.chunks(BATCH * AT_ONCE) {
            let batches = round.par_chunks(BATCH).map(|hashes| read(root, hashes, deadline));
            for batch in batches.collect::<Vec<_>>() {
                match batch {
                    Ok(commits) => known.extend(commits.into_iter().map(|c| (c.hash.clone(), c))),
                    Err(error) => failure = Some(error),
                }
            }
            if failure.is_some() {
                break;
            }
        }
        if let Some(file) = file.filter(|_| !unread.is_empty()) {
            cache::save(&file, &known);
        }

        let mut commits = vec![Commit { losses: patch::losses(&uncommitted), ..Commit::default() }];
        commits.extend(list.lines().filter_map(|hash| known.remove(hash)));
        let (read, all) = (commits.len() - 1, list.lines().count());
        let is_shallow = || {
            let answer = git(root, &["rev-parse", "--is-shallow-repository"]).text(deadline);
            answer.is_ok_and(|answer| answer == "true")
        };
        let gap = match failure {
            Some(Failure::Late(_)) => Some(format!(
                "there was time for {read} of {all} commits; the next run reads on from there"
            )),
            Some(failure) => Some(format!(
                "only {read} of {all} commits could be read, as happens in a partial clone: {failure}"
            )),
            None => is_shallow().then(|| {
                "the clone is shallow, so older removals are unknown; `git fetch --unshallow` brings them"
                    .into()
            }),
        };
        Ok(Self { commits, gap })
    }
}
