//! Roo Code, an extension for editors. It has no hooks.

use crate::adapter::{Adapter, Events, History, Store};

use super::cline::task;

const EXTENSION: &str = "rooveterinaryinc.roo-cline";
const NO_HOOKS: &str = "Roo Code has no hooks, so nothing is recalled unasked: its agent has rutter's tools and skills. \
                        Keep `rutter` off its list of commands that run unasked.";

pub(super) static ADAPTER: Adapter = Adapter {
    project_folder: ".roo",
    user_folder: |folders| folders.home.join(".roo"),
    instruction_files: &["AGENTS.md", ".roorules"],
    agent_variables: &["ROO_ACTIVE"],
    dialect: &task::DIALECT,
    settings: |scope| match scope.user {
        Some(folders) => storage(folders)
            .into_iter()
            .map(|it| (it.join("settings/mcp_settings.json"), task::SERVERS))
            .collect(),
        None => vec![(scope.folder.join("mcp.json"), task::SERVERS)],
    },
    next_steps: [&[NO_HOOKS], &[NO_HOOKS]],
    events: Events::USUAL,
    history: History {
        places: |folders| storage(folders).into_iter().map(|folder| folder.join("tasks")).collect(),
        is_transcript: |name| name == task::FILE_NAME,
        store: |_| Store::Document(task::read),
        ..History::USUAL
    },
    headless: None,
    memories: None,
};

/// VS Code's, if no editor has run it yet.
fn storage(folders: &crate::folders::Folders<'_>) -> Vec<std::path::PathBuf> {
    let found = folders.of_extension(EXTENSION);
    if found.is_empty() { vec![folders.editor_storage("Code").join(EXTENSION)] } else { found }
}
