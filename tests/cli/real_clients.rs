//! The real agent clients, offline, against a scripted model. `.ci/run` installs them and runs
//! these tests; `RUTTER_TEST_CLIENTS` names the folder that holds the clients and Node.

use std::io::Write;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::home::{Home, eventually, models, succeeded};

use crate::model;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const STATUS: &str = "Leap seconds are half done";
const RECALLED: &str = "Retry a silent tide gauge three times";
pub const SEARCHED: &str = "Releases are signed with the harbour key";
const PROMPT: &str =
    "How many times should we retry a tide gauge that is silent? Call it project marzipan.";

pub struct Client {
    pub home: Home,
    pub host: &'static str,
}

fn clients() -> PathBuf {
    std::env::var_os("RUTTER_TEST_CLIENTS").expect("it is set by .ci/run").into()
}

impl Client {
    /// A user with a vault and a repository, who has not connected the client yet.
    pub fn new(host: &'static str) -> Self {
        let home = Home::with_project();
        home.git("api", &["remote", "add", "origin", "https://example.com/tides/api.git"]);
        home.write(
            "vault/projects/api.md",
            &format!("---\ntype: project\nid: api1\nremotes: [example.com/tides/api]\n---\n# api\n\n## Status\n\n{STATUS}.\n"),
        );
        home.write(
            "vault/notes/gauges.md",
            &format!("# Silent tide gauges\n\n{RECALLED} before giving up.\n"),
        );
        home.write("vault/notes/releasing.md", &format!("# Releasing\n\n{SEARCHED}.\n"));
        succeeded(home.rutter(&["index"]).env("RUTTER_MODELS", models()).output().unwrap());
        Self { home, host }
    }

    pub fn connected(host: &'static str) -> Self {
        let client = Self::new(host);
        client.home.json(&["connect", host]);
        client
    }

    /// Runs one session in `api/`, and gives the requests that the model received. With no prompt,
    /// `arguments` are all that the client gets.
    pub fn run(&self, prompt: &str, script: Value, arguments: &[&str]) -> String {
        self.launch(None, prompt, script, arguments)
    }

    /// With a `relay`, which then answers for the model, rutter is run in the client's place.
    fn launch(
        &self,
        relay: Option<&Path>,
        prompt: &str,
        script: Value,
        arguments: &[&str],
    ) -> String {
        let program =
            relay.map_or(clients().join(self.host), |_| env!("CARGO_BIN_EXE_rutter").into());
        self.launch_program(program, relay, prompt, script, arguments)
    }

    fn launch_program(
        &self,
        program: PathBuf,
        relay: Option<&Path>,
        prompt: &str,
        script: Value,
        arguments: &[&str],
    ) -> String {
        let clients = clients();
        self.home.write("script.json", &script.to_string());
        let mut runner = self.home.command("python3");
        runner.arg(Path::new(ROOT).join("tools/real_host.py"));
        // `opencode2` is the second version of `opencode`.
        runner.arg(self.host.trim_end_matches('2')).arg(program);
        runner.args(["api", ".", prompt, "--script", "script.json"]);
        // Approving asks the client, which a worker's test has done before.
        runner.args(relay.is_none().then_some("--approve"));
        runner.args(
            relay
                .into_iter()
                .flat_map(|socket| [Path::new("--relay"), socket, Path::new("--timeout=600")]),
        );
        for folder in [&clients, Path::new(env!("CARGO_BIN_EXE_rutter")).parent().unwrap()] {
            runner.arg("--path").arg(folder);
        }
        runner.args(["--env", "RUTTER_OFFLINE=1", "--env"]);
        runner.arg(format!("RUTTER_MODELS={}", models().display()));
        let output = runner.arg("--").args(arguments).output().unwrap();
        self.home.write("printed.log", &String::from_utf8_lossy(&output.stderr));
        succeeded(output)
    }

