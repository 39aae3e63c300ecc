//! Which commits were made in a checkout since a moment.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Repo;

const SHORT_HASH: usize = 8;
/// Reflog actions that make a commit out of the user's own work; pulls and rebases do not.
const COMMITTING: [&str; 3] = ["commit", "cherry-pick", "revert"];

/// Where a checkout stood at one moment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    head: Option<String>,
    reflog_bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
}

impl Commit {
    fn new(hash: &str, subject: &str) -> Self {
        Self { hash: hash.chars().take(SHORT_HASH).collect(), subject: subject.to_owned() }
    }
}

impl Repo {
    pub fn mark(&self) -> Mark {
        Mark {
            head: self.head.clone(),
            reflog_bytes: self.reflog.metadata().map_or(0, |file| file.len()),
        }
    }

    /// The commits made here since `mark`, oldest first. The reflog is preferred because it
    /// follows the user across branches and leaves out what was only pulled.
    pub fn commits_since(&self, mark: &Mark) -> Vec<Commit> {
        let reflog = std::fs::read(&self.reflog).unwrap_or_default();
        match reflog.split_at_checked(mark.reflog_bytes as usize) {
            Some((before, added))
                if !added.is_empty() && before.last().is_none_or(|&byte| byte == b'\n') =>
            {
                from_reflog(&String::from_utf8_lossy(added))
            }
            _ if mark.head == self.head => Vec::new(),
            _ => {
                self.log(&mark.head.as_ref().map_or("HEAD".into(), |head| format!("{head}..HEAD")))
            }
        }
    }

    /// The commits on this branch dated after `time`, oldest first, for when there is no mark.
    pub fn commits_after(&self, time: Timestamp) -> Vec<Commit> {
        self.log(&format!("--since={}", time.strftime("%Y-%m-%d %H:%M:%S +0000")))
    }

    fn log(&self, range: &str) -> Vec<Commit> {
        let arguments = [
            "log",
            "--no-show-signature",
            "--first-parent",
            "--reverse",
            "--max-count=200",
            "--format=%H %s",
            range,
        ];
        let output = self.ask(&arguments).unwrap_or_default();
        output
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(hash, subject)| Commit::new(hash, subject))
            .collect()
    }
}

/// Each line is `old new author time<TAB>action: subject`.
fn from_reflog(lines: &str) -> Vec<Commit> {
    let mut commits: Vec<Commit> = Vec::new();
    for (hashes, message) in lines.lines().filter_map(|line| line.split_once('\t')) {
        let mut hashes = hashes.split(' ');
        let (Some(old), Some(new)) = (hashes.next(), hashes.next()) else { continue };
        let (action, subject) = message.split_once(": ").unwrap_or((message, ""));
        if action == "commit (amend)" {
            commits.retain(|commit| !old.starts_with(&commit.hash));
        }
        if COMMITTING.iter().any(|kind| action.starts_with(kind)) {
            commits.push(Commit::new(new, subject));
        }
    }
    commits
}
