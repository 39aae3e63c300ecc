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

/// How a push that reached the remote ended.
pub enum Pushed {
    Done,
    /// The branch was refused, as when another machine has pushed first.
    Rejected(Failure),
}

/// The checkout that holds a vault. Paths given and returned are the vault's.
pub struct Worktree {
    pub(super) root: PathBuf,
    pub(super) git_folder: PathBuf,
    /// The vault's folder from the root, with its last slash; empty if the vault is the root.
    pub(super) prefix: String,
    pub(super) deadline: Instant,
    network_deadline: Instant,
    /// For commits, where git has no name for the user.
    fallback_author: Option<String>,
}

/// The branch of a remote that the current branch syncs with. It need not exist yet.
#[derive(Debug, Clone)]
pub struct Upstream {
    pub remote: String,
    pub branch: String,
}

impl Upstream {
    pub fn reference(&self) -> String {
        format!("refs/remotes/{}/{}", self.remote, self.branch)
    }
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

    /// The branch's upstream, else the branch of its name on `origin` or the only remote.
    pub fn upstream(&self) -> Option<Upstream> {
        let branch = self.branch()?;
        let setting = |key| self.ask(&["config", &format!("branch.{branch}.{key}")]).ok();
        let remotes = self.ask(&["remote"]).ok()?;
        let listed = |wanted: &str| remotes.lines().any(|remote| remote == wanted);
        if let Some((remote, merge)) = setting("remote").filter(|r| listed(r)).zip(setting("merge"))
        {
            let branch = merge.trim_start_matches("refs/heads/").into();
            return Some(Upstream { remote, branch });
        }
        let only = (remotes.lines().count() == 1).then_some(remotes.as_str());
        let remote = if listed("origin") { "origin" } else { only? };
        Some(Upstream { remote: remote.into(), branch })
    }

    /// The vault's files that differ from the last commit, or are new.
    pub fn changes(&self) -> Result<Vec<String>, Failure> {
        let status = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"];
        let below = ["--ignore-submodules=dirty", "--", &self.full(".")];
        let output = self.ask(&[&status[..], &below].concat())?;
        Ok(output.split('\0').filter_map(|entry| self.own(entry.get(3..)?)).collect())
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
        let update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
        self.git(&update).input(self.listed(paths)).bytes(self.deadline)?;
        let staged = self.ask(&["diff", "--cached", "--name-only", "--no-renames", "-z"])?;
        let wanted: HashSet<&String> = paths.iter().collect();
        let staged = staged.split('\0').filter_map(|path| self.own(path));
        Ok(staged.filter(|path| wanted.contains(path)).collect())
    }

    /// Commits what [`stage`](Self::stage) gave, if anything. Whatever else is staged stays staged.
    pub fn commit(&self, paths: &[String], message: &str) -> Result<(), Failure> {
        if paths.is_empty() {
            return Ok(());
        }
        let from_input = ["--pathspec-from-file=-", "--pathspec-file-nul"];
        let commit = [&["commit", "--quiet", "--only", "-m", message], &from_input[..]].concat();
        self.git(&commit).input(self.listed(paths)).bytes(self.deadline).map(drop)
    }

    fn listed(&self, paths: &[String]) -> Vec<u8> {
        paths.iter().flat_map(|path| (self.full(path) + "\0").into_bytes()).collect()
    }

    /// Fetches, and gives the upstream to use: a vault that has never been pushed joins the
    /// remote's only branch if that holds a vault, whatever it is called.
    pub fn fetch(&self, upstream: &Upstream) -> Result<Upstream, Failure> {
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--"];
        self.git(&[&fetch[..], &[&upstream.remote]].concat()).text(self.network_deadline)?;
        let folder = format!("refs/remotes/{}/", upstream.remote);
        let listed = self.ask(&["for-each-ref", "--format=%(refname)", &folder])?;
        let names = listed.lines().filter_map(|name| name.strip_prefix(&folder));
        let branches: Vec<&str> = names.filter(|name| *name != "HEAD").collect();
        let only = match branches[..] {
            [branch] if !self.is_shared() => {
                Some(Upstream { branch: branch.into(), ..upstream.clone() })
            }
            _ => None,
        };
        let holds_vault =
            |only: &Upstream| self.file_at(&only.reference(), crate::settings::FILE_NAME).is_some();
        Ok(only.filter(holds_vault).unwrap_or_else(|| upstream.clone()))
    }

    pub fn push(&self, upstream: &Upstream) -> Result<Pushed, Failure> {
        let target = format!("HEAD:refs/heads/{}", upstream.branch);
        let push = ["push", "--porcelain", "--set-upstream", "--", &upstream.remote, &target];
        let outcome = self.git(&push).run(self.network_deadline)?;
        if outcome.code == Some(0) {
            return Ok(Pushed::Done);
        }
        // Each ref has a line of flag, refs and summary. The flag `!` marks one that was rejected.
        let report = String::from_utf8_lossy(&outcome.stdout);
        let rejected = report.lines().find_map(|line| line.strip_prefix("!\t"));
        let said = format!("{}\n{}", rejected.unwrap_or_default(), outcome.stderr);
        let failure = Failure::of("push".into(), &said);
        if rejected.is_some() { Ok(Pushed::Rejected(failure)) } else { Err(failure) }
    }

    pub fn file_at(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        let name = format!("{commit}:{}", self.full(path));
        self.git(&["cat-file", "blob", &name]).bytes(self.deadline).ok()
    }

    pub fn resolve(&self, name: &str) -> Option<String> {
        self.ask(&["rev-parse", "--verify", "--quiet", name]).ok()
    }

    /// How many commits only this clone has, and how many only the upstream.
    pub fn ahead_and_behind(&self, upstream: &Upstream) -> Result<(usize, usize), Failure> {
        let (ours, theirs) = (self.resolve("HEAD"), self.resolve(&upstream.reference()));
        let only = |has: &Option<String>, lacks: &Option<String>| {
            let Some(has) = has else { return Ok(0) };
            let mut arguments = vec!["rev-list", "--count", has, "--not"];
            arguments.extend(lacks.as_deref());
            self.ask(&arguments).map(|count| count.parse().unwrap_or(0))
        };
        Ok((only(&ours, &theirs)?, only(&theirs, &ours)?))
    }

    /// The files that the commits not yet on the remote change, from the repository's root.
    pub fn unpushed_files(&self, upstream: &Upstream) -> Result<Vec<String>, Failure> {
        self.unpushed(upstream, &[])
    }

    /// The same without deletions: the files whose text a push would send.
    pub fn unpushed_contents(&self, upstream: &Upstream) -> Result<Vec<String>, Failure> {
        self.unpushed(upstream, &["--diff-filter=d"])
    }

    fn unpushed(&self, upstream: &Upstream, filter: &[&str]) -> Result<Vec<String>, Failure> {
        let pushed = format!("--remotes={}", upstream.remote);
        let names = ["log", "--format=", "--name-only", "--no-renames", "-z"];
        let log = [&names[..], filter, &["HEAD", "--not", &pushed]].concat();
        let output = if self.resolve("HEAD").is_some() { self.ask(&log)? } else { String::new() };
        Ok(output.split(['\0', '\n']).filter(|path| !path.is_empty()).map(Into::into).collect())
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
