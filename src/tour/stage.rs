//! The tour's temporary home, and the commands that it runs there.
#![expect(clippy::disallowed_methods, reason = "it acts as a user in a temporary folder")]

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anstyle::{AnsiColor, Style};
use rutter_ops::{Cause, Environment, Error, Screen};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::output;

const HEADING: Style = Style::new().bold().underline();
const COMMAND: Style = AnsiColor::Green.on_default().bold();
/// Environment variables that would point a command outside the temporary home.
const WITHHELD_PREFIXES: [&str; 4] = ["RUTTER_VAULT", "XDG_", "CLAUDE_", "GIT_"];

/// The temporary home in which the tour runs its commands.
pub struct Stage {
    home: TempDir,
    keep: bool,
    program: PathBuf,
    models: PathBuf,
    steps: Cell<u32>,
    /// The heading of a lesson that the next step begins.
    lesson: Cell<Option<String>>,
}

fn failed(error: impl std::fmt::Display) -> Error {
    Cause::Tour.error(format!("the tour cannot go on: {error}"))
}

impl Stage {
    pub fn new(environment: &Environment, keep: bool) -> Result<Self, Error> {
        let home = tempfile::Builder::new()
            .prefix("rutter-tour-")
            .disable_cleanup(keep)
            .tempdir()
            .map_err(failed)?;
        let program = environment
            .executable
            .clone()
            .ok_or_else(|| failed("rutter cannot find its own program"))?;
        Ok(Self {
            home,
            keep,
            program,
            models: environment.models_folder()?,
            steps: Cell::new(0),
            lesson: Cell::new(None),
        })
    }

    pub fn lesson(&self, title: &str, name: &str) {
        self.lesson.set(Some(format!("\n== {title} (rutter tour {name}) ==\n")));
    }

    /// At a terminal, each step after the first waits for Enter.
    pub fn step(&self, title: &str, explanation: &str) -> Result<(), Error> {
        let number = self.steps.replace(self.steps.get() + 1) + 1;
        if number > 1 && io::stdin().is_terminal() && io::stdout().is_terminal() {
            output::print("\nPress Enter to go on. ")?;
            io::stdin().read_line(&mut String::new()).map_err(failed)?;
        }
        output::print(&self.lesson.take().unwrap_or_default())?;
        output::print(&format!(
            "\n{HEADING}{number}. {title}{HEADING:#}\n{}\n\n",
            wrap(explanation)
        ))
    }

    pub fn close(self, farewell: &str) -> Result<(), Error> {
        let folder = if self.keep {
            format!("The temporary home is kept at {}.", self.home.path().display())
        } else {
            "The temporary home is now removed.".into()
        };
        output::print(&format!(
            "\n{HEADING}That is the loop{HEADING:#}\n{}\n",
            wrap(&format!("{folder} {farewell}"))
        ))
    }

    pub fn write(&self, path: &str, text: &str) -> Result<(), Error> {
        let file = self.home.path().join(path);
        file.parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::write(&file, text))
            .map_err(failed)
    }

    pub fn edit_only_note(&self, folder: &str, edit: impl Fn(&str) -> String) -> Result<(), Error> {
        let mut files = std::fs::read_dir(self.home.path().join(folder))
            .map_err(failed)?
            .flatten()
            .map(|entry| entry.path());
        let note = files.find(|file| file.extension().is_some_and(|extension| extension == "md"));
        let note = note.ok_or_else(|| failed(format!("the hook wrote nothing to {folder}")))?;
        std::fs::read_to_string(&note)
            .and_then(|text| std::fs::write(&note, edit(&text)))
            .map_err(failed)
    }

    /// Shows the command, then lets it print as it would for the user.
    pub fn rutter(&self, arguments: &[&str]) -> Result<(), Error> {
        let quoted = |word: &&str| {
            if word.contains([' ', '*', '#']) { format!("\"{word}\"") } else { (*word).to_owned() }
        };
        output::print(&format!(
            "{COMMAND}$ rutter {}{COMMAND:#}\n",
            arguments.iter().map(quoted).collect::<Vec<_>>().join(" ")
        ))?;
        match self.command(&self.program, "").args(arguments).status().map_err(failed)?.code() {
            // `check` exits with 1 for what is broken on purpose.
            Some(0 | 1) => Ok(()),
            _ => Err(failed(format!("`rutter {}` failed", arguments[0]))),
        }
    }

    pub fn git(&self, folder: &str, arguments: &[&str]) -> Result<(), Error> {
        let identity = ["-c", "user.name=rutter tour", "-c", "user.email=tour@example.com"];
        let done = self.command("git", folder).args(identity).args(arguments).output();
        let done = done.map_err(|error| failed(format!("git: {error}")).hint("install git"))?;
        if done.status.success() {
            Ok(())
        } else {
            Err(failed(String::from_utf8_lossy(&done.stderr)))
        }
    }

    /// Shows a conversation, and writes the transcript that Claude Code would.
    pub fn converse(&self, folder: &str, session: &str, turns: &[[&str; 2]]) -> Result<(), Error> {
        let mut transcript = String::new();
        let speeches = turns.iter().flat_map(|turn| ["user", "assistant"].into_iter().zip(turn));
        for (number, (role, text)) in speeches.enumerate() {
            let speaker = if role == "user" { "User" } else { "Agent" };
            output::print(&format!("{}\n", wrap(&format!("{speaker}: {text}"))))?;
            let record = json!({
                "type": role, "sessionId": session, "uuid": number.to_string(), "gitBranch": "main",
                "cwd": self.home.path().join(folder).to_string_lossy(),
                "message": {"role": role, "content": [{"type": "text", "text": text}]},
            });
            transcript += &format!("{record}\n");
        }
        self.write(&format!("{session}.jsonl"), &transcript)
    }

    /// Sends an event as Claude Code does, and prints what the model would be given.
    pub fn hook(&self, folder: &str, session: &str, mut payload: Value) -> Result<(), Error> {
        let parts =
            [&payload["hook_event_name"], &payload["prompt"], &payload["tool_input"]["command"]];
        let event = parts.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(": ");
        output::print(&format!("{COMMAND}$ rutter hook --host claude{COMMAND:#}   # {event}\n"))?;
        let at_home = |path: &str| self.home.path().join(path).to_string_lossy().into();
        payload["session_id"] = session.into();
        payload["cwd"] = at_home(folder);
        payload["transcript_path"] = at_home(&format!("{session}.jsonl"));
        let mut command = self.command(&self.program, folder);
        command.args(["hook", "--host", "claude"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut hook = command.spawn().map_err(failed)?;
        hook.stdin.take().map_or(Ok(()), |mut input| write!(input, "{payload}")).map_err(failed)?;
        let printed = hook.wait_with_output().map_err(failed)?.stdout;
        let reply: Value = serde_json::from_slice(&printed).unwrap_or_default();
        reply["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .map_or(Ok(()), |context| output::print(&format!("{context}\n")))
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>, folder: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if WITHHELD_PREFIXES.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command
            .env("HOME", self.home.path())
            .env("RUTTER_MODELS", &self.models)
            .env("RUTTER_NO_BACKGROUND", "1");
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(self.home.path().join(folder))
            .stdin(Stdio::null());
        command
    }
}

fn wrap(text: &str) -> String {
    match output::screen() {
        Screen::Terminal { width } => textwrap::fill(text, width),
        Screen::Pipe => textwrap::fill(text, 100),
    }
}
