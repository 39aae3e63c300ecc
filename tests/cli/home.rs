//! A scratch home in which the binary runs with a cleared environment.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub struct Home(tempfile::TempDir);

impl Drop for Home {
    #[expect(clippy::print_stderr, reason = "it is shown with the failure")]
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.disable_cleanup(true);
            eprintln!("The scratch home is kept in {}", self.0.path().display());
        }
    }
}

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With a home vault in `vault/`, and a repository in `api/`.
    pub fn with_project() -> Self {
        let home = Self::new();
        home.json(&["init", "vault", "--yes"]);
        home.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
        home.write("api/README.md", "api");
        for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
            home.git("api", arguments);
        }
        home
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            // Windows opens no socket without it.
            .envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)))
            .env("HOME", self.0.path())
            .env("RUTTER_OFFLINE", "1");
        command
            .current_dir(self.0.path())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn rutter(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_rutter"));
        command.args(arguments);
        command
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        reply(self.rutter(&["--json"]).args(arguments).output().unwrap())
    }

    pub fn git(&self, folder: &str, arguments: &[&str]) -> String {
        succeeded(
            self.command("git").current_dir(self.path(folder)).args(arguments).output().unwrap(),
        )
    }

    /// Starts a hook and writes `input`, leaving its standard input open.
    pub fn hook(&self, arguments: &[&str], input: &str) -> Child {
        let mut hook = self.rutter(arguments).stdin(Stdio::piped()).spawn().unwrap();
        // A hook may end without reading.
        let _ = hook.stdin.as_mut().unwrap().write_all(input.as_bytes());
        hook
    }
}

/// The folder with the real embedding model, which is downloaded once for all tests.
pub fn models() -> PathBuf {
    let folder = std::env::var_os("RUTTER_MODELS")
        .map_or_else(|| Path::new(env!("CARGO_TARGET_TMPDIR")).join("models"), PathBuf::from);
    rutter_encoder::Store::new(&folder)
        .fetch(rutter_encoder::DEFAULT_EMBEDDER, &|_, _| {})
        .unwrap();
    folder
}

pub fn succeeded(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

pub fn reply(output: Output) -> Value {
    serde_json::from_str(&succeeded(output)).unwrap()
}

/// Waits for a detached process to have its effect. The limit only turns a hang into a failure.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(180), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
