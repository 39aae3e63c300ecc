//! Pairs a tool's result with its call, and reads what the result holds besides its status: the
//! user's answers, a subagent's conclusion or a new task.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Content, Task, text_of};
use crate::results::Ending;
use crate::tools::{self, CallKind, Tools};
use crate::words;

/// Calls that never got a result are dropped past this number.
const MOST_WAITING: usize = 100;

/// The calls that wait for a result, by id.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Waiting(Vec<(String, CallKind)>);

impl Waiting {
    pub fn add(&mut self, tools: &Tools, id: &str, tool: &str, input: &Value) {
        self.take(id);
        if self.0.len() == MOST_WAITING {
            self.0.remove(0);
        }
        self.0.push((id.into(), tools::kind(tools, tool, input)));
    }

    pub fn take(&mut self, id: &str) -> Option<CallKind> {
        let index = self.0.iter().position(|(waiting, _)| waiting == id)?;
        Some(self.0.remove(index).1)
    }
}

/// The entries for the end of a call. `text` is what the model was told, and `details` the host's
/// own record of it.
pub(crate) fn ended(kind: CallKind, ending: Ending, text: &str, details: &Value) -> Vec<Content> {
    let ending = match (kind, ending) {
        (CallKind::Shell, ending) => ending,
        (CallKind::BackgroundShell, Ending::Ran { failed: Some(false), .. }) => {
            Ending::ran("", None)
        }
        (CallKind::BackgroundShell, ending) => ending,
        (_, ending) => ending.without_output(),
    };
    let held = match kind {
        _ if ending != Ending::worked() => Vec::new(),
        CallKind::Question => answers(text, details),
        CallKind::Delegation => conclusion(text).into_iter().collect(),
        CallKind::TaskOutput => finished_task(text).into_iter().collect(),
        CallKind::NewTask => new_task(text).into_iter().collect(),
        // Newer clients keep the plan in a file, and give it only with the approval.
        CallKind::Plan => {
            let quoted = text.split_once("## Approved Plan").and_then(|it| it.1.split_once('\n'));
            let plan = details["plan"].as_str().or(quoted.map(|(_, plan)| plan));
            plan.map(|plan| Content::Plan(plan.into())).into_iter().collect()
        }
        _ => Vec::new(),
    };
    [Content::Ended(ending)].into_iter().chain(held).collect()
}

/// The conclusion in the notice that a subagent has finished in the background.
pub(crate) fn notified(notice: &str) -> Option<Content> {
    let (_, notice) = notice.split_once("<task-notification>")?;
    report(notice.split_once("<result>")?.1.rsplit_once("</result>")?.0)
}

pub(crate) fn report(text: &str) -> Option<Content> {
    Some(words::without_injections(text)).filter(|text| !text.is_empty()).map(Content::Report)
}

/// Codex and Gemini give answers as JSON, by each question's id or position.
pub(crate) fn keyed_answers(questions: &Value, reply: &str) -> Vec<Content> {
    let reply = words::without_injections(reply);
    let reply = words::inside(&reply, "untrusted_context").unwrap_or(&reply);
    let reply: Value = serde_json::from_str(reply).unwrap_or_default();
    let answer = |(key, given): (&String, &Value)| {
        let mut listed = questions.as_array().into_iter().flatten().enumerate();
        let asked = listed.find(|(index, one)| one["id"] == **key || index.to_string() == *key);
        let question = asked.and_then(|(_, one)| one["question"].as_str());
        answer(question.unwrap_or(key), &text_of(given.get("answers").unwrap_or(given)))
    };
    reply["answers"].as_object().into_iter().flatten().filter_map(answer).collect()
}

fn answer(question: &str, answer: &str) -> Option<Content> {
    let (question, answer) = (question.trim().to_owned(), answer.trim().to_owned());
    (!answer.is_empty()).then_some(Content::Answer { question, answer })
}

fn answers(text: &str, details: &Value) -> Vec<Content> {
    if let Some(answers) = details["answers"].as_object() {
        let with_notes = |(question, given): (&String, &Value)| {
            let notes = details["annotations"][question]["notes"].as_str().unwrap_or_default();
            answer(question, &format!("{}\n{notes}", text_of(given)))
        };
        return answers.iter().filter_map(with_notes).collect();
    }
    // `…: "Question"="Answer", "Question"="Answer". You can now continue…`
    let pairs = text.split_once(": \"").and_then(|(_, rest)| rest.rsplit_once('"'));
    let pairs = pairs.into_iter().flat_map(|(pairs, _)| pairs.split("\", \""));
    pairs.filter_map(|pair| pair.split_once("\"=\"").and_then(|it| answer(it.0, it.1))).collect()
}

fn conclusion(text: &str) -> Option<Content> {
    if text.starts_with("Async agent launched") || text.starts_with("Spawned successfully") {
        return None;
    }
    let text = words::inside(text, "untrusted_context").unwrap_or(text).trim_start();
    // Gemini says first why the subagent ended; Claude Code says last how to resume it.
    let result = text.split_once("\nResult:").filter(|_| text.starts_with("Subagent '"));
    let text = result.map_or(text, |(_, result)| result);
    let text = text.rsplit_once("\n<usage>").map_or(text, |(said, _)| said);
    report(text.rsplit_once("\nagentId: ").map_or(text, |(said, _)| said))
}

/// The output of a background subagent lists its calls before its last words.
fn finished_task(text: &str) -> Option<Content> {
    let is_agent = words::inside(text, "task_type")?.ends_with("agent");
    words::inside(text, "status").filter(|status| is_agent && *status == "completed")?;
    let output = text.split_once("<output>")?.1.rsplit_once("</output>")?.0;
    match output.rsplit_once("\n[Tool: ") {
        Some((_, last_call)) => report(last_call.split_once('\n')?.1),
        None => report(output),
    }
}

fn new_task(text: &str) -> Option<Content> {
    let (id, subject) = text.strip_prefix("Task #")?.split_once(" created successfully: ")?;
    let text = Some(words::without_injections(subject));
    Some(Content::Task(Task { id: id.into(), text, open: Some(true) }))
}
