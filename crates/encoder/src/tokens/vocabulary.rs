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

impl Vocabulary<'_> {
    pub fn get(&self, piece: &[u8]) -> Option<&Entry> {
        let index = self.slots[self.slot(piece)];
        (index != VACANT).then(|| &self.entries[index as usize])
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

    fn piece(&self, index: u32) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.entries[before as usize].end);
        &self.text[start as usize..self.entries[index as usize].end as usize]
    }
}
