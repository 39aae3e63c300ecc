//! A table from word pieces to ids, made of flat arrays so that it can be stored and mapped.

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

/// One word piece of a vocabulary.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The logarithm of the piece's probability, where the tokenizer has one.
    pub score: f64,
    pub id: u32,
    /// Where the piece ends in the text. It starts where the one before it ends.
    end: u32,
}

const VACANT: u32 = u32::MAX;

/// Collects word pieces, from which a [`Vocabulary`] is built.
#[derive(Default)]
pub struct Pieces {
    pub text: Vec<u8>,
    pub entries: Vec<Entry>,
}

impl Pieces {
    pub fn push(&mut self, piece: &str, id: u32, score: f64) -> Option<()> {
        self.text.extend_from_slice(piece.as_bytes());
        self.entries.push(Entry { score, id, end: self.text.len().try_into().ok()? });
        Some(())
    }

    pub fn slots(&self) -> Vec<u32> {
        let mut slots = vec![VACANT; (self.entries.len() * 2).next_power_of_two()];
        for index in 0..self.entries.len() as u32 {
            let vocabulary = Vocabulary { text: &self.text, entries: &self.entries, slots: &slots };
            let slot = vocabulary.slot(vocabulary.piece(index));
            slots[slot] = index;
        }
        slots
    }
}

/// A hash table of word pieces, borrowed from a mapped file.
pub struct Vocabulary<'a> {
    /// Every piece, end to end.
    pub text: &'a [u8],
    pub entries: &'a [Entry],
    /// An open-addressed table of indices into `entries`, at most half full.
    pub slots: &'a [u32],
}

impl<'a> Vocabulary<'a> {
    pub fn get(&self, piece: &[u8]) -> Option<&Entry> {
        self.place_of(piece).map(|index| &self.entries[index as usize])
    }

    /// Where among the entries the piece is.
    pub fn place_of(&self, piece: &[u8]) -> Option<u32> {
        Some(self.slots[self.slot(piece)]).filter(|&index| index != VACANT)
    }

    /// The slot that holds the piece, or the vacant one where it belongs.
    fn slot(&self, piece: &[u8]) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = xxh3_64(piece) as usize & mask;
        while self.slots[slot] != VACANT && self.piece(self.slots[slot]) != piece {
            slot = (slot + 1) & mask;
        }
        slot
    }

    pub fn piece(&self, index: u32) -> &'a [u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.entries[before as usize].end);
        &self.text[start as usize..self.entries[index as usize].end as usize]
    }
}

/// The pieces of a vocabulary that are whole words in lower case. Each goes by its place in it.
pub struct Words<'a> {
    pub(super) vocabulary: Vocabulary<'a>,
    /// Marks a piece that starts a word, where others are not marked as going on.
    pub(super) start: Option<char>,
}

impl<'a> Words<'a> {
    /// Shorter pieces are mostly initials and parts of words.
    const FEWEST_LETTERS: usize = 3;

    pub fn place_of(&self, word: &str) -> Option<u32> {
        let piece: String = self.start.into_iter().chain(word.chars()).collect();
        self.vocabulary.place_of(piece.as_bytes())
    }

    pub fn at(&self, place: u32) -> Option<&'a str> {
        let piece = str::from_utf8(self.vocabulary.piece(place)).ok()?;
        let word = self.start.map_or(Some(piece), |start| piece.strip_prefix(start))?;
        let is_word = word.chars().all(|c| c.is_alphabetic() && !c.is_uppercase());
        (is_word && word.chars().count() >= Self::FEWEST_LETTERS).then_some(word)
    }

    /// The token id and the place of each.
    pub fn all(&self) -> impl Iterator<Item = (u32, u32)> {
        let ids = self.vocabulary.entries.iter().map(|entry| entry.id);
        ids.zip(0..).filter(|&(_, place)| self.at(place).is_some())
    }
}
