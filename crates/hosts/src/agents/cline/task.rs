//! A task of the editor extensions of Cline and of Roo Code, its fork: the messages as the model saw
//! them. Calls are blocks of their own or, in older tasks, tags in the agent's text.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use rutter_core::hash;
use serde_json::{Value, json};

use crate::records::log::{Dialect, Log, Whole, document, items, text, time_of};
use crate::records::{Content, Ending, Header, text_of};
use crate::settings::{FileFormat, Part, Server};
use crate::tools::Tools;
use crate::words::{Wrapping, inside};

pub(in crate::agents) const FILE_NAME: &str = "api_conversation_history.json";
pub(in crate::agents) const SERVERS: FileFormat =
    FileFormat::Json(&[Part::Server(Server { watches: true, ..Server::USUAL })]);

pub(in crate::agents) const DIALECT: Dialect = Dialect {
    tools: Tools {
        write: &[
            "write_to_file",
            "replace_in_file",
            "apply_diff",
            "insert_content",
            "search_and_replace",
            "edit_file",
            "apply_patch",
        ],
        read: &["read_file"],
        shell: &["execute_command"],
    },
    wrapping: Wrapping::NONE,
};

/// The agent speaks to the user through these tools, in these fields.
const SPEAKING: [(&str, &str); 3] = [
    ("attempt_completion", "result"),
    ("ask_followup_question", "question"),
    ("plan_mode_respond", "response"),
];
/// Only what stands in one of these is the user's.
const TYPED: [&str; 4] = ["task", "user_message", "feedback", "answer"];
/// The id of a call that was written as tags, of which a message has one.
const TAGGED: &str = "tagged";

pub(in crate::agents) fn read(path: &Path) -> io::Result<Whole> {
    let (whole, mut log) = (document(path)?, Log::new(&DIALECT));
    let session = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let about = document(&path.with_file_name("history_item.json")).unwrap_or_default();
    log.whole.header =
        items(&whole).first().filter(|first| first["role"] == "user").map(|first| Header {
            session: session.to_string(),
            folder: about["workspace"]
                .as_str()
                .or(folder_in(&text_of(&first["content"])))
                .map(Into::into),
            started: time_of(&first["ts"]),
            subagent: about["parentTaskId"].is_string(),
            ..Header::default()
        });
    let mut seen = HashMap::<String, u32>::new();
    for message in items(&whole) {
        // Messages have no ids, and a long task loses some from its middle.
        let key =
            hash::short(format!("{session}{}{}", message["ts"], message["content"]).as_bytes(), 16);
        let times = seen.entry(key.clone()).and_modify(|times| *times += 1).or_default();
        log.at(format!("{key}-{times}"), &message["ts"]);
        match text(&message["role"]) {
            _ if message["isSummary"] == true => log.add(Content::Compacted),
            "user" => from_user(&mut log, &message["content"]),
            "assistant" => from_agent(&mut log, &message["content"]),
            _ if message["type"] == "reasoning" => {}
            _ => log.unknown(&message["role"]),
        }
    }
    Ok(log.whole)
}

fn folder_in(details: &str) -> Option<&str> {
    let headings = ["# Current Working Directory (", "# Current Workspace Directory ("];
    let rest = headings.into_iter().find_map(|heading| details.split_once(heading))?.1;
    Some(rest.lines().next()?.rsplit_once(") Files")?.0)
}

fn from_user(log: &mut Log, content: &Value) {
    let results = items(content).iter().filter(|block| block["type"] == "tool_result");
    let results =
        results.map(|block| (Some(text(&block["tool_use_id"])), text_of(&block["content"])));
    let rest = text_of(content);
    let is_result =
        rest.starts_with('[') && rest.lines().next().is_some_and(|line| line.contains("] Result:"));
    for (call, told) in results.chain([(is_result.then_some(TAGGED), rest)]) {
        let told = told.split("<environment_details>").next().unwrap_or_default();
        let (head, body) = told.split_once("\nOutput:").unwrap_or((told, ""));
        // A file or an output may hold such tags too, so only the tools that the user answers count.
        let opening = head.lines().take(3).collect::<String>();
        let is_refused = opening.contains("user denied this operation")
            || opening.contains(r#""status":"denied""#);
        let may_be_typed = call.is_none()
            || is_refused
            || TYPED.iter().any(|tag| opening.contains(&format!("<{tag}>")));
        let typed = TYPED
            .into_iter()
            .find_map(|tag| inside(head, tag))
            .filter(|_| may_be_typed)
            .map(str::trim);
        if let Some(call) = call {
            let code = head
                .split_once("Exit code: ")
                .and_then(|it| it.1.split_whitespace().next()?.parse::<i64>().ok());
            let ending = match is_refused {
                true => Ending::Refused(typed.map(String::from)),
                false => Ending::ran(body, code.map(|code| code != 0)),
            };
            log.result(call, ending, "");
        }
        typed.filter(|_| !is_refused).inspect(|typed| log.user(typed));
    }
}

fn from_agent(log: &mut Log, content: &Value) {
    let said = text_of(content);
    let said = said.rsplit_once("</thinking>").map_or(&*said, |(_, rest)| rest);
    let tagged = tagged_call(said);
    log.agent(tagged.as_ref().map_or(said, |(before, ..)| before));
    let blocks = items(content).iter().filter(|block| block["type"] == "tool_use");
    let blocks =
        blocks.map(|block| (text(&block["id"]), text(&block["name"]), block["input"].clone()));
    for (id, tool, input) in
        tagged.map(|(_, tool, input)| (TAGGED, tool, input)).into_iter().chain(blocks)
    {
        match SPEAKING.iter().find(|(name, _)| *name == tool) {
            Some((_, field)) => log.agent(text(&input[field])),
            None => log.call(id, tool, input["files"].get(0).unwrap_or(&input)),
        }
    }
}

/// The words before a call that is written as tags, its tool and its input.
fn tagged_call(said: &str) -> Option<(&str, &str, Value)> {
    let tool = said.trim_end().strip_suffix('>')?.rsplit_once("</")?.1;
    let (before, call) = said.split_once(&format!("<{tool}>")).filter(|_| tool.contains('_'))?;
    let fields = ["path", "command", "result", "question", "response"].into_iter();
    let input =
        fields.filter_map(|field| Some((field.to_owned(), json!(inside(call, field)?.trim()))));
    Some((before, tool, input.collect()))
}
