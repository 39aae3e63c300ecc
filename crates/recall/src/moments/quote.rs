//! What is quoted of a turn or a commit that bears on a prompt.

use jiff::Timestamp;
use rutter_core::quotation::excerpt;
use rutter_core::remarks;
use rutter_corpus::{Candidate, Entry, History, Key, Source, Voice};
use rutter_index::history::{Level, Weights};
use rutter_sessions::{Injection, Occasion, Shown};

use super::Item;

/// How far a subject is followed after the turn that matches, and before it.
const TURNS_AFTER: u32 = 12;
const TURNS_BEFORE: u32 = 6;
/// A later turn seldom repeats the problem's words. It is on the subject if it has this share of an
/// ordinary match's, or of the best turn's.
const OF_THE_CROWD: f32 = 0.65;
const OF_THE_BEST: f32 = 0.5;
/// The subject has ended after this many turns that are not on it.
const TURNS_ELSEWHERE: usize = 3;
const CONCLUSION_CHARS: usize = 750;
const STATEMENT_CHARS: usize = 460;
/// What the user asked, beside the answer.
const ASKED_CHARS: usize = 150;
/// With less room than this, a quotation would be a fragment.
const LEAST_CHARS: usize = 100;
/// "Thanks" and "do it" state nothing.
const FEWEST_WORDS: usize = 4;

pub(super) struct Quoter<'a> {
    pub history: &'a History,
    pub weights: &'a Weights,
    /// What an ordinary match scores.
    pub crowd: f32,
    pub shown: &'a Shown,
    pub now: Timestamp,
}

/// One speech of an entry, and the most that is quoted of it.
type Wanted<'a> = (&'a Entry, usize, usize);

