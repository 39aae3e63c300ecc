//! `eval memory`, with shell commands for agents. `cat` answers with whatever it was told.

use serde_json::{Value, json};

use crate::device::Device;

const QUESTION: &str = "which port does the tide gauge relay listen on?";

fn device(probes: &[Value]) -> Device {
    let mut device = Device::with_home_vault();
    device.repo("api", None);
    device.environment.folder = device.path("api");
    device.set("PATH", std::env::var_os("PATH").unwrap());
    device.write("api/relay.conf", "port = 1");
    device.write("vault/notes/relay.md", "# Relay\n\nThe tide gauge relay listens on port 8443.");
    device.write("vault/notes/bread.md", "# Bread\n\nProve the dough overnight.");
    device
        .write("probes.jsonl", probes.iter().map(|probe| format!("{probe}\n")).collect::<String>());
    device
}

fn request(command: &str, more: Value) -> Value {
    let mut request = json!({"probes": "../probes.jsonl", "command": command, "trials": 1});
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

fn scores(report: &Value) -> Vec<String> {
    let arms = report["arms"].as_array().unwrap().iter();
    arms.map(|arm| format!("{}/{}", arm["passed"], arm["answered"])).collect()
}

#[test]
fn each_arm_gets_its_memory_and_the_difference_comes_with_its_interval() {
    let device = device(&[
        json!({"id": "port", "prompt": QUESTION, "expect": "8443", "withhold": "notes/relay.md"}),
        json!({"prompt": QUESTION, "check": "grep -q 8443"}),
        json!({"prompt": QUESTION, "forbid": "gauge"}),
    ]);
    let more = json!({"trials": 2, "withhold": "notes/bread.md"});
    let answer = device.attempt("eval memory", request("cat", more)).unwrap();
    let report = &answer.json;
    assert_eq!(scores(report), ["4/6", "0/6", "2/6"]);
    assert_eq!([&report["calls"], &report["arms"][1]["memory_chars"]], [18, 0]);
    assert_eq!(report["arms"][1]["sent_chars"], 6 * QUESTION.len());
    assert_eq!(report["arms"][0]["sent_chars"], report["arms"][0]["answer_chars"]);
    for line in [
        "Memory, over 3 probes: +67 points (95% interval -30 to +100), which may be chance",
        "note, over 3 probes: +33 points",
    ] {
        assert!(answer.text.contains(line), "{}", answer.text);
    }
    let idle: Vec<_> =
        answer.notices.iter().filter(|notice| notice.contains("is not injected")).collect();
    assert!(idle.len() == 2 && idle[0].starts_with("line 2: notes/bread.md"), "{idle:?}");
}

#[test]
fn agents_work_on_copies_and_nothing_of_the_users_changes() {
    let check = "test \"$(cat relay.conf)\" = 'port = 12' && test ! -e context && grep -q 8443";
    let device =
        device(&[json!({"prompt": "Set it.", "check": check, "withhold": "notes/relay.md"})]);
    device.write("api/context/rutter.toml", "");
    let state = || ["vault", "api", ".local", ".config"].map(|folder| device.files(folder));
    let before = state();
    let agent =
        r#"sh -c 'printf 2 >> relay.conf; cd "$RUTTER_VAULT"; touch litter; grep -r port .; true'"#;
    let report = device.run("eval memory", request(agent, json!({"trials": 2})));
    assert_eq!(scores(&report), ["2/2", "0/2", "0/2"], "{report}");
    assert!(state() == before);
}

#[test]
fn private_notes_reach_only_a_runner_that_may_see_them() {
    let device = device(&[json!({"prompt": "Look around.", "expect": "Salaries"})]);
    device.write("vault/private/notes/pay.md", "Salaries rise in spring.");
    let config = device.read(".config/rutter/config.toml");
    for (private, score) in [("[]", "0/1"), ("['*']", "1/1")] {
        let command = r#"["sh", "-c", "grep -r spring $RUTTER_VAULT; true"]"#;
        device.write(
            ".config/rutter/config.toml",
            format!("{config}\n[runners.own]\ncommand = {command}\nprivate = {private}"),
        );
        let report = device
            .run("eval memory", json!({"probes": "../probes.jsonl", "with": "own", "trials": 1}));
        assert_eq!(scores(&report), [score, "0/1"]);
        assert_eq!(report["notices"].to_string().contains("private/ is left out"), score == "0/1");
    }
}

#[test]
fn a_call_without_an_answer_is_not_a_failed_probe_and_several_stop_the_run() {
    let device = device(&[json!({"prompt": QUESTION, "forbid": "never said"})]);
    let report = device.run("eval memory", request("grep 8443", json!({})));
    assert_eq!(
        (scores(&report), &report["memory_effect"]),
        (vec!["1/1".into(), "0/0".into()], &json!(null))
    );
    for (command, calls) in [("false", 3), ("./absent", 1)] {
        let answer = device.attempt("eval memory", request(command, json!({"trials": 5}))).unwrap();
        assert_eq!(
            (&answer.json["calls"], answer.exit),
            (&json!(calls), rutter_ops::Exit::Failure)
        );
    }
}

#[test]
fn nothing_is_called_beyond_the_cap_in_a_dry_run_or_after_a_mistake() {
    let mut device = device(&[json!({"prompt": QUESTION, "expect": "8443"})]);
    let agent = format!("touch '{}'", device.path("called").display());
    let refusal = |device: &Device, more| device.refusal("eval memory", request(&agent, more));
    assert_eq!(refusal(&device, json!({"trials": 26})), "too-many-calls");
    assert_eq!(refusal(&device, json!({"withhold": "../probes.jsonl"})), "usage");
    let report = device.run("eval memory", request(&agent, json!({"trials": 26, "dry_run": true})));
    assert_eq!([&report["planned"], &report["calls"]], [52, 0]);
    assert!(report["probes"][0]["arms"][0]["memory"].as_str().unwrap().contains("8443"));
    for line in [
        "",
        "{",
        r#"{"prompt": "a"}"#,
        r#"{"prompt": "a", "expect": "("}"#,
        r#"{"prompt": "a", "expects": "b"}"#,
    ] {
        device.write("probes.jsonl", line);
        assert_eq!(refusal(&device, json!({})), "usage", "{line}");
    }
    assert_eq!(refusal(device.set("RUTTER_AGENT", "1"), json!({})), "autonomy");
    assert!(!device.path("called").exists());
}

#[test]
fn probes_are_read_as_windows_saves_them() {
    let device = device(&[]);
    let text = "\u{feff}{\"prompt\": \"Which café?\", \"expect\": \"café\"}\r\n\r\n";
    device
        .write("probes.jsonl", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(scores(&device.run("eval memory", request("cat", json!({})))), ["1/1", "1/1"]);
}
