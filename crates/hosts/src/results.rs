//! How a call to one of a host's tools ended, from what the host told the model. Hooks and
//! transcripts carry the same texts.

use crate::words;

/// Claude Code's words for a call that the user refused, and those before the reason that they typed.
const REFUSALS: &[&str] = &["The user doesn't want to ", "User rejected "];
const REASONS: &[&str] = &["the user said:", "reason for the rejection:"];
/// How the hosts' own errors begin, and their reports of an interrupt.
const HOST_ERRORS: &[&str] = &[
    "<tool_use_error>",
    "[Request interrupted",
    "Blocked: ",
    "Claude requested permissions",
    "Command was cancelled",
    "Hook PreToolUse",
    "InputValidationError",
    "Interrupted by user",
    "Permission for this",
    "Permission to use ",
    "PreToolUse:",
    "Sibling tool call errored",
    "This Bash command contains multiple operations",
    "This command requires approval",
    "aborted by user",
    "exec_command failed",
    "failed to parse function arguments",
];

/// How a tool call ended. Its text has not been redacted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    /// `failed` is what the status said, where the host gives one. Only a command's output is kept.
    Ran { output: String, failed: Option<bool> },
    /// The user refused the call, perhaps with a reason.
    Refused(Option<String>),
    /// The call was interrupted, or the host could not make it. That says nothing about the work.
    Void,
}

impl Ending {
    pub(crate) fn worked() -> Self {
        Self::Ran { output: String::new(), failed: Some(false) }
    }

    pub(crate) fn ran(output: &str, failed: Option<bool>) -> Self {
        Self::Ran { output: words::without_injections(output), failed }
    }

    /// For a tool that runs no command, whose errors are all the host's.
    pub(crate) fn without_output(self) -> Self {
        match self {
            Self::Ran { failed: Some(true), .. } => Self::Void,
            Self::Ran { .. } => Self::worked(),
            other => other,
        }
    }

    /// From the text of a result that Claude Code has marked as an error.
    pub fn of_error(text: &str) -> Self {
        let text = words::without_injections(text);
        let after_status = text.strip_prefix("Exit code ").and_then(|rest| rest.split_once('\n'));
        if REFUSALS.iter().any(|refusal| text.starts_with(refusal)) {
            let reason = REASONS.iter().find_map(|before| Some(text.split_once(before)?.1));
            // The client may add advice of its own for the model.
            let reason = reason.and_then(|reason| reason.split("\n\nNote: The user's next").next());
            Self::Refused(reason.map(str::trim).filter(|it| !it.is_empty()).map(String::from))
        } else if is_host_error(after_status.map_or(&text, |(_, rest)| rest)) {
            Self::Void
        } else {
            Self::Ran { output: text, failed: Some(true) }
        }
    }
}

pub(crate) fn is_host_error(text: &str) -> bool {
    HOST_ERRORS.iter().any(|opening| text.starts_with(opening))
}
