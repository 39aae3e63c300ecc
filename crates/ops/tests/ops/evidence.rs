//! Citations: pinning them, and telling fresh from moved, changed, missing and unavailable.

use serde_json::{Value, json};

use crate::device::Device;

const CODE: &str =
    "use std::time;\n\n/// The gateway drops bursts.\nconst RETRIES: u32 = 3;\n\nfn main() {}\n";
const CLAIM: &str = "A silent tide gauge is retried three times before the alarm sounds.";
const QUESTION: &str = "how often is a silent tide gauge retried?";
const NOTE: &str = "notes/a-silent-tide-gauge-is-retried-three-times-before-the-alarm.md";

/// Standing in the repository `tides`, whose code a note cites.
fn with_cited_code() -> Device {
    let mut device = Device::with_home_vault();
    device.repo("tides", Some("git@example.com:harbour/tides.git"));
    device.write("tides/src/retry.rs", CODE);
    device.git("tides", &["add", "."]);
    device.work("tides", "Retry");
    device.environment.folder = device.path("tides");
    device.keep(json!({"text": CLAIM, "sources": ["src/retry.rs#lines=2-5"]}));
    device
}

fn evidence(device: &Device) -> Value {
    device.run("search", json!({"query": QUESTION, "mode": "keyword"}))["hits"][0]["evidence"]
        .clone()
}

fn prompt(device: &Device, session: &str) -> String {
    device.hook_with("UserPromptSubmit", session, "tides", json!({"prompt": QUESTION}))
}

fn edit(device: &Device, session: &str, file: &str) -> String {
    device.hook_with(
        "PostToolUse",
        session,
        "tides",
        json!({"tool_name": "Edit", "tool_input": {"file_path": device.path(file)}}),
    )
}

#[test]
fn a_reversed_decision_is_noticed_by_check_search_and_every_hook() {
    let device = with_cited_code();
    assert!(
        device.read(&format!("vault/{NOTE}")).contains("repo:tides/src/retry.rs#lines=3-4&pin=")
    );
    assert_eq!((evidence(&device), device.findings(json!({}))), (json!("fresh"), vec![]));
    assert!(prompt(&device, "one").contains(CLAIM));
    assert!(edit(&device, "one", "tides/src/retry.rs").contains("as it was"));
    assert_eq!(edit(&device, "one", "tides/src/other.rs"), "");

    device.write("tides/src/retry.rs", format!("// New\n// lines\n{}", CODE.replace("= 3", "= 0")));
    let answer = device.attempt("check", json!({})).unwrap();
    assert_eq!(device.findings(json!({"fix": true})), [format!("citation-changed {NOTE}")]);
    assert!(
        answer.text.contains("-const RETRIES: u32 = 3;\n    +const RETRIES: u32 = 0;"),
        "{}",
        answer.text
    );
    assert_eq!(evidence(&device), "changed");
    for told in [
        prompt(&device, "two"),
        device.hook("SessionStart", "three", "tides"),
        edit(&device, "one", "tides/src/retry.rs"),
    ] {
        assert!(told.contains(NOTE) && told.contains("changed") && !told.contains(CLAIM), "{told}");
    }
    assert_eq!(edit(&device, "one", "tides/src/retry.rs"), "");

    device.run("note confirm", json!({"note": NOTE}));
    assert!(device.read(&format!("vault/{NOTE}")).contains("retry.rs#lines=5-6&pin="));
    assert_eq!(evidence(&device), "fresh");
}

#[test]
fn text_that_only_moved_is_mended_and_a_lost_file_is_missing() {
    let device = with_cited_code();
    device.write(
        "tides/src/retry.rs",
        format!("{}{}", "// Above\r\n".repeat(50), CODE.replace('\n', "  \r\n")),
    );
    assert_eq!(
        (evidence(&device), device.findings(json!({}))),
        (json!("fresh"), vec![format!("citation-moved {NOTE}")])
    );
    let before = device.read(&format!("vault/{NOTE}"));
    assert!(device.findings(json!({"fix": true})).is_empty());
    assert_eq!(device.read(&format!("vault/{NOTE}")), before.replace("lines=3-4", "lines=53-54"));

    std::fs::rename(device.path("tides/src/retry.rs"), device.path("tides/backoff.rs")).unwrap();
    assert!(device.findings(json!({"fix": true})).is_empty());
    assert!(device.read(&format!("vault/{NOTE}")).contains("repo:tides/backoff.rs#lines=53-54"));
    std::fs::remove_file(device.path("tides/backoff.rs")).unwrap();
    assert_eq!(
        (evidence(&device), device.findings(json!({}))),
        (json!("missing"), vec![format!("citation-missing {NOTE}")])
    );
}

