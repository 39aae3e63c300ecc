//! Claude Code.

mod transcript;

use serde_json::Value;

use crate::adapter::{Adapter, Events, History, Store, streams};
use crate::headless::Headless;
use crate::moment::Moment::{AfterTool, BeforeTool, Compact, End, Prompt, Start, Subagent};
use crate::moment::{FAILURE, Hook, injecting, listening};
use crate::records::log::Dialect;
use crate::records::stream::Stream;
use crate::results::Ending;
use crate::settings::{FileFormat, Hooks, Part, Server};
use crate::tools::Tools;
use crate::words::{Wrapping, text_of};

const DIALECT: Dialect = Dialect {
    tools: Tools {
        write: &["Write", "Edit", "MultiEdit", "NotebookEdit"],
        read: &["Read"],
        shell: &["Bash", "PowerShell"],
    },
    wrapping: Wrapping::NONE,
};

const HOOKS: &[Hook] = &[
    injecting("SessionStart", Start),
    injecting("SubagentStart", Subagent),
    injecting("UserPromptSubmit", Prompt),
    injecting("PreToolUse", BeforeTool),
    injecting("PostToolUse", AfterTool),
    injecting(FAILURE, AfterTool),
    listening("PreCompact", Compact),
    listening("SessionEnd", End),
];

const SETTINGS: &[Part] = &[
    Part::Hooks(Hooks { is_always_posix: true, ..Hooks::grouped(HOOKS, &DIALECT.tools) }),
    Part::AskRules(DIALECT.tools.shell),
];

pub(super) static ADAPTER: Adapter = Adapter {
    project_folder: ".claude",
    user_folder: |folders| folders.moved("CLAUDE_CONFIG_DIR", ".claude"),
    instruction_files: &["CLAUDE.md", "CLAUDE.local.md"],
    agent_variables: &["CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION"],
    dialect: &DIALECT,
    settings: |scope| {
        let servers = match scope.user {
            Some(folders) => folders.moved("CLAUDE_CONFIG_DIR", "").join(".claude.json"),
            None => scope.folder.with_file_name(".mcp.json"),
        };
        vec![
            (scope.folder.join("settings.json"), FileFormat::Json(SETTINGS)),
            (servers, FileFormat::Json(&[Part::Server(Server::USUAL)])),
        ]
    },
    next_steps: [
        &[],
        &["Trust this folder and approve the rutter MCP server when Claude Code asks."],
    ],
    events: Events { hooks: HOOKS, name, ending, ..Events::USUAL },
    history: History {
        places: |folders| vec![(ADAPTER.user_folder)(folders).join("projects")],
        store: |_| Store::Lines(Stream::of::<transcript::State>()),
        ..History::USUAL
    },
    headless: Some(Headless {
        line: r#"claude -p --output-format json --no-session-persistence
            --permission-mode dontAsk --tools '' --strict-mcp-config
            --settings '{"disableAllHooks":true}'"#,
        editing: &[("--permission-mode", "acceptEdits"), ("--tools", "Read,Edit,Write,Glob,Grep")],
        prints_json: true,
    }),
    memories: Some("projects"),
};

/// Cursor and Copilot also run the hooks in Claude Code's settings, and would be handled twice.
fn name(payload: &Value) -> Option<&str> {
    let has = |key| payload.get(key).is_some();
    let is_anothers = has("cursor_version")
        || has("conversation_id")
        || has("timestamp") && !has("transcript_path");
    payload["hook_event_name"].as_str().filter(|_| !is_anothers)
}

fn ending(payload: &Value) -> Ending {
    let response = &payload["tool_response"];
    if payload["hook_event_name"] == FAILURE {
        Ending::of_error(&text_of(&payload["error"]))
    } else if response["backgroundTaskId"].is_string() {
        Ending::ran("", None)
    } else {
        Ending::ran(&streams(response), Some(false))
    }
}
