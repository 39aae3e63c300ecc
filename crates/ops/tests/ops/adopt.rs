//! `init` in a folder that has notes already.

use rutter_hosts::{Event, Host};
use serde_json::{Value, json};

use crate::device::{Device, strings};

const MANIFEST: &str = "# Read by the skills at run time\n# Do not edit\n---\nengine_version: \"0.8.0\"\ndimensions:\n  granularity: moderate\n  linking: explicit+implicit\nvocabulary:\n  # Folders\n  notes: \"reflections\"\n  inbox: \"journal/\"\n  archive: shelf\n  note: reflection\n  topics: themes\n---\n";
const DERIVATION: &str = "# Derivation\n\n| Universal term | Domain term | Category |\n|---|---|---|\n| notes | `reflections/` | folder |\n| inbox | journal | folder |\n| topics | Themes | label |\n";
const QUEUES: [(&str, &str); 3] = [
    (
        "ops/queue/queue.json",
        "{\"schema_version\": 3, \"tasks\": [{\"id\": \"claim-001\", \"type\": \"claim\", \"status\": \"done\", \"target\": \"old\"}, {\"status\": \"pending\", \"id\": \"claim-002\", \"type\": \"claim\", \"target\": \"deadlines feed insomnia\", \"file\": \"week-002.md\", \"current_phase\": \"reflect\", \"own\": 1}]}",
    ),
    (
        "ops/queue.yaml",
        "schema_version: 3\ntasks:\n  - id: claim-001\n    status: done\n  - id: claim-002 # kept\n    status: pending\n    target: deadlines feed insomnia\n    file: week-002.md\n    current_phase: reflect\n",
    ),
    (
        "ops/queue/queue.yaml",
        "- id: claim-002\n  status: pending\n  target: deadlines feed insomnia\n  file: week-002.md\n  current_phase: reflect\n",
    ),
];
const HOOKS: &str = r#"{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "bash .claude/hooks/session-orient.sh"}]}]}}"#;

fn ars_contexta(more: &[(&str, &str)]) -> Device {
    let map = |links: &str| {
        format!(
            "---\ndescription: Leads to {links}.\ntype: moc\n---\n# Map\n\n## Core Ideas\n\n- {links} -- a start\n"
        )
    };
    let (index, sleep, work) = (
        map("[[sleep]] [[work]]"),
        map("[[walking before dusk brings sleep sooner]]"),
        map("[[sleep]]"),
    );
    let files = [
        (".arscontexta", ""),
        ("CLAUDE.md", "# Rules\n\n## Session rhythm\n\nOrient, work, persist.\n"),
        (".claude/hooks/session-orient.sh", "touch ran\n"),
        ("ops/scripts/reconcile.sh", "touch ran\n"),
        ("reflections/index.md", &index),
        ("reflections/sleep.md", &sleep),
        ("reflections/work.md", &work),
        (
            "reflections/walking before dusk brings sleep sooner.md",
            "---\ndescription: Half an hour outdoors was enough on most evenings\ntype: reflection\n---\n# walking before dusk brings sleep sooner\n\nThe towpath works best.\n\n---\n\nThemes:\n- [[sleep]]\n",
        ),
        ("journal/tuesday.md", "Slept badly.\n"),
        ("shelf/old.md", "Processed.\n"),
        (
            "templates/reflection.md",
            "---\n_schema:\n  entity_type: reflection\n  applies_to: \"reflections/*.md\"\n  required: [description, topics]\n  enums:\n    type: [reflection, moc]\n---\n",
        ),
        ("ops/goals.md", "# Goals\n\n## Active\n\n- Understand the restless Sundays\n"),
        (
            "ops/tasks.md",
            "# Tasks\n\n## Current\n\n- Reread the March pages\n\n## Completed\n\n- [x] Buy a notebook\n\n## Discoveries\n\n- Tea matters\n",
        ),
        (
            "ops/reminders.md",
            "<!-- - [ ] YYYY-MM-DD: text -->\n- [ ] 2020-01-05: Ring the clinic\n- [x] 2020-01-01: Paid\n",
        ),
        ("ops/queue/week-002.md", "# deadlines feed insomnia\n\n## Reflect\n"),
        (
            "ops/observations/labels.md",
            "---\ndescription: The mood labels feel clumsy\ncategory: friction\nobserved: 2026-01-02\nstatus: pending\n---\n",
        ),
        ("ops/tensions/rest.md", "---\nstatus: dissolved\n---\n"),
        ("ops/methodology.md", "---\ntype: moc\n---\n[[quote-exactly]]\n"),
        (
            "ops/methodology/quote-exactly.md",
            "---\ntype: methodology\ncategory: voice\nstatus: active\n---\n# Quote the user exactly\n",
        ),
    ];
    Device::with(&[&files[..], more].concat())
}

