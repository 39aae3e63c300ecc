//! From what was said in sessions to directives, by way of the inbox.

use serde_json::{Value, json};

use crate::archive::{agent, call, result, user};
use crate::device::{Device, strings};

impl Device {
    pub fn inbox(&self) -> Vec<Value> {
        self.run("inbox", json!({}))["items"].as_array().unwrap().clone()
    }

    pub fn correct(&self, session: &str, folder: &str, words: &str) -> String {
        let brief = self.hook("SessionStart", session, folder);
        self.transcribe(
            session,
            folder,
            &[user("Add the gauge."), agent("Added it."), user(words), agent("Done.")],
        );
        self.hook("SessionEnd", session, folder);
        self.run("capture", json!({}));
        brief
    }
}

pub fn with_projects() -> Device {
    let device = Device::with_home_vault();
    ["tides", "buoys"]
        .into_iter()
        .for_each(|name| device.repo(name, Some(&format!("git@example.com:harbour/{name}.git"))));
    device
}

const TABS: &str = "No, use tabs, not spaces, because the linter wants them.";
const WORDED: &str = "Use tabs, not spaces, because the linter wants them.";

#[test]
fn a_correction_becomes_a_directive_of_its_project_only_once_accepted() {
    let device = with_projects();
    device.correct("one", "tides", TABS);
    assert!(!device.correct("two", "tides", "I told you to use tabs.").contains("tabs"));
    let [item] = &device.inbox()[..] else { panic!("{:?}", device.inbox()) };
    assert_eq!(item["actor"], "rutter");
    let advice = device.run("next", json!({"all": true})).to_string();
    assert!(advice.contains("until you decide") && !advice.contains("0 days"), "{advice}");
    device.run("sync", json!({"local": true}));
    assert!(!device.git("vault", &["log", "-p"]).contains("tabs"));

    let file = strings(&device.run("accept", json!({"id": item["id"]}))["files"], "path")
        .into_iter()
        .find(|file| file.starts_with("notes/"))
        .unwrap();
    let explained = &device.run("why", json!({"subject": file}))["note"];
    let fields = &explained["fields"];
    assert_eq!(
        [&fields["do"], &fields["avoid"], &fields["why"], &fields["project"]],
        ["Use tabs", "spaces", "the linter wants them", "tides"]
    );
    assert_eq!(
        (strings(&explained["sources"], "state"), &fields["said"]),
        (vec!["fresh".to_owned(); 2], &json!(2))
    );
    assert!(!device.hook("SessionStart", "other", "buoys").contains("tabs"));
    assert_eq!(device.run("mine", json!({}))["not_working"], json!([]));

    assert!(device.correct("three", "tides", "Stop using spaces, use tabs.").contains(WORDED));
    assert_eq!(
        device.run("mine", json!({}))["not_working"][0]["turns"],
        json!(["session:three#turn=2"])
    );
    assert_eq!(device.run("next", json!({}))["actions"][0]["code"], "drift");
    assert!(device.inbox()[0]["title"].as_str().unwrap().contains("strengthened"));
    device.run("accept", json!({"all": true}));
    assert!(device.read(&format!("vault/{file}")).contains("said: 3"));

    device.correct("four", "tides", "From now on use spaces instead of tabs.");
    assert!(device.inbox()[0]["title"].as_str().unwrap().contains("supersede"));
    device.run("accept", json!({"all": true}));
    let brief = device.hook("SessionStart", "five", "tides");
    assert!(brief.contains("spaces instead") && !brief.contains(WORDED), "{brief}");
}

#[test]
fn mining_is_bounded_groups_what_recurs_and_forgets_with_the_session() {
    let device = with_projects();
    device.write("vault/rutter.toml", "format = 1\n[thresholds]\nmined_per_day = 0\n[policy]\naccept = [\"directive\", \"note\"]\n");
    device.write("vault/CHARTER.md", "---\nautonomy: A4\n---\n");
    let failure = |port: u32| json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "t", "is_error": true, "content": format!("the staging database refused the connection on port {port}")}]}});
    for (number, (folder, words)) in [
        ("tides", "Always sign the release tags."),
        ("buoys", "You must always sign release tags."),
        ("tides", "Never log zzcoordinates."),
        ("tides", "Let's go with polling."),
    ]
    .into_iter()
    .enumerate()
    {
        let session = format!("session{number}");
        device.transcribe(
            &session,
            folder,
            &[
                user("Deploy."),
                call("Bash", json!({"command": "deploy"})),
                failure(5000 + number as u32),
            ],
        );
        device.correct(&session, folder, words);
    }
    assert!(device.inbox().is_empty());
    let found = device.run("mine", json!({"dry_run": true}))["waiting"].clone();
    assert_eq!(strings(&found, "kind"), ["preference", "preference", "decision", "failure"]);
    assert_eq!(
        (&found[0]["project"], found[0]["sources"].as_array().unwrap().len()),
        (&Value::Null, 2)
    );

    device.replace("vault/rutter.toml", "= 0", "= 3");
    for _ in 0..2 {
        device.run("capture", json!({}));
        assert_eq!(device.inbox().len(), 3);
    }
    device.run("forget", json!({"target": "session2"}));
    assert!(!device.holds("vault", "zzcoordinates") && !device.holds(".local", "zzcoordinates"));
}

