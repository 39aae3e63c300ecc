//! SentencePiece's Unigram tokenizer, as the multilingual models use it. It gives the same ids as
//! `tokenizers`, which takes a second to load a vocabulary of this size.

use serde::{Deserialize, Serialize};
use tokenizers::normalizers::Precompiled;

use super::vocabulary::Vocabulary;

/// Starts a word, in place of the space before it.
pub const WORD_START: char = '▁';

/// The settings of a Unigram tokenizer.
#[derive(Deserialize, Serialize)]
pub struct Unigram {
    pub unknown: u32,
    pub unknown_score: f64,
    /// In bytes.
    pub longest_piece: usize,
}

/// The last piece of the likeliest way to spell a word up to some byte.
#[derive(Clone, Copy)]
struct Step {
    start: usize,
    id: u32,
    total: f64,
}

impl Unigram {
    pub fn split(&self, vocabulary: &Vocabulary, normaliser: &Precompiled, text: &str) -> Vec<u32> {
        let mut ids = Vec::with_capacity(text.len() / 3);
        let (mut word, mut steps) = (String::new(), Vec::new());
        for chunk in normaliser.normalize_string(text).split_whitespace() {
            for letters in chunk.strip_prefix(WORD_START).unwrap_or(chunk).split(WORD_START) {
                word.clear();
                word.push(WORD_START);
                word.push_str(letters);
                self.split_word(vocabulary, &word, &mut steps, &mut ids);
            }
        }
        ids
    }

    /// Appends the likeliest pieces, found by Viterbi's method.
    fn split_word(
        &self,
        vocabulary: &Vocabulary,
        word: &str,
        steps: &mut Vec<Step>,
        ids: &mut Vec<u32>,
    ) {
        steps.clear();
        steps.resize(word.len() + 1, Step { start: 0, id: self.unknown, total: f64::NEG_INFINITY });
        steps[0].total = 0.0;
        for (start, first) in word.char_indices() {
            let shortest = start + first.len_utf8();
            let longest = word.len().min(start + self.longest_piece).max(shortest);
            for end in (shortest..=longest).filter(|&end| word.is_char_boundary(end)) {
                let (id, score) = match vocabulary.get(&word.as_bytes()[start..end]) {
                    Some(entry) => (entry.id, entry.score),
                    None if end == shortest => (self.unknown, self.unknown_score),
                    None => continue,
                };
                let total = steps[start].total + score;
                if total > steps[end].total {
                    steps[end] = Step { start, id, total };
                }
            }
        }
        let (before, mut end) = (ids.len(), word.len());
        while end > 0 {
            let Step { start, id, .. } = steps[end];
            // A run of unknown characters is one token.
            if id != self.unknown || ids[before..].last() != Some(&id) {
                ids.push(id);
            }
            end = start;
        }
        ids[before..].reverse();
    }
}
