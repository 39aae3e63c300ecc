//! The MCP server, spoken to as a host does.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::home::Home;

pub struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Client {
    fn start(home: &Home, arguments: &[&str]) -> Self {
        Self::of(home.rutter(&["mcp"]).args(arguments))
    }

    /// Opens with the older handshake.
    pub fn of(command: &mut std::process::Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, replies };
        let host = json!({"name": "test", "version": "1"});

        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": host});
        let welcome = client.ask("initialize", hello)["result"].take();
        assert_eq!(welcome["protocolVersion"], "2025-06-18");
        assert!(welcome["instructions"].as_str().unwrap().contains("`search`"));
        client.send(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        client
    }

    fn send(&mut self, line: &str) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Any line that is not JSON fails the test.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(
            &json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params})
                .to_string(),
        );
        let mut replies =
            self.replies.by_ref().map(|line| serde_json::from_str(&line.unwrap()).unwrap());
        replies.find(|reply: &Value| reply["id"] == method).expect("the server answers")
    }

    /// The text, and whether it is an error.
    pub fn call(&mut self, tool: &str, arguments: Value) -> (String, bool) {
        let result =
            self.ask("tools/call", json!({"name": tool, "arguments": arguments}))["result"].take();
        (result["content"][0]["text"].as_str().unwrap().into(), result["isError"] == true)
    }

    pub fn hang_up(mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success());
    }
}

#[test]
fn the_tools_are_few_small_and_plainly_typed() {
    let mut client = Client::start(&Home::new(), &[]);
    let tools = client.ask("tools/list", json!({}))["result"]["tools"].take();
    let (count, text) = (tools.as_array().unwrap().len(), tools.to_string());
    // Eight tools may take 6 KB, so fewer must leave room for the rest.
    assert!(count <= 8 && text.len() < 6_000 - 850 * (8 - count), "{} bytes: {text}", text.len());
    assert!(!["$ref", "anyOf", "null"].iter().any(|word| text.contains(word)), "{text}");
    let search = &tools[0]["inputSchema"];
    assert_eq!(tools[1]["inputSchema"]["required"], json!(["refs"]));
    assert_eq!(search["properties"]["mode"]["enum"], json!(["keyword", "hybrid", "deep"]));
    client.hang_up();
}

#[test]
fn a_tool_answers_as_the_command_does() {
    let home = Home::with_project();
    home.write(
        "vault/notes/tides.md",
        "# Tides\n\nTides are rounded to the minute. See [[nowhere]].\n",
    );
    home.write("vault/self/goals.md", "# Goals\n\nPredict every tide.\n");
    home.json(&["index", "--keyword"]);
    let mut client = Client::start(&home, &[]);
    for (tool, request, arguments, fails) in [
        (
            "search",
            json!({"query": "rounded", "limit": 1, "tag": null}),
            &["-n1", "rounded"][..],
            false,
        ),
        ("show", json!({"refs": "tides#line=3"}), &["tides#line=3"], false),
        ("show", json!({"refs": ["absent"]}), &["absent"], true),
        ("brief", json!({}), &[], false),
        ("check", json!({}), &[], false),
        ("work", json!({}), &[], false),
    ] {
        let output =
            home.rutter(&[tool]).args(arguments).env("RUTTER_AGENT", "1").output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(client.call(tool, request), (printed, fails), "{tool}");
    }
    client.hang_up();
}

#[test]
fn the_server_outlives_a_missing_vault_and_bad_requests() {
    let home = Home::new();
    let mut client = Client::start(&home, &["--vault", "later"]);
    client.send("not json");
    for (request, cause) in [
        (json!({"query": "tides"}), "later"),
        (json!({"query": "tides", "explain": true}), "no field `explain`"),
        (json!({"query": "tides", "mode": "fast"}), "keyword"),
    ] {
        let (text, failed) = client.call("search", request);
        assert!(failed && text.contains(cause), "{text}");
    }
    assert!(client.call("show", json!({})).0.contains("`refs` is required"));
    assert_eq!(client.ask("tools/call", json!({"name": "init"}))["error"]["code"], -32602);

    home.write("later/tides.md", "Tides are rounded.\n");
    assert!(client.call("search", json!({"query": "tides"})).0.contains("Tides are rounded."));
    client.hang_up();
}