#[test]
fn a_model_distils_by_the_users_criteria_and_host_memories_are_offered() {
    let device = with_projects();
    device.converse("one", "tides", "The gauge at the north pier reads 30 cm high.");
    device.write("vault/ops/save-criteria.md", "Keep quirks of gauges.");
    let order = device.run("mine", json!({"distil": ["one"]}))["orders"][0].clone();
    assert!(
        device.run("work show", json!({"id": order}))["prompt"]
            .as_str()
            .unwrap()
            .contains("quirks")
    );
    let submit = |kind: &str, quote: &str| {
        let memory = json!({"kind": kind, "text": "The north pier gauge reads 30 cm high.", "span": "t1", "quote": quote});
        strings(
            &device.run("work submit", json!({"id": order, "result": {"memories": [memory]}}))["faults"],
            "code",
        )
    };
    assert_eq!(
        [submit("lesson", "reads low"), submit("preference", "Understood")],
        [["quotation-false"]; 2]
    );
    assert!(submit("lesson", "reads 30 cm high").is_empty());

    let folder = format!(
        ".claude/projects/{}/memory",
        device.path("tides").display().to_string().replace(|c: char| !c.is_alphanumeric(), "-")
    );
    device.write(
        &format!("{folder}/MEMORY.md"),
        "# Memory\n- [Style](style.md)\n- Charts are drawn in metres\n",
    );
    device
        .write(&format!("{folder}/style.md"), "---\nname: style\n---\nAlways write tests first.\n");
    for _ in 0..2 {
        device.run("mine", json!({"memories": true}));
        let items = Value::from(device.inbox());
        assert_eq!(
            (strings(&items, "kind"), strings(&items, "project")),
            (vec!["note".into(), "directive".into(), "note".into()], vec!["tides".into(); 3])
        );
    }
}

#[test]
fn a_waiting_rule_gives_way_to_its_reversal_and_one_said_elsewhere_is_widened() {
    let device = with_projects();
    device.correct("one", "tides", "Never squash commits before merging.");
    device.correct("two", "tides", "I changed my mind, always squash commits before merging.");
    device.run("accept", json!({"all": true}));
    let brief = device.correct("three", "tides", "Thanks.");
    assert!(brief.contains("Always squash") && !brief.contains("Never squash"), "{brief}");
    device.correct("four", "buoys", "Always squash commits before merging.");
    assert!(device.inbox()[0]["title"].as_str().unwrap().contains("every project"));
    device.run("accept", json!({"all": true}));
    assert_eq!(device.hook("SessionStart", "five", "buoys").matches("squash commits").count(), 1);
}

fn waiting(device: &Device) -> Value {
    device.run("mine", json!({"dry_run": true}))["waiting"].clone()
}

#[test]
fn an_offer_cites_only_the_turns_that_say_it_and_shows_their_words() {
    let device = with_projects();
    for (session, words) in [
        ("one", "ok, always run the gauge tests."),
        ("two", "Always run the gauge tests on the staging gateway against fresh winter moorings."),
        ("three", "You must always run gauge tests."),
        ("four", "can you run the gauge tests and tell me what fails?"),
    ] {
        device.transcribe(session, "tides", &[user("Go."), agent("Added it."), user(words)]);
    }
    device.import();
    let found = waiting(&device);
    assert_eq!(
        (found.as_array().unwrap().len(), &found[0]["said"], &found[1]["said"]),
        (2, &json!(2), &json!(1))
    );
    device.run("mine", json!({"limit": 1}));
    let text = device.inbox()[0]["text"].to_string();
    let is_cited = |session| text.contains(&format!("session:{session}#turn=2"));
    assert_eq!(["one", "two", "three", "four"].map(is_cited), [true, false, true, false]);
    assert!(text.contains(found[0]["quote"].as_str().unwrap()), "{text}");
}

