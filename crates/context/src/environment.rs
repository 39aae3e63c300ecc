//! Everything that an operation may know about the process it runs in.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use rutter_hosts::{Folders, Host};

use crate::error::{Cause, Error};

/// How long a command waits for another rutter process.
pub const TIMEOUT: Duration = Duration::from_secs(20);

/// Set by `rutter mcp`, and by hosts in their agents' shells.
fn agent_variables() -> impl Iterator<Item = &'static str> {
    Host::ALL.into_iter().flat_map(Host::agent_variables).copied().chain(["RUTTER_AGENT"])
}

/// What a report of progress counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Items,
    Bytes,
}

/// Hears how long work is going. A task is over when `done` reaches `total`.
pub trait Progress: Send + Sync {
    fn report(&self, task: &str, unit: Unit, done: u64, total: u64);
}

/// The variables, folder and clock of a process. Tests and hooks supply their own.
#[derive(Clone)]
pub struct Environment {
    pub variables: HashMap<OsString, OsString>,
    pub folder: PathBuf,
    /// From `--vault`.
    pub vault: Option<PathBuf>,
    /// This program. Without it, no work is left to a background process.
    pub executable: Option<PathBuf>,
    pub clock: fn() -> Timestamp,
    pub progress: Option<Arc<dyn Progress>>,
}

impl Environment {
    pub fn of_process() -> Self {
        Self {
            variables: std::env::vars_os().collect(),
            folder: std::env::current_dir().unwrap_or_default(),
            vault: None,
            executable: std::env::current_exe().ok(),
            clock: Timestamp::now,
            progress: None,
        }
    }

    /// From here on, this process keeps each repository's root commits in this cache folder.
    pub fn cache_root_commits(&self) {
        if let Ok(cache) = self.cache_folder() {
            rutter_vault::git::cache_root_commits_in(cache.join("roots"));
        }
    }

    /// A variable that is set and not empty. Windows ignores letter case, and writes `Path`.
    pub fn variable(&self, name: &str) -> Option<&OsStr> {
        let value = if cfg!(windows) {
            let found = self.variables.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value)
        } else {
            self.variables.get(OsStr::new(name))
        };
        value.map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    pub fn switch(&self, name: &str) -> bool {
        let is_off = |value: &OsStr| {
            ["0", "false", "no", "off"].iter().any(|off| value.eq_ignore_ascii_case(off))
        };
        self.variable(name).is_some_and(|value| !is_off(value))
    }

    /// Whether an agent, and not a person, runs this command.
    pub fn is_agent(&self) -> bool {
        // Claude Code's extensions for editors set `CLAUDECODE` in the user's own terminals too.
        let is_editors_terminal = self.variable("CLAUDE_CODE_ENTRYPOINT").is_none()
            && (self.variable("CLAUDE_CODE_SSE_PORT").is_some() || std::io::stdin().is_terminal());
        agent_variables()
            .any(|name| self.switch(name) && !(name == "CLAUDECODE" && is_editors_terminal))
    }

    /// The same for work that the user's settings ask for, although an agent's hook started it.
    pub fn without_agent(&self) -> Self {
        let mut own = self.clone();
        own.variables.retain(|name, _| !agent_variables().any(|one| name == one));
        own
    }

    /// Whether this runs below `work run`, where hooks do nothing and nothing is written.
    pub fn is_worker(&self) -> bool {
        self.switch("RUTTER_WORKER")
    }

    pub fn path_variable(&self, name: &str) -> Option<PathBuf> {
        self.variable(name).map(|value| self.absolute(value))
    }

