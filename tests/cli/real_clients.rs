//! The real agent clients, offline, against a scripted model. `.ci/run` installs them and runs
//! these tests; `RUTTER_TEST_CLIENTS` names the folder that holds the clients and Node.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::home::{Home, succeeded};

/// Runs one session in `api/`, and gives the requests that the model received.
fn session(
    home: &Home,
    host: &str,
    prompt: &str,
    script: Value,
    client_arguments: &[&str],
) -> String {
    let clients = PathBuf::from(
        std::env::var_os("RUTTER_TEST_CLIENTS").expect("RUTTER_TEST_CLIENTS is set by .ci/run"),
    );
    home.write("script.json", &script.to_string());
    let mut runner = home.command("python3");
    runner
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tools/real_host.py"))
        .arg(host)
        .arg(clients.join(host));
    runner
        .args(["api", ".", prompt, "--script", "script.json", "--path"])
        .arg(&clients)
        .arg("--")
        .args(client_arguments);
    succeeded(runner.output().unwrap())
}

#[test]
#[ignore = "needs the real Claude Code client and network namespaces"]
fn what_one_claude_session_committed_reaches_the_model_in_the_next() {
    let home = Home::with_project();
    home.json(&["connect", "claude"]);
    let subject = "Teach the parser about leap seconds";
    let commit = json!([{"tool": "Bash", "input": {"command": format!("git commit --allow-empty -m '{subject}'")}}]);
    session(&home, "claude", "commit it", commit, &["--allowedTools", "Bash"]);
    assert!(home.git("api", &["log", "--format=%s"]).contains(subject));

    // The client shows the model recent commits by itself, so this one leaves the checkout first.
    home.git("api", &["reset", "--hard", "HEAD~"]);
    let requests = session(&home, "claude", "where were we?", json!([]), &[]);
    let (_, injected) =
        requests.split_once("<rutter-memory>").expect("the brief reaches the model");
    assert!(injected.split("</rutter-memory>").next().unwrap().contains(subject));

    home.json(&["disconnect", "claude"]);
    assert!(!session(&home, "claude", "where were we?", json!([]), &[]).contains(subject));
}
