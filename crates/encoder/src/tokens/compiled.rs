//! A tokenizer of a familiar kind, in a form that is used where it is mapped, with no parsing.

use serde::{Deserialize, Serialize};
use tokenizers::normalizers::Precompiled;

use super::Frames;
use super::unigram::{Unigram, WORD_START};
use super::vocabulary::{Pieces, Vocabulary, Words};
use super::wordpiece::WordPiece;
use crate::cache::Derived;

/// Raise the number with any change to what [`compile`] writes.
pub const KIND: &str = "tokens-1";

/// The settings, a normaliser's table, and the vocabulary's text, entries and slots.
const SECTIONS: usize = 5;
/// The file starts with the length of each section.
type Lengths = [u64; SECTIONS];
const ALIGNMENT: usize = 8;

/// The algorithm that splits words into pieces, with its settings.
#[derive(Deserialize, Serialize)]
pub enum Method {
    WordPiece(WordPiece),
    Unigram(Unigram),
}

/// A tokenizer that reads its vocabulary from a mapped file.
pub struct Compiled {
    file: Derived,
    method: Method,
    normaliser: Precompiled,
}

pub(super) fn compile(
    method: &Method,
    frames: &Frames,
    normaliser: &[u8],
    pieces: &Pieces,
) -> Option<Vec<u8>> {
    let (settings, slots) = (serde_json::to_vec(&(method, frames)).ok()?, pieces.slots());
    let (entries, slots) = (bytemuck::cast_slice(&pieces.entries), bytemuck::cast_slice(&slots));
    let sections = [&settings, normaliser, &pieces.text, entries, slots];
    let lengths: Lengths = sections.map(|section| section.len() as u64);
    let mut file = bytemuck::bytes_of(&lengths).to_vec();
    for section in sections {
        file.extend_from_slice(section);
        file.resize(file.len().next_multiple_of(ALIGNMENT), 0);
    }
    Some(file)
}

/// The file has been checked, so its lengths are true.
fn sections(file: &Derived) -> [&[u8]; SECTIONS] {
    let (lengths, mut rest) = file.bytes().split_at(size_of::<Lengths>());
    bytemuck::from_bytes::<Lengths>(lengths).map(|length| {
        let (section, after) = rest.split_at((length as usize).next_multiple_of(ALIGNMENT));
        rest = after;
        &section[..length as usize]
    })
}

impl Compiled {
    pub(super) fn open(file: Derived) -> Option<(Self, Frames)> {
        let [settings, normaliser, ..] = sections(&file);
        let (method, frames) = serde_json::from_slice(settings).ok()?;
        let normaliser = match method {
            Method::WordPiece(_) => Precompiled::default(),
            Method::Unigram(_) => Precompiled::from(normaliser).ok()?,
        };
        Some((Self { file, method, normaliser }, frames))
    }

    fn vocabulary(&self) -> Vocabulary<'_> {
        let [_, _, text, entries, slots] = sections(&self.file);
        let (entries, slots) = (bytemuck::cast_slice(entries), bytemuck::cast_slice(slots));
        Vocabulary { text, entries, slots }
    }

    pub fn words(&self) -> Words<'_> {
        let start = matches!(self.method, Method::Unigram(_)).then_some(WORD_START);
        Words { vocabulary: self.vocabulary(), start }
    }

    pub fn split(&self, text: &str) -> Vec<u32> {
        let vocabulary = self.vocabulary();
        match &self.method {
            Method::WordPiece(wordpiece) => wordpiece.split(&vocabulary, text),
            Method::Unigram(unigram) => unigram.split(&vocabulary, &self.normaliser, text),
        }
    }
}
