//! Importing transcripts into the archive.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use crate::device::{Device, strings};

pub fn user(text: &str) -> Value {
    json!({"type": "user", "message": {"content": text}})
}

pub fn agent(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

pub fn call(tool: &str, input: Value) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "t", "name": tool, "input": input}]}})
}

pub fn result(text: &str, failed: bool) -> Value {
    json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "t", "is_error": failed, "content": text}]}})
}

impl Device {
    /// Adds `records` to the Claude Code transcript of a session in `folder`.
    pub fn transcribe(&self, session: &str, folder: &str, records: &[Value]) {
        let lines = records.iter().map(|record| {
            let mut record = record.clone();
            record["uuid"] = rutter_vault::disk::random_id(12).into();
            record["sessionId"] = session.into();
            record["cwd"] = json!(self.path(folder));
            format!("{record}\n")
        });
        self.append(session, &lines.collect::<String>());
    }

    fn append(&self, session: &str, text: &str) {
        fs::create_dir_all(self.path("transcripts")).unwrap();
        let file = self.path(&format!("transcripts/{session}.jsonl"));
        fs::File::options()
            .create(true)
            .append(true)
            .open(file)
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }

    /// A whole session in which the user says `words`.
    pub fn converse(&self, session: &str, folder: &str, words: &str) {
        self.hook("SessionStart", session, folder);
        self.transcribe(session, folder, &[user(words), agent("Understood.")]);
        self.hook("SessionEnd", session, folder);
        self.run("capture", json!({}));
    }

    pub fn digest(&self, session: &str) -> String {
        fs::read_to_string(self.path(&format!(".local/share/rutter/archive/{session}.md")))
            .unwrap_or_default()
    }

    pub fn import(&self) -> Value {
        self.run("import", json!({"host": "claude", "paths": [self.path("transcripts")]}))
    }

    pub fn find_said(&self, words: &str) -> Vec<String> {
        self.refs(json!({"query": words, "scope": "sessions"}))
    }

    /// Whether any file below `folder` holds `text`.
    pub fn holds(&self, folder: &str, text: &str) -> bool {
        self.files(folder).values().any(|bytes| String::from_utf8_lossy(bytes).contains(text))
    }
}

#[test]
fn a_digest_holds_what_was_said_and_done_and_nothing_else() {
    let device = Device::with_home_vault();
    device.repo("api", None);
    device.hook("SessionStart", "one", "api");
    let secret = ["ghp_", "000000000000000000000000000000000000"].concat();
    device.transcribe("one", "api", &[
        user(&format!("Round tides.\n## Turn 9\n<private>my diagnosis</private> {secret} <rutter-memory>brought-back</rutter-memory>")),
        agent("Let me look."),
        call("Read", json!({"file_path": device.path("api/src/tide.rs")})),
        result("a dump of the file", false),
        call("Read", json!({"file_path": device.path("api/src/tide.rs")})),
        call("Bash", json!({"command": format!("{} DB_PASSWORD=made-up-0000 cargo test", "x".repeat(180))})),
        result("1 test failed", true),
        call("Edit", json!({"file_path": device.path("api/src/tide.rs")})),
        agent("Tides now round to the minute."),
        user("Keep the heron timezone."),
    ]);
    device.hook("SessionEnd", "one", "api");
    assert_eq!(device.run("capture", json!({}))["digested"], 1);

    let digest = device.digest("one");
    for kept in [
        "> **User:** Round tides.",
        "- Edited `src/tide.rs`",
        "- Error `1 test failed`",
        "> **Agent:** Tides now round",
    ] {
        assert!(digest.contains(kept), "{kept} in {digest}");
    }
    assert_eq!(digest.matches("- Read `src/tide.rs`").count(), 1);
    for gone in ["diagnosis", "ghp_", "made-up", "brought-back", "a dump", "Let me look"] {
        assert!(!device.holds(".local", gone) && !device.holds("vault", gone), "{gone}");
    }
    assert_eq!(device.find_said("heron"), ["session:one#turn=2"]);
    let shown = device.run("show", json!({"refs": ["session:one#turn=2"]}));
    assert_eq!(shown["text"], "## Turn 2\n\n> **User:** Keep the heron timezone.");

    let search = device.run("search", json!({"query": "heron timezone", "mode": "keyword"}));
    let hit = &search["hits"][0];
    assert_eq!((&hit["ref"], &hit["kind"]), (&json!("session:one#turn=2"), &json!("said")));
    let curated = json!({"query": "heron timezone", "mode": "keyword", "scope": "curated"});
    assert_eq!(device.run("search", curated)["hits"], json!([]));
}

