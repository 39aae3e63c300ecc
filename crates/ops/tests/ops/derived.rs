//! Vaults that `init` derives: each is sound, says why it is as it is, and works with every command.

use std::collections::BTreeSet;

use rutter_derive::{Dimension, Preset, Signal, Word};
use serde_json::{Value, json};

use crate::device::{Device, strings};

fn kernel(device: &Device) -> Vec<String> {
    device.findings(json!({"kernel": true, "full": true}))
}

/// No placeholder is left, and each skill, path, template, command and flag that is named exists.
fn assert_sound(device: &Device) {
    assert_eq!(kernel(device), [""; 0]);
    let files = device.contents();
    let exists = |path: &str| {
        files.keys().any(|file| file.starts_with(&format!("vault/{path}"))) || path == "private/"
    };
    for (file, bytes) in files.iter().filter(|(file, _)| !file.ends_with(".json")) {
        let text = String::from_utf8_lossy(bytes).replace("\\`", "").replace("\\{", "");
        assert!(!text.contains("{{") && !text.contains("{%"), "{file}");
        let is_manual = file.ends_with("manual.md");
        for span in text.split('`').skip(1).step_by(2) {
            let words: Vec<&str> = span.split(' ').collect();
            match words[..] {
                ["rutter", "show", reference] if reference.starts_with("collection:") => {
                    drop(device.run("show", json!({"refs": [reference]})))
                }
                ["rutter", ..] => assert_is_command(&words[1..]),
                ["--template", name] => {
                    assert!(exists(&format!("ops/templates/{name}-template.md")), "{file}: {span}")
                }
                [skill] if skill.starts_with('/') => assert!(
                    [".claude", ".agents"]
                        .iter()
                        .all(|host| exists(&format!("{host}/skills{skill}/SKILL.md"))),
                    "{file}: {span}"
                ),
                _ if span.ends_with('/')
                    || span.ends_with(".md")
                    || is_manual && span.contains('/') =>
                {
                    assert!(exists(span), "{file}: {span}")
                }
                _ => {}
            }
        }
    }
}

fn assert_is_command(words: &[&str]) {
    let named = |operation: &&rutter_ops::Operation| {
        words.starts_with(&operation.name.split(' ').collect::<Vec<_>>())
    };
    let operation = rutter_ops::operations()
        .filter(named)
        .max_by_key(|operation| operation.name.len())
        .unwrap_or_else(|| panic!("{words:?}"));
    let command = (operation.describe)(clap::Command::new(operation.name));
    for flag in
        words.iter().filter_map(|word| word.strip_prefix("--")).filter(|flag| *flag != "review")
    {
        assert!(
            command.get_arguments().any(|argument| argument.get_long() == Some(flag)),
            "{words:?}"
        );
    }
}

#[test]
fn every_preset_gives_a_sound_vault_and_the_same_bytes_each_time() {
    for preset in Preset::ALL {
        let [one, other] = [(); 2]
            .map(|()| Device::derived(&[&format!("preset={}", preset.name()), "dashboards=on"]));
        assert_sound(&one);
        assert_eq!(one.contents(), other.contents());
        assert!(one.read("vault/AGENTS.md").len() < 2_000);
        assert!(!one.path("vault/.obsidian").exists());
        assert_eq!(one.run("upgrade", json!({}))["id"], Value::Null);
    }
}

#[test]
fn the_library_names_only_commands_that_exist() {
    for (_, text) in rutter_derive::library::NOTES {
        let text = text.replace('\n', " ");
        let spans =
            text.split('`').skip(1).step_by(2).filter_map(|span| span.strip_prefix("rutter "));
        spans.for_each(|span| assert_is_command(&span.split(' ').collect::<Vec<_>>()));
    }
}

