//! Cursor: its editor and its CLI. None of its three stores is documented.

mod chats;
mod editor;
mod transcript;

use serde_json::{Value, json};

use crate::adapter::{Adapter, Events, Forks, History, Store, streams};
use crate::moment::Moment::{AfterTool, BeforeTool, Compact, End, Prompt, Start};
use crate::moment::{Hook, injecting, listening, unregistered};
use crate::records::log::{Dialect, Logged};
use crate::records::stream::Stream;
use crate::results::Ending;
use crate::settings::{FileFormat, Hooks, Part, Server};
use crate::tools::Tools;
use crate::words::{Wrapping, inside};

const MATCHED: Tools = Tools { write: &["Write"], read: &["Read"], shell: &["Shell"] };

const DIALECT: Dialect =
    Dialect {
        tools: Tools {
            write: &[
                "Write",
                "StrReplace",
                "ApplyPatch",
                "edit_file",
                "edit_file_v2",
                "search_replace",
                "write",
                "apply_patch",
            ],
            read: &["Read", "ReadFile", "read_file", "read_file_v2"],
            shell: &["Shell", "run_terminal_cmd", "run_terminal_command_v2"],
        },
        wrapping: Wrapping {
            // Its description of the machine comes in the user's name, and holds no query.
            outer: |sent| {
                inside(sent, "user_query")
                    .unwrap_or(if sent.trim_start().starts_with("<user_info>") { "" } else { sent })
            },
            ..Wrapping::NONE
        },
    };

const HOOKS: &[Hook] = &[
    injecting("sessionStart", Start),
    injecting("beforeSubmitPrompt", Prompt),
    // Its reply must decide on permission, and one that does not may block the call.
    unregistered("preToolUse", BeforeTool),
    injecting("postToolUse", AfterTool),
    listening("preCompact", Compact),
    listening("sessionEnd", End),
];

const SETTINGS: &[Part] = &[Part::Hooks(Hooks {
    entry: |line, seconds| json!({"command": line, "timeout": seconds}),
    is_versioned: true,
    ..Hooks::grouped(HOOKS, &MATCHED)
})];

const STEPS: &[&str] = &[
    "This follows Cursor's documentation and is untried with Cursor itself; `rutter doctor` shows whether its hooks fire.",
    "Cursor has no ask-first rules: keep `rutter` off its list of commands that run unasked.",
];

pub(super) static ADAPTER: Adapter = Adapter {
    project_folder: ".cursor",
    user_folder: |folders| folders.moved("CURSOR_CONFIG_DIR", ".cursor"),
    instruction_files: &["AGENTS.md", ".cursorrules"],
    agent_variables: &["CURSOR_AGENT"],
    dialect: &DIALECT,
    settings: |scope| {
        vec![
            (scope.folder.join("hooks.json"), FileFormat::Json(SETTINGS)),
            (scope.folder.join("mcp.json"), FileFormat::Json(&[Part::Server(Server::USUAL)])),
        ]
    },
    next_steps: [STEPS, STEPS],
    events: Events {
        hooks: HOOKS,
        ending: |payload| ending(&payload["tool_output"]),
        reply: |told| match told.hook.moment {
            Prompt => json!({"continue": true, "additional_context": told.context}),
            _ => json!({"additional_context": told.context}),
        },
        starts_again: false,
        ..Events::USUAL
    },
    history: History {
        places: |folders| {
            let folder = (ADAPTER.user_folder)(folders);
            vec![
                folder.join("projects"),
                folder.join("chats"),
                folders.editor_storage("Cursor").join("state.vscdb"),
            ]
        },
        is_transcript: |name| {
            name.ends_with(".jsonl") || name == "store.db" || name == "state.vscdb"
        },
        store: |name| match name.rsplit('.').next() {
            Some("vscdb") => {
                Store::Database { sessions: editor::sessions, session: editor::session }
            }
            Some("db") => Store::Database { sessions: chats::sessions, session: chats::session },
            _ => Store::Lines(Stream::of::<Logged<transcript::Cursor>>()),
        },
        complete: transcript::complete,
        forks: Forks::Unknown,
    },
    headless: None,
    memories: None,
};

/// A field that holds an object may hold it as JSON text.
fn unpacked(field: &Value) -> Value {
    let parsed = field.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    parsed.filter(Value::is_object).unwrap_or_else(|| field.clone())
}

fn ending(result: &Value) -> Ending {
    let result = unpacked(result);
    let code = result["exitCode"].as_i64().or(result["exitCodeV2"].as_i64());
    Ending::ran(&streams(&result), code.map(|code| code != 0))
}
