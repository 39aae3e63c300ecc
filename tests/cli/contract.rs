//! What scripts rely on: output, errors and exit codes.

use serde_json::Value;

use crate::home::{Home, models, succeeded};

fn home() -> Home {
    let home = Home::new();
    home.write("kb/a.md", "The cache is in Redis. Commit with --no-verify.\n");
    home.write("kb/b.md", "The cache is on disk, behind nginx. [[gone]]\n");
    home
}

#[test]
fn global_options_work_before_or_after_the_command() {
    let home = home();
    let run = |arguments: &[&str]| succeeded(home.rutter(arguments).output().unwrap());
    let before =
        run(&["--vault", "kb", "--json", "search", "--mode", "keyword", "--", "--no-verify"]);
    assert_eq!(
        before,
        run(&["search", "--json", "--vault=kb", "--mode", "keyword", "--", "--no-verify"])
    );
    let hit = &serde_json::from_str::<Value>(&before).unwrap()["hits"][0];
    for field in [
        "ref",
        "root",
        "path",
        "start_line",
        "end_line",
        "title",
        "text",
        "score",
        "status",
        "evidence",
    ] {
        assert!(hit.get(field).is_some(), "{field}");
    }
}

#[test]
fn an_exclusion_needs_no_quoting() {
    let hits = home().json(&["search", "cache", "-nginx", "-n2", "--vault", "kb"])["hits"].clone();
    assert_eq!((hits.as_array().unwrap().len(), &hits[0]["path"]), (1, &"a.md".into()));
}

#[test]
fn exit_statuses_follow_the_contract() {
    let home = home();
    for (arguments, status) in [
        (&["search", "--vault", "kb", "absent"][..], 0),
        (&["check", "--vault", "kb"], 1),
        (&["search", "--no-such-flag"], 2),
        (&["--host", "claude", "import"], 2),
        (&["--host", "claude", "hook"], 0),
        (&["show", "--vault", "kb", "a#lines=9-1"], 2),
        (&["search", "--vault", "gone", "x"], 3),
    ] {
        assert_eq!(
            home.rutter(arguments).output().unwrap().status.code(),
            Some(status),
            "{arguments:?}"
        );
    }
    let failure = home.rutter(&["index", "--json", "--vault", "gone"]).output().unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&failure.stdout).unwrap()["error"]["code"],
        "vault-missing"
    );
}

#[test]
fn wrong_usage_is_answered_in_json_when_that_is_asked_for() {
    let home = home();
    for (arguments, status, said) in [
        (&["--json", "search", "--mode", "psychic", "x"][..], 2, "psychic"),
        (&["show", "--json"], 2, "<REF>"),
        (&["--json", "remember", "- a bullet"], 2, "after `--`"),
        (&["--json", "collection"], 2, "subcommand"),
        (&["--json", "check", "--vault", "kb/a.md"], 3, "a vault is a folder"),
    ] {
        let output = home.rutter(arguments).output().unwrap();
        let error = serde_json::from_slice::<Value>(&output.stdout).unwrap()["error"].to_string();
        assert!(output.status.code() == Some(status) && error.contains(said), "{error}");
    }
    assert!(succeeded(home.rutter(&["--json", "--help"]).output().unwrap()).contains("Usage"));
    assert!(home.rutter(&["show", "--bad", "--", "--json"]).output().unwrap().stdout.is_empty());
}

#[test]
fn the_tour_runs_the_loop_and_leaves_nothing_behind() {
    let home = Home::new();
    let tour = succeeded(
        home.rutter(&["tour"])
            .env("RUTTER_MODELS", models())
            .env("TMPDIR", home.path(""))
            .output()
            .unwrap(),
    );
    let told: Vec<&str> = tour.split("<rutter-memory>").skip(1).collect();
    let told = told.iter().map(|told| told.split("</rutter-memory>").next().unwrap());
    let [.., brief, at_prompt, before_command] = told.collect::<Vec<_>>()[..] else {
        panic!("{tour}");
    };
    assert!(at_prompt.contains("locks us out"), "{at_prompt}");
    assert!(before_command.contains("wipes the shared staging"), "{before_command}");
    assert!(
        brief.contains("Retry a tide gauge") && brief.contains("Wait longer between retries"),
        "{brief}"
    );
    for shown in [
        "two times because the sender retried",
        "[superseded by notes/forecast-cache.md]",
        "link-dangling",
    ] {
        assert!(tour.contains(shown), "{shown} in {tour}");
    }
    assert_eq!(std::fs::read_dir(home.path("")).unwrap().count(), 0);
}

#[test]
fn a_person_reviews_the_inbox_at_the_terminal() {
    let home = Home::with_project();
    for text in ["First stays", "Second goes", "Third waits"] {
        assert!(home.json(&["remember", text])["id"].is_string());
    }
    home.write("answers", "e\na\nr\nnot true\nhuh\ns\n");
    let mut review = home.rutter(&["inbox", "--review"]);
    review.env("EDITOR", "sed -i.old 's/^First stays$/First is edited/'");
    let printed = succeeded(
        review.stdin(std::fs::File::open(home.path("answers")).unwrap()).output().unwrap(),
    );
    assert!(printed.contains("+First is edited") && printed.contains("3 of 3"), "{printed}");
    assert!(
        std::fs::read_to_string(home.path("vault/notes/first-stays.md"))
            .unwrap()
            .ends_with("First is edited\n")
    );
    assert_eq!(home.json(&["inbox"])["items"][0]["text"], "Third waits");
    let again = home.rutter(&["remember", "Second goes"]).output().unwrap();
    assert!(
        again.status.code() == Some(1)
            && String::from_utf8_lossy(&again.stderr).contains("not true")
    );
}
