//! Reading each host's hook events, and replying.

use std::path::{Path, PathBuf};

use rutter_hosts::{Event, Host, Moment, Source};
use serde_json::{Value, json};

fn event(host: Host, name: &str, mut payload: Value) -> Option<Event> {
    payload["hook_event_name"] = name.into();
    payload["session_id"] = "s1".into();
    payload["cwd"] = "/p".into();
    Event::read(host, &payload)
}

#[test]
fn a_prompt_is_only_the_humans_words() {
    for (sent, words) in [
        ("why is a < b?", Some("why is a < b?")),
        ("<hook_context>&lt;rutter-memory&gt;x</hook_context>\n\nfix it", Some("fix it")),
        ("<rutter-memory>\nold\n</rutter-memory>\nfix it", Some("fix it")),
        ("fix it\n<rutter-memory>\ncut sho", Some("fix it")),
        ("what is <rutter-memory> for?", Some("what is <rutter-memory> for?")),
        ("<task-notification>\ndone\n</task-notification>\nRead its output.", None),
        ("/compact", None),
        ("/review the cache", Some("the cache")),
        ("/etc/hosts is wrong", Some("/etc/hosts is wrong")),
    ] {
        let event = event(Host::Claude, "UserPromptSubmit", json!({"prompt": sent})).unwrap();
        assert_eq!(event.prompt.as_deref(), words, "{sent}");
    }
}

#[test]
fn written_files_are_absolute_and_other_tools_are_passed_over() {
    let edited = |host, name, tool, input: Value| {
        event(host, name, json!({"tool_name": tool, "tool_input": input})).map(|event| event.edited)
    };
    let paths = |paths: &[&str]| Some(paths.iter().map(PathBuf::from).collect::<Vec<_>>());
    let file = json!({"file_path": "./a.md"});
    assert_eq!(edited(Host::Claude, "PostToolUse", "Edit", file.clone()), paths(&["/p/a.md"]));
    assert_eq!(edited(Host::Gemini, "AfterTool", "replace", file.clone()), paths(&["/p/a.md"]));
    assert_eq!(edited(Host::Claude, "PostToolUse", "Grep", file), None);
    let patch = "*** Begin Patch\n*** Add File: a b.md\n+*** Add File: no.md\n*** Update File: old.md\n\
                 *** Move to: /q/new.md\n*** Delete File: gone.md\n*** End Patch";
    assert_eq!(
        edited(Host::Codex, "PostToolUse", "apply_patch", json!({"command": patch})),
        paths(&["/p/a b.md", "/q/new.md"])
    );
}

#[test]
fn context_is_offered_only_where_the_host_takes_it() {
    let start = event(Host::Codex, "SessionStart", json!({"source": "compact"})).unwrap();
    assert_eq!((start.moment, start.source), (Moment::Start, Source::Compact));
    assert_eq!(
        start.reply("x", None).unwrap(),
        json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "x"}})
    );
    let fork = event(Host::Claude, "SessionStart", json!({"source": "fork"})).unwrap();
    assert_eq!(fork.source, Source::Startup);
    for name in ["PreCompact", "SessionEnd"] {
        assert_eq!(event(Host::Claude, name, json!({})).unwrap().reply("x", Some("y")), None);
    }
}

#[test]
fn cursor_is_heard_once_although_it_also_runs_claudes_hooks() {
    let payload = |name| {
        json!({"hook_event_name": name, "conversation_id": "c1", "cursor_version": "3.1",
               "workspace_roots": ["/p"], "cwd": "", "transcript_path": null})
    };
    let start = Event::read(Host::Cursor, &payload("sessionStart")).unwrap();
    assert_eq!((start.session.as_str(), start.folder.as_deref()), ("c1", Some(Path::new("/p"))));
    assert_eq!(start.reply("x", Some("y")).unwrap(), json!({"additional_context": "x"}));
    assert_eq!(Event::read(Host::Claude, &payload("SessionStart")), None);
}

#[test]
fn files_that_a_tool_reads_are_told_from_those_it_writes() {
    let read = |host, event: &str, tool: &str, input| {
        let payload = json!({"hook_event_name": event, "cwd": "/work", "tool_name": tool, "tool_input": input});
        Event::read(host, &payload).filter(|event| event.edited.is_empty()).map(|event| event.read)
    };
    let file = Some(vec!["/work/a b.rs".into()]);
    assert_eq!(
        read(Host::Claude, "PostToolUse", "Read", json!({"file_path": "/work/a b.rs"})),
        file
    );
    assert_eq!(read(Host::Gemini, "AfterTool", "read_file", json!({"file_path": "a b.rs"})), file);
    assert_eq!(
        read(
            Host::Codex,
            "PostToolUse",
            "Bash",
            json!({"command": "ls src && nl -ba 'a b.rs' | less"})
        ),
        file
    );
    let test = json!({"command": "cargo test"});
    assert_eq!(read(Host::Codex, "PostToolUse", "Bash", test), Some(Vec::new()));
}

