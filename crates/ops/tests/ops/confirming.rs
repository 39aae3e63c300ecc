//! A confirmation pins the text that its caller was shown.

use serde_json::{Value, json};

use crate::device::Device;

fn with_note() -> Device {
    let device = Device::with_home_vault();
    retries(&device, 3);
    device.run("note new", json!({"title": "Retry", "sources": ["sources/log.md"]}));
    device
}

/// The changing line comes after more text than is ever shown.
fn retries(device: &Device, number: u32) {
    let start = "The gateway was quiet.\n".repeat(200);
    device.write("vault/sources/log.md", format!("{start}We retry {number} times.\n"));
}

fn note() -> Value {
    json!({"note": "retry"})
}

#[test]
fn evidence_that_changed_after_it_was_shown_is_shown_again_and_not_pinned() {
    let device = with_note();
    for (number, (name, request)) in (4..).step_by(2).zip([
        ("check", json!({})),
        ("page note", json!({"ref": "retry"})),
        ("note confirm", json!({"note": "retry", "dry_run": true})),
    ]) {
        retries(&device, number);
        let shown = device.run(name, request.clone()).to_string();
        assert!(shown.contains(&format!("retry {number} times")), "{name}");
        retries(&device, number + 1);
        device.run("check", json!({"format": "short"}));
        let error = device.attempt("note confirm", note()).unwrap_err();
        assert!(error.message.contains(&format!("+We retry {} times", number + 1)), "{error}");
        device.run("note confirm", note());
        assert_eq!(device.findings(json!({})), [""; 0]);

        retries(&device, 100 + number);
        device.run(name, request);
        device.run("note confirm", note());
    }
}

#[test]
fn what_an_agent_or_another_tab_was_shown_does_not_count() {
    let mut device = with_note();
    retries(&device, 4);
    let pin = device.run("page note", json!({"ref": "retry"}))["citations"][0]["pin"].clone();
    retries(&device, 5);
    device.set("RUTTER_AGENT", "1").run("check", json!({}));
    assert_eq!(device.set("RUTTER_AGENT", "0").refusal("note confirm", note()), "citation-changed");
    let seen = json!({"note": "retry", "seen": pin});
    assert_eq!(device.refusal("note confirm", seen.clone()), "citation-changed");
    retries(&device, 4);
    device.run("note confirm", seen);
}

#[test]
fn a_proposed_confirmation_shows_its_text_and_lapses_with_it() {
    let mut device = with_note();
    retries(&device, 4);
    device.set("RUTTER_AGENT", "1").run("check", json!({}));
    let id = device.run("note confirm", note())["id"].clone();
    let shown = device.set("RUTTER_AGENT", "0").attempt("inbox", json!({"id": id})).unwrap().text;
    assert!(shown.contains("-We retry 3 times.\n    +We retry 4 times."), "{shown}");
    retries(&device, 5);
    assert_eq!(device.refusal("accept", json!({"id": id})), "check-failed");
    retries(&device, 4);
    device.run("accept", json!({"id": id}));
}
