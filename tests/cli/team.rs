//! Colleagues who share a repository's vault through an ordinary remote.

use serde_json::json;

use crate::checkouts::everything;
use crate::home::{Home, succeeded};

const CODE: &str = "RETRIES = 3\n\n\ndef backoff(attempt):\n    return 2 ** attempt\n";
const RULE: &str = "Never retry a gauge more than 3 times.";

/// Its maker has a vault of their own, and a team's vault in `tides/`.
fn founder() -> Home {
    let home = Home::new();
    home.run_in("", &["init", "vault", "--yes"]);
    home.repository("tides", "");
    home.write("tides/retry.py", CODE);
    let made = home.run_in("tides", &["init", "context", "--yes"]);
    assert_eq!(made["created"].as_array().unwrap().len(), 4);
    home.commit("tides", "Add the team's vault");
    home
}

fn clone_of(remote: &str) -> Home {
    let home = Home::new();
    home.git("", &["clone", remote, "tides"]);
    home
}

#[test]
fn a_decision_travels_by_pull_request_and_its_reversal_is_reported() {
    let (first, server) = (founder(), Home::new());
    server.git("", &["init", "--bare", "--initial-branch=main", "tides.git"]);
    let remote = server.path("tides.git").display().to_string();
    first.git("tides", &["remote", "add", "origin", &remote]);
    first.git("tides", &["push", "origin", "main"]);
    let (second, third) = (clone_of(&remote), clone_of(&remote));

    let request =
        ["remember", "--team", "--kind", "directive", RULE, "--source", "retry.py#lines=1"];
    let id = first.run_in("tides", &request)["id"].as_str().unwrap().to_owned();
    assert_eq!(first.run_in("tides", &["inbox"])["items"][0]["team"], true);
    first.commit("tides", "Propose a limit");
    first.git("tides", &["push", "origin", "HEAD:limit"]);

    second.git("tides", &["pull", "origin", "limit"]);
    assert!(!second.try_in("tides", &["inbox"]).status.success(), "it is not trusted yet");
    second.run_in("tides", &["trust"]);
    assert!(second.printed_in("tides", &["next"]).contains("rutter inbox --review"));
    second.run_in("tides", &["accept", &id]);
    second.commit("tides", "Accept the limit");
    second.git("tides", &["push", "origin", "main"]);

    third.git("tides", &["pull"]);
    assert!(!third.fire("tides", "one", "SessionStart").contains(RULE));
    third.run_in("tides", &["trust"]);
    assert!(third.fire("tides", "two", "SessionStart").contains(RULE));
    third.fire("tides", "two", "SessionEnd");
    assert_eq!(third.git("tides", &["status", "--porcelain"]), "", "no session is recorded there");
    let note = "notes/never-retry-a-gauge-more-than-3-times.md";
    assert!(third.printed_in("tides", &["show", note]).contains(RULE));

    let runner = clone_of(&remote);
    let review = || {
        let mut command = runner.rutter(&["code", "review", "--format", "github", "origin/main"]);
        let summary = runner.path("summary.md");
        command
            .current_dir(runner.path("tides"))
            .env("GITHUB_STEP_SUMMARY", summary)
            .output()
            .unwrap()
    };
    runner.git("tides", &["checkout", "-b", "more"]);
    runner.write("tides/retry.py", &CODE.replace("= 3", "= 3  # The modem locks."));
    runner.commit("tides", "Explain");
    assert!(succeeded(review()).starts_with("::notice file=retry.py,line=1,"));
    runner.write("tides/retry.py", &CODE.replace("= 3", "= 9"));
    runner.commit("tides", "Retry more");
    let reported = review();
    let annotation = String::from_utf8_lossy(&reported.stdout);
    assert_eq!(reported.status.code(), Some(1));
    assert!(annotation.starts_with("::error file=retry.py,line=1,"), "{annotation}");
    assert!(annotation.contains(&format!("context/{note}: {RULE}")), "{annotation}");
    assert!(runner.read("summary.md").contains("### Claims whose evidence this changes"));

    runner.run_in("tides", &["trust"]);
    runner.try_in("tides", &["check"]);
    runner.run_in("tides", &["note", "confirm", &format!("context/{note}")]);
    assert!(review().status.success());
}

#[test]
fn one_inbox_covers_both_vaults_and_each_printed_command_works() {
    let home = founder();
    home.run_in("tides", &["remember", "I like short commits."]);
    let run = |words: &[&str]| {
        succeeded(
            home.rutter(words)
                .current_dir(home.path("tides"))
                .env("RUTTER_NO_BACKGROUND", "1")
                .output()
                .unwrap(),
        )
    };
    let said = run(&["remember", "--team", "Releases are cut on Tuesdays."]);
    let paste = |said: &str, start: &str| {
        let line = said.split('`').find(|part| part.starts_with(start)).unwrap();
        run(&line.split(' ').skip(1).collect::<Vec<_>>())
    };
    assert!(paste(&said, "rutter inbox").contains("Tuesdays"));
    paste(&paste(&said, "rutter accept"), "rutter undo");
    assert_eq!(home.run_in("tides", &["accept", "--all"])["items"].as_array().unwrap().len(), 2);
    let [own, teams] = ["vault/notes", "tides/context/notes"].map(|it| everything(&home.path(it)));
    assert!(own.contains("short commits") && !own.contains("Tuesdays"));
    assert!(teams.contains("Tuesdays") && !teams.contains("short commits"));
}

#[test]
fn nothing_private_is_promoted_or_proposed_for_the_team() {
    let home = founder();
    let words = "the harbour master will sign the contract only after the spring audit is over";
    home.write("vault/private/notes/deal.md", &format!("# Deal\n\nWe hear that {words}.\n"));
    home.write("vault/notes/key.md", &format!("# Key\n\nUse ghp_{}.\n", "a1".repeat(18)));
    for request in [
        &["note", "promote", "deal"][..],
        &["note", "promote", "key"],
        &["remember", "--team", words],
    ] {
        assert_eq!(home.try_in("tides", request).status.code(), Some(1), "{request:?}");
    }
    assert_eq!(home.git("tides", &["status", "--porcelain"]), "");

    let sources = ["--source", "retry.py#symbol=backoff", "--source", "notes/home.md"];
    home.run_in(
        "tides",
        &[&["remember", "The delay doubles.", "--title", "Delay"][..], &sources].concat(),
    );
    home.run_in("tides", &["accept", "--all"]);
    home.run_in("tides", &["note", "promote", "delay"]);
    home.run_in("tides", &["accept", "--all"]);
    let note = home.read("tides/context/notes/delay.md");
    assert!(
        note.contains("retry.py#symbol=backoff&pin=")
            && !note.contains("home.md")
            && !note.contains("project:"),
        "{note}"
    );
    assert_eq!(home.run_in("tides/context", &["check"])["findings"], json!([]));
}

#[test]
fn a_claim_that_its_evidence_lacks_is_refused_to_an_agent_and_a_person_is_warned() {
    let home = founder();
    let request = ["remember", "We retry 5 times.", "--source", "retry.py#lines=1"];
    let refused = home
        .rutter(&request)
        .current_dir(home.path("tides"))
        .env("RUTTER_AGENT", "1")
        .output()
        .unwrap();
    assert!(
        !refused.status.success()
            && String::from_utf8_lossy(&refused.stderr).contains("does not have `5`")
    );
    assert!(home.run_in("tides", &request)["notices"].to_string().contains("does not have `5`"));
}
