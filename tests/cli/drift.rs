//! `check` finds the names that the code has lost, and recall marks the text that gives them.

use serde_json::Value;

use crate::home::{Home, eventually, succeeded};

const LOADING: &str =
    "# Loading\n\nThe harbour tide tables are read from the gauge archive by `load_tides()`.\n";

/// A repository whose last commit renamed `load_tides`.
fn renamed(home: &Home, folder: &str) {
    home.repository(folder, &format!("https://example.com/harbour/{folder}.git"));
    home.write(&format!("{folder}/src/app.py"), "def load_tides():\n    return 1\n");
    home.write(&format!("{folder}/docs/loading.md"), LOADING);
    home.commit(folder, "Load the tides");
    home.write(&format!("{folder}/src/app.py"), &format!("def fetch_{folder}():\n    return 1\n"));
    home.commit(folder, "Rename the loader");
}

fn check(home: &Home, folder: &str, arguments: &[&str]) -> Value {
    serde_json::from_slice(&home.try_in(folder, &[&["check"], arguments].concat()).stdout).unwrap()
}

/// The paths of the findings.
fn found(home: &Home, folder: &str, arguments: &[&str]) -> Vec<String> {
    let reply = check(home, folder, arguments);
    let findings = reply["findings"].as_array().unwrap().iter();
    let gone = findings.filter(|finding| finding["code"] == "name-gone");
    gone.map(|finding| finding["path"].as_str().unwrap().into()).collect()
}

fn text(home: &Home, folder: &str, arguments: &[&str]) -> String {
    let mut rutter = home.rutter(arguments);
    let output = rutter.env("RUTTER_NO_BACKGROUND", "1").current_dir(home.path(folder)).output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}

fn remember(home: &Home, folder: &str, arguments: &[&str]) {
    home.run_in(folder, &[&["remember"], arguments].concat());
    home.run_in(folder, &["accept", "--all"]);
}

#[test]
fn with_no_vault_a_lost_name_is_a_warning_that_obeys_the_options_of_check() {
    let home = Home::new();
    renamed(&home, "tides");
    let commit = home.git("tides", &["rev-parse", "--short=7", "HEAD"]);
    let message = format!(
        "`load_tides` is no longer in the code: {} removed it; it is probably `fetch_tides` now",
        commit.trim()
    );
    let reply = check(&home, "tides", &[]);
    assert_eq!(reply["findings"][0]["message"], message);
    assert_eq!(reply["gone"][0]["successor"], "fetch_tides");
    assert_eq!(home.try_in("tides", &["check"]).status.code(), Some(1));
    assert!(home.try_in("tides", &["check", "--allow-warnings"]).status.success());
    for folder in ["tides", "tides/src", "tides/docs"] {
        let printed = text(&home, folder, &["check", "--format", "github"]);
        assert!(
            printed.starts_with("::warning file=docs/loading.md,line=3,title=name-gone::"),
            "{printed}"
        );
    }

    assert!(found(&home, "tides", &["README.md"]).is_empty());
    assert!(found(&home, "tides", &["--changed"]).is_empty());
    assert_eq!(found(&home, "tides", &["--changed=HEAD~"]), ["docs/loading.md"]);
    home.write("tides/AGENTS.md", LOADING);
    assert_eq!(found(&home, "tides", &["--changed"]), ["AGENTS.md"]);

    // The baseline outlasts a rewritten commit and a further rename.
    home.run_in("tides", &["check", "--baseline"]);
    home.git("tides", &["reset", "--soft", "HEAD~"]);
    home.write("tides/src/app.py", "def read_tides():\n    return 1\n");
    home.commit("tides", "Rename it otherwise");
    home.write("tides/CLAUDE.md", LOADING);
    assert_eq!(found(&home, "tides", &[]), ["CLAUDE.md"]);

    home.write("tides/context/rutter.toml", "[check]\nignore = [\"name-gone\"]\n");
    assert!(found(&home, "tides", &["--no-baseline"]).is_empty());
}

