//! What made an error go away: the steps between a command's failure and its next success.

use rutter_core::command::Call;
use rutter_core::text::truncate;
use rutter_core::{command, remarks, symptom};
use rutter_index::history::Record;
use rutter_sessions::{Outcome, Step, Turn};
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Key, Voice, keyed};

/// After more steps than this, it cannot be told which of them helped.
const MOST_STEPS: usize = 12;
const MOST_NAMED: usize = 3;
const REASON_CHARS: usize = 240;
/// How many words a sentence must share with the error or its remedy to be about them.
const SHARED_WORDS: usize = 2;

/// What was run or edited between a command's failure and its success.
#[derive(Serialize, Deserialize)]
pub struct Remedy {
    /// The turn in which the command worked, with what the agent said of the cause, if anything.
    pub entry: Entry,
    /// What was run in between, or the changed command itself.
    pub commands: Vec<String>,
    pub files: Vec<String>,
}

pub(super) fn records(turns: &[Turn], entries: &[Entry]) -> Vec<Record> {
    let acts = |(step, _): &(&Step, &Entry)| match step {
        Step::Ran { command, .. } => !command::only_looks(command),
        step => matches!(step, Step::Edited(_)),
    };
    let steps: Vec<(&Step, &Entry)> = turns
        .iter()
        .zip(entries)
        .flat_map(|(turn, entry)| turn.steps.iter().map(move |step| (step, entry)))
        .filter(acts)
        .collect();
    let record = |(at, (step, _)): (usize, &(&Step, &Entry))| {
        let Step::Ran { command, outcome: Outcome::Failed(lines) } = step else { return None };
        // The first line names the cause. If that is a test's or a compiler's, so are the others.
        symptom::signature(lines.first()?)?;
        let signatures: Vec<String> = lines.iter().filter_map(|l| symptom::signature(l)).collect();
        let remedy = remedy(command, lines, &steps[at + 1..])?;
        Some(keyed(&remedy, remedy.entry.time, signatures.iter().map(|one| Key::Failure(one))))
    };
    steps.iter().enumerate().filter_map(record).collect()
}

fn remedy(failed: &str, error: &[String], later: &[(&Step, &Entry)]) -> Option<Remedy> {
    let call = command::main_call(failed)?;
    let is_retry = |line: &str| command::calls(line).iter().any(|other| is_same_job(&call, other));
    let (mut commands, mut files) = (Vec::<String>::new(), Vec::<String>::new());
    for (step, entry) in later.iter().take(MOST_STEPS) {
        match step {
            Step::Edited(file) if !files.contains(file) => files.push(file.clone()),
            // The steps so far did not help, and a later failure has a record of its own.
            Step::Ran { command, outcome: Outcome::Failed(_) } if is_retry(command) => return None,
            Step::Ran { command, outcome: Outcome::Worked } if is_retry(command) => {
                commands.drain(..commands.len().saturating_sub(MOST_NAMED));
                commands.extend((command != failed).then(|| command.clone()));
                let about = [error, &commands, &files].concat().join(" ");
                let reason = reason(entry, &about);
                // If nothing was done, the failure was chance. Many edits, unexplained, teach nothing.
                let teaches = !commands.is_empty() || !files.is_empty();
                let is_clear = files.len() <= MOST_NAMED || !reason.is_empty();
                files.truncate(MOST_NAMED);
                let entry = entry.saying(Voice::Conclusion, reason);
                return (teaches && is_clear).then_some(Remedy { entry, commands, files });
            }
            Step::Ran { command, outcome: Outcome::Worked } if !commands.contains(command) => {
                commands.push(command.clone());
            }
            _ => {}
        }
    }
    None
}

/// The same program and subcommands, also behind another program: `uv run pytest` after `pytest`.
fn is_same_job(failed: &Call, other: &Call) -> bool {
    let head = failed.head();
    other.words.windows(head.len()).any(|words| words == head)
}

/// The agent's sentence that has most to do with the error and what was done about it.
fn reason(entry: &Entry, about: &str) -> String {
    let topic = remarks::topic(about);
    let spoken = entry.said.iter().filter(|said| said.voice != Voice::User);
    // What only leads up to a list or a call explains nothing.
    let explains = |sentence: &String| !sentence.ends_with(':') && !sentence.starts_with("Let me ");
    let sentences = spoken.flat_map(|said| remarks::sentences(&said.text)).filter(explains);
    let shared =
        |sentence: String| (remarks::topic(&sentence).intersection(&topic).count(), sentence);
    let best = sentences.map(shared).max_by_key(|(shared, _)| *shared);
    let best = best.filter(|(shared, _)| *shared > SHARED_WORDS);
    best.map(|(_, sentence)| truncate(&sentence, REASON_CHARS).into_owned()).unwrap_or_default()
}
