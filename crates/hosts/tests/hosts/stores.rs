//! One conversation in each store: a prompt, a command that fails, an edit and an answer.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rutter_hosts::Host;
use rutter_hosts::transcript::{self, Content, Cursor, Ending};
use serde_json::{Value, json};
use tempfile::TempDir;

const TIME: &str = "2026-03-01T10:00:00Z";
const INJECTED: &str = "<rutter-memory>\nOld news.\n</rutter-memory>";

/// The session, its folder, what happened in it, and the types that were not understood.
fn read(host: Host, file: &Path) -> (String, Option<PathBuf>, Vec<String>, Vec<String>) {
    assert!(transcript::is_named_as_one(host, file), "{file:?}");
    let path = transcript::all_in(host, file).unwrap().remove(0);
    let (header, entries, cursor) = if transcript::is_lines(host, &path) {
        let (bytes, mut cursor, mut entries) =
            (fs::read(&path).unwrap(), Cursor::default(), Vec::new());
        let mut keep = |entry| {
            entries.push(entry);
            Ok(())
        };
        transcript::read(host, &bytes[..], &mut cursor, &mut keep).unwrap();
        (transcript::header(host, &path, &bytes[..]).unwrap(), entries, cursor)
    } else {
        let whole = transcript::whole(host, &path).unwrap();
        (whole.header, whole.entries, whole.cursor)
    };
    let ids: std::collections::HashSet<_> = entries.iter().map(|entry| &entry.id).collect();
    assert_eq!(ids.len(), entries.len(), "{entries:?}");
    let told = entries.into_iter().filter_map(|entry| match entry.content {
        Content::Ended(Ending::Ran { output, failed: Some(true) }) => {
            Some(format!("failed: {}", output.lines().find(|it| it.contains("rule"))?))
        }
        Content::Ended(Ending::Ran { .. }) => None,
        other => Some(format!("{other:?}")),
    });
    let header = header.unwrap();
    (header.session, header.folder, told.collect(), cursor.unknown.into_iter().collect())
}

fn holds_the_conversation(host: Host, file: &Path, unknown: &[&str]) {
    let told = [
        r#"User("Fix the build.")"#,
        r#"Command("make")"#,
        "failed: no rule",
        r#"Edited("/p/a.rs")"#,
        r#"Agent("Done.")"#,
    ];
    let owned = |texts: &[&str]| texts.iter().map(|it| it.to_string()).collect::<Vec<_>>();
    assert_eq!(
        read(host, file),
        ("s1".into(), Some("/p".into()), owned(&told), owned(unknown)),
        "{host:?}"
    );
}

fn write(folder: &TempDir, name: &str, records: &[Value]) -> PathBuf {
    let file = folder.path().join(name);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, records.iter().map(|record| format!("{record}\n")).collect::<String>())
        .unwrap();
    file
}

fn database(file: &Path, schema: &str, rows: &[(&str, Vec<Value>)]) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let database = Connection::open(file).unwrap();
    database.execute_batch(schema).unwrap();
    for (table, cells) in rows {
        let texts =
            cells.iter().map(|cell| cell.as_str().map_or_else(|| cell.to_string(), String::from));
        let insert = format!("INSERT INTO {table} VALUES ({})", vec!["?"; cells.len()].join(","));
        database.execute(&insert, rusqlite::params_from_iter(texts)).unwrap();
    }
}

fn text(said: &str) -> Value {
    json!({"type": "text", "text": said})
}

