//! The table of what differs between hosts.

use crate::Moment::{self, AfterTool, BeforeTool, Compact, End, Prompt, Start, Subagent};

pub(crate) struct Adapter {
    pub name: &'static str,
    pub title: &'static str,
    /// The folder of its settings, below the user's home or a project.
    pub folder: &'static str,
    /// The environment variable that moves the user's folder.
    pub folder_variable: &'static str,
    /// Where it keeps transcripts, below the user's folder.
    pub transcripts: &'static [&'static str],
    /// The files that it loads into every session.
    pub instruction_files: &'static [&'static str],
    pub hooks: &'static [Hook],
    /// The tools that write files.
    pub write_tools: &'static [&'static str],
    /// The tool with which the model reads a file before it changes it.
    pub read_tool: &'static str,
    /// The tools that run a command line, as hooks name them.
    pub shell_tools: &'static [&'static str],
}

/// Claude Code reports a command that fails with this event, in place of `PostToolUse`.
pub(crate) const FAILURE: &str = "PostToolUseFailure";

impl Adapter {
    /// The tools for which `hook` is to fire, if it is about tools.
    pub fn matcher(&self, hook: &Hook) -> Option<String> {
        let mut tools = match hook.moment {
            AfterTool if hook.event == FAILURE => self.shell_tools.to_vec(),
            AfterTool => [self.write_tools, &[self.read_tool], self.shell_tools].concat(),
            BeforeTool => [self.write_tools, self.shell_tools].concat(),
            _ => return None,
        };
        tools.dedup();
        Some(tools.join("|"))
    }

    /// What `connect` wrote after a tool while it asked only for files.
    pub fn files_matcher(&self) -> String {
        [self.write_tools, &[self.read_tool]].concat().join("|")
    }
}

/// An event that rutter understands.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Hook {
    pub event: &'static str,
    pub moment: Moment,
    /// Whether the host puts the hook's answer before the model.
    pub injects: bool,
    /// Whether `connect` asks for the event.
    pub registered: bool,
}

const fn injecting(event: &'static str, moment: Moment) -> Hook {
    Hook { event, moment, injects: true, registered: true }
}

const fn listening(event: &'static str, moment: Moment) -> Hook {
    Hook { event, moment, injects: false, registered: true }
}

const fn unregistered(event: &'static str, moment: Moment) -> Hook {
    Hook { event, moment, injects: false, registered: false }
}

pub(crate) const CLAUDE: Adapter = Adapter {
    name: "claude",
    title: "Claude Code",
    folder: ".claude",
    folder_variable: "CLAUDE_CONFIG_DIR",
    transcripts: &["projects"],
    instruction_files: &["CLAUDE.md", "CLAUDE.local.md"],
    hooks: &[
        injecting("SessionStart", Start),
        injecting("SubagentStart", Subagent),
        injecting("UserPromptSubmit", Prompt),
        injecting("PreToolUse", BeforeTool),
        injecting("PostToolUse", AfterTool),
        injecting(FAILURE, AfterTool),
        listening("PreCompact", Compact),
        listening("SessionEnd", End),
    ],
    write_tools: &["Write", "Edit", "MultiEdit", "NotebookEdit"],
    read_tool: "Read",
    shell_tools: &["Bash", "PowerShell"],
};

pub(crate) const CODEX: Adapter = Adapter {
    name: "codex",
    title: "Codex",
    folder: ".codex",
    folder_variable: "CODEX_HOME",
    transcripts: &["sessions", "archived_sessions"],
    instruction_files: &["AGENTS.md", "AGENTS.override.md"],
    hooks: &[
        injecting("SessionStart", Start),
        injecting("SubagentStart", Subagent),
        injecting("UserPromptSubmit", Prompt),
        injecting("PreToolUse", BeforeTool),
        injecting("PostToolUse", AfterTool),
        listening("PreCompact", Compact),
        listening("SessionEnd", End),
    ],
    write_tools: &["apply_patch"],
    read_tool: "Bash",
    shell_tools: &["Bash"],
};

pub(crate) const GEMINI: Adapter = Adapter {
    name: "gemini",
    title: "Gemini CLI",
    folder: ".gemini",
    folder_variable: "GEMINI_CLI_HOME",
    transcripts: &["tmp"],
    instruction_files: &["GEMINI.md"],
    hooks: &[
        injecting("SessionStart", Start),
        injecting("BeforeAgent", Prompt),
        // `BeforeTool` is left out: the client drops its context.
        injecting("AfterTool", AfterTool),
        // It fires before every model call, and compression takes nothing out of the transcript.
        unregistered("PreCompress", Compact),
        listening("SessionEnd", End),
    ],
    write_tools: &["write_file", "replace"],
    read_tool: "read_file",
    shell_tools: &["run_shell_command"],
};

pub(crate) const CURSOR: Adapter = Adapter {
    name: "cursor",
    title: "Cursor",
    folder: ".cursor",
    folder_variable: "CURSOR_CONFIG_DIR",
    transcripts: &[],
    instruction_files: &["AGENTS.md", ".cursorrules"],
    hooks: &[
        injecting("sessionStart", Start),
        injecting("beforeSubmitPrompt", Prompt),
        // Its reply must decide on permission, and one that does not may block the call.
        unregistered("preToolUse", BeforeTool),
        injecting("postToolUse", AfterTool),
        listening("preCompact", Compact),
        listening("sessionEnd", End),
    ],
    write_tools: &["Write"],
    read_tool: "Read",
    shell_tools: &["Shell"],
};
