//! Tells a human's words from what a host, or rutter itself, puts in the user's turn.

/// Tags around injected text: rutter's own, and those that hosts wrap it in.
const INJECTED: &[&str] =
    &["rutter-memory", "hook_context", "system-reminder", "qwen:user-prompt-submit-context"];

const PLUMBING: &[&str] = &[
    "bash-input",
    "bash-stderr",
    "bash-stdout",
    "command-message",
    "command-name",
    "environment_context",
    "environment_details",
    "ide_diagnostics",
    "ide_opened_file",
    "ide_selection",
    "local-command-caveat",
    "local-command-stderr",
    "local-command-stdout",
    "session_context",
    "subagent_notification",
    "teammate-message",
    "turn_aborted",
    "user-prompt-submit-hook",
    "user_instructions",
];

/// A turn that opens with one of these is the host's from end to end.
const HOST_TURNS: &[&str] = &["<task-notification>", "[Request interrupted by user"];

/// Openings of host turns that still count as turns, so that stored turn numbers stay valid.
const NOTICES: &[&str] = &[
    "<hook_prompt",
    "[SYSTEM NOTIFICATION",
    "Another language model started to solve this problem",
    "Operation stopped by hook:",
    "This session is being continued from a previous conversation",
];

/// How to take off what one host puts around a prompt.
pub(crate) struct Wrapping {
    /// Before the tags that all hosts use are taken out.
    pub outer: fn(&str) -> &str,
    /// After that.
    pub inner: fn(&str) -> &str,
}

impl Wrapping {
    pub const NONE: Self = Self { outer: |sent| sent, inner: |words| words };
}

/// What stands in the user's place in a conversation.
pub(crate) enum Turn {
    Human(String),
    /// The host's words, which begin a turn all the same.
    Notice,
}

/// `None` for what begins no turn.
pub(crate) fn turn(wrapping: &Wrapping, sent: &str) -> Option<Turn> {
    let words = without_plumbing((wrapping.outer)(sent))?;
    let words = (wrapping.inner)(&words).trim();
    Some(if words.is_empty() || is_notice(words) {
        Turn::Notice
    } else {
        Turn::Human(words.into())
    })
}

fn is_notice(words: &str) -> bool {
    let first = words.lines().next().unwrap_or_default();
    let is_feedback = first.split_once(" hook ").is_some_and(|(event, rest)| {
        let is_event =
            ["Stop", "SubagentStop", "TaskCompleted", "TeammateIdle", "UserPromptSubmit"]
                .contains(&event)
                || event.starts_with("PreToolUse")
                || event.starts_with("PostToolUse");
        is_event && rest.starts_with("feedback:")
    });
    let is_heading = first.starts_with('[') && first.ends_with(']');
    is_feedback
        || NOTICES.iter().any(|opening| words.starts_with(opening))
        || is_heading && words.contains("\n<task-notification>")
}

fn without_plumbing(turn: &str) -> Option<String> {
    let turn = without_injections(turn);
    if HOST_TURNS.iter().any(|opening| turn.starts_with(opening)) {
        return None;
    }
    let is_command = turn.starts_with("<command-");
    let turn = if is_command { inside(&turn, "command-args")? } else { &turn };
    let words = without(turn, PLUMBING);
    (!words.is_empty()).then_some(words)
}

/// The human's part of a prompt as a hook gets it: a slash command counts for its arguments alone.
pub(crate) fn typed(wrapping: &Wrapping, prompt: &str) -> Option<String> {
    let Turn::Human(words) = turn(wrapping, prompt)? else { return None };
    let (first, rest) = words.split_once(char::is_whitespace).unwrap_or((&words, ""));
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
    };
    if first.strip_prefix('/').is_some_and(is_name) { without_plumbing(rest) } else { Some(words) }
}

pub(crate) fn without_injections(text: &str) -> String {
    without(text, INJECTED)
}

/// The text of the first element called `tag`.
pub(crate) fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}

/// `text` without the elements called `tags`, trimmed. A tag that is never closed is someone
/// talking about it, unless it has a line to itself, as in an injection that was cut short.
fn without(text: &str, tags: &[&str]) -> String {
    let mut kept = String::new();
    let mut unclosed = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('<') {
        kept.push_str(before);
        let element = tags.iter().find_map(|tag| {
            Some((tag, after.strip_prefix(tag).filter(|body| body.starts_with(['>', ' ']))?))
        });
        if let Some((tag, body)) = element {
            if !unclosed.contains(&tag) {
                if let Some((_, beyond)) = body.split_once(&format!("</{tag}>")) {
                    rest = beyond;
                    continue;
                }
                // Looking again at each mention would take quadratic time.
                unclosed.push(tag);
            }
            if (kept.is_empty() || kept.ends_with('\n')) && body.starts_with(">\n") {
                return kept.trim().to_owned();
            }
        }
        kept.push('<');
        rest = after;
    }
    (kept + rest).trim().to_owned()
}

/// The text of a message's content: a string, or parts of which some have `text`.
pub(crate) fn text_of(content: &serde_json::Value) -> String {
    match content.as_array() {
        Some(parts) => {
            let texts = parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str()));
            texts.collect::<Vec<_>>().join("\n")
        }
        None => content.as_str().or(content["text"].as_str()).unwrap_or_default().to_owned(),
    }
}
