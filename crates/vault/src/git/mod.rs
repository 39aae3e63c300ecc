//! Asks the system's git about a repository, without prompting and within a deadline.

mod commits;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Instant;

pub use commits::{Commit, Mark};
use rutter_core::remote;

/// Set inside git's own hooks, where they would redirect every command to that repository.
const REDIRECTING_VARIABLES: [&str; 4] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// Runs git in `folder`, and gives whether it succeeded and what it printed. `None` if git is
/// not installed or passes the deadline.
pub fn run(folder: &Path, arguments: &[&str], deadline: Instant) -> Option<(bool, String)> {
    let mut command = Command::new("git");
    // A repository's settings could name a monitor program, and `status` would take its lock.
    command
        .arg("-C")
        .arg(folder)
        .args(["-c", "core.fsmonitor=false", "--no-optional-locks"])
        .args(arguments);
    command
        .env("GIT_TERMINAL_PROMPT", "0")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    for variable in REDIRECTING_VARIABLES {
        command.env_remove(variable);
    }
    let patience = deadline.checked_duration_since(Instant::now())?;
    let mut child = command.spawn().ok()?;
    let mut stdout = child.stdout.take()?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut output = Vec::new();
        let _ = sender.send(stdout.read_to_end(&mut output).map(|_| output));
    });
    let output = receiver.recv_timeout(patience).ok().and_then(Result::ok);
    if output.is_none() {
        let _ = child.kill();
    }
    let status = child.wait().ok()?;
    Some((status.success(), String::from_utf8_lossy(&output?).into_owned()))
}

/// One checkout. An answer that git cannot give in time is `None` or empty.
#[derive(Debug)]
pub struct Repo {
    pub root: PathBuf,
    /// The root of the main checkout, which differs from `root` in a worktree.
    pub main_root: PathBuf,
    /// `None` before the first commit.
    pub head: Option<String>,
    reflog: PathBuf,
    shallow: bool,
    deadline: Instant,
}

impl Repo {
    pub fn discover(folder: &Path, deadline: Instant) -> Option<Self> {
        let questions = [
            "rev-parse",
            "--show-toplevel",
            "--git-common-dir",
            "--git-path",
            "logs/HEAD",
            "--is-shallow-repository",
            "--verify",
            "--quiet",
            "HEAD",
        ];
        // With no commit yet, git answers the other questions and then fails.
        let (_, output) = run(folder, &questions, deadline)?;
        let mut lines = output.lines();
        let root = PathBuf::from(lines.next()?);
        let common = dunce::canonicalize(folder.join(lines.next()?)).ok()?;
        let main_root =
            common.parent().filter(|_| common.ends_with(".git")).unwrap_or(&root).into();
        let (reflog, shallow) = (folder.join(lines.next()?), lines.next()? == "true");
        Some(Self {
            root,
            main_root,
            head: lines.next().map(str::to_owned),
            reflog,
            shallow,
            deadline,
        })
    }

    /// Normalised, with `origin` first. `None`, unlike an empty list, means that git did not say.
    pub fn remotes(&self) -> Option<Vec<String>> {
        let output = self.ask(&["remote", "--verbose"])?;
        let mut named: Vec<(&str, &str)> =
            output.lines().filter_map(|line| line.split_once('\t')).collect();
        named.sort_by_key(|(name, _)| *name != "origin");
        let mut remotes = Vec::new();
        for (_, line) in named {
            let url = line.split(" (fetch)").next().unwrap_or(line).trim_end_matches(" (push)");
            let remote = remote::normalise(url);
            if !remote.is_empty() && !remotes.contains(&remote) {
                remotes.push(remote);
            }
        }
        Some(remotes)
    }

    /// The first commits of all local branches. A shallow clone does not know them.
    pub fn root_commits(&self) -> Vec<String> {
        let mut arguments = vec!["rev-list", "--max-parents=0", "--reverse", "--branches"];
        arguments.extend(self.head.as_deref());
        let output = if self.shallow { None } else { self.ask(&arguments) };
        output.unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        self.ask(&["symbolic-ref", "--quiet", "--short", "HEAD"]).map(|name| name.trim().to_owned())
    }

    /// How many files are changed, staged or untracked.
    pub fn dirty_files(&self) -> Option<usize> {
        let status = self.ask(&["status", "--porcelain", "--untracked-files=all"])?;
        Some(status.lines().count())
    }

    fn ask(&self, arguments: &[&str]) -> Option<String> {
        run(&self.root, arguments, self.deadline)
            .and_then(|(succeeded, output)| succeeded.then_some(output))
    }
}
