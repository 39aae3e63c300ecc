//! Reading each host's transcripts.

use std::io::{self, BufReader, Read as _};

use rutter_hosts::Host;
use rutter_hosts::transcript::Content::{self, *};
use rutter_hosts::transcript::{Cursor, Ending, Entry, Header, read};
use serde_json::{Value, json};

const CLAUDE: &str = include_str!("transcripts/claude.jsonl");
const CODEX: &str = include_str!("transcripts/codex.jsonl");
const OLDER_CODEX: &str = include_str!("transcripts/codex-older.jsonl");
const GEMINI: &str = include_str!("transcripts/gemini.jsonl");
const ALL: [(Host, &str); 4] = [
    (Host::Claude, CLAUDE),
    (Host::Codex, CODEX),
    (Host::Codex, OLDER_CODEX),
    (Host::Gemini, GEMINI),
];

fn header(host: Host, lines: &[u8]) -> io::Result<Option<Header>> {
    rutter_hosts::transcript::header(host, "s1.jsonl".as_ref(), lines)
}

fn resume(host: Host, bytes: &[u8], cursor: &mut Cursor) -> Vec<Entry> {
    let mut entries = Vec::new();
    read(host, &bytes[cursor.offset as usize..], cursor, &mut |entry| {
        entries.push(entry);
        Ok(())
    })
    .unwrap();
    entries
}

fn contents(host: Host, text: &str) -> Vec<Content> {
    let mut cursor = Cursor::default();
    let entries = resume(host, text.as_bytes(), &mut cursor);
    assert_eq!((cursor.offset, cursor.skipped), (text.len() as u64, 0));
    entries.into_iter().map(|entry| entry.content).collect()
}

fn ran(output: &str, failed: bool) -> Content {
    Ended(Ending::Ran { output: output.into(), failed: Some(failed) })
}

fn log(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn codex_gives_answers_to_dos_refusals_and_a_subagents_conclusion() {
    let item =
        |item| json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}});
    let response = |payload| json!({"type": "response_item", "payload": payload});
    let call = |name, arguments: Value| {
        response(
            json!({"type": "function_call", "name": name, "call_id": name, "arguments": arguments.to_string()}),
        )
    };
    let answers = json!({"answers": {"zone": {"answers": ["UTC"]}}}).to_string();
    let rollout = log([
        item(json!({"type": "UserMessage", "id": "u", "content": "Go."})),
        call(
            "request_user_input",
            json!({"questions": [{"id": "zone", "question": "Which zone?"}]}),
        ),
        response(
            json!({"type": "function_call_output", "call_id": "request_user_input", "output": answers}),
        ),
        call(
            "update_plan",
            json!({"plan": [{"step": "Read", "status": "completed"}, {"step": "Test", "status": "pending"}]}),
        ),
        item(
            json!({"type": "CommandExecution", "id": "c", "command": "rm a", "status": "declined"}),
        ),
        response(
            json!({"type": "agent_message", "content": [{"text": "Message Type: FINAL_ANSWER\nPayload:\nAll dry."}]}),
        ),
    ]);
    assert_eq!(
        contents(Host::Codex, &rollout)[3..],
        [
            Answer { question: "Which zone?".into(), answer: "UTC".into() },
            ToDo(vec!["Test".into()]),
            Command("rm a".into()),
            Ended(Ending::Refused(None)),
            Report("All dry.".into()),
        ]
    );
}

#[test]
fn gemini_gives_outcomes_answers_to_dos_and_a_subagents_conclusion() {
    let call = |name, args, output: &str| {
        let result = json!([{"functionResponse": {"response": {"output": output}}}]);
        let call =
            json!({"id": name, "name": name, "args": args, "status": "success", "result": result});
        json!({"id": name, "type": "gemini", "content": "", "toolCalls": [call]})
    };
    let chat = log([
        call("run_shell_command", json!({"command": "make"}), "Output: no rule\nExit Code: 2"),
        call(
            "ask_user",
            json!({"questions": [{"question": "Which zone?"}]}),
            r#"{"answers":{"0":"UTC"}}"#,
        ),
        call(
            "write_todos",
            json!({"todos": [{"description": "Test", "status": "pending"}]}),
            "Done",
        ),
        call(
            "invoke_agent",
            json!({}),
            "Subagent 'a' finished.\nTermination Reason: GOAL\nResult:\nAll dry.",
        ),
        call(
            "exit_plan_mode",
            json!({}),
            "Plan rejected. User feedback: Too slow.\n\nThe plan is stored at: p",
        ),
    ]);
    let mut found = contents(Host::Gemini, &chat);
    found.retain(|content| !matches!(content, Tool { .. }) && *content != ran("", false));
    assert_eq!(
        found,
        [
            Command("make".into()),
            ran("no rule", true),
            Answer { question: "Which zone?".into(), answer: "UTC".into() },
            ToDo(vec!["Test".into()]),
            Report("All dry.".into()),
            Ended(Ending::Refused(Some("Too slow.".into()))),
        ]
    );
}

