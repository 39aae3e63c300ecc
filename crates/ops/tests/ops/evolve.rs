//! Changing a vault's design: every change is a proposal, keeps the user's edits and can be undone.

use serde_json::{Value, json};

use crate::device::{Device, strings};

const KERNEL: [&str; 0] = [];

fn set(device: &Device, assignments: &[&str]) -> Value {
    device.accepted("evolve set", json!({"set": assignments}))
}

/// Makes the vault as an earlier rutter would have, whose house rules had `old` for `new`.
fn age(device: &Device, old: &str, new: &str) {
    let hash =
        |device: &Device| rutter_core::hash::short(device.read("vault/AGENTS.md").as_bytes(), 16);
    let before = hash(device);
    ["AGENTS.md", "ops/derivation/originals.json"]
        .iter()
        .for_each(|file| device.replace(&format!("vault/{file}"), new, old));
    device.replace("vault/ops/derivation/manifest.json", &before, &hash(device));
}

#[test]
fn an_edit_survives_an_upgrade_and_a_new_vocabulary_and_undo_restores_the_bytes() {
    let device = Device::derived(&["preset=research"]);
    age(&device, "Look first", "Search before you open files");
    device.replace(
        "vault/AGENTS.md",
        "- Keep claims directly",
        "- Mine: cite page numbers.\n- Keep claims directly",
    );
    device.replace(
        "vault/ops/templates/claim-template.md",
        "## Limits",
        "## My own heading\n\n## Limits",
    );
    device.replace("vault/rutter.toml", "[work]", "# mine\n[work]");
    device.write("vault/literature/paper.md", "# Paper\n\nSleep helps recall.\n");
    device.run("note new", json!({"title": "Sleep helps", "description": "Recall improves after a night's rest.", "text": "See [[claims/methods]], [paper](../literature/paper.md) and ![[plot.png]].", "sources": ["literature/paper.md#line=3"]}));
    device.run("note new", json!({"title": "A private doubt", "description": "The sample was far too small to trust.", "text": "Of [[sleep-helps]].", "private": true, "sources": ["claims/sleep-helps.md"]}));
    device.write("vault/claims/plot.png", [0x89, 0, 0xff]);
    device.write(
        "vault/claims/mixed.md",
        "---\r\ndescription: Saved with two kinds of line end.\r\n---\n[[methods]]\r\n",
    );
    device.write("vault/board.canvas", r#"{"nodes": [{"file": "claims/sleep-helps.md"}]}"#);
    let waiting = device.run("remember", json!({"text": "Naps help less."}))["id"].clone();

    assert_eq!(
        strings(&device.run("next", json!({"all": true}))["actions"], "code").last().unwrap(),
        "upgrade"
    );
    let upgrade = device.run("upgrade", json!({}))["id"].clone();
    let before_upgrade = device.contents();
    device.run("accept", json!({"id": upgrade}));
    let rules = device.read("vault/AGENTS.md");
    assert!(
        rules.contains("Search before you open files") && rules.contains("Mine: cite page numbers")
    );

    let renaming = device.run("evolve set", json!({"set": ["note=insight", "hub=Start", "extract=sift", "folders.sources=papers", "folders.inbox=drafts"]}))["id"].clone();
    let before_renaming = device.contents();
    device.run("accept", json!({"id": renaming}));
    let rules = device.read("vault/AGENTS.md");
    assert!(
        rules.contains("- Mine: cite page numbers.\n- Keep insights directly in `insights/`")
            && !rules.contains("claims/"),
        "{rules}"
    );
    assert!(device.read("vault/ops/templates/insight-template.md").contains("## My own heading"));
    assert!(device.read("vault/rutter.toml").contains("# mine\n[work]"));
    let note = device.read("vault/insights/sleep-helps.md");
    for part in [
        "type: insight",
        "[[start]]",
        "[[insights/methods]]",
        "(../papers/paper.md)",
        "papers/paper.md#line",
    ] {
        assert!(note.contains(part), "{note}");
    }
    assert!(
        device
            .read("vault/private/insights/a-private-doubt.md")
            .contains("insights/sleep-helps.md")
    );
    assert!(device.read("vault/board.canvas").contains("insights/sleep-helps.md"));
    assert_eq!(
        device.contents()["vault/insights/mixed.md"],
        before_renaming["vault/claims/mixed.md"]
    );
    assert!(device.path("vault/.claude/skills/sift/SKILL.md").exists());
    assert!(
        ["claims", "literature", "inbox", "private/claims", ".claude/skills/distil"]
            .iter()
            .all(|gone| !device.path(&format!("vault/{gone}")).exists())
    );
    assert_eq!(device.findings(json!({"kernel": true})), KERNEL);
    assert_eq!(device.run("check", json!({}))["citations"]["fresh"], 2);
    assert_eq!(device.run("upgrade", json!({}))["id"], Value::Null);

    device.run("accept", json!({"id": waiting}));
    assert!(device.read("vault/insights/naps-help-less.md").contains("type: insight"));
    device.run("undo", json!({"id": waiting}));
    device.run("undo", json!({"id": renaming}));
    assert_eq!(device.contents(), before_renaming);
    device.run("reject", json!({"id": renaming}));
    device.run("undo", json!({"id": upgrade}));
    let mut now = device.contents();
    now.retain(|file, _| !file.contains("/rejected/"));
    assert_eq!((now, device.path("vault/insights").exists()), (before_upgrade, false));
}

#[test]
fn any_preset_can_become_any_other() {
    let device = Device::derived(&[]);
    device.accepted("remember", json!({"text": "Gauges drift in winter."}));
    for preset in ["research", "personal", "team", "custom", "coding"] {
        set(&device, &[&format!("preset={preset}")]);
        assert_eq!(device.findings(json!({"kernel": true})), KERNEL, "{preset}");
    }
    let (mut now, new) = (device.contents(), Device::derived(&["preset=coding"]).contents());
    assert!(now.remove("vault/notes/gauges-drift-in-winter.md").is_some());
    assert_eq!(Vec::from_iter(now.keys()), Vec::from_iter(new.keys()));
}

#[test]
fn what_the_user_deleted_or_still_needs_is_left_so() {
    let device = Device::derived(&[]);
    std::fs::remove_file(device.path("vault/ops/manual.md")).unwrap();
    device.run("note new", json!({"title": "Tabs", "topics": ["conventions"]}));
    let proposal = device.run("evolve set", json!({"set": ["topics=Caching,Queues"]}));
    assert!(
        proposal["notices"].to_string().contains("conventions.md is no longer part of the design")
    );
    device.run("accept", json!({"id": proposal["id"]}));
    let exists = |file: &str| device.path(&format!("vault/{file}.md")).exists();
    assert_eq!(
        ["ops/manual", "notes/lessons", "notes/conventions", "notes/caching"].map(exists),
        [false, false, true, true]
    );
    device.accepted("upgrade", json!({"restore": true}));
    assert!(exists("ops/manual"));
}

#[test]
fn a_migration_takes_in_later_notes_and_never_overwrites() {
    let device = Device::derived(&[]);
    device.write("vault/memos/mine.md", "x");
    assert_eq!(device.refusal("evolve set", json!({"set": "note=memo"})), "path-refused");
    device.write("vault/.rutterignore", "notes/drafts/\n");
    assert_eq!(device.refusal("evolve set", json!({"set": "note=card"})), "path-refused");
    device.write("vault/.rutterignore", "");

    let id = device.run("evolve set", json!({"set": "note=card"}))["id"].clone();
    device.write("vault/notes/later.md", "[[notes/lessons]]");
    device.write("vault/cards/later.md", "mine");
    let before = device.contents();
    assert_eq!(
        (device.refusal("accept", json!({"id": id})), device.contents()),
        ("conflict".into(), before)
    );
    std::fs::remove_dir_all(device.path("vault/cards")).unwrap();
    device.run("accept", json!({"id": id}));
    assert_eq!(device.read("vault/cards/later.md"), "[[cards/lessons]]");

    // As on a machine whose private/ a sync has not moved.
    device.write("vault/private/notes/secret.md", "x");
    assert!(
        strings(&device.run("next", json!({"all": true}))["actions"], "code")
            .contains(&"stray-folder".into())
    );
    device.accepted("upgrade", json!({}));
    assert_eq!(device.read("vault/private/cards/secret.md"), "x");
}

#[test]
fn a_change_of_design_always_waits_for_a_person_and_stays_inside_the_vault() {
    let mut device = Device::derived(&[]);
    device.write(
        "vault/rutter.toml",
        device.read("vault/rutter.toml") + "[policy]\naccept = [\"evolution\"]\n",
    );
    device.write("vault/CHARTER.md", "---\nautonomy: A4\n---\n");
    let proposal = device.set("RUTTER_AGENT", "1").run("evolve set", json!({"set": "note=card"}));
    assert_eq!(proposal["receipt"], Value::Null);
    let file = format!("vault/{}", strings(&device.run("inbox", json!({}))["items"], "path")[0]);
    let text = device.read(&file);
    for place in ["../cards/", ".git/cards/", "private/cards/"] {
        device.write(&file, text.replace("to `cards/`", &format!("to `{place}`")));
        assert_eq!(device.refusal("accept", json!({"id": proposal["id"]})), "path-refused");
    }
}

#[test]
fn a_domain_gets_its_own_folder_and_template_unless_it_collides() {
    let device = Device::derived(&[]);
    device.write(
        "vault/notes/travel.md",
        "---\ndescription: Where to go in the summer months.\n---\n[[home]]",
    );
    for (request, code) in [
        (json!({"name": "Travel"}), "collision"),
        (json!({"name": "Lessons", "note": "moral"}), "constraint"),
        (json!({"name": "Rulings", "note": "decision"}), "constraint"),
        (json!({"name": "Recipes", "fields": ["status"]}), "constraint"),
        (json!({"name": "Recipes", "set": ["automation=manual"]}), "constraint"),
    ] {
        assert_eq!(device.refusal("evolve domain", request.clone()), code, "{request}");
    }
    device.accepted(
        "evolve domain",
        json!({"name": "Recipes", "fields": ["serves"], "set": ["schema=moderate"]}),
    );
    assert_eq!(
        device.refusal("note new", json!({"title": "Soup", "topics": ["recipes"]})),
        "check-failed"
    );
    device.run("note new", json!({"title": "Soup", "topics": ["Recipes"], "description": "Leek and potato, for a cold evening."}));
    assert!(device.read("vault/notes/recipes/soup.md").contains("serves:"));
    assert_eq!(device.refs(json!({"query": "leek", "collection": ["recipes"]})).len(), 1);
    assert_eq!(device.findings(json!({"kernel": true})), KERNEL);
}

#[test]
fn drift_is_measured_and_a_reseed_follows_it() {
    let device = Device::derived(&["preset=research", "granularity=atomic"]);
    assert_eq!(device.run("evolve reseed", json!({}))["id"], Value::Null);
    for number in 0..24 {
        device
            .write(&format!("vault/claims/meetings/m{number}.md"), "Word after word. ".repeat(400));
    }
    let drift = device.run("evolve", json!({}))["drift"].clone();
    assert_eq!(
        strings(&drift, "measured"),
        ["coarse", "hierarchical", "implicit", "moderate", "minimal"]
    );
    device.accepted("evolve reseed", json!({}));
    assert_eq!(device.run("evolve", json!({}))["drift"], json!([]));
    assert!(
        device.run("why", json!({"subject": "granularity"}))["reasons"][0]
            .as_str()
            .unwrap()
            .ends_with("the middle note of 24 has 1200 words")
    );
    assert!(device.read("vault/AGENTS.md").contains("for each event or day"));
}

#[test]
fn advice_needs_recurring_evidence_and_names_it() {
    let device = Device::derived(&["preset=research"]);
    let advice = || device.run("evolve", json!({}))["advice"].clone();
    for (number, text) in [
        "The pipeline took an hour.",
        "Too many phases for one page.",
        "I gave up on the pipeline.",
    ]
    .iter()
    .enumerate()
    {
        assert_eq!(advice(), json!([]));
        device.write(&format!("vault/ops/observations/o{number}.md"), text);
    }
    for number in 0..5 {
        device
            .write(&format!("vault/claims/n{number}.md"), "---\ntype: claim\ntags: [sleep]\n---\n");
    }
    assert_eq!(
        strings(&advice(), "set"),
        ["schema=moderate", "processing=moderate", "topics+=Sleep"]
    );
    assert_eq!(
        advice()[1]["evidence"],
        json!(["ops/observations/o0.md", "ops/observations/o1.md", "ops/observations/o2.md"])
    );
    device.run(
        "accept",
        json!({"id": device.run("evolve", json!({"propose": [2, 3]}))["proposed"]["id"]}),
    );
    assert!(
        device.read("vault/rutter.toml").contains("standard")
            && device.path("vault/claims/sleep.md").exists()
    );
    assert_eq!(strings(&advice(), "set"), ["schema=moderate"]);
}
