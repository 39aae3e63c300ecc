//! Gemini CLI.

mod transcript;

use serde_json::{Value, json};

use crate::adapter::{Adapter, Events, History, Store};
use crate::headless::Headless;
use crate::moment::Moment::{AfterTool, Compact, End, Prompt, Start};
use crate::moment::{Hook, injecting, listening, unregistered};
use crate::records::log::Dialect;
use crate::records::stream::Stream;
use crate::results::Ending;
use crate::settings::{COMMANDS, FileFormat, Hooks, OwnFile, Part, REASON, Server};
use crate::tools::Tools;
use crate::words::{Wrapping, text_of};

/// The files that a prompt names with `@` follow a line of their own.
pub(super) const WRAPPING: Wrapping = Wrapping {
    outer: |sent| {
        sent.split_once("--- Content from referenced files ---").map_or(sent, |(typed, _)| typed)
    },
    ..Wrapping::NONE
};

const DIALECT: Dialect = Dialect {
    tools: Tools {
        write: &["write_file", "replace"],
        read: &["read_file"],
        shell: &["run_shell_command"],
    },
    wrapping: WRAPPING,
};

const HOOKS: &[Hook] = &[
    injecting("SessionStart", Start),
    injecting("BeforeAgent", Prompt),
    // `BeforeTool` is left out: the client drops its context.
    injecting("AfterTool", AfterTool),
    // It fires before every model call, and compression takes nothing out of the transcript.
    unregistered("PreCompress", Compact),
    listening("SessionEnd", End),
];

const SETTINGS: &[Part] = &[
    Part::Hooks(Hooks { entry, ..Hooks::grouped(HOOKS, &DIALECT.tools) }),
    Part::Server(Server::USUAL),
];

const TRUST: &str =
    "Trust each folder when Gemini CLI asks: in any other it runs no hooks and no MCP server.";

pub(super) static ADAPTER: Adapter = Adapter {
    project_folder: ".gemini",
    // The variable stands for the home, not for the folder in it.
    user_folder: |folders| folders.moved("GEMINI_CLI_HOME", "").join(".gemini"),
    instruction_files: &["GEMINI.md"],
    agent_variables: &["GEMINI_CLI"],
    dialect: &DIALECT,
    settings: |scope| {
        let settings = (scope.folder.join("settings.json"), FileFormat::CommentedJson(SETTINGS));
        let policy = (
            scope.folder.join("policies/rutter.toml"),
            FileFormat::Own(OwnFile::script(&ask_policy())),
        );
        // It reads no policies from a project.
        [settings].into_iter().chain(scope.user.and(Some(policy))).collect()
    },
    next_steps: [
        &[TRUST],
        &[
            TRUST,
            "Gemini CLI reads no rules from a project, so only `rutter connect gemini` makes it \
             ask before `rutter accept`.",
        ],
    ],
    events: Events { hooks: HOOKS, ending, ..Events::USUAL },
    history: History {
        places: |folders| vec![(ADAPTER.user_folder)(folders).join("tmp")],
        is_transcript: |name| {
            (History::USUAL.is_transcript)(name)
                || name.starts_with("session-") && name.ends_with(".json")
        },
        store: |name| match name.ends_with(".json") {
            true => Store::Document(transcript::older_chat),
            false => Store::Lines(Stream::of::<transcript::State>()),
        },
        // Older chats do not name their folder, but a file beside `chats` may.
        complete: |path, header| {
            let named =
                || std::fs::read_to_string(path.ancestors().nth(2)?.join(".project_root")).ok();
            header.folder = header.folder.take().or_else(|| Some(named()?.trim().into()));
        },
        ..History::USUAL
    },
    headless: Some(Headless {
        line: "gemini -p 'Answer the request above.' -o json --approval-mode default
            --skip-trust --allowed-mcp-server-names none --extensions none --policy no-tools.toml",
        editing: &[],
        prints_json: true,
    }),
    memories: Some("tmp"),
};

/// Its timeouts are in milliseconds.
pub(super) fn entry(line: &str, seconds: u64) -> Value {
    json!({"hooks": [{"name": "rutter", "type": "command", "command": line, "timeout": seconds * 1_000}]})
}

fn ending(payload: &Value) -> Ending {
    let response = &payload["tool_response"];
    if !response["error"].is_null() {
        Ending::Void
    } else if payload["tool_name"] == "run_shell_command" {
        transcript::shell_ending(&text_of(&response["llmContent"]))
    } else {
        Ending::worked()
    }
}

/// Two rules, because Gemini refuses a pattern with an optional group. Their priority is above its
/// settings' allowed tools (300) and below their excluded ones (400).
fn ask_policy() -> String {
    let rule = |options: &str| {
        format!(
            "[[rule]]\ntoolName = \"run_shell_command\"\ncommandRegex = '\\S*rutter {options}({})\\b'\n\
             decision = \"ask_user\"\npriority = 350\n",
            COMMANDS.join("|")
        )
    };
    format!("# {REASON}\n\n{}", ["", "--.* "].map(rule).join("\n"))
}