fn random_answers(random: &mut fastrand::Rng) -> Value {
    const WORDS: [&str; 16] = [
        "memory",
        "Field note",
        "idée",
        "記録",
        "reflection",
        "decision",
        "user's story",
        "true",
        "goal",
        "index",
        "CON",
        "analysis",
        "task",
        "Archive",
        "sift",
        "weave in",
    ];
    const TEXTS: [&str; 9] = [
        "Goals",
        "C++ & [[Rust]]",
        "a: b # c",
        "{{ title }} `rm` <!-- x",
        "Templates",
        "旅行",
        "Home",
        "Archives",
        "🙂",
    ];
    let (mut dice, mut answers) = (random.fork(), json!({}));
    let mut maybe = |odds: u8| dice.u8(..odds) == 0;
    let pick = |random: &mut fastrand::Rng, from: &[&'static str]| from[random.usize(..from.len())];
    if !maybe(3) {
        answers["preset"] = json!(Preset::ALL[random.usize(..Preset::ALL.len())]);
    }
    let heard = |_| json!({"signal": Signal::ALL[random.usize(..Signal::ALL.len())], "strength": pick(random, &["high", "medium", "low"]), "quote": pick(random, &TEXTS)});
    answers["signals"] = (0..6).filter(|_| maybe(2)).map(heard).collect();
    for dimension in Dimension::ALL.into_iter().filter(|_| maybe(3)) {
        answers["dimensions"][dimension.name()] =
            dimension.positions()[random.usize(..dimension.positions().len())].0.into();
    }
    for word in Word::ALL.iter().filter(|_| maybe(5)) {
        answers["vocabulary"][word.name()] = pick(random, &WORDS).into();
    }
    for role in
        ["notes", "inbox", "sources", "tasks", "self", "projects"].into_iter().filter(|_| maybe(8))
    {
        answers["folders"][role] =
            pick(random, &["Mes idées", "a/b", "raw", "00 In", "wiki"]).into();
    }
    for feature in ["self", "semantic_search", "hooks", "skills", "dashboards", "transcripts"]
        .into_iter()
        .filter(|_| maybe(3))
    {
        answers["features"][feature] = random.bool().into();
    }
    for field in ["purpose", "about"].into_iter().filter(|_| maybe(2)) {
        answers[field] = pick(random, &TEXTS).into();
    }
    for list in ["topics", "goals", "categories"].into_iter().filter(|_| maybe(2)) {
        answers[list] = (0..random.usize(..5)).map(|_| pick(random, &TEXTS)).collect();
    }
    if maybe(2) {
        answers["expected_notes"] = random.u32(..600).into();
    }
    if maybe(3) {
        answers["personality"] = json!({"warmth": "playful", "opinions": "neutral"});
    }
    if maybe(4) {
        answers["domains"] = json!([{"name": pick(random, &WORDS), "note": pick(random, &WORDS), "fields": ["serves"], "dimensions": {"schema": "dense"}}]);
    }
    answers
}

#[test]
fn two_hundred_random_answers_give_sound_vaults() {
    let mut random = fastrand::Rng::with_seed(6);
    let passes = |answers: &Value| {
        rutter_derive::derive(&rutter_derive::Answers::parse(&answers.to_string()).unwrap()).is_ok()
    };
    let all: Vec<Value> =
        std::iter::repeat_with(|| random_answers(&mut random)).filter(passes).take(200).collect();
    let try_each = |some: &[Value]| {
        for answers in some {
            let device = Device::with(&[]);
            device.write("answers.json", answers.to_string());
            device.run("init", json!({"yes": true, "answers": "../answers.json"}));
            let outcome =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| assert_sound(&device)));
            assert!(outcome.is_ok(), "{answers}");
        }
    };
    std::thread::scope(|scope| {
        all.chunks(50).for_each(|some| drop(scope.spawn(move || try_each(some))))
    });
}