#[test]
fn claude_gives_each_human_turn_once_and_no_plumbing() {
    assert_eq!(
        contents(Host::Claude, CLAUDE),
        [
            User("Round tides to the minute.".into()),
            Agent("Looking.".into()),
            Read("/p/tide.rs".into()),
            Command("cargo test".into()),
            ran("1 failed", true),
            ran("", false),
            User("And keep UTC.".into()),
            Edited("/p/tide.rs".into()),
            Tool { name: "mcp__rutter__show".into(), input: r#"{"ref":"a.md"}"#.into() },
            User("the rounding".into()),
            Compacted,
            Command("ls".into()),
            Ended(Ending::Void),
            User("Cut here \u{fffd}, whole here 🌊".into()),
        ]
    );
}

#[test]
fn codex_gives_each_human_turn_once_in_either_dialect() {
    let expected = [
        User("Round tides to the minute.".into()),
        Command("cargo test".into()),
        ran("1 failed", true),
        Edited("/p/tide.rs".into()),
        ran("", false),
        Agent("Rounded.".into()),
        Compacted,
    ];
    assert_eq!(contents(Host::Codex, CODEX), expected);
    assert_eq!(contents(Host::Codex, OLDER_CODEX), expected);
}

#[test]
fn gemini_gives_neither_its_summary_nor_the_turns_that_it_replays() {
    assert_eq!(
        contents(Host::Gemini, GEMINI),
        [
            User("Round tides to the minute.".into()),
            Agent("Looking.".into()),
            Read("tide.rs".into()),
            Ended(Ending::Void),
            User("And keep UTC.".into()),
            Agent("Kept.".into()),
            Compacted,
            User("Back again.".into()),
        ]
    );
}

#[test]
fn a_header_is_found_only_in_its_own_hosts_transcript() {
    for (owner, text) in ALL {
        for host in Host::ALL {
            let found = header(host, text.as_bytes()).unwrap();
            assert_eq!(found.is_some(), host == owner, "{host:?} on {owner:?}");
        }
        let found = header(owner, text.as_bytes()).unwrap().unwrap();
        assert_eq!(
            (&*found.session, found.folder, found.subagent),
            ("s1", Some("/p".into()), false)
        );
        assert_eq!(found.started, "2026-03-01T10:00:00Z".parse().ok());
    }
    let codex = header(Host::Codex, CODEX.as_bytes()).unwrap().unwrap();
    assert_eq!(codex.remote.as_deref(), Some("https://example.com/tides.git"));
}

#[test]
fn a_subagents_user_is_not_a_human() {
    for (host, text) in [
        (Host::Claude, CLAUDE.replace(r#""uuid""#, r#""isSidechain":true,"uuid""#)),
        (Host::Codex, CODEX.replace(r#""thread_source":"user""#, r#""thread_source":"subagent""#)),
        (Host::Gemini, GEMINI.replace(r#""kind":"main""#, r#""kind":"subagent""#)),
    ] {
        assert!(header(host, text.as_bytes()).unwrap().unwrap().subagent);
        assert!(!contents(host, &text).iter().any(|content| matches!(content, User(_))));
    }
}

#[test]
fn reading_while_the_file_grows_equals_reading_it_once() {
    for (host, text) in ALL {
        let whole = resume(host, text.as_bytes(), &mut Cursor::default());
        let (mut cursor, mut entries) = (Cursor::default(), Vec::new());
        for length in 0..=text.len() {
            entries.extend(resume(host, &text.as_bytes()[..length], &mut cursor));
            cursor = serde_json::from_value(serde_json::to_value(&cursor).unwrap()).unwrap();
        }
        assert_eq!((&entries, cursor.skipped), (&whole, 0));

        let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(resume(host, from_windows.as_bytes(), &mut Cursor::default()), whole);
        let ids: std::collections::HashSet<_> = whole.iter().map(|entry| &entry.id).collect();
        assert_eq!(ids.len(), whole.len());
    }
}

#[test]
fn broken_unknown_and_huge_records_are_counted_and_passed() {
    const HUGE: u64 = 40 << 20;
    let before = "{\"type\":\"user\",\n{\"type\":\"novelty\"}\n\n[1]\n";
    let after = format!("\n{CLAUDE}");
    let input = before.as_bytes().chain(io::repeat(b'x').take(HUGE)).chain(after.as_bytes());
    let (mut cursor, mut entries) = (Cursor::default(), 0);
    read(Host::Claude, BufReader::new(input), &mut cursor, &mut |_| {
        entries += 1;
        Ok(())
    })
    .unwrap();
    assert_eq!((cursor.skipped, entries), (4, contents(Host::Claude, CLAUDE).len()));
    assert_eq!(cursor.offset, HUGE + (before.len() + after.len()) as u64);
}

#[test]
fn an_entry_that_could_not_be_stored_is_given_again() {
    let mut cursor = Cursor::default();
    let full = &mut |_| Err(io::ErrorKind::StorageFull.into());
    assert!(read(Host::Claude, CLAUDE.as_bytes(), &mut cursor, full).is_err());
    let again = resume(Host::Claude, CLAUDE.as_bytes(), &mut cursor);
    assert_eq!(again[0].content, User("Round tides to the minute.".into()));
}

#[test]
fn a_damaged_byte_anywhere_never_stops_the_reading() {
    for (host, text) in ALL {
        let mut skipped = 0;
        let places = (0..text.len() - 1).step_by(7);
        for (at, byte) in places.zip(b"\"\n\xff0{\\".iter().cycle()) {
            let (mut bytes, mut cursor) = (text.as_bytes().to_vec(), Cursor::default());
            bytes[at] = *byte;
            resume(host, &bytes, &mut cursor);
            // Gemini's reader holds its place while a later record may still change a turn.
            assert!(cursor.offset == bytes.len() as u64 || matches!(host, Host::Gemini), "{at}");
            skipped += cursor.skipped;
        }
        assert!(skipped > 0);
    }
}
