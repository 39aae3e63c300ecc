//! A repository with no checkout, in which each device adds to a branch of its own and to no other.
//! Nothing is ever merged, so nothing conflicts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Failure, Git};

const REMOTE: &str = "refs/heads/devices/";
const FETCHED: &str = "refs/remotes/devices/";
/// Holds a commit only until it is pushed.
const MADE: &str = "refs/made";

/// The local copy of such a repository.
pub struct Branches {
    folder: PathBuf,
    url: String,
    /// For each command.
    time: Duration,
}

/// By path, the id of each file of a branch.
pub type Files = BTreeMap<String, String>;

impl Branches {
    pub fn open(folder: &Path, url: &str, time: Duration) -> Result<Self, Failure> {
        let this = Self { folder: folder.into(), url: url.into(), time };
        if !folder.join(".git").exists() {
            this.ask(this.git(&["init", "--quiet"]))?;
        }
        Ok(this)
    }

    fn git(&self, arguments: &[&str]) -> Git {
        Git::new(&self.folder, arguments).isolated()
    }

    fn ask(&self, git: Git) -> Result<Vec<u8>, Failure> {
        git.bytes(Instant::now() + self.time)
    }

    /// Gives the files of each device, as the remote has them now.
    pub fn fetch(&self) -> Result<BTreeMap<String, Files>, Failure> {
        let branches = format!("+{REMOTE}*:{FETCHED}*");
        self.ask(self.git(&[
            "fetch",
            "--quiet",
            "--no-tags",
            "--prune",
            "--",
            &self.url,
            &branches,
        ]))?;
        let text = |arguments: &[&str]| {
            Ok(String::from_utf8_lossy(&self.ask(self.git(arguments))?).into_owned())
        };
        let files = |branch: &str| {
            let file = |line: &str| {
                let (facts, path) = line.split_once('\t')?;
                Some((path.to_owned(), facts.rsplit(' ').next()?.to_owned()))
            };
            let listed: String = text(&["ls-tree", "-r", branch])?;
            Ok((
                branch.trim_start_matches(FETCHED).to_owned(),
                listed.lines().filter_map(file).collect(),
            ))
        };
        text(&["for-each-ref", "--format=%(refname)", FETCHED])?.lines().map(files).collect()
    }

    pub fn read(&self, id: &str) -> Result<Vec<u8>, Failure> {
        self.ask(self.git(&["cat-file", "blob", id]))
    }

    /// Pushes one commit on top of what was fetched of `device`. A file without bytes is deleted.
    /// The commit names no person and no machine.
    pub fn append(
        &self,
        device: &str,
        changes: &[(String, Option<Vec<u8>>)],
    ) -> Result<(), Failure> {
        let fetched = format!("{FETCHED}{device}");
        let parent =
            self.ask(self.git(&["for-each-ref", "--format=from %(objectname)", &fetched]))?;
        let mut input = format!("reset {MADE}\ncommit {MADE}\ncommitter rutter <rutter@localhost> now\ndata 8\nSessions\n").into_bytes();
        input.extend(parent);
        for (path, bytes) in changes {
            match bytes {
                Some(bytes) => input.extend(
                    [
                        format!("M 100644 inline {path}\ndata {}\n", bytes.len()).as_bytes(),
                        bytes,
                        b"\n",
                    ]
                    .concat(),
                ),
                None => input.extend(format!("D {path}\n").bytes()),
            }
        }
        self.ask(
            self.git(&["fast-import", "--quiet", "--force", "--date-format=now"]).input(input),
        )?;
        self.ask(self.git(&[
            "push",
            "--quiet",
            "--no-follow-tags",
            "--",
            &self.url,
            &format!("{MADE}:{REMOTE}{device}"),
        ]))?;
        self.ask(self.git(&["update-ref", &fetched, MADE])).map(drop)
    }
}
