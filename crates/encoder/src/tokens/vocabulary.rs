//! A table from word pieces to ids that loads without an allocation for each piece.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, Visitor};
use xxhash_rust::xxh3::xxh3_64;

pub struct Vocabulary {
    /// Every piece, end to end.
    text: Vec<u8>,
    entries: Vec<Entry>,
    /// An open-addressed table of indices into `entries`, at most half full.
    slots: Vec<u32>,
}

struct Entry {
    start: u32,
    end: u32,
    id: u32,
}

const VACANT: u32 = u32::MAX;

impl Vocabulary {
    fn new(text: Vec<u8>, entries: Vec<Entry>) -> Self {
        let slots = vec![VACANT; (entries.len() * 2).next_power_of_two()];
        let mut vocabulary = Self { text, entries, slots };
        for index in 0..vocabulary.entries.len() as u32 {
            let slot = vocabulary.slot(vocabulary.piece(index));
            vocabulary.slots[slot] = index;
        }
        vocabulary
    }

    pub fn get(&self, piece: &[u8]) -> Option<u32> {
        let index = self.slots[self.slot(piece)];
        (index != VACANT).then(|| self.entries[index as usize].id)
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
        let entry = &self.entries[index as usize];
        &self.text[entry.start as usize..entry.end as usize]
    }
}

impl<'de> Deserialize<'de> for Vocabulary {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Pieces)
    }
}

struct Pieces;

impl<'de> Visitor<'de> for Pieces {
    type Value = Vocabulary;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a map from pieces to ids")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vocabulary, A::Error> {
        let (mut text, mut entries) = (Vec::new(), Vec::new());
        let mut start = 0;
        while map.next_key_seed(AppendTo(&mut text))?.is_some() {
            let end = u32::try_from(text.len()).map_err(de::Error::custom)?;
            entries.push(Entry { start, end, id: map.next_value()? });
            start = end;
        }
        Ok(Vocabulary::new(text, entries))
    }
}

struct AppendTo<'a>(&'a mut Vec<u8>);

impl<'de> DeserializeSeed<'de> for AppendTo<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for AppendTo<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a piece")
    }

    fn visit_str<E>(self, piece: &str) -> Result<(), E> {
        self.0.extend_from_slice(piece.as_bytes());
        Ok(())
    }
}
