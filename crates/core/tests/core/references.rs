//! Parsing references and resolving links.

use rutter_core::citation::Cited;
use rutter_core::note::{Name, NameKind};
use rutter_core::reference::{Part, Reference};
use rutter_core::remote::normalise;
use rutter_core::resolve::Resolution::{Ambiguous, File, Folder, Missing, Outside};
use rutter_core::resolve::Resolver;
use rutter_core::text::LineSpan;

#[test]
fn references_print_as_they_parse() {
    for text in [
        "a.md",
        "C# tips.md#lines=2-4",
        "a.md#line=3&pin=00ff",
        "collection:docs/a.md#section=risks",
        "vault:team/a.md#^b1",
        "repo:api/src/a.rs#symbol=main",
    ] {
        assert_eq!(Reference::parse(text).unwrap().to_string(), text);
    }
    assert!(
        Reference::parse("a.md#lines=4-2").is_err() && Reference::parse("a.md#line=0").is_err()
    );
}

#[test]
fn looser_spellings_are_a_second_reading() {
    let part = |text| Reference::parse(text).unwrap().loosened().map(|reference| reference.part);
    assert_eq!(part("a.md:2-4"), Some(Part::Lines(LineSpan::new(2, 4))));
    assert_eq!(part("a.md#L2-L4"), Some(Part::Lines(LineSpan::new(2, 4))));
    assert_eq!(part("a#Limits"), Some(Part::Section("Limits".into())));
    assert_eq!(part("a.md"), None);
}

#[test]
fn links_resolve_as_in_obsidian() {
    let mut resolver = Resolver::new([
        "Node.js tips.md",
        "Cafe\u{301}.md",
        "a/Plan.md",
        "b/Plan.md",
        "b/deep/only.md",
        "pic.png",
    ]);
    resolver.add_names(&[Name { kind: NameKind::Alias, text: "The One".into() }], "b/deep/only.md");
    for (from, target, expected) in [
        ("x.md", "node.js TIPS", File("Node.js tips.md")),
        ("x.md", "Caf\u{e9}", File("Cafe\u{301}.md")),
        ("a/x.md", "Plan", File("a/Plan.md")),
        ("a/x.md", "b/Plan", File("b/Plan.md")),
        ("a/x.md", "../b/Plan.md", File("b/Plan.md")),
        ("a/x.md", "deep/only", File("b/deep/only.md")),
        ("a/x.md", "pic.png", File("pic.png")),
        ("a/x.md", "the one", File("b/deep/only.md")),
        ("x.md", "Plan", Ambiguous(vec!["a/Plan.md", "b/Plan.md"])),
        ("x.md", "./only.md", Missing),
        ("x.md", "eep/only", Missing),
        ("a/x.md", "../b/", Folder),
        ("x.md", "../out.md", Outside),
    ] {
        assert_eq!(resolver.resolve(from, target), expected, "{target}");
    }
    assert_eq!(resolver.near("olny.md", 3), ["b/deep/only.md"]);
}

#[test]
fn every_spelling_of_a_remote_is_one_name_without_credentials() {
    for url in [
        "https://example.com/acme/api.git",
        "https://user:p@ss/w@Example.com/Acme/api/",
        "git@example.com:acme/api.git",
        "ssh://git@example.com:2222/acme/api",
        "example.com/acme/api",
    ] {
        assert_eq!(normalise(url), "example.com/acme/api", "{url}");
    }
    assert_eq!(normalise("file:///srv/git/Api.git"), normalise("/srv/git/Api"));
}

#[test]
fn changed_lines_are_found_with_their_change() {
    let now = "fn retry() {\n    send();\n}\n\nfn limit() -> u32 {\n    5\n}\n";
    let cited = Cited::new("retry.rs", now.into(), |_, _| Vec::new());
    let part = Part::Lines(LineSpan::new(5, 7));
    assert_eq!(cited.successor(&part, Some("fn limit() -> u32 {\n    3\n}")), Some(part));
}

#[test]
fn rewriting_a_citation_changes_nothing_else() {
    let text = |pin: &str| format!("[\"a.md&pin={pin}\"] \0 a.md&pin={pin} data.md&pin=1");
    assert_eq!(rutter_core::citation::rewrite(&text("1"), "a.md&pin=1", "a.md&pin=2"), text("2"));
}

#[test]
fn a_line_range_may_end_at_the_largest_number() {
    let cited = Cited::new("a.md", "gone\nkept words\n".into(), |_, _| Vec::new());
    let found = cited.successor(&Part::Lines(LineSpan::new(1, u32::MAX)), Some("kept words"));
    assert_eq!(found, Some(Part::Lines(LineSpan::new(2, 2))));
}
