//! Showing what a reference names.

use serde_json::json;

use crate::device::{Device, strings};

const PLAN: &str = "---\naliases: [Roadmap]\n---\n# Plan\n\n## Risks ahead\n\nFirst risk. ^r1\n\n## Costs\n\nLow.\n";

fn device() -> Device {
    Device::with(&[
        ("work/Plan.md", PLAN),
        ("work/C# [draft].md", "sharp\n"),
        ("a/same.md", "a"),
        ("b/same.md", "b"),
        (".gitignore", "secret.md"),
        ("secret.md", "x"),
        (".trash/a.md", "x"),
        ("../outside.md", "x"),
    ])
}

#[test]
fn every_reference_form_names_its_lines() {
    let device = device();
    device.run("init", json!({"yes": true}));
    let absolute = format!("{}#line=8", device.path("vault/work/Plan.md").display());
    for (reference, lines) in [
        ("work/Plan.md", (1, 12)),
        ("work/Plan.md#lines=6-8", (6, 8)),
        ("plan#line=8", (8, 8)),
        ("Plan#lines=10-99", (10, 12)),
        ("Plan#section=risks-ahead", (6, 8)),
        ("Plan#Risks ahead", (6, 8)),
        ("Plan#^r1", (8, 8)),
        ("[[Roadmap#Costs|x]]", (10, 12)),
        ("work/Plan.md:8", (8, 8)),
        ("vault:vault/work/Plan.md#line=8", (8, 8)),
        (&absolute, (8, 8)),
    ] {
        let shown = device.run("show", json!({"refs": [reference]}));
        let text = PLAN
            .lines()
            .skip(lines.0 - 1)
            .take(lines.1 + 1 - lines.0)
            .collect::<Vec<_>>()
            .join("\n");
        assert_eq!(
            [&shown["path"], &shown["start_line"], &shown["end_line"], &shown["text"]],
            [&json!("work/Plan.md"), &json!(lines.0), &json!(lines.1), &json!(text)],
            "{reference}"
        );
    }
    assert_eq!(device.run("show", json!({"refs": ["work/C# [draft].md#line=1"]}))["text"], "sharp");
}

#[test]
fn a_pin_is_compared_with_the_text() {
    let pinned = |text| format!("Plan#line=12&pin={}", rutter_core::hash::pin(text));
    let matches =
        |text| device().run("show", json!({"refs": [pinned(text)]}))["pin_matches"].clone();
    assert_eq!((matches("Low.  \r\n"), matches("High.")), (true.into(), false.into()));
}

#[test]
fn several_references_and_globs_give_a_list() {
    let items = |refs| strings(&device().run("show", json!({ "refs": refs }))["items"], "ref");
    assert_eq!(
        items(json!(["*/same.md", "Plan#^r1"])),
        ["a/same.md", "b/same.md", "work/Plan.md#line=8"]
    );
    assert_eq!(items(json!(["work/*#section=costs"])), ["work/Plan.md#lines=10-12"]);
}

#[test]
fn a_wrong_reference_is_answered_with_what_there_is() {
    for (reference, offered) in [
        ("work/Plna.md", "work/Plan.md"),
        ("same", "a/same.md, b/same.md"),
        ("Plan#section=risks", "risks-ahead"),
        ("Plan#^r2", "r1"),
        ("Plan#line=13", "only 12 lines"),
        ("secret.md", "`secret.md` is not read: git ignores it"),
        ("secret", "`secret.md` is not read: git ignores it"),
        (".trash/a.md", "`.trash/a.md` is in the folder `.trash`, which is not read: its name"),
        ("../outside.md", "no note"),
    ] {
        let error = device().attempt("show", json!({"refs": [reference]})).unwrap_err();
        assert!(
            format!("{} {:?}", error.message, error.hint).contains(offered),
            "{reference}: {error:?}"
        );
    }
}

#[test]
fn a_glob_names_a_note_that_it_cannot_read() {
    let device = Device::with(&[("a.md", "Fine"), ("b.md", "Binary\0\0\0\0")]);
    let shown = device.run("show", json!({"refs": ["*.md"]}));
    assert_eq!(shown["items"].as_array().unwrap().len(), 1);
    assert!(shown["degraded"].as_str().unwrap().contains("b.md"), "{shown}");
}