    /// `path` from the current folder, with a leading `~` expanded.
    pub fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        match (path.as_ref().strip_prefix("~"), self.home()) {
            (Ok(below), Ok(home)) => home.join(below),
            _ => self.folder.join(path),
        }
    }

    pub fn home(&self) -> Result<PathBuf, Error> {
        let home =
            self.variable("HOME").or_else(|| self.variable("USERPROFILE")).map(PathBuf::from);
        home.ok_or_else(|| {
            Cause::NoHome
                .error("HOME is not set")
                .hint("set HOME, or XDG_CONFIG_HOME, XDG_DATA_HOME and XDG_CACHE_HOME")
        })
    }

    /// Where hosts keep their files.
    pub fn folders(&self) -> Result<Folders<'_>, Error> {
        Ok(Folders { home: self.home()?, variable: Box::new(|name| self.path_variable(name)) })
    }

    pub fn config_file(&self) -> Result<PathBuf, Error> {
        Ok(self.state_folder("XDG_CONFIG_HOME", ".config")?.join("config.toml"))
    }

    pub fn data_folder(&self) -> Result<PathBuf, Error> {
        self.state_folder("XDG_DATA_HOME", ".local/share")
    }

    pub fn cache_folder(&self) -> Result<PathBuf, Error> {
        self.state_folder("XDG_CACHE_HOME", ".cache")
    }

    pub fn models_folder(&self) -> Result<PathBuf, Error> {
        self.path_variable("RUTTER_MODELS")
            .map_or_else(|| Ok(self.cache_folder()?.join("models")), Ok)
    }

    fn state_folder(&self, variable: &str, below_home: &str) -> Result<PathBuf, Error> {
        let base = self
            .path_variable(variable)
            .map_or_else(|| self.home().map(|home| home.join(below_home)), Ok)?;
        Ok(base.join("rutter"))
    }

    /// The vault that the user named, by flag or variable.
    pub fn named_vault(&self) -> Option<PathBuf> {
        let by_flag = self.vault.as_ref().map(|vault| self.absolute(vault));
        by_flag.or_else(|| self.path_variable("RUTTER_VAULT"))
    }

    pub fn report(&self, task: &str, unit: Unit, done: usize, total: usize) {
        if let Some(progress) = &self.progress {
            progress.report(task, unit, done as u64, total as u64);
        }
    }

    /// Starts rutter, on `vault` if that is given, as a process that outlives this one. They share
    /// no descriptor, since a host waits until a hook's output is closed. Gives whether it started.
    pub fn detach(&self, vault: Option<&Path>, arguments: &[&str]) -> bool {
        let Some(executable) =
            self.executable.as_ref().filter(|_| !self.switch("RUTTER_NO_BACKGROUND"))
        else {
            return false;
        };
        #[expect(clippy::disallowed_methods, reason = "a detached process is never waited for")]
        let mut command = Command::new(executable);
        if let Some(vault) = vault {
            command.arg("--vault").arg(vault);
        }
        // Work that nobody waits for takes one core.
        command.args(arguments).env_clear().envs(&self.variables).env("RAYON_NUM_THREADS", "1");
        if self.folder.is_dir() {
            command.current_dir(&self.folder);
        }
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        own_session(&mut command);
        // Waiting keeps a long-lived caller from collecting zombies.
        command.spawn().map(|mut child| std::thread::spawn(move || child.wait())).is_ok()
    }
}

#[cfg(unix)]
#[expect(unsafe_code)]
fn own_session(command: &mut Command) {
    const NICENESS: i32 = 10;
    const INHERITED_DESCRIPTORS: std::ops::Range<i32> = 3..256;
    // SAFETY: the closure makes only system calls that are safe between fork and exec.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::setsid();
            libc::setpriority(libc::PRIO_PROCESS, 0, NICENESS);
            for descriptor in INHERITED_DESCRIPTORS {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            Ok(())
        });
    }
}

#[cfg(windows)]
#[expect(unsafe_code)]
fn own_session(command: &mut Command) {
    use std::io::{stderr, stdin, stdout};
    use std::os::windows::io::{AsRawHandle, RawHandle};
    use std::os::windows::process::CommandExt;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    const HANDLE_FLAG_INHERIT: u32 = 0x1;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const BELOW_NORMAL_PRIORITY_CLASS: u32 = 0x4000;
    // With no console at all, each git that it runs would open a window.
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;

    // A child gets every inheritable handle, even one that is not among its own streams.
    for handle in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        // SAFETY: the call only clears a flag, and fails harmlessly for a stream that is closed.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command
        .creation_flags(CREATE_NEW_PROCESS_GROUP | BELOW_NORMAL_PRIORITY_CLASS | CREATE_NO_WINDOW);
}