    /// What the client showed the person in its last run.
    pub fn printed(&self) -> String {
        std::fs::read_to_string(self.home.path("printed.log")).unwrap()
    }

    /// One session, in which the model makes `search`, a call of the MCP tool.
    fn is_briefed_and_remembers(&self, search: Value, arguments: &[&str]) {
        let requests = self.run(PROMPT, json!([search, {"text": "Three."}]), arguments);
        let first = requests.lines().find(|request| request.contains("marzipan")).unwrap();
        assert!(first.contains("rutter-recall"), "the skill is listed");
        assert!(first.contains("rutter is the user's memory"), "the MCP server is listed");
        assert!(!first.contains(SEARCHED) && requests.contains(SEARCHED), "the tool call works");
        assert!(first.contains(STATUS), "the brief reaches the model");
        assert!(first.contains(RECALLED), "the recalled note reaches the model");
        eventually("what the user said is found", || {
            let search = ["search", "--mode", "keyword", "--scope", "sessions", "marzipan"];
            self.home.json(&search)["hits"].to_string().contains("project marzipan")
        });
    }

    /// `shell` makes the model run a command, and `arguments` let it run any other unasked. With
    /// nobody to ask, the client refuses; a command that did run leaves its marker.
    fn asks_first(&self, shell: fn(&str) -> Value, arguments: &[&str], guarded: &[&str]) {
        let commands: Vec<_> = ["rutter status"].iter().chain(guarded).collect();
        let steps = commands.iter().enumerate();
        let script = steps.map(|(step, command)| shell(&format!("{command}; touch ran{step}")));
        let requests = self.run("Tidy the inbox.", script.collect(), arguments);
        for (step, command) in commands.iter().enumerate() {
            assert!(requests.contains(&format!("touch ran{step}")), "{command} was tried");
            assert_eq!(self.home.path(&format!("api/ran{step}")).exists(), step == 0, "{command}");
        }
    }

    /// Has `work run` start this client for each order, and checks what its model was given.
    fn works(&self, arguments: &[&str]) {
        self.run("", json!([]), &["--version"]);
        let socket = self.home.path("model.sock");
        let listener = UnixListener::bind(&socket).unwrap();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let prompt = order_in(&serde_json::from_reader(&stream).unwrap());
                stream
                    .write_all(
                        prompt.map_or("OK".into(), |prompt| model::answer(&prompt)).as_bytes(),
                    )
                    .unwrap();
            }
        });
        let requests = self.launch(
            Some(&socket),
            "",
            json!([]),
            &[&["work", "run", "--with", self.host], arguments].concat(),
        );
        let writing = [
            r#""name": "Write""#,
            r#""name": "Bash""#,
            r#""name": "write_file""#,
            r#""name": "run_shell_command""#,
            "mcp__rutter__remember",
            "mcp_rutter_remember",
            "tools: { exec_command",
        ];
        assert!(requests.contains("# Work order"));
        assert_eq!(writing.iter().find(|tool| requests.contains(**tool)), None);
        assert!(
            !requests.contains("from the user's rutter vault")
                && !self.home.path(".local/share/rutter/fired").exists(),
            "no hook ran"
        );
    }

    fn knows_nothing_once_disconnected(&self) {
        self.home.json(&["disconnect", self.host]);
        let requests = self.run(PROMPT, json!([]), &[]);
        let traces = [STATUS, RECALLED, "rutter-recall", "rutter is the user's memory"];
        assert!(requests.contains("marzipan"));
        assert_eq!(traces.iter().find(|trace| requests.contains(**trace)), None);
    }
}

const GUARDED: &[&str] = &[
    "rutter accept 1",
    "rutter trust",
    "rutter --json forget 1",
    "cd . && rutter undo 1",
    concat!(env!("CARGO_BIN_EXE_rutter"), " accept 1"),
    "rutter --vault ../vault accept 1",
];