#[test]
fn a_branch_warns_only_in_its_checkout_and_absent_code_is_no_fault() {
    let mut device = with_cited_code();
    device.git("tides", &["switch", "-c", "trial"]);
    device.replace("tides/src/retry.rs", "= 3", "= 0");
    let finding = device.run("check", json!({}))["findings"][0].clone();
    assert_eq!(
        (&finding["code"], &finding["severity"]),
        (&json!("citation-changed"), &json!("warning"))
    );
    device.write("tides/src/retry.rs", format!("\n{CODE}"));
    assert_eq!(device.run("check", json!({"fix": true}))["repinned"], 0);

    device.replace("tides/src/retry.rs", "= 3", "= 0");
    device.environment.folder = device.path("vault");
    assert_eq!((evidence(&device), device.findings(json!({}))), (json!("fresh"), vec![]));
    device.git("tides", &["switch", "main"]);
    assert_eq!(evidence(&device), "changed");
    std::fs::remove_dir_all(device.path("tides")).unwrap();
    assert_eq!((evidence(&device), device.findings(json!({}))), (json!("unavailable"), vec![]));
}

#[test]
fn sections_and_rows_are_pinned_and_git_has_the_old_text() {
    let row = r#"{"id":"f1","statement":"Tides turn.","sources":["a"],"confidence":1,"status":"accepted"}"#;
    let device = Device::with(&[
        ("adr.md", "# ADR\n\n## The Decision\n\nUse SQLite.\n\n## Cost\n\nLow.\n"),
        ("facts/a.jsonl", row),
    ]);
    let cite = |reference: &str| {
        device.run("cite", json!({"reference": reference}))["ref"].as_str().unwrap().to_owned()
    };
    let (section, fact) = (cite("adr#The Decision"), cite("facts/a.jsonl#fact=f1"));
    assert!(section.starts_with("adr.md#section=the-decision&pin="));
    assert_eq!(device.refusal("cite", json!({"reference": "adr.md#lines=9-99"})), "not-found");
    device.write(
        "vault/note.md",
        format!("---\nsources:\n  - {section}\n  - '{fact}'\n  - https://example.com\n---\n"),
    );
    device.git("vault", &["init"]);
    device.git("vault", &["add", "."]);
    device.commit("vault", "All");
    device.replace("vault/adr.md", "# ADR\n", "# ADR\n\nMore.\n");
    device.write("vault/facts/a.jsonl", format!("{}\n{row}\n", row.replace("f1", "f0")));
    assert!(device.findings(json!({})).is_empty());

    device.replace("vault/adr.md", "SQLite.", "SQLite.\nNo longer.");
    let finding = device.run("check", json!({"changed": "HEAD"}))["findings"][0].clone();
    assert_eq!(
        (&finding["line"], &finding["evidence"]["old"]),
        (&json!(3), &json!("## The Decision\n\nUse SQLite."))
    );
    device.replace("vault/note.md", "sources:", "status: superseded\nsources:");
    assert!(device.findings(json!({})).is_empty());
}

#[test]
fn a_stale_directive_is_not_given_as_a_rule() {
    let device = with_cited_code();
    device.keep(json!({"text": "Keep the limit at zzthree.", "title": "Limit", "kind": "directive", "sources": ["src/retry.rs#line=4"]}));
    assert!(device.hook("SessionStart", "one", "tides").contains("zzthree"));
    device.replace("tides/src/retry.rs", "= 3", "= 0");
    let brief = device.hook("SessionStart", "two", "tides");
    assert!(!brief.contains("zzthree") && brief.contains("notes/limit.md"), "{brief}");
}

