//! OpenCode's database. Its second version has new tables, beside which the old ones may remain.
//! Rows change in place, so a message is read only once it is finished.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::DIALECT;
use crate::records::log::{Log, Whole, items, text, time_of};
use crate::records::{Content, Ending, HOST_ERROR, Header, text_of};
use crate::sqlite::Database;

const TABLES: [&str; 2] = ["session_v2", "session"];

pub(super) fn sessions(database: &Database) -> rusqlite::Result<Vec<String>> {
    let mut ids = Vec::new();
    for table in TABLES {
        if database.has_table(table)? {
            let rows = database.rows(&format!("SELECT id FROM {table}"), &[])?;
            ids.extend(rows.iter().map(|row| text(&row["id"]).to_owned()));
        }
    }
    ids.sort();
    ids.dedup();
    Ok(ids)
}

pub(super) fn session(database: &Database, id: &str) -> rusqlite::Result<Whole> {
    let mut log = Log::new(&DIALECT);
    for table in TABLES {
        let query = format!("SELECT * FROM {table} WHERE id = ?");
        let rows =
            if database.has_table(table)? { database.rows(&query, &[id])? } else { Vec::new() };
        if let Some(row) = rows.first().filter(|_| log.whole.header.is_none()) {
            log.whole.header = Some(Header {
                session: id.into(),
                folder: row["directory"].as_str().map(Into::into),
                started: time_of(&row["time_created"]),
                subagent: row["parent_id"].is_string(),
                fork: row["fork_session_id"].is_string(),
                ..Header::default()
            });
        }
    }
    let mut messages = newer_messages(database, id)?;
    if messages.is_empty() {
        messages = older_messages(database, id)?;
    }
    let is_running =
        |last: &Value| last["role"] == "assistant" && last["time"]["completed"].is_null();
    messages.pop_if(|last| is_running(last));
    messages.iter().for_each(|one| message(&mut log, one));
    Ok(log.whole)
}

/// Each message with its `role`, and its parts as `content`.
fn newer_messages(database: &Database, id: &str) -> rusqlite::Result<Vec<Value>> {
    if !database.has_table("session_message")? {
        return Ok(Vec::new());
    }
    let mut apart = parts(database, "session_part", "ordinal", id)?;
    let query = "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq";
    let mut rows = database.rows(query, &[id])?;
    // The first version has this table too, for a few notices.
    if rows.iter().all(|row| row["type"] != "user") {
        rows.clear();
    }
    let message = |row: &Value| {
        let data = &row["data"];
        let typed = data["text"].as_str().map(|text| json!([{"type": "text", "text": text}]));
        let content = apart
            .remove(text(&row["id"]))
            .map(Value::from)
            .or(typed)
            .unwrap_or_else(|| data["content"].clone());
        json!({"role": row["type"], "time": data["time"], "error": data["error"], "content": content})
    };
    Ok(rows.iter().map(message).collect())
}

fn older_messages(database: &Database, id: &str) -> rusqlite::Result<Vec<Value>> {
    if !database.has_table("message")? {
        return Ok(Vec::new());
    }
    let mut parts = parts(database, "part", "id", id)?;
    let query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id";
    let message = |row: &Value| {
        let data = &row["data"];
        // The model's summary of the session is no answer to the user.
        let content = parts.remove(text(&row["id"])).filter(|_| data["summary"] != true);
        json!({"role": data["role"], "time": data["time"], "error": data["error"], "content": content})
    };
    Ok(database.rows(query, &[id])?.iter().map(message).collect())
}

/// By the id of their message.
fn parts(
    database: &Database,
    table: &str,
    order: &str,
    id: &str,
) -> rusqlite::Result<HashMap<String, Vec<Value>>> {
    let mut parts = HashMap::<_, Vec<_>>::new();
    if database.has_table(table)? {
        let query =
            format!("SELECT message_id, data FROM {table} WHERE session_id = ? ORDER BY {order}");
        for mut row in database.rows(&query, &[id])? {
            parts.entry(text(&row["message_id"]).to_owned()).or_default().push(row["data"].take());
        }
    }
    Ok(parts)
}

#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "agent", "agent-switched", "file", "idle", "location-switched", "model-switched", "patch", "reasoning", "retry",
    "shell", "skill", "snapshot", "step-finish", "step-start", "subtask", "synthetic", "system",
];

fn message(log: &mut Log, message: &Value) {
    let (role, created, parts) =
        (text(&message["role"]), &message["time"]["created"], items(&message["content"]));
    // A fork's copy has new ids, and the same times.
    log.at(format!("{role}{created}"), created);
    let is_said = |part: &&Value| {
        part["type"] == "text" && part["synthetic"] != true && part["ignored"] != true
    };
    match role {
        "user" if parts.iter().any(|part| part["type"] == "compaction") => {
            log.add(Content::Compacted)
        }
        "compaction" => log.add(Content::Compacted),
        "user" => log.user(&text_of(&parts.iter().filter(is_said).cloned().collect())),
        "assistant" => {
            for part in parts {
                match text(&part["type"]) {
                    "text" => log.agent(text(&part["text"])),
                    "tool" => call(log, part),
                    kind if BOOKKEEPING.contains(&kind) => {}
                    _ => log.unknown(&part["type"]),
                }
            }
            log.add(message["error"].is_object().then_some(HOST_ERROR));
        }
        kind if BOOKKEEPING.contains(&kind) => {}
        _ => log.unknown(&message["role"]),
    }
}

fn call(log: &mut Log, part: &Value) {
    let either = |old: &str, new: &str| part[old].as_str().unwrap_or(text(&part[new]));
    let (id, state) = (either("callID", "id"), &part["state"]);
    log.call(id, either("tool", "name"), &state["input"]);
    let told =
        text_of(state.get("output").filter(|it| it.is_string()).unwrap_or(&state["content"]));
    let error = state["error"].as_str().unwrap_or(text(&state["error"]["message"]));
    let ending = match text(&state["status"]) {
        "completed" => Ending::ran(&told, state["metadata"]["exit"].as_i64().map(|code| code != 0)),
        _ if error.contains("user rejected") => Ending::Refused(
            error.split_once("following feedback: ").map(|(_, reason)| reason.into()),
        ),
        _ => Ending::Void,
    };
    log.result(id, ending, &told);
}
