//! Adding rutter to each host's settings, and taking it out.

use rutter_hosts::{Folders, Host, Program, SettingsFile};
use serde_json::{Value, json};

const THEIRS: &str = "\u{feff}{\r\n\t\"model\": \"opus\",\r\n\t\"hooks\": {\r\n\t\t\"SessionStart\": [\r\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"echo rutter hook\"}]}\r\n\t\t]\r\n\t}\r\n}\r\n";

fn file(host: Host, name: &str) -> SettingsFile {
    let files = host.user_files(&Folders { home: "/h".into(), variable: Box::new(|_| None) });
    files.into_iter().find(|file| file.path.ends_with(name)).unwrap()
}

fn program(path: &str) -> Program {
    Program { path: path.into(), ..Program::default() }
}

fn json(text: &str) -> Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap()
}

fn fresh(host: Host, name: &str) -> Value {
    json(&file(host, name).connect("", &program("rutter")).unwrap())
}

#[test]
fn connecting_merges_once_and_disconnecting_restores_every_byte() {
    let commented = "// Mine.\n{\n  \"theme\": \"a // b\", /* dark */\n  \"mcpServers\": {\n    // None yet.\n    \"x\": {}\n  }\n}\n";
    let toml =
        "\u{feff}# Mine.\r\nmodel = 'x'\r\n\r\n[mcp_servers.other]\r\ncommand = 'y' # Keep.\r\n";
    for (file, theirs, has_hooks, has_server) in [
        (file(Host::Claude, "settings.json"), THEIRS, true, false),
        (file(Host::Codex, "hooks.json"), THEIRS, true, false),
        (file(Host::Gemini, "settings.json"), commented, true, true),
        (file(Host::Qwen, "settings.json"), commented, true, true),
        (file(Host::Opencode, "opencode.json"), commented, false, true),
        (file(Host::Copilot, "mcp-config.json"), THEIRS, false, true),
        (file(Host::Pi, "mcp.json"), THEIRS, false, true),
        (file(Host::Roo, "mcp_settings.json"), THEIRS, false, true),
        (file(Host::Cline, "rutter.js"), "", true, false),
        (file(Host::Codex, "config.toml"), toml, false, true),
        (file(Host::Codex, "config.toml"), "mcp_servers.other.command = 'y'\n", false, true),
    ] {
        let program = program("/opt/My Tools/rutter");
        let connected = file.connect(theirs, &program).unwrap();
        let found = file.inspect(&connected).unwrap();
        assert_eq!((found.all_hooks, found.server), (has_hooks, has_server), "{:?}", file.path);
        assert_eq!(found.hook_programs, Vec::from_iter(has_hooks.then_some(&*program.path)));
        assert_eq!(file.connect(&connected, &program).unwrap(), connected);
        assert_eq!(file.disconnect(&connected).unwrap(), theirs);
    }
}

#[test]
fn each_host_gets_its_own_shape_and_unit_of_time() {
    let line = |host: &str| format!("rutter hook --host {host} || true");
    assert_eq!(
        fresh(Host::Codex, "hooks.json")["hooks"]["SessionEnd"],
        json!([{"hooks": [{"type": "command", "command": line("codex"), "timeout": 3}]}])
    );
    let gemini = &fresh(Host::Gemini, "settings.json")["hooks"];
    assert_eq!(gemini["AfterTool"][0]["matcher"], "write_file|replace|read_file|run_shell_command");
    assert_eq!(gemini["AfterTool"][0]["hooks"][0]["timeout"], 10_000);
    assert_eq!(gemini.get("PreCompress"), None);
    let cursor = fresh(Host::Cursor, "hooks.json");
    assert_eq!(cursor["version"], 1);
    assert_eq!(
        cursor["hooks"]["sessionStart"],
        json!([{"command": line("cursor"), "timeout": 10}])
    );
}

