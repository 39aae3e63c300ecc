//! `state.vscdb`, in which the editor keeps every conversation: `composerData:ID` orders the rows
//! `bubbleId:ID:BUBBLE`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use serde_json::Value;

use super::{DIALECT, ending, unpacked};
use crate::records::log::{Log, Whole, document, items, text, time_of};
use crate::records::{Ending, Header};
use crate::sqlite::{self, Database};

const USER: i64 = 1;
const AGENT: i64 = 2;

pub(super) fn sessions(database: &Database) -> rusqlite::Result<Vec<String>> {
    // `;` follows `:`, and a range can use the index.
    let query = "SELECT substr(key, 14) AS id FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'";
    Ok(database.rows(query, &[])?.iter().map(|row| text(&row["id"]).into()).collect())
}

pub(super) fn session(database: &Database, id: &str) -> rusqlite::Result<Whole> {
    let value = |key: String| {
        let mut rows = database.rows("SELECT value FROM cursorDiskKV WHERE key = ?", &[&key])?;
        Ok::<_, rusqlite::Error>(
            rows.first_mut().map(|row| row["value"].take()).unwrap_or_default(),
        )
    };
    let (composer, mut log) = (value(format!("composerData:{id}"))?, Log::new(&DIALECT));
    // Older conversations hold their bubbles themselves.
    let mut bubbles = items(&composer["conversation"]).to_vec();
    for listed in items(&composer["fullConversationHeadersOnly"]) {
        bubbles.push(value(format!("bubbleId:{id}:{}", text(&listed["bubbleId"])))?);
    }
    log.whole.header = Some(Header {
        session: id.into(),
        folder: folder_of(&composer).or_else(|| listed_folder(database, id)),
        started: time_of(&composer["createdAt"]),
        subagent: composer["subagentInfo"].is_object(),
        is_second_best: true,
        ..Header::default()
    });
    for (number, bubble) in bubbles.iter().enumerate().filter(|(_, bubble)| bubble.is_object()) {
        let time = bubble.get("createdAt").unwrap_or(&composer["createdAt"]);
        log.at(bubble["bubbleId"].as_str().map_or_else(|| number.to_string(), Into::into), time);
        match bubble["type"].as_i64() {
            Some(USER) => log.user(text(&bubble["text"])),
            Some(AGENT) => from_agent(&mut log, bubble),
            _ => log.unknown(&"bubble".into()),
        }
    }
    Ok(log.whole)
}

fn from_agent(log: &mut Log, bubble: &Value) {
    log.agent(text(&bubble["text"]));
    let call = &bubble["toolFormerData"];
    let Some(tool) = call["name"].as_str() else { return };
    let inputs = ["rawArgs", "params"].map(|key| unpacked(&call[key]));
    let input = inputs.iter().find(|input| input.as_object().is_some_and(|it| !it.is_empty()));
    let id = call["toolCallId"].as_str().unwrap_or(text(&bubble["bubbleId"]));
    log.call(id, tool, input.unwrap_or(&Value::Null));
    match text(&call["status"]) {
        _ if call["userDecision"] == "rejected" => log.result(id, Ending::Refused(None), ""),
        "completed" => log.result(id, ending(&call["result"]), ""),
        "error" | "cancelled" => log.result(id, Ending::Void, ""),
        _ => {}
    }
}

fn folder_of(composer: &Value) -> Option<PathBuf> {
    let named = composer["workspaceIdentifier"]["uri"]["fsPath"].as_str();
    named.or(composer["trackedGitRepos"][0]["repoPath"].as_str()).map(Into::into)
}

pub(super) fn folder_at(uri: &str) -> PathBuf {
    let path =
        percent_encoding::percent_decode_str(uri.trim_start_matches("file://")).decode_utf8_lossy();
    if cfg!(windows) { path.trim_start_matches('/').into() } else { path.as_ref().into() }
}

/// From the editor's list of conversations or, in older versions, from each workspace's own.
fn listed_folder(database: &Database, id: &str) -> Option<PathBuf> {
    /// Reading the lists for each conversation would take quadratic time.
    static KNOWN: Mutex<Option<(PathBuf, HashMap<String, PathBuf>)>> = Mutex::new(None);
    let listed = |database: &Database, key: &str| {
        let rows = database.rows("SELECT value FROM ItemTable WHERE key = ?", &[key])?;
        Ok(rows
            .iter()
            .flat_map(|row| items(&row["value"]["allComposers"]))
            .cloned()
            .collect::<Vec<_>>())
    };
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.take_if(|(path, _)| *path != database.path);
    let (_, folders) = known.get_or_insert_with(|| {
        let mut folders = HashMap::new();
        let storage = database.path.ancestors().nth(2).map(|user| user.join("workspaceStorage"));
        for workspace in
            storage.iter().flat_map(std::fs::read_dir).flatten().flatten().map(|it| it.path())
        {
            let about = document(&workspace.join("workspace.json")).unwrap_or_default();
            let own = sqlite::read(&workspace.join("state.vscdb"), |it| {
                listed(it, "composer.composerData")
            });
            for one in own.unwrap_or_default() {
                folders.extend(
                    about["folder"]
                        .as_str()
                        .map(|uri| (text(&one["composerId"]).into(), folder_at(uri))),
                );
            }
        }
        for one in listed(database, "composer.composerHeaders").unwrap_or_default() {
            folders.extend(folder_of(&one).map(|folder| (text(&one["composerId"]).into(), folder)));
        }
        (database.path.clone(), folders)
    });
    folders.get(id).cloned()
}
