//! OpenCode, in both of its versions.

mod store;

use std::path::PathBuf;

use crate::adapter::{Adapter, Events, History, Store};
use crate::folders::Folders;
use crate::plugin;
use crate::records::log::Dialect;
use crate::settings::{FileFormat, Part, Server};
use crate::tools::Tools;
use crate::words::Wrapping;

const DIALECT: Dialect = Dialect {
    tools: Tools {
        write: &["write", "edit", "multiedit", "patch", "apply_patch"],
        read: &["read"],
        shell: &["bash", "shell"],
    },
    // `opencode run` puts quotation marks around an argument that holds a space.
    wrapping: Wrapping {
        inner: |words| {
            let inside = words.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
            inside
                .filter(|it| it.matches('"').count() == it.matches("\\\"").count())
                .unwrap_or(words)
        },
        ..Wrapping::NONE
    },
};

const SERVER: Server =
    Server { key: "mcp", is_one_list: true, more: r#"{"type": "local"}"#, watches: false };

pub(super) static ADAPTER: Adapter = Adapter {
    project_folder: ".opencode",
    user_folder: |folders| folders.moved("XDG_CONFIG_HOME", ".config").join("opencode"),
    instruction_files: &["AGENTS.md"],
    agent_variables: &["OPENCODE"],
    dialect: &DIALECT,
    settings: |scope| {
        vec![
            (scope.folder.join("plugins/rutter.js"), FileFormat::Plugin(include_str!("plugin.js"))),
            (
                scope.folder.join("opencode.json"),
                FileFormat::CommentedJson(&[Part::Server(SERVER)]),
            ),
        ]
    },
    next_steps: [&[], &[]],
    events: Events {
        transcript: Some(|folders, session| database(folders).join(session)),
        ..plugin::EVENTS
    },
    history: History {
        places: |folders| vec![database(folders)],
        is_transcript: |name| name.starts_with("opencode") && name.ends_with(".db"),
        store: |_| Store::Database { sessions: store::sessions, session: store::session },
        ..History::USUAL
    },
    headless: None,
    memories: None,
};

fn database(folders: &Folders<'_>) -> PathBuf {
    folders.moved("XDG_DATA_HOME", ".local/share").join("opencode").join("opencode.db")
}
