//! Notes as people keep them: in TOML and HTML, linked by title, and spelt in more than one way.

use serde_json::json;

use crate::device::{Device, strings};

/// A plain folder that is named as the vault, and so may be changed.
fn folder(notes: &[(&str, &str)]) -> Device {
    let mut device = Device::with(notes);
    device.environment.vault = Some(device.path("vault"));
    device
}

fn backlinks(device: &Device, note: &str) -> Vec<String> {
    strings(&device.run("graph backlinks", json!({"note": note}))["links"], "path")
}

#[test]
fn toml_frontmatter_is_searched_filtered_checked_and_edited_in_place() {
    let post = "+++\ntitle = \"Mooring\" # short\nup = '[[quay]]'\n\n[taxonomies]\ntags = [\"boats\"]\n+++\nDouble the lines.\n";
    let device =
        folder(&[("post.md", post), ("quay.md", "Stone.\n"), ("bad.md", "+++\na = b c\n+++\n")]);
    assert_eq!(
        device.refs(json!({"tag": ["boats"], "where": ["title=mooring"]})),
        ["post.md#line=8"]
    );
    assert_eq!(device.findings(json!({})), ["frontmatter-invalid bad.md"]);
    device.run("note set", json!({"note": "post", "fields": ["tags+=gales", "rank=2"]}));
    device.run("note mv", json!({"from": "quay", "to": "pilot's quay"}));
    let expected = post.replace("'[[quay]]'", "\"[[pilot's quay]]\"\nrank = 2");
    assert_eq!(device.read("vault/post.md"), expected.replace("\"boats\"", "\"boats\", \"gales\""));
}

#[test]
fn a_link_finds_a_note_by_id_or_title_unless_a_file_has_that_name() {
    let device = folder(&[
        ("1.md", "---\nid: k7x2\n---\n# What's Spare: Chain\n"),
        ("202602031200 Buoys.md", "Red and green.\n"),
        ("2.md", "# Tides\n"),
        ("tides.md", "High water.\n"),
        ("3.md", "# Log\n"),
        ("4.md", "+++\ntitle = 'Log'\n+++\n"),
        ("a.md", "[[what's spare: chain]]\n"),
        ("b.md", "[[whats-spare-chain]] [[202602031200]] [[Tides]]\n"),
        ("c.md", "[it](k7x2)\n"),
        ("d.md", "[[Log]]\n"),
        ("e.md", "[a path](whats-spare-chain)\n"),
        ("old.md", "---\nsuperseded_by: '[[k7x2]]'\n---\nRusty shackle.\n"),
    ]);
    assert_eq!(device.findings(json!({})), ["link-ambiguous d.md", "link-dangling e.md"]);
    assert!(device.attempt("check", json!({})).unwrap().text.contains("3.md, 4.md"));
    assert_eq!(backlinks(&device, "[[k7x2]]"), ["a.md", "b.md", "c.md", "old.md"]);
    assert_eq!(backlinks(&device, "2.md"), [""; 0]);
    assert_eq!(device.find("shackle"), ["1.md", "old.md"]);

    // A link by title needs no mending, until a file takes that name.
    device.run("note mv", json!({"from": "1.md", "to": "chain"}));
    assert!(device.read("vault/b.md").starts_with("[[whats-spare-chain]]"));
    device.run("note mv", json!({"from": "3.md", "to": "whats-spare-chain"}));
    device.run("note mv", json!({"from": "202602031200 Buoys.md", "to": "buoys"}));
    assert_eq!(device.read("vault/b.md"), "[[chain]] [[buoys]] [[Tides]]\n");
    let retitled = device.run("note set", json!({"note": "chain", "fields": ["title=Cable"]}));
    assert!(retitled["notices"].to_string().contains("a.md:1"), "{retitled}");
}

#[test]
fn a_link_by_file_name_is_mended_although_the_title_would_still_fit() {
    let device = folder(&[("anchor.md", "# Anchor\n"), ("a.md", "[[anchor]]\n")]);
    device.run("note mv", json!({"from": "anchor", "to": "kedge"}));
    assert_eq!(device.read("vault/a.md"), "[[kedge]]\n");
}