#[test]
fn a_moved_program_is_replaced_in_place_and_the_users_additions_stay() {
    let file = file(Host::Gemini, "settings.json");
    let mut settings = json(&file.connect("", &program("/old/rutter")).unwrap());
    settings["hooks"]["SessionStart"].as_array_mut().unwrap().push(json!({"hooks": []}));
    settings["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 1.into();
    settings["mcpServers"]["rutter"]["env"] = json!({"A": "b"});
    let old = settings.to_string();
    assert_eq!(file.connect(&old, &program("/new/rutter")).unwrap(), old.replace("/old/", "/new/"));
}

#[test]
fn connecting_again_adds_new_hooks_and_widens_only_the_matcher_that_rutter_wrote() {
    const EARLIER: &str = "Write|Edit|MultiEdit|NotebookEdit|Read";
    let (file, now) = (file(Host::Claude, "settings.json"), fresh(Host::Claude, "settings.json"));
    let upgraded = |change: &dyn Fn(&mut Value)| {
        let mut old = now.clone();
        change(&mut old["hooks"]);
        assert!(!file.inspect(&old.to_string()).unwrap().all_hooks);
        let new = file.connect(&old.to_string(), &program("rutter")).unwrap();
        assert!(file.inspect(&new).unwrap().all_hooks);
        json(&new)["hooks"].clone()
    };
    assert_eq!(
        upgraded(&|hooks| hooks["PostToolUse"][0]["matcher"] = EARLIER.into()),
        now["hooks"]
    );

    let hooks = upgraded(&|hooks| {
        hooks.as_object_mut().unwrap().remove("PreToolUse");
        hooks["PostToolUse"][0]["matcher"] = "Write".into();
    });
    assert_eq!(hooks["PreToolUse"], now["hooks"]["PreToolUse"]);
    assert_eq!(hooks["PostToolUse"][0]["matcher"], "Write");

    let theirs = json!({"type": "command", "command": "prettier"});
    let hooks = upgraded(&|hooks| {
        hooks["PostToolUse"][0]["matcher"] = EARLIER.into();
        hooks["PostToolUse"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    });
    assert_eq!(
        hooks["PostToolUse"],
        json!([{"matcher": EARLIER, "hooks": [theirs]}, now["hooks"]["PostToolUse"][0]])
    );
}

#[test]
fn another_server_of_the_same_name_is_left_alone() {
    for (file, theirs) in [
        (file(Host::Claude, ".claude.json"), r#"{"mcpServers": {"rutter": {"command": "ssh"}}}"#),
        (file(Host::Codex, "config.toml"), "[mcp_servers.rutter]\ncommand = 'ssh'\n"),
    ] {
        assert!(file.inspect(theirs).unwrap().foreign);
        assert_eq!(file.connect(theirs, &program("rutter")).unwrap(), theirs);
        assert_eq!(file.disconnect(theirs).unwrap(), theirs);
    }
}

#[test]
fn settings_that_cannot_be_read_are_refused() {
    let refuses = |host, name, text| file(host, name).connect(text, &program("rutter")).is_err();
    for text in ["{\"a\": 1,}", "[]", "{\"hooks\": []}", "{\"hooks\": {\"SessionStart\": 3}}"] {
        assert!(refuses(Host::Claude, "settings.json", text), "{text}");
        assert!(refuses(Host::Gemini, "settings.json", text), "{text}");
    }
    assert!(refuses(Host::Claude, "settings.json", "{} // A comment."));
    assert!(refuses(Host::Codex, "config.toml", "model = "));
    assert!(refuses(Host::Codex, "config.toml", "mcp_servers = 3"));
}

#[test]
fn the_plugin_holds_what_connect_writes() {
    let hooks = json(include_str!("../../plugin/hooks/hooks.json"));
    assert_eq!(hooks["hooks"], fresh(Host::Claude, "settings.json")["hooks"]);
    let servers = json(include_str!("../../plugin/.mcp.json"));
    assert_eq!(servers, fresh(Host::Claude, ".claude.json"));
    let manifest = json(include_str!("../../plugin/.claude-plugin/plugin.json"));
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn codex_passes_on_what_governs_a_download_and_claude_asks_in_both_shells() {
    let theirs = "[mcp_servers.rutter]\ncommand = 'rutter'\nenv_vars = ['MINE']\n";
    let program = Program { key_variable: Some("MY_KEY".into()), ..program("rutter") };
    let connected = file(Host::Codex, "config.toml").connect(theirs, &program).unwrap();
    for name in ["MINE", "MY_KEY", "HF_HUB_OFFLINE", "HTTPS_PROXY", "RUTTER_EMBEDDER"] {
        assert_eq!(connected.matches(name).count(), 1, "{name}");
    }
    let rules = fresh(Host::Claude, "settings.json")["permissions"]["ask"].to_string();
    assert!(
        rules.contains("Bash(*rutter accept*)") && rules.contains("PowerShell(*rutter accept*)")
    );
}
