//! What differs from something known is kept, wherever likeness could make it disappear.

use serde_json::json;

use crate::archive::{agent, user};
use crate::device::{Device, strings};
use crate::mining::with_projects;

const CHANGED: [[&str; 2]; 4] = [
    ["Always poll gauges every 10 seconds.", "Always poll gauges every 100 seconds."],
    ["Always prefer radio over cable.", "Always prefer cable over radio."],
    ["Always sign the tags before a release.", "Always sign the images before a release."],
    ["Never run drills on the live gateway.", "Always run drills on the spare gateway."],
];

fn brief(device: &Device) -> String {
    device.hook("SessionStart", "next", "tides")
}

#[test]
fn a_changed_rule_reaches_the_brief_beside_the_old_one() {
    let (told, mined) = (with_projects(), with_projects());
    mined.write("vault/rutter.toml", "format = 1\n[thresholds]\nmined_per_day = 0\n");
    for (number, rule) in CHANGED.as_flattened().iter().enumerate() {
        told.keep(json!({"text": rule, "kind": "directive"}));
        mined.correct(&format!("s{number}"), "tides", &format!("No. {rule}"));
    }
    mined.run("mine", json!({"limit": 20}));
    for device in [told, mined] {
        device.run("accept", json!({"all": true}));
        assert_eq!(device.run("consolidate", json!({}))["waiting"], 0);
        device.run("accept", json!({"all": true}));
        let brief = brief(&device);
        CHANGED.as_flattened().iter().for_each(|rule| assert!(brief.contains(rule), "{brief}"));
    }
}

#[test]
fn a_rule_with_other_paths_or_a_further_paragraph_is_no_repeat() {
    let device = Device::with_home_vault();
    device.write("vault/notes/a.md", "---\ntype: directive\npaths: [src]\n---\nUse tabs.\n");
    device.write("vault/notes/b.md", "---\ntype: directive\npaths: [docs]\n---\nUse tabs.\n");
    assert_eq!(device.run("consolidate", json!({}))["proposed"], json!([]));
    device.keep(json!({"text": "Always use tabs."}));
    for text in ["Always use tabs.", "We use tabs.\n\nA tab is four columns wide."] {
        device.keep(json!({"text": text, "kind": "directive"}));
    }
    assert_eq!(device.run("stats", json!({}))["counts"]["directives"], 4);
    device.keep(json!({"text": "You must use tabs!", "kind": "directive"}));
    assert_eq!(device.run("stats", json!({}))["counts"]["directives"], 4);
}

#[test]
fn notes_that_differ_in_one_word_or_in_their_order_are_not_merged() {
    let device = Device::with_home_vault();
    let start = "Harbour gauges report level, salinity, temperature, current, wind and pressure.";
    for (name, end) in [
        ("a", "The gateway trusts radio over cable."),
        ("b", "The gateway trusts cable over radio."),
        ("c", "The gateway trusts cable over laser."),
    ] {
        device.write(&format!("vault/notes/{name}.md"), format!("{start} {end}\n"));
    }
    assert_eq!(device.run("consolidate", json!({}))["proposed"], json!([]));
}

#[test]
fn a_changed_decision_is_mined_and_one_of_no_project_is_not() {
    let device = with_projects();
    device.write("scratch/plan.txt", "");
    for (session, folder, port) in
        [("one", "tides", 80), ("two", "tides", 8080), ("three", "scratch", 443)]
    {
        let words = format!("Let's go with polling the harbour gateway on port {port}.");
        device.transcribe(session, folder, &[user("Go."), agent("Which way?"), user(&words)]);
    }
    device.import();
    let found = device.run("mine", json!({"dry_run": true}))["waiting"].clone();
    assert_eq!(strings(&found, "kind"), ["decision"; 2]);

    let order = &device.run("mine", json!({"distil": ["three"]}))["orders"][0];
    let memory = json!({"kind": "decision", "text": "Poll zzport 443.", "span": "t2", "quote": "port 443", "global": true});
    device.run("work submit", json!({"id": order, "result": {"memories": [memory]}}));
    device.run("accept", json!({"all": true}));
    assert!(
        device.holds("vault/private/notes", "zzport") && !device.holds("vault/notes", "zzport")
    );
}

#[test]
fn a_type_and_a_status_count_in_any_letter_case() {
    let device = Device::with_home_vault();
    let today = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system()).date();
    device.write(
        "vault/notes/rule.md",
        "---\ntype: ' DIRECTIVE '\ncreated: 2001-01-01\n---\nMoor.\n",
    );
    device.write("vault/notes/soon.md", "---\nType: Reminder\ncreated: 2001-01-01\n---\nCall.\n");
    device.write("vault/tasks/paint.md", format!("---\nstatus: Done\ncompleted: {today}\n---\n"));
    device
        .write("vault/facts/a.jsonl", r#"{"id": "a", "statement": "B", "status": "Superseded "}"#);
    assert_eq!(device.run("consolidate", json!({}))["proposed"], json!([]));
    let stats = device.run("stats", json!({}));
    assert_eq!([&stats["counts"]["facts"], &stats["trends"]["tasks_done"][7]], [0, 1]);
}
