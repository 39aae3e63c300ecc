//! Accepting many proposals at once ends as accepting them one by one does.

use serde_json::json;

use crate::device::{Device, strings};

const PRIVATE: &str = "The deal closes in spring if the harbour board signs the second lease";

/// Proposals that stand, fall, and bear on each other in every way.
fn with_inbox() -> Device {
    let device = Device::with(&[("rutter.toml", "format = 1\n"), ("notes/map.md", "Map.\n")]);
    device.write("vault/sources/log.md", "One.\n");
    device.write("vault/notes/old.md", "Old.\n");
    let cites = |file: &str| {
        let pinned = device.run("cite", json!({"reference": file}))["ref"].clone();
        format!("---\nsources: [{pinned}]\n---\nCited.")
    };
    let was = |text: &str| format!(", which was {}", rutter_core::hash::short(text.as_bytes(), 16));
    let create = |file: &str, text: &str| format!("## Create `{file}`\n\n```\n{text}\n```\n");
    let replace = |old: &str, new: &str| {
        format!("## Replace `notes/map.md`{}\n\n```\n{new}\n```\n", was(old))
    };
    let entity = |id: &str| json!({"format": 1, "id": id, "label": "Pier"}).to_string();
    let sections = [
        create("notes/a.md", &cites("sources/log.md")),
        create("notes/b.md", &cites("notes/map.md")),
        replace("Map.\n", "First."),
        replace("Map.\n", "Rival."),
        replace("First.\n", "Second."),
        create("notes/late.md", &cites("notes/map.md")),
        create("notes/secret.md", &format!("{}{}", "ghp_", "0".repeat(36))),
        create("notes/secret.md", "See [[nowhere]] and [[a]]."),
        create("graph/one.jsonl", &entity("one")),
        create("graph/two.jsonl", &entity("two")),
        create("private/notes/deal.md", PRIVATE),
        create("notes/leak.md", PRIVATE),
        format!("## Delete `notes/old.md`{}\n", was("Old.\n")),
        create("notes/z.md", "Last."),
    ];
    for (section, id) in sections.iter().zip(100..) {
        let folder = if section.contains("`private/") { "private/inbox" } else { "inbox" };
        let text = format!("---\nid: p{id}\ncreated: t{id}\n---\n{section}");
        device.write(&format!("vault/{folder}/a-p{id}.proposal.md"), text);
    }
    device
}

#[test]
fn all_at_once_ends_as_one_by_one_and_each_has_its_own_receipt() {
    let (together, apart) = (with_inbox(), with_inbox());
    let mut refused = strings(&apart.inbox().into(), "id");
    refused.retain(|id| apart.attempt("accept", json!({"id": id})).is_err());
    assert_eq!(refused, ["p103", "p105", "p106", "p109", "p111"]);

    let reply = together.run("accept", json!({"all": true}));
    assert_eq!(strings(&reply["refused"], "id"), refused);
    assert_eq!(together.contents(), apart.contents());
    let warned = reply["items"].as_array().unwrap().iter().filter(|it| it["notices"] != json!([]));
    assert_eq!(warned.map(|item| &item["id"]).collect::<Vec<_>>(), ["p107"]);
    for device in [&together, &apart] {
        device.run("undo", json!({"id": "p100"}));
    }
    assert_eq!(together.contents(), apart.contents());
}