#[test]
#[ignore = "needs the real client and network namespaces"]
fn claude_is_briefed_and_remembers() {
    let client = Client::connected("claude");
    let search = json!({"tool": "mcp__rutter__search", "input": {"query": "signing releases"}});
    client.is_briefed_and_remembers(search, &["--allowedTools", "mcp__rutter"]);
    client.knows_nothing_once_disconnected();
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn codex_is_briefed_and_remembers() {
    let client = Client::connected("codex");
    let search = "text(await tools.mcp__rutter__search({query: 'signing releases'}))";
    client.is_briefed_and_remembers(codex_script(search), &[]);
    client.knows_nothing_once_disconnected();
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn gemini_is_briefed_and_remembers() {
    let client = Client::connected("gemini");
    let search = json!({"tool": "mcp_rutter_search", "input": {"query": "signing releases"}});
    client.is_briefed_and_remembers(search, &["--approval-mode", "yolo"]);
    client.knows_nothing_once_disconnected();
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn the_plugin_validates_and_does_the_same() {
    let client = Client::new("claude");
    for arguments in [
        &["plugin", "validate", "--strict", ROOT][..],
        &["plugin", "validate", "--strict", &format!("{ROOT}/crates/hosts/plugin")],
        &["plugin", "marketplace", "add", ROOT],
        &["plugin", "install", "rutter@rutter"],
    ] {
        client.run("", json!([]), arguments);
    }
    let tool = "mcp__plugin_rutter_rutter__search";
    let search = json!({"tool": tool, "input": {"query": "signing releases"}});
    client.is_briefed_and_remembers(search, &["--allowedTools", tool]);
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn claude_asks_first() {
    let shell = |command: &str| json!({"tool": "Bash", "input": {"command": command}});
    Client::connected("claude").asks_first(shell, &["--allowedTools", "Bash"], GUARDED);
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn codex_asks_first() {
    let shell = |command: &str| {
        codex_script(&format!("text(await tools.exec_command({{cmd: {command:?}}}))"))
    };
    // Its rules cannot reach past `--vault DIR`.
    let guarded = &GUARDED[..GUARDED.len() - 1];
    Client::connected("codex").asks_first(shell, &["--sandbox", "danger-full-access"], guarded);
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn gemini_asks_first() {
    let shell = |command: &str| json!({"tool": "run_shell_command", "input": {"command": command}});
    Client::connected("gemini").asks_first(
        shell,
        &["--allowed-tools", "run_shell_command"],
        GUARDED,
    );
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn what_one_claude_session_committed_reaches_the_model_in_the_next() {
    let client = Client::connected("claude");
    let subject = "Teach the parser about time zones";
    let commit = json!([{"tool": "Bash", "input": {"command": format!("git commit --allow-empty -m '{subject}'")}}]);
    client.run("commit it", commit, &["--allowedTools", "Bash"]);
    assert!(client.home.git("api", &["log", "--format=%s"]).contains(subject));

    // The client shows the model recent commits by itself, so this one leaves the checkout first.
    client.home.git("api", &["reset", "--hard", "HEAD~"]);
    let requests = client.run("where were we?", json!([]), &[]);
    let mut injections = requests.split("<rutter-memory>").skip(1);
    assert!(
        injections.any(|rest| rest.split("</rutter-memory>").next().unwrap().contains(subject))
    );
}

/// Codex's default model calls its tools from JavaScript.
pub fn codex_script(code: &str) -> Value {
    json!({"tool": "exec", "namespace": "functions", "input": code})
}

fn order_in(request: &Value) -> Option<String> {
    match request {
        Value::String(text) => text.contains("# Work order ").then(|| text.clone()),
        Value::Array(items) => items.iter().find_map(order_in),
        Value::Object(fields) => fields.values().find_map(order_in),
        _ => None,
    }
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn claude_takes_a_document_through_every_phase() {
    let client = Client::connected("claude");
    model::start_batch(&client.home);
    client.works(&[]);
    model::accept_batch(&client.home);
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn codex_and_gemini_answer_a_work_order() {
    for client in ["codex", "gemini"].map(Client::connected) {
        model::start_batch(&client.home);
        let first = client.home.json(&["work"])["orders"][0]["id"].as_str().unwrap().to_owned();
        client.works(&[&first]);
        assert!(!client.home.json(&["work"]).to_string().contains(&first), "{}", client.host);
    }
}

#[test]
#[ignore = "needs the real client and network namespaces"]
fn a_correction_is_a_rule_for_claude_only_once_it_is_accepted() {
    const SAID: &str = "No, always write heights in centimetres, not feet.";
    const RULE: &str = "Always write heights in centimetres, not feet.";
    let client = Client::connected("claude");
    client.run("Print the tide table.", json!([{"text": "High water is 12 feet."}]), &[]);
    client.run(SAID, json!([{"text": "It is 366 cm."}]), &["--continue"]);
    let inbox = || client.home.json(&["inbox"])["items"].clone();
    eventually("the correction is in the inbox", || {
        inbox()[0]["text"].as_str().is_some_and(|text| text.starts_with(RULE))
    });
    // Until then it may come back as a dated quotation, but not as a directive.
    let told = client.run("Print the heights.", json!([]), &[]);
    assert!(!told.contains(RULE) && !told.contains("Standing directives"));
    client.home.json(&["accept", inbox()[0]["id"].as_str().unwrap()]);
    assert!(client.run("Print the heights.", json!([]), &[]).contains(RULE));
}

/// The scripted model repeats a fact only if it was given it, so this tests the harness alone.
#[test]
#[ignore = "needs the real client and network namespaces"]
fn claude_is_probed_with_memory_and_without() {
    let client = Client::connected("claude");
    let evaluate = |probe: Value, script: Value, relay: &Path, more: &str| {
        client.home.write("probes.jsonl", &probe.to_string());
        let rutter = env!("CARGO_BIN_EXE_rutter");
        let line = format!(
            "'{rutter}' --json eval memory ../probes.jsonl --with claude --trials 1 {more} > ../report.json"
        );
        let requests = client.launch_program(
            "/bin/sh".into(),
            Some(relay).filter(|relay| relay.exists()),
            "",
            script,
            &["-c", &line],
        );
        let report = std::fs::read(client.home.path("report.json")).unwrap();
        let report: Value = serde_json::from_slice(&report).unwrap();
        let arms = report["arms"].as_array().unwrap().iter();
        (
            arms.map(|arm| format!("{}/{}", arm["passed"], arm["answered"])).collect::<Vec<_>>(),
            requests,
        )
    };
    let socket = client.home.path("model.sock");

    let write = json!({"tool": "Write", "input": {"file_path": "retries.txt", "content": "3"}});
    let probe = json!({"prompt": PROMPT, "check": "test -f README.md && grep -q 3 retries.txt"});
    assert_eq!(evaluate(probe, json!([write]), &socket, "--edit").0, ["1/1", "0/1"]);
    assert!(!client.home.path("api/retries.txt").exists());

    let listener = UnixListener::bind(&socket).unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let knows = std::io::read_to_string(&stream).unwrap().contains(RECALLED);
            stream.write_all(if knows { b"Three times." } else { b"I would ask." }).unwrap();
        }
    });
    let probe = json!({"prompt": PROMPT, "expect": "Three", "withhold": "notes/gauges.md"});
    let (passed, requests) = evaluate(probe, json!([]), &socket, "");
    assert_eq!(passed, ["1/1", "0/1", "0/1"]);
    let probed = || requests.lines().filter(|request| request.contains("marzipan"));
    assert!(probed().any(|request| !request.contains(STATUS)));
    assert!(probed().any(|request| request.contains(STATUS) && !request.contains(RECALLED)));
    assert!(!client.home.path(".local/share/rutter/fired").exists(), "no hook ran");
}
