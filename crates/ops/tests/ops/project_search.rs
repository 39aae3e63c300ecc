//! A plain search covers the project: notes, documents, sessions and commits.

use serde_json::{Value, json};

use crate::archive::{agent, user};
use crate::device::{Device, strings};

fn project() -> Device {
    let mut device = Device::with_home_vault();
    device.repo("api", Some("git@example.com:me/api.git"));
    device.repo("web", Some("git@example.com:me/web.git"));
    device.write("vault/notes/buoys.md", "# Moorings\n\nA buoy needs two anchors.");
    device.commit_file("docs/paint.md", "# Paint\n\nEach buoy is yellow.", "Say which colour");
    device.commit_file("lamp.rs", "", "Blink twice\n\nShips mistook the buoy for a star.");
    device.transcribe("asked", "api", &[user("Move the buoy north."), agent("Done.")]);
    device.transcribe("answered", "api", &[user("Go on."), agent("The buoy is moored.")]);
    device.transcribe("theirs", "web", &[user("Draw the buoy."), agent("Done.")]);
    device.import();
    device.environment.folder = device.path("api");
    device
}

fn hits(device: &Device, mut request: Value) -> Value {
    (request["mode"], request["limit"]) = ("keyword".into(), 20.into());
    device.run("search", request)["hits"].take()
}

fn kinds(device: &Device, request: Value) -> String {
    let mut kinds = strings(&hits(device, request), "kind");
    kinds.sort();
    kinds.join(" ")
}

#[test]
fn a_plain_search_covers_the_project_and_each_hit_says_what_it_is_and_can_be_shown() {
    let device = project();
    let plain = json!({"query": "buoy"});
    assert_eq!(kinds(&device, plain.clone()), "accepted committed concluded documented said");
    for hit in hits(&device, plain).as_array().unwrap() {
        let shown = device.run("show", json!({"refs": [hit["ref"]]}));
        assert!(shown["text"].as_str().unwrap().contains("buoy"), "{hit}");
        assert!(hit["date"].is_string() || hit["kind"] == "accepted", "{hit}");
        assert_eq!(
            hit["author"] == "test",
            hit["kind"] == "committed" || hit["kind"] == "documented"
        );
    }
    for (scope, expected) in [
        ("curated", "accepted"),
        ("documents", "documented"),
        ("commits", "committed"),
        ("sessions", "concluded said said"),
    ] {
        assert_eq!(kinds(&device, json!({"query": "buoy", "scope": scope})), expected);
    }
}

#[test]
fn phrases_exclusions_dates_and_files_apply_to_commits() {
    let device = project();
    let found = |query: &str, since: &str| {
        let request = json!({"query": query, "scope": "commits", "since": since});
        strings(&hits(&device, request), "title")
    };
    assert_eq!(
        [found("\"mistook the buoy\"", "2020"), found("lamp.rs", "2020")],
        [["Blink twice"]; 2]
    );
    for (query, since) in [("\"buoy mistook\"", "2020"), ("buoy -star", "2020"), ("buoy", "2999")] {
        assert_eq!(found(query, since), [""; 0], "{query}");
    }
    assert_eq!(found("", "2020").len(), 3);
}

#[test]
fn the_index_of_commits_follows_the_branches() {
    let device = project();
    let indexed = || device.run("index", json!({"keyword": true}))["commits"].clone();
    device.git("api", &["switch", "-qc", "trial"]);
    device.commit("api", "Try a foghorn");
    device.git("api", &["switch", "-q", "main"]);
    assert_eq!(
        (indexed(), kinds(&device, json!({"query": "foghorn"}))),
        (json!(4), "committed".into())
    );
    device.git("api", &["branch", "-D", "trial"]);
    device.git("api", &["reflog", "expire", "--expire=now", "--all"]);
    device.git("api", &["gc", "-q", "--prune=now"]);
    assert_eq!((indexed(), kinds(&device, json!({"query": "foghorn"}))), (json!(3), String::new()));
}

#[test]
fn a_named_folder_is_asked_alone_and_documents_leave_out_what_is_anothers() {
    let mut device = project();
    device.write("api/vendor/kit/README.md", "A buoy kit.");
    device.write("api/team/rutter.toml", "");
    device.write("api/team/inbox/draft.md", "A buoy draft.");
    device.write("api/client/plan.md", "A buoy plan.");
    device.git("api/client", &["init"]);
    let documents = hits(&device, json!({"query": "buoy", "scope": "documents"}));
    assert_eq!(strings(&documents, "ref"), ["repo:api/docs/paint.md#line=3"]);

    device.write("plain/one.md", "A buoy.");
    device.environment.vault = Some(device.path("plain"));
    assert_eq!(device.find("buoy"), ["one.md"]);
}
