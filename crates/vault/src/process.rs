//! Runs another program until a deadline, and ends it if it overruns.
#![expect(clippy::disallowed_methods, reason = "this module owns process starts")]

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use shared_child::SharedChild;

/// A helper that outlives the program, such as a shared SSH connection, may keep a pipe open.
const STDERR_GRACE: Duration = Duration::from_millis(200);
const WORKER_STDOUT_GRACE: Duration = Duration::from_secs(2);
/// A program that is stuck in the kernel, as on a dead network drive, does not end when killed.
const ENDING_TIME: Duration = Duration::from_millis(400);

/// Why a program gave no exit status.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    NotRun(#[from] io::Error),
    #[error("it did not finish in time")]
    Late,
}

/// The time at which this process exits, whatever its threads are doing. Every program is ended by
/// then, whatever deadline its caller gave, so that none is left running.
pub struct ExitDeadline {
    at: Instant,
    /// Each running program holds a clone.
    running: Arc<()>,
}

static EXIT_DEADLINE: OnceLock<ExitDeadline> = OnceLock::new();

impl ExitDeadline {
    /// The first time that is set holds for the rest of the process.
    pub fn set(at: Instant) -> &'static Self {
        EXIT_DEADLINE.get_or_init(|| Self { at, running: Arc::new(()) })
    }

    /// Waits briefly for the programs that are still running to be ended.
    pub fn enforce(&self) {
        while Arc::strong_count(&self.running) > 1 && self.at.elapsed() < ENDING_TIME {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// How a program is set apart from this process.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Isolation {
    /// It shares the terminal, and only it is ended at the deadline. This starts fastest.
    None,
    /// It has no terminal to prompt on, and all that it started is ended at the deadline.
    Session,
    /// As `Session`. It also dies with its caller on Linux, and each output is cut at `bytes`.
    Worker { bytes: u64 },
}

/// A program to run. The caller sets its arguments, folder and environment on `command`.
pub struct Process {
    pub command: Command,
    pub input: Option<Vec<u8>>,
    pub isolation: Isolation,
}

impl Process {
    pub fn new(program: impl AsRef<OsStr>, isolation: Isolation) -> Self {
        Self { command: Command::new(program), input: None, isolation }
    }

    /// Waits for the program without polling. Standard error is returned only if it failed.
    pub fn run(self, deadline: Instant) -> Result<Output, Error> {
        let Self { mut command, input, isolation } = self;
        let _running = EXIT_DEADLINE.get().map(|exit_deadline| Arc::clone(&exit_deadline.running));
        let deadline =
            EXIT_DEADLINE.get().map_or(deadline, |exit_deadline| exit_deadline.at.min(deadline));
        let left = || deadline.saturating_duration_since(Instant::now());
        if left().is_zero() {
            return Err(Error::Late);
        }
        #[cfg(unix)]
        isolate(&mut command, isolation);
        let stdin = if input.is_some() { Stdio::piped() } else { Stdio::null() };
        command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = Arc::new(SharedChild::spawn(&mut command)?);
        if let Some((mut stdin, bytes)) = child.take_stdin().zip(input) {
            std::thread::spawn(move || stdin.write_all(&bytes));
        }
        let limit = if let Isolation::Worker { bytes } = isolation { bytes } else { u64::MAX };
        let (stdout, stderr) =
            (drain(child.take_stdout(), limit), drain(child.take_stderr(), limit));
        let ((sender, exit), waited) = (mpsc::channel(), Arc::clone(&child));
        std::thread::spawn(move || sender.send(waited.wait()));
        let late = |_| {
            #[cfg(unix)]
            end_group(&child, isolation);
            let _ = child.kill().and_then(|()| child.wait());
            Error::Late
        };
        let status = exit.recv_timeout(left()).map_err(late)??;
        let stdout = match isolation {
            Isolation::Worker { .. } => {
                stdout.recv_timeout(WORKER_STDOUT_GRACE).unwrap_or_default()
            }
            _ => stdout.recv_timeout(left()).map_err(late)?,
        };
        let stderr = if status.success() { None } else { stderr.recv_timeout(STDERR_GRACE).ok() };
        Ok(Output { status, stdout, stderr: stderr.unwrap_or_default() })
    }
}

/// This process ends if it needs more, and leaves no core file. Not every system obeys.
#[cfg_attr(unix, expect(unsafe_code))]
pub(crate) fn limit_own_memory(#[cfg_attr(not(unix), expect(unused_variables))] bytes: u64) {
    #[cfg(unix)]
    for (resource, most) in [(libc::RLIMIT_DATA, bytes as libc::rlim_t), (libc::RLIMIT_CORE, 0)] {
        // SAFETY: the call only reads the limit, which outlives it.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
    }
}

fn drain(pipe: Option<impl Read + Send + 'static>, limit: u64) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe.map(|pipe| pipe.take(limit).read_to_end(&mut bytes));
        sender.send(bytes)
    });
    receiver
}

#[cfg(unix)]
#[expect(unsafe_code)]
fn isolate(command: &mut Command, isolation: Isolation) {
    if isolation == Isolation::None {
        return;
    }
    // SAFETY: the closure makes only system calls that are safe between fork and exec.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, move || {
            libc::setsid();
            #[cfg(target_os = "linux")]
            if isolation != Isolation::Session {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
            }
            Ok(())
        });
    }
}

/// SIGTERM comes first, since git removes its lock files on that.
#[cfg(unix)]
#[expect(unsafe_code)]
fn end_group(child: &SharedChild, isolation: Isolation) {
    if isolation != Isolation::None {
        for signal in [libc::SIGTERM, libc::SIGKILL] {
            // SAFETY: the call touches no memory. A group's id is not reused while it has a member.
            unsafe { libc::killpg(child.id() as libc::pid_t, signal) };
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}
