//! A project is its id: not its folder's name, not its remote's present name, and not git's speed.

use crate::checkouts::{everything, says};
use crate::home::{Home, succeeded};
use crate::sync::{clones, sync_in_turn};

fn with_vault() -> Home {
    let home = Home::new();
    home.run_in("", &["init", "vault", "--yes"]);
    home
}

fn direct(home: &Home, folder: &str, rule: &str) {
    let proposal = home.run_in(folder, &["remember", rule, "--kind", "directive"]);
    home.run_in(folder, &["accept", proposal["id"].as_str().unwrap()]);
}

#[test]
fn namesakes_share_no_directive_task_or_citation() {
    for has_sessions in [true, false] {
        let home = with_vault();
        for (folder, owner, rule) in [
            ("x/api", "alpha", "Always feed the numbat."),
            ("y/api", "beta", "Never wake the bilby."),
        ] {
            home.repository(folder, &format!("git@example.com:{owner}/api.git"));
            if has_sessions {
                home.talk(folder, owner, &[says("Go on.")], None);
            }
            direct(&home, folder, rule);
            home.run_in(folder, &["task", "add", &format!("Call {owner}corp")]);
            let cited = home.run_in(
                folder,
                &[
                    "remember",
                    "The readme has a heading.",
                    "--title",
                    owner,
                    "--source",
                    "README.md#line=1",
                ],
            );
            home.run_in(folder, &["accept", cited["id"].as_str().unwrap()]);
        }
        for (folder, own, other) in [
            ("x/api", ["numbat", "alphacorp"], ["bilby", "betacorp"]),
            ("y/api", ["bilby", "betacorp"], ["numbat", "alphacorp"]),
        ] {
            let brief = home.printed_in(folder, &["brief"]);
            assert!(own.iter().all(|word| brief.contains(word)), "{brief}");
            assert!(other.iter().all(|word| !brief.contains(word)), "{brief}");
            assert!(!home.printed_in(folder, &["check"]).contains("citation-changed"));
        }
    }
}

#[test]
fn namesakes_that_two_clones_named_offline_are_told_apart() {
    let (_server, homes) = clones::<2>();
    let rules = ["Always feed the numbat.", "Never wake the bilby."];
    for (home, (owner, rule)) in homes.iter().zip(["alpha", "beta"].into_iter().zip(rules)) {
        home.repository("api", &format!("git@example.com:{owner}/api.git"));
        home.talk("api", owner, &[says("Go on.")], None);
        direct(home, "api", rule);
    }
    sync_in_turn(&[&homes[0], &homes[1], &homes[0]]);
    for (home, (own, other)) in homes.iter().zip([("numbat", "bilby"), ("bilby", "numbat")]) {
        let brief = home.printed_in("api", &["brief"]);
        assert!(brief.contains(own) && !brief.contains(other), "{brief}");
    }
}

#[test]
fn a_renamed_remote_keeps_its_memory_in_a_later_clone_too() {
    let home = with_vault();
    home.repository("site", "git@example.com:me/site.git");
    home.talk("site", "before", &[says("The bilby sleeps by day.")], None);
    direct(&home, "site", "Always feed the numbat.");
    home.git("site", &["remote", "set-url", "origin", "git@example.com:us/portal.git"]);
    assert!(home.printed_in("site", &["brief"]).contains("numbat"));
    home.talk("site", "after", &[says("Go on.")], None);
    home.git("", &["clone", "site", "portal"]);
    home.git("portal", &["remote", "set-url", "origin", "git@example.com:us/portal.git"]);
    assert!(home.printed_in("portal", &["brief"]).contains("numbat"));
    assert!(
        home.printed_in("portal", &["search", "--mode", "keyword", "bilby"]).contains("sleeps")
    );
}

#[test]
fn a_collection_in_another_repository_is_searched_but_not_recalled_unasked() {
    let home = with_vault();
    let question = "how do I run the tests and check coverage in this repo?";
    home.repository("one", "git@example.com:me/one.git");
    home.write(
        "one/TESTING.md",
        "# Tests\n\nTo run the tests and check coverage in this repo, use just numbat.\n",
    );
    home.commit("one", "Docs");
    home.repository("two", "git@example.com:me/two.git");
    home.run_in("", &["collection", "add", "one", home.path("one").to_str().unwrap()]);
    assert!(home.printed_in("two", &["search", "--mode", "keyword", question]).contains("numbat"));
    let recalled = |folder| {
        succeeded(home.event(folder, folder, "UserPromptSubmit", question).output().unwrap())
    };
    assert!(recalled("one").contains("numbat") && !recalled("two").contains("numbat"));
}

#[cfg(unix)]
#[test]
fn a_git_that_is_too_slow_for_the_hooks_costs_no_record() {
    use std::os::unix::fs::PermissionsExt;

    let home = with_vault();
    home.repository("site", "git@example.com:me/site.git");
    home.write("slow/git", "#!/bin/sh\nsleep 3\nPATH=${PATH#*:} exec git \"$@\"\n");
    std::fs::set_permissions(home.path("slow/git"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", home.path("slow").display(), std::env::var("PATH").unwrap());
    let slowly =
        |name| succeeded(home.event("site", "slow", name, "").env("PATH", &path).output().unwrap());
    slowly("SessionStart");
    home.commit("site", "Feed the numbat");
    slowly("SessionEnd");
    home.run_in("site", &["capture"]);
    assert!(everything(&home.path("vault/ops/sessions")).contains("Feed the numbat"));
}

#[test]
fn a_session_has_its_own_commits_and_no_pulled_ones_in_each_format_of_references() {
    for format in ["files", "reftable"] {
        let home = with_vault();
        home.repository("origin", "");
        let mut clone = home.command("git");
        clone.args(["clone", &format!("--ref-format={format}"), "origin", "site"]);
        if !clone.output().unwrap().status.success() {
            // Git has had this option since 2.45.
            home.git("", &["clone", "origin", "site"]);
        }
        home.fire("site", "both", "SessionStart");
        home.commit("origin", "Wake the bilby");
        home.git("site", &["pull"]);
        home.commit("site", "Feed the numbat");
        home.fire("site", "both", "SessionEnd");
        home.run_in("site", &["capture"]);
        let records = everything(&home.path("vault/ops/sessions"));
        assert!(records.contains("numbat") && !records.contains("bilby"), "{format}: {records}");
    }
}
