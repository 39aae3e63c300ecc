//! The operations behind the web page.

use serde_json::{Value, json};

use crate::device::{Device, strings};

fn open(device: &Device, reference: &str) -> Value {
    device.run("page note", json!({"ref": reference}))
}

fn html(device: &Device, reference: &str) -> String {
    open(device, reference)["html"].as_str().unwrap().into()
}

#[test]
fn a_note_is_rendered_with_its_lines_and_resolved_links() {
    let text = "---\nup: \"[[Other name]]\"\n---\n# A\n\nSee [[b#Why|it]], [b](sub/b.md)\nand [[gone]].\n\n![[dot.png]]\n";
    let other = "---\naliases: [Other name]\n---\n## Why\n\nBecause.\n";
    let device = Device::with(&[("a.md", text), ("sub/b.md", other), ("dot.png", "foo")]);
    let html = html(&device, "a");
    let paragraph = concat!(
        r#"<p data-lines="6 7">See <a data-ref="sub/b.md#section=Why">it</a>, "#,
        "<a data-ref=\"sub/b.md\">b</a>\nand ",
        r#"<span class="dangling" title="No such note: gone">gone</span>.</p>"#
    );
    assert!(html.contains(paragraph), "{html}");
    assert!(html.contains(r#"src="data:image/png;base64,Zm9v""#), "{html}");
    let up = &open(&device, "a")["fields"][0]["values"][0];
    assert_eq!(up, r#"<a data-ref="sub/b.md">Other name</a>"#);
    assert_eq!(open(&device, "sub/b.md#section=Why")["lines"], json!([4, 6]));
    assert_eq!(open(&device, "sub/b.md#section=Gone")["lines"], Value::Null);
}

#[test]
fn nothing_in_a_note_becomes_markup_or_is_loaded() {
    let bodies = [
        "<script>alert(1)</script>",
        "Text <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JaVa&#x53;cript:alert(1)) <javascript:alert(1)>",
        "[a](data:text/html,x) [b](//example.com) ![c](https://example.com/c.png)",
        "[a](<https://example.com/\" onclick=\"alert(1)>) [[\" onclick=\"alert(1)]]",
        "```\"><script>\n<script>\n```\n\n$<script>$ [^<script>]\n\n[^<script>]: x",
    ];
    for body in bodies {
        let html = html(&Device::with(&[("a.md", body)]), "a.md");
        assert!(!html.contains("<script") && !html.contains("<img"), "{html}");
        assert!(!html.contains("onclick=\""), "{html}");
        assert!(html.split("href=\"").skip(1).all(|rest| rest.starts_with("https://")), "{html}");
    }
}

#[test]
fn no_reference_leaves_the_vault() {
    let device = Device::with(&[("a.md", "![](../secret.png) ![](link.png)")]);
    device.write("secret.md", "secret");
    device.write("secret.png", "secret");
    #[cfg(unix)]
    std::os::unix::fs::symlink(device.path("secret.png"), device.path("vault/link.png")).unwrap();
    for outside in ["../secret.md", device.path("secret.md").to_str().unwrap()] {
        assert_eq!(device.refusal("page note", json!({"ref": outside})), "not-found");
    }
    assert_eq!(device.refusal("page note", json!({"ref": "repo:api/a.md"})), "path-refused");
    assert!(!html(&device, "a.md").contains("<img"));
}

/// A vault with a proposal that cites a source. Gives the proposal's id.
fn proposed() -> (Device, Value) {
    let device = Device::derived(&[]);
    device.write("vault/sources/manual.md", "# Manual\n\nA gauge reports every six minutes.\n");
    let request = json!({"text": "Poll rarely.", "sources": ["sources/manual.md#line=3"]});
    let id = device.run("remember", request)["id"].clone();
    (device, id)
}

#[test]
fn changed_evidence_comes_with_both_texts_and_counts_against_health() {
    let (device, id) = proposed();
    device.run("accept", json!({"id": id}));
    assert_eq!(strings(&open(&device, "poll-rarely")["citations"], "state"), ["fresh"]);
    device.replace("vault/sources/manual.md", "six", "two");
    let cited = &open(&device, "poll-rarely")["citations"][0];
    assert_eq!(
        [&cited["state"], &cited["old"], &cited["new"]],
        ["changed", "A gauge reports every six minutes.", "A gauge reports every two minutes."]
    );
    assert_eq!(device.run("page health", json!({}))["days"][0]["stale"], 1);
}

#[test]
fn health_keeps_one_count_for_each_day_and_leaves_the_vault_alone() {
    let mut device = Device::with(&[("a.md", "[[gone]]")]);
    device.environment.clock = || "2026-03-01T12:00:00Z".parse().unwrap();
    device.run("page health", json!({}));
    device.environment.clock = || "2026-03-05T12:00:00Z".parse().unwrap();
    device.run("page health", json!({}));
    device.write("vault/gone.md", "Here.");
    let before = device.contents();
    let days = device.run("page health", json!({}))["days"].clone();
    let errors: Vec<&Value> = days.as_array().unwrap().iter().map(|day| &day["errors"]).collect();
    assert_eq!(errors, [1, 0]);
    assert_eq!(device.contents(), before);
}

#[test]
fn an_edit_to_a_proposal_is_checked_and_binds_to_what_was_seen() {
    let (device, id) = proposed();
    let shown = device.run("page proposal", json!({"id": id}));
    let (seen, file) = (&shown["hash"], &shown["files"][0]);
    assert_eq!(file["citations"][0]["old"], "A gauge reports every six minutes.");
    let edit = |more: &str| {
        let text = format!("{}\n{more}\n", file["text"].as_str().unwrap());
        json!({"id": id, "seen": seen, "path": file["path"], "text": text})
    };
    let key = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    assert_eq!(device.refusal("page edit", edit(&key)), "check-failed");
    let mut elsewhere = edit("");
    elsewhere["path"] = "AGENTS.md".into();
    assert_eq!(device.refusal("page edit", elsewhere), "usage");

    device.run("page edit", edit("Really."));
    assert_eq!(device.refusal("page edit", edit("Again.")), "conflict");
    assert_eq!(device.refusal("accept", json!({"id": id, "seen": seen})), "conflict");
    device.run("accept", json!({"id": id}));
    assert!(device.read("vault/notes/poll-rarely.md").ends_with("Really.\n"));
}

/// Edits the first file of a proposal that `remember` makes, and accepts it.
fn accept_edited(device: &Device, request: Value, old: &str, new: &str) {
    let id = device.propose(request);
    let shown = device.run("page proposal", json!({"id": id}));
    let file = &shown["files"][0];
    let text = file["text"].as_str().unwrap().replacen(old, new, 1);
    let edit = json!({"id": id, "seen": shown["hash"], "path": file["path"], "text": text});
    device.run("page edit", edit);
    device.run("accept", json!({"id": id}));
}

#[test]
fn a_new_notes_title_and_name_follow_its_edited_claim_unless_they_were_chosen() {
    let device = Device::derived(&[]);
    device.write("vault/notes/old.md", "Paint is grey.\n");
    let request = json!({"text": "Buoys are red.", "supersedes": "old"});
    accept_edited(&device, request, "\nBuoys are red", "\nBuoys are yellow");
    assert!(!device.read("vault/notes/buoys-are-yellow.md").contains("red"));
    assert!(device.read("vault/notes/old.md").contains("[[buoys-are-yellow]]"));

    accept_edited(
        &device,
        json!({"text": "It is low.", "title": "Tide"}),
        "\nIt is low",
        "\nIt is high",
    );
    assert!(!device.read("vault/notes/tide.md").contains("low"));
    accept_edited(&device, json!({"text": "It rings.", "title": "Bell"}), "Bell", "Fog bell");
    assert!(device.read("vault/notes/fog-bell.md").contains("It rings."));
}

#[test]
fn a_note_that_was_emptied_is_not_accepted() {
    let device = Device::derived(&[]);
    let id = device.propose(json!({"text": "Buoys are red."}));
    let file = format!("vault/{}", device.inbox()[0]["path"].as_str().unwrap());
    let shown = device.run("page proposal", json!({"id": id}));
    device.replace(&file, shown["files"][0]["text"].as_str().unwrap(), "");
    assert_eq!(device.refusal("accept", json!({"id": id})), "check-failed");
}

#[test]
fn a_bare_address_is_a_link_except_in_code() {
    let text = "See https://example.com/a_b_c, `https://example.com/span` and ftp://example.com.\n\n\
                ```\nhttps://example.com/block\n```\n";
    let html = html(&Device::with(&[("a.md", text)]), "a.md");
    let addresses = html.split("href=\"").skip(1).filter_map(|rest| rest.split('"').next());
    assert_eq!(Vec::from_iter(addresses), ["https://example.com/a_b_c"]);
}

#[test]
fn a_made_up_pin_quotes_no_code() {
    let note = "---\nsources: [\"repo:api/keys.txt#line=1&pin=000000000000\"]\n---\nText.\n";
    let mut device = Device::derived(&[]);
    device.write("vault/notes/a.md", note);
    device.write("api/keys.txt", "not for the page\n");
    for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
        device.git("api", arguments);
    }
    device.environment.folder = device.path("api");
    let cited = &open(&device, "notes/a.md")["citations"][0];
    assert_eq!([&cited["state"], &cited["new"]], [&json!("changed"), &Value::Null]);
}