#[test]
fn pi() {
    let message = |second: u8, message| json!({"type": "message", "timestamp": format!("2026-03-01T10:00:0{second}Z"), "message": message});
    let call = |id, name, arguments| json!({"type": "toolCall", "id": id, "name": name, "arguments": arguments});
    let records = [
        json!({"type": "session", "version": 3, "id": "s1", "timestamp": TIME, "cwd": "/p"}),
        message(
            1,
            json!({"role": "user", "content": "<skill name=\"a\">Steps.</skill>\n\nFix the build."}),
        ),
        json!({"type": "custom_message", "content": INJECTED}),
        message(
            2,
            json!({"role": "assistant", "content": [call("c1", "bash", json!({"command": "make"}))]}),
        ),
        message(
            3,
            json!({"role": "toolResult", "toolCallId": "c1", "isError": true, "content": [text("no rule\n\nCommand exited with code 2")]}),
        ),
        message(
            4,
            json!({"role": "assistant", "content": [call("c2", "edit", json!({"path": "/p/a.rs"}))]}),
        ),
        json!({"type": "hologram"}),
        message(
            5,
            json!({"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, text("Done.")]}),
        ),
    ];
    holds_the_conversation(
        Host::Pi,
        &write(&TempDir::new().unwrap(), "a.jsonl", &records),
        &["hologram"],
    );
}

#[test]
fn qwen() {
    let record = |id, kind, parts| json!({"uuid": id, "sessionId": "s1", "cwd": "/p", "timestamp": TIME, "type": kind, "message": {"parts": parts}});
    let call = |id, name, args| json!([{"functionCall": {"id": id, "name": name, "args": args}}]);
    let error = "Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\nSignal: (none)\n\nA hook's words";
    let records = [
        record(
            "1",
            "user",
            json!([{"text": "Fix the build."}, {"text": "<qwen:user-prompt-submit-context>\nOld.\n</qwen:user-prompt-submit-context>"}]),
        ),
        record("2", "assistant", call("c1", "run_shell_command", json!({"command": "make"}))),
        record(
            "3",
            "tool_result",
            json!([{"functionResponse": {"id": "c1", "response": {"error": error}}}]),
        ),
        record("4", "assistant", call("c2", "edit", json!({"file_path": "/p/a.rs"}))),
        record("5", "assistant", json!([{"text": "Hm.", "thought": true}, {"text": "Done."}])),
    ];
    holds_the_conversation(Host::Qwen, &write(&TempDir::new().unwrap(), "a.jsonl", &records), &[]);
}

#[test]
fn copilot() {
    let event = |id, kind, data| json!({"id": id, "type": kind, "timestamp": TIME, "data": data});
    let records = [
        event("1", "session.start", json!({"sessionId": "s1", "context": {"cwd": "/p"}})),
        event(
            "2",
            "user.message",
            json!({"content": "Fix the build.", "transformedContent": INJECTED}),
        ),
        event("3", "user.message", json!({"content": "A skill's text.", "source": "skill-pdf"})),
        event(
            "4",
            "tool.execution_start",
            json!({"toolCallId": "c1", "toolName": "bash", "arguments": {"command": "make"}}),
        ),
        event(
            "5",
            "tool.execution_complete",
            json!({"toolCallId": "c1", "success": true, "result": {"content": "no rule\n<shellId: 0 completed with exit code 2>"}}),
        ),
        event(
            "6",
            "tool.execution_start",
            json!({"toolCallId": "c2", "toolName": "edit", "arguments": {"path": "/p/a.rs"}}),
        ),
        event("7", "hook.end", json!({})),
        event("8", "assistant.message", json!({"content": "Done."})),
    ];
    holds_the_conversation(
        Host::Copilot,
        &write(&TempDir::new().unwrap(), "events.jsonl", &records),
        &[],
    );
}

#[test]
fn clines_cli() {
    let folder = TempDir::new().unwrap();
    let message =
        |id, role, content| json!({"id": id, "role": role, "ts": 1, "content": [content]});
    let call =
        |id, name, input| json!({"type": "tool_use", "id": id, "name": name, "input": input});
    let messages = [
        message("1", "user", text("<user_input mode=\"act\">Fix the build.</user_input>")),
        message("2", "assistant", call("c1", "run_commands", json!({"commands": ["make"]}))),
        message(
            "3",
            "user",
            json!({"type": "tool_result", "tool_use_id": "c1", "content": [{"result": "no rule", "success": false}]}),
        ),
        message("4", "assistant", call("c2", "editor", json!({"path": "/p/a.rs"}))),
        message("5", "assistant", text("Done.")),
    ];
    write(&folder, "s1.json", &[json!({"cwd": "/p"})]);
    holds_the_conversation(
        Host::Cline,
        &write(&folder, "s1.messages.json", &[json!({"messages": messages})]),
        &[],
    );
}

#[test]
fn the_extensions_of_cline_and_roo_with_calls_as_tags_or_as_blocks() {
    let message = |role, content: Vec<Value>| json!({"role": role, "content": content});
    let details = text(
        "<environment_details>\n# Current Working Directory (/p) Files\n</environment_details>",
    );
    let status = "Command executed in terminal within working directory '/p'. Exit code: 2\nOutput:\nno rule\n<task>Not typed.</task>";
    let tagged = [
        message("user", vec![text("<task>\nFix the build.\n</task>"), details.clone()]),
        message(
            "assistant",
            vec![text(
                "<thinking>Hm.</thinking>\n<execute_command>\n<command>make</command>\n</execute_command>",
            )],
        ),
        message(
            "user",
            vec![text("[execute_command for 'make'] Result:"), text(status), details.clone()],
        ),
        message(
            "assistant",
            vec![text(
                "<write_to_file>\n<path>/p/a.rs</path>\n<content>x</content>\n</write_to_file>",
            )],
        ),
        message(
            "assistant",
            vec![text("<attempt_completion>\n<result>Done.</result>\n</attempt_completion>")],
        ),
    ];
    let call = |id, name, input| {
        message(
            "assistant",
            vec![json!({"type": "tool_use", "id": id, "name": name, "input": input})],
        )
    };
    let blocks = [
        message("user", vec![text("<user_message>\nFix the build.\n</user_message>"), details]),
        call("c1", "execute_command", json!({"command": "make"})),
        message(
            "user",
            vec![json!({"type": "tool_result", "tool_use_id": "c1", "content": status})],
        ),
        call("c2", "apply_diff", json!({"path": "/p/a.rs"})),
        call("c3", "attempt_completion", json!({"result": "Done."})),
    ];
    for (host, messages) in [(Host::Cline, tagged), (Host::Roo, blocks)] {
        let folder = TempDir::new().unwrap();
        holds_the_conversation(
            host,
            &write(&folder, "s1/api_conversation_history.json", &[json!(messages)]),
            &[],
        );
    }
}

#[test]
fn both_versions_of_opencode_without_the_message_that_is_still_running() {
    let folder = TempDir::new().unwrap();
    let (ran, edited) = (json!({"command": "make"}), json!({"filePath": "/p/a.rs"}));
    let session = vec![json!("s1"), json!("/p")];
    let message = |id: &str, data| ("message", vec![json!(id), json!("s1"), json!(id), data]);
    let part = |id: &str, of: &str, data| ("part", vec![json!(id), json!(of), json!("s1"), data]);
    let older = folder.path().join("1/opencode.db");
    let schema = "CREATE TABLE session (id, directory); CREATE TABLE message (id, session_id, time_created, data); \
                  CREATE TABLE part (id, message_id, session_id, data)";
    database(
        &older,
        schema,
        &[
            ("session", session.clone()),
            message("m1", json!({"role": "user", "time": {"created": 1}})),
            part("p1", "m1", text("\"Fix the build.\"")),
            part("p2", "m1", json!({"type": "text", "text": "A file's text.", "synthetic": true})),
            message("m2", json!({"role": "assistant", "time": {"created": 2, "completed": 3}})),
            part(
                "p3",
                "m2",
                json!({"type": "tool", "tool": "bash", "callID": "c1", "state": {"status": "completed", "input": ran, "output": "no rule", "metadata": {"exit": 2}}}),
            ),
            part(
                "p4",
                "m2",
                json!({"type": "tool", "tool": "edit", "callID": "c2", "state": {"status": "completed", "input": edited}}),
            ),
            part("p5", "m2", text("Done.")),
            message("m3", json!({"role": "assistant", "time": {"created": 4}})),
            part("p6", "m3", text("Half a wo")),
        ],
    );
    holds_the_conversation(Host::Opencode, &older, &[]);

    let newer = folder.path().join("2/opencode.db");
    let message = |seq: u8, kind: &str, data| {
        ("session_message", vec![json!(seq), json!("s1"), json!(kind), json!(seq), data])
    };
    let content = json!([
        {"type": "tool", "id": "c1", "name": "shell", "state": {"status": "completed", "input": ran, "content": [text("no rule")], "metadata": {"exit": 2}}},
        {"type": "tool", "id": "c2", "name": "write", "state": {"status": "completed", "input": {"path": "/p/a.rs"}}},
        text("Done."),
    ]);
    database(
        &newer,
        "CREATE TABLE session_v2 (id, directory); CREATE TABLE session_message (id, session_id, type, seq, data)",
        &[
            ("session_v2", session),
            message(
                1,
                "user",
                json!({"time": {"created": 1}, "text": format!("\"Fix the build.\"\n\n{INJECTED}")}),
            ),
            message(
                2,
                "assistant",
                json!({"time": {"created": 2, "completed": 3}, "content": content}),
            ),
            message(3, "hologram", json!({})),
        ],
    );
    holds_the_conversation(Host::Opencode, &newer, &["hologram"]);
}

#[test]
fn cursors_three_stores() {
    let folder = TempDir::new().unwrap();
    let asked = text("<timestamp>Sunday</timestamp>\n<user_query>\nFix the build.\n</user_query>");
    let call = |id, name, args| json!({"type": "tool-call", "toolCallId": id, "toolName": name, "args": args});
    let messages = [
        ("user", json!([asked])),
        ("assistant", json!([call("c1", "Shell", json!({"command": "make"}))])),
        (
            "tool",
            json!([{"type": "tool-result", "toolCallId": "c1", "result": "Exit code: 2\n\nno rule"}]),
        ),
        ("assistant", json!([call("c2", "StrReplace", json!({"path": "/p/a.rs"}))])),
        ("assistant", json!([{"type": "reasoning", "text": "Hm."}, text("Done.")])),
    ];
    let lines = messages
        .clone()
        .map(|(role, content)| json!({"role": role, "message": {"content": content}}));
    write(&folder, "p/.workspace-trusted", &[json!({"workspacePath": "/p"})]);
    holds_the_conversation(
        Host::Cursor,
        &write(&folder, "p/agent-transcripts/s1/s1.jsonl", &lines),
        &[],
    );

    // Without that file, the project's name is matched against the folders that there are.
    let project = folder.path().canonicalize().unwrap().join("my-app.v2");
    fs::create_dir(&project).unwrap();
    let name = project.to_string_lossy().replace(|c: char| !c.is_alphanumeric(), "-");
    let file = write(&folder, &format!("{name}/agent-transcripts/s1.jsonl"), &lines);
    assert!(cfg!(windows) || read(Host::Cursor, &file).1 == Some(project));

    let (chat, hex) = (folder.path().join("store.db"), |text: String| {
        text.bytes().map(|it| format!("{it:02x}")).collect::<String>()
    });
    let root = format!(
        "\x10\x05{}\x4a\x09file:///p",
        (0..5).map(|number| format!("\n\x01{number}")).collect::<String>()
    );
    let blobs = messages.iter().zip(0..).map(|((role, content), number)| {
        ("blobs", vec![json!(hex(format!("{number}"))), json!({"role": role, "content": content})])
    });
    let about = hex(json!({"agentId": "s1", "latestRootBlobId": "root"}).to_string());
    let rows: Vec<_> = blobs
        .chain([
            ("blobs", vec![json!("root"), json!(root)]),
            ("meta", vec![json!("0"), json!(about)]),
        ])
        .collect();
    database(&chat, "CREATE TABLE meta (key, value); CREATE TABLE blobs (id, data)", &rows);
    holds_the_conversation(Host::Cursor, &chat, &[]);

    let editor = folder.path().join("state.vscdb");
    let tool = |name, input: Value, result: Value| json!({"type": 2, "toolFormerData": {"name": name, "status": "completed", "rawArgs": "", "params": input.to_string(), "result": result.to_string()}});
    let bubbles = [
        json!({"type": 1, "text": "Fix the build."}),
        tool(
            "run_terminal_command_v2",
            json!({"command": "make"}),
            json!({"output": "no rule", "exitCode": 2}),
        ),
        tool("edit_file_v2", json!({"relativeWorkspacePath": "/p/a.rs"}), json!({})),
        json!({"type": 2, "text": "Done."}),
    ];
    let order: Vec<_> = (0..4).map(|number| json!({"bubbleId": format!("b{number}")})).collect();
    let rows = bubbles.into_iter().zip(0..).map(|(bubble, number)| {
        ("cursorDiskKV", vec![json!(format!("bubbleId:s1:b{number}")), bubble])
    });
    let listed = json!({"allComposers": [{"composerId": "s1", "workspaceIdentifier": {"uri": {"fsPath": "/p"}}}]});
    let rows: Vec<_> = rows
        .chain([
            (
                "cursorDiskKV",
                vec![json!("composerData:s1"), json!({"fullConversationHeadersOnly": order})],
            ),
            ("ItemTable", vec![json!("composer.composerHeaders"), listed]),
        ])
        .collect();
    database(
        &editor,
        "CREATE TABLE cursorDiskKV (key, value); CREATE TABLE ItemTable (key, value)",
        &rows,
    );
    holds_the_conversation(Host::Cursor, &editor, &[]);
}
