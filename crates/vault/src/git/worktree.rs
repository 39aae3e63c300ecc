//! The git steps of a sync, for a vault that is a repository or lies inside one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Failure, Git};

/// Files in git's folder that show a merge, rebase or the like to be under way.
const UNFINISHED: [(&str, &str); 5] = [
    ("MERGE_HEAD", "merge"),
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

/// Local steps may outlast the network's deadline by this much, so that a remote that hangs still
/// leaves the vault committed, and a merge is not cut off half way.
const GRACE: Duration = Duration::from_secs(10);
/// Keeps a command line within every system's limit.
const PATHS_PER_CALL: usize = 100;

/// The vault's files that are not as the last commit has them.
#[derive(Default)]
pub struct Status {
    /// Edited, new or deleted.
    pub changed: Vec<String>,
    /// The files and folders that git ignores. A folder ends in a slash.
    pub ignored: Vec<String>,
    /// Those whose names are not UTF-8, as near as they can be shown.
    pub misnamed: Vec<String>,
}

/// The checkout that holds a vault. Paths given and returned are the vault's.
#[derive(Clone)]
pub struct Worktree {
    pub(super) root: PathBuf,
    pub(super) git_folder: PathBuf,
    /// The vault's folder from the root, with its last slash; empty if the vault is the root.
    pub(super) prefix: String,
    pub(super) deadline: Instant,
    pub(super) network_deadline: Instant,
    /// For commits, where git has no name for the user.
    fallback_author: Option<String>,
}

impl Worktree {
    /// `None` if the vault is in no repository.
    pub fn around(vault: &Path, machine: &str, deadline: Instant) -> Result<Option<Self>, Failure> {
        if super::checkout_around(vault).is_none() {
            return Ok(None);
        }
        let questions = ["rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-prefix"];
        let output = Git::new(vault, &questions).text(deadline)?;
        let mut lines = output.lines().map(str::to_owned);
        let mut next = || lines.next().unwrap_or_default();
        let is_named = Git::new(vault, &["var", "GIT_COMMITTER_IDENT"]).text(deadline).is_ok();
        Ok(Some(Self {
            root: next().into(),
            git_folder: next().into(),
            prefix: next(),
            deadline: deadline + GRACE,
            network_deadline: deadline,
            fallback_author: (!is_named).then(|| format!("rutter@{machine}")),
        }))
    }

    /// Whether the repository holds more than the vault.
    pub fn is_shared(&self) -> bool {
        !self.prefix.is_empty()
    }

    /// What git is in the middle of, if anything.
    pub fn unfinished(&self) -> Option<&'static str> {
        UNFINISHED.iter().find(|(file, _)| self.git_folder.join(file).exists()).map(|found| found.1)
    }

    /// A lock that stops git from committing, whether or not its holder still runs.
    pub fn index_lock(&self) -> Option<PathBuf> {
        Some(self.git_folder.join("index.lock")).filter(|lock| lock.exists())
    }

    pub fn branch(&self) -> Option<String> {
        self.ask(&["symbolic-ref", "--quiet", "--short", "HEAD"]).ok()
    }

    pub fn status(&self) -> Result<Status, Failure> {
        let status = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"];
        let below = ["--ignored=matching", "--ignore-submodules=dirty", "--", &self.full(".")];
        let output = self.git(&[&status[..], &below].concat()).bytes(self.deadline)?;
        let mut status = Status::default();
        for entry in output.split(|&byte| byte == 0) {
            let Some((code, name)) = entry.split_at_checked(3) else { continue };
            let list = match str::from_utf8(name) {
                _ if code == b"!! " => &mut status.ignored,
                Ok(_) => &mut status.changed,
                Err(_) => &mut status.misnamed,
            };
            list.extend(self.own(&String::from_utf8_lossy(name)));
        }
        let mut respelt = self.respelt()?;
        respelt.retain(|file| !status.changed.contains(file));
        status.changed.extend(respelt);
        Ok(status)
    }

    /// Whether git ignores a file that it does not track.
    pub fn ignores(&self, path: &str) -> bool {
        let arguments = ["check-ignore", "--quiet", "--", &format!("./{}", self.full(path))];
        Git::new(&self.root, &arguments).text(self.deadline).is_ok()
    }

    /// Whether any commit of this branch has had `path`.
    pub fn has_had(&self, path: &str) -> bool {
        self.ask(&["rev-list", "-1", "HEAD", "--", &self.full(path)])
            .is_ok_and(|commit| !commit.is_empty())
    }

    /// Gives `path` the text of the last commit.
    pub fn restore(&self, path: &str) -> Result<(), Failure> {
        self.ask(&["checkout", "--quiet", "HEAD", "--", &self.full(path)]).map(drop)
    }

    /// The files below `folder` that git tracks.
    pub fn tracked(&self, folder: &str) -> Result<Vec<String>, Failure> {
        let output = self.ask(&["ls-files", "-z", "--", &self.full(folder)])?;
        Ok(output.split('\0').filter_map(|path| self.own(path)).collect())
    }

    /// The commits, on any branch, that touched `paths`, or their present text under another name.
    pub fn commits_holding(&self, paths: &[String]) -> Result<Vec<String>, Failure> {
        let log = ["log", "--all", "--no-show-signature", "--format=%h"];
        let (mut commits, vault) = (Vec::new(), self.full("."));
        for paths in paths.chunks(PATHS_PER_CALL) {
            let paths: Vec<String> = paths.iter().map(|path| self.full(path)).collect();
            let mut paths: Vec<&str> = paths.iter().map(String::as_str).collect();
            commits.push(self.ask(&[&log[..], &["--"], &paths].concat())?);

            paths.retain(|path| self.root.join(path).is_file());
            for blob in self.ask(&[&["hash-object", "--"], &paths[..]].concat())?.lines() {
                commits
                    .push(self.ask(&[&log[..], &["--find-object", blob, "--", &vault]].concat())?);
            }
        }
        let mut seen = HashSet::new();
        let hashes = commits.iter().flat_map(|listed| listed.lines());
        Ok(hashes.filter(|hash| seen.insert(*hash)).map(Into::into).collect())
    }

    /// Stages `paths` as they are on disk, and gives those that then differ from the last commit:
    /// a change that was staged earlier may have been taken back since.
    pub fn stage(&self, paths: &[String]) -> Result<Vec<String>, Failure> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        self.update_index(paths, |git| git)?;
        let staged = self.ask(&["diff", "--cached", "--name-only", "--no-renames", "-z"])?;
        let wanted: HashSet<&String> = paths.iter().collect();
        let staged = staged.split('\0').filter_map(|path| self.own(path));
        Ok(staged.filter(|path| wanted.contains(path)).collect())
    }

    /// `aim` chooses the index.
    fn update_index(&self, paths: &[String], aim: impl Fn(Git) -> Git) -> Result<(), Failure> {
        let update = |how: &[&str], paths: &[String]| {
            let git = self.git(&[&["update-index"], how, &["-z", "--stdin"]].concat());
            aim(git).input(self.listed(paths)).bytes(self.deadline).map(drop)
        };
        let (old, mut others) = (self.old_spellings(paths), paths.to_vec());
        if !old.is_empty() {
            update(&["--force-remove"], &old)?;
            others.retain(|path| !old.contains(path));
        }
        update(&["--add", "--remove", "--replace"], &others)
    }

    /// `commit --only` would read each old spelling from the disk again, so this builds the
    /// commit in an index of its own.
    fn commit_apart(&self, paths: &[String], message: &str) -> Result<(), Failure> {
        let folder = tempfile::tempdir_in(&self.git_folder);
        let folder = folder.map_err(|error| Failure::Failed("commit".into(), error.to_string()))?;
        let aim = |git: Git| git.env("GIT_INDEX_FILE", folder.path().join("index"));
        aim(self.git(&["read-tree", "HEAD"])).bytes(self.deadline)?;
        self.update_index(paths, aim)?;
        aim(self.git(&["commit", "--quiet", "-m", message])).bytes(self.deadline).map(drop)
    }

    /// Commits what [`stage`](Self::stage) gave, if anything. Whatever else is staged stays staged.
    pub fn commit(&self, paths: &[String], message: &str) -> Result<(), Failure> {
        if paths.is_empty() {
            return Ok(());
        } else if !self.old_spellings(paths).is_empty() {
            return self.commit_apart(paths, message);
        }
        let from_input = ["--pathspec-from-file=-", "--pathspec-file-nul"];
        let commit = [&["commit", "--quiet", "--only", "-m", message], &from_input[..]].concat();
        self.git(&commit).input(self.listed(paths)).bytes(self.deadline).map(drop)
    }

    fn listed(&self, paths: &[String]) -> Vec<u8> {
        paths.iter().flat_map(|path| (self.full(path) + "\0").into_bytes()).collect()
    }

    pub fn file_at(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        let name = format!("{commit}:{}", self.full(path));
        self.git(&["cat-file", "blob", &name]).bytes(self.deadline).ok()
    }

    pub fn resolve(&self, name: &str) -> Option<String> {
        self.ask(&["rev-parse", "--verify", "--quiet", name]).ok()
    }

    /// The vault's path for one from the repository's root, if it lies in the vault.
    pub fn own(&self, path: &str) -> Option<String> {
        path.strip_prefix(&self.prefix).filter(|path| !path.is_empty()).map(Into::into)
    }

    pub(super) fn full(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    pub(super) fn git(&self, arguments: &[&str]) -> Git {
        let git = Git::new(&self.root, arguments).env("GIT_LITERAL_PATHSPECS", "1").isolated();
        let Some(address) = &self.fallback_author else { return git };
        ["AUTHOR", "COMMITTER"].iter().fold(git, |git, role| {
            git.env(&format!("GIT_{role}_NAME"), "rutter")
                .env(&format!("GIT_{role}_EMAIL"), address)
        })
    }

    pub(super) fn ask(&self, arguments: &[&str]) -> Result<String, Failure> {
        self.git(arguments).text(self.deadline)
    }
}