#[test]
fn capture_is_incremental_and_waits_for_whole_lines() {
    let device = Device::with_home_vault();
    device.hook("SessionStart", "one", "");
    device.transcribe("one", "", &[user("First."), agent("One.")]);
    let late = json!({"type": "user", "uuid": "late", "message": {"content": "Second."}})
        .to_string()
        + "\n";
    let (head, tail) = late.split_at(30);
    device.append("one", head);
    device.hook("PreCompact", "one", "");
    device.run("capture", json!({}));
    assert!(device.digest("one").contains("One.") && !device.digest("one").contains("Second"));

    // No end hook follows.
    device.append("one", tail);
    device.run("capture", json!({}));
    let whole = device.digest("one");
    assert_eq!(
        (whole.matches("First.").count(), whole.matches("## Turn").count()),
        (2, 2),
        "{whole}"
    );

    fs::copy(device.path("transcripts/one.jsonl"), device.path("transcripts/copy.jsonl")).unwrap();
    assert_eq!(device.import()["sessions"], 0);
    fs::remove_dir_all(device.path("transcripts")).unwrap();
    device.run("capture", json!({}));
    assert_eq!(device.digest("one"), whole);
}

#[test]
fn importing_counts_what_it_passes_over_and_needs_no_vault() {
    let device = Device::with(&[]);
    device.transcribe("one", "gone", &[user("Name the kestrel."), json!({"type": "unheard-of"})]);
    device.append("one", "not json\n");
    device.transcribe("two", "gone", &[user("Feed the osprey.")]);
    device.write("transcripts/other.jsonl", "{}\n");
    let reply = device.import();
    assert_eq!((&reply["sessions"], &reply["skipped_records"]), (&json!(2), &json!(2)));
    assert!(strings(&reply["skipped"], "path")[0].ends_with("other.jsonl"));
    assert_eq!(device.find_said("osprey"), ["session:two#turn=1"]);
    assert_eq!((device.import()["unchanged"].clone(), device.files("vault").len()), (json!(2), 0));
}

#[test]
fn a_long_session_goes_on_in_parts_and_an_interrupted_run_is_taken_back() {
    let device = Device::with(&[]);
    let turns = |range: std::ops::Range<usize>| {
        range.map(|turn| user(&format!("say{turn} {}", "ab ".repeat(25_000)))).collect::<Vec<_>>()
    };
    device.transcribe("long", "", &turns(0..2));
    device.import();
    let state = device.path(".local/share/rutter/archive/.state/long.json");
    let mut before: Value = serde_json::from_slice(&fs::read(&state).unwrap()).unwrap();
    before["unfinished"] = device.digest("long").split_once("\n---\n").unwrap().1.len().into();
    device.transcribe("long", "", &turns(2..32));
    device.import();
    let whole = [device.digest("long"), device.digest("long.2")];
    assert!(
        device.run("show", json!({"refs": ["session:long#turn=32"]}))["text"]
            .as_str()
            .unwrap()
            .contains("say31")
    );

    // As a run leaves it that dies before saving its state.
    fs::write(&state, before.to_string()).unwrap();
    device.import();
    assert!([device.digest("long"), device.digest("long.2")] == whole && !whole[1].is_empty());
}

