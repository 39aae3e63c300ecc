//! A repository's commits with their messages and files, for indexing and showing.

use std::time::Instant;

use super::{Failure, Git, Repo};

/// A commit's fields, each ended by a zero byte, which none of them can hold. The names of its
/// files follow in the same way, so an empty field stands before each commit.
const FORMAT: &str = "--format=%x00%H%x00%at%x00%aN%x00%B";

/// A commit with its author, message and changed files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Logged {
    pub hash: String,
    /// When it was written, in seconds since 1970.
    pub time: i64,
    pub author: String,
    pub message: String,
    pub files: Vec<String>,
}

impl Repo {
    /// The commits at which this checkout and every local branch stand, sorted.
    pub fn tips(&self) -> Result<Vec<String>, Failure> {
        let listed = self.offline(&["rev-parse", "--branches"]).text(self.deadline)?;
        let mut tips: Vec<String> =
            listed.lines().map(String::from).chain(self.head.clone()).collect();
        tips.sort();
        tips.dedup();
        Ok(tips)
    }

    /// The latest commits that `tips` reach and `known` do not, latest first.
    pub fn commits_beyond(
        &self,
        tips: &[String],
        known: &[String],
        most: usize,
        deadline: Instant,
    ) -> Result<Vec<String>, Failure> {
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        let known = known.iter().map(|hash| format!("^{hash}\n"));
        let input: String = tips.iter().map(|hash| format!("{hash}\n")).chain(known).collect();
        let git = self.offline(&["rev-list", &format!("--max-count={most}"), "--stdin"]);
        Ok(git.input(input.into()).text(deadline)?.lines().map(Into::into).collect())
    }

    /// The commits that `hashes` name, or start.
    pub fn logged(&self, hashes: &[String], deadline: Instant) -> Result<Vec<Logged>, Failure> {
        if hashes.is_empty() {
            return Ok(Vec::new());
        }
        let plain = ["--no-show-signature", "--no-notes", "--no-color", "--encoding=UTF-8"];
        let files = ["--name-only", "--no-renames", "--no-relative", "--root", "-z"];
        let arguments = [&["log", "--no-walk=unsorted", "--stdin", FORMAT], &plain[..], &files];
        let git = self.offline(&arguments.concat()).input((hashes.join("\n") + "\n").into());
        let output = git.text(deadline)?;
        let (mut fields, mut commits) = (output.split('\0').skip(1), Vec::new());
        while let (Some(hash), Some(time), Some(author), Some(message)) =
            (fields.next(), fields.next(), fields.next(), fields.next())
        {
            let files = fields.by_ref().take_while(|file| !file.is_empty());
            commits.push(Logged {
                hash: hash.into(),
                time: time.parse().unwrap_or_default(),
                author: author.into(),
                message: message.trim().into(),
                files: files.map(|file| file.trim_start_matches('\n').into()).collect(),
            });
        }
        Ok(commits)
    }

    /// The files that are changed, staged or new, from the root. A new folder is not entered.
    pub fn dirty_paths(&self, deadline: Instant) -> Vec<String> {
        let arguments = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules"];
        let status = self.offline(&arguments).text(deadline).unwrap_or_default();
        status.split('\0').filter_map(|line| line.get(3..)).map(Into::into).collect()
    }

    /// Stops a partial clone from fetching missing objects over the network.
    fn offline(&self, arguments: &[&str]) -> Git {
        Git::new(&self.root, arguments).env("GIT_NO_LAZY_FETCH", "1")
    }
}
