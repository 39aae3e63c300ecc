//! Turns a transcript's entries into Markdown, one at a time and without a model.
//!
//! All that was said stands in quotations or code spans, so none of it can pass for a turn's
//! heading. Secrets are redacted before anything is cut, since half a secret matches no pattern.

use rutter_core::text::{code_span, one_line, truncate};
use rutter_core::{hash, injected, secrets};
use rutter_hosts::transcript::{Content, Entry};
use serde::{Deserialize, Serialize};

const TURN: &str = "## Turn ";
const USER_CHARS: usize = 250_000;
const AGENT_CHARS: usize = 30_000;
/// A shorter remark before a tool call only announces that call.
const NARRATION_CHARS: usize = 200;
const COMMAND_CHARS: usize = 200;
const ERROR_CHARS: usize = 300;
/// In one turn. Past the first limit only edits and errors are listed.
const STEPS: usize = 60;
const ALL_STEPS: usize = 300;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Composer {
    pub turn: u32,
    /// Hashes of the steps listed in this turn, which are listed once each.
    listed: Vec<String>,
    in_list: bool,
    overflowed: bool,
    /// The agent's last words, held until it is known whether a tool call follows.
    #[serde(skip)]
    remark: Option<String>,
}

/// The number in a turn's heading, if `line` is one.
pub(super) fn turn_of(line: &str) -> Option<u32> {
    line.strip_prefix(TURN)?.split(',').next()?.parse().ok()
}

pub(super) fn clean(text: &str) -> String {
    let text = injected::strip(text).replace("\r\n", "\n").replace('\r', "\n");
    rutter_core::text::printable(secrets::redact(&text).trim()).into_owned()
}

impl Composer {
    /// `folder` is left off the paths below it.
    pub fn add(&mut self, entry: &Entry, folder: Option<&str>, out: &mut String) {
        let short = |path: &str| {
            let below =
                folder.and_then(|folder| path.strip_prefix(folder)?.strip_prefix(['/', '\\']));
            clean(below.unwrap_or(path))
        };
        match &entry.content {
            Content::User(text) => {
                let text = clean(text);
                if !text.is_empty() {
                    self.finish(out);
                    *self = Self { turn: self.turn + 1, ..Self::default() };
                    let time =
                        entry.time.map(|time| time.strftime(", %Y-%m-%d %H:%M UTC").to_string());
                    *out += &format!("\n{TURN}{}{}\n", self.turn, time.unwrap_or_default());
                    self.quote("User", &truncate(&text, USER_CHARS), out);
                }
            }
            Content::Agent(text) => {
                self.finish(out);
                self.remark = Some(clean(text)).filter(|text| !text.is_empty());
            }
            Content::Read(path) => self.step("Read", &short(path), STEPS, out),
            Content::Edited(path) => self.step("Edited", &short(path), ALL_STEPS, out),
            Content::Command(line) => {
                self.step("Ran", &truncate(&one_line(&clean(line)), COMMAND_CHARS), STEPS, out);
            }
            Content::Tool { name, .. } => self.step("Used", &clean(name), STEPS, out),
            Content::Error(text) => {
                self.step("Error", &both_ends(&one_line(&clean(text))), ALL_STEPS, out)
            }
            Content::Compacted => {
                self.finish(out);
                self.in_list = false;
                *out += "\n*Context compacted.*\n";
            }
        }
    }

    /// Writes what is held back.
    pub fn finish(&mut self, out: &mut String) {
        if let Some(remark) = self.remark.take() {
            self.quote("Agent", &truncate(&remark, AGENT_CHARS), out);
        }
    }

    /// Opens a new part in the middle of a turn.
    pub fn resume(&mut self, out: &mut String) {
        *out += &format!("\n{TURN}{}, continued\n", self.turn);
        self.in_list = false;
    }

    fn quote(&mut self, speaker: &str, text: &str, out: &mut String) {
        // A fence or a list must start its line.
        let gap = if text.starts_with(['`', '~', '#', '-', '*', '|']) { "\n" } else { " " };
        *out += "\n";
        for line in format!("**{speaker}:**{gap}{text}").lines() {
            out.extend([if line.is_empty() { ">" } else { "> " }, line, "\n"]);
        }
        self.in_list = false;
    }

    fn step(&mut self, verb: &str, what: &str, limit: usize, out: &mut String) {
        self.remark.take_if(|remark| remark.chars().count() < NARRATION_CHARS);
        self.finish(out);
        let mut line = format!("- {verb} {}\n", code_span(what));
        let key = hash::short(line.as_bytes(), 12);
        if what.is_empty() || self.listed.contains(&key) {
            return;
        } else if self.listed.len() < limit {
            self.listed.push(key);
        } else if std::mem::replace(&mut self.overflowed, true) {
            return;
        } else {
            line = "- (further steps are left out)\n".into();
        }
        if !std::mem::replace(&mut self.in_list, true) {
            *out += "\n";
        }
        *out += &line;
    }
}

/// An error's cause is as often in its last words as in its first.
fn both_ends(text: &str) -> String {
    let length = text.chars().count();
    if length <= ERROR_CHARS {
        return text.into();
    }
    let tail: String = text.chars().skip(length - ERROR_CHARS / 3).collect();
    format!("{} {tail}", truncate(text, ERROR_CHARS * 2 / 3))
}
