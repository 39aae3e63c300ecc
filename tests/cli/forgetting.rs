//! What is forgotten stays gone: in every copy, and on every clone.

use serde_json::{Value, json};

use crate::checkouts::{answers, says};
use crate::home::Home;
use crate::sync::{clones, sync_in_turn};

fn with_project() -> (Home, Home) {
    let (server, [home]) = clones();
    home.repository("site", "git@example.com:me/site.git");
    (server, home)
}

#[test]
fn only_a_note_a_source_or_a_session_can_be_forgotten() {
    let (_, home) = with_project();
    home.write("vault/notes/chart.png", "pixels");
    for file in
        ["rutter.toml", ".gitignore", ".git/config", "notes/chart.png", "notes", "notes/share"]
    {
        assert!(!home.try_in("vault", &["forget", file]).status.success(), "{file}");
    }
    for file in ["rutter.toml", ".gitignore", ".git/config", "notes/chart.png", "notes/shared.md"] {
        assert!(home.path("vault").join(file).exists(), "{file}");
    }
}

#[test]
fn a_forgotten_note_leaves_no_word_in_receipts_undo_data_or_unpushed_commits() {
    let (server, home) = with_project();
    let proposal = home.run_in("site", &["remember", "The numbat owes us twelve."]);
    home.run_in("", &["sync", "--local"]);
    home.run_in("site", &["accept", proposal["id"].as_str().unwrap()]);
    let hits = home.run_in("site", &["search", "--mode", "keyword", "numbat"]);
    home.run_in(
        "site",
        &["note", "mv", hits["hits"][0]["path"].as_str().unwrap(), "notes/numbat-debt.md"],
    );
    home.write("vault/notes/other.md", "The bilby is kept.\n");
    home.run_in("", &["sync", "--local"]);

    home.run_in("site", &["forget", "notes/numbat-debt.md"]);
    home.run_in("", &["sync"]);
    assert!(!home.stored().contains("numbat"));
    assert!(!server.received().contains("numbat") && server.received().contains("bilby"));
}

#[test]
fn a_forgotten_source_is_not_copied_in_again() {
    let (_, home) = with_project();
    home.write("memo.md", "# Numbat memo\n\nThe fee is twelve.\n");
    home.run_in("", &["learn", "files", "memo.md"]);
    assert!(home.stored().contains("numbat"));
    home.run_in("", &["forget", "sources/memo.md"]);
    home.run_in("", &["learn", "changes"]);
    assert!(!home.stored().contains("numbat"));
    assert!(home.read("memo.md").contains("Numbat"));
}

#[test]
fn no_fork_keeps_or_brings_back_a_forgotten_turn() {
    let (_, home) = with_project();
    let mut shared = says("The numbat diagnosis came back.");
    shared["uuid"] = json!("shared-turn");
    home.talk("site", "parent", &[shared.clone()], None);
    home.talk("site", "early-fork", &[shared.clone(), says("Feed the bilby.")], None);
    home.run_in("site", &["search", "--scope", "sessions", "--mode", "keyword", "diagnosis"]);
    home.run_in("site", &["forget", "parent"]);
    home.talk("site", "parental", &[says("Go on.")], None);
    for command in [["show", "session:parent"], ["sessions", "parent"], ["forget", "parent"]] {
        assert!(home.printed_in("site", &command).contains("is forgotten"), "{command:?}");
    }
    home.talk("site", "late-fork", &[shared, says("Feed the quoll.")], None);
    let stored = home.stored();
    assert!(!stored.contains("numbat") && stored.contains("bilby") && stored.contains("quoll"));
}

