//! TOML frontmatter: what is read, and what an edit leaves alone.

use proptest::prelude::*;
use rutter_core::frontmatter::{Frontmatter, set};
use rutter_core::note::Note;
use serde_json::{Value, json};

const POST: &str = r#"+++
# Written at the quay.
title  = 'Winter mooring'  # shown in lists
date = 2026-02-03T10:00:00+01:00
params.a = 1
version = 1.10
params.b = 2
up = "[[Harbour]]"
aliases = [
    "lines", # the old name
    # From the first site.
    "ropes",
]

[taxonomies]
tags = ["Boats", "winter"]

[[menu.main]]
weight = 3
+++

Double the lines.
"#;

#[test]
fn toml_fields_are_read_like_any_others() {
    let note = Note::parse("a.md", POST);
    assert_eq!(note.title("a.md"), "Winter mooring");
    assert_eq!(note.date("a.md").unwrap().to_string(), "2026-02-03");
    assert_eq!(note.tags, ["boats", "winter"]);
    assert_eq!(note.frontmatter.list("version"), ["1.10"]);
    assert_eq!((note.links[0].target.as_str(), note.links[0].line), ("Harbour", 8));
    assert!(note.folded_fields().contains(&("menu.main.weight".into(), "3".into())));
    assert!(note.headings.is_empty());
}

#[test]
fn invalid_toml_is_placed_and_hides_no_other_field() {
    let text = "+++\ntitle = Mooring lines\nstatus = \"done\"\n[extra]\na = 1\n+++\n";
    let fields = Frontmatter::parse(text);
    assert_eq!(fields.error.unwrap().line, 2);
    assert_eq!(Value::from(fields.fields), json!({"status": "done", "extra": {"a": 1}}));
    assert!(set(text, "status", None).is_err());
    assert!(set("+++\ntitle = \"Open\"\n\nText\n", "a", Some(&json!(1))).is_err());
    assert_eq!(Frontmatter::parse("+++\nA cell.\n+++\nAnother.\n").body_start, 0);
}

#[test]
fn a_toml_edit_keeps_comments_and_layout() {
    let cases = [
        ("Title", Some(json!("Gales")), "'Winter mooring'", "'Gales'"),
        ("title", Some(json!("It's on")), "'Winter mooring'", "\"It's on\""),
        ("date", Some(json!("2026-03-01")), "2026-02-03T10:00:00+01:00", "2026-03-01"),
        ("status", Some(json!("done")), "]\n\n[tax", "]\nstatus = \"done\"\n\n[tax"),
        ("params.c", Some(json!(true)), "]\n\n[tax", "]\nparams.c = true\n\n[tax"),
        ("taxonomies.kinds", Some(json!(["a"])), "\"winter\"]\n", "\"winter\"]\nkinds = [\"a\"]\n"),
        ("version", None, "version = 1.10\n", ""),
        ("absent", None, "", ""),
        (
            "tags",
            Some(json!(["winter", "gale"])),
            "[\"Boats\", \"winter\"]",
            "[\"winter\", \"gale\"]",
        ),
        ("aliases", Some(json!(["ropes"])), "    \"lines\", # the old name\n", ""),
        ("aliases", Some(json!(["lines"])), "    \"ropes\",\n", ""),
        (
            "aliases",
            Some(json!(["lines", "ropes", "x"])),
            "\"ropes\",\n",
            "\"ropes\",\n    \"x\",\n",
        ),
    ];
    for (name, value, old, new) in cases {
        let expected = POST.replacen(old, new, 1);
        assert_eq!(set(POST, name, value.as_ref()).unwrap(), expected, "{name}");
        let windows = |text: &str| text.replace('\n', "\r\n");
        assert_eq!(
            set(&windows(POST), name, value.as_ref()).unwrap(),
            windows(&expected),
            "{name}"
        );
    }
    assert!(set(POST, "taxonomies", Some(&json!("flat"))).is_err());
    let only_tables = set("+++\n[extra]\na = 1\n+++\n", "b", Some(&json!(2))).unwrap();
    assert_eq!(only_tables, "+++\nb = 2\n[extra]\na = 1\n+++\n");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_that_is_set_in_toml_is_read_back(
        name in "title|aliases|tags|new|params\\.a",
        text in "[ -~\\n\\t\\x7fé]{0,12}",
        is_list: bool,
    ) {
        let value = if is_list { json!(["ropes", text]) } else { json!(text) };
        let edited = set(POST, &name, Some(&value)).unwrap();
        prop_assert_eq!(Frontmatter::parse(&edited).get(&name).cloned(), Some(value));
    }
}
