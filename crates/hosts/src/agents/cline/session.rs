//! The sessions of Cline's CLI: `ID.messages.json`, with its folder named in `ID.json` beside it.

use std::io;
use std::path::Path;

use serde_json::{Value, json};

use super::DIALECT;
use crate::records::log::{Log, Whole, document, items, text, time_of};
use crate::records::{Content, Ending, Header, text_of};

pub(super) fn read(path: &Path) -> io::Result<Whole> {
    let (whole, mut log) = (document(path)?, Log::new(&DIALECT));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let session =
        whole["sessionId"].as_str().or(name.strip_suffix(".messages.json")).unwrap_or_default();
    let about =
        document(&path.with_file_name(name.replace(".messages.json", ".json"))).unwrap_or_default();
    let messages = items(&whole["messages"]);
    log.whole.header =
        messages.first().filter(|first| first["role"].is_string()).map(|first| Header {
            session: session.into(),
            folder: about["cwd"].as_str().map(Into::into),
            started: time_of(&first["ts"]),
            subagent: whole["agent"].as_str().is_some_and(|agent| agent != "lead"),
            ..Header::default()
        });
    for (number, message) in messages.iter().enumerate() {
        log.at(
            message["id"].as_str().map_or_else(|| format!("{session}-{number}"), Into::into),
            &message["ts"],
        );
        let said = text_of(&message["content"]);
        match text(&message["role"]) {
            _ if text(&message["metadata"]["kind"]).contains("compaction") => {
                log.add(Content::Compacted)
            }
            "user" if message["metadata"]["displayRole"] == "system" => {}
            "user" => log.user(&said),
            "assistant" => log.agent(&said),
            _ => log.unknown(&message["role"]),
        }
        for block in items(&message["content"]) {
            match text(&block["type"]) {
                "tool_use" => calls(&mut log, block),
                "tool_result" => results(&mut log, block),
                "text" | "thinking" | "redacted_thinking" | "image" | "file" => {}
                _ => log.unknown(&block["type"]),
            }
        }
    }
    Ok(log.whole)
}

/// One call may run several commands, or read several files.
fn calls(log: &mut Log, block: &Value) {
    let (id, tool, input) = (text(&block["id"]), text(&block["name"]), &block["input"]);
    let field = if input.get("commands").is_some() { "command" } else { "path" };
    let listed = ["commands", "files", "file_paths"].into_iter().find_map(|key| input.get(key));
    let all = listed.map(|list| list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice));
    for (number, one) in all.unwrap_or(std::slice::from_ref(input)).iter().enumerate() {
        let one = if all.is_some() && one.is_string() { json!({field: one}) } else { one.clone() };
        log.call(&format!("{id}/{number}"), tool, &one);
    }
}

fn results(log: &mut Log, block: &Value) {
    let content = &block["content"];
    let parsed = content.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let content = parsed.as_ref().unwrap_or(content);
    for (number, one) in
        content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice).iter().enumerate()
    {
        let told = one["result"].as_str().map_or_else(|| text_of(one), String::from);
        let ending = match one["success"].as_bool() {
            _ if block["is_error"] == true => Ending::Void,
            success => {
                Ending::ran(&told.replacen("[stderr]\n", "", 1), success.map(|worked| !worked))
            }
        };
        log.result(&format!("{}/{number}", text(&block["tool_use_id"])), ending, &told);
    }
}
