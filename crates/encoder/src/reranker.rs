//! Scores how well passages answer a query, with a cross-encoder.

use rayon::prelude::*;

use crate::bert::{Bert, Classifier, Pooling};
use crate::recipe::Recipe;
use crate::tokens::Tokenizer;
use crate::{Error, Model};

/// An open reranking model.
pub struct Reranker {
    bert: Bert,
    classifier: Classifier,
    tokenizer: Tokenizer,
    /// How many tokens of text fit beside the special tokens.
    room: usize,
}

impl Reranker {
    /// Opens a model. This is cheap once its weights have been packed, which the first call does.
    pub fn open(model: &Model) -> Result<Self, Error> {
        let folder = model.folder();
        let bert = Bert::open(model)?;
        let classifier = Classifier::find(&bert)?;
        let tokenizer = Tokenizer::open(folder, &model.cache)?;
        let limit = Recipe::read(folder)?.max_tokens.unwrap_or(usize::MAX).min(bert.max_tokens());
        let room = limit.saturating_sub(tokenizer.pair(&[], &[]).len());
        if room == 0 {
            return Err(Error::unsupported(folder, "its length limit leaves no room for text"));
        }
        Ok(Self { bert, classifier, tokenizer, room })
    }

    /// One logit for each passage, higher for a better answer, computed on the current rayon pool.
    ///
    /// A pair beyond the model's limit loses the end of its longer text first.
    pub fn score(&self, query: &str, passages: &[&str]) -> Result<Vec<f32>, Error> {
        let query = self.tokenizer.split(query)?;
        let pairs = passages.par_iter().map(|passage| {
            let mut passage = self.tokenizer.split(passage)?;
            let query_room = self.room.saturating_sub(passage.len()).max(self.room / 2);
            let query = &query[..query.len().min(query_room)];
            passage.truncate(self.room - query.len());
            Ok(self.tokenizer.pair(query, &passage))
        });
        let pairs = pairs.collect::<Result<Vec<_>, Error>>()?;
        let pooled = self.bert.encode_many(&pairs, Pooling::First)?;
        self.classifier.logits(&self.bert, &pooled)
    }
}
