//! Qwen Code, which has Gemini CLI's tools and Claude Code's hooks.

use serde_json::Value;

use crate::adapter::{Adapter, Events, History, Store};
use crate::moment::Moment::{AfterTool, Compact, End, Idle, Prompt, Start, Subagent};
use crate::moment::{FAILURE, Hook, injecting, listening};
use crate::records::log::{Dialect, Log, Logged, Records, items, text, time_of};
use crate::records::stream::Stream;
use crate::records::{Content, Ending, Header, Unreadable, text_of};
use crate::settings::{FileFormat, Hooks, Part, Server};
use crate::tools::Tools;

const DIALECT: Dialect = Dialect {
    tools: Tools {
        write: &["write_file", "edit", "replace", "notebook_edit"],
        read: &["read_file"],
        shell: &["run_shell_command"],
    },
    wrapping: super::gemini::WRAPPING,
};

const HOOKS: &[Hook] = &[
    injecting("SessionStart", Start),
    injecting("SubagentStart", Subagent),
    injecting("UserPromptSubmit", Prompt),
    // `PreToolUse` is left out: the client drops its context.
    injecting("PostToolUse", AfterTool),
    injecting(FAILURE, AfterTool),
    listening("PreCompact", Compact),
    // A headless run reports no end.
    listening("Stop", Idle),
    listening("SessionEnd", End),
];

/// Its timeouts used to be in milliseconds, and one of 1,000 or more still is.
const SETTINGS: &[Part] = &[
    Part::Hooks(Hooks { entry: super::gemini::entry, ..Hooks::grouped(HOOKS, &DIALECT.tools) }),
    Part::Server(Server::USUAL),
    Part::AskRules(&["Bash"]),
];

pub(super) static ADAPTER: Adapter = Adapter {
    project_folder: ".qwen",
    user_folder: |folders| folders.moved("QWEN_HOME", ".qwen"),
    instruction_files: &["QWEN.md", "AGENTS.md"],
    agent_variables: &["QWEN_CODE"],
    dialect: &DIALECT,
    settings: |scope| {
        vec![(scope.folder.join("settings.json"), FileFormat::CommentedJson(SETTINGS))]
    },
    next_steps: [&[], &["Trust this folder and approve the rutter MCP server if Qwen Code asks."]],
    events: Events {
        hooks: HOOKS,
        ending: |payload| match payload["error"].as_str() {
            Some(error) => ending(error, true),
            None => ending(&text_of(&payload["tool_response"]["llmContent"]), false),
        },
        ..Events::USUAL
    },
    history: History {
        places: |folders| {
            let folder = (folders.variable)("QWEN_RUNTIME_DIR")
                .unwrap_or_else(|| (ADAPTER.user_folder)(folders));
            vec![folder.join("projects")]
        },
        store: |_| Store::Lines(Stream::of::<Logged<Qwen>>()),
        ..History::USUAL
    },
    headless: None,
    memories: None,
};

/// A command's result is a list of fields. What a hook has added follows them.
fn ending(told: &str, is_error: bool) -> Ending {
    let fields = told.strip_prefix("Command: ").and_then(|rest| {
        let (output, status) = rest.split_once("\nOutput: ")?.1.rsplit_once("\nExit Code: ")?;
        let output = output.strip_suffix("\nError: (none)").unwrap_or(output);
        let output = if output == "(empty)" { "" } else { output };
        Some(Ending::ran(output, status.lines().next()?.parse::<i64>().ok().map(|code| code != 0)))
    });
    fields.unwrap_or_else(|| match is_error {
        true if told.contains("User did not allow") || told.contains("User denied") => {
            Ending::Refused(None)
        }
        true => Ending::Void,
        false => Ending::worked(),
    })
}

#[derive(Default, Clone)]
struct Qwen;

impl Records for Qwen {
    const DIALECT: &'static Dialect = &DIALECT;

    fn read(log: &mut Log, record: &Value) -> Result<(), Unreadable> {
        let (kind, parts) = (text(&record["type"]), items(&record["message"]["parts"]));
        let subagent = record["isSidechain"] == true;
        log.at(record["uuid"].as_str().ok_or(Unreadable)?, &record["timestamp"]);
        // Claude Code's records have the same envelope, but no parts.
        log.whole.header = (!parts.is_empty()).then(|| Header {
            session: text(&record[if subagent { "agentId" } else { "sessionId" }]).into(),
            folder: record["cwd"].as_str().map(Into::into),
            branch: record["gitBranch"].as_str().map(Into::into),
            started: time_of(&record["timestamp"]),
            subagent,
            fork: !record["forkedFrom"].is_null(),
            ..Header::default()
        });
        let spoken = parts
            .iter()
            .filter(|part| part["thought"] != true)
            .filter_map(|part| part["text"].as_str());
        let said = spoken.collect::<Vec<_>>().join("\n");
        match kind {
            "user" if subagent => {}
            "user" if record["provenance"].as_str().is_some_and(|from| from != "real_user") => {
                log.add(Content::Notice)
            }
            "user" => log.user(record["systemPayload"]["displayText"].as_str().unwrap_or(&said)),
            "assistant" => {
                log.agent(&said);
                for call in parts.iter().filter_map(|part| part.get("functionCall")) {
                    log.call(text(&call["id"]), text(&call["name"]), &call["args"]);
                }
            }
            "tool_result" => {
                for result in parts.iter().filter_map(|part| part.get("functionResponse")) {
                    let error = result["response"]["error"].as_str();
                    let told = error.unwrap_or(text(&result["response"]["output"]));
                    log.result(text(&result["id"]), ending(told, error.is_some()), told);
                }
            }
            "system" => {
                log.add((record["subtype"] == "chat_compression").then_some(Content::Compacted))
            }
            _ => return Err(Unreadable),
        }
        Ok(())
    }
}
