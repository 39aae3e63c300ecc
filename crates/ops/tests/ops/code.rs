//! The code graph of a real repository, and its join with the vault.

use serde_json::{Value, json};

use crate::device::{Device, strings};

const BACKOFF: &str = "def backoff_delay(attempt):\n    return 2 ** attempt\n";
const RETRY: &str = "\n\n# Polls a silent gauge again.\ndef retry(gauge):\n    wait(backoff_delay(1))\n    return gauge\n\n\ndef unrelated():\n    pass\n";
const MAIN: &str =
    "from retry import retry\n\ndef poll():\n    retry(1)\n\ndef report():\n    retry(2)\n";
const CLAIM: &str = "The delay doubles because the gateway drops bursts.";

fn in_repository() -> Device {
    let mut device = Device::with_home_vault();
    device.repo("tides", Some("git@example.com:harbour/tides.git"));
    device.write("tides/retry.py", format!("{BACKOFF}{RETRY}"));
    device.write("tides/main.py", MAIN);
    device.write("tides/test_main.py", "from main import poll\n\ndef test_poll():\n    poll()\n");
    device.git("tides", &["add", "."]);
    device.work("tides", "Back off between polls");
    device.environment.folder = device.path("tides");
    device.keep(json!({"text": CLAIM, "sources": ["retry.py#symbol=backoff_delay"]}));
    device
}

fn places(list: &Value) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|one| {
            format!(
                "{}:{} {}",
                one["path"].as_str().unwrap(),
                one["line"],
                one["symbol"].as_str().unwrap()
            )
        })
        .collect()
}

fn callers(device: &Device, symbol: &str) -> Vec<String> {
    places(&device.run("code callers", json!({"symbol": symbol}))["callers"])
}

#[test]
fn callers_follow_edits_and_nothing_is_written_into_the_repository() {
    let device = in_repository();
    assert_eq!(callers(&device, "retry"), ["main.py:4 poll", "main.py:7 report"]);
    device.write("tides/other.py", "def retry():\n    pass\n\nretry()\n");
    device.replace("tides/main.py", "retry(2)", "pass");
    assert_eq!(callers(&device, "retry.py#symbol=retry"), ["main.py:4 poll"]);
    assert_eq!(callers(&device, "other.py:2"), ["other.py:4 "]);
    let incremental = device.run("code callers", json!({"symbol": "retry"}));
    for (file, bytes) in device.files(".cache/rutter/code") {
        device.write(&file, &bytes[..bytes.len() / 2]);
    }
    assert_eq!(device.run("code callers", json!({"symbol": "retry"})), incremental);
    assert_eq!(
        device.git("tides", &["status", "--porcelain", "--ignored"]),
        " M main.py\n?? other.py\n"
    );

    assert_eq!(
        places(
            &device.run("code path", json!({"from": "test_poll", "to": "backoff_delay"}))["steps"]
        ),
        ["test_main.py:4 poll", "main.py:4 retry", "retry.py:7 backoff_delay"]
    );
    assert_eq!(
        places(&device.run("code callees", json!({"symbol": "poll"}))["callees"]),
        ["main.py:4 retry"]
    );
    assert_eq!(
        strings(&device.run("code outline", json!({"path": "main.py"}))["symbols"], "symbol"),
        ["poll", "report"]
    );
    assert_eq!(
        strings(&device.run("code symbols", json!({"name": "backoffDel"}))["symbols"], "symbol"),
        ["backoff_delay"]
    );
    assert!(
        device
            .attempt("code callers", json!({"symbol": "backof_delay"}))
            .unwrap_err()
            .hint
            .unwrap()
            .contains("retry.py#symbol=backoff_delay")
    );
}

#[test]
fn code_that_was_not_read_is_never_taken_for_no_callers() {
    let device = in_repository();
    let answer = || device.attempt("code callers", json!({"symbol": "unrelated"})).unwrap();
    assert!(
        answer().text.contains("No caller in this repository")
            && answer().json["degraded"].is_null()
    );
    device.write("tides/packed.py", "unrelated();".repeat(45_000));
    assert!(answer().text.contains("No caller is known"));
    assert!(answer().json["degraded"].as_str().unwrap().contains("packed.py (it is minified)"));
    assert_eq!(strings(&device.run("code index", json!({}))["skipped"], "path"), ["packed.py"]);
}