#[test]
fn links_in_html_are_checked_listed_and_mended() {
    let device = folder(&[
        ("pump.md", "<img src=\"pics/a.png?raw=1\" width=9>\n"),
        ("index.md", "See <a href='pump.md'>it</a>, or <a href=\"gone.md\">that</a>.\n"),
        ("pics/a.png", "png"),
    ]);
    assert_eq!(device.findings(json!({})), ["link-dangling index.md"]);
    assert_eq!(backlinks(&device, "pics/a.png"), ["pump.md"]);
    device.run("note mv", json!({"from": "pump.md", "to": "old/bilge pump.md"}));
    device.run("note mv", json!({"from": "pics/a.png", "to": "b.png"}));
    assert_eq!(
        device.read("vault/old/bilge pump.md"),
        "<img src=\"../pics/b.png?raw=1\" width=9>\n"
    );
    assert!(device.read("vault/index.md").contains("<a href='old/bilge%20pump.md'>"));
}

#[test]
fn vowel_marks_and_the_drawing_of_an_emoji_do_not_matter() {
    let device = folder(&[
        ("he.md", "ליד שֻׁלְחָן גדול #❤\u{fe0f}\n"),
        ("ar.md", "وَصَلَ القِطَارُ إلى مَحَطَّة المدينة مع أَحْمَد كتـــاب\n"),
        ("syr.md", "ܟܬܒܐ\n"),
    ]);
    for (query, note) in [
        ("שלחן", "he.md"),
        ("גָּדוֹל", "he.md"),
        ("\"محطة المدينة\"", "ar.md"),
        ("احمد", "ar.md"),
        ("كتاب", "ar.md"),
        ("ܟܬܳܒܳܐ", "syr.md"),
    ] {
        assert_eq!(device.find(query), [note], "{query}");
    }
    assert_eq!(device.refs(json!({"tag": ["#❤"]})), ["he.md#line=1"]);
}

#[test]
fn the_start_of_a_word_finds_the_word() {
    let device = folder(&[
        ("a.md", "The workers run on Kubernetes.\n"),
        ("b.md", "Use kubectl for the deployment.\n"),
        ("c.md", "A port for the workers.\n"),
        ("d.md", "A portable stove.\n"),
    ]);
    for (query, expected) in [
        ("kube*", &["a.md", "b.md"][..]),
        ("Kubernetes*", &["a.md"]),
        ("deploym*", &["b.md"]),
        ("\"on kube*\"", &["a.md"]),
        ("workers -kube*", &["c.md"]),
        ("kuber", &["a.md"]),
        ("\"kuber\"", &[]),
        ("port", &["c.md"]),
        ("*port*", &["c.md"]),
        ("port*", &["c.md", "d.md"]),
    ] {
        let mut found = device.find(query);
        found.sort();
        assert_eq!(found, expected, "{query}");
    }
}

#[test]
fn the_start_of_a_word_finds_a_commit() {
    let mut device = Device::with_home_vault();
    device.repo("tides", None);
    device.commit("tides", "Move the workers to Kubernetes");
    device.environment.folder = device.path("tides");
    assert_eq!(device.refs(json!({"query": "kube*", "scope": "commits"})).len(), 1);
}

/// On macOS and Windows, this runs on a file system that ignores case.
#[test]
fn a_rename_of_letter_case_is_made_committed_and_undone() {
    let device = Device::with_home_vault();
    device.write("vault/notes/pump.md", "# Bilge\n");
    device.write("vault/notes/a.md", "[[pump]] [it](pump.md) <a href=\"pump.md\">it</a>\n");
    device.git("vault", &["config", "core.ignorecase", "true"]);
    device.run("sync", json!({}));
    let before = device.contents();
    let committed = || {
        device.run("sync", json!({}));
        assert_eq!(device.git("vault", &["status", "--porcelain"]), "");
        let files = device.git("vault", &["ls-tree", "--name-only", "HEAD", "notes/"]);
        Vec::from_iter(files.lines().filter(|it| it.contains("ump")).map(String::from))
    };

    let moved = device.run("note mv", json!({"from": "notes/pump.md", "to": "Pump"}));
    assert_eq!(
        device.read("vault/notes/a.md"),
        "[[Pump]] [it](Pump.md) <a href=\"Pump.md\">it</a>\n"
    );
    assert_eq!(committed(), ["notes/Pump.md"]);
    device.run("undo", json!({"id": moved["receipt"]}));
    assert_eq!(device.contents(), before);
    assert_eq!(committed(), ["notes/pump.md"]);
    device.write("vault/notes/chart.png", "png");
    device.run("note mv", json!({"from": "notes/chart.png", "to": "Chart.PNG"}));
    assert!(device.contents().contains_key("vault/notes/Chart.PNG"));
}
