//! What git knows of the files below a folder. Outside a repository, every answer is empty.

use std::path::Path;
use std::time::Instant;

use super::{Failure, Git};

/// How many of a file's versions are looked through.
const VERSIONS: &str = "--max-count=100";

/// Asks git about the past of the files in a folder.
pub struct History<'a> {
    pub folder: &'a Path,
    pub deadline: Instant,
}

impl History<'_> {
    pub(super) fn git(&self, arguments: &[&str]) -> Git {
        Git::new(self.folder, arguments).env("GIT_LITERAL_PATHSPECS", "1").isolated()
    }

    pub(super) fn ask(&self, arguments: &[&str]) -> Result<String, Failure> {
        self.git(arguments).text(self.deadline)
    }

    pub fn file_at(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        self.git(&["cat-file", "blob", &format!("{commit}:./{path}")]).bytes(self.deadline).ok()
    }

    /// The file's committed versions, newest first, read as they are needed.
    pub fn versions<'s>(&'s self, path: &'s str) -> impl Iterator<Item = Vec<u8>> + 's {
        let log = self.ask(&["rev-list", "--all", VERSIONS, "--", path]);
        let commits: Vec<String> = log.unwrap_or_default().lines().map(Into::into).collect();
        commits.into_iter().filter_map(move |commit| self.file_at(&commit, path))
    }

    /// The branch that work is merged into, if another one is checked out.
    pub fn trunk_elsewhere(&self) -> Option<String> {
        let ask = |arguments: &[&str]| self.ask(arguments).ok();
        let named = ask(&["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
        let names =
            named.iter().filter_map(|name| name.strip_prefix("origin/")).chain(["main", "master"]);
        let places = names.flat_map(|name| {
            [(name, format!("refs/heads/{name}")), (name, format!("refs/remotes/origin/{name}"))]
        });
        let (name, trunk) = places
            .into_iter()
            .find(|(_, at)| ask(&["rev-parse", "--verify", "--quiet", at]).is_some())?;
        (ask(&["symbolic-ref", "--quiet", "--short", "HEAD"]).as_deref() != Some(name))
            .then_some(trunk)
    }

    /// The last commit that the checkout has in common with `trunk`.
    pub fn fork_from(&self, trunk: &str) -> Option<String> {
        self.ask(&["merge-base", "HEAD", trunk]).ok()
    }

    /// Whether `other` was there already in the last commit that had `path`.
    pub fn held_together(&self, path: &str, other: &str) -> bool {
        let last_change = self.ask(&["rev-list", "-1", "HEAD", "--", path]).unwrap_or_default();
        let commits = ["HEAD".into(), format!("{last_change}^")];
        let last = commits.into_iter().find(|commit| self.file_at(commit, path).is_some());
        last.is_some_and(|commit| self.file_at(&commit, other).is_some())
    }

    pub fn ignores(&self, path: &str) -> bool {
        Git::new(self.folder, &["check-ignore", "--quiet", "--", &format!("./{path}")])
            .text(self.deadline)
            .is_ok()
    }

    /// The files that differ from `commit`, or that git does not know yet.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<String>, Failure> {
        let is_unborn =
            commit == "HEAD" && self.ask(&["rev-parse", "--verify", "--quiet", "HEAD"]).is_err();
        let diff = ["diff", "--name-only", "--no-renames", "--relative", "-z"];
        let known = match is_unborn {
            true => self.ask(&["ls-files", "-z"])?,
            false => self.ask(&[&diff[..], &["--end-of-options", commit, "--"]].concat())?,
        };
        let new = self.ask(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        Ok((known + &new).split_terminator('\0').map(Into::into).collect())
    }
}
