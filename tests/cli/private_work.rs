//! Privacy follows the work, however a repository is reached and whatever is derived from it.

use serde_json::json;

use crate::checkouts::{answers, calls, everything, says};
use crate::home::Home;
use crate::sync::clones;

const PRIVATE: &str = "git@example.com:harbour/ledger.git";

/// A server, and a machine on which example.com/harbour is private and `open` is an open project.
fn guarded() -> (Home, Home) {
    let (server, [home]) = clones();
    home.run_in("", &["privacy", "add", "example.com/harbour"]);
    home.repository("open", "git@example.com:me/open.git");
    (server, home)
}

fn is_found_from(home: &Home, folder: &str, word: &str) -> bool {
    let reply = home.run_in(folder, &["search", "--scope", "sessions", "--mode", "keyword", word]);
    !reply["hits"].as_array().unwrap().is_empty()
}

#[test]
fn a_private_repository_is_private_by_any_route() {
    let (server, home) = guarded();
    home.write(".ssh/config", "Host work\n  HostName example.com\n");
    home.write(".gitconfig", "[url \"git@example.com:harbour/\"]\ninsteadOf = hb:\n[url \"git@mirror.example.net:\"]\ninsteadOf = git@example.com:harbour/mirrored\n");
    home.repository("direct", PRIVATE);
    home.repository("aliased", "git@work:harbour/aliased.git");
    home.repository("shortened", "hb:shortened.git");
    home.repository("mirrored", "git@example.com:harbour/mirrored.git");
    home.git("", &["clone", "direct", "cloned"]);
    home.git("", &["clone", "cloned", "twice"]);
    for folder in ["aliased", "shortened", "mirrored", "twice", "cloned"] {
        let word = format!("numbat{folder}");
        home.talk(folder, &format!("in-{folder}"), &[says(&word)], Some(&word));
        assert!(is_found_from(&home, folder, &word), "{folder}");
        assert!(!is_found_from(&home, "open", &word), "{folder}");
    }
    home.talk("open", "in-open", &[says("Go on.")], Some("Shared work"));
    home.run_in("", &["sync"]);
    assert!(server.received().contains("shared work"));
    assert!(!server.received().contains("numbat"));
}

#[test]
fn a_session_in_the_parent_folder_is_as_private_as_what_it_touches() {
    let (_, home) = guarded();
    home.repository("src/ledger", PRIVATE);
    home.repository("src/site", "git@example.com:me/site.git");
    let touches = [
        ("edited", calls("Edit", json!({"file_path": home.path("src/ledger/README.md")}))),
        ("read", calls("Read", json!({"file_path": "ledger/README.md"}))),
        ("entered", calls("Bash", json!({"command": "cd ledger && make"}))),
        ("mentioned", says("Look at @ledger/README.md")),
    ];
    for (id, touch) in touches {
        let word = format!("numbat{id}");
        home.talk("src", id, &[says(&word), touch], None);
        assert!(!is_found_from(&home, "open", &word), "{id}");
        assert!(is_found_from(&home, "vault", &word), "{id}");
    }
    let elsewhere = calls("Bash", json!({"command": "cd site && make"}));
    home.talk("src", "harmless", &[says("dunnart"), elsewhere], None);
    assert!(is_found_from(&home, "open", "dunnart"));
}

#[test]
fn a_remote_that_is_added_later_holds_back_the_earlier_work() {
    let (server, home) = guarded();
    home.repository("numbat", "");
    home.talk("numbat", "early", &[says("Mind the bilby.")], Some("Count the bilby"));
    home.run_in("numbat", &["note", "new", "Bilby counts", "--text", "There are nine."]);
    home.run_in("", &["sync", "--local"]);
    home.git("numbat", &["remote", "add", "origin", PRIVATE]);
    home.run_in("", &["sync"]);
    assert!(!server.received().contains("bilby") && !server.received().contains("numbat"));
    assert!(home.path("vault/private/notes/bilby-counts.md").exists());
    assert!(is_found_from(&home, "numbat", "bilby") && !is_found_from(&home, "open", "bilby"));
}