#[test]
fn breaking_any_one_primitive_gives_its_finding() {
    fn note(device: &Device, name: &str, fields: &str, body: &str) {
        device.write(
            &format!("vault/notes/{name}.md"),
            format!("---\n{fields}\n---\n# Tides\n\n{body}\n"),
        );
    }
    fn remove(device: &Device, path: &str) {
        let path = device.path(&format!("vault/{path}"));
        std::fs::remove_file(&path).or_else(|_| std::fs::remove_dir_all(&path)).unwrap();
    }
    const SOUND: &str =
        "description: The gauges report every six minutes.\ntopics: [\"[[lessons]]\"]";
    type Damage = fn(&Device);
    let cases: [(&str, Damage); 19] = [
        ("markdown-yaml", |device| note(device, "a", &format!("{SOUND}\ntags: [unclosed"), "")),
        ("wiki-links", |device| note(device, "a", SOUND, "[[nowhere]]")),
        ("moc-hierarchy", |device| {
            note(device, "a", "type: map\ndescription: A map that nothing leads to.", "")
        }),
        ("moc-hierarchy", |device| {
            device.write(
                "vault/notes/home.md",
                "---\ndescription: No longer a map at all.\n---\n[[lessons]]",
            )
        }),
        ("description-field", |device| note(device, "a", "topics: [\"[[lessons]]\"]", "")),
        ("description-field", |device| {
            note(device, "a", "description: Tides\ntopics: [\"[[lessons]]\"]", "")
        }),
        ("topics-footer", |device| {
            note(device, "a", "description: The gauges report every six minutes.", "")
        }),
        ("schema-enforcement", |device| remove(device, "ops/templates")),
        ("schema-enforcement", |device| {
            device.replace("vault/ops/templates/note-template.md", "required: []", "required: [")
        }),
        ("schema-enforcement", |device| {
            device.replace(
                "vault/ops/templates/map-template.md",
                "required: []",
                "required: [owner]",
            )
        }),
        ("self-space", |device| remove(device, "self/identity.md")),
        ("session-rhythm", |device| device.write("vault/AGENTS.md", "# Rules\n")),
        ("unique-addresses", |device| {
            ["a", "b/a"].into_iter().for_each(|name| {
                note(device, name, &SOUND.replace("six", &name.replace('/', "")), "")
            })
        }),
        ("discovery-first", |device| {
            ["a", "b"].into_iter().for_each(|name| note(device, name, SOUND, ""))
        }),
        ("operational-learning-loop", |device| remove(device, "ops/tensions")),
        ("operational-learning-loop", |device| {
            device.write("vault/ops/observations/a.md", "---\nstatus: someday\n---\n")
        }),
        ("task-stack", |device| remove(device, "tasks")),
        ("task-stack", |device| device.write("vault/ops/queue/a.json", "{")),
        ("methodology-folder", |device| remove(device, "ops/methodology")),
    ];
    for (primitive, damage) in cases {
        let device = Device::derived(&[]);
        damage(&device);
        let codes: BTreeSet<String> =
            strings(&device.run("check", json!({"kernel": true}))["findings"], "code")
                .into_iter()
                .filter(|code| code.starts_with("kernel-"))
                .collect();
        assert_eq!(Vec::from_iter(codes), [format!("kernel-{primitive}")]);
    }
}

#[test]
fn doctor_has_the_primitives_of_the_device() {
    let failing = |device: &Device| -> BTreeSet<String> {
        let checks = device.run("doctor", json!({}))["checks"].as_array().unwrap().clone();
        checks
            .iter()
            .filter(|check| check["state"] != "ok")
            .flat_map(|check| {
                serde_json::from_value::<Vec<String>>(check["primitives"].clone()).unwrap()
            })
            .collect()
    };
    let mut device = Device::derived(&[]);
    assert_eq!(
        Vec::from_iter(failing(&device)),
        ["semantic-search", "session-capture", "session-rhythm", "tree-injection"]
    );

    device = device.and_models();
    device.write("bin/rutter", "");
    device.environment.executable = Some(device.path("bin/rutter"));
    device.set("RUTTER_NO_BACKGROUND", "1");
    device.run("connect", json!({"host": "claude"}));
    device.run("index", json!({}));
    device.write(".local/share/rutter/fired/claude", "2026-01-01T00:00:00Z");
    assert_eq!(failing(&device), [].into());
    let settings = device.read("vault/rutter.toml");
    for (more, primitive) in [
        ("[capture]\nlevel = \"off\"", "session-capture"),
        ("[brief]\nbudget = 1", "tree-injection"),
    ] {
        device.write(
            "vault/self/goals.md",
            "- Ship the harbour's tide tables before the spring tides.\n".repeat(9),
        );
        device.write("vault/rutter.toml", format!("{settings}{more}"));
        assert_eq!(failing(&device), [primitive.to_owned()].into());
    }
}