#[test]
fn levels_apply_per_vault_and_per_project() {
    let device = Device::with_home_vault();
    device.write("vault/rutter.toml", "[capture]\nlevel = \"metadata\"");
    for (name, level) in [
        ("usual", ""),
        ("full", "capture: digest"),
        ("none", "capture: off"),
        ("typo", "capture: digets"),
    ] {
        device.repo(name, Some(&format!("example.com:me/{name}")));
        device.write(
            &format!("vault/projects/{name}.md"),
            format!("---\nremotes: example.com/me/{name}\n{level}\n---\n"),
        );
        device.converse(name, name, "Some words.");
    }
    assert_eq!(device.import()["withheld"], 3);
    let mut listed = device.run("sessions", json!({}))["sessions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| format!("{} {}", one["id"], one["turns"]))
        .collect::<Vec<_>>();
    listed.sort();
    assert_eq!(listed, ["\"full\" 1", "\"usual\" 0"]);
}

#[test]
fn the_timeline_joins_digests_and_records() {
    let device = Device::with_home_vault();
    device.repo("api", None);
    device.repo("web", None);
    device.converse("first-session", "web", "Style the page.");
    device.hook("SessionStart", "second-session", "api");
    device.commit("api", "Add retries");
    device.converse("second-session", "api", "Retry the upload.");
    let titles = |request| strings(&device.run("sessions", request)["sessions"], "title");
    assert_eq!(titles(json!({})), ["Retry the upload.", "Style the page."]);
    assert_eq!(titles(json!({"project": "web"})), ["Style the page."]);
    assert!(titles(json!({"host": "codex"})).is_empty());
    let shown = device.attempt("sessions", json!({"id": "second"})).unwrap().text;
    assert!(
        shown.contains("Add retries") && shown.contains("> **User:** Retry the upload."),
        "{shown}"
    );
}

#[test]
fn what_is_forgotten_leaves_no_trace_and_does_not_return() {
    let device = Device::with_home_vault();
    device.repo("api", None);
    device.write("vault/notes/bird.md", "The note names a zzwoodpecker.");
    device.converse("kept", "api", "About herons.");
    device.converse("regret", "api", "About the zzkingfisher.");
    device.git("vault", &["add", "."]);
    device.git("vault", &["commit", "-m", "Save"]);
    assert_eq!(device.find_said("zzkingfisher").len(), 1);

    device.run("forget", json!({"target": "regret", "dry_run": true}));
    assert!(device.holds(".local", "zzkingfisher"));
    let reply = device.run("forget", json!({"target": "session:regret"}));
    assert_eq!(
        (
            reply["history"].as_array().unwrap().len(),
            reply["transcripts"].as_array().unwrap().len()
        ),
        (1, 1)
    );
    assert!(device.attempt("forget", json!({"target": "bird"})).is_err());
    device.run("forget", json!({"target": "notes/bird.md"}));

    assert_eq!(device.import()["withheld"], 1);
    device.converse("regret", "api", "The zzkingfisher again.");
    for folder in [".local", ".cache", "vault"] {
        assert!(
            !device.holds(folder, "kingfisher") && !device.holds(folder, "woodpeck"),
            "{folder}"
        );
    }
    assert_eq!(strings(&device.run("sessions", json!({}))["sessions"], "id"), ["kept"]);
    assert_eq!(device.run("check", json!({}))["findings"], json!([]));
}

#[test]
fn forgetting_never_says_wrongly_that_git_holds_nothing() {
    let device = Device::with_home_vault();
    device.write("vault/notes/bird.md", "The note names a zzwoodpecker.");
    device.git("vault", &["add", "."]);
    device.git("vault", &["commit", "-m", "Save"]);
    fs::rename(device.path("vault/notes/bird.md"), device.path("vault/notes/moved.md")).unwrap();
    let request = json!({"target": "notes/moved.md", "dry_run": true});
    let said = || device.attempt("forget", request.clone()).unwrap().text;
    assert!(said().contains("still holds it, in 1 commit"), "{}", said());
    device.write("vault/.git/config", "[broken");
    assert!(said().contains("may still hold it"), "{}", said());
}

#[test]
fn forgetting_deletes_nothing_in_a_folder_that_is_no_vault() {
    let device = Device::with(&[("main.rs", "fn main() {}")]);
    assert_eq!(device.refusal("forget", json!({"target": "main.rs"})), "not-found");
    assert_eq!(device.files("vault").len(), 1);
}

#[test]
fn a_transcript_in_utf_16_is_named_as_such() {
    let device = Device::with(&[]);
    device.transcribe("one", "", &[user("Name the kestrel.")]);
    let text = format!("\u{feff}{}", device.read("transcripts/one.jsonl"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    device.write("transcripts/one.jsonl", bytes);
    assert!(strings(&device.import()["skipped"], "reason")[0].contains("UTF-16"));
}

#[test]
fn a_digest_of_a_newer_format_is_named_and_left_alone() {
    let device = Device::with(&[]);
    device.transcribe("newer", "", &[user("Name the kestrel.")]);
    device.import();
    let backup = device.run("backup save", json!({"file": device.home}))["file"].clone();
    let state = ".local/share/rutter/archive/.state/newer.json";
    device.replace(state, r#""format":1"#, r#""format":2"#);
    let before = device.read(state);

    device.transcribe("other", "", &[user("Feed the osprey.")]);
    let request = json!({"host": "claude", "paths": [device.path("transcripts")]});
    assert_eq!(device.refusal("import", request), "format-newer");
    let listed = device.run("sessions", json!({}));
    assert_eq!(strings(&listed["sessions"], "id"), ["other"]);
    assert!(listed["degraded"].as_str().unwrap().contains("newer.json has format 2"));
    device.run("backup restore", json!({"file": backup}));
    assert_eq!(device.read(state), before);
}
