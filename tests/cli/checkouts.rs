//! Repositories in a scratch home, and commands and sessions that run in them.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::home::{Home, reply, succeeded};

const AUTHOR: [&str; 4] = ["-c", "user.name=test", "-c", "user.email=test@example.com"];

/// The names and the text of all files below `folder`, but git's own.
pub fn everything(folder: &Path) -> String {
    let entries =
        fs::read_dir(folder).into_iter().flatten().flatten().filter(|it| it.file_name() != ".git");
    let read = |entry: fs::DirEntry| {
        let text = fs::read(entry.path())
            .map_or_else(|_| everything(&entry.path()), |it| String::from_utf8_lossy(&it).into());
        format!("{:?}\n{text}\n", entry.file_name())
    };
    entries.map(read).collect()
}

/// A record of a Claude Code transcript in which the user says this.
pub fn says(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

/// One in which the agent does.
pub fn answers(text: &str) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    json!({"type": "assistant", "message": {"role": "assistant", "content": content}})
}

/// One in which the agent calls a tool.
pub fn calls(tool: &str, input: Value) -> Value {
    let content = json!([{"type": "tool_use", "id": "call", "name": tool, "input": input}]);
    json!({"type": "assistant", "message": {"role": "assistant", "content": content}})
}

impl Home {
    /// Makes a repository with a first commit of its own. An empty `remote` is none.
    pub fn repository(&self, folder: &str, remote: &str) {
        self.write(&format!("{folder}/README.md"), &format!("# In {folder}\n"));
        self.git(folder, &["init", "--initial-branch=main"]);
        self.commit(folder, "Start");
        if !remote.is_empty() {
            self.git(folder, &["remote", "add", "origin", remote]);
        }
    }

    pub fn commit(&self, folder: &str, subject: &str) {
        self.git(folder, &["add", "."]);
        self.git(folder, &[&AUTHOR[..], &["commit", "--allow-empty", "-m", subject]].concat());
    }

    /// Nothing runs in the background, so a test decides when each step happens.
    fn rutter_in(&self, folder: &str, arguments: &[&str]) -> Command {
        let mut command = self.rutter(arguments);
        command.env("RUTTER_NO_BACKGROUND", "1").current_dir(self.path(folder));
        command
    }

    pub fn try_in(&self, folder: &str, arguments: &[&str]) -> Output {
        self.rutter_in(folder, &["--json"]).args(arguments).output().unwrap()
    }

    pub fn run_in(&self, folder: &str, arguments: &[&str]) -> Value {
        reply(self.try_in(folder, arguments))
    }

    /// All that a command prints, whether or not it succeeds.
    pub fn printed_in(&self, folder: &str, arguments: &[&str]) -> String {
        let output = self.try_in(folder, arguments);
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into()
    }

    /// The command of a hook, with the event as its input.
    pub fn event(&self, folder: &str, id: &str, name: &str, prompt: &str) -> Command {
        let transcript = self.path(&format!("transcripts/{id}.jsonl"));
        let event = json!({
            "hook_event_name": name, "session_id": id, "cwd": self.path(folder),
            "transcript_path": transcript, "prompt": prompt,
        });
        self.write("event.json", &event.to_string());
        let mut hook = self.rutter_in(folder, &["hook", "--host", "claude"]);
        hook.stdin(fs::File::open(self.path("event.json")).unwrap());
        hook
    }

    pub fn fire(&self, folder: &str, id: &str, name: &str) -> String {
        succeeded(self.event(folder, id, name, "").output().unwrap())
    }

    /// A whole session, captured. A record that has no `uuid` is given one.
    pub fn talk(&self, folder: &str, id: &str, records: &[Value], commit: Option<&str>) {
        let line = |(number, record): (usize, &Value)| {
            let mut line = json!({"uuid": format!("{id}-{number}"), "sessionId": id, "cwd": self.path(folder)});
            line.as_object_mut().unwrap().extend(record.as_object().unwrap().clone());
            format!("{line}\n")
        };
        let lines: String = records.iter().enumerate().map(line).collect();
        self.write(&format!("transcripts/{id}.jsonl"), &lines);
        self.fire(folder, id, "SessionStart");
        commit.inspect(|subject| self.commit(folder, subject));
        self.fire(folder, id, "SessionEnd");
        self.run_in(folder, &["capture"]);
    }

    /// All that the vault and rutter's own folders hold, in lower case.
    pub fn stored(&self) -> String {
        ["vault", ".local", ".cache"].map(|it| everything(&self.path(it))).concat().to_lowercase()
    }

    /// For a server: every object of its repository, in lower case.
    pub fn received(&self) -> String {
        self.objects("vault.git").to_lowercase()
    }
}
