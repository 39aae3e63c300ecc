//! Direct edits: making, changing, moving and explaining notes.

use serde_json::json;

use crate::device::{Device, strings};

fn with(notes: &[(&str, &str)]) -> Device {
    let device = Device::with_home_vault();
    notes.iter().for_each(|(path, text)| device.write(&format!("vault/{path}"), text));
    device
}

#[test]
fn a_new_note_gets_a_portable_name_and_never_replaces_another() {
    let template = "---\n_schema:\n  entity_type: decision\n  required: [description]\ntype: decision\ntitle: {{title}}\ntags: [adr]\n---\n# {{title}}\n\n## Why\n";
    let device = with(&[
        ("templates/Decision Template.md", template),
        ("notes/Build Plan.md", "x"),
        ("sources/a.md", "Split.\n"),
    ]);
    let mut request = json!({"title": "Read/Write: split?", "template": "decision", "modality": "decision", "sources": ["sources/a.md"], "tags": ["db"]});
    assert_eq!(device.refusal("note new", request.clone()), "check-failed");
    request["description"] = "Reads go to a replica".into();
    device.run("note new", request.clone());
    let fields = &device.run("why", json!({"subject": "read-write-split"}))["note"]["fields"];
    assert_eq!(
        (&fields["title"], &fields["tags"], &fields["_schema"]),
        (&json!("Read/Write: split?"), &json!(["adr", "db"]), &json!(null))
    );
    assert_eq!(device.refusal("note new", request), "conflict");
    assert_eq!(device.refusal("note new", json!({"title": "build-plan"})), "conflict");
    assert_eq!(
        device.refusal("note new", json!({"title": "x", "folder": "../out"})),
        "path-refused"
    );
    assert_eq!(
        strings(&device.run("note new", json!({"title": "CON"}))["files"], "path"),
        ["notes/con-note.md"]
    );
    assert!(
        device.run("note new", json!({"title": "The read/write split"}))["notices"][0]
            .as_str()
            .unwrap()
            .contains("read-write-split.md")
    );
}

#[test]
fn setting_a_field_keeps_every_other_byte_in_any_encoding() {
    let old = "---\r\n# why\r\nstatus: draft\r\ntags:\r\n- a\r\n\r\nv: 1.10\n---\r\ncafé\r\n\r\n## Risks #q3\r\n\r\nNone\r\n\r\n## End";
    let new = old
        .replace("draft", "done")
        .replace("- a\r\n", "  - a\r\n  - \"b: c\"\r\n")
        .replace("None", "Some");
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|c| c as u8).collect(),
    ];
    for encode in encodings {
        let device = with(&[("notes/bad.md", "---\ntitle: Cache: round two\n---\n")]);
        device.write("vault/notes/a.md", encode(old));
        assert!(
            device
                .attempt("note set", json!({"note": "a", "section": "Risks", "text": "x"}))
                .unwrap_err()
                .hint
                .unwrap()
                .contains("Risks #q3")
        );
        device.run("note set", json!({"note": "a", "fields": ["status=done", "tags+=b: c"], "section": "Risks #q3", "text": "Some"}));
        assert_eq!(device.files("vault")["vault/notes/a.md"], encode(&new));
        assert_eq!(
            device.refusal("note set", json!({"note": "bad", "fields": ["a=b"]})),
            "frontmatter-invalid"
        );
    }
}

#[test]
fn a_move_mends_every_link_and_citation() {
    let links = "---\nup: '[[My Plan]]'\nsupersedes: My Plan\n---\n[[My Plan#Risks|r]] ![[notes/My Plan#^b]] [p](My%20Plan.md#risks \"t\") [q](<./My Plan.md>) [r][ref] [[Scheme]] `[[My Plan]]`\n\n| [[my plan\\|x]] |\n|---|\n\n[ref]: ../notes/My%20Plan.md\n";
    let plan = "---\naliases: [Scheme]\n---\n## Risks\n\nSee [it](links.md), ![](../pic.png) and [[#Risks]]. ^b\n";
    let device = with(&[
        ("notes/My Plan.md", plan),
        ("notes/links.md", links),
        ("pic.png", ""),
        ("self/Road map.md", ""),
        ("projects/other.md", "[[Road map]]"),
    ]);
    device.run(
        "note new",
        json!({"title": "Cites", "sources": ["My Plan#section=risks", "notes/links.md#line=5"]}),
    );
    let before = device.contents();
    let moved = device.run("note mv", json!({"from": "My Plan", "to": "notes/deep/Road map"}));
    assert_eq!(
        device.read("vault/notes/links.md"),
        "---\nup: '[[notes/deep/Road map]]'\nsupersedes: \"notes/deep/Road map\"\n---\n[[notes/deep/Road map#Risks|r]] ![[notes/deep/Road map#^b]] [p](deep/Road%20map.md#risks \"t\") [q](<./deep/Road map.md>) [r][ref] [[Scheme]] `[[My Plan]]`\n\n| [[notes/deep/Road map\\|x]] |\n|---|\n\n[ref]: ./deep/Road%20map.md\n"
    );
    assert!(
        device
            .read("vault/notes/deep/Road map.md")
            .contains("[it](../links.md), ![](../../pic.png) and [[#Risks]]")
    );
    assert_eq!(device.read("vault/projects/other.md"), "[[self/Road map]]");
    let checked = device.run("check", json!({}));
    assert_eq!((&checked["findings"], &checked["citations"]["fresh"]), (&json!([]), &json!(2)));
    device.run("undo", json!({"id": moved["receipt"]}));
    assert_eq!(device.contents(), before);

    device.run("note mv", json!({"from": "pic.png", "to": "notes/"}));
    assert!(device.read("vault/notes/My Plan.md").contains("![](./pic.png)"));
    for (to, code) in [
        ("../out.md", "path-refused"),
        ("notes/links.md", "conflict"),
        ("private/plan", "check-failed"),
    ] {
        assert_eq!(device.refusal("note mv", json!({"from": "My Plan", "to": to})), code);
    }
}

