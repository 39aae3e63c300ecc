//! Turns a transcript's entries into Markdown, one at a time and without a model.
//!
//! All that was said stands in quotations or code spans, so none of it can pass for a turn's
//! heading. Secrets are redacted before anything is cut, since half a secret matches no pattern.

use rutter_core::secrets::Redacted;
use rutter_core::text::{code_span, one_line, truncate};
use rutter_core::{failure, hash, prompt, secrets};
use rutter_hosts::transcript::{Content, Ending, Entry};
use serde::{Deserialize, Serialize};

use super::lines::{
    AGENT, ANSWER, BREAK, COMPACTED, CONTINUED, EDITED, ERROR, FAILED, NOTICE, OPEN, PLAN, RAN,
    READ, REFUSAL, REFUSED, SUBAGENT, TURN, USED, USER, WORKED,
};
use super::todo::ToDo;

const USER_CHARS: usize = 250_000;
const AGENT_CHARS: usize = 30_000;
const REPORT_CHARS: usize = 6_000;
/// A shorter remark before a tool call only announces that call.
const NARRATION_CHARS: usize = 200;
const COMMAND_CHARS: usize = 400;
/// A failed command that prints no more than this is quoted even if no line reads as an error.
const SHORT_OUTPUT_LINES: usize = 4;
/// In one turn: files read and other tools used; and commands, edits and refusals.
const LOOKS: usize = 60;
const ACTIONS: usize = 1_000;
const REPORTS_REMEMBERED: usize = 50;
const MOST_WAITING: usize = 100;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Composer {
    pub turn: u32,
    /// The turn's beginning is in another session's digest, so it has no heading here yet.
    headless: bool,
    /// Hashes of what is listed once in a turn: files read, and other tools used.
    listed: Vec<String>,
    /// Hashes of the last command and of the edits since, which are not listed again in a row.
    latest: Vec<String>,
    actions: usize,
    in_list: bool,
    overflowed: bool,
    /// A call is listed when it ends, with its outcome.
    waiting: Vec<Call>,
    to_do: ToDo,
    /// Hashes of subagents' conclusions, which a host may give several times.
    reports: Vec<String>,
    /// The agent's last words, held until it is known whether a tool call follows.
    #[serde(skip)]
    remark: Option<Redacted>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Call {
    id: Option<String>,
    kind: LineKind,
    text: Redacted,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum LineKind {
    Command,
    Edit,
    Read,
    Tool,
    Plan,
}

pub(super) fn clean(text: &str) -> Redacted {
    let text = prompt::strip(text).replace("\r\n", "\n").replace('\r', "\n");
    secrets::redact(&rutter_core::text::printable(text.trim()))
}

/// Whether `entry` takes the next number. Notes cite these numbers, so this must never change.
pub(super) fn begins_turn(entry: &Entry) -> bool {
    match &entry.content {
        Content::User(text) => !clean(text).is_empty(),
        content => *content == Content::Notice,
    }
}

impl Composer {
    /// `folder` is left off the paths below it.
    pub fn add(&mut self, entry: &Entry, folder: Option<&str>, out: &mut String) {
        let short = |path: &str| {
            let below =
                folder.and_then(|folder| path.strip_prefix(folder)?.strip_prefix(['/', '\\']));
            clean(below.unwrap_or(path))
        };
        let call = |kind, text| Call { id: entry.call.clone(), kind, text };
        match &entry.content {
            Content::User(text) => {
                let text = clean(text);
                if !text.is_empty() {
                    self.begin_turn(entry, out);
                    self.quote(USER, &text.cut(USER_CHARS), out);
                }
            }
            Content::Notice => {
                self.begin_turn(entry, out);
                self.paragraph(&format!("{}\n", NOTICE), out);
            }
            Content::Agent(text) => {
                self.finish(out);
                self.remark = Some(clean(text)).filter(|text| !text.is_empty());
            }
            Content::Read(path) => self.begin(call(LineKind::Read, short(path)), out),
            Content::Edited(path) => self.begin(call(LineKind::Edit, short(path)), out),
            Content::Command(line) => self.begin(call(LineKind::Command, clean(line)), out),
            Content::Tool { name, .. } => self.begin(call(LineKind::Tool, clean(name)), out),
            Content::Plan(plan) => {
                let plan = clean(plan).cut(AGENT_CHARS);
                match entry.call {
                    Some(_) => self.begin(call(LineKind::Plan, plan), out),
                    None => self.quote_once(PLAN, &plan, out),
                }
            }
            Content::ToDo(items) => {
                self.drop_narration(out);
                self.to_do.replace(items.iter().map(|item| clean(item).to_string()));
            }
            Content::Task(task) => {
                self.drop_narration(out);
                let text = task.text.as_deref().map(|text| clean(text).to_string());
                self.to_do.change(clean(&task.id).to_string(), text, task.open);
            }
            Content::Ended(ending) if entry.call.is_some() => self.end(&entry.call, ending, out),
            Content::Ended(_) => {}
            Content::Answer { question, answer } => {
                self.finish(out);
                let text =
                    clean(&format!("Q: {}\nA: {}", one_line(&clean(question)), clean(answer)));
                self.quote(ANSWER, &text.cut(USER_CHARS), out);
            }
            Content::Report(text) => {
                self.quote_once(SUBAGENT, &clean(text).cut(REPORT_CHARS), out);
            }
            Content::Compacted => {
                self.finish(out);
                self.paragraph(&format!("{}\n", COMPACTED), out);
            }
        }
    }

    /// Counts a turn that another session's digest holds.
    pub fn pass_turn(&mut self, out: &mut String) {
        self.end_turn(out);
        self.headless = true;
    }

    /// Writes the words that are held back.
    pub fn finish(&mut self, out: &mut String) {
        if let Some(remark) = self.remark.take() {
            self.give_up_waiting(out);
            self.quote(AGENT, &remark.cut(AGENT_CHARS), out);
        }
    }

    /// How the digest ends if the turn is over: with the calls that have no result, and what is left
    /// to do. It is taken off again if the turn goes on.
    pub fn ending(&self) -> String {
        let mut out = String::new();
        Self { remark: None, ..self.clone() }.end_turn(&mut out);
        out
    }

    /// Heads a turn that began in an earlier part, or in another digest.
    fn resume(&mut self, out: &mut String) {
        *out += &format!("\n{TURN}{}{}\n", self.turn, CONTINUED);
        (self.in_list, self.headless) = (false, false);
    }

    /// The next part begins with whatever is written next.
    pub fn break_part(&mut self) {
        self.headless = true;
    }

    fn begin_turn(&mut self, entry: &Entry, out: &mut String) {
        self.end_turn(out);
        let time = entry.time.map(|time| time.strftime(", %Y-%m-%d %H:%M UTC").to_string());
        *out += &format!("\n{TURN}{}{}\n", self.turn, time.unwrap_or_default());
    }

    fn end_turn(&mut self, out: &mut String) {
        self.finish(out);
        self.give_up_waiting(out);
        for item in self.to_do.take_news() {
            self.item(&step(OPEN, &item), out);
        }
        let Self { turn, to_do, reports, .. } = std::mem::take(self);
        *self = Self { turn: turn + 1, to_do, reports, ..Self::default() };
    }

    fn drop_narration(&mut self, out: &mut String) {
        self.remark.take_if(|remark| remark.chars().count() < NARRATION_CHARS);
        self.finish(out);
    }

    fn begin(&mut self, call: Call, out: &mut String) {
        self.drop_narration(out);
        if self.waiting.len() == MOST_WAITING {
            self.give_up_waiting(out);
        }
        match call.id {
            Some(_) => self.waiting.push(call),
            None => self.list(&call, None, out),
        }
    }

    fn give_up_waiting(&mut self, out: &mut String) {
        for call in std::mem::take(&mut self.waiting) {
            self.list(&call, None, out);
        }
    }

    fn end(&mut self, id: &Option<String>, ending: &Ending, out: &mut String) {
        let calls: Vec<Call> = self.waiting.extract_if(.., |call| call.id == *id).collect();
        for call in &calls {
            self.list(call, Some(ending), out);
        }
        match ending {
            Ending::Refused(Some(reason)) => {
                self.quote(REFUSAL, &clean(reason).cut(USER_CHARS), out);
            }
            // The command has been listed without its outcome, or is in another digest.
            Ending::Ran { output, failed: Some(true) } if calls.is_empty() => {
                for line in causes(output) {
                    self.action(step(ERROR, &line), false, out);
                }
            }
            _ => {}
        }
    }

    fn list(&mut self, call: &Call, ending: Option<&Ending>, out: &mut String) {
        let Call { kind, text, .. } = call;
        match (kind, ending) {
            _ if text.is_empty() => {}
            (_, Some(Ending::Void)) => {}
            (LineKind::Command, Some(Ending::Refused(_))) => {
                self.action(step(REFUSED, &command_line(text)), true, out);
            }
            (LineKind::Edit, Some(Ending::Refused(_))) => {
                self.action(step(REFUSED, text), false, out);
            }
            (_, Some(Ending::Refused(_))) | (LineKind::Plan, None) => {}
            (LineKind::Command, _) => self.action(ran(text, ending), true, out),
            (LineKind::Edit, _) => self.action(step(EDITED, text), false, out),
            (LineKind::Plan, _) => self.quote_once(PLAN, text, out),
            (LineKind::Read, Some(Ending::Ran { failed: Some(true), .. })) => {}
            (LineKind::Read, _) => self.look(step(READ, text), out),
            (LineKind::Tool, _) => self.look(step(USED, text), out),
        }
    }

    fn look(&mut self, line: String, out: &mut String) {
        let key = key_of(&line);
        if self.listed.len() < LOOKS && !self.listed.contains(&key) {
            self.listed.push(key);
            self.item(&line, out);
        }
    }

    fn action(&mut self, line: String, is_command: bool, out: &mut String) {
        let key = key_of(&line);
        if is_command && self.latest != [key.clone()] {
            self.latest.clear();
        }
        if self.latest.contains(&key) {
            return;
        }
        if self.actions < ACTIONS {
            self.actions += 1;
            self.latest.push(key);
            self.item(&line, out);
        } else if !std::mem::replace(&mut self.overflowed, true) {
            self.item("- (further steps are left out)\n", out);
        }
    }

    fn quote_once(&mut self, speaker: &str, text: &Redacted, out: &mut String) {
        let key = key_of(text);
        if text.is_empty() || self.reports.contains(&key) {
            return;
        }
        if self.reports.len() == REPORTS_REMEMBERED {
            self.reports.remove(0);
        }
        self.reports.push(key);
        self.finish(out);
        self.quote(speaker, text, out);
    }

    fn quote(&mut self, speaker: &str, text: &Redacted, out: &mut String) {
        // A fence or a list must start its line.
        let gap = if text.starts_with(['`', '~', '#', '-', '*', '|']) { "\n" } else { " " };
        let speech = format!("**{speaker}:**{gap}{text}");
        let quoted =
            speech.lines().flat_map(|line| [if line.is_empty() { ">" } else { "> " }, line, "\n"]);
        self.paragraph(&quoted.collect::<String>(), out);
    }

    fn paragraph(&mut self, text: &str, out: &mut String) {
        self.in_list = false;
        self.item(text, out);
        self.in_list = false;
    }

    fn item(&mut self, text: &str, out: &mut String) {
        if self.headless {
            self.resume(out);
        }
        if !std::mem::replace(&mut self.in_list, true) {
            *out += "\n";
        }
        *out += text;
    }
}

fn key_of(text: &str) -> String {
    hash::short(text.as_bytes(), 12)
}

fn step(verb: &str, what: &str) -> String {
    format!("- {verb} {}\n", code_span(what))
}

fn command_line(command: &str) -> String {
    let joined = command.replace("\\\n", " ");
    let parts: Vec<String> = joined.lines().map(one_line).filter(|it| !it.is_empty()).collect();
    truncate(&parts.join(BREAK), COMMAND_CHARS).into_owned()
}

fn ran(command: &str, ending: Option<&Ending>) -> String {
    let outcome = match ending {
        Some(Ending::Ran { output, failed }) if failure::has_failed(command, output, *failed) => {
            let below = causes(output).into_iter().map(|line| format!("  {}", step(ERROR, &line)));
            format!("{}\n{}", FAILED, below.collect::<String>())
        }
        Some(Ending::Ran { failed: Some(false), .. }) => format!("{}\n", WORKED),
        _ => "\n".into(),
    };
    format!("- {} {}{outcome}", RAN, code_span(&command_line(command)))
}

fn causes(output: &str) -> Vec<String> {
    let output = clean(&failure::both_ends(output));
    let telling = failure::telling_lines(&output);
    let printed: Vec<&str> = output
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with("Exit code "))
        .collect();
    match printed.last() {
        Some(last) if telling.is_empty() && printed.len() <= SHORT_OUTPUT_LINES => {
            vec![truncate(&one_line(last), COMMAND_CHARS).into_owned()]
        }
        _ => telling,
    }
}