#[test]
fn the_dry_run_names_each_proposal_and_one_with_other_evidence_stays() {
    let (server, home) = with_project();
    let rule = says("From now on, never commit generated files in this project.");
    let letter = answers("I wrote the letter about your numbat treatment.");
    home.talk("site", "other-one", std::slice::from_ref(&rule), None);
    home.talk("site", "doomed", &[rule, says("Write the letter."), letter], Some("Letter"));
    home.run_in("site", &["consolidate"]);
    let waiting = |home: &Home| -> Vec<Value> {
        home.run_in("site", &["inbox"])["items"].as_array().unwrap().clone()
    };
    let (before, dry_run) =
        (waiting(&home), home.run_in("site", &["forget", "doomed", "--dry-run"]));
    let done = home.run_in("site", &["forget", "doomed"]);
    assert_eq!((&dry_run["removed"], &dry_run["edited"]), (&done["removed"], &done["edited"]));
    let after = waiting(&home);
    let gone: Vec<_> =
        before.iter().filter(|one| after.iter().all(|it| it["id"] != one["id"])).collect();
    assert!(!gone.is_empty());
    for proposal in gone {
        assert!(
            dry_run["removed"].to_string().contains(proposal["id"].as_str().unwrap()),
            "{proposal}"
        );
    }
    assert!(json!(after).to_string().contains("generated files"), "{after:?}");
    home.run_in("site", &["accept", "--all"]);
    home.run_in("", &["sync"]);
    assert!(!home.stored().contains("numbat") && !server.received().contains("numbat"));
}

#[test]
fn another_clone_forgets_too_and_keeps_the_lines_that_it_added() {
    let (server, [first, second]) = clones();
    first.repository("site", "git@example.com:me/site.git");
    first.write("vault/notes/debt.md", "The numbat owes us twelve.\n");
    first.talk("site", "doomed", &[says("Go on.")], Some("Chase the quoll"));
    sync_in_turn(&[&first, &second]);
    second.write("vault/notes/debt.md", "The numbat owes us twelve.\n\nAsk the bilby first.\n");
    second.repository("shop", "git@example.com:me/shop.git");
    second.talk("shop", "later", &[says("Go on.")], Some("Open the shop"));

    first.run_in("", &["forget", "notes/debt.md"]);
    first.run_in("", &["forget", "doomed"]);
    sync_in_turn(&[&first, &second, &first]);
    let shared = server.git("vault.git", &["archive", "main"]).to_lowercase();
    for held in [first.stored(), second.stored(), shared.clone()] {
        assert!(!held.contains("numbat") && !held.contains("quoll"));
    }
    assert!(second.stored().contains("bilby") && shared.contains("open the shop"));
}

#[test]
fn a_rewritten_history_is_followed_and_not_pushed_back() {
    let (server, [first, second]) = clones();
    first.write("vault/notes/debt.md", "The numbat owes us twelve.\n");
    sync_in_turn(&[&first, &second]);
    second.write("vault/notes/own.md", "Ask the bilby.\n");
    second.run_in("", &["sync", "--local"]);

    first.run_in("", &["forget", "notes/debt.md"]);
    first.git("vault", &["reset", "--hard", "HEAD^"]);
    first.git("vault", &["push", "--force"]);
    sync_in_turn(&[&first, &second]);
    let history = server.git("vault.git", &["log", "--patch", "--all"]);
    assert!(!history.contains("numbat") && history.contains("bilby"));
    assert!(!second.stored().contains("numbat"));
}

#[test]
fn a_note_that_another_clone_has_renamed_is_forgotten_under_its_new_name() {
    for is_pushed_first in [false, true] {
        let (server, [first, second]) = clones();
        first.write("vault/notes/debt.md", "The numbat owes us twelve.\n");
        sync_in_turn(&[&first, &second]);
        second.run_in("vault", &["note", "mv", "debt", "notes/dues.md"]);
        if is_pushed_first {
            sync_in_turn(&[&second]);
        } else {
            second.write("vault/notes/dues.md", "The numbat owes us twelve.\n\nAsk the bilby.\n");
        }
        first.run_in("", &["forget", "notes/debt.md"]);
        sync_in_turn(&[&first, &second, &first]);
        for held in [first.stored(), second.stored(), server.git("vault.git", &["archive", "main"])]
        {
            assert!(!held.contains("numbat"), "{is_pushed_first}");
        }
        assert!(is_pushed_first || second.stored().contains("bilby"));
    }
}