#[test]
fn answers_and_reasons_for_refusing_are_mined_and_failing_checks_are_not() {
    let device = with_projects();
    let refusal = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\ntoo slow";
    let answer = r#"User has answered: "Which time zone?"="Always store times in UTC"."#;
    let ran = |command: &str, output: &str| {
        [call("Bash", json!({"command": command})), result(output, true)]
    };
    for session in ["one", "two", "three"] {
        device.transcribe(session, "tides", &[user("Go.")]);
        device.transcribe(
            session,
            "tides",
            &ran("make lint", "Exit code 1\nerror: exported function lacks its doc comment"),
        );
        device.transcribe(
            session,
            "tides",
            &ran("make test", "Exit code 1\nerror: gauge database socket: connection refused"),
        );
    }
    device.transcribe("one", "tides", &ran("make soak", refusal));
    device.transcribe("one", "tides", &[call("AskUserQuestion", json!({})), result(answer, false)]);
    device.import();
    let mut texts = strings(&waiting(&device), "text");
    texts.sort();
    assert_eq!(
        texts,
        [
            "Always store times in UTC.",
            "Do not run `make soak`: too slow.",
            "error: gauge database socket: connection refused"
        ]
    );
}

#[test]
fn finds_of_the_first_release_are_judged_again_unless_settled_or_distilled() {
    let device = with_projects();
    let prompts = [
        "Go.",
        "Always sign the tags.",
        "now the chart please",
        "Never log positions.",
        "The pier gauge is off.",
    ];
    let records: Vec<Value> =
        prompts.into_iter().flat_map(|words| [user(words), agent("Done.")]).collect();
    device.transcribe("one", "tides", &records);
    device.import();
    let find = |kind: &str, turn: u32, words: &str, context: &str, settled: bool| json!({"kind": kind, "words": words, "context": context, "turn": turn, "time": null, "citation": null, "global": false, "settled": settled});
    let finds = [
        find("preference", 2, prompts[1], "Done.", true),
        find("correction", 3, prompts[2], "Done.", false),
        find("lesson", 5, "The pier gauge reads high.", "", false),
    ];
    let stored = json!({"format": 1, "entries": 10, "turns": 5, "finds": finds});
    device.write(".local/share/rutter/archive/.state/one.mined", stored.to_string());
    assert_eq!(
        strings(&waiting(&device), "text"),
        ["The pier gauge reads high.", "Never log positions."]
    );
}

#[test]
fn what_a_model_distils_does_not_wait_behind_guesses() {
    let device = with_projects();
    device.write("vault/rutter.toml", "format = 1\n[thresholds]\nmined_per_day = 1\n");
    device.correct("one", "tides", TABS);
    device.correct("two", "tides", "Never log positions.");
    device.converse("three", "tides", "The pier gauge is off by a foot.");
    let order = &device.run("mine", json!({"distil": ["three"]}))["orders"][0];
    let memory = json!({"kind": "lesson", "text": "The pier gauge is a foot out.", "span": "t1", "quote": "off by a foot"});
    device.run("work submit", json!({"id": order, "result": {"memories": [memory]}}));
    assert_eq!(device.inbox().len(), 2);
    assert!(Value::from(device.inbox()).to_string().contains("off by a foot"));
    assert_eq!(strings(&waiting(&device), "text"), ["Never log positions."]);
}

#[test]
fn what_was_said_in_a_private_project_is_not_listed_in_another() {
    let mut device = with_projects();
    device.write("vault/rutter.toml", "format = 1\n[thresholds]\nmined_per_day = 0\n");
    device.run("privacy add", json!({"pattern": "example.com/harbour/buoys"}));
    device.correct("one", "buoys", TABS);
    for (folder, found) in [("tides", 0), ("buoys", 1), ("vault", 1)] {
        device.environment.folder = device.path(folder);
        let mined = device.run("mine", json!({"dry_run": true}));
        assert_eq!(strings(&mined["waiting"], "text").len(), found, "{folder}");
    }
}

#[test]
fn a_rule_from_outside_any_project_is_not_proposed_for_all() {
    let device = with_projects();
    device.write("scratch/plan.txt", "");
    device.correct("one", "scratch", TABS);
    assert_eq!(device.run("mine", json!({"dry_run": true}))["waiting"], json!([]));
    assert_eq!(device.run("inbox", json!({}))["items"], json!([]));
    device.correct("two", "tides", TABS);
    let title = device.inbox()[0]["title"].to_string();
    assert!(!title.contains("for every project"), "{title}");
}

#[test]
fn the_review_of_what_was_mined_stays_on_the_device() {
    let device = with_projects();
    device.correct("one", "tides", TABS);
    let order = device.run("work review", json!({"target": device.inbox()[0]["id"]}))["id"].clone();
    let may_sync = || {
        let mut files = device.files("vault");
        files.retain(|path, _| !path.starts_with("vault/private/"));
        files.values().any(|bytes| String::from_utf8_lossy(bytes).contains("linter"))
    };
    assert!(!may_sync());
    let page = device.run("work show", json!({"id": order}))["spans"][0]["ref"].clone();
    let finding = json!({"page": page, "criterion": "gaps", "message": "Which linter?"});
    device.run(
        "work submit",
        json!({"id": order, "result": {"verdict": "rework", "findings": [finding]}}),
    );
    assert_eq!(device.inbox()[0]["review"], "rework");
    assert!(!may_sync());
}
