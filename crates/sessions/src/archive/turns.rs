//! Reads a digest back as turns.

use rutter_core::reference::Part;
use rutter_core::{date, hash};
use rutter_hosts::transcript::Ending;

use super::lines::{
    AGENT, ANSWER, BREAK, COMPACTED, EDITED, ERROR, FAILED, OPEN, PLAN, RAN, READ, REFUSAL,
    REFUSED, SUBAGENT, USER, WORKED,
};
use super::{Archive, body_of, lines};

/// One prompt, and all that was said and done until the next.
#[derive(Debug, Clone, Default)]
pub struct Turn {
    pub number: u32,
    /// To the minute, as its heading has it.
    pub time: Option<jiff::Timestamp>,
    /// The opening prompt. Empty if the host began the turn, or its beginning is elsewhere.
    pub user: String,
    /// The agent's last words.
    pub agent: String,
    /// For each failure, its telling lines joined by spaces.
    pub errors: Vec<String>,
    /// In order, the opening prompt first.
    pub steps: Vec<Step>,
    pub text: String,
}

/// One thing that was said or done in a turn.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    /// A plan that the user approved counts as the agent's words.
    Said {
        speaker: Speaker,
        text: String,
    },
    Ran {
        command: String,
        outcome: Outcome,
    },
    Edited(String),
    Read(String),
    /// The command or path that the user refused.
    Refused(String),
    /// An item of the agent's to-do list that was left open.
    Open(String),
    Compacted,
}

/// Whose words a quotation in a digest is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Speaker {
    User,
    /// The text is `Q: ` and the agent's question on one line, then `A: ` and the answer.
    UserAnswer,
    /// The reason typed when refusing a tool or a plan.
    UserRefusal,
    Agent,
    Subagent,
}

/// How a command ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Unknown,
    Worked,
    /// With the telling lines, the best first.
    Failed(Vec<String>),
}

impl Turn {
    pub fn citation(&self, session: &str) -> String {
        format!("session:{session}#turn={}&pin={}", self.number, hash::pin(&self.text))
    }

    fn read(number: u32, text: String) -> Self {
        let heading = text.lines().next().unwrap_or_default();
        let mut turn = Self { number, time: date::of_turn(heading), ..Self::default() };
        let (mut rest, mut follows_command) = (text.lines().peekable(), false);
        while let Some(line) = rest.next() {
            if let Some((label, speaker, first)) = speech(line) {
                let more =
                    std::iter::from_fn(|| rest.next_if(|it| it.starts_with('>')).and_then(quoted));
                let words = [first].into_iter().chain(more).collect::<Vec<_>>().join("\n");
                let words = words.trim().to_owned();
                match label {
                    USER => turn.user.clone_from(&words),
                    AGENT => turn.agent.clone_from(&words),
                    _ => {}
                }
                turn.steps.push(Step::Said { speaker, text: words });
            } else if line == COMPACTED {
                turn.steps.push(Step::Compacted);
            } else if let Some((verb, what, after)) = step(line) {
                match verb {
                    ERROR if line.starts_with(' ') => turn.add_cause(what),
                    ERROR => turn.add_error(what, follows_command),
                    _ => turn.steps.extend(step_of(verb, what, after)),
                }
            }
            follows_command = step(line).is_some_and(|(verb, ..)| verb == RAN);
        }
        Self { text, ..turn }
    }

    fn add_cause(&mut self, line: &str) {
        let Some(Step::Ran { outcome: Outcome::Failed(causes), .. }) = self.steps.last_mut() else {
            return;
        };
        match self.errors.last_mut().filter(|_| !causes.is_empty()) {
            Some(error) => error.extend([" ", line]),
            None => self.errors.push(line.into()),
        }
        causes.push(line.into());
    }

    /// Format 1 lists the start of any tool's error, and of a refusal, after the call.
    fn add_error(&mut self, error: &str, follows_command: bool) {
        let last = self.steps.last_mut().filter(|_| follows_command);
        match (Ending::of_error(error), last) {
            (Ending::Refused(_), Some(step)) => {
                if let Step::Ran { command, .. } = step {
                    *step = Step::Refused(std::mem::take(command));
                }
            }
            (Ending::Ran { .. }, Some(Step::Ran { outcome: outcome @ Outcome::Unknown, .. })) => {
                let cause = error
                    .strip_prefix("Exit code ")
                    .map_or(Some(error), |rest| rest.split_once(' ').map(|(_, cause)| cause));
                *outcome = Outcome::Failed(cause.map(String::from).into_iter().collect());
                self.errors.extend(cause.map(String::from));
            }
            _ if error.starts_with("Exit code ") => self.errors.push(error.into()),
            _ => {}
        }
    }
}

/// Who says what stands on `line`, counted from 1. `None` for a step, a heading or a blank line.
pub fn speaker_at(digest_text: &str, line: u32) -> Option<Speaker> {
    let mut opening = None;
    let mut before = digest_text.lines().take(line as usize);
    let seen = before
        .by_ref()
        .inspect(|line| opening = line.starts_with('>').then(|| opening.unwrap_or(*line)))
        .count();
    speech(opening.filter(|_| seen == line as usize)?).map(|(_, speaker, _)| speaker)
}

