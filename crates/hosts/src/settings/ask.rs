//! Rules that have a host ask the user before an agent's shell runs one of the commands that are a
//! person's to run. They stop accidents, not an agent that sets out to get around them.

use serde_json::json;

use super::SettingsError;
use super::json_file::{JsonFile, input};

/// `ui` prints a token with which its caller could accept.
pub(crate) const COMMANDS: [&str; 5] = ["accept", "trust", "forget", "undo", "ui"];
pub(crate) const REASON: &str =
    "This changes what rutter remembers or trusts, which is the user's decision.";

/// The second form is for `--json` or `--vault DIR` before the command.
fn rules(tools: &[&str]) -> impl Iterator<Item = String> {
    tools.iter().flat_map(|tool| {
        COMMANDS.into_iter().flat_map(move |command| {
            [format!("{tool}(*rutter {command}*)"), format!("{tool}(*rutter --* {command}*)")]
        })
    })
}

/// Whether a command line runs one of these commands.
pub(crate) fn is_the_users(line: &str) -> bool {
    line.split(['|', ';', '&', '\n', '(', ')', '`']).any(|part| {
        let words =
            shlex::split(part).unwrap_or_else(|| part.split_whitespace().map(Into::into).collect());
        let mut words = words.iter().skip_while(|word| !super::is_rutter(word)).skip(1);
        let mut command = words.next();
        while let Some(flag) = command.filter(|word| word.starts_with("--")) {
            command = words.nth(usize::from(flag == "--vault"));
        }
        command.is_some_and(|command| COMMANDS.contains(&command.as_str()))
    })
}

pub(super) fn add(file: &JsonFile, tools: &[&str]) -> Result<(), SettingsError> {
    let listed = file.make_array(&["permissions"], "ask")?;
    let present: Vec<_> = listed.elements().iter().filter_map(|it| it.to_serde_value()).collect();
    for rule in rules(tools).map(|rule| json!(rule)).filter(|rule| !present.contains(rule)) {
        if present.is_empty() {
            listed.ensure_multiline();
        }
        listed.append(input(&rule));
    }
    Ok(())
}

pub(super) fn remove(file: &JsonFile, tools: &[&str]) {
    let listed = file.object(&["permissions"]).and_then(|all| all.array_value("ask"));
    for rule in listed.map(|listed| listed.elements()).unwrap_or_default() {
        if rule.to_serde_value().is_some_and(|rule| rules(tools).any(|ours| rule == ours)) {
            rule.remove();
            file.prune(&["permissions", "ask"]);
        }
    }
}
