//! The table of what differs between hosts.

use crate::Moment::{self, Compact, Edited, End, Prompt, Start, Subagent};

pub(crate) struct Adapter {
    pub name: &'static str,
    pub title: &'static str,
    /// The folder of its settings, below the user's home or a project.
    pub folder: &'static str,
    /// The environment variable that moves the user's folder.
    pub folder_variable: &'static str,
    /// Where it keeps transcripts, below the user's folder.
    pub transcripts: Option<&'static str>,
    pub hooks: &'static [Hook],
    /// The tools that write files.
    pub write_tools: &'static [&'static str],
    /// The tool with which the model reads a file before it changes it.
    pub read_tool: &'static str,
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
    transcripts: Some("projects"),
    hooks: &[
        injecting("SessionStart", Start),
        injecting("SubagentStart", Subagent),
        injecting("UserPromptSubmit", Prompt),
        injecting("PostToolUse", Edited),
        listening("PreCompact", Compact),
        listening("SessionEnd", End),
    ],
    write_tools: &["Write", "Edit", "MultiEdit", "NotebookEdit"],
    read_tool: "Read",
};

pub(crate) const CODEX: Adapter = Adapter {
    name: "codex",
    title: "Codex",
    folder: ".codex",
    folder_variable: "CODEX_HOME",
    transcripts: Some("sessions"),
    hooks: CLAUDE.hooks,
    write_tools: &["apply_patch"],
    read_tool: "Bash",
};

pub(crate) const GEMINI: Adapter = Adapter {
    name: "gemini",
    title: "Gemini CLI",
    folder: ".gemini",
    folder_variable: "GEMINI_CLI_HOME",
    transcripts: Some("tmp"),
    hooks: &[
        injecting("SessionStart", Start),
        injecting("BeforeAgent", Prompt),
        injecting("AfterTool", Edited),
        // It fires before every model call, and compression takes nothing out of the transcript.
        unregistered("PreCompress", Compact),
        listening("SessionEnd", End),
    ],
    write_tools: &["write_file", "replace"],
    read_tool: "read_file",
};

pub(crate) const CURSOR: Adapter = Adapter {
    name: "cursor",
    title: "Cursor",
    folder: ".cursor",
    folder_variable: "CURSOR_CONFIG_DIR",
    transcripts: None,
    hooks: &[
        injecting("sessionStart", Start),
        // It can only block a prompt.
        unregistered("beforeSubmitPrompt", Prompt),
        injecting("postToolUse", Edited),
        listening("preCompact", Compact),
        listening("sessionEnd", End),
    ],
    write_tools: &["Write"],
    read_tool: "Read",
};
