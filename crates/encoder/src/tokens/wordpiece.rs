//! BERT's own tokenizer. It gives the same ids as `tokenizers`, and loads several times faster.

use serde::{Deserialize, Serialize};
use unicode_categories::UnicodeCategories;
use unicode_normalization_alignments::UnicodeNormalization;

use super::vocabulary::Vocabulary;

/// Marks a piece that continues a word.
const CONTINUATION: &[u8] = b"##";

/// The settings of a WordPiece tokenizer.
#[derive(Deserialize, Serialize)]
pub struct WordPiece {
    pub unknown: u32,
    /// A word of more characters than this is unknown.
    pub longest_word: usize,
    pub strip_accents: bool,
    pub lowercase: bool,
}

impl WordPiece {
    pub fn split(&self, vocabulary: &Vocabulary, text: &str) -> Vec<u32> {
        let mut ids = Vec::with_capacity(text.len() / 4);
        let (mut normal, mut piece) = (String::new(), Vec::new());
        for chunk in text.split([' ', '\t', '\n', '\r']) {
            self.normalise(chunk, &mut normal);
            for mut rest in normal.split_whitespace() {
                while let Some(first) = rest.chars().next() {
                    let end = rest.find(is_punctuation).unwrap_or(rest.len());
                    let (word, after) = rest.split_at(end.max(first.len_utf8()));
                    self.split_word(vocabulary, word, &mut piece, &mut ids);
                    rest = after;
                }
            }
        }
        ids
    }

    fn normalise(&self, chunk: &str, normal: &mut String) {
        normal.clear();
        if chunk.bytes().all(|byte| byte.is_ascii_graphic()) {
            normal.push_str(chunk);
            if self.lowercase {
                normal.make_ascii_lowercase();
            }
            return;
        }
        for c in chunk.chars().filter(|&c| c != char::REPLACEMENT_CHARACTER && !c.is_other()) {
            if is_ideograph(c) {
                normal.extend([' ', c, ' ']);
            } else {
                normal.push(c);
            }
        }
        if self.strip_accents {
            *normal = normal.nfd().map(|(c, _)| c).filter(|c| !c.is_mark_nonspacing()).collect();
        }
        if self.lowercase {
            // Character by character, since `str::to_lowercase` treats a final sigma differently.
            *normal = normal.chars().flat_map(char::to_lowercase).collect();
        }
    }

    /// Appends the longest pieces that spell the word, or one unknown token if none do.
    fn split_word(
        &self,
        vocabulary: &Vocabulary,
        word: &str,
        piece: &mut Vec<u8>,
        ids: &mut Vec<u32>,
    ) {
        if word.chars().count() > self.longest_word {
            return ids.push(self.unknown);
        }
        let before = ids.len();
        let (mut marker, mut rest): (&[u8], _) = (b"", word);
        while !rest.is_empty() {
            piece.clear();
            piece.extend_from_slice(marker);
            piece.extend_from_slice(rest.as_bytes());
            let mut ends = (1..=rest.len()).rev().filter(|&end| rest.is_char_boundary(end));
            let known = |end| Some((vocabulary.get(&piece[..marker.len() + end])?.id, end));
            let Some((id, end)) = ends.find_map(known) else {
                ids.truncate(before);
                return ids.push(self.unknown);
            };
            ids.push(id);
            (marker, rest) = (CONTINUATION, rest.split_at(end).1);
        }
    }
}

fn is_punctuation(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_punctuation() } else { c.is_punctuation() }
}

/// The CJK blocks that BERT splits into single characters.
fn is_ideograph(c: char) -> bool {
    matches!(
        u32::from(c),
        0x3400..=0x4DBF
            | 0x4E00..=0x9FFF
            | 0xF900..=0xFAFF
            | 0x20000..=0x2A6DF
            | 0x2A700..=0x2B81F
            | 0x2B920..=0x2CEAF
            | 0x2F800..=0x2FA1F
    )
}
