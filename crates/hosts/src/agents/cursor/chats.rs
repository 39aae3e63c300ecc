//! `chats/HASH/ID/store.db`, in which the CLI keeps one session. Its messages are blobs of JSON, which
//! a root blob lists in protobuf.

use serde_json::Value;

use super::{DIALECT, transcript};
use crate::records::log::{Log, Whole, document, text, time_of};
use crate::records::{Header, parse};
use crate::sqlite::Database;

const MESSAGE_FIELD: u64 = 1;
const FOLDER_FIELD: u64 = 9;

fn about(database: &Database) -> rusqlite::Result<Value> {
    let hex = database.bytes("SELECT unhex(value) FROM meta WHERE key = ?", "0")?;
    Ok(parse(&hex).unwrap_or_default())
}

pub(super) fn sessions(database: &Database) -> rusqlite::Result<Vec<String>> {
    Ok(about(database)?["agentId"].as_str().map(String::from).into_iter().collect())
}

pub(super) fn session(database: &Database, id: &str) -> rusqlite::Result<Whole> {
    let blob = |id: &str| database.bytes("SELECT data FROM blobs WHERE id = ?", id);
    let (about, mut log) = (about(database)?, Log::new(&DIALECT));
    let root = blob(text(&about["latestRootBlobId"]))?;
    let fields = fields_of(&root);
    let named = fields
        .iter()
        .find(|(number, _)| *number == FOLDER_FIELD)
        .map(|(_, uri)| String::from_utf8_lossy(uri));
    let beside = document(&database.path.with_file_name("meta.json")).unwrap_or_default();
    log.whole.header = Some(Header {
        session: id.into(),
        folder: beside["cwd"]
            .as_str()
            .map(Into::into)
            .or(named.map(|uri| super::editor::folder_at(&uri))),
        started: time_of(&about["createdAt"]),
        is_second_best: true,
        ..Header::default()
    });
    let mut earlier = std::collections::HashMap::<&[u8], u32>::new();
    for (_, key) in fields.iter().filter(|(number, _)| *number == MESSAGE_FIELD) {
        let name: String = key.iter().map(|byte| format!("{byte:02x}")).collect();
        let message: Value = parse(&blob(&name)?).unwrap_or_default();
        // A blob is named by its content, which may be said twice.
        let times = earlier.entry(key).and_modify(|times| *times += 1).or_default();
        log.at(format!("{name}-{times}"), &Value::Null);
        if transcript::message(&mut log, text(&message["role"]), &message["content"]).is_err() {
            log.unknown(&message["role"]);
        }
    }
    Ok(log.whole)
}

/// The fields of a protobuf message that hold bytes, up to the first that is broken.
fn fields_of(mut rest: &[u8]) -> Vec<(u64, &[u8])> {
    fn number(rest: &mut &[u8]) -> Option<u64> {
        let bytes = rest.split_off(..=rest.iter().take(10).position(|byte| *byte < 0x80)?)?;
        Some(bytes.iter().rev().fold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f)))
    }
    let mut next = || {
        let tag = number(&mut rest)?;
        let length = match tag & 7 {
            0 => number(&mut rest).and(Some(0))?,
            1 => 8,
            2 => usize::try_from(number(&mut rest)?).ok()?,
            5 => 4,
            _ => return None,
        };
        Some((tag, rest.split_off(..length)?))
    };
    std::iter::from_fn(&mut next)
        .filter(|(tag, _)| tag & 7 == 2)
        .map(|(tag, bytes)| (tag >> 3, bytes))
        .collect()
}
