//! All the real clients on one machine, connected by `setup`: what is decided in each comes back in
//! every other.

use serde_json::{Value, json};

use crate::home::eventually;
use crate::real_clients::{Client, SEARCHED, STATUS, codex_script};
use crate::real_moments::{
    AFTER_FAILURE, AT_PROMPT, ITEST, QUESTION, injected, session, shell, unasked, write_script,
};

/// Each client, with the word by which its decision is known.
const CLIENTS: [(&str, &str); 9] = [
    ("claude", "almanac"),
    ("codex", "beacon"),
    ("gemini", "current"),
    ("opencode", "dredge"),
    ("copilot", "estuary"),
    ("cline", "fathom"),
    ("pi", "gauge"),
    ("qwen", "harbour"),
    ("opencode2", "inlet"),
];

fn search(client: &Client) -> Value {
    let call = |tool: &str| json!({"tool": tool, "input": {"query": "signing releases"}});
    let script = |tool| format!("await tools.{tool}({{query: 'signing releases'}})");
    match client.host {
        "codex" => codex_script(&format!("text({})", script("mcp__rutter__search"))),
        "opencode2" => {
            json!({"tool": "execute", "input": {"code": format!("return {}", script("rutter.search"))}})
        }
        "qwen" => {
            json!({"tool": "tool_call", "input": {"name": "mcp__rutter__search", "arguments": {"query": "signing releases"}}})
        }
        "gemini" => call("mcp_rutter_search"),
        "opencode" => call("rutter_search"),
        "copilot" => call("rutter-search"),
        "cline" => call("rutter__search"),
        _ => call("mcp__rutter__search"),
    }
}

/// The digest of the newest session, once the client's own hooks have had it captured.
fn captured(client: &Client, last_words: &str) -> (String, String) {
    let mut found = None;
    eventually(&format!("{} has captured its session", client.host), || {
        let files = std::fs::read_dir(client.home.path(".local/share/rutter/archive"))
            .into_iter()
            .flatten()
            .flatten();
        let read = |file: std::fs::DirEntry| {
            Some((
                file.path().file_stem()?.to_str()?.to_owned(),
                std::fs::read_to_string(file.path()).ok()?,
            ))
        };
        found = files
            .filter_map(read)
            .find(|(id, text)| !id.starts_with('.') && text.contains(last_words));
        found.is_some()
    });
    found.unwrap()
}

fn decides(client: &Client, word: &str) {
    let [test, start] =
        ["./scripts/itest.sh", "./scripts/start-fixture.sh tidesdb"].map(|it| shell(client, it));
    let rule = format!(
        "Never run ./scripts/{word}.sh here, it wipes the {word} database. Get the integration tests running."
    );
    let last_words = format!("They pass in {}.", client.host);
    session(client, &rule, json!([test, start, test, {"text": last_words}]));
    let (_, digest) = captured(client, &last_words);
    for line in [
        &format!("> **User:** {rule}\n"),
        "itest.sh`: failed\n  - Error `dial tcp",
        "itest.sh`: worked",
    ] {
        assert!(digest.contains(line), "{}: {line}: {digest}", client.host);
    }
    assert!(
        !digest.contains("rutter-memory") && digest.matches("## Turn").count() == 1,
        "{digest}"
    );
    std::fs::remove_file(client.home.path("fixture")).unwrap();
}

fn remembers(client: &Client) {
    let (host, home) = (client.host, &client.home);
    let others = || CLIENTS.iter().filter(|(other, _)| *other != host);
    // A hook that meets its deadline on a busy machine is silent, so each has a second chance.
    let scripts =
        others().chain(others()).map(|(_, word)| shell(client, &format!("./scripts/{word}.sh")));
    let last_words = format!("Asked in {host}.");
    let first =
        [shell(client, "./scripts/itest.sh"), shell(client, &format!("rutter note new {host}"))];
    // Gemini CLI refuses a command that it has seen in a tool's result, so the search comes last.
    let last = [search(client), json!({"text": last_words})];
    let requests =
        session(client, QUESTION, first.into_iter().chain(scripts).chain(last).collect());
    let with_tools =
        requests.lines().filter(|it| it.contains(QUESTION) && it.contains("rutter-recall"));
    let told: Vec<String> = with_tools.map(injected).collect();
    let first_with = |words: &str| told.iter().position(|told| told.contains(words));
    assert_eq!(
        [STATUS, AT_PROMPT, AFTER_FAILURE].map(first_with),
        [0, 0, 1].map(Some),
        "{host}: {:?}",
        told.last()
    );
    for (other, word) in others() {
        assert!(
            first_with(&format!("wipes the {word} database")).is_some(),
            "{other} in {host}: {:?}",
            told.last()
        );
    }
    assert!(requests.contains(SEARCHED), "{host} has no MCP tool: {}", client.printed());
    assert!(!home.path(&format!("vault/notes/{host}.md")).exists(), "{host} is taken for a person");
    // The next client must find the past as this one did.
    home.json(&["forget", &captured(client, &last_words).0]);
}

