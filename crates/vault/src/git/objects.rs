//! Reads versions of files out of git's store, and makes trees and commits without the working tree.

use std::collections::HashSet;

use super::{Failure, Worktree};

/// Bounds the texts that are in memory at once.
const BLOBS_PER_CALL: usize = 200;
/// Whatever the user's settings, git then lists each change as `:modes ids status`, and the path.
pub(super) const RAW: [&str; 5] = ["--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative"];

/// One file as one commit has it.
#[derive(Debug, Clone)]
pub struct Version {
    /// From the repository's root.
    pub path: String,
    /// `None` if the file is not there.
    pub blob: Option<String>,
    pub(super) mode: String,
    /// The path's own bytes, which need not be UTF-8.
    pub(super) name: Vec<u8>,
}

impl Version {
    /// The file before and after a change in git's raw form. Of a merge, "before" is its first parent.
    pub(super) fn of_change(facts: &str, name: &[u8]) -> Option<[Self; 2]> {
        let facts: Vec<&str> = facts.trim_start_matches(':').split(' ').collect();
        let sides = facts.len() / 2;
        let side = |index: usize| {
            let (mode, id) = (*facts.get(index)?, *facts.get(sides + index)?);
            let blob = (mode != "000000").then(|| id.to_owned());
            Some(Self {
                path: String::from_utf8_lossy(name).into(),
                blob,
                mode: mode.into(),
                name: name.into(),
            })
        };
        Some([side(0)?, side(sides.checked_sub(1)?)?])
    }
}

/// The changes in the raw output of `diff-tree` or `log`.
fn changes(output: &[u8]) -> Vec<[Version; 2]> {
    let (mut fields, mut changes) = (output.split(|&byte| byte == 0), Vec::new());
    while let Some(field) = fields.next() {
        let facts = String::from_utf8_lossy(field.trim_ascii_start());
        if facts.starts_with(':') {
            changes.extend(fields.next().and_then(|name| Version::of_change(&facts, name)));
        }
    }
    changes
}

impl Worktree {
    /// Each file that differs between two commits, as each of them has it.
    pub fn differences(&self, from: &str, to: &str) -> Result<Vec<[Version; 2]>, Failure> {
        let arguments = [&["diff-tree", "-r"], &RAW[..], &[from, to, "--"]].concat();
        Ok(changes(&self.git(&arguments).bytes(self.deadline)?))
    }

    /// The files at and below `place` in `commit`; none if there is no such commit.
    pub fn files_at(&self, commit: &str, place: &str) -> Result<Vec<Version>, Failure> {
        if self.resolve(commit).is_none() {
            return Ok(Vec::new());
        }
        let output = self
            .git(&["ls-tree", "-r", "-z", commit, "--", &self.full(place)])
            .bytes(self.deadline)?;
        let version = |entry: &[u8]| {
            let (facts, name) = entry.split_at(entry.iter().position(|&byte| byte == b'\t')?);
            let (mode, id) = str::from_utf8(facts).ok()?.split_once(" blob ")?;
            let (path, blob) = (String::from_utf8_lossy(&name[1..]).into(), Some(id.into()));
            Some(Version { path, blob, mode: mode.into(), name: name[1..].into() })
        };
        Ok(output.split(|&byte| byte == 0).filter_map(version).collect())
    }

    /// The last version of each of the vault's files that a commit has deleted.
    pub fn deleted(&self) -> Result<Vec<Version>, Failure> {
        if self.resolve("HEAD").is_none() {
            return Ok(Vec::new());
        }
        let log = ["log", "--format=", "--no-show-signature", "--no-follow", "--diff-filter=D"];
        let output =
            self.git(&[&log[..], &RAW, &["--", &self.full(".")]].concat()).bytes(self.deadline)?;
        Ok(changes(&output).into_iter().map(|[before, _]| before).collect())
    }

    /// The ids of all objects in the history of `commit`.
    pub fn objects_of(&self, commit: &str) -> Result<HashSet<String>, Failure> {
        let listed = self.ask(&["rev-list", "--objects", "--no-object-names", commit, "--"])?;
        Ok(listed.lines().map(Into::into).collect())
    }

    /// Gives `each` those of `versions` that are files of the vault, with their paths in it and their bytes.
    pub fn read<'v>(
        &self,
        versions: impl IntoIterator<Item = &'v Version>,
        mut each: impl FnMut(&'v Version, String, &[u8]),
    ) -> Result<(), Failure> {
        let wanted = |one: &'v Version| {
            Some((one, one.blob.as_ref().filter(|_| one.mode != "160000")?, self.own(&one.path)?))
        };
        for batch in
            versions.into_iter().filter_map(wanted).collect::<Vec<_>>().chunks(BLOBS_PER_CALL)
        {
            let ids = batch.iter().flat_map(|(_, id, _)| format!("{id}\n").into_bytes()).collect();
            let output =
                self.git(&["cat-file", "--batch=%(objectsize)"]).input(ids).bytes(self.deadline)?;
            let mut rest = &output[..];
            for (version, _, path) in batch {
                let next = rest.iter().position(|&byte| byte == b'\n').and_then(|end| {
                    let size = str::from_utf8(&rest[..end]).ok()?.parse().ok()?;
                    rest[end + 1..].split_at_checked(size)
                });
                let missing = || Failure::Failed("cat-file".into(), format!("{path} is missing"));
                let (bytes, after) = next.ok_or_else(missing)?;
                each(version, path.clone(), bytes);
                rest = after.get(1..).unwrap_or_default();
            }
        }
        Ok(())
    }

    /// `tree` with `entries`, which are in the form that `update-index --index-info` reads.
    pub(super) fn amend(&self, tree: &str, entries: Vec<u8>) -> Result<String, Failure> {
        let index = self.git_folder.join("rutter-merge-index");
        let git = |arguments: &[&str]| self.git(arguments).env("GIT_INDEX_FILE", &index);
        let amended = git(&["read-tree", tree]).bytes(self.deadline).and_then(|_| {
            git(&["update-index", "-z", "--index-info"]).input(entries).bytes(self.deadline)?;
            git(&["write-tree"]).text(self.deadline)
        });
        let _ = crate::disk::remove(&index);
        amended
    }

    /// `author` is a name, an address and a date. Unlike `git commit`, `commit-tree` signs only if told to.
    pub(super) fn commit_tree(
        &self,
        tree: &str,
        parents: &[&str],
        message: &str,
        author: &[&str],
    ) -> Result<String, Failure> {
        let mut arguments = vec!["commit-tree", tree];
        arguments.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        if self.ask(&["config", "--type=bool", "commit.gpgsign"]).is_ok_and(|sign| sign == "true") {
            arguments.push("-S");
        }
        let git = self.git(&arguments).input(format!("{}\n", message.trim_end()).into());
        let names = ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"].into_iter();
        names.zip(author).fold(git, |git, (name, value)| git.env(name, value)).text(self.deadline)
    }
}
