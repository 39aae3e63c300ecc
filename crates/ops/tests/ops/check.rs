//! The findings of `check`.

use rutter_ops::Exit;
use serde_json::json;

use crate::device::{Device, strings};

#[test]
fn sound_links_of_every_kind_give_no_finding() {
    let links = "[[Node.js tips]] [[caf\u{e9}]] [[NICKNAME]] ![[pic.png]] [[Node.js tips#Use it]] [n](Node.js%20tips.md#^b1) [[#Top]]\n\
                 [up](../../code/main.rs) [dir](../img/) [web](https://example.com/x.md) [i](../ignored.md) `[[in code]]`\n\n# Top\n";
    let device = Device::with(&[
        ("notes/a.md", links),
        ("notes/Node.js tips.md", "---\naliases: [Nickname]\n---\n## Use it\nx ^b1"),
        ("Cafe\u{301}.md", ""),
        ("img/pic.png", ""),
        (".gitignore", "ignored.md"),
        ("ignored.md", ""),
    ]);
    let answer = device.attempt("check", json!({})).unwrap();
    assert_eq!((&answer.json["findings"], answer.exit), (&json!([]), Exit::Done));
}

#[test]
fn each_fault_is_found_at_its_line() {
    let device = Device::with(&[
        ("bad.md", "---\ntitle: Cache: round two\n---\n[[Plann]]\n[[same]]\n[[plan#Gone]]\n"),
        ("plan.md", ""),
        ("a/same.md", ""),
        ("b/same.md", ""),
    ]);
    let answer = device.attempt("check", json!({})).unwrap();
    let findings = answer.json["findings"].as_array().unwrap();
    let summary: Vec<_> = findings
        .iter()
        .map(|finding| (finding["line"].as_u64().unwrap(), finding["code"].as_str().unwrap()))
        .collect();
    assert_eq!(
        summary,
        [
            (2, "frontmatter-invalid"),
            (4, "link-dangling"),
            (5, "link-ambiguous"),
            (6, "link-anchor-missing")
        ]
    );
    assert!(findings[1]["remedy"].as_str().unwrap().contains("plan.md"));
    assert_eq!(answer.exit, Exit::Objection);
    assert_eq!(device.attempt("check", json!({"paths": ["a"]})).unwrap().exit, Exit::Done);
}

#[test]
fn an_unreadable_date_and_a_miscased_role_folder_are_warnings() {
    let device = Device::with(&[
        ("rutter.toml", "[roles]\ninbox = \"in/Box\""),
        ("Sources/a.md", "---\npublished: false\nCreated: 01/02/2024\nupdated: 2024-02-01\n---\n"),
        ("in/Box/template.md", "---\ndate: {{date}}\ncreated:\n---\n"),
    ]);
    let findings = &device.run("check", json!({}))["findings"];
    assert_eq!(strings(findings, "code"), ["date-unreadable", "role-folder-case"]);
    assert_eq!(strings(findings, "severity"), ["warning"; 2]);
    assert_eq!(findings[0]["line"], 3);
    assert!(strings(findings, "remedy")[1].contains("sources = \"Sources\""));
}

#[test]
fn a_note_with_very_many_anchors_is_checked() {
    let section = |n| {
        format!("## Part {n}\n<a id=\"a{n}\"></a> [[#part-{n}]] [[#^b{n}]] [[#a{n}]] ^b{n}\n\n")
    };
    let text = (0..5_000).map(section).collect::<String>() + "[[#gone]]";
    let device = Device::with(&[("a.md", &text)]);
    let findings = &device.run("check", json!({}))["findings"];
    assert_eq!(strings(findings, "code"), ["link-anchor-missing"]);
}