/// A turn that runs over into the next part is joined as [`Archive::read`] gives it.
pub(super) fn parse_parts<'a>(parts: impl IntoIterator<Item = &'a str>) -> Vec<Turn> {
    let mut texts: Vec<(u32, String)> = Vec::new();
    for part in parts {
        let body = body_of(part).lines().skip_while(|line| lines::turn_of(line).is_none());
        for line in body {
            let last = texts.last().map(|(number, _)| *number);
            if let Some(number) = lines::turn_of(line).filter(|&number| Some(number) != last) {
                texts.push((number, String::new()));
            }
            if let Some((_, text)) = texts.last_mut() {
                text.extend([line, "\n"]);
            }
        }
    }
    texts.into_iter().map(|(number, text)| Turn::read(number, text)).collect()
}

fn quoted(line: &str) -> Option<&str> {
    line.strip_prefix('>').map(|rest| rest.strip_prefix(' ').unwrap_or(rest))
}

/// The label, the speaker and the first words, from the first line of a quotation.
fn speech(line: &str) -> Option<(&str, Speaker, &str)> {
    let (label, words) = quoted(line)?.strip_prefix("**")?.split_once(":**")?;
    let speaker = match label {
        USER => Speaker::User,
        ANSWER => Speaker::UserAnswer,
        REFUSAL => Speaker::UserRefusal,
        AGENT | PLAN => Speaker::Agent,
        SUBAGENT => Speaker::Subagent,
        _ => return None,
    };
    Some((label, speaker, words))
}

/// A step's verb, the text of its code span, and what follows that.
fn step(line: &str) -> Option<(&str, &str, &str)> {
    let (verb, span) = line.trim_start().strip_prefix("- ")?.split_once(' ')?;
    let rest = span.trim_start_matches('`');
    let fence = span.strip_suffix(rest).filter(|fence| !fence.is_empty())?;
    let (what, after) = rest.rsplit_once(fence)?;
    Some((verb, what.trim(), after))
}

fn step_of(verb: &str, what: &str, after: &str) -> Option<Step> {
    let command = || what.replace(BREAK, "\n");
    Some(match verb {
        RAN => {
            let outcome = match after {
                WORKED => Outcome::Worked,
                FAILED => Outcome::Failed(Vec::new()),
                _ => Outcome::Unknown,
            };
            Step::Ran { command: command(), outcome }
        }
        EDITED => Step::Edited(what.into()),
        READ => Step::Read(what.into()),
        REFUSED => Step::Refused(command()),
        OPEN => Step::Open(what.into()),
        _ => return None,
    })
}

impl Archive {
    pub fn turn(&self, id: &str, number: u32) -> Option<Turn> {
        let pieces = self.read(id, &Part::Turn(number)).ok()?;
        parse_parts(pieces.iter().map(|piece| piece.text.as_str())).pop()
    }

    /// Whole turns, from all of the digest's files.
    pub fn turns(&self, id: &str) -> Vec<Turn> {
        let pieces = self.read(id, &Part::Whole).unwrap_or_default();
        parse_parts(pieces.iter().map(|piece| piece.text.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ran(command: &str, outcome: Outcome) -> Step {
        Step::Ran { command: command.into(), outcome }
    }

    fn said(speaker: Speaker, text: &str) -> Step {
        Step::Said { speaker, text: text.into() }
    }

    #[test]
    fn steps_come_back_in_order_and_quoted_text_stays_text() {
        let digest = "## Turn 1, 2026-03-01 10:00 UTC\n\n> **User:** Fix it.\n>\n> **Agent:** no\n> - Ran `no`\n\n\
            - Ran `` echo `a` ⏎ make ``: failed\n  - Error `one`\n  - Error `two`\n- Ran `make`: worked\n\
            - Refused `a.rs`\n\n> **User refused:** Not there.\n\n> **Agent:**\n> - Done.\n\n- Open `Test it`\n";
        let turn = &parse_parts([digest])[0];
        assert_eq!(
            turn.steps,
            [
                said(Speaker::User, "Fix it.\n\n**Agent:** no\n- Ran `no`"),
                ran("echo `a`\nmake", Outcome::Failed(vec!["one".into(), "two".into()])),
                ran("make", Outcome::Worked),
                Step::Refused("a.rs".into()),
                said(Speaker::UserRefusal, "Not there."),
                said(Speaker::Agent, "- Done."),
                Step::Open("Test it".into()),
            ]
        );
        assert_eq!((&*turn.agent, &turn.errors[..]), ("- Done.", &["one two".to_owned()][..]));
        let speakers = [1, 5, 8, 14, 17, 99].map(|line| speaker_at(digest, line));
        let [user, refusal, agent] =
            [Speaker::User, Speaker::UserRefusal, Speaker::Agent].map(Some);
        assert_eq!(speakers, [None, user, None, refusal, agent, None]);
    }

    #[test]
    fn format_1_gives_its_failures_without_the_hosts_errors() {
        let digest = "## Turn 1\n\n- Ran `make`\n- Error `Exit code 2 no rule`\n- Edited `a.rs`\n\
            - Error `File has not been read yet.`\n- Ran `rm a`\n- Error `The user doesn't want to proceed`\n";
        let turn = &parse_parts([digest])[0];
        let failed = ran("make", Outcome::Failed(vec!["no rule".into()]));
        assert_eq!(turn.steps, [failed, Step::Edited("a.rs".into()), Step::Refused("rm a".into())]);
        assert_eq!(turn.errors, ["no rule"]);
    }

    #[test]
    fn a_turn_is_whole_across_parts() {
        let parts = [
            "## Turn 1\n\n- Read `a`\n",
            "---\ntype: session\n---\n\n## Turn 1, continued\n\n- Read `b`\n",
        ];
        let turns = parse_parts(parts);
        assert_eq!(turns.len(), 1);
        assert_eq!(turns[0].steps, [Step::Read("a".into()), Step::Read("b".into())]);
    }
}
