//! Imported sessions in `consolidate`, `next` and `stats`.

use serde_json::{Value, json};

use crate::archive::{agent, call, result, user};
use crate::device::{Device, strings};

fn session(device: &Device, id: &str, day: &str, branch: &str, records: &[Value]) {
    let mut records = records.to_vec();
    for record in &mut records {
        record["timestamp"] = format!("2026-{day}T10:00:00Z").into();
        record["gitBranch"] = branch.into();
    }
    device.transcribe(id, "tides", &records);
}

fn with_imports() -> Device {
    let device = Device::with_home_vault();
    device.write("vault/rutter.toml", "format = 1\n[thresholds]\nunconsolidated_sessions = 3\n");
    device.repo("tides", Some("git@example.com:harbour/tides.git"));
    let old =
        "The root cause was that the modem slept between polls. Next step: replace the modem.";
    session(&device, "old", "01-05", "main", &[user("Why is it late?"), agent(old)]);
    let asking = "Both work. Shall I draw the buoys on the harbour chart?";
    session(&device, "asking", "03-01", "chart", &[user("Compare them."), agent(asking)]);
    let commit =
        "git add . && git commit -m \"$(cat <<'EOF'\nRound heights\n\nTo centimetres.\nEOF\n)\"";
    let last = [
        user("Round the gauge heights to centimetres."),
        call("Edit", json!({"file_path": "gauge.rs"})),
        result("Done.", false),
        call("Bash", json!({"command": commit})),
        result("", false),
        agent(
            "All tests pass. Rounded each zzheight on reading. We still need to publish the stations.",
        ),
    ];
    session(&device, "last", "03-02", "rounding", &last);
    device.import();
    device
}

fn consolidate(device: &Device) -> Vec<String> {
    strings(&device.run("consolidate", json!({}))["proposed"], "title")
}

fn region(device: &Device, folder: &str, name: &str) -> Vec<String> {
    let pages = device.files(folder);
    let [page] = &pages.keys().filter(|file| file.ends_with(".md")).collect::<Vec<_>>()[..] else {
        panic!("{:?}", pages.keys())
    };
    let text = device.read(page);
    rutter_core::region::content(&text, name)
        .lines()
        .map(|line| line.replacen("- ", "", 1))
        .collect()
}

#[test]
fn a_page_is_proposed_straight_after_an_import_and_carried_on_by_later_sessions() {
    let device = with_imports();
    assert_eq!(device.run("stats", json!({}))["counts"]["sessions"], 3);
    assert_eq!(device.run("next", json!({}))["actions"][0]["action"], "Make a page for tides");
    assert_eq!(consolidate(&device), ["Make a page for tides from 3 sessions"]);
    assert!(consolidate(&device).is_empty());
    device.run("accept", json!({"all": true}));
    assert!(consolidate(&device).is_empty());
    assert_eq!(
        region(&device, "vault/projects", "status"),
        [
            "Last worked on 2026-03-02, on `rounding`; 3 sessions in all.",
            "The last session was asked: Round the gauge heights to centimetres.",
            "The last session ended: Rounded each zzheight on reading.",
            "Done: Round heights (2026-03-02, on `rounding`)"
        ]
    );
    let publish = "Publish the stations. (2026-03-02, on `rounding`)";
    assert_eq!(
        region(&device, "vault/projects", "steps"),
        [
            "Asked, and not answered: Shall I draw the buoys on the harbour chart? (2026-03-01, on `chart`)",
            publish
        ]
    );
    assert_eq!(
        region(&device, "vault/projects", "lessons"),
        ["The root cause was that the modem slept between polls. (2026-01-05)"]
    );

    session(&device, "later", "03-03", "chart", &[user("Go on."), agent("Drawn.")]);
    device.converse("captured", "tides", "Hello.");
    device.import();
    assert_eq!(device.run("stats", json!({}))["counts"]["sessions"], 5);
    assert_eq!(consolidate(&device), ["Bring tides up to date with 2 sessions"]);
    device.run("accept", json!({"all": true}));
    assert_eq!(region(&device, "vault/projects", "steps"), [publish]);
}

#[test]
fn a_proposed_page_gives_way_to_a_captured_one_and_goes_with_a_forgotten_session() {
    let device = with_imports();
    consolidate(&device);
    device.converse("captured", "tides", "Hello.");
    consolidate(&device);
    assert_eq!(
        strings(&device.inbox().into(), "title"),
        ["Bring tides up to date with 4 sessions"]
    );
    assert!(device.holds("vault", "modem slept"));
    device.run("forget", json!({"target": "old"}));
    assert!(!device.holds("vault", "modem slept") && !device.holds(".local", "modem slept"));
}

#[test]
fn a_private_projects_page_is_private_and_unknown_to_other_projects() {
    let mut device = with_imports();
    device.run("privacy add", json!({"pattern": "example.com/harbour/tides"}));
    device.repo("buoys", Some("git@example.com:harbour/buoys.git"));
    device.environment.folder = device.path("buoys");
    assert!(consolidate(&device).is_empty());
    assert!(!device.run("next", json!({"all": true})).to_string().contains("tides"));
    device.environment.folder = device.path("tides");
    assert_eq!(consolidate(&device).len(), 1);
    device.run("accept", json!({"all": true}));
    assert_eq!(region(&device, "vault/private/projects", "lessons").len(), 1);
    device.run("sync", json!({"local": true}));
    assert!(!device.git("vault", &["log", "-p"]).contains("zzheight"));
}

#[test]
fn a_model_is_told_enough_to_write_the_first_page() {
    let device = with_imports();
    let order = &device.run("consolidate", json!({"orders": true}))["orders"][0];
    let spans = strings(&device.run("work show", json!({"id": order}))["spans"], "text").join("\n");
    for told in [
        "Found: The root cause",
        "Edited 1 file: gauge.rs",
        "Committed: Round heights",
        "Left open: Publish",
    ] {
        assert!(spans.contains(told), "{told}: {spans}");
    }
    let status = json!({"status": [{"text": "Heights are rounded.", "spans": ["s3"]}]});
    let proposal = device.run("work submit", json!({"id": order, "result": status}));
    assert!(consolidate(&device).is_empty());
    device.run("accept", json!({"id": proposal["id"]}));
    assert_eq!(region(&device, "vault/projects", "status"), ["Heights are rounded."]);
}
