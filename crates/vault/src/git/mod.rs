//! Asks the system's git about a repository, without prompting and within a deadline.

pub mod blame;
mod branches;
mod command;
mod commits;
pub mod history;
mod letter_case;
mod log;
mod merge;
mod objects;
mod reflog;
mod reformatting;
mod remotes;
mod roots;
mod unpushed;
mod upstream;
mod worktree;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

pub use branches::{Branches, Files};
pub use command::{Failure, Git};
pub use commits::{Commit, Mark};
pub use log::Logged;
pub use merge::{Clash, Merged};
pub use objects::Version;
pub use roots::cache_root_commits_in;

pub use unpushed::Unpushed;
pub use upstream::{Pushed, Upstream};
pub use worktree::{Status, Worktree};

pub use crate::process::ExitDeadline;

/// The root of the checkout that holds `folder`, found without running git.
pub fn checkout_around(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// One checkout. An answer that git cannot give in time is `None` or empty.
#[derive(Debug, Clone)]
pub struct Repo {
    pub root: PathBuf,
    /// The root of the main checkout, which differs from `root` in a worktree.
    pub main_root: PathBuf,
    /// `None` before the first commit.
    pub head: Option<String>,
    /// Git's folder that all worktrees share.
    common: PathBuf,
    reflog: PathBuf,
    shallow: bool,
    is_bare: bool,
    remotes: OnceLock<Option<remotes::Remotes>>,
    deadline: Instant,
}

impl Repo {
    pub fn discover(folder: &Path, deadline: Instant) -> Option<Self> {
        let questions = [
            "rev-parse",
            "--show-toplevel",
            "--git-common-dir",
            "--absolute-git-dir",
            "--is-shallow-repository",
            "--verify",
            "--quiet",
            "HEAD",
        ];
        // With no commit yet, git answers the other questions and then fails.
        let output = Git::new(folder, &questions).run(deadline).ok()?.stdout;
        let output = String::from_utf8_lossy(&output);
        let mut lines = output.lines();
        let root = PathBuf::from(lines.next()?);
        let common = dunce::canonicalize(folder.join(lines.next()?)).ok()?;
        let main_root =
            common.parent().filter(|_| common.ends_with(".git")).unwrap_or(&root).into();
        let reflog = Path::new(lines.next()?).join("logs/HEAD");
        let shallow = lines.next()? == "true";
        let head = lines.next().map(str::to_owned);
        Some(Self {
            root,
            main_root,
            head,
            common,
            reflog,
            shallow,
            is_bare: false,
            remotes: OnceLock::new(),
            deadline,
        })
    }

    /// Whether the main checkout names this one as its worktree. A `.git` file alone proves nothing.
    pub fn is_listed_worktree(&self) -> bool {
        let points_here = |entry: &PathBuf| {
            let pointer = std::fs::read_to_string(entry.join("gitdir")).unwrap_or_default();
            dunce::canonicalize(entry.join(pointer.trim_end()))
                .is_ok_and(|file| file == self.root.join(".git"))
        };
        crate::disk::list(&self.common.join("worktrees")).iter().any(points_here)
    }

    /// Whether the time is up, so that an empty answer may only mean that git was cut off.
    pub fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// Tells this clone from every other, whatever its remote or folder comes to be called.
    pub fn clone_key(&self) -> String {
        let made = self.common.metadata().and_then(|folder| folder.created());
        let sign = made.map_or_else(
            |_| format!("{:?}", self.common),
            |time| format!("{:?}", time.duration_since(std::time::UNIX_EPOCH).unwrap_or_default()),
        );
        rutter_core::hash::short(sign.as_bytes(), 12)
    }

    /// `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        self.ask(&["symbolic-ref", "--quiet", "--short", "HEAD"])
    }

    /// A remote's branch, without the remote's name, that has `file` at its root.
    pub fn remote_branch_with(&self, file: &str) -> Option<String> {
        let listed = self.ask(&["for-each-ref", "--format=%(refname)", "refs/remotes"])?;
        let has_file =
            |name: &&str| self.ask(&["cat-file", "-e", &format!("{name}:{file}")]).is_some();
        listed.lines().find(has_file)?.splitn(4, '/').nth(3).map(Into::into)
    }

    /// How many files are changed, staged or untracked.
    pub fn dirty_files(&self) -> Option<usize> {
        let status = self.ask(&["status", "--porcelain", "--untracked-files=all"])?;
        Some(status.lines().count())
    }

    /// The files that are tracked, or untracked and not ignored, from the root.
    pub fn files(&self) -> Option<Vec<String>> {
        let listed = self.ask(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
        Some(listed.split_terminator('\0').map(String::from).collect())
    }

    fn ask(&self, arguments: &[&str]) -> Option<String> {
        let git = Git::new(&self.root, arguments);
        let git = if self.is_bare { git.env("GIT_DIR", &self.root) } else { git };
        git.text(self.deadline).ok()
    }
}
