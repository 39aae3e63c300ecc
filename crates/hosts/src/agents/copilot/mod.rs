//! GitHub Copilot CLI.

use serde_json::{Value, json};

use crate::adapter::{Adapter, Events, History, Store, Told, usual_reply};
use crate::moment::Moment::{AfterTool, BeforeTool, Compact, End, Prompt, Start};
use crate::moment::{Hook, injecting, listening};
use crate::records::log::{Dialect, Log, Logged, Records, text, time_of};
use crate::records::stream::Stream;
use crate::records::{Content, Ending, HOST_ERROR, Header, Unreadable};
use crate::settings::{FileFormat, Hooks, Part, Server};
use crate::tools::Tools;
use crate::words::Wrapping;

/// Hooks with Claude Code's names hear of tools by its names too.
const MATCHED: Tools = Tools { write: &["Write", "Edit"], read: &["Read"], shell: &["Bash"] };

const DIALECT: Dialect = Dialect {
    tools: Tools {
        write: &["Write", "Edit", "create", "edit", "str_replace_editor", "apply_patch"],
        read: &["Read", "view"],
        shell: &["Bash", "bash", "powershell"],
    },
    wrapping: Wrapping::NONE,
};

/// The only event at a prompt whose reply reaches the model. Its payload does not name it.
const PROMPT: &str = "userPromptTransformed";

const HOOKS: &[Hook] = &[
    injecting("SessionStart", Start),
    injecting(PROMPT, Prompt),
    injecting("PreToolUse", BeforeTool),
    // A command that fails counts as a success of its tool.
    injecting("PostToolUse", AfterTool),
    listening("PreCompact", Compact),
    listening("SessionEnd", End),
];

const SETTINGS: &[Part] = &[Part::Hooks(Hooks {
    entry: |line, seconds| json!({"type": "command", "command": line, "timeoutSec": seconds}),
    is_versioned: true,
    ..Hooks::grouped(HOOKS, &MATCHED)
})];

const SERVER: Server = Server { more: r#"{"type": "local", "tools": ["*"]}"#, ..Server::USUAL };

/// The first words of the types of its other events.
#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "abort", "agent", "assistant", "auto_mode_switch", "capabilities", "command", "commands", "elicitation",
    "exit_plan_mode", "external_tool", "hook", "human_response", "mcp", "mcp_app", "model", "pending_messages",
    "permission", "prompt_cache_break", "sampling", "sandbox", "session", "session_limits_exhausted", "skill",
    "subagent", "system", "tool", "tool_search", "ui", "user_input", "workflow",
];

pub(super) static ADAPTER: Adapter = Adapter {
    project_folder: ".github",
    user_folder: |folders| folders.moved("COPILOT_HOME", ".copilot"),
    instruction_files: &["AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md"],
    agent_variables: &["COPILOT_CLI"],
    dialect: &DIALECT,
    settings: |scope| {
        let servers = if scope.user.is_some() { "mcp-config.json" } else { "mcp.json" };
        vec![
            (scope.folder.join("hooks/rutter.json"), FileFormat::Json(SETTINGS)),
            (scope.folder.join(servers), FileFormat::Json(&[Part::Server(SERVER)])),
        ]
    },
    next_steps: [&[], &["Trust this folder when Copilot asks."]],
    events: Events {
        hooks: HOOKS,
        name: |payload| {
            payload
                .get("transformedPrompt")
                .map_or(payload["hook_event_name"].as_str(), |_| Some(PROMPT))
        },
        ending: |payload| ending(text(&payload["tool_result"]["text_result_for_llm"])),
        reply,
        transcript: Some(|folders, session| {
            (ADAPTER.user_folder)(folders).join("session-state").join(session).join("events.jsonl")
        }),
        asks_by_hook: true,
        starts_again: false,
    },
    history: History {
        places: |folders| vec![(ADAPTER.user_folder)(folders).join("session-state")],
        store: |_| Store::Lines(Stream::of::<Logged<Copilot>>()),
        ..History::USUAL
    },
    headless: None,
    memories: None,
};

fn reply(told: &Told<'_>) -> Value {
    match told.hook.moment {
        Prompt => {
            let prompt =
                format!("{}\n\n{}", text(&told.payload["transformedPrompt"]), told.context);
            json!({"modifiedTransformedPrompt": prompt})
        }
        BeforeTool => usual_reply(told),
        _ => json!({"additionalContext": told.context}),
    }
}

/// A command's output ends in a line such as `<shellId: 0 completed with exit code 3>`.
fn ending(told: &str) -> Ending {
    let with_status = told.rsplit_once(" with exit code ").and_then(|(before, status)| {
        let code: i64 = status.split_once('>')?.0.parse().ok()?;
        Some(Ending::ran(before.rsplit_once('<')?.0, Some(code != 0)))
    });
    with_status.unwrap_or_else(|| Ending::ran(told, None))
}

#[derive(Default, Clone)]
struct Copilot;

impl Records for Copilot {
    const DIALECT: &'static Dialect = &DIALECT;

    fn read(log: &mut Log, record: &Value) -> Result<(), Unreadable> {
        let (data, kind) = (&record["data"], text(&record["type"]));
        let call = text(&data["toolCallId"]);
        log.at(record["id"].as_str().ok_or(Unreadable)?, &record["timestamp"]);
        match kind {
            "session.start" => {
                log.whole.header = Some(Header {
                    session: text(&data["sessionId"]).into(),
                    folder: data["context"]["cwd"].as_str().map(Into::into),
                    branch: data["context"]["branch"].as_str().map(Into::into),
                    started: time_of(&data["startTime"]),
                    ..Header::default()
                });
            }
            // A subagent's steps lie among its parent's, and its conclusion is the result of a call.
            _ if record["agentId"].is_string() || data["parentToolCallId"].is_string() => {}
            "user.message" if data["isAutopilotContinuation"] == true => {}
            "user.message" if data["source"].as_str().is_some_and(|source| source != "user") => {}
            "user.message" => log.user(text(&data["content"])),
            "assistant.message" => log.agent(text(&data["content"])),
            "tool.execution_start" => log.call(call, text(&data["toolName"]), &data["arguments"]),
            "tool.execution_complete" => {
                let told = text(&data["result"]["content"]);
                let ending = match text(&data["error"]["code"]) {
                    _ if data["success"] == true => ending(told),
                    "rejected" => Ending::Refused(None),
                    _ => Ending::Void,
                };
                log.result(call, ending, told);
            }
            "session.compaction_complete" => log.add(Content::Compacted),
            "session.error" => log.add(HOST_ERROR),
            _ if BOOKKEEPING.contains(&kind.split('.').next().unwrap_or_default()) => {}
            _ => return Err(Unreadable),
        }
        Ok(())
    }
}
