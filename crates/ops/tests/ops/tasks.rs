//! Tasks and reminders, and what `next` and `stats` make of them.

use serde_json::json;

use crate::device::{Device, strings};

#[test]
fn tasks_are_ordered_finished_and_their_lessons_offered() {
    let device = Device::with_home_vault();
    assert_eq!(device.run("next", json!({}))["actions"], json!([]));
    device.run("task add", json!({"title": "Paint the buoys"}));
    device.run("task add", json!({"title": "Mend: the gauge", "priority": 0}));
    device.run("task add", json!({"title": "Renew the licence", "due": "3w"}));
    let listed = || strings(&device.run("task list", json!({}))["tasks"], "id");
    assert_eq!(listed(), ["mend-the-gauge", "renew-the-licence", "paint-the-buoys"]);
    device.run("task reorder", json!({"tasks": ["buoys"]}));
    device.run("task reorder", json!({"tasks": ["licence"]}));
    assert_eq!(listed(), ["renew-the-licence", "paint-the-buoys", "mend-the-gauge"]);
    assert_eq!(device.refusal("task drop", json!({"task": "the"})), "usage");

    device.run("task add", json!({"title": "Call the pilot", "due": "tomorrow"}));
    assert_eq!(
        strings(&device.run("next", json!({"all": true}))["actions"], "action"),
        ["Call the pilot", "Renew the licence"]
    );
    assert!(
        device.run("brief", json!({}))["text"].as_str().unwrap().contains("Call the pilot (due ")
    );
    device.run("task drop", json!({"task": "pilot", "reason": "He called"}));
    device.run("task done", json!({"task": "gauge", "outcome": "It reads again. The root cause was salt in the cable gland.", "lessons": ["Glands need grease."]}));
    assert!(device.read("vault/tasks/mend-the-gauge.md").contains("## Outcome\n\nIt reads again."));
    assert_eq!(
        strings(&device.inbox().into(), "text"),
        ["Glands need grease.", "The root cause was salt in the cable gland."]
    );
    assert_eq!(
        strings(&device.run("learn tasks", json!({}))["candidates"], "id"),
        ["mend-the-gauge"]
    );

    device.write("vault/rutter.toml", "format = 1\n[thresholds]\ninbox_items = 2\n");
    assert_eq!(device.run("next", json!({}))["actions"][0]["code"], "inbox");
    device.run("accept", json!({"all": true}));
    device.write(
        "vault/notes/old.md",
        format!(
            "---\ncreated: {}\n---\n",
            jiff::Timestamp::now()
                .to_zoned_datetime(jiff::tz::TimeZone::system())
                .date()
                .saturating_sub(jiff::Span::new().days(8))
        ),
    );
    let stats = device.run("stats", json!({}));
    assert_eq!(
        (&stats["counts"]["open_tasks"], &stats["trends"]["new_notes"]),
        (&json!(2), &json!([0, 0, 0, 0, 0, 0, 1, 2]))
    );
}

#[test]
fn a_project_that_has_no_page_yet_lists_its_own_tasks() {
    let mut device = Device::with_home_vault();
    for name in ["tides", "buoys"] {
        device.repo(name, Some(&format!("https://example.com/harbour/{name}.git")));
        device.environment.folder = device.path(name);
        device.run("task add", json!({"title": format!("Deploy {name}")}));
        let listed = strings(&device.run("task list", json!({}))["tasks"], "title");
        assert_eq!(listed, [format!("Deploy {name}")]);
    }
}
