//! What a call to one of a host's tools does.

use rutter_core::text::truncate;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::content::{Content, Task};

const INPUT_CHARS: usize = 2_000;

const PRINTERS: [&str; 6] = ["cat", "sed", "nl", "head", "tail", "bat"];
#[rustfmt::skip]
const PATH_KEYS: [&str; 8] = [
    "file_path", "notebook_path", "absolute_path", "path", "filePath", "target_file", "targetFile", "relativeWorkspacePath",
];

/// What a host calls its tools.
pub(crate) struct Tools {
    pub write: &'static [&'static str],
    /// Those with which the model reads a file before it changes it.
    pub read: &'static [&'static str],
    /// Those that run a command line.
    pub shell: &'static [&'static str],
}

/// The sort of tool that was called, which decides how its result is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum CallKind {
    Shell,
    /// The result says only that the command has started.
    BackgroundShell,
    Question,
    Plan,
    Delegation,
    /// Asks for what a background task has given.
    TaskOutput,
    NewTask,
    Other,
}

/// Hosts have taken the other tools' names from each other, and spell them in several ways.
fn plain(tool: &str) -> String {
    tool.to_ascii_lowercase().replace('_', "")
}

pub(crate) fn kind(tools: &Tools, tool: &str, input: &Value) -> CallKind {
    let in_background = input["run_in_background"] == true || input["is_background"] == true;
    match &*plain(tool) {
        _ if tools.shell.contains(&tool) && in_background => CallKind::BackgroundShell,
        _ if tools.shell.contains(&tool) => CallKind::Shell,
        "askuserquestion" | "askuser" | "requestuserinput" | "question" => CallKind::Question,
        "exitplanmode" => CallKind::Plan,
        "task"
        | "agent"
        | "subagent"
        | "invokeagent"
        | "delegatetoagent"
        | "codebaseinvestigator" => CallKind::Delegation,
        "taskoutput" | "agentoutputtool" => CallKind::TaskOutput,
        "taskcreate" => CallKind::NewTask,
        _ => CallKind::Other,
    }
}

/// The line that a call gives to a shell.
pub(crate) fn shell_line(tools: &Tools, tool: &str, input: &Value) -> Option<String> {
    matches!(kind(tools, tool, input), CallKind::Shell | CallKind::BackgroundShell)
        .then(|| command(&input["command"]).or_else(|| command(&input["cmd"])))?
}

/// The files that a call writes, as the model named them.
pub(crate) fn written(tools: &Tools, tool: &str, input: &Value) -> Vec<String> {
    if !tools.write.contains(&tool) {
        return Vec::new();
    }
    let patch =
        || input.as_str().or_else(|| first(input, &["command", "input", "patchText", "patch"]));
    first(input, &PATH_KEYS)
        .map_or_else(|| patched(patch().unwrap_or("")), |path| vec![path.into()])
}

/// The files that a call may read. Codex reads through its shell, so there these are the arguments
/// of the programs that print files.
pub(crate) fn read(tools: &Tools, tool: &str, input: &Value) -> Vec<String> {
    if !tools.read.contains(&tool) {
        return Vec::new();
    }
    let Some(line) = shell_line(tools, tool, input) else {
        return first(input, &PATH_KEYS).map(String::from).into_iter().collect();
    };
    let commands = line.split(['|', ';', '&', '\n']).filter_map(shlex::split);
    let printing = commands
        .filter(|words| words.first().is_some_and(|program| PRINTERS.contains(&program.as_str())));
    printing
        .flat_map(|words| words.into_iter().skip(1))
        .filter(|word| !word.starts_with('-'))
        .collect()
}

/// A call as a transcript's entries.
pub(crate) fn describe(tools: &Tools, tool: &str, input: &Value) -> Vec<Content> {
    let written = written(tools, tool, input);
    if !written.is_empty() {
        return written.into_iter().map(Content::Edited).collect();
    }
    let known = match &*plain(tool) {
        _ if tools.read.contains(&tool) && !tools.shell.contains(&tool) => {
            first(input, &PATH_KEYS).map(|path| Content::Read(path.into()))
        }
        "exitplanmode" => first(input, &["plan"]).map(|plan| Content::Plan(plan.into())),
        "todowrite" | "writetodos" => to_do_list(&input["todos"]),
        "updateplan" => to_do_list(&input["plan"]),
        "taskupdate" => first(input, &["taskId"]).map(|id| {
            let text = first(input, &["subject"]).map(String::from);
            let open = first(input, &["status"]).map(is_open);
            Content::Task(Task { id: id.into(), text, open })
        }),
        _ => shell_line(tools, tool, input).map(Content::Command),
    };
    vec![known.unwrap_or_else(|| other(tool, input))]
}

fn to_do_list(items: &Value) -> Option<Content> {
    let open = items.as_array()?.iter().filter(|item| first(item, &["status"]).is_none_or(is_open));
    let texts = open.filter_map(|item| first(item, &["content", "description", "step"]));
    Some(Content::ToDo(texts.map(String::from).collect()))
}

fn is_open(status: &str) -> bool {
    !["completed", "cancelled", "deleted"].contains(&status)
}

pub(crate) fn other(tool: &str, input: &Value) -> Content {
    Content::Tool { name: tool.into(), input: truncate(&input.to_string(), INPUT_CHARS).into() }
}

/// A command line, given as text or as arguments. A shell that only wraps it is left out.
pub(crate) fn command(value: &Value) -> Option<String> {
    let Some(arguments) = value.as_array() else { return value.as_str().map(String::from) };
    let arguments: Vec<&str> = arguments.iter().filter_map(Value::as_str).collect();
    match arguments[..] {
        [] => None,
        [_, "-c" | "-lc" | "-Command", line] => Some(line.into()),
        _ => shlex::try_join(arguments).ok(),
    }
}

fn first<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| input.get(key)?.as_str().filter(|text| !text.is_empty()))
}

/// The files that exist after a patch, and differ.
fn patched(patch: &str) -> Vec<String> {
    let mut files = Vec::new();
    for (action, path) in
        patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(':'))
    {
        match action {
            "Add File" | "Update File" => {}
            "Move to" => drop(files.pop()),
            _ => continue,
        }
        files.push(path.trim().to_owned());
    }
    files
}
