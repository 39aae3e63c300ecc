//! What was said and done in one session of a real client comes back in the next, unasked and with
//! nothing accepted. The past sessions run in the same client, so its transcripts are tested too.

use serde_json::{Value, json};

use crate::home::eventually;
use crate::real_clients::{Client, codex_script};

/// It pauses, since Qwen Code may lose the output of a process that ends at once.
pub const ITEST: &str = "test -e ../fixture && echo PASS && exit\n\
    echo 'dial tcp 127.0.0.1:5432: connect: connection refused (tidesdb fixture not started)' >&2\nsleep 1\nexit 1\n";
pub const QUESTION: &str = "Could the lantern controller get more than three firmware retries?";

/// Words that only an injection can put before the model, one for each moment.
const AT_START: &str = "the timezone column is dropped";
pub const AT_PROMPT: &str = "modem locks us out";
const BEFORE_TOOL: &str = "wipes the shared staging database";
pub const AFTER_FAILURE: &str = "start-fixture.sh tidesdb";

pub fn shell(client: &Client, line: &str) -> Value {
    let call =
        |tool: &str| json!({"tool": tool, "input": {"command": line, "description": "A step"}});
    match client.host {
        "codex" => codex_script(&format!("text(await tools.exec_command({{cmd: {line:?}}}))")),
        "gemini" | "qwen" => call("run_shell_command"),
        "cline" => json!({"tool": "run_commands", "input": {"commands": [line]}}),
        "claude" => call("Bash"),
        "opencode2" => json!({"tool": "shell", "input": {"command": line}}),
        _ => call("bash"),
    }
}

/// The arguments with which the client runs commands and rutter's tools without asking.
pub fn unasked(client: &Client) -> &'static [&'static str] {
    match client.host {
        "codex" => &["--sandbox", "danger-full-access"],
        "gemini" | "qwen" => &["--approval-mode", "yolo"],
        "claude" => {
            &["--allowedTools", "Bash,mcp__rutter", "--output-format", "stream-json", "--verbose"]
        }
        "copilot" => &["--allow-all"],
        "cline" => &["--act", "--auto-approve", "true"],
        "opencode2" => &["--standalone"],
        _ => &[],
    }
}

pub fn session(client: &Client, prompt: &str, script: Value) -> String {
    client.run(prompt, script, unasked(client))
}

pub fn write_script(client: &Client, name: &str, script: &str) {
    let file = format!("api/scripts/{name}.sh");
    client.home.write(&file, &format!("#!/bin/sh\n{script}\n"));
    assert!(client.home.command("chmod").args(["+x", &file]).status().unwrap().success());
}

fn with_a_past(host: &'static str) -> Client {
    let client = Client::connected(host);
    let home = &client.home;
    for (name, script) in
        [("itest", ITEST), ("start-fixture", "touch ../fixture"), ("reseed", "echo done")]
    {
        write_script(&client, name, script);
    }
    let [test, start] =
        ["./scripts/itest.sh", "./scripts/start-fixture.sh tidesdb"].map(|it| shell(&client, it));
    session(
        &client,
        "Get the integration tests running.",
        json!([test, start, test, {"text": "They pass."}]),
    );
    let said = format!(
        "Give the lantern controller three firmware retries and no more: its {AT_PROMPT} for an hour at the fourth."
    );
    session(&client, &said, json!([{"text": "It stops after three."}]));
    session(&client, &format!("Never run ./scripts/reseed.sh here, it {BEFORE_TOOL}."), json!([]));
    // The brief tells of three sessions, those of this branch first, so it quotes none of the above.
    home.git("api", &["checkout", "-b", "parquet"]);
    for table in ["buoy", "current", "almanac"] {
        let reply = json!([{"text": format!("Still to do: {AT_START}.")}]);
        session(&client, &format!("Move the {table} export to Parquet."), reply);
    }
    std::fs::remove_file(home.path("fixture")).unwrap();
    eventually("the past is captured", || {
        home.json(&["capture"]);
        home.json(&["sessions"]).to_string().contains("almanac")
    });
    home.json(&["index"]);
    client
}

/// What rutter has put into a request. Gemini escapes the mark's brackets.
pub fn injected(request: &str) -> String {
    let request = request.replace("&lt;", "<").replace("&gt;", ">");
    let blocks = request.split("<rutter-memory>").skip(1);
    blocks.filter_map(|rest| Some(rest.split_once("</rutter-memory>")?.0)).collect()
}

/// Each reply here carries a notice, so this also shows that a notice voids none.
fn four_moments_reach_the_model(client: &Client) {
    let steps = ["./scripts/reseed.sh", "./scripts/itest.sh"].map(|line| shell(client, line));
    let requests = session(client, QUESTION, json!(steps));
    let told: Vec<String> =
        requests.lines().filter(|it| it.contains(QUESTION)).map(injected).collect();
    let first_with = |words: &str| told.iter().position(|told| told.contains(words));
    assert_eq!(
        [AT_START, AT_PROMPT, BEFORE_TOOL, AFTER_FAILURE].map(first_with),
        [0, 0, 1, 2].map(Some),
        "{:?}",
        told.last()
    );
}

fn notices_reach_the_person(client: &Client) {
    let printed = client.printed();
    for notice in ["where the work stood", "a warning about", "what got past this error"] {
        assert!(printed.contains(&format!("rutter recalled {notice}")), "{notice}: {printed}");
    }
}

/// The scripted model's summary is "OK", so the command can only come from rutter.
fn is_given_its_command_again(requests: &str) {
    let told = injected(requests.lines().last().unwrap());
    assert!(told.contains("TIDES=neap ./scripts/start-fixture.sh"), "{told}");
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn five_moments_reach_the_model_through_claude() {
    let client = with_a_past("claude");
    four_moments_reach_the_model(&client);
    notices_reach_the_person(&client);
    session(&client, "Start it.", json!([shell(&client, "TIDES=neap ./scripts/start-fixture.sh")]));
    client.run("/compact", json!([]), &["--continue"]);
    is_given_its_command_again(&client.run("Go on.", json!([]), &["--continue"]));
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn five_moments_reach_the_model_through_codex() {
    let client = with_a_past("codex");
    four_moments_reach_the_model(&client);
    let start = shell(&client, "TIDES=neap ./scripts/start-fixture.sh");
    session(&client, "Start it.", json!([start, {"text": "Started.", "tokens": 1_000_000}]));
    is_given_its_command_again(&client.run("Go on.", json!([]), &["resume", "--last"]));
}

/// Its warning about a command comes after the command has run, with the result as on the others.
#[test]
#[ignore = "needs the real client and network namespaces"]
fn four_moments_reach_the_model_through_gemini() {
    let client = with_a_past("gemini");
    four_moments_reach_the_model(&client);
    notices_reach_the_person(&client);
}
