//! Which commits were made in a checkout since a moment. Reflogs are the source, because they
//! follow the user across branches and leave out what was only pulled or cloned.

use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Repo;
use super::reflog::{Move, read, stamp};

const SHORT_HASH: usize = 8;
/// Reflog actions that make a commit out of the user's own work; pulls and rebases do not.
const COMMITTING: [&str; 4] = ["commit", "cherry-pick", "revert", "am"];

/// Where a checkout stood at one moment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub root: PathBuf,
    /// Still there when a worktree has been removed.
    pub main_root: PathBuf,
    pub branch: Option<String>,
    head: Option<String>,
    reflog: PathBuf,
    /// The reflog's length, which is exact where its times are only whole seconds. For a reftable
    /// it only tells of a change, and `reflog_entries` is the length.
    reflog_bytes: Option<u64>,
    #[serde(default)]
    reflog_entries: Option<usize>,
    time: Timestamp,
}

/// A commit's short hash and subject.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
}

impl Mark {
    /// Whether the checkout's head has moved since, told without running git.
    pub fn is_behind(&self) -> bool {
        Some(stamp(&self.reflog)) != self.reflog_bytes
    }

    /// The mark as it would have been at `time`, as far as can be told afterwards.
    pub fn backdated(&self, time: Timestamp) -> Self {
        Self { time, head: None, reflog_bytes: None, reflog_entries: None, ..self.clone() }
    }

    /// Moves the mark of a removed checkout to now, so that its commits are not counted again.
    pub fn renewed(&self) -> Self {
        self.backdated(Timestamp::now() + jiff::SignedDuration::from_secs(1))
    }
}

impl Repo {
    pub fn mark(&self) -> Mark {
        Mark {
            root: self.root.clone(),
            main_root: self.main_root.clone(),
            branch: self.branch(),
            head: self.head.clone(),
            reflog: self.reflog.clone(),
            reflog_bytes: Some(stamp(&self.reflog)),
            reflog_entries: self.has_reftable().then(|| self.head_moves().len()),
            // The real time, not the caller's clock, since git dates the reflog with it.
            time: Timestamp::now(),
        }
    }

    /// The commits made since `mark`, oldest first: in its checkout, and on branches started since,
    /// as in a worktree that an agent adds. The branches in `taken` are skipped.
    pub fn commits_since(&self, mark: &Mark, taken: &[String]) -> Vec<Commit> {
        let since = mark.time.as_second();
        let (own, branches) = (self.head_moves(), self.branch_moves());
        let is_recent = |entry: &&Move| entry.second >= since;
        let bytes =
            mark.reflog_bytes.filter(|&bytes| !self.has_reftable() && bytes <= stamp(&self.reflog));
        let mut moves: Vec<Move> = if mark.reflog != self.reflog {
            let log = mark.branch.iter().filter_map(|branch| branches.get(branch)).flatten();
            log.filter(is_recent).cloned().collect()
        } else if own.is_empty() {
            return self.log_since(mark);
        } else if let Some(later) = mark.reflog_entries.and_then(|entries| own.get(entries..)) {
            later.into()
        } else if let Some(bytes) = bytes {
            read(&self.reflog, bytes as usize)
        } else {
            own.iter().filter(is_recent).cloned().collect()
        };
        for (name, entries) in branches {
            let is_known = taken.iter().chain(&mark.branch).any(|branch| *branch == name);
            if !is_known && entries.first().is_some_and(|first| first.second >= since) {
                let made_elsewhere = |entry: &Move| {
                    !own.iter().any(|seen| seen.new == entry.new && seen.action == entry.action)
                };
                moves.extend(entries.into_iter().filter(made_elsewhere));
            }
        }
        moves.sort_by_key(|entry| entry.second);
        self.surviving(&moves)
    }

    pub(super) fn first_commits_made_here(&self) -> Vec<String> {
        let mut roots: Vec<String> = Vec::new();
        let moves = if self.has_reftable() {
            self.head_moves()
        } else {
            read(&self.common.join("logs/HEAD"), 0)
        };
        for entry in moves {
            let amends_root = entry.action == "commit (amend)" && roots.contains(&entry.old);
            if entry.action == "commit (initial)" || amends_root {
                roots.push(entry.new);
            }
        }
        roots
    }

    /// Follows commits through amends and rebases, and leaves out those that a reset discarded.
    fn surviving(&self, moves: &[Move]) -> Vec<Commit> {
        let mut commits: Vec<Commit> = Vec::new();
        for Move { old, new, action, subject, .. } in moves {
            let verb = action.split(' ').next().unwrap_or_default();
            if action == "commit (amend)" {
                commits.retain(|commit| commit.hash != *old);
            }
            if COMMITTING.contains(&verb) {
                commits.push(Commit { hash: new.clone(), subject: subject.clone() });
            } else if verb == "merge" && subject.starts_with("Merge made") {
                commits.push(Commit { hash: new.clone(), subject: action.replacen('m', "M", 1) });
            } else if let Some(rebased) = commits.iter_mut().find(|one| one.subject == *subject) {
                rebased.hash = new.clone();
            }
        }
        if !commits.is_empty() && moves.iter().any(|entry| entry.action == "reset") {
            let mut arguments = vec!["rev-list"];
            arguments.extend(commits.iter().map(|commit| commit.hash.as_str()));
            arguments.extend(["--not", "--branches", "--remotes", "--tags", "HEAD"]);
            let discarded = self.ask(&arguments).unwrap_or_default();
            commits.retain(|commit| !discarded.contains(&commit.hash));
        }
        commits.iter_mut().for_each(|commit| commit.hash.truncate(SHORT_HASH));
        commits
    }

    /// For a repository that keeps no reflog. Only the committer tells what was not pulled.
    fn log_since(&self, mark: &Mark) -> Vec<Commit> {
        let range = mark.head.as_ref().map_or("HEAD".into(), |head| format!("{head}..HEAD"));
        let since = format!("--since=@{}", mark.time.as_second());
        let format = ["--first-parent", "--reverse", "--max-count=200", "--format=%H %s"];
        let user =
            format!("--committer={}", self.ask(&["config", "user.email"]).unwrap_or_default());
        let which = ["--fixed-strings", &user, &since, &range];
        let arguments = [&["log", "--no-show-signature"], &format[..], &which].concat();
        let commit = |(hash, subject): (&str, &str)| Commit {
            hash: hash.chars().take(SHORT_HASH).collect(),
            subject: subject.into(),
        };
        let output = self.ask(&arguments).unwrap_or_default();
        output.lines().filter_map(|line| line.split_once(' ')).map(commit).collect()
    }
}