#[test]
fn a_hosts_wrapping_and_notices_are_no_part_of_a_prompt() {
    let editor = "# Context from my IDE setup:\n\n## Active file: a.py\n\n";
    let own = "# Task\nSome words.\n## My request:\nfix it";
    for (host, sent, words) in [
        (Host::Codex, format!("{editor}## My request for Codex:\nfix it"), Some("fix it")),
        (Host::Codex, format!("{editor}## My request:\nfix it"), Some("fix it")),
        (Host::Codex, own.into(), Some(own)),
        (
            Host::Gemini,
            "fix @a.py\n--- Content from referenced files ---\ncode".into(),
            Some("fix @a.py"),
        ),
        (Host::Claude, "[SYSTEM NOTIFICATION - NOT USER INPUT]\nA check ended.".into(), None),
        (
            Host::Claude,
            "[Background]\n<task-notification>\ndone\n</task-notification>".into(),
            None,
        ),
        (Host::Claude, "Stop hook feedback:\nRun the tests.".into(), None),
        (
            Host::Claude,
            "This session is being continued from a previous conversation.".into(),
            None,
        ),
        (
            Host::Claude,
            "what is a <task-notification>?".into(),
            Some("what is a <task-notification>?"),
        ),
    ] {
        let name = if host == Host::Gemini { "BeforeAgent" } else { "UserPromptSubmit" };
        let event = event(host, name, json!({"prompt": sent})).unwrap();
        assert_eq!(event.prompt.as_deref(), words, "{sent}");
    }
}

#[test]
fn a_command_comes_with_its_output_and_status_unless_the_host_or_the_user_stopped_it() {
    let gemini = |text: &str| json!({"tool_response": {"llmContent": text}});
    let failure = "PostToolUseFailure";
    for (host, name, mut payload, output, failed) in [
        (Host::Claude, "PreToolUse", json!({}), None, None),
        (
            Host::Claude,
            "PostToolUse",
            json!({"tool_response": {"stdout": "a", "stderr": "b"}}),
            Some("a\nb"),
            Some(false),
        ),
        (
            Host::Claude,
            failure,
            json!({"error": "Exit code 2\nno"}),
            Some("Exit code 2\nno"),
            Some(true),
        ),
        (
            Host::Claude,
            failure,
            json!({"error": "Exit code 130", "is_interrupt": true}),
            None,
            None,
        ),
        (Host::Claude, failure, json!({"error": "The user doesn't want to proceed"}), None, None),
        (Host::Claude, failure, json!({"error": "<tool_use_error>x</tool_use_error>"}), None, None),
        (Host::Codex, "PostToolUse", json!({"tool_response": "no\n"}), Some("no"), None),
        (
            Host::Gemini,
            "AfterTool",
            gemini("Output: no\nExit Code: 2\nProcess Group PGID: 7"),
            Some("no"),
            Some(true),
        ),
        (
            Host::Gemini,
            "AfterTool",
            gemini("Output: yes\nProcess Group PGID: 7"),
            Some("yes"),
            Some(false),
        ),
    ] {
        payload["tool_name"] =
            if host == Host::Gemini { "run_shell_command" } else { "Bash" }.into();
        (payload["tool_input"], payload["agent_id"]) = (json!({"command": "make"}), "a1".into());
        let event = event(host, name, payload).unwrap();
        assert_eq!((event.command.as_deref(), event.agent.as_deref()), (Some("make"), Some("a1")));
        assert_eq!((event.output.as_deref(), event.failed), (output, failed), "{event:?}");
    }
}

#[test]
fn an_edit_is_known_before_it_is_made_and_not_after_it_has_failed() {
    let edit =
        json!({"tool_name": "Edit", "tool_input": {"file_path": "a.md"}, "error": "No match."});
    let before = event(Host::Claude, "PreToolUse", edit.clone()).unwrap();
    assert_eq!((before.moment, &before.edited[..]), (Moment::BeforeTool, &["/p/a.md".into()][..]));
    assert_eq!(
        before.reply("x", Some("one\nline")).unwrap(),
        json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": "x"},
               "systemMessage": "one line"})
    );
    assert_eq!(event(Host::Claude, "PostToolUseFailure", edit), None);
    assert_eq!(
        Host::ALL.map(|host| host.injects_at(Moment::BeforeTool)),
        [true, true, false, false, true, true, true, false, true, false]
    );
}

#[test]
fn a_host_without_rules_is_told_to_ask_before_the_users_commands() {
    let asks = |host, line: &str| {
        let payload = json!({"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": {"command": line}});
        Event::read(host, &payload).unwrap().objection().is_some()
    };
    for line in [
        "rutter accept 1",
        "cd . && /bin/rutter --json --vault 'a b' forget 1",
        "echo $(rutter ui)",
    ] {
        assert!(asks(Host::Copilot, line) && !asks(Host::Claude, line), "{line}");
    }
    for line in [
        "rutter search accept",
        "git commit -m 'rutter accept is slow'",
        "rutter --vault ui status",
    ] {
        assert!(!asks(Host::Copilot, line), "{line}");
    }
}

#[test]
fn a_worker_is_understood_when_it_prints_every_message() {
    let printed = json!([{"type": "system"}, {"type": "result", "result": "{}"}]).to_string();
    assert_eq!(Host::Claude.headless().unwrap().answer(&printed).as_deref(), Ok("{}"));
}
