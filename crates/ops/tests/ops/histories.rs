//! The ways in which hosts store and copy their transcripts.

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use crate::archive::{agent, user};
use crate::device::{Device, strings};

fn titles(device: &Device) -> Vec<String> {
    let mut titles = strings(&device.run("sessions", json!({}))["sessions"], "title");
    titles.sort();
    titles
}

#[test]
fn codexs_compressed_and_archived_rollouts_are_read_and_a_broken_one_is_named() {
    let said = |words| {
        format!(
            "{}\n",
            json!({"type": "event_msg", "payload": {"type": "user_message", "message": words}})
        )
    };
    let rollout = |id, words| {
        format!("{}\n{}", json!({"type": "session_meta", "payload": {"id": id}}), said(words))
    };
    let pack = |text: String| compress_to_vec(text.as_bytes(), CompressionLevel::Fastest);
    let device = Device::with(&[]);
    let two_frames = [pack(rollout("a", "Mend the winch.")), pack(said("And the davit."))].concat();
    device.write(".codex/sessions/2026/a.jsonl.zst", two_frames);
    device.write(".codex/archived_sessions/b.jsonl", rollout("b", "Oil the rudder."));
    let whole = pack(rollout("c", "Scrub the deck."));
    device.write(".codex/sessions/2026/c.jsonl.zst", &whole[..whole.len() / 2]);
    let import = || device.run("import", json!({"host": "codex"}));
    assert!(strings(&import()["skipped"], "reason")[0].contains("zstd"));
    assert_eq!(titles(&device), ["Mend the winch.", "Oil the rudder."]);
    assert_eq!(device.find_said("davit"), ["session:a#turn=2"]);
    assert_eq!(import()["unchanged"], 2);
}

#[test]
fn geminis_older_chats_are_read_as_they_grow() {
    let device = Device::with(&[]);
    device.write(".gemini/tmp/dock/logs.json", "[]");
    device.write(".gemini/tmp/dock/.project_root", "/work/dock\n");
    let messages = ["Mend the winch.", "And the davit."]
        .map(|it| json!({"id": it, "type": "user", "content": it}));
    for length in [1, 2] {
        let chat = json!({"sessionId": "a", "projectHash": "00", "messages": messages[..length]});
        device.write(".gemini/tmp/dock/chats/session-a.json", format!("{chat:#}"));
        let reply = device.run("import", json!({"host": "gemini"}));
        assert_eq!((&reply["sessions"], &reply["skipped"]), (&json!(1), &json!([])));
    }
    let digest = device.digest("a");
    assert!(digest.contains("/work/dock") && digest.matches("## Turn").count() == 2, "{digest}");
}

/// A session of two shared turns and one of its own.
fn write_fork(device: &Device, session: &str, own: &str, more: &Value) {
    let records = [user("Load June."), agent("Loaded."), user("Use the gannet."), user(own)];
    let line = |(number, mut record): (usize, Value)| {
        let owner = if number < 3 { "shared" } else { session };
        (record["uuid"], record["sessionId"]) = (format!("{owner}{number}").into(), session.into());
        record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        format!("{record}\n")
    };
    let lines: String = records.into_iter().enumerate().map(line).collect();
    device.write(&format!("transcripts/{session}.jsonl"), lines);
}

#[test]
fn a_fork_leaves_the_copied_turns_to_its_parent_and_keeps_its_numbers() {
    let device = Device::with(&[]);
    write_fork(&device, "a-fork", "Try a puffin.", &json!({"forkedFrom": {"sessionId": "parent"}}));
    write_fork(&device, "parent", "Try a skua.", &json!({}));
    device.import();
    write_fork(&device, "unmarked", "Try a tern.", &json!({}));
    device.import();
    assert_eq!(device.find_said("gannet"), ["session:parent#turn=2"]);
    assert_eq!(device.find_said("puffin"), ["session:a-fork#turn=3"]);
    assert_eq!(titles(&device), ["Load June.", "Try a puffin.", "Try a tern."]);
}

#[test]
fn a_fork_keeps_the_copied_turns_if_no_session_of_its_project_has_them() {
    let device = Device::with(&[]);
    for name in ["api", "web"] {
        device.repo(name, Some(&format!("example.com:me/{name}")));
        let more = json!({"forkedFrom": {"sessionId": "gone"}, "cwd": device.path(name)});
        write_fork(&device, name, "Try a puffin.", &more);
    }
    device.import();
    assert_eq!(device.find_said("gannet").len(), 2);
}

#[test]
fn neither_a_fork_nor_a_killed_write_keeps_what_was_forgotten() {
    let device = Device::with(&[]);
    write_fork(&device, "parent", "Try a skua.", &json!({}));
    device.import();
    device.write(".local/share/rutter/archive/.rutter-AbCdEf", "Use the gann");
    device.run("forget", json!({"target": "session:parent"}));
    write_fork(&device, "fork", "Try a puffin.", &json!({}));
    device.import();
    assert!(!device.holds(".local", "gann") && device.digest("fork").contains("puffin"));
}
