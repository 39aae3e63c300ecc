//! The records of one session: each turn, and what in it warns of a command or decides on a file.

use std::path::Path;

use rutter_core::caution::Caution;
use rutter_core::command::Call;
use rutter_core::text::truncate;
use rutter_core::{caution, command, path, remarks};
use rutter_index::history::Record;
use rutter_sessions::{Speaker, Step, Summary, Turn};
use rutter_vault::git;

use super::entry::{Entry, Key, Said, Source, Voice, keyed};
use super::remedies;
use super::standing::Standing;

/// Of one speech, and of a whole turn. What is longer is mostly pasted.
const SPEECH_CHARS: usize = 8_000;
const TURN_CHARS: usize = 30_000;
/// A longer prompt is a plan or a pasted text, whose "never" is not the user's own.
const TYPED_CHARS: usize = 1_500;
const LINE_CHARS: usize = 320;

pub(super) fn records(summary: &Summary, turns: &[Turn]) -> Vec<Record> {
    let entries = entries(summary, turns);
    let (mut records, mut last_call) = (Vec::new(), None);
    for (turn, entry) in turns.iter().zip(&entries) {
        records.push(entry.record([Key::Turn(&summary.id, turn.number)].into_iter()));
        for step in &turn.steps {
            match step {
                Step::Ran { command, .. } | Step::Refused(command) => {
                    last_call = command::main_call(command).or(last_call);
                }
                Step::Said { speaker, text } if is_user(*speaker) && text.len() <= TYPED_CHARS => {
                    records.extend(cautions(entry, Voice::User, text, last_call.as_ref()));
                    records.extend(decisions(entry, Voice::User, text));
                }
                _ => {}
            }
        }
    }
    records.extend(remedies::records(turns, &entries));
    records.extend(Standing::of(summary, turns).map(|standing| {
        let keys =
            [Some(Key::Standing(None)), summary.last_branch().map(|b| Key::Standing(Some(b)))];
        keyed(&standing, summary.ended.as_second(), keys.into_iter().flatten())
    }));
    records
}

fn is_user(speaker: Speaker) -> bool {
    matches!(speaker, Speaker::User | Speaker::UserAnswer | Speaker::UserRefusal)
}

/// One for each turn.
pub(super) fn entries(summary: &Summary, turns: &[Turn]) -> Vec<Entry> {
    let folder = Path::new(summary.origin.folder.as_deref().unwrap_or_default());
    let root = git::checkout_around(folder).unwrap_or(folder);
    // A digest names files from the folder in which its session started. Those outside the
    // repository, such as a host's plans, are not the project's.
    let from_root = |file: &String| {
        let file = folder.join(file);
        let below = file.strip_prefix(root).ok()?.to_str()?.replace('\\', "/");
        path::inside(&below)
    };
    let entry = |turn: &Turn| {
        let mut files = Vec::new();
        for step in &turn.steps {
            if let Step::Edited(file) = step {
                files.extend(from_root(file).filter(|file| !files.contains(file)));
            }
        }
        Entry {
            source: Source::Turn { session: summary.id.clone(), number: turn.number },
            time: turn.time.unwrap_or(summary.ended).as_second(),
            said: speeches(turn),
            files,
        }
    };
    turns.iter().map(entry).collect()
}

fn speeches(turn: &Turn) -> Vec<Said> {
    let speech = |step: &Step| {
        let Step::Said { speaker, text } = step else { return None };
        let voice = match speaker {
            Speaker::Agent => Voice::Agent,
            Speaker::Subagent => Voice::Subagent,
            _ => Voice::User,
        };
        Some(Said { voice, text: truncate(text.trim(), SPEECH_CHARS).into_owned() })
    };
    let mut said: Vec<Said> = turn.steps.iter().filter_map(speech).collect();
    if let Some(last) = said.iter_mut().rfind(|said| said.voice == Voice::Agent) {
        last.voice = Voice::Conclusion;
    }
    // A turn that is too long loses the agent's intermediate remarks first.
    let mut length: usize = said.iter().map(|said| said.text.len()).sum();
    said.retain(|said| {
        let goes = length > TURN_CHARS && matches!(said.voice, Voice::Agent | Voice::Subagent);
        length -= if goes { said.text.len() } else { 0 };
        !goes
    });
    said
}

/// Each sentence of `text` with the one after it, which often gives the reason or the alternative.
fn with_sequels(text: &str) -> Vec<(String, String)> {
    let sentences = remarks::sentences(text);
    let with_sequel = |(at, sentence): (usize, &String)| {
        let both = sentences[at..].iter().take(2).cloned().collect::<Vec<_>>().join(" ");
        let quoted = if both.chars().count() <= LINE_CHARS { &both } else { sentence };
        (sentence.clone(), truncate(quoted, LINE_CHARS).into_owned())
    };
    sentences.iter().enumerate().map(with_sequel).collect()
}

pub(super) fn cautions(
    entry: &Entry,
    voice: Voice,
    text: &str,
    last: Option<&Call>,
) -> Vec<Record> {
    let mut records = Vec::new();
    for (sentence, quoted) in with_sequels(text) {
        // A commit that says "don't use X" tells what the code does, unless X is a command line.
        let is_meant = |one: &Caution| {
            voice == Voice::User || one.words.len() > 1 && sentence.to_lowercase().contains(" run ")
        };
        for caution in Caution::all_in(&sentence, last).into_iter().filter(is_meant) {
            let key = Key::Caution(&caution.words[0]);
            let warning = (&caution, entry.saying(voice, quoted.clone()));
            records.push(keyed(&warning, entry.time, [key]));
        }
    }
    records
}

/// A constraint is about the files that it names. If it names none, it is about the few that its
/// turn or commit changed.
pub(super) fn decisions(entry: &Entry, voice: Voice, text: &str) -> Vec<Record> {
    let few = if voice == Voice::User { 1 } else { 3 };
    let decision = |(sentence, quoted): (String, String)| {
        let mut files = caution::is_constraint(&sentence).then(|| path::mentioned(&sentence))?;
        if files.is_empty() && entry.files.len() <= few {
            files.extend(entry.files.iter().map(String::as_str));
        }
        let keys = files.iter().map(|file| Key::Decided(file));
        (!files.is_empty()).then(|| keyed(&entry.saying(voice, quoted), entry.time, keys))
    };
    with_sequels(text).into_iter().filter_map(decision).take(3).collect()
}
