//! Codex CLI.

mod transcript;

use crate::adapter::{Adapter, Events, Forks, History, Store, streams};
use crate::headless::Headless;
use crate::moment::Moment::{AfterTool, BeforeTool, Compact, End, Prompt, Start, Subagent};
use crate::moment::{Hook, injecting, listening};
use crate::records::log::Dialect;
use crate::records::stream::Stream;
use crate::settings::{COMMANDS, FileFormat, Hooks, OwnFile, Part, REASON};
use crate::tools::Tools;
use crate::words::Wrapping;

/// Hooks call each of its shell tools `Bash`.
const MATCHED: Tools = Tools { write: &["apply_patch"], read: &["Bash"], shell: &["Bash"] };

const DIALECT: Dialect = Dialect {
    tools: Tools { shell: &["Bash", "shell", "shell_command", "exec_command"], ..MATCHED },
    // Its editor extension puts open files and selections before one of these two headings.
    wrapping: Wrapping {
        outer: |sent| {
            sent.split_once("## My request for Codex:").map_or(sent, |(_, request)| request)
        },
        inner: |words| {
            // A person may write the short heading too, but not below one like `# Context from my IDE setup:`.
            let first = words.lines().next().unwrap_or_default();
            let is_wrapped = first.starts_with("# ") && first.ends_with(':');
            let request = words.split_once("\n## My request:").filter(|_| is_wrapped);
            request.map_or(words, |(_, request)| request)
        },
    },
};

const HOOKS: &[Hook] = &[
    injecting("SessionStart", Start),
    injecting("SubagentStart", Subagent),
    injecting("UserPromptSubmit", Prompt),
    injecting("PreToolUse", BeforeTool),
    injecting("PostToolUse", AfterTool),
    listening("PreCompact", Compact),
    listening("SessionEnd", End),
];

const SETTINGS: &[Part] = &[Part::Hooks(Hooks::grouped(HOOKS, &MATCHED))];

pub(super) static ADAPTER: Adapter = Adapter {
    project_folder: ".codex",
    user_folder: |folders| folders.moved("CODEX_HOME", ".codex"),
    instruction_files: &["AGENTS.md", "AGENTS.override.md"],
    agent_variables: &["CODEX_THREAD_ID"],
    dialect: &DIALECT,
    settings: |scope| {
        vec![
            (scope.folder.join("hooks.json"), FileFormat::Json(SETTINGS)),
            (scope.folder.join("config.toml"), FileFormat::Toml),
            (
                scope.folder.join("rules/rutter.rules"),
                FileFormat::Own(OwnFile::script(&ask_rules())),
            ),
        ]
    },
    next_steps: [
        &["Start `codex` and approve rutter's hooks when it asks: until then it skips them \
           without a word."],
        &["Start `codex` here, trust the folder and approve rutter's hooks: until then it \
           skips them without a word."],
    ],
    events: Events {
        hooks: HOOKS,
        ending: |payload| transcript::ending(&streams(&payload["tool_response"])),
        ..Events::USUAL
    },
    history: History {
        places: |folders| {
            let folder = (ADAPTER.user_folder)(folders);
            vec![folder.join("sessions"), folder.join("archived_sessions")]
        },
        store: |_| Store::Lines(Stream::of::<transcript::State>()),
        forks: Forks::ChangeTimes,
        ..History::USUAL
    },
    headless: Some(Headless {
        line: r#"codex exec --ephemeral --skip-git-repo-check
            --sandbox read-only --color never
            -c features.hooks=false -c features.shell_tool=false -c features.view_image=false
            -c features.apps=false -c features.plugins=false -c 'web_search="disabled"'
            -c 'mcp_servers.rutter={command="rutter",enabled=false}'"#,
        editing: &[],
        prints_json: false,
    }),
    memories: None,
};

/// Codex's patterns have no wildcard, so they cannot reach past `--vault DIR`.
fn ask_rules() -> String {
    let rule = |before: &str| {
        format!(
            "prefix_rule(\n    pattern = [{before}, {COMMANDS:?}],\n    decision = \"prompt\",\n    justification = \"{REASON}\",\n)\n"
        )
    };
    [r#""rutter""#, r#""rutter", "--json""#].map(rule).join("\n")
}