#[test]
fn a_journal_and_a_research_vault_differ_and_every_command_works_in_both() {
    let [journal, research] =
        ["personal", "research"].map(|preset| Device::derived(&[&format!("preset={preset}")]));
    for (device, [notes, inbox, sources, tasks], word, topic, skill, rule) in [
        (
            &journal,
            ["journal", "jottings", "keepsakes", "intentions"],
            "entry",
            "health",
            "look-back",
            "Do not diagnose",
        ),
        (
            &research,
            ["claims", "inbox", "literature", "tasks"],
            "claim",
            "methods",
            "reassess",
            "Make one claim in each claim",
        ),
    ] {
        let has = |device: &Device| {
            [
                device.read("vault/AGENTS.md").contains(rule),
                device.path(&format!("vault/.claude/skills/{skill}")).exists(),
                device.path(&format!("vault/ops/templates/{word}-template.md")).exists(),
                device.path(&format!("vault/{notes}")).exists(),
            ]
        };
        assert_eq!(
            [has(device), has(if word == "entry" { &research } else { &journal })],
            [[true; 4], [false; 4]]
        );

        device
            .write(&format!("vault/{sources}/log.md"), "# Log\n\nCold water steadies the pulse.\n");
        device.run("note new", json!({"title": "Swimming calms", "description": "A cold swim steadied my pulse for hours.", "topics": [topic]}));
        let note = device.read(&format!("vault/{notes}/swimming-calms.md"));
        assert!(
            note.contains(&format!("type: \"{word}\""))
                && note.contains(&format!("[[{topic}]]"))
                && !note.contains("_schema"),
            "{note}"
        );
        let proposal = device.run("remember", json!({"text": "Lanterns need oil weekly.", "sources": [format!("{sources}/log.md#line=3")]}));
        assert!(strings(&device.run("inbox", json!({}))["items"], "path")[0].starts_with(inbox));
        device.run("accept", json!({"id": proposal["id"]}));
        assert!(
            device
                .read(&format!("vault/{notes}/lanterns-need-oil-weekly.md"))
                .contains(&format!("type: {word}"))
        );
        device.accepted("remember", json!({"text": "Never skip breakfast.", "kind": "directive"}));
        device
            .accepted("remember", json!({"text": "The maps felt crowded.", "kind": "observation"}));
        device.run("task add", json!({"title": "Buy oil"}));
        assert_eq!(
            strings(&device.run("task list", json!({}))["tasks"], "path"),
            [format!("{tasks}/buy-oil.md")]
        );
        assert!(
            device.run("brief", json!({}))["text"]
                .as_str()
                .unwrap()
                .contains("Never skip breakfast")
        );
        device.run(
            "task done",
            json!({"task": "buy-oil", "lessons": ["Oil is cheaper by the drum than by the can."]}),
        );
        device.run("accept", json!({"all": true}));
        device.run("note mv", json!({"from": "swimming-calms", "to": "cold-swims"}));
        device.run("note set", json!({"note": "cold-swims", "fields": ["status=draft"]}));
        assert_eq!(device.find("pulse"), [format!("{notes}/cold-swims.md")]);
        device.run("learn notes", json!({"paths": [format!("{sources}/log.md")]}));
        assert!(
            device.run("work show", json!({}))["prompt"]
                .as_str()
                .unwrap()
                .contains(&format!(" {word} of its own"))
        );
        for operation in [
            "next",
            "stats",
            "status",
            "rethink",
            "consolidate",
            "mine",
            "sources",
            "sessions",
            "privacy",
            "doctor",
            "evolve",
            "why",
            "help",
            "work",
        ] {
            device.run(operation, json!({}));
        }
        assert_eq!(device.findings(json!({"kernel": true})), [""; 0]);
    }
}

#[test]
fn why_traces_a_file_or_a_setting_to_the_users_words() {
    let device = Device::with(&[]);
    device.write(
        "answers.yaml",
        "signals:\n  - {signal: wants-rigour, quote: check everything twice}\n",
    );
    device.run("init", json!({"yes": true, "answers": "../answers.yaml"}));
    let why = |subject: &str| device.run("why", json!({"subject": subject}));
    for subject in ["work.depth", "processing", "AGENTS.md", "claim-template"] {
        assert!(
            why(subject)["reasons"].to_string().contains("check everything twice"),
            "{subject}"
        );
    }
    for file in device.contents().keys().map(|file| file.trim_start_matches("vault/")).chain([
        "claims/",
        "note",
        "thresholds.stale_days",
    ]) {
        assert!(why(file)["reasons"][0].is_string(), "{file}");
    }
    device.replace("vault/rutter.toml", "deep", "quick");
    assert_eq!(
        [&why("work.depth")["edited"], &why("rutter.toml")["edited"], &why("AGENTS.md")["edited"]],
        [true, true, false]
    );
    device.write("vault/claims/mine.md", "[[methods]]");
    assert_eq!(why("mine")["note"]["links"], json!(["claims/methods.md"]));
}

#[test]
fn a_refused_design_writes_nothing() {
    let device = Device::with(&[]);
    let request = json!({"folder": "new", "yes": true, "set": ["hooks=off", "automation=full"]});
    assert_eq!((device.refusal("init", request), device.files("").len()), ("constraint".into(), 0));
}

#[test]
fn help_follows_the_state_of_the_vault() {
    let first =
        |device: &Device| strings(&device.run("help", json!({}))["steps"], "command").remove(0);
    assert_eq!(first(&Device::with(&[])), "rutter tour");
    let device = Device::derived(&[]);
    assert_eq!(first(&device), "rutter setup");
    device.run("remember", json!({"text": "Gauges drift."}));
    assert_eq!(first(&device), "rutter inbox --review");
}
