//! What a word that no note has may have been meant as.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Corpus;
use crate::Error;
use crate::lexical::BODY;
use crate::terms::term;

/// Shorter words are too often one letter away from another.
const FEWEST_LETTERS: usize = 5;
const MOST_LETTERS: usize = 24;
const NOTES_READ: usize = 12;

/// Keys that lie side by side, and letters that sound alike.
fn is_taken_for(typed: &str, meant: char) -> bool {
    let (one_way, other_way) = (format!("{typed}{meant}"), format!("{meant}{typed}"));
    let pairs = "qwertyuiop asdfghjkl zxcvbnm aeaiaoaueieoiyou sck sz";
    pairs.contains(&one_way) || pairs.contains(&other_way)
}

/// The words that one slip of the hand turns into `word`. The first letter is seldom wrong.
fn neighbours(word: &str) -> Vec<String> {
    let mut found = Vec::new();
    for at in 1..=word.len() {
        let (before, rest) = word.split_at(at);
        found.extend(('a'..='z').map(|lost| format!("{before}{lost}{rest}")));
        let Some((letter, after)) = rest.split_at_checked(1) else { continue };
        found.push(format!("{before}{after}"));
        let meant = ('a'..='z').filter(|&meant| is_taken_for(letter, meant));
        found.extend(meant.map(|meant| format!("{before}{meant}{after}")));
        found.extend(
            after.split_at_checked(1).map(|(next, end)| format!("{before}{next}{letter}{end}")),
        );
    }
    found
}

impl Corpus<'_> {
    /// The neighbour of `word`, which is in lower case, that the most notes have.
    pub(super) fn meant_by(&self, word: &str) -> Result<Option<String>, Error> {
        let is_plain = word.bytes().all(|letter| letter.is_ascii_lowercase());
        if !is_plain || !(FEWEST_LETTERS..=MOST_LETTERS).contains(&word.len()) {
            return Ok(None);
        }
        let mut held = Vec::new();
        for neighbour in neighbours(word) {
            let mut holders = Vec::new();
            self.count(BODY, &term(&neighbour), |note, times| {
                holders.push((Reverse(times), note))
            })?;
            held.extend((!holders.is_empty()).then_some((holders, neighbour)));
        }
        held.sort_by_key(|(holders, _)| Reverse(holders.len()));
        // The index has only stems, which many a made-up word shares.
        let mut texts = HashMap::default();
        let mut is_written = |holders: Vec<_>, neighbour: &str| {
            crate::lowest(holders, NOTES_READ, |&pair| pair).into_iter().any(
                |(_, note): (_, usize)| {
                    let read = || self.notes[note].1.text().unwrap_or_default().to_lowercase();
                    texts
                        .entry(note)
                        .or_insert_with(read)
                        .split(|c: char| !c.is_alphabetic())
                        .any(|it| it == neighbour)
                },
            )
        };
        Ok(held.into_iter().find_map(|(holders, word)| is_written(holders, &word).then_some(word)))
    }
}
