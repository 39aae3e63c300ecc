//! What a charter keeps an agent from, by any command.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::device::Device;
use crate::mining::with_projects;

/// The operations that change nothing but caches.
const READING: &str = "search show cite ask brief recall sessions handover inbox next stats doctor help why \
                       status index privacy sources work";

/// A vault with something of everything to change, and a request for each operation that writes.
fn world() -> (Device, Vec<(&'static str, Value)>) {
    let device = with_projects();
    device.correct("one", "tides", "No, never round the heights.");
    device.write("vault/sources/log.md", "Three retries.\n\nOne gateway.\n");
    let kept =
        json!({"text": "Retried thrice.", "title": "Retry", "sources": ["sources/log.md#line=1"]});
    let kept = device.accepted("remember", kept);
    device.run("note new", json!({"title": "Gateway", "sources": ["sources/log.md#line=3"]}));
    device.keep(json!({"text": "The radio hums.", "kind": "observation", "title": "Hum"}));
    for title in ["Paint", "Moor"] {
        device.run("task add", json!({"title": title}));
    }
    device.run("task done", json!({"task": "moor", "outcome": "It holds, since it is heavy."}));
    for name in ["paper", "leaflet"] {
        device.write(&format!("{name}.md"), format!("# The {name}\n\nTwo tides a day.\n"));
    }
    device.run("learn files", json!({"paths": ["../paper.md"]}));
    let order = device.run("work", json!({}))["orders"][0]["id"].clone();
    let waits = device.propose(json!({"text": "Buoys are red.", "title": "Red"}));
    let seen = device.run("inbox", json!({"id": waits}))["items"][0]["hash"].clone();
    device.write("vault/private/notes/old.md", "Old.\n");
    device.run("backup save", json!({"file": "../saved.tar.gz"}));
    std::fs::remove_file(device.path("vault/private/notes/old.md")).unwrap();
    device.write("vault/sources/log.md", "Three more retries.\n\n\nOne gateway.\n");
    device.write("vault/sources/new.md", "Neap tides are low.\n");
    let hash = device.run("page note", json!({"ref": "retry", "peek": true}))["hash"].clone();
    let requests = vec![
        ("accept", json!({"all": true})),
        ("reject", json!({"id": waits})),
        ("undo", json!({"id": kept})),
        ("remember", json!({"text": "Piers are long."})),
        ("page edit", json!({"id": waits, "seen": seen, "path": "notes/red.md", "text": "Blue."})),
        ("page amend", json!({"note": "notes/retry.md", "seen": hash, "retire": true})),
        ("mute", json!({"ref": "retry"})),
        ("note new", json!({"title": "Pier"})),
        ("note set", json!({"note": "retry", "fields": ["a=1"]})),
        ("note mv", json!({"from": "retry", "to": "retries"})),
        ("note supersede", json!({"old": "retry", "new": "gateway"})),
        ("note confirm", json!({"note": "retry"})),
        ("task add", json!({"title": "Dredge"})),
        ("task reorder", json!({"tasks": ["paint"]})),
        ("task done", json!({"task": "paint", "lessons": ["Paint dries."]})),
        ("task drop", json!({"task": "paint"})),
        ("check", json!({"fix": true})),
        ("check", json!({"baseline": true})),
        ("learn files", json!({"paths": ["../leaflet.md"]})),
        ("learn notes", json!({"paths": ["../leaflet.md"]})),
        ("learn changes", json!({})),
        ("learn tasks", json!({"ids": ["moor"]})),
        ("sources add", json!({"file": "../leaflet.md", "url": "https://example.com/leaflet"})),
        ("sources retire", json!({"all": true, "force": true})),
        ("work submit", json!({"id": order, "result": {"nothing_durable": "A sign"}})),
        ("work take", json!({})),
        ("work retry", json!({})),
        ("work drop", json!({"id": order})),
        ("work review", json!({"target": "retry"})),
        ("work run", json!({"user_asked": true, "command": "true"})),
        ("learn questions", json!({"notes": ["notes"]})),
        ("graph extract", json!({"notes": ["notes"]})),
        ("graph report", json!({"save": true})),
        ("mine", json!({"distil": ["one"]})),
        ("consolidate", json!({"orders": true})),
        ("rethink", json!({"orders": true})),
        ("rethink", json!({"items": ["hum"], "outcome": "archive"})),
        ("evolve", json!({"propose": []})),
        ("evolve set", json!({"set": "note=card"})),
        ("evolve domain", json!({"name": "Recipes"})),
        ("evolve reseed", json!({})),
        ("upgrade", json!({"restore": true})),
        ("init", json!({"yes": true})),
        ("sync", json!({"local": true})),
        ("capture", json!({})),
        ("import", json!({"host": "claude"})),
        ("connect", json!({"host": "claude"})),
        ("setup", json!({"yes": true})),
        ("archive link", json!({"url": "../sessions.git"})),
        ("archive sync", json!({})),
        ("archive unlink", json!({})),
        ("disconnect", json!({"host": "claude"})),
        ("trust", json!({"revoke": true})),
        ("collection add", json!({"name": "tides", "folder": "../tides"})),
        ("collection remove", json!({"name": "tides"})),
        ("forget", json!({"target": "one"})),
        ("forget", json!({"target": "notes/retry.md"})),
        ("privacy add", json!({"pattern": "example.com/harbour"})),
        ("backup save", json!({"file": "../again.tar.gz"})),
        ("backup restore", json!({"file": "../saved.tar.gz"})),
    ];
    (device, requests)
}

#[test]
fn a_read_only_agent_changes_nothing_by_any_operation() {
    let (mut device, requests) = world();
    device.write("vault/CHARTER.md", "---\nautonomy: A0\n---\n");
    device.set("RUTTER_AGENT", "1");
    let state = |device: &Device| {
        let digests = device.notes_in(".local/share/rutter/archive");
        (device.files("vault"), digests, device.git("vault", &["status", "--porcelain"]))
    };
    let before = state(&device);
    // These have nothing to write here.
    let idle = ["evolve", "evolve reseed", "upgrade", "init", "capture", "backup save"];
    device.run("check", json!({}));
    for (name, request) in &requests {
        match device.attempt(name, request.clone()) {
            Err(error) => assert_eq!(json!(error)["code"], "autonomy", "{name}: {error}"),
            Ok(reply) => assert!(idle.contains(name) || reply.text.contains("A0"), "{name}"),
        }
        assert!(state(&device) == before, "{name}");
    }

    let swept: BTreeSet<&str> = requests.iter().map(|(name, _)| *name).collect();
    let reads = |name: &str| {
        let group = name.split(' ').next().unwrap();
        READING.split_whitespace().any(|one| one == name)
            || ["graph", "code", "eval"].contains(&group)
            || ["task list", "work show", "sources test"].contains(&name)
    };
    let names = rutter_ops::operations().map(|operation| operation.name);
    // It needs a team's vault, and proposes there as `remember` does.
    let is_covered = |name: &str| swept.contains(name) || name == "note promote";
    let left: Vec<&str> = names.filter(|name| !is_covered(name) && !reads(name)).collect();
    assert!(left.is_empty(), "add requests for {left:?}");
}

#[test]
fn a_charter_that_cannot_be_read_or_that_governs_the_agents_project_holds_too() {
    let mut device = with_projects();
    device.work("tides", "Start");
    device.run("capture", json!({}));
    let page = device.files("vault/projects").into_keys().find(|it| it.contains("tides")).unwrap();
    device.replace(&page, "type: project", "type: project\narea: notes/tides");
    device.write("vault/notes/tides/CHARTER.md", "---\nautonomy: A0\n---\n");
    let kept = device.accepted("remember", json!({"text": "Two a day.", "project": "tides"}));
    device.set("RUTTER_AGENT", "1");
    assert_eq!(device.refusal("undo", json!({"id": kept})), "autonomy");
    device.propose(json!({"text": "From the vault."}));
    device.environment.folder = device.path("tides");
    assert_eq!(device.refusal("remember", json!({"text": "Here.", "global": true})), "autonomy");

    device.environment.folder = device.path("vault");
    for damaged in [&b"---\nautonomy: [A1\n---\n"[..], b"\0\0\0\x01"] {
        device.write("vault/CHARTER.md", damaged);
        assert_eq!(device.refusal("remember", json!({"text": "Again."})), "autonomy");
    }
}

#[test]
fn an_agent_that_may_propose_does_not_decide_what_is_a_persons_to_decide() {
    let mut device = Device::with_home_vault();
    device.write("vault/CHARTER.md", "---\nautonomy: A4\n---\n");
    let set = |device: &Device, note: &str, field: &str| {
        device.run("note set", json!({"note": note, "fields": [field]}))
    };
    let receipts = [set(&device, "CHARTER.md", "autonomy=A1"), set(&device, "AGENTS.md", "a=1")];
    device.set("RUTTER_AGENT", "1");
    let raise = set(&device, "CHARTER.md", "autonomy=A4")["id"].clone();
    let before = device.files("vault");
    for (name, request) in [
        ("undo", json!({"id": receipts[0]["receipt"]})),
        ("undo", json!({"id": receipts[1]["receipt"]})),
        ("accept", json!({"id": raise})),
        ("forget", json!({"target": "CHARTER.md"})),
    ] {
        assert_eq!(device.refusal(name, request), "autonomy", "{name}");
    }
    assert_eq!(device.files("vault"), before);
    device.run("reject", json!({"id": raise}));
}
