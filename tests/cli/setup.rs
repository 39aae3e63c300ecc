//! `setup`, and what `import` and `doctor` say of a host whose format has changed.

use serde_json::{Value, json};

use crate::checkouts::{answers, everything, says};
use crate::home::Home;

const HOSTS: [&str; 5] = [".claude", ".codex", ".qwen", ".pi", ".config/opencode"];

fn transcript(home: &Home, id: &str, folder: &str, records: &[Value]) {
    let line = |(number, record): (usize, &Value)| {
        let mut line =
            json!({"uuid": format!("{id}-{number}"), "sessionId": id, "cwd": home.path(folder)});
        line.as_object_mut().unwrap().extend(record.as_object().unwrap().clone());
        format!("{line}\n")
    };
    home.write(
        &format!(".claude/projects/p/{id}.jsonl"),
        &records.iter().enumerate().map(line).collect::<String>(),
    );
}

/// A machine on which five hosts have been used.
fn used() -> Home {
    let home = Home::new();
    home.repository("site", "git@example.com:me/site.git");
    transcript(
        &home,
        "earlier",
        "site",
        &[says("Count the numbats on the east bank."), answers("There are nine.")],
    );
    home.write(".claude/settings.json", "{\r\n\t\"model\": \"mine\",\r\n\t\"hooks\": {}\r\n}");
    home.write(".codex/config.toml", "# Mine.\nmodel = 'x'");
    home.write(".qwen/settings.json", "// Mine.\n{}\n");
    home.write(".pi/agent/auth.json", "{}");
    home.write(".config/opencode/opencode.json", "{\"mcp\": {}}");
    home
}

fn settings(home: &Home) -> [String; 5] {
    HOSTS.map(|folder| {
        let mut lines: Vec<String> =
            everything(&home.path(folder)).split('\n').map(Into::into).collect();
        lines.sort();
        lines.join("\n")
    })
}

/// Hosts are also found on `PATH`, where this machine may have others.
fn of_host<'a>(reply: &'a Value, name: &str) -> &'a Value {
    reply["hosts"].as_array().unwrap().iter().find(|one| one["host"] == name).expect(name)
}

#[test]
fn it_shows_then_does_everything_once_and_takes_the_connections_back() {
    let home = used();
    let before = settings(&home);
    assert_eq!(home.try_in("site", &["setup"]).status.code(), Some(2));
    let plan = home.run_in("site", &["setup", "--dry-run"]);
    assert!(
        settings(&home) == before && !home.path("vault").exists() && !home.path(".local").exists()
    );

    let done = home.run_in("site", &["setup", "--yes"]);
    for name in ["claude", "codex", "opencode", "pi", "qwen"] {
        assert!(
            of_host(&done, name)["files"] == of_host(&plan, name)["files"]
                && of_host(&done, name)["files"] != json!([])
        );
    }
    assert_eq!(
        (&done["vault_state"], &of_host(&done, "claude")["imported"]),
        (&json!("made"), &json!(1))
    );
    assert!(done["remembers"].as_str().unwrap().contains("numbats on the east bank"), "{done}");
    assert!(home.fire("site", "next", "SessionStart").contains("numbats"));

    let (connected, again) = (settings(&home), home.run_in("site", &["setup", "--yes"]));
    assert!(settings(&home) == connected && again["vault_state"] == "kept");
    assert_eq!(of_host(&again, "claude")["known"], 1);

    home.run_in("site", &["setup", "--undo"]);
    assert!(settings(&home) == before && !home.path(".claude.json").exists());
    assert!(home.path("vault/rutter.toml").exists());
}

#[test]
fn undoing_leaves_a_host_that_was_connected_before_and_one_bad_file_stops_no_other_host() {
    let home = used();
    home.run_in("", &["connect", "pi"]);
    home.write(".qwen/settings.json", "{broken");
    let output = home.try_in("site", &["setup", "--yes"]);
    let done: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(of_host(&done, "qwen")["faults"].to_string().contains("settings.json"));
    assert!(home.read(".claude/settings.json").contains("hook --host claude"));
    home.run_in("", &["setup", "--undo"]);
    assert!(
        home.path(".pi/agent/extensions/rutter.js").exists()
            && home.read(".qwen/settings.json") == "{broken"
    );
}

#[test]
fn a_folder_is_adopted_only_if_it_is_named() {
    let home = used();
    home.write("vault/policy.md", "# Something else\n");
    let plan = home.run_in("", &["setup", "--dry-run"]);
    assert!(plan["vault"].as_str().unwrap().ends_with("rutter-vault"));
    assert_eq!(
        home.run_in("", &["setup", "vault", "--yes", "--host", "claude"])["vault_state"],
        "adopted"
    );
    assert_eq!(home.read("vault/policy.md"), "# Something else\n");
    assert_eq!(home.read(".qwen/settings.json"), "// Mine.\n{}\n");
}

#[test]
fn records_that_are_not_understood_reach_the_import_and_doctor() {
    let home = used();
    let changed = json!({"type": "user.v2", "words": "Feed the bilby."});
    transcript(&home, "changed", "site", &[says("Go on."), changed.clone(), changed]);
    let imported = home.run_in("", &["import", "--host", "claude"]);
    assert_eq!(
        (&imported["skipped_records"], &imported["unknown_records"]),
        (&json!(2), &json!(["user.v2"]))
    );
    assert!(
        home.printed_in("", &["doctor"])
            .contains("2 records that rutter does not understand (user.v2)")
    );
}

#[test]
fn a_workers_log_is_no_session_and_a_person_in_an_editors_terminal_is_no_agent() {
    let home = used();
    transcript(&home, "worker", "tmp/rutter-worker-a1", &[says("Answer the request above.")]);
    assert_eq!(home.run_in("", &["setup", "--yes", "--host", "claude"])["hosts"][0]["imported"], 1);
    let is_written = |title: &str, variables: &[&str]| {
        let mut command = home.rutter(&["note", "new", title]);
        command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap();
        home.path(&format!("vault/notes/{title}.md")).exists()
    };
    assert!(is_written("editor", &["CLAUDECODE", "CLAUDE_CODE_SSE_PORT"]));
    assert!(!is_written(
        "agent",
        &["CLAUDECODE", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_CHILD_SESSION"]
    ));
    assert!(!is_written(
        "older",
        &["CLAUDECODE", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_ENTRYPOINT"]
    ));
}
