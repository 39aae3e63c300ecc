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
        start.reply("x").unwrap(),
        json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "x"}})
    );
    let fork = event(Host::Claude, "SessionStart", json!({"source": "fork"})).unwrap();
    assert_eq!(fork.source, Source::Startup);
    for name in ["PreCompact", "SessionEnd"] {
        assert_eq!(event(Host::Claude, name, json!({})).unwrap().reply("x"), None);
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
    assert_eq!(start.reply("x").unwrap(), json!({"additional_context": "x"}));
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
    assert_eq!(read(Host::Codex, "PostToolUse", "Bash", json!({"command": "cargo test"})), None);
}
