//! Every event of every host, in the ordinary project.

use std::fs;

use serde_json::{Value, json};

use super::ledger::{Call, Ledger};
use super::table::{Entry, Expect};
use super::world::{COMMAND, ERROR, QUESTION, World};
use super::{contract, ended};

struct Host {
    name: &'static str,
    /// Those that give the brief come first, and then the prompt.
    events: &'static [&'static str],
    /// The tools that run a command, read a file and write one.
    tools: [&'static str; 3],
}

const OF_PLUGINS: &[&str] = &[
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "SessionEnd",
];

const HOSTS: &[Host] = &[
    Host {
        name: "claude",
        events: &[
            "SessionStart",
            "SubagentStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
            "PreCompact",
            "SessionEnd",
        ],
        tools: ["Bash", "Read", "Edit"],
    },
    Host {
        name: "codex",
        events: &[
            "SessionStart",
            "SubagentStart",
            "UserPromptSubmit",
            "PreToolUse",
            "PostToolUse",
            "PreCompact",
            "SessionEnd",
        ],
        tools: ["Bash", "Bash", "apply_patch"],
    },
    Host {
        name: "gemini",
        events: &["SessionStart", "BeforeAgent", "AfterTool", "PreCompress", "SessionEnd"],
        tools: ["run_shell_command", "read_file", "write_file"],
    },
    Host {
        name: "cursor",
        events: &[
            "sessionStart",
            "beforeSubmitPrompt",
            "preToolUse",
            "postToolUse",
            "preCompact",
            "sessionEnd",
        ],
        tools: ["Shell", "Read", "Write"],
    },
    Host { name: "opencode", events: OF_PLUGINS, tools: ["bash", "read", "edit"] },
    Host {
        name: "copilot",
        events: &[
            "SessionStart",
            "userPromptTransformed",
            "PreToolUse",
            "PostToolUse",
            "PreCompact",
            "SessionEnd",
        ],
        tools: ["Bash", "Read", "Edit"],
    },
    Host { name: "cline", events: OF_PLUGINS, tools: ["run_commands", "read_files", "editor"] },
    Host { name: "roo", events: &[], tools: [""; 3] },
    Host { name: "pi", events: OF_PLUGINS, tools: ["bash", "read", "edit"] },
    Host {
        name: "qwen",
        events: &[
            "SessionStart",
            "SubagentStart",
            "UserPromptSubmit",
            "PostToolUse",
            "PostToolUseFailure",
            "PreCompact",
            "Stop",
            "SessionEnd",
        ],
        tools: ["run_shell_command", "read_file", "edit"],
    },
];

pub fn sweep(world: &World, ledger: &mut Ledger) {
    for name in contract("command hook host=") {
        let host = HOSTS.iter().find(|host| host.name == name).expect("the host is swept");
        for event in host.events {
            for (label, fields) in cases(world, host, event) {
                let request = format!("hook {name} {event} {label}");
                let mut payload = json!({
                    "hook_event_name": event, "session_id": "new", "cwd": world.home.path("api"),
                });
                payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
                // A hook that meets its deadline is silent, and silence would prove nothing.
                let must_speak = event.ends_with("Start") || fields["prompt"].is_string();
                let tries = std::iter::repeat_with(|| {
                    world.start.restore();
                    ended(&world.hook("api", name, &payload))
                });
                let entry = Entry { expect: Expect::Success, after: None, request };
                let call = Call { entry: &entry, form: "agent", agent: true };
                match tries.take(10).find(|(_, said)| !must_speak || !said.is_empty()) {
                    Some((outcome, said)) => ledger.judge(world, &call, outcome, &said),
                    None => ledger.note(&entry.request, "agent", "said nothing".into(), ""),
                }
            }
        }
    }
}

#[test]
fn the_sweep_lists_every_event_that_connect_registers() {
    let home = crate::home::Home::with_project();
    for host in HOSTS {
        let files = home.json(&["connect", host.name])["files"].take();
        let texts = files.as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap());
        let settings = texts.filter_map(|path| serde_json::from_slice(&fs::read(path).ok()?).ok());
        let hooks = settings.filter_map(|settings: Value| settings["hooks"].as_object().cloned());
        let events: Vec<String> = hooks.flatten().map(|(event, _)| event).collect();
        let listed = events.iter().all(|event| host.events.contains(&event.as_str()));
        let has_hooks = !host.events.is_empty() && host.events != OF_PLUGINS;
        assert!(
            events.is_empty() != has_hooks && listed,
            "{} has the events {events:?}",
            host.name
        );
    }
}

/// The fields that an event is sent with, each set under a label.
fn cases(world: &World, host: &Host, event: &str) -> Vec<(String, Value)> {
    let case = |label: &str, fields: Value| (label.to_owned(), fields);
    let resumed = |source: &str, session: &str| {
        let fields = json!({"source": source, "session_id": world.fill(session)});
        case(&format!("{source} {session}"), fields)
    };
    match event.to_lowercase().as_str() {
        "sessionstart" => vec![
            case("startup", json!({})),
            resumed("compact", "{own-session}"),
            resumed("compact", "{session}"),
            resumed("resume", "{session}"),
        ],
        "userprompttransformed" => {
            vec![case("", json!({"prompt": QUESTION, "transformedPrompt": QUESTION}))]
        }
        "subagentstart" => vec![case("", json!({"agent_id": "helper"}))],
        "userpromptsubmit" | "beforeagent" | "beforesubmitprompt" => {
            vec![case("", json!({"prompt": QUESTION}))]
        }
        name if name.contains("tool") => tool_cases(world, host),
        _ => vec![case("", json!({}))],
    }
}

fn tool_cases(world: &World, host: &Host) -> Vec<(String, Value)> {
    let [shell, read, write] = host.tools;
    let failure = format!("Exit code 1\n{ERROR}");
    let response = match host.name {
        "gemini" => json!({"llmContent": format!("Output: {ERROR}\nExit Code: 1")}),
        _ => json!(ERROR),
    };
    let failed = json!({
        "tool_name": shell, "tool_input": {"command": COMMAND}, "error": failure,
        "tool_response": response, "tool_output": {"output": ERROR, "exitCode": 1},
    });
    let mut cases = vec![(COMMAND.to_owned(), failed)];
    for (tool, path) in [
        (write, "api/src/gauge.rs"),
        (write, "vault/notes/retry-policy.md"),
        (write, "vault/notes/gauge-access.md"),
        (write, "vault/notes/hearsay.md"),
        (read, "vault/notes/hearsay.md"),
        (write, "vault/private/notes/loose-end.md"),
        (read, "vault/notes/retry-policy.md"),
        (read, "vault/private/notes/gauge-retries.md"),
    ] {
        let file = world.home.path(path).display().to_string();
        let input = match tool {
            "apply_patch" => {
                let patch = format!("*** Begin Patch\n*** Update File: {file}\n*** End Patch");
                json!({"command": patch})
            }
            "Bash" => json!({"command": format!("cat {file}")}),
            _ => json!({"file_path": file}),
        };
        cases.push((format!("{tool} {path}"), json!({"tool_name": tool, "tool_input": input})));
    }
    cases
}
