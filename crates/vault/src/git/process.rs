//! One run of the system's git: no prompts, and a deadline that also ends whatever git started.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

/// Set inside git's own hooks, where they would redirect every command to that repository.
const REDIRECTING_VARIABLES: [&str; 4] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];
/// A helper that outlives git, such as a shared SSH connection, may keep standard error open.
const STDERR_GRACE: Duration = Duration::from_millis(200);
/// A git that is stuck in the kernel, as on a dead network drive, does not end when it is killed.
const ENDING_TIME: Duration = Duration::from_millis(400);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("git cannot be run: {0}")]
    NotRun(String),
    #[error("`git {0}` did not finish in time")]
    Late(String),
    #[error("`git {0}` failed: {1}")]
    Failed(String, String),
}

/// For a process that exits at a fixed time, whatever its threads are doing: every git is ended by
/// then, whatever deadline its caller gave, so that none is left running.
pub struct Curfew {
    at: Instant,
    /// Each running git holds a clone.
    running: Arc<()>,
}

static CURFEW: OnceLock<Curfew> = OnceLock::new();

impl Curfew {
    /// The first one that is set holds for the rest of the process.
    pub fn set(at: Instant) -> &'static Self {
        CURFEW.get_or_init(|| Self { at, running: Arc::new(()) })
    }

    /// Once the time has come, waits the moment that it takes to end them.
    pub fn enforce(&self) {
        while Arc::strong_count(&self.running) > 1 && self.at.elapsed() < ENDING_TIME {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

pub struct Git {
    command: Command,
    verb: String,
    input: Option<Vec<u8>>,
    isolated: bool,
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    /// Empty if git succeeded.
    pub stderr: String,
}

impl Git {
    pub fn new(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new("git");
        // A repository's settings could name a monitor program, and `status` would take its lock.
        command.arg("-C").arg(folder).args(["-c", "core.fsmonitor=false", "--no-optional-locks"]);
        // A clone can hold a folder dressed as a repository, with settings that name commands.
        command.args(["-c", "safe.bareRepository=explicit"]);
        command.args(arguments).env("GIT_TERMINAL_PROMPT", "0");
        for variable in REDIRECTING_VARIABLES {
            command.env_remove(variable);
        }
        let verb = arguments.iter().find(|word| !word.starts_with('-') && !word.contains('='));
        Self { command, verb: verb.unwrap_or(&"").to_string(), input: None, isolated: false }
    }

    pub fn input(self, bytes: Vec<u8>) -> Self {
        Self { input: Some(bytes), ..self }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// For commands that run SSH, a signer or the user's hooks: without a terminal or an askpass
    /// program these cannot prompt, and at the deadline they end with git.
    #[cfg_attr(unix, expect(unsafe_code))]
    pub fn isolated(mut self) -> Self {
        #[cfg(unix)]
        // SAFETY: `setsid` may be called between fork and exec.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut self.command, || {
                libc::setsid();
                Ok(())
            });
        }
        self.isolated = true;
        self.env("GIT_ASKPASS", "")
            .env("SSH_ASKPASS_REQUIRE", "never")
            .env("GCM_INTERACTIVE", "never")
            .env("GIT_EDITOR", "true")
    }

    pub fn run(mut self, deadline: Instant) -> Result<Outcome, Failure> {
        let _running = CURFEW.get().map(|curfew| Arc::clone(&curfew.running));
        let deadline = CURFEW.get().map_or(deadline, |curfew| curfew.at.min(deadline));
        let late = Failure::Late(self.verb.clone());
        if Instant::now() >= deadline {
            return Err(late);
        }
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let spawned =
            self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.map_err(|error| Failure::NotRun(error.to_string()))?;
        if let Some((mut stdin, bytes)) = child.stdin.take().zip(self.input) {
            std::thread::spawn(move || stdin.write_all(&bytes));
        }
        let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
        let patience = deadline.saturating_duration_since(Instant::now());
        let Ok(stdout) = stdout.recv_timeout(patience) else {
            end(&mut child, self.isolated);
            return Err(late);
        };
        let status = child.wait().map_err(|error| Failure::NotRun(error.to_string()))?;
        let stderr = if status.success() { None } else { stderr.recv_timeout(STDERR_GRACE).ok() };
        let stderr = String::from_utf8_lossy(&stderr.unwrap_or_default()).into_owned();
        Ok(Outcome { code: status.code(), stdout, stderr })
    }

    /// What git printed, if it succeeded.
    pub fn bytes(self, deadline: Instant) -> Result<Vec<u8>, Failure> {
        let verb = self.verb.clone();
        match self.run(deadline)? {
            Outcome { code: Some(0), stdout, .. } => Ok(stdout),
            Outcome { stderr, .. } => {
                let lines = stderr.lines().filter(|line| !line.starts_with("hint:"));
                let reason = rutter_core::secrets::redact(&lines.collect::<Vec<_>>().join(" "));
                Err(Failure::Failed(verb, rutter_core::text::one_line(&reason)))
            }
        }
    }

    /// The same, as text without its last line break.
    pub fn text(self, deadline: Instant) -> Result<String, Failure> {
        Ok(String::from_utf8_lossy(&self.bytes(deadline)?).trim_end_matches('\n').to_owned())
    }
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
        sender.send(bytes)
    });
    receiver
}

/// SIGTERM comes first, since git removes its lock files on that.
#[cfg(unix)]
#[expect(unsafe_code)]
fn end(child: &mut Child, whole_group: bool) {
    if whole_group {
        for signal in [libc::SIGTERM, libc::SIGKILL] {
            // SAFETY: the child leads its group and has not been waited for, so the id is still its own.
            unsafe { libc::killpg(child.id() as libc::pid_t, signal) };
            std::thread::sleep(Duration::from_millis(100));
        }
    }
    let _ = child.kill();
    let _ = child.wait();
}

#[cfg(not(unix))]
fn end(child: &mut Child, _: bool) {
    let _ = child.kill();
    let _ = child.wait();
}
