//! Undoing several changes together, and the history from which they are chosen.

use serde_json::{Value, json};

use crate::device::{Device, strings};
use crate::mining::with_projects;

fn history(device: &Device) -> Value {
    device.run("page history", json!({"limit": 100}))["changes"].take()
}

fn accepted_lately(device: &Device) -> Value {
    device.run("stats", json!({}))["trends"]["accepted"][7].take()
}

#[test]
fn several_changes_are_undone_together_or_not_at_all() {
    let device = Device::derived(&[]);
    let ids = ["One.", "Two.", "Three."].map(|text| device.propose(json!({"text": text})));
    let start = device.contents();
    device.run("accept", json!({"all": true}));
    // Two of the changes touch one file, and are named in the wrong order.
    let edit = device.run("note set", json!({"note": "one", "fields": ["a=1"]}))["receipt"].take();
    let all = json!({"id": [edit, ids[0], ids[1], ids[2]]});

    let second = device.read("vault/notes/two.md");
    device.write("vault/notes/two.md", format!("{second}More.\n"));
    let before = device.files("vault");
    assert_eq!(device.refusal("undo", all.clone()), "conflict");
    assert_eq!(device.files("vault"), before);
    assert_eq!(accepted_lately(&device), 3);

    device.write("vault/notes/two.md", second);
    let receipt = device.run("undo", all)["receipt"].take();
    assert_eq!(device.contents(), start);
    assert_eq!(accepted_lately(&device), 0);
    let changes = history(&device);
    assert_eq!(
        strings(&changes, "action"),
        ["undid", "changed", "accepted", "accepted", "accepted"]
    );
    assert!(changes.as_array().unwrap()[1..].iter().all(|change| change["undone"] == true));

    device.run("undo", json!({"id": receipt}));
    assert_eq!(accepted_lately(&device), 3);
}

#[test]
fn the_history_names_no_work_of_a_project_that_has_become_private() {
    let mut device = with_projects();
    device.converse("one", "buoys", "Start.");
    device.environment.folder = device.path("buoys");
    device.run("task add", json!({"title": "Sink the heron"}));
    device.accepted("remember", json!({"text": "The heron is blue."}));
    let rejected = device.propose(json!({"text": "The heron is green."}));
    device.run("reject", json!({"id": rejected}));
    device.run("privacy add", json!({"pattern": "example.com/harbour/buoys"}));
    device.accepted("remember", json!({"text": "The heron is tall."}));
    assert!(history(&device).to_string().contains("The heron is tall"));

    device.environment.folder = device.path("tides");
    device.run("task add", json!({"title": "Dredge"}));
    assert_eq!(strings(&history(&device), "title"), ["Dredge"]);
}

#[test]
fn a_rejection_a_tick_and_forgetting_bind_to_what_was_seen() {
    let device = Device::derived(&[]);
    device.write("vault/inbox/idea.md", "Count the seals.\n");
    let item = device.inbox().remove(0);
    device.run("task add", json!({"title": "Moor"}));
    let task = device.run("task list", json!({}))["tasks"][0]["hash"].take();
    device.accepted("remember", json!({"text": "Buoys are red."}));
    let note = "notes/buoys-are-red.md";
    let plan = device.run("forget", json!({"target": note, "dry_run": true}))["hash"].take();
    let requests = |item, task, plan| {
        [
            ("reject", json!({"id": device.inbox()[0]["id"], "seen": item, "reason": "Not ours"})),
            ("task done", json!({"task": "moor", "seen": task})),
            ("forget", json!({"target": note, "seen": plan})),
        ]
    };
    for (name, request) in requests(json!("0"), json!("0"), json!("0")) {
        assert_eq!(device.refusal(name, request), "conflict", "{name}");
    }
    for (name, request) in requests(item["hash"].clone(), task, plan) {
        device.run(name, request);
    }
    let changes = history(&device);
    assert_eq!(strings(&changes, "action"), ["changed", "rejected", "changed"]);
    assert_eq!(changes[1]["reason"], "Not ours");
}
