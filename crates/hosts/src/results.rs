//! How a call to one of a host's tools ended, from what the host told the model. Hooks and
//! transcripts carry the same texts.

use serde_json::Value;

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

    /// Codex gives a status only in some versions, and only in the text that the model reads.
    pub(crate) fn of_codex(text: &str) -> Self {
        if let Ok(whole) = serde_json::from_str::<Value>(text)
            && let Some(code) = whole.pointer("/metadata/exit_code").and_then(Value::as_i64)
        {
            return Self::ran(whole["output"].as_str().unwrap_or_default(), Some(code != 0));
        }
        let with_status = text.split_once("\nOutput:").and_then(|(head, body)| {
            let code = head.lines().find_map(|line| {
                line.strip_prefix("Exit code: ")
                    .or_else(|| line.strip_prefix("Process exited with code "))
            })?;
            Some(Self::ran(body, Some(code != "0")))
        });
        with_status.unwrap_or_else(|| {
            if text.len() < 200 && text.trim_end().ends_with("rejected by user") {
                Self::Refused(None)
            } else if is_host_error(text) || text.starts_with("apply_patch verification failed") {
                Self::Void
            } else {
                Self::ran(text, None)
            }
        })
    }

    /// Gemini's shell tool succeeds whatever the command's status, which it names only if it is not 0.
    pub(crate) fn of_gemini_shell(text: &str) -> Self {
        const TRAILERS: [&str; 5] = [
            "Exit Code: ",
            "Signal: ",
            "Background PIDs: ",
            "Process Group PGID: ",
            "Error: (none)",
        ];
        let text = words::without_injections(text);
        let mut rest = words::inside(&text, "untrusted_context").unwrap_or(&text).trim();
        if is_host_error(rest) {
            return Self::Void;
        }
        let mut failed = false;
        while let Some((before, last)) = rest.rsplit_once('\n')
            && TRAILERS.iter().any(|trailer| last.starts_with(trailer))
        {
            failed |=
                last.strip_prefix(TRAILERS[0]).is_some_and(|code| !["0", "(none)"].contains(&code));
            rest = before;
        }
        Self::ran(rest.strip_prefix("Output: ").unwrap_or(rest), Some(failed))
    }
}

fn is_host_error(text: &str) -> bool {
    HOST_ERRORS.iter().any(|opening| text.starts_with(opening))
}
