//! `projects/FOLDER/agent-transcripts/ID/ID.jsonl`, which has no ids, no times and few results.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::DIALECT;
use crate::records::log::{Dialect, Log, Records, document, items, text};
use crate::records::{Ending, Header, Unreadable, text_of};

#[derive(Default, Clone)]
pub(super) struct Cursor;

impl Records for Cursor {
    const DIALECT: &'static Dialect = &DIALECT;

    fn read(log: &mut Log, record: &Value) -> Result<(), Unreadable> {
        if record["type"] == "turn_ended" {
            return Ok(());
        }
        let content = record["message"].get("content").ok_or(Unreadable)?;
        log.whole.header = Some(Header::default());
        message(log, text(&record["role"]), content)
    }
}

/// The CLI's store has the same messages, with other names for a call's fields.
pub(super) fn message(log: &mut Log, role: &str, content: &Value) -> Result<(), Unreadable> {
    let spoken = items(content).iter().filter(|block| block["type"] == "text").cloned();
    let said = content.as_str().map_or_else(|| text_of(&spoken.collect()), String::from);
    match role {
        "user" => log.user(&said),
        "assistant" => log.agent(said.trim_end().trim_end_matches("[REDACTED]")),
        "tool" | "system" => {}
        _ => return Err(Unreadable),
    }
    for block in items(content) {
        let field = |names: &[&str]| {
            names.iter().find_map(|name| block.get(name)).cloned().unwrap_or_default()
        };
        let id = field(&["toolCallId", "tool_use_id", "id"]);
        match text(&block["type"]) {
            "tool_use" | "tool-call" => {
                log.call(text(&id), text(&field(&["name", "toolName"])), &field(&["input", "args"]))
            }
            "tool_result" | "tool-result" => {
                let told = text_of(&field(&["result", "content"]));
                let code = told
                    .strip_prefix("Exit code: ")
                    .and_then(|it| it.lines().next()?.parse::<i64>().ok());
                log.result(text(&id), Ending::ran(&told, code.map(|code| code != 0)), &told);
            }
            _ => {}
        }
    }
    Ok(())
}

/// Only the path of such a transcript tells its session and its folder.
pub(super) fn complete(path: &Path, header: &mut Header) {
    if !header.session.is_empty() {
        return;
    }
    let is_named = |folder: &&Path, name| folder.file_name().is_some_and(|it| it == name);
    header.session = path.file_stem().unwrap_or_default().to_string_lossy().into();
    header.subagent = path.parent().is_some_and(|folder| is_named(&folder, "subagents"));
    let project =
        path.ancestors().find(|it| is_named(it, "agent-transcripts")).and_then(Path::parent);
    header.folder = project.and_then(|project| {
        let trusted = document(&project.join(".workspace-trusted")).unwrap_or_default();
        trusted["workspacePath"]
            .as_str()
            .map(Into::into)
            .or_else(|| folder_called(&project.file_name()?.to_string_lossy()))
    });
}

/// The one folder whose path is `name`, once dashes stand for all but its letters and digits.
fn folder_called(name: &str) -> Option<PathBuf> {
    fn words(name: &str) -> Vec<String> {
        name.split(|c: char| !c.is_alphanumeric())
            .filter(|it| !it.is_empty())
            .map(String::from)
            .collect()
    }
    fn search(folder: &Path, rest: &[String], found: &mut Vec<PathBuf>) {
        if rest.is_empty() {
            return found.push(folder.into());
        }
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let own = words(&entry.file_name().to_string_lossy());
            if let Some(rest) =
                rest.strip_prefix(&own[..]).filter(|_| !own.is_empty() && entry.path().is_dir())
            {
                search(&entry.path(), rest, found);
            }
        }
    }
    let (words, mut found) = (words(name), Vec::new());
    match words.split_first() {
        Some((drive, rest)) if cfg!(windows) => {
            search(Path::new(&format!("{drive}:\\")), rest, &mut found)
        }
        _ => search(Path::new("/"), &words, &mut found),
    }
    found.pop().filter(|_| found.is_empty())
}
