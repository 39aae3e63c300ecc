//! What one session has done and decided, read from its turns.

use rutter_core::text::{one_line, truncate};
use rutter_core::{caution, command, remarks};
use rutter_corpus::{Entry, Said, Source, Voice};
use rutter_sessions::{Outcome, Speaker, Step, Turn};

pub(crate) const LINE_CHARS: usize = 280;
/// A longer prompt is a plan or a pasted text.
const TYPED_CHARS: usize = 1_500;

/// Each list has the latest first.
pub(crate) struct Work {
    pub files: Vec<String>,
    /// For each job, the last command that did it.
    pub commands: Vec<String>,
    /// What is left on the agent's to-do list.
    pub open: Vec<String>,
}

impl Work {
    pub fn of(turns: &[Turn]) -> Self {
        let (mut files, mut commands, mut jobs) = (Vec::new(), Vec::new(), Vec::new());
        for step in turns.iter().flat_map(|turn| &turn.steps).rev() {
            match step {
                Step::Edited(file) if !files.contains(file) => files.push(file.clone()),
                Step::Ran { command, outcome: Outcome::Worked | Outcome::Unknown } => {
                    // Git needs no reminder.
                    let job = command::main_call(command).filter(|call| call.words[0] != "git");
                    if let Some(job) =
                        job.map(|call| call.head().to_vec()).filter(|job| !jobs.contains(job))
                    {
                        commands.push(command.clone());
                        jobs.push(job);
                    }
                }
                _ => {}
            }
        }
        let open =
            turns.last().into_iter().flat_map(|turn| &turn.steps).filter_map(|step| match step {
                Step::Open(item) => Some(one_line(item)),
                _ => None,
            });
        Self { files, commands, open: open.collect() }
    }
}

/// The user's answers, refusals and rules, the latest first.
pub(crate) fn statements(session: &str, turn: &Turn) -> Vec<Entry> {
    let decides = |sentence: &String| {
        let lower = sentence.to_lowercase();
        let chooses = ["let's ", "lets ", " instead", "go with ", "stick with ", "no, ", "keep "];
        caution::is_constraint(sentence)
            || !lower.ends_with('?') && chooses.iter().any(|cue| lower.contains(cue))
    };
    let words = |step: &Step| match step {
        Step::Said { speaker: Speaker::UserAnswer | Speaker::UserRefusal, text } => {
            Some(text.clone())
        }
        Step::Said { speaker: Speaker::User, text } if text.len() <= TYPED_CHARS => {
            let deciding: Vec<String> =
                remarks::sentences(text).into_iter().filter(decides).collect();
            (!deciding.is_empty()).then(|| deciding.join(" "))
        }
        _ => None,
    };
    let entry = |text: String| Entry {
        source: Source::Turn { session: session.into(), number: turn.number },
        time: turn.time.unwrap_or_default().as_second(),
        said: vec![Said {
            voice: Voice::User,
            text: truncate(&one_line(&text), LINE_CHARS).into_owned(),
        }],
        files: Vec::new(),
    };
    turn.steps.iter().rev().filter_map(words).map(entry).collect()
}
