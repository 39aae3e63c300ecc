//! What a call to one of a host's tools does.

use rutter_core::text::truncate;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Host;
use crate::content::{Content, Task};

const INPUT_CHARS: usize = 2_000;
const SHELLS: [&str; 7] =
    ["Bash", "PowerShell", "Shell", "run_shell_command", "shell", "shell_command", "exec_command"];
const PRINTERS: [&str; 6] = ["cat", "sed", "nl", "head", "tail", "bat"];
const PATH_KEYS: [&str; 4] = ["file_path", "notebook_path", "absolute_path", "path"];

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

pub(crate) fn kind(tool: &str, input: &Value) -> CallKind {
    let in_background = input["run_in_background"] == true || input["is_background"] == true;
    match tool {
        _ if SHELLS.contains(&tool) && in_background => CallKind::BackgroundShell,
        _ if SHELLS.contains(&tool) => CallKind::Shell,
        "AskUserQuestion" | "ask_user" | "request_user_input" => CallKind::Question,
        "ExitPlanMode" | "exit_plan_mode" => CallKind::Plan,
        "Task" | "Agent" | "invoke_agent" | "delegate_to_agent" | "codebase_investigator" => {
            CallKind::Delegation
        }
        "TaskOutput" | "AgentOutputTool" => CallKind::TaskOutput,
        "TaskCreate" => CallKind::NewTask,
        _ => CallKind::Other,
    }
}

/// The line that a call gives to a shell.
pub(crate) fn shell_line(tool: &str, input: &Value) -> Option<String> {
    matches!(kind(tool, input), CallKind::Shell | CallKind::BackgroundShell)
        .then(|| command(&input["command"]).or_else(|| command(&input["cmd"])))?
}

/// The files that a call writes, as the model named them.
pub(crate) fn written(host: Host, tool: &str, input: &Value) -> Vec<String> {
    if !host.adapter().write_tools.contains(&tool) {
        return Vec::new();
    }
    match host {
        Host::Codex => {
            patched(input.as_str().or_else(|| first(input, &["command", "input"])).unwrap_or(""))
        }
        _ => first(input, &PATH_KEYS).map(String::from).into_iter().collect(),
    }
}

/// The files that a call may read. Codex reads through its shell, so there these are the arguments
/// of the programs that print files.
pub(crate) fn read(host: Host, tool: &str, input: &Value) -> Vec<String> {
    if tool != host.adapter().read_tool {
        return Vec::new();
    }
    let Some(line) = command(&input["command"]) else {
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
pub(crate) fn describe(host: Host, tool: &str, input: &Value) -> Vec<Content> {
    let written = written(host, tool, input);
    if !written.is_empty() {
        return written.into_iter().map(Content::Edited).collect();
    }
    let known = match tool {
        "Read" | "read_file" => first(input, &PATH_KEYS).map(|path| Content::Read(path.into())),
        "ExitPlanMode" => first(input, &["plan"]).map(|plan| Content::Plan(plan.into())),
        "TodoWrite" | "write_todos" => to_do_list(&input["todos"]),
        "update_plan" => to_do_list(&input["plan"]),
        "TaskUpdate" => first(input, &["taskId"]).map(|id| {
            let text = first(input, &["subject"]).map(String::from);
            let open = first(input, &["status"]).map(is_open);
            Content::Task(Task { id: id.into(), text, open })
        }),
        _ => shell_line(tool, input).map(Content::Command),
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

/// The files that exist after a Codex patch, and differ.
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
