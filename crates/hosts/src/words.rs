//! Tells a human's words from what a host, or rutter itself, puts in the user's turn.

/// Everything that rutter injects is inside the first, which Gemini puts inside the second.
const INJECTED: &[&str] = &["rutter-memory", "hook_context", "system-reminder"];

const PLUMBING: &[&str] = &[
    "bash-input",
    "bash-stderr",
    "bash-stdout",
    "command-message",
    "command-name",
    "environment_context",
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

/// The human's part of a user turn, if it has one.
pub(crate) fn human(turn: &str) -> Option<String> {
    let turn = without_injections(turn);
    if HOST_TURNS.iter().any(|opening| turn.starts_with(opening)) {
        return None;
    }
    let is_command = turn.starts_with("<command-");
    let turn = if is_command { inside(&turn, "command-args")? } else { &turn };
    let words = without(turn, PLUMBING);
    (!words.is_empty()).then_some(words)
}

/// As [`human`], for a prompt as it was typed: a slash command counts for its arguments alone.
pub(crate) fn typed(prompt: &str) -> Option<String> {
    let words = human(prompt)?;
    let (first, rest) = words.split_once(char::is_whitespace).unwrap_or((&words, ""));
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
    };
    if first.strip_prefix('/').is_some_and(is_name) { human(rest) } else { Some(words) }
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