#[test]
fn a_teams_vault_is_held_against_its_repository_but_for_notes_of_another_project() {
    let home = Home::new();
    renamed(&home, "tides");
    home.write("tides/context/rutter.toml", "");
    home.write("tides/context/notes/own.md", LOADING);
    home.write("tides/context/notes/other.md", &format!("---\nproject: charts\n---\n{LOADING}"));
    assert_eq!(found(&home, "tides/context", &[]), ["notes/own.md"]);
    assert_eq!(found(&home, "tides", &[]), ["context/notes/own.md", "docs/loading.md"]);
}

#[test]
fn a_note_is_held_against_its_own_project_only_and_recall_marks_it() {
    let home = Home::with_project();
    renamed(&home, "tides");
    remember(&home, "tides", &["--title", "Own", "Gauge heights come from `load_tides()`."]);
    remember(&home, "tides", &["--title", "Global", "--global", "Any `load_tides()` is slow."]);
    remember(&home, "api", &["--title", "Other", "Our `load_tides()` needs a port."]);
    remember(
        &home,
        "tides",
        &["--kind", "directive", "--title", "Rule", "Always call `load_tides()` first."],
    );
    assert_eq!(found(&home, "tides", &[]).len(), 3);
    let of_vault = found(&home, "vault", &[]);
    assert!(of_vault.len() == 2 && of_vault.contains(&"notes/own.md".into()), "{of_vault:?}");
    assert_eq!(found(&home, "tides", &["docs"]), ["docs/loading.md"]);

    let hits = home.run_in("tides", &["search", "--mode", "keyword", "load_tides", "-n", "9"]);
    let mark = |path: &str| {
        let hit = hits["hits"].as_array().unwrap().iter().find(|hit| hit["path"] == path);
        hit.unwrap()["outdated"].as_str().is_some_and(|mark| mark.contains("fetch_tides"))
    };
    assert_eq!(
        ["notes/own.md", "docs/loading.md", "notes/global.md"].map(mark),
        [true, true, false]
    );
    assert!(home.fire("tides", "s1", "SessionStart").contains("[outdated: `load_tides`"));
}

#[test]
fn a_session_leaves_the_search_to_the_background_and_a_later_prompt_is_warned() {
    let home = Home::with_project();
    renamed(&home, "tides");
    let prompt = |id| {
        let asked = "How are the harbour tide tables read from the gauge archive?";
        succeeded(home.event("tides", id, "UserPromptSubmit", asked).output().unwrap())
    };
    home.run_in("tides", &["search", "--mode", "keyword", "tides"]);
    let unmarked = prompt("s1");
    assert!(unmarked.contains("load_tides") && !unmarked.contains("Outdated"), "{unmarked}");
    let mut start = home.event("tides", "s2", "SessionStart", "");
    succeeded(start.env_remove("RUTTER_NO_BACKGROUND").output().unwrap());
    eventually("the mark", || {
        text(&home, "tides", &["search", "--mode", "keyword", "gauge"]).contains("[outdated")
    });
    assert!(prompt("s3").contains("Outdated: `load_tides` is no longer in the code"));
}

#[test]
fn a_private_projects_code_reaches_no_other_projects_reply() {
    let home = Home::with_project();
    renamed(&home, "hidden");
    remember(&home, "hidden", &["--title", "Early", "Gauge heights come from `load_tides()`."]);
    for folder in ["hidden", "api"] {
        assert!(home.printed_in(folder, &["check"]).contains("fetch_hidden"));
    }
    home.write(
        "vault/rutter.toml",
        "[privacy]\nprivate_remotes = [\"example.com/harbour/hidden\"]\n",
    );
    assert!(home.printed_in("hidden", &["check"]).contains("fetch_hidden"));
    for command in
        [&["check"][..], &["search", "--mode", "keyword", "gauge"], &["check", "--baseline"]]
    {
        assert!(!home.printed_in("api", command).contains("fetch_hidden"), "{command:?}");
    }
}
