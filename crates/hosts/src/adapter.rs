//! All that differs between hosts. Each folder under `agents` fills in one [`Adapter`].

use std::io;
use std::path::{Path, PathBuf};

use rutter_core::text::one_line;
use serde_json::{Value, json};

use crate::folders::Folders;
use crate::headless::Headless;
use crate::moment::Hook;
use crate::records::Header;
use crate::records::log::{Dialect, Whole};
use crate::records::stream::Stream;
use crate::results::Ending;
use crate::settings::FileFormat;
use crate::sqlite::Database;

pub(crate) struct Adapter {
    /// The folder of its settings in a project.
    pub project_folder: &'static str,
    pub user_folder: fn(&Folders<'_>) -> PathBuf,
    /// The files that it loads into every session.
    pub instruction_files: &'static [&'static str],
    /// What it sets in its agent's shell.
    pub agent_variables: &'static [&'static str],
    pub dialect: &'static Dialect,
    /// The files that `connect` writes, besides the skills.
    pub settings: fn(&Scope<'_>) -> Vec<(PathBuf, FileFormat)>,
    /// What is left for the user to do after `connect`, and after `connect --project`.
    pub next_steps: [&'static [&'static str]; 2],
    pub events: Events,
    pub history: History,
    pub headless: Option<Headless>,
    /// Below the user's folder: the one that holds a folder for each project, with the host's own
    /// memory in `memory/`.
    pub memories: Option<&'static str>,
}

/// Whose settings are meant.
pub(crate) struct Scope<'a> {
    /// The host's folder, of the user or in the project.
    pub folder: &'a Path,
    /// Absent for a project.
    pub user: Option<&'a Folders<'a>>,
}

/// How a host talks to a hook.
pub(crate) struct Events {
    pub hooks: &'static [Hook],
    /// `None` if another host has sent the payload.
    pub name: fn(&Value) -> Option<&str>,
    /// How the call that the payload reports has ended.
    pub ending: fn(&Value) -> Ending,
    /// What puts the context before the model, and the notice before the person.
    pub reply: fn(&Told<'_>) -> Value,
    /// Where a session's transcript is, if the events do not say.
    pub transcript: Option<fn(&Folders<'_>, &str) -> PathBuf>,
    /// Its settings have no ask-first rules, so the hook before a tool must say when to ask.
    pub asks_by_hook: bool,
    /// After compaction it reports a new start.
    pub starts_again: bool,
}

/// What a hook has to say.
pub(crate) struct Told<'a> {
    pub hook: &'static Hook,
    pub payload: &'a Value,
    pub context: &'a str,
    pub notice: Option<&'a str>,
}

impl Events {
    /// Claude Code's way, which most hosts have taken up.
    pub const USUAL: Self = Self {
        hooks: &[],
        name: |payload| payload["hook_event_name"].as_str(),
        ending: |_| Ending::Void,
        reply: usual_reply,
        transcript: None,
        asks_by_hook: false,
        starts_again: true,
    };
}

/// Codex drops an answer that has any other key.
pub(crate) fn usual_reply(told: &Told<'_>) -> Value {
    let output = json!({"hookEventName": told.hook.event, "additionalContext": told.context});
    let mut reply = json!({"hookSpecificOutput": output});
    if let Some(notice) = told.notice {
        reply["systemMessage"] = one_line(notice).into();
    }
    reply
}

/// What a command printed, from a tool's response.
pub(crate) fn streams(of: &Value) -> String {
    let streams = ["stdout", "output", "stderr"].iter().filter_map(|key| of[key].as_str());
    of.as_str().map_or_else(|| streams.collect::<Vec<_>>().join("\n"), String::from)
}

/// Where and how a host keeps its sessions.
pub(crate) struct History {
    /// Files, and folders that hold transcripts at any depth. The main one comes first.
    pub places: fn(&Folders<'_>) -> Vec<PathBuf>,
    /// Whether a file in those folders, by its name in lower case, is a transcript.
    pub is_transcript: fn(&str) -> bool,
    /// How a file with this name is read.
    pub store: fn(&str) -> Store,
    /// Adds what only the file's place tells.
    pub complete: fn(&Path, &mut Header),
    pub forks: Forks,
}

impl History {
    pub const USUAL: Self = Self {
        places: |_| Vec::new(),
        is_transcript: |name| name.ends_with(".jsonl") || name.ends_with(".jsonl.zst"),
        store: |_| Store::Document(|_| Ok(Whole::default())),
        complete: |_, _| {},
        forks: Forks::KeepTimes,
    };
}

pub(crate) enum Store {
    /// A growing file of JSON lines.
    Lines(Stream),
    /// A file that is written whole.
    Document(fn(&Path) -> io::Result<Whole>),
    /// SQLite, with many sessions. One of them is named as a file below the database's path.
    Database {
        sessions: fn(&Database) -> rusqlite::Result<Vec<String>>,
        session: fn(&Database, &str) -> rusqlite::Result<Whole>,
    },
}

/// How the turns that a fork has copied are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Forks {
    /// By their ids and times.
    KeepTimes,
    /// By their ids alone.
    ChangeTimes,
    /// Not at all, since its records have no ids.
    Unknown,
}