#[test]
fn an_ars_contexta_vault_is_adopted_in_place_with_its_work() {
    let records = [
        ("ops/derivation-manifest.md", MANIFEST),
        ("ops/derivation.md", DERIVATION),
        (
            "ops/derivation-manifest.md",
            &format!("# Manifest\n\n```yaml\n{}```\n", MANIFEST.replace("---\n", "")),
        ),
    ];
    for (queue, record) in QUEUES.into_iter().zip(records) {
        let device = ars_contexta(&[queue, record]);
        let before = device.files("vault");
        let made = device.run("init", json!({"yes": true}));
        assert_eq!(
            [
                &made["adopted"],
                &made["design"]["folders"]["notes"],
                &made["design"]["folders"]["inbox"]
            ],
            ["arscontexta", "reflections", "journal"]
        );
        let after = device.files("vault");
        assert!(
            before.iter().all(|(path, bytes)| after[path] == *bytes)
                && after.len() <= before.len() + 7
        );
        assert_eq!(device.findings(json!({"kernel": true})), [""; 0]);

        let found = |query: &str, scope: &str| {
            strings(
                &device.run("search", json!({"query": query, "mode": "keyword", "scope": scope}))["hits"],
                "path",
            )
        };
        assert_eq!(
            found("towpath", "curated"),
            ["reflections/walking before dusk brings sleep sooner.md"]
        );
        assert_eq!(found("restless", "curated"), ["ops/goals.md"]);
        assert_eq!(found("clumsy", "all"), ["ops/observations/labels.md"]);
        assert!(found("insomnia", "tasks").contains(&queue.0.into()));

        let next = || device.run("next", json!({"all": true}))["actions"].clone();
        assert_eq!(
            strings(&next(), "code"),
            ["reminder", "task", "inbox", "inherited-queue", "observations", "goal"]
        );
        assert_eq!(next()[3]["command"], "rutter show ops/queue/week-002.md");
        let brief = device.run("brief", json!({}))["text"].as_str().unwrap().to_owned();
        for part in [
            "reflections/ 4",
            "deadlines feed insomnia",
            "1 observation pending",
            "restless Sundays",
            "Ring the clinic",
            "Reread the March pages",
            "Quote the user exactly",
        ] {
            assert!(brief.contains(part), "{part} in {brief}");
        }
        assert!(!brief.contains("Tea matters"));

        let done = device.run("task done", json!({"task": "clinic", "outcome": "Booked."}));
        assert!(done["notices"].to_string().contains("only ticked"), "{done}");
        ["claim-002", "March"]
            .iter()
            .for_each(|task| drop(device.run("task done", json!({"task": task}))));
        assert_eq!(device.read(&format!("vault/{}", queue.0)), queue.1.replace("pending", "done"));
        assert_eq!(device.run("task list", json!({}))["tasks"], json!([]));
        device.accepted("remember", json!({"text": "Screens after ten delay sleep."}));
        device.accepted("remember", json!({"text": "Never advise.", "kind": "directive"}));
        assert!(
            device.read("vault/reflections/screens-after-ten-delay-sleep.md").contains("topics:")
        );
        assert_eq!(device.findings(json!({"kernel": true})), [""; 0]);
    }
}

#[test]
fn what_an_old_hook_prints_is_not_injected_again_and_nothing_of_it_runs() {
    let plugin = r#"{"enabledPlugins": {"arscontexta@market": true}}"#;
    for (file, settings) in
        [("vault/.claude/settings.json", HOOKS), (".claude/settings.json", plugin)]
    {
        let device = ars_contexta(&[QUEUES[0]]);
        device.write(file, settings);
        assert!(
            device.run("init", json!({"yes": true}))["notices"]
                .to_string()
                .contains("leaves out what that prints")
        );
        assert!(
            strings(&device.run("doctor", json!({}))["checks"], "name")
                .contains(&"old hook".into())
        );
        let told = |host: Host, folder: &str| {
            let payload = json!({"hook_event_name": "SessionStart", "session_id": "s", "cwd": device.path(folder)});
            let event = Event::read(host, &payload).unwrap();
            let brief =
                rutter_ops::hook::handle(&device.environment, &event).unwrap().unwrap().text;
            ["Ring the clinic", "restless Sundays", "Quote the user"]
                .map(|part| brief.contains(part))
        };
        assert_eq!(
            [told(Host::Claude, "vault"), told(Host::Claude, ""), told(Host::Codex, "vault")],
            [[true, false, false], [true; 3], [true; 3]]
        );
        device.write(file, "{}");
        assert_eq!(told(Host::Claude, "vault"), [true; 3]);
        assert!(!device.path("vault/ran").exists());
    }
}

#[test]
fn an_obsidian_vault_keeps_its_folders_and_gets_maps_only_if_asked() {
    let files = [
        (".obsidian/app.json", "{}"),
        ("Zettelkasten/a.md", "a"),
        ("00 Inbox/b.md", "b"),
        ("Clippings/c.md", "c"),
        ("Daily/d.md", "d"),
    ];
    let device = Device::with(&files);
    let made = device.run("init", json!({"yes": true}));
    assert_eq!(
        ["notes", "inbox", "sources"].map(|role| made["design"]["folders"][role].clone()),
        ["Zettelkasten", "00 Inbox", "Clippings"].map(Value::from)
    );
    assert_eq!(
        (device.files("vault/.obsidian").len(), device.files("vault/Zettelkasten").len()),
        (1, 1)
    );
    assert_eq!(device.findings(json!({})), [""; 0]);
    device.accepted("evolve set", json!({"set": ["maps=on", "dashboards=on"]}));
    assert!(
        device.path("vault/Zettelkasten/home.md").exists()
            && device.read("vault/dashboards/inbox.base").contains("00 Inbox")
    );

    let device = Device::with(&files);
    device.run("init", json!({"yes": true, "preset": "research"}));
    assert!(device.path("vault/Zettelkasten/overview.md").exists());
}

#[test]
fn agentplanes_repository_gains_nothing_outside_its_context() {
    let device = Device::with(&[
        (".agentplane/context/derived/facts/facts.jsonl", ""),
        ("context/wiki/a.md", "a"),
        (".gitignore", ""),
    ]);
    let made = device.run("init", json!({"yes": true}));
    let created: Vec<String> = serde_json::from_value(made["created"].clone()).unwrap();
    assert_eq!(made["adopted"], "agentplane");
    assert_eq!(
        Vec::from_iter(created.iter().filter(|file| !file.starts_with("context/ops/"))),
        ["rutter.toml", "private/.gitignore"]
    );
}