impl Quoter<'_> {
    /// The matching words, and the answer to them if they are the user's.
    pub fn briefly(&self, candidate: &Candidate, room: usize) -> Option<Item> {
        let entry = &candidate.entry;
        let wanted = match conclusion_of(entry).filter(|_| candidate.voice() == Voice::User) {
            Some(answer) if is_request(&candidate.passage) => {
                vec![(entry, candidate.speech, ASKED_CHARS), (entry, answer, room)]
            }
            Some(answer) => vec![(entry, candidate.speech, room * 2 / 3), (entry, answer, room)],
            None => vec![(entry, candidate.speech, room)],
        };
        self.item(wanted, room)
    }

    /// A discussion often matches where it begins, and is decided some turns later. So this quotes
    /// how it ended, the matching words, and then what the user said on the way.
    pub fn in_full(&self, candidate: &Candidate, room: usize) -> Option<Item> {
        let Source::Turn { session, number } = &candidate.entry.source else {
            return self.briefly(candidate, room);
        };
        let thread = self.thread(candidate, session, *number);
        let matching = &candidate.entry;
        let ending = thread.iter().find_map(|entry| Some((entry, conclusion_of(entry)?)));
        let mut wanted = Vec::from_iter(ending.map(|(entry, at)| (entry, at, CONCLUSION_CHARS)));
        if candidate.voice() != Voice::User {
            wanted.push((matching, candidate.speech, CONCLUSION_CHARS));
        }
        for entry in &thread {
            let states = |at: &usize| {
                let said = &entry.said[*at];
                let is_matching = entry.source == matching.source && *at == candidate.speech;
                said.voice == Voice::User
                    && said.text.split_whitespace().count() >= FEWEST_WORDS
                    && (is_matching || !is_request(&said.text))
            };
            let statements = (0..entry.said.len()).rev().filter(states);
            wanted.extend(statements.map(|at| (entry, at, STATEMENT_CHARS)));
            // The answer to the matching words comes before earlier statements.
            let answer = conclusion_of(entry).filter(|_| entry.source == matching.source);
            wanted.extend(answer.map(|at| (entry, at, STATEMENT_CHARS)));
        }
        self.item(wanted, room)
    }

    /// The turns around the matching one that stay on its subject, the latest first.
    fn thread(&self, candidate: &Candidate, session: &str, number: u32) -> Vec<Entry> {
        let score = |entry: &Entry| {
            let text: Vec<&str> = entry.said.iter().map(|said| said.text.as_str()).collect();
            self.weights.score(&self.weights.count(&text.join("\n")), Level::Record)
        };
        let least = (OF_THE_CROWD * self.crowd).min(OF_THE_BEST * score(&candidate.entry));
        let follow = |numbers: &mut dyn Iterator<Item = u32>| {
            let (mut turns, mut kept) = (Vec::<Entry>::new(), 0);
            for number in numbers {
                let Some(turn) = self.history.newest(&Key::Turn(session, number), 1).pop() else {
                    break;
                };
                // A turn with no answer, right after one on the subject, is taken to close that subject.
                let is_last_word = kept == turns.len() && conclusion_of(&turn).is_none();
                kept = if is_last_word || score(&turn) >= least { turns.len() + 1 } else { kept };
                turns.push(turn);
                if turns.len() - kept >= TURNS_ELSEWHERE {
                    break;
                }
            }
            turns.truncate(kept);
            turns
        };
        let later = follow(&mut (number + 1..=number + TURNS_AFTER));
        let earlier = follow(&mut (number.saturating_sub(TURNS_BEFORE).max(1)..number).rev());
        later.into_iter().rev().chain([candidate.entry.clone()]).chain(earlier).collect()
    }

    /// Quotes `wanted`, most important first, while there is room. They stand the latest first.
    fn item(&self, wanted: Vec<Wanted<'_>>, mut room: usize) -> Option<Item> {
        let mut quoted: Vec<(&Entry, usize, String)> = Vec::new();
        for (entry, at, most) in wanted {
            let is_quoted = quoted.iter().any(|one| (&one.0.source, one.1) == (&entry.source, at));
            if is_quoted || self.shown.muted.has(&entry.source.reference()) || room < LEAST_CHARS {
                continue;
            }
            let score = |block: &str| self.weights.of_passage(block);
            let text = excerpt(&entry.said[at].text, most.min(room), score);
            let hashes = Injection::hashes_of(&text);
            let is_shown =
                hashes.iter().filter(|hash| self.shown.has(**hash)).count() * 2 > hashes.len();
            if !text.is_empty()
                && !is_shown
                && (quoted.is_empty() || text.chars().count() <= room + 2)
            {
                room = room.saturating_sub(text.chars().count());
                quoted.push((entry, at, text));
            }
        }
        let turn = |entry: &Entry| match entry.source {
            Source::Turn { number, .. } => number,
            Source::Commit { .. } => 0,
        };
        quoted.sort_by_key(|(entry, at, _)| (std::cmp::Reverse(turn(entry)), *at));
        let noun =
            if quoted.first()?.0.source.session().is_some() { "past session" } else { "commit" };
        let block = |(entry, at, words): (&Entry, usize, String)| {
            let text =
                format!("{}\n> {}", entry.label(entry.said[at].voice), words.replace('\n', "\n> "));
            let reference = entry.source.reference();
            (Injection::quoting(reference, &words, &text, Occasion::Prompt, self.now), text)
        };
        let (injections, blocks): (Vec<Injection>, Vec<String>) =
            quoted.into_iter().map(block).unzip();
        Some(Item { noun, text: blocks.join("\n"), injections })
    }
}

fn conclusion_of(entry: &Entry) -> Option<usize> {
    entry.said.iter().rposition(|said| said.voice == Voice::Conclusion)
}

/// Whether the user only asks, and states nothing.
fn is_request(text: &str) -> bool {
    let asks = |sentence: &String| {
        let lower = sentence.to_lowercase();
        lower.ends_with('?')
            || ["can you", "could you", "please"].iter().any(|w| lower.starts_with(w))
    };
    remarks::sentences(text).iter().all(asks)
}
