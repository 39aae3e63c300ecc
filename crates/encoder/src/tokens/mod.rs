//! Text to token ids, and the special tokens that frame them for a model.

mod compiled;
mod general;
mod plain;
mod unigram;
mod vocabulary;
mod wordpiece;

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::cache::Cache;
use crate::model::TOKENIZER;
use compiled::Compiled;
use general::General;
use vocabulary::Words;

/// One position of a model's input.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Token {
    pub id: u32,
    /// Which text of a pair the model is told this belongs to.
    pub segment: u32,
}

/// A model's input, special tokens included, so never empty.
pub type Sequence = Vec<Token>;

/// One part of the frame around a text or a pair of texts.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
enum Slot {
    Special(Token),
    Text { index: usize, segment: u32 },
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
struct Frames {
    single: Vec<Slot>,
    pair: Vec<Slot>,
}

enum Splitter {
    Compiled(Compiled),
    General(Box<General>),
}

/// A model's tokenizer. It neither pads nor truncates, whatever its file says.
pub struct Tokenizer {
    folder: PathBuf,
    splitter: Splitter,
    frames: Frames,
}

impl Tokenizer {
    pub fn open(folder: &Path, cache: &Cache) -> Result<Self, Error> {
        let path = folder.join(TOKENIZER);
        let (mut json, mut file) = (Vec::new(), cache.get(compiled::KIND, &path));
        if file.is_none() {
            json = fs::read(&path).map_err(Error::io(&path))?;
            let compiled = plain::compile(&json);
            file = compiled.map(|bytes| cache.put(compiled::KIND, &path, &bytes)).transpose()?;
        }
        let (splitter, frames) = match file.and_then(Compiled::open) {
            Some((compiled, frames)) => (Splitter::Compiled(compiled), frames),
            None => {
                let (general, frames) =
                    General::parse(&json).map_err(|e| Error::corrupt(folder, TOKENIZER, e))?;
                (Splitter::General(Box::new(general)), frames)
            }
        };
        let opens_with_special = |frame: &[Slot]| matches!(frame, [Slot::Special(_), ..]);
        if !opens_with_special(&frames.single) || !opens_with_special(&frames.pair) {
            return Err(Error::unsupported(folder, "its tokenizer adds no [CLS] token"));
        }
        Ok(Self { folder: folder.to_owned(), splitter, frames })
    }

    /// The ids of the text alone. The name of a special token in it is ordinary text.
    pub fn split(&self, text: &str) -> Result<Vec<u32>, Error> {
        let mut ids = match &self.splitter {
            Splitter::Compiled(compiled) => compiled.split(text),
            Splitter::General(general) => {
                general.split(text).map_err(|e| Error::corrupt(&self.folder, TOKENIZER, e))?
            }
        };
        // A Unigram vocabulary lists `</s>` as a piece, so text could still produce it.
        let holds = |slot: &Slot, id| matches!(slot, Slot::Special(token) if token.id == id);
        ids.retain(|&id| !self.frames.pair.iter().any(|slot| holds(slot, id)));
        Ok(ids)
    }

    /// Only a tokenizer of a familiar kind tells them.
    pub fn words(&self) -> Option<Words<'_>> {
        match &self.splitter {
            Splitter::Compiled(compiled) => Some(compiled.words()),
            Splitter::General(_) => None,
        }
    }

    pub fn single(&self, ids: &[u32]) -> Sequence {
        fill(&self.frames.single, [ids, &[]])
    }

    pub fn pair(&self, first: &[u32], second: &[u32]) -> Sequence {
        fill(&self.frames.pair, [first, second])
    }
}

fn fill(frame: &[Slot], texts: [&[u32]; 2]) -> Sequence {
    let mut sequence = Vec::with_capacity(frame.len() + texts[0].len() + texts[1].len());
    for &slot in frame {
        match slot {
            Slot::Special(token) => sequence.push(token),
            Slot::Text { index, segment } => {
                sequence.extend(texts[index].iter().map(|&id| Token { id, segment }));
            }
        }
    }
    sequence
}