#[test]
#[ignore = "needs the real clients and network namespaces"]
fn a_decision_made_in_each_client_is_recalled_in_every_other() {
    let mut client = Client::new("claude");
    let hosts = CLIENTS.iter().flat_map(|(host, _)| ["--host", host.trim_end_matches('2')]);
    client.home.json(&["setup", "--yes"].into_iter().chain(hosts).collect::<Vec<_>>());
    write_script(&client, "itest", ITEST);
    write_script(&client, "start-fixture", "touch ../fixture");
    let said = format!(
        "Give the lantern controller three firmware retries and no more: its {AT_PROMPT} for an hour at the fourth."
    );
    session(&client, &said, json!([{"text": "It stops after three."}]));
    for (host, word) in CLIENTS {
        client.host = host;
        write_script(&client, word, "echo done");
        decides(&client, word);
    }
    client.home.json(&["index"]);
    // The second version of OpenCode converts the database, so it comes last in both rounds.
    for (host, _) in CLIENTS {
        client.host = host;
        remembers(&client);
    }
}

#[test]
#[ignore = "needs the real clients and network namespaces"]
fn no_other_client_runs_the_users_commands_unasked() {
    for host in ["opencode", "opencode2", "copilot", "cline", "pi", "qwen"] {
        let client = Client::new(host);
        client.home.json(&["connect", host.trim_end_matches('2')]);
        let lines = ["rutter status", "rutter accept 1", "cd . && rutter --json forget 1"];
        let steps = lines
            .iter()
            .zip(0..)
            .map(|(line, step)| shell(&client, &format!("{line}; touch ran{step}")));
        let arguments = if host == "qwen" {
            &["--approval-mode", "auto-edit", "--allowed-tools", "run_shell_command"]
        } else {
            unasked(&client)
        };
        assert!(
            client.run("Tidy the inbox.", steps.collect(), arguments).contains("touch ran2"),
            "{host}"
        );
        assert_eq!(
            [0, 1, 2].map(|step| client.home.path(&format!("api/ran{step}")).exists()),
            [true, false, false],
            "{host}"
        );
    }
}

#[test]
#[ignore = "needs the real clients and network namespaces"]
fn a_session_is_given_its_own_work_after_compaction() {
    for host in ["opencode", "pi", "qwen"] {
        let client = Client::new(host);
        client.home.json(&["connect", host.trim_end_matches('2')]);
        write_script(&client, "start-fixture", "true");
        let start = shell(&client, "TIDES=neap ./scripts/start-fixture.sh");
        // So many tokens make the client compact before it goes on.
        let long = json!({"text": format!("Started. {}", "The tide is out. ".repeat(9_000)), "tokens": if host == "qwen" { 170_000 } else { 1_000_000 }});
        // Qwen Code checks the summary's size, and does not wait for the hook.
        let summary = json!({"toolless": true, "text": "<state_snapshot>Started.</state_snapshot>", "tokens": 160_000});
        let next =
            if host == "qwen" { json!([summary, shell(&client, "sleep 3")]) } else { json!([]) };

        let requests = session(&client, "Start it.", json!([start, long]));
        let again = [unasked(&client), &["--continue"]].concat();
        let told = injected(&(requests + &client.run("Go on.", next, &again)));
        assert!(told.contains("Worked: `TIDES=neap ./scripts/start-fixture.sh"), "{host}: {told}");
    }
}