#[test]
fn impact_names_tests_untested_callers_and_notes() {
    let device = in_repository();
    let impact = device.run("code impact", json!({"targets": "backoff_delay"}));
    assert_eq!(strings(&impact["dependants"], "symbol"), ["retry", "poll", "report"]);
    assert_eq!(
        (strings(&impact["tests"], "symbol"), &impact["untested"]),
        (vec!["test_poll".into()], &json!(["main.py#symbol=report"]))
    );
    assert_eq!(strings(&impact["notes"], "code"), ["retry.py#symbol=backoff_delay"]);

    let affected = || device.run("code affected", json!({}))["test_files"].clone();
    device.replace("tides/retry.py", "    pass", "    return 1");
    assert_eq!(affected(), json!([]));
    device.replace("tides/retry.py", "2 **", "3 **");
    assert_eq!(affected(), json!(["test_main.py"]));
}

#[test]
fn a_cited_symbol_survives_moves_and_turns_stale_when_its_body_changes() {
    let device = in_repository();
    let codes = |request| strings(&device.run("check", request)["findings"], "code");
    device.write("tides/retry.py", format!("{RETRY}\n\n{BACKOFF}"));
    assert_eq!(codes(json!({})), [""; 0]);
    device.write("tides/retry.py", RETRY);
    device.write("tides/main.py", format!("{MAIN}\n{BACKOFF}"));
    assert_eq!(codes(json!({})), ["citation-moved"]);
    assert_eq!(
        strings(&device.run("code why", json!({"target": "backoff_delay"}))["notes"], "code"),
        ["main.py#symbol=backoff_delay"]
    );
    assert_eq!(codes(json!({"fix": true})), [""; 0]);
    assert_eq!(
        device.run("show", json!({"refs": ["main.py#symbol=backoff_delay"]}))["text"],
        BACKOFF.trim_end()
    );
    device.replace("tides/main.py", "2 **", "3 **");
    assert_eq!(codes(json!({})), ["citation-changed"]);
    device.write("tides/main.py", MAIN);
    assert_eq!(codes(json!({})), ["citation-missing"]);
}

#[test]
fn why_gives_the_notes_and_commits_behind_code() {
    let device = in_repository();
    device.write(
        "vault/notes/lesson.md",
        "# Jitter\n\nWe tried jitter in `backoff_delay`, and it hid a fault.\n",
    );
    device.write(
        "vault/notes/rule.md",
        "---\ntype: directive\npaths: ['retry.*']\n---\nNever sleep in a test.\n",
    );
    device.replace("tides/retry.py", "    pass", "    return 1");
    device.git("tides", &["commit", "-am", "Touch another function"]);

    let why = device.run("code why", json!({"target": "backoff_delay"}));
    assert_eq!(strings(&why["notes"], "relation"), ["cites", "governs", "mentions"]);
    assert_eq!(strings(&why["commits"], "subject"), ["Back off between polls"]);
    assert!(why["commits"][0]["session"].is_string());
    assert_eq!(
        device.run("code why", json!({"target": "retry.py"}))["commits"].as_array().unwrap().len(),
        2
    );
    assert_eq!(
        strings(&device.run("code why", json!({"target": "unrelated"}))["notes"], "relation"),
        ["governs"]
    );
}

#[test]
fn explore_answers_within_its_budget() {
    let device = in_repository();
    let answer = device
        .attempt(
            "code explore",
            json!({"question": "what is the backoff delay when a silent gauge is polled?"}),
        )
        .unwrap();
    for expected in [
        "2     return 2 ** attempt",
        "retry → backoff_delay",
        "report → retry",
        "gateway drops bursts",
    ] {
        assert!(answer.text.contains(expected), "{expected}: {}", answer.text);
    }
    device.write(
        "tides/long.py",
        format!("def tide_table():\n{}    return neap\n", "    fill_in_a_row()\n".repeat(400)),
    );
    let answer = device
        .attempt("code explore", json!({"question": "neap tide table", "budget": 900}))
        .unwrap();
    assert!(
        answer.text.chars().count() <= 900
            && answer.text.contains("402     return neap")
            && answer.json["degraded"].is_string(),
        "{}",
        answer.text
    );
}

#[test]
fn reading_a_file_brings_its_decisions_once_and_never_a_stale_one_as_true() {
    let device = in_repository();
    let read = |session: &str, file: &str| {
        device.hook_with(
            "PostToolUse",
            session,
            "tides",
            json!({"tool_name": "Read", "tool_input": {"file_path": device.path(file)}}),
        )
    };
    assert_eq!(read("one", "tides/main.py"), "");
    assert!(read("one", "tides/retry.py").contains("gateway drops bursts"));
    assert_eq!(read("one", "tides/retry.py"), "");
    device.replace("tides/retry.py", "2 **", "3 **");
    let told = read("two", "tides/retry.py");
    assert!(
        told.contains("may no longer be true") && !told.contains("gateway drops bursts"),
        "{told}"
    );
}
