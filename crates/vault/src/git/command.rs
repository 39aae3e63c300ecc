//! One run of the system's git: no prompts, and a deadline that also ends whatever git started.

use std::path::Path;
use std::time::Instant;

use crate::process::{self, Isolation, Process};

/// Set inside git's own hooks, where they would redirect every command to that repository.
const REDIRECTING_VARIABLES: [&str; 4] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// Why git gave no answer. `Late` and `Failed` name the git command.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("git cannot be run: {0}")]
    NotRun(String),
    #[error("`git {0}` did not finish in time")]
    Late(String),
    #[error("`git {0}` failed: {1}")]
    Failed(String, String),
}

impl Failure {
    /// From what git said, without its hints and without secrets.
    pub(super) fn of(verb: String, said: &str) -> Self {
        let lines = said.lines().filter(|line| !line.starts_with("hint:"));
        let reason = rutter_core::secrets::redact(&lines.collect::<Vec<_>>().join(" "));
        Self::Failed(verb, rutter_core::text::one_line(&reason))
    }
}

/// A git command that is ready to run.
pub struct Git {
    process: Process,
    verb: String,
}

/// What a git command printed, and its exit code.
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    /// Empty if git succeeded.
    pub stderr: String,
}

impl Git {
    pub fn new(folder: &Path, arguments: &[&str]) -> Self {
        let mut process = Process::new("git", Isolation::None);
        let command = &mut process.command;
        // A repository's settings could name a monitor program, and `status` would take its lock.
        command.arg("-C").arg(folder).args(["-c", "core.fsmonitor=false", "--no-optional-locks"]);
        // A clone can contain a bare repository, whose settings could name commands to run.
        command.args(["-c", "safe.bareRepository=explicit"]);
        command.args(arguments).env("GIT_TERMINAL_PROMPT", "0");
        for variable in REDIRECTING_VARIABLES {
            command.env_remove(variable);
        }
        let verb = arguments.iter().find(|word| !word.starts_with('-') && !word.contains('='));
        Self { process, verb: verb.unwrap_or(&"").to_string() }
    }

    pub fn input(mut self, bytes: Vec<u8>) -> Self {
        self.process.input = Some(bytes);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.process.command.env(name, value);
        self
    }

    /// For commands that run SSH, a signer or the user's hooks: without a terminal or an askpass
    /// program these cannot prompt, and at the deadline they end with git.
    pub fn isolated(mut self) -> Self {
        self.process.isolation = Isolation::Session;
        self.env("GIT_ASKPASS", "")
            .env("SSH_ASKPASS_REQUIRE", "never")
            .env("GCM_INTERACTIVE", "never")
            .env("GIT_EDITOR", "true")
    }

    pub fn run(self, deadline: Instant) -> Result<Outcome, Failure> {
        let output = self.process.run(deadline).map_err(|error| match error {
            process::Error::NotRun(cause) => Failure::NotRun(cause.to_string()),
            process::Error::Late => Failure::Late(self.verb),
        })?;
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Ok(Outcome { code: output.status.code(), stdout: output.stdout, stderr })
    }

    /// What git printed, if it succeeded.
    pub fn bytes(self, deadline: Instant) -> Result<Vec<u8>, Failure> {
        let verb = self.verb.clone();
        match self.run(deadline)? {
            Outcome { code: Some(0), stdout, .. } => Ok(stdout),
            Outcome { stderr, .. } => Err(Failure::of(verb, &stderr)),
        }
    }

    /// The same, as text without its last line break.
    pub fn text(self, deadline: Instant) -> Result<String, Failure> {
        Ok(String::from_utf8_lossy(&self.bytes(deadline)?).trim_end_matches('\n').to_owned())
    }
}
