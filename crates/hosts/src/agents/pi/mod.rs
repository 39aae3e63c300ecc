//! Pi. Its sessions are trees, and the turns of every branch are kept, in the order in which they came.

use serde_json::Value;

use crate::adapter::{Adapter, History, Store};
use crate::plugin;
use crate::records::log::{Dialect, Log, Logged, Records, items, text, time_of};
use crate::records::stream::Stream;
use crate::records::{Content, Ending, HOST_ERROR, Header, Unreadable, text_of};
use crate::settings::{FileFormat, Part, Server};
use crate::tools::Tools;
use crate::words::Wrapping;

const DIALECT: Dialect = Dialect {
    tools: Tools { write: &["write", "edit"], read: &["read"], shell: &["bash", "powershell"] },
    // A skill's whole text takes the place of the command that names it.
    wrapping: Wrapping {
        outer: |sent| {
            sent.strip_prefix("<skill ")
                .and_then(|it| it.split_once("</skill>"))
                .map_or(sent, |it| it.1)
        },
        ..Wrapping::NONE
    },
};

#[rustfmt::skip]
const BOOKKEEPING: &[&str] = &[
    "branch_summary", "context_edit", "custom", "custom_message", "label", "model_change", "session_info",
    "thinking_level_change", "usage",
];

/// Otherwise the model would have to write a script to reach a tool.
const SERVER: Server = Server { more: r#"{"exposure": "direct"}"#, ..Server::USUAL };

pub(super) static ADAPTER: Adapter = Adapter {
    project_folder: ".pi",
    user_folder: |folders| folders.moved("PI_CODING_AGENT_DIR", ".pi/agent"),
    instruction_files: &["AGENTS.md", "CLAUDE.md"],
    agent_variables: &["PI_CODING_AGENT"],
    dialect: &DIALECT,
    settings: |scope| {
        vec![
            (
                scope.folder.join("extensions/rutter.js"),
                FileFormat::Plugin(include_str!("plugin.js")),
            ),
            (scope.folder.join("mcp.json"), FileFormat::Json(&[Part::Server(SERVER)])),
        ]
    },
    next_steps: [&[], &["Trust this project when Pi asks."]],
    events: plugin::EVENTS,
    history: History {
        places: |folders| {
            let moved = (folders.variable)("PI_CODING_AGENT_SESSION_DIR");
            moved.into_iter().chain([(ADAPTER.user_folder)(folders).join("sessions")]).collect()
        },
        store: |_| Store::Lines(Stream::of::<Logged<Pi>>()),
        ..History::USUAL
    },
    headless: None,
    memories: None,
};

#[derive(Default, Clone)]
struct Pi;

impl Records for Pi {
    const DIALECT: &'static Dialect = &DIALECT;

    fn read(log: &mut Log, record: &Value) -> Result<(), Unreadable> {
        // Pi gives a file of its first version ids when it loads it, so only times are lasting.
        log.at(
            format!("{}{}", text(&record["message"]["toolCallId"]), record["timestamp"])
                + text(&record["message"]["role"]),
            &record["timestamp"],
        );
        match text(&record["type"]) {
            "session" if record["cwd"].is_string() => {
                log.whole.header = Some(Header {
                    session: text(&record["id"]).into(),
                    folder: record["cwd"].as_str().map(Into::into),
                    started: time_of(&record["timestamp"]),
                    fork: record["parentSession"].is_string(),
                    ..Header::default()
                });
            }
            "message" => return message(log, &record["message"]),
            "compaction" => log.add(Content::Compacted),
            kind if BOOKKEEPING.contains(&kind) => {}
            _ => return Err(Unreadable),
        }
        Ok(())
    }
}

fn message(log: &mut Log, message: &Value) -> Result<(), Unreadable> {
    let said = text_of(&message["content"]);
    match text(&message["role"]) {
        "user" => log.user(&said),
        "assistant" if message["stopReason"] == "error" => log.add(HOST_ERROR),
        "assistant" => {
            log.agent(&said);
            for call in
                items(&message["content"]).iter().filter(|block| block["type"] == "toolCall")
            {
                log.call(text(&call["id"]), text(&call["name"]), &call["arguments"]);
            }
        }
        "toolResult" => {
            let failed = message["isError"] == true;
            // A command that has run says how it ended; any other error is Pi's own.
            let is_void = failed && !said.contains("Command exited with code ");
            let ending = if is_void { Ending::Void } else { Ending::ran(&said, Some(failed)) };
            log.result(text(&message["toolCallId"]), ending, &said);
        }
        "bashExecution" => {
            log.call("typed", "bash", message);
            let failed = message["exitCode"].as_i64().map(|code| code != 0);
            log.result("typed", Ending::ran(text(&message["output"]), failed), "");
        }
        "system" | "custom" | "hookMessage" => {}
        _ => return Err(Unreadable),
    }
    Ok(())
}
