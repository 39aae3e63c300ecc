//! Rules that have a host ask the user before an agent's shell runs one of the commands that are a
//! person's to run. They stop accidents, not an agent that sets out to get around them.

use serde_json::json;

use super::SettingsError;
use super::json_file::{JsonFile, input};

/// `ui` prints a token with which its caller could accept.
const COMMANDS: [&str; 5] = ["accept", "trust", "forget", "undo", "ui"];
const REASON: &str = "This changes what rutter remembers or trusts, which is the user's decision.";

/// The second form is for `--json` or `--vault DIR` before the command.
fn claude_rules() -> impl Iterator<Item = String> {
    COMMANDS.into_iter().flat_map(|command| {
        [format!("Bash(*rutter {command}*)"), format!("Bash(*rutter --* {command}*)")]
    })
}

pub(super) fn add(file: &JsonFile) -> Result<(), SettingsError> {
    let rules = file.make_array(&["permissions"], "ask")?;
    let present: Vec<_> = rules.elements().iter().filter_map(|it| it.to_serde_value()).collect();
    for rule in claude_rules().map(|rule| json!(rule)).filter(|rule| !present.contains(rule)) {
        if present.is_empty() {
            rules.ensure_multiline();
        }
        rules.append(input(&rule));
    }
    Ok(())
}

pub(super) fn remove(file: &JsonFile) {
    let rules = file.object(&["permissions"]).and_then(|all| all.array_value("ask"));
    for rule in rules.map(|rules| rules.elements()).unwrap_or_default() {
        if rule.to_serde_value().is_some_and(|rule| claude_rules().any(|ours| rule == ours)) {
            rule.remove();
            file.prune(&["permissions", "ask"]);
        }
    }
}

/// Codex's patterns have no wildcard, so they cannot reach past `--vault DIR`.
pub(super) fn codex_rules() -> String {
    let rule = |before: &str| {
        format!(
            "prefix_rule(\n    pattern = [{before}, {COMMANDS:?}],\n    decision = \"prompt\",\n    justification = \"{REASON}\",\n)\n"
        )
    };
    [r#""rutter""#, r#""rutter", "--json""#].map(rule).join("\n")
}

/// Two rules, because Gemini refuses a pattern with an optional group. Their priority is above its
/// settings' allowed tools (300) and below their excluded ones (400).
pub(super) fn gemini_policy() -> String {
    let rule = |options: &str| {
        format!(
            "[[rule]]\ntoolName = \"run_shell_command\"\ncommandRegex = '\\S*rutter {options}({})\\b'\n\
             decision = \"ask_user\"\npriority = 350\n",
            COMMANDS.join("|")
        )
    };
    format!("# {REASON}\n\n{}", ["", "--.* "].map(rule).join("\n"))
}
