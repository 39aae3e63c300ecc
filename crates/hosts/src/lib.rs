//! The formats of each agent host: its hook events, settings and transcripts. This crate never opens
//! a file or knows about vaults; callers decide what to do with what it reads.

mod adapter;
mod content;
mod event;
pub mod headless;
mod results;
mod settings;
mod tools;
pub mod transcript;
mod words;

use std::path::{Path, PathBuf};

use adapter::Adapter;
pub use event::{Event, Moment, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use settings::{Found, Program, SettingsError, SettingsFile};

/// A program that runs a coding agent.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
    /// Cursor (untried)
    Cursor,
}

impl Host {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::Cursor];

    fn adapter(self) -> &'static Adapter {
        match self {
            Self::Claude => &adapter::CLAUDE,
            Self::Codex => &adapter::CODEX,
            Self::Gemini => &adapter::GEMINI,
            Self::Cursor => &adapter::CURSOR,
        }
    }

    /// As in `--host`.
    pub fn name(self) -> &'static str {
        self.adapter().name
    }

    pub fn title(self) -> &'static str {
        self.adapter().title
    }

    /// The user's own settings folder, given a way to read environment variables.
    pub fn user_folder(self, home: &Path, variable: impl Fn(&str) -> Option<PathBuf>) -> PathBuf {
        let Adapter { folder, folder_variable, .. } = self.adapter();
        match variable(folder_variable) {
            // Gemini's variable stands for the home, not for the folder in it.
            Some(moved) if self == Self::Gemini => moved.join(folder),
            Some(moved) => moved,
            None => home.join(folder),
        }
    }

    pub fn project_folder(self, project: &Path) -> PathBuf {
        project.join(self.adapter().folder)
    }

    /// Whether a hook that `connect` installs can put text before the model at `moment`.
    pub fn injects_at(self, moment: Moment) -> bool {
        self.adapter().hooks.iter().any(|hook| hook.moment == moment && hook.injects)
    }

    /// The names of the files that the host loads into every session by itself.
    pub fn instruction_files(self) -> &'static [&'static str] {
        self.adapter().instruction_files
    }

    /// The folders below which, at any depth, the host keeps its transcripts, the main one first.
    /// None if rutter cannot read them.
    pub fn transcript_folders(
        self,
        home: &Path,
        variable: impl Fn(&str) -> Option<PathBuf>,
    ) -> Vec<PathBuf> {
        let folder = self.user_folder(home, variable);
        self.adapter().transcripts.iter().map(|name| folder.join(name)).collect()
    }
}
