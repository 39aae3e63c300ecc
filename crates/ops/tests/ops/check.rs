use rutter_ops::Exit;
use serde_json::json;

use crate::device::Device;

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
