//! Connecting and disconnecting hosts.

use std::fs;

use rutter_hosts::Host;
use rutter_ops::Exit;
use serde_json::{Value, json};

use crate::device::{Device, strings};

const SKILL: &str = ".claude/skills/rutter-recall/SKILL.md";

fn read(device: &Device, path: &str) -> String {
    fs::read_to_string(device.path(path)).unwrap()
}

fn says(reply: &Value, words: &str) -> bool {
    reply["next_steps"].to_string().contains(words)
}

#[test]
fn every_host_connects_once_and_disconnects_without_a_trace() {
    for host in Host::ALL {
        for project in [false, true] {
            let device = Device::with(&[]);
            let request = json!({"host": host, "project": project});
            let paths = strings(&device.run("connect", request.clone())["files"], "path");
            assert!(paths.len() >= 2 && paths.iter().all(|path| device.path(path).is_file()));
            let connected = device.files(".");
            device.run("connect", request.clone());
            assert_eq!(device.files("."), connected);

            device.run("disconnect", request);
            let names = |folder| -> Vec<_> {
                let entries = fs::read_dir(device.path(folder)).unwrap().flatten();
                entries.map(|entry| entry.file_name()).filter(|name| name != ".local").collect()
            };
            assert_eq!((names("."), names("vault")), (vec!["vault".into()], vec![]), "{host:?}");
        }
    }
}

#[test]
fn disconnecting_restores_the_bytes_or_keeps_what_has_changed_since() {
    let claude = || json!({"host": "claude"});
    for theirs in ["", "{}", "{ \"hooks\": {}, \"permissions\": {\"ask\": []} }"] {
        let device = Device::with(&[]);
        device.write(".claude/settings.json", theirs);
        device.run("connect", claude());
        device.run("disconnect", claude());
        assert_eq!(read(&device, ".claude/settings.json"), theirs);

        device.run("connect", claude());
        let mut settings: Value =
            serde_json::from_str(&read(&device, ".claude/settings.json")).unwrap();
        settings["permissions"]["ask"].as_array_mut().unwrap().push("Bash(rm *)".into());
        device.write(".claude/settings.json", settings.to_string());
        device.run("disconnect", claude());
        let left: Value = serde_json::from_str(&read(&device, ".claude/settings.json")).unwrap();
        assert_eq!(left, json!({"permissions": {"ask": ["Bash(rm *)"]}}));
    }
}

#[test]
fn one_unreadable_file_stops_all_writing() {
    let device = Device::with(&[]);
    device.write(".codex/config.toml", "model = 'x'\ntoken = \"not-real-0000");
    let before = device.files(".");
    let error = device.attempt("connect", json!({"host": "codex"})).unwrap_err();
    assert_eq!((error.exit(), device.files(".")), (Exit::Objection, before));
    assert!(error.message.ends_with("line 2") && !error.message.contains("not-real"), "{error}");
}

#[test]
fn an_edited_skill_is_the_users() {
    let device = Device::with(&[]);
    device.run("connect", json!({"host": "claude"}));
    let edited = read(&device, SKILL).replace("plain words", "French");
    device.write(SKILL, &edited);
    for operation in ["connect", "disconnect"] {
        assert!(says(&device.run(operation, json!({"host": "claude"})), "left alone"));
        assert_eq!(read(&device, SKILL), edited);
    }
}

#[test]
fn a_project_is_connected_at_its_root_with_no_path_of_this_machine() {
    let mut device = Device::with(&[]);
    device.git("api", &["init"]);
    device.write("api/src/main.rs", "");
    device.environment.folder = device.path("api/src");
    device.environment.executable = Some(device.path("bin/rutter"));
    let request = json!({"host": "claude", "project": true});
    assert!(says(&device.run("connect", request.clone()), "Put rutter on PATH"));
    assert!(read(&device, "api/.claude/settings.json").contains("\"rutter hook --host claude"));
    assert!(read(&device, "api/.mcp.json").contains("\"command\": \"rutter\""));

    device.write("bin/rutter", "");
    let bin = device.path("bin");
    device.set("PATH", bin);
    assert!(!says(&device.run("connect", request), "PATH"));
    assert!(says(&device.run("connect", json!({"host": "claude"})), "twice"));
}

#[test]
fn a_hosts_variable_moves_its_files() {
    let mut device = Device::with(&[]);
    device.set("CLAUDE_CONFIG_DIR", "~/c").set("GEMINI_CLI_HOME", "~/g");
    device.run("connect", json!({"host": "claude"}));
    device.run("connect", json!({"host": "gemini"}));
    for path in ["c/settings.json", "c/.claude.json", "g/.gemini/policies/rutter.toml"] {
        assert!(device.path(path).is_file(), "{path}");
    }
}

#[test]
fn the_reply_says_what_is_left_to_the_user() {
    let device = Device::with(&[]);
    device.write(".claude/settings.json", r#"{"enabledPlugins": {"rutter@rutter": true}}"#);
    for (host, words) in
        [("claude", "plugin"), ("codex", "approve"), ("gemini", "Trust"), ("cursor", "untried")]
    {
        assert!(says(&device.run("connect", json!({"host": host})), words), "{host}");
    }
}
