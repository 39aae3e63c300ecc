//! The id or path of something finished or gone never leads to something else.

use serde_json::json;

use crate::device::{Device, strings};

fn open_tasks(device: &Device) -> Vec<String> {
    strings(&device.run("task list", json!({}))["tasks"], "id")
}

#[test]
fn a_finished_or_deleted_task_is_not_taken_for_another() {
    let device = Device::with_home_vault();
    device.write("vault/ops/tasks.md", "- [x] Dredge\n");
    for title in ["Moor", "Moor the barge", "Paint", "Paint the pier", "Dredge the lock", "Logs"] {
        device.run("task add", json!({"title": title}));
    }
    device.run("task done", json!({"task": "moor"}));
    std::fs::remove_file(device.path("vault/tasks/paint.md")).unwrap();
    for task in ["moor", "Moor", "tasks/moor.md", "paint", "Paint", "moor-the", "dredge", "log"] {
        for name in ["task done", "task drop"] {
            assert_eq!(device.refusal(name, json!({"task": task})), "not-found", "{task}");
        }
        assert_eq!(device.refusal("task reorder", json!({"tasks": [task]})), "not-found");
    }
    assert_eq!(open_tasks(&device).len(), 4);
}

#[test]
fn tasks_with_one_title_each_have_an_id() {
    let device = Device::with_home_vault();
    for private in [false, false, true] {
        device.run("task add", json!({"title": "Moor", "private": private}));
    }
    assert_eq!(device.refusal("task done", json!({"task": "Moor"})), "usage");
    for id in open_tasks(&device) {
        device.run("task done", json!({"task": id}));
        assert_eq!(device.refusal("task done", json!({"task": id})), "not-found");
    }
    assert_eq!(open_tasks(&device), [""; 0]);
}

#[test]
fn the_start_of_a_decided_proposals_or_closed_orders_id_names_no_other() {
    let device = Device::with_home_vault();
    for id in ["abc1", "abc12", "abd1", "abd12"] {
        let text = format!("---\nid: {id}\n---\n## Create `notes/{id}.md`\n\n```\nA.\n```\n");
        device.write(&format!("vault/inbox/a-{id}.proposal.md"), text);
        let order = json!({"format": 1, "id": id, "kind": "triage"});
        device.write(&format!("vault/ops/queue/{id}.json"), order.to_string());
    }
    for (name, id, fate) in [("accept", "abc1", "accepted"), ("reject", "abd1", "rejected")] {
        device.run(name, json!({"id": id}));
        device.run("work drop", json!({"id": id}));
        for name in ["accept", "reject", "inbox", "page proposal"] {
            let error = device.attempt(name, json!({"id": id})).unwrap_err();
            assert!(error.message.ends_with(&format!("already {fate}")), "{error}");
            assert_eq!(device.refusal(name, json!({"id": id.get(..3)})), "usage");
        }
        assert_eq!(device.refusal("work drop", json!({"id": id})), "not-found");
        assert_eq!(device.refusal("work review", json!({"target": id.get(..3)})), "not-found");
    }
    assert_eq!(device.inbox().len(), 2);
}

#[test]
fn the_path_of_a_note_that_is_gone_names_no_other() {
    let device = Device::with_home_vault();
    device.run("note new", json!({"title": "Pier"}));
    std::fs::remove_file(device.path("vault/notes/pier.md")).unwrap();
    let set = |note: &str| device.attempt("note set", json!({"note": note, "fields": ["a=1"]}));
    device.write("vault/notes/jetty.md", "---\naliases: [pier, quay]\n---\n");
    assert!(set("pier").is_err() && set("quay").is_ok());
    device.write("vault/old/notes/pier.md", "Another.\n");
    assert!(["notes/pier.md", "notes/pier", "[[notes/pier]]"].iter().all(|it| set(it).is_err()));
    for (name, request) in [
        ("show", json!({"refs": ["notes/pier.md"]})),
        ("cite", json!({"reference": "notes/pier.md#line=1"})),
        ("remember", json!({"text": "It is long.", "sources": ["notes/pier"]})),
        ("graph backlinks", json!({"note": "notes/pier.md"})),
    ] {
        assert_eq!(device.refusal(name, request), "not-found", "{name}");
    }
    device.write("vault/old/docks/lock.md", "Shut.\n");
    assert_eq!(device.run("show", json!({"refs": ["docks/lock.md"]}))["path"], "old/docks/lock.md");
    assert!(set("docks/lock.md").is_err());
    assert_eq!(device.read("vault/old/notes/pier.md"), "Another.\n");
    assert!(["old/notes/pier.md", "old/notes/pier", "pier"].iter().all(|it| set(it).is_ok()));
}
