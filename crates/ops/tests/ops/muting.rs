//! What is muted is never recalled unasked, and the log of recall tells what was.

use serde_json::{Value, json};

use crate::archive::{agent, user};
use crate::device::{Device, strings};

const PAST: &str = "7d1c2a90-5b3e-4f6a-9c08-2e4b6d8f0a13";
const TURN: &str = "session:7d1c2a90-5b3e#turn=1";
const ASKED: &str = "Why does the gauge poller give up after three retries?";
const ANSWER: &str = "The gauge poller now gives up after three retries, since the modem locks.";

fn with_a_past() -> Device {
    let mut device = Device::with_home_vault();
    device.repo("api", Some("git@example.com:me/api.git"));
    device.environment.folder = device.path("api");
    let warning = user("Never run make reseed here. Cap the gauge poller.");
    device.transcribe(PAST, "api", &[warning, agent(ANSWER)]);
    device.import();
    device
}

fn recalled(device: &Device) -> Value {
    device.run("page recalled", json!({"limit": 9, "session": "now"}))["items"].take()
}

#[test]
fn a_muted_turn_comes_back_at_no_moment_until_it_is_allowed_again() {
    let device = with_a_past();
    let command = json!({"tool_name": "Bash", "tool_input": {"command": "make reseed"}});
    let told = |session: &str| {
        [
            device.hook("SessionStart", &format!("{session}1"), "api"),
            device.prompt(&format!("{session}2"), ASKED),
            device.hook_with("PreToolUse", &format!("{session}3"), "api", command.clone()),
            device.run("recall", json!({"prompt": ASKED}))["text"].to_string(),
        ]
        .map(|text| text.contains(TURN))
    };
    assert_eq!(told("a"), [true; 4]);
    let muted = device.run("mute", json!({"ref": format!("session:{PAST}#turn=1")}));
    assert_eq!(muted["muted"], json!([TURN]));
    assert_eq!(told("b"), [false; 4]);
    assert_eq!(device.find_said("modem").len(), 1);
    device.run("mute", json!({"ref": TURN, "undo": true}));
    assert_eq!(told("c"), [true; 4]);

    device.run("mute", json!({"ref": TURN}));
    device.run("forget", json!({"target": PAST}));
    assert!(!device.holds(".local/share/rutter/archive/.usage", "7d1c2a90"));
}

#[test]
fn a_muted_note_or_commit_is_not_recalled() {
    let device = with_a_past();
    device.run("forget", json!({"target": PAST}));
    device.accepted("remember", json!({"text": ANSWER, "title": "Retries"}));
    device.commit_file(
        "poll.rs",
        "",
        "Stop the gauge poller\n\nIt must give up after three retries.",
    );
    let text = || device.run("recall", json!({"prompt": ASKED}))["text"].to_string();
    let commit =
        format!("commit:{}", device.git("api", &["rev-parse", "--short=10", "HEAD"]).trim());
    for reference in [&commit, "notes/retries.md"] {
        assert!(text().contains(reference), "{}", text());
        device.run("mute", json!({"ref": reference}));
        assert!(!text().contains(reference), "{}", text());
    }
}

#[test]
fn the_log_gives_the_words_and_the_reason_and_they_can_be_kept() {
    let device = with_a_past();
    device.prompt("now", ASKED);
    device.transcribe("now", "api", &[user(ASKED), agent("It locks.")]);
    device.import();
    let items = recalled(&device);
    assert_eq!(strings(&items, "ref"), [TURN]);
    assert!(strings(&items, "text")[0].contains(ANSWER) && items[0]["exact"] == true, "{items}");
    assert!(strings(&items, "why")[0].ends_with("likely to bear on the prompt"));
    assert!(!device.holds(".local/share/rutter/archive/.usage", "poller"));

    let keep = |seen: &Value| json!({"session": "now", "at": items[0]["at"], "seen": seen});
    assert_eq!(device.refusal("page keep", keep(&json!("Other words."))), "conflict");
    device.run("privacy add", json!({"pattern": "example.com/me"}));
    device.run("page keep", keep(&items[0]["text"]));
    assert!(device.holds("vault/private/notes", ANSWER) && !device.holds("vault/notes", ANSWER));
    assert_eq!(device.refusal("page keep", keep(&items[0]["text"])), "known-already");
}