#[test]
fn an_agent_can_propose_and_answer_work_but_not_accept() {
    let home = Home::with_project();
    home.write("vault/sources/sign.md", "Mind the step.\n");
    let order = home.json(&["learn", "changes"])["orders"][0].clone();
    let mut client = Client::start(&home, &[]);
    assert!(
        client.call("remember", json!({"text": "Tides are rounded."})).0.starts_with("Proposed")
    );
    assert!(client.call("work", json!({"id": order})).0.contains("> Mind the step."));
    assert!(client.call("work", json!({"id": order, "result": {}})).0.contains("span-uncovered"));
    client.call("work", json!({"id": order, "result": {"nothing_durable": "A sign"}}));
    let items = home.json(&["inbox"])["items"].clone();
    assert_eq!([&items[0]["actor"], &items[1]["kind"]], ["agent", "publication"]);
    assert_eq!(client.ask("tools/call", json!({"name": "accept"}))["error"]["code"], -32602);
    client.hang_up();
}

#[test]
fn one_tool_asks_about_code_and_about_links() {
    let home = Home::with_project();
    home.write("api/tide.py", "def level(): pass\n\ndef alarm():\n    level()\n");
    home.write("vault/notes/a.md", "See [[b]].\n");
    home.write("vault/notes/b.md", "# B\n");
    let mut client = Client::of(home.rutter(&["mcp"]).current_dir(home.path("api")));
    assert!(
        client
            .call("graph", json!({"ask": "code callers", "about": "level"}))
            .0
            .contains("tide.py:4  alarm")
    );
    assert!(
        client
            .call("graph", json!({"ask": "graph path", "about": "a", "to": "b"}))
            .0
            .contains("→ notes/b.md")
    );
    assert!(client.call("graph", json!({"ask": "graph report", "about": "--save"})).1);
    assert!(client.call("graph", json!({"ask": "accept", "about": "x"})).1);
    client.hang_up();
}

#[test]
fn a_client_of_the_newer_protocol_needs_no_handshake() {
    let home = Home::with_project();
    home.write("vault/notes/tides.md", "# Tides\n\nThere are two a day.\n");
    let mut server = home.rutter(&["mcp"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut client =
        Client { replies: BufReader::new(server.stdout.take().unwrap()).lines(), server };
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let found = client.ask("server/discover", json!({"_meta": meta}));
    assert!(found["result"]["supportedVersions"].to_string().contains("2026-07-28"), "{found}");
    let shown = client.ask(
        "tools/call",
        json!({"_meta": meta, "name": "show", "arguments": {"refs": ["tides"]}}),
    );
    assert!(shown.to_string().contains("two a day"), "{shown}");
    client.hang_up();
}

#[test]
fn loose_arguments_are_understood_and_a_long_reply_comes_in_parts() {
    let home = Home::with_project();
    let log: String = (0..1_500)
        .map(|number| format!("Entry {number}: the gauge at the pier read as usual.\n"))
        .collect();
    home.write("vault/notes/log.md", &format!("---\ntags: [ops]\n---\n{log}"));
    let mut client = Client::start(&home, &[]);
    for mut loose in [
        json!({"limit": "3", "tag": "[\"ops\"]"}),
        json!({"limit": 3.0, "tag": "ops"}),
        json!({"since": "", "path": [""], "tag": "[]", "scope": null, "budget": " "}),
    ] {
        (loose["query"], loose["mode"]) = ("gauge".into(), "keyword".into());
        let (text, is_error) = client.call("search", loose);
        assert!(!is_error && text.contains("notes/log.md"), "{text}");
    }
    let parts =
        [1, 2, 3].map(|part| client.call("show", json!({"refs": "[\"log\"]", "part": part})).0);
    assert!(parts.iter().all(|part| part.len() < 31_000) && parts[0].contains("\"part\": 2"));
    assert_eq!(parts.concat().matches("the gauge at the pier").count(), 1_500);
    for tool in client.ask("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
        let hints = &tool["annotations"];
        assert!(
            hints["openWorldHint"] == false
                && (hints["readOnlyHint"] == true || hints["destructiveHint"] == false)
        );
    }
}

#[test]
fn the_server_captures_the_sessions_of_a_host_without_hooks() {
    let home = Home::with_project();
    let files = home.json(&["connect", "roo"])["files"].take();
    let settings = std::path::Path::new(files[0]["path"].as_str().unwrap());
    let entry: Value = serde_json::from_slice(&std::fs::read(settings).unwrap()).unwrap();
    let words: Vec<&str> = entry["mcpServers"]["rutter"]["args"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(Value::as_str)
        .collect();
    let client = Client::of(&mut home.rutter(&words));
    let task = settings.ancestors().nth(2).unwrap().join("tasks/t1/api_conversation_history.json");
    home.write(
        task.to_str().unwrap(),
        &json!([{"role": "user", "content": "<task>Count the numbats.</task>"}]).to_string(),
    );
    client.hang_up();
    crate::home::eventually("the task is captured", || {
        home.json(&["sessions"]).to_string().contains("numbats")
    });
}
