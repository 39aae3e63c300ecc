//! Digests of format 1, stored as the first release stored them.

use std::fs;

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::archive::{agent, call, result, user};
use crate::device::Device;

const ARCHIVE: &str = ".local/share/rutter/archive";
const TRANSCRIPT: &str = "transcripts/s1.jsonl";
const DIGEST: &str = "---\ntype: session\nformat: 1\ntitle: \"Build it.\"\ndate: 2026-12-25T15:48:28Z\nhost: claude\n---\n\n\
    ## Turn 1\n\n> **User:** Build it.\n\n- Ran `make`\n- Error `Exit code 2 error: no libtide`\n\n> **Agent:** Built.\n\n\
    ## Turn 2\n\n> **User:** Stop hook feedback: test it\n\n## Turn 3\n\n> **User:** From now on, always use tabs.\n";
const WORKED: &str = "- Ran `make`: worked";

fn line(number: usize, mut record: Value) -> String {
    (record["uuid"], record["sessionId"]) = (format!("u{number}").into(), "s1".into());
    format!("{record}\n")
}

fn lines() -> Vec<String> {
    let make = || call("Bash", json!({"command": "make"}));
    let records = [
        user("Build it."),
        make(),
        result("Exit code 2\nerror: no libtide", true),
        make(),
        result("Done.", false),
        agent("Built."),
        user("Stop hook feedback: test it"),
        user("From now on, always use tabs."),
    ];
    records.into_iter().enumerate().map(|(number, record)| line(number, record)).collect()
}

fn device() -> Device {
    let device = Device::with_home_vault();
    let transcript = lines().concat();
    let witness = rutter_core::hash::short(&transcript.as_bytes()[transcript.len() - 256..], 12);
    let keys =
        [0, 1, 2, 3, 5, 6, 7].map(|number| xxh3_64(format!("u{number}").as_bytes()).to_le_bytes());
    let state = json!({
        "format": 1, "id": "s1", "host": "claude", "title": "Build it.", "turns": 3, "entries": keys.len(),
        "origin": {"project": null, "project_name": null, "remotes": [], "folder": null, "branch": null, "private": false},
        "started": "2026-12-25T15:48:28Z", "ended": "2026-12-25T15:48:28Z", "parts": 1, "unfinished": null,
        "composer": {"turn": 3, "listed": [], "in_list": false, "overflowed": false},
        "sources": {device.path(TRANSCRIPT).to_str().unwrap(): {
            "cursor": {"offset": transcript.len(), "skipped": 0}, "witness": witness}},
    });
    device.write(TRANSCRIPT, transcript);
    device.write(&format!("{ARCHIVE}/s1.md"), DIGEST);
    device.write(&format!("{ARCHIVE}/.state/s1.json"), state.to_string());
    device.write(&format!("{ARCHIVE}/.state/s1.seen"), keys.concat());
    device.cite_in_a_note("session:s1#turn=1");
    device
}

#[test]
fn import_enriches_once_and_numbers_and_citations_hold() {
    let device = device();
    fs::rename(device.path(TRANSCRIPT), device.path("transcripts/moved.jsonl")).unwrap();
    assert_eq!(device.import()["enriched"], 1);
    let digest = device.digest("s1");
    assert!(
        digest.contains(WORKED) && digest.contains("format: 2") && !digest.contains("hook"),
        "{digest}"
    );
    assert!(digest.ends_with("## Turn 3\n\n> **User:** From now on, always use tabs.\n"));
    assert_eq!(device.evidence_of_the_note(), "fresh");
    assert_eq!((device.import()["unchanged"].clone(), device.digest("s1")), (json!(1), digest));

    device.replace("vault/notes/plover.md", "turn=1", "turn=3");
    assert_eq!(device.evidence_of_the_note(), "changed");
    device.run("forget", json!({"target": "session:s1"}));
    assert!(!device.holds(".local", "libtide"));
}

#[test]
fn capture_enriches_and_what_was_settled_is_not_offered_again() {
    let device = device();
    // A rule is only offered for a known project.
    let file = device.path(&format!("{ARCHIVE}/.state/s1.json"));
    let stored = || serde_json::from_slice::<Value>(&fs::read(&file).unwrap()).unwrap();
    let mut state = stored();
    state["origin"]["project_name"] = "tides".into();
    state["origin"]["remotes"] = json!(["example.com/harbour/tides"]);
    fs::write(&file, state.to_string()).unwrap();
    fs::rename(device.path(TRANSCRIPT), device.path("away")).unwrap();
    device.run("mine", json!({}));
    let offered = || device.run("inbox", json!({}))["items"].as_array().unwrap().clone();
    let [offer] = &offered()[..] else { panic!("{:?}", offered()) };
    device.run("reject", json!({"id": offer["id"], "reason": "Not a rule."}));
    assert_eq!(
        (device.run("capture", json!({}))["digested"].clone(), device.digest("s1")),
        (json!(0), DIGEST.into())
    );

    fs::rename(device.path("away"), device.path(TRANSCRIPT)).unwrap();
    assert_eq!(device.run("capture", json!({}))["digested"], 1);
    assert!(device.digest("s1").contains(WORKED));
    assert_eq!(stored()["origin"]["project_name"], "tides");
    device.run("mine", json!({}));
    assert_eq!(offered(), [""; 0]);
}

#[test]
fn a_transcript_that_holds_less_takes_nothing_away_and_new_turns_are_added() {
    for kept in [0..5, 2..8] {
        let device = device();
        device.write(TRANSCRIPT, lines()[kept].concat() + &line(9, user("Once more.")));
        assert_eq!(device.import()["enriched"], 0);
        let (_, before) = DIGEST.split_once("\n---\n").unwrap();
        let digest = device.digest("s1");
        assert!(
            digest.ends_with(&format!("{before}\n## Turn 4\n\n> **User:** Once more.\n")),
            "{digest}"
        );
        assert_eq!(device.evidence_of_the_note(), "fresh");
    }
}

#[test]
fn a_lowered_capture_level_keeps_the_transcript_closed() {
    let device = device();
    device.write("vault/rutter.toml", "[capture]\nlevel = \"metadata\"");
    device.run("capture", json!({}));
    assert_eq!(device.digest("s1"), DIGEST);
}

#[test]
fn a_run_that_dies_is_finished_if_it_was_committed_and_else_taken_back() {
    for is_committed in [true, false] {
        let device = device();
        let old = device.files(ARCHIVE);
        device.import();
        let new = device.digest("s1");
        for name in ["s1.md", ".state/s1.seen", ".state/s1.json"] {
            let file = format!("{ARCHIVE}/{name}");
            device.write(
                &format!("{ARCHIVE}-enriching/{name}"),
                fs::read(device.path(&file)).unwrap(),
            );
            device.write(&file, &old[&file]);
        }
        if is_committed {
            device.write(
                &format!("{ARCHIVE}-enriching/ready"),
                r#"{"format":1,"id":"s1","parts":1}"#,
            );
        }
        device.write(TRANSCRIPT, &lines()[0]);
        device.import();
        assert_eq!(device.digest("s1") == new, is_committed);
        assert!(device.digest("s1").contains("always use tabs"));
        assert!(!device.path(&format!("{ARCHIVE}-enriching")).exists());
        assert_eq!(device.evidence_of_the_note(), "fresh");
    }
}
