//! Cline: its CLI, and its extension for editors.

mod session;
pub(super) mod task;

use std::path::PathBuf;

use crate::adapter::{Adapter, Events, History, Store};
use crate::folders::Folders;
use crate::plugin;
use crate::records::log::Dialect;
use crate::settings::{FileFormat, Part, Server};
use crate::tools::Tools;
use crate::words::Wrapping;

const EXTENSION: &str = "saoudrizwan.claude-dev";
const SERVERS: &str = "settings/cline_mcp_settings.json";

const DIALECT: Dialect = Dialect {
    tools: Tools {
        write: &["editor", "apply_patch"],
        read: &["read_files"],
        shell: &["run_commands"],
    },
    wrapping: Wrapping {
        outer: |sent| {
            let typed = sent
                .split_once("<user_input")
                .and_then(|it| it.1.split_once('>')?.1.rsplit_once("</user_input>"));
            typed.map_or(sent, |(typed, _)| typed)
        },
        ..Wrapping::NONE
    },
};

pub(super) static ADAPTER: Adapter = Adapter {
    project_folder: ".cline",
    user_folder: |folders| folders.moved("CLINE_DIR", ".cline"),
    instruction_files: &["AGENTS.md", ".clinerules"],
    agent_variables: &["CLINE_ACTIVE", "CLINE_WRAPPER_PATH"],
    dialect: &DIALECT,
    settings: |scope| {
        let plugin =
            (scope.folder.join("plugins/rutter.js"), FileFormat::Plugin(include_str!("plugin.js")));
        // It has no MCP servers for one project.
        let of_cli = scope.user.map(|folders| {
            (data(folders).join(SERVERS), FileFormat::Json(&[Part::Server(Server::USUAL)]))
        });
        let editors = scope.user.into_iter().flat_map(|folders| folders.of_extension(EXTENSION));
        [plugin]
            .into_iter()
            .chain(of_cli)
            .chain(editors.map(|folder| (folder.join(SERVERS), task::SERVERS)))
            .collect()
    },
    next_steps: [
        &[],
        &[
            "Cline has no MCP servers for one project, so only `rutter connect cline` adds rutter's.",
        ],
    ],
    events: Events {
        transcript: Some(|folders, id| {
            data(folders).join("sessions").join(id).join(format!("{id}.messages.json"))
        }),
        ..plugin::EVENTS
    },
    history: History {
        places: |folders| {
            let tasks = [data(folders)]
                .into_iter()
                .chain(folders.of_extension(EXTENSION))
                .map(|it| it.join("tasks"));
            [data(folders).join("sessions")].into_iter().chain(tasks).collect()
        },
        is_transcript: |name| name.ends_with(".messages.json") || name == task::FILE_NAME,
        store: |name| {
            Store::Document(if name == task::FILE_NAME { task::read } else { session::read })
        },
        ..History::USUAL
    },
    headless: None,
    memories: None,
};

fn data(folders: &Folders<'_>) -> PathBuf {
    (folders.variable)("CLINE_DATA_DIR")
        .unwrap_or_else(|| (ADAPTER.user_folder)(folders).join("data"))
}
