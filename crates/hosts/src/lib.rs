//! What each agent host sends, expects and keeps in its settings. Text in, text out: the caller
//! reads and writes the files.

mod claude;
mod event;
mod json_file;
mod settings;

use std::path::PathBuf;

pub use event::{Event, Moment};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use settings::{HookCommand, SettingsError};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    /// Claude Code
    Claude,
}

/// All that differs between hosts.
struct Adapter {
    name: &'static str,
    title: &'static str,
    /// The folder of its settings, below the user's home or a project.
    folder: &'static str,
    /// The environment variable that moves the user's folder.
    folder_variable: &'static str,
    hooks_file: &'static str,
    hooks: &'static [Hook],
}

/// An event that rutter listens to.
struct Hook {
    event: &'static str,
    moment: Moment,
    timeout_seconds: u64,
}

impl Host {
    fn adapter(self) -> &'static Adapter {
        match self {
            Self::Claude => &claude::ADAPTER,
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
    pub fn user_folder(
        self,
        home: &std::path::Path,
        variable: impl Fn(&str) -> Option<PathBuf>,
    ) -> PathBuf {
        variable(self.adapter().folder_variable).unwrap_or_else(|| home.join(self.adapter().folder))
    }

    pub fn project_folder(self, project: &std::path::Path) -> PathBuf {
        project.join(self.adapter().folder)
    }

    /// The file in a settings folder that holds the hooks.
    pub fn hooks_file(self) -> &'static str {
        self.adapter().hooks_file
    }
}