#[test]
fn a_superseded_note_ranks_below_and_explains_itself() {
    let device =
        with(&[("notes/make.md", "Builds use make.\n"), ("notes/just.md", "We use just.\n")]);
    device.run("note supersede", json!({"old": "make", "new": "just"}));
    assert_eq!(device.find("builds use make")[..2], ["notes/just.md", "notes/make.md"]);
    assert_eq!(device.refusal("note supersede", json!({"old": "just", "new": "make"})), "conflict");
    assert_eq!(
        device.run("why", json!({"subject": "just"}))["note"]["backlinks"],
        json!(["notes/make.md:3"])
    );
    assert_eq!(
        strings(&device.run("why", json!({"subject": "make"}))["note"]["history"], "actor"),
        ["user"]
    );
}

#[test]
fn an_agents_edit_waits_in_the_inbox() {
    let mut device = with(&[("notes/a.md", "A\r\nend"), ("notes/b.md", "[[a]]")]);
    let id = device.set("RUTTER_AGENT", "1").run("note mv", json!({"from": "a", "to": "c"}))["id"]
        .clone();
    assert_eq!(device.read("vault/notes/b.md"), "[[a]]");
    device.run("accept", json!({"id": id}));
    assert_eq!(
        [device.read("vault/notes/b.md"), device.read("vault/notes/c.md")],
        ["[[c]]", "A\r\nend"]
    );
}

#[test]
fn old_faults_do_not_stop_a_move_and_what_is_no_link_is_pointed_out() {
    let cites = "---\nsources: [\"notes/w.md&pin=000000000000\"]\ntype: kb/notes/w.md\nsizes: [1, true]\n---\napi_key = [[w]]2 in the safe\n";
    let device = with(&[
        ("notes/w.md", "w"),
        ("notes/c.md", cites),
        ("notes/Taken.md", ""),
        ("view.base", "link(\"w\")"),
    ]);
    assert_eq!(device.refusal("note mv", json!({"from": "w", "to": "taken"})), "conflict");
    assert!(
        device.run("note mv", json!({"from": "w", "to": "moved"}))["notices"]
            .to_string()
            .contains("view.base")
    );
    device.run("note set", json!({"note": "c", "fields": ["sizes+=3"]}));
    let fields = &device.run("why", json!({"subject": "c"}))["note"]["fields"];
    assert_eq!(
        (&fields["type"], &fields["sizes"]),
        (&json!("kb/notes/moved.md"), &json!([1, true, 3]))
    );
}

#[test]
fn each_assignment_to_a_new_note_builds_on_the_last() {
    let device = Device::with_home_vault();
    device.run(
        "note new",
        json!({"title": "Tides", "tags": ["sea"], "set": ["tags+=moon", "tags+=sun"]}),
    );
    let why = device.run("why", json!({"subject": "tides"}));
    assert_eq!(why["note"]["fields"]["tags"], json!(["sea", "moon", "sun"]));
}

#[test]
fn text_without_a_section_is_refused_and_not_dropped() {
    let device = Device::with_home_vault();
    device.write("vault/notes/tides.md", "# Tides\n");
    let request = json!({"note": "tides", "fields": ["status=done"], "text": "New words."});
    assert_eq!(device.refusal("note set", request), "usage");
}

#[test]
fn tags_on_one_line_stay_apart_when_one_is_added() {
    let device = Device::with_home_vault();
    device.write("vault/notes/tides.md", "---\ntags: sea moon\n---\n");
    device.run("note set", json!({"note": "tides", "fields": ["tags+=sun"]}));
    assert!(device.read("vault/notes/tides.md").contains("- sea\n  - moon\n  - sun\n"));
}