#[test]
fn a_strangers_vault_cannot_read_outside_itself() {
    let mut device = with_cited_code();
    device.write("stranger/rutter.toml", "format = 1\n");
    let cited =
        ["repo:tides/src/retry.rs", "../tides/src/retry.rs", &format!("vault:vault/{NOTE}")]
            .map(|file| format!("  - {file}&pin=000000000000\n"));
    device.write("stranger/a.md", format!("---\nsources:\n{}---\n", cited.concat()));
    device.environment.folder = device.path("stranger");
    let answer = device.attempt("check", json!({})).unwrap();
    assert_eq!(device.findings(json!({})), ["citation-invalid a.md"]);
    assert!(answer.json["citations"]["unavailable"] == 2 && !answer.text.contains("RETRIES"));
}

#[test]
fn the_write_hook_reports_an_edited_notes_new_faults() {
    let device = with_cited_code();
    device.write("vault/notes/plan.md", "[[old gap]]\n");
    device.run("check", json!({"baseline": true}));
    device.write("vault/notes/plan.md", "[[new gap]]\n\n[[old gap]]\n");
    let told = edit(&device, "one", "vault/notes/plan.md");
    assert!(
        told.contains("notes/plan.md:1 [link-dangling] `new gap`") && !told.contains("old gap"),
        "{told}"
    );
}

#[test]
fn a_twin_an_old_copy_or_an_old_branch_does_not_hide_a_reversal() {
    let changed = [format!("citation-changed {NOTE}")];
    let device = with_cited_code();
    device.git("tides", &["branch", "old"]);
    device.replace("tides/src/retry.rs", "= 3", "= 0");
    device.git("tides", &["commit", "-am", "Reverse"]);
    device.git("tides", &["switch", "old"]);
    assert_eq!(device.findings(json!({})), changed);

    let device = with_cited_code();
    device.write("tides/backup.rs", CODE);
    device.git("tides", &["add", "."]);
    device.commit("tides", "Copy");
    device.git("tides", &["rm", "src/retry.rs"]);
    assert_eq!(device.findings(json!({})), [format!("citation-missing {NOTE}")]);

    let device = with_cited_code();
    device.write("tides/twins.rs", "let retries = 3;\nupload();\nlet retries = 3;\n");
    device.run("note new", json!({"title": "Twin", "sources": ["twins.rs#line=1"]}));
    device.write("tides/twins.rs", "let retries = 9;\nupload();\nlet retries = 3;\n");
    device.replace(
        "tides/src/retry.rs",
        "/// The gateway drops bursts.\nconst RETRIES: u32 = 3;\n",
        "",
    );
    assert_eq!(device.findings(json!({})), [&changed[0], "citation-changed notes/twin.md"]);
    assert_eq!(device.refusal("note confirm", json!({"note": NOTE})), "citation-missing");
}

#[test]
fn no_excerpt_or_proposal_carries_private_text_into_what_syncs() {
    let mut device = with_cited_code();
    device.write("tides/.gitignore", "local.cfg\n");
    device.write("tides/local.cfg", "zzone\n");
    device.write("tides/log.txt", "<private>\nzztwo\n</private>\n");
    device.run("note new", json!({"title": "Both", "sources": ["local.cfg", "log.txt#line=2"]}));
    device.write("vault/notes/diary.md", "zzthree\n");
    device.run("note new", json!({"title": "Pay", "sources": ["diary"]}));
    for note in ["pay", "diary"] {
        device.run("note mv", json!({"from": note, "to": "private/notes/"}));
    }
    device.write("vault/notes/own.md", "---\nvisibility: private\n---\nzzfour\n");
    assert_eq!(
        device.refusal("note new", json!({"title": "Of it", "sources": ["own"]})),
        "check-failed"
    );
    device.set("RUTTER_AGENT", "1").run("note set", json!({"note": "own", "fields": ["a=1"]}));
    assert_eq!(device.refusal("check", json!({"baseline": true})), "autonomy");
    device.environment.folder = device.path("vault");
    device.run("sync", json!({"local": true}));
    let history = device.git("vault", &["log", "-p"]);
    assert_eq!(
        ["zzone", "zztwo", "zzthree", "zzfour"].iter().find(|word| history.contains(**word)),
        None
    );
}