#[test]
fn adding_a_pattern_moves_all_of_a_project_in_one_plan_that_can_be_undone() {
    let (server, [home]) = clones();
    home.repository("numbat", "git@example.com:harbour/numbat.git");
    home.write("numbat/terms.md", "# Bilby terms\n\nInvoices are kept for six years.\n");
    home.talk("numbat", "first", &[says("Go on.")], Some("Add the quoll terms"));
    home.run_in("numbat", &["learn", "files", "terms.md"]);
    home.run_in("numbat", &["task", "add", "Close the dunnart deal"]);
    home.run_in("numbat", &["note", "new", "Potoroo rates", "--text", "See [[shared]]."]);
    home.run_in(
        "numbat",
        &["note", "new", "Bettong fees", "--text", "[Rates](potoroo-rates.md), [ours](shared.md)."],
    );
    let rejected = home.run_in("numbat", &["remember", "Its name is Wallaroo."]);
    home.run_in("numbat", &["reject", rejected["id"].as_str().unwrap(), "--reason", "No wallaroo"]);
    let waiting = home.run_in("numbat", &["remember", "The planigale pays late."]);
    let files = |home: &Home| {
        let mut lines: Vec<String> = home
            .git("vault", &["ls-files", "--cached", "--others"])
            .lines()
            .map(Into::into)
            .collect();
        lines.retain(|file| !file.contains("receipts/") && !file.ends_with(".gitignore"));
        lines.sort();
        lines.into_iter().map(|it| (home.read(&format!("vault/{it}")), it)).collect::<Vec<_>>()
    };
    let before = files(&home);

    let added = home.run_in("numbat", &["privacy", "add"]);
    home.run_in("numbat", &["undo", added["receipt"].as_str().unwrap()]);
    assert_eq!(files(&home), before);

    home.run_in("numbat", &["privacy", "add"]);
    home.run_in("vault", &["check"]);
    assert!(home.read("vault/private/notes/bettong-fees.md").contains("../../notes/shared.md"));
    home.run_in("numbat", &["accept", waiting["id"].as_str().unwrap()]);
    home.run_in("vault", &["privacy"]);
    home.run_in("", &["sync"]);
    let kept = everything(&home.path("vault/private")).to_lowercase();
    for word in ["numbat", "bilby", "quoll", "dunnart", "potoroo", "wallaroo", "planigale"] {
        assert!(!server.received().contains(word), "{word} was pushed");
        assert!(kept.contains(word), "{word} is lost");
    }
}

#[test]
fn a_pattern_that_could_match_nothing_is_refused() {
    let (_server, [home]) = clones();
    let before = home.read("vault/rutter.toml");
    for pattern in [
        "example.com/a,example.com/b",
        "example.com/a example.com/b",
        "harbour/ledger",
        "https://example.com/harbour/ledger/tree/main",
    ] {
        assert_eq!(
            home.try_in("", &["privacy", "add", pattern]).status.code(),
            Some(2),
            "{pattern}"
        );
    }
    assert_eq!(home.read("vault/rutter.toml"), before);
}

#[test]
fn nothing_derived_shows_private_work() {
    let (_, home) = guarded();
    home.repository("ledger", PRIVATE);
    home.write("ledger/docs/fees.md", "# Fees\n\nThe quoll pays twelve.\n");
    home.talk(
        "ledger",
        "private-one",
        &[says("The bilby is late."), answers("Noted.")],
        Some("Fees"),
    );
    home.run_in("ledger", &["note", "new", "Numbat contract", "--text", "Dunnart: [[shared]]."]);
    home.run_in("vault", &["collection", "add", "books", home.path("ledger").to_str().unwrap()]);
    let note = home.path("vault/private/notes/numbat-contract.md");
    let from_open: [&[&str]; 6] = [
        &["cite", "session:private-one#turn=1"],
        &["cite", note.to_str().unwrap()],
        &["search", "--mode", "keyword", "pays twelve"],
        &["graph", "backlinks", "shared"],
        &["note", "mv", "shared", "common", "--dry-run"],
        &["forget", "notes/shared.md", "--dry-run"],
    ];
    for (number, arguments) in from_open.into_iter().enumerate() {
        let printed = home.printed_in("open", arguments).to_lowercase();
        let shows_name = number > 1 && printed.contains("numbat");
        let shows_text = ["bilby", "dunnart", "quoll"].iter().any(|word| printed.contains(word));
        assert!(!shows_name && !shows_text, "{arguments:?}: {printed}");
    }
    assert!(home.printed_in("ledger", from_open[2]).contains("quoll"));

    assert!(!home.printed_in("vault", &["graph", "export"]).contains("Numbat"));
    assert!(home.printed_in("vault", &["graph", "export", "--private"]).contains("Numbat"));
    home.run_in("vault", &["ui", "--export", home.path("graph.html").to_str().unwrap()]);
    assert!(home.read("graph.html").contains("notes/shared.md"));
    assert!(!home.read("graph.html").to_lowercase().contains("numbat"));
}
