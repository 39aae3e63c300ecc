//! Turns queries and passages into unit vectors.

use std::path::PathBuf;

use rayon::prelude::*;

use crate::bert::{Bert, Pooling};
use crate::model::WEIGHTS;
use crate::recipe::Recipe;
use crate::tokens::{Sequence, Tokenizer};
use crate::{Error, Model};

/// An open embedding model.
pub struct Embedder {
    folder: PathBuf,
    bert: Bert,
    tokenizer: Tokenizer,
    pooling: Pooling,
    lowercase: bool,
    query: Role,
    passage: Role,
}

/// What differs between queries and passages.
struct Role {
    prefix: Vec<u32>,
    /// How many tokens of text fit beside the prefix and the special tokens.
    room: usize,
}

impl Embedder {
    /// Opens a model. This is cheap once its weights have been packed, which the first call does.
    pub fn open(model: &Model) -> Result<Self, Error> {
        let folder = model.folder();
        let bert = Bert::open(model)?;
        let tokenizer = Tokenizer::open(folder, &model.cache)?;
        let recipe = Recipe::read(folder)?;
        let limit = recipe.max_tokens.unwrap_or(usize::MAX).min(bert.max_tokens());
        let role = |prefix: &str| {
            // The space that ends a prefix belongs to the word after it.
            let prefix = tokenizer.split(prefix.trim_end())?;
            match limit.saturating_sub(tokenizer.single(&prefix).len()) {
                0 => Err(Error::unsupported(folder, "its length limit leaves no room for text")),
                room => Ok(Role { prefix, room }),
            }
        };
        Ok(Self {
            folder: folder.to_owned(),
            query: role(&recipe.query_prefix)?,
            passage: role(&recipe.passage_prefix)?,
            pooling: recipe.pooling,
            lowercase: recipe.lowercase,
            bert,
            tokenizer,
        })
    }

    /// The length of this model's vectors.
    pub fn dimensions(&self) -> usize {
        self.bert.width()
    }

    /// Embeds a query on the calling thread, dropping text beyond the model's limit.
    pub fn embed_query(&self, text: &str) -> Result<Vec<f32>, Error> {
        let mut ids = self.token_ids(text)?;
        ids.truncate(self.query.room);
        let sequence = self.sequence(&self.query, &ids);
        self.unit_length(self.bert.encode_one(sequence, self.pooling)?)
    }

    /// Embeds passages on the current rayon pool.
    ///
    /// A passage beyond the model's limit is embedded in windows, which are averaged.
    pub fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let windows = texts.par_iter().map(|text| self.windows(text));
        let windows = windows.collect::<Result<Vec<_>, _>>()?;
        let counts: Vec<usize> = windows.iter().map(Vec::len).collect();
        let sequences: Vec<Sequence> = windows.into_iter().flatten().collect();
        let pooled = self.bert.encode_many(&sequences, self.pooling)?;

        let mut pooled = pooled.chunks_exact(self.dimensions());
        let average = |count| {
            let mut sum = vec![0.0; self.dimensions()];
            for window in pooled.by_ref().take(count) {
                sum.iter_mut().zip(window).for_each(|(sum, x)| *sum += x);
            }
            self.unit_length(sum)
        };
        counts.into_iter().map(average).collect()
    }

    /// Cuts a passage into windows of equal length, so that they deserve equal weight.
    fn windows(&self, text: &str) -> Result<Vec<Sequence>, Error> {
        let ids = self.token_ids(text)?;
        let count = ids.len().div_ceil(self.passage.room).max(1);
        let edge = |window| window * ids.len() / count;
        let window = |window| self.sequence(&self.passage, &ids[edge(window)..edge(window + 1)]);
        Ok((0..count).map(window).collect())
    }

    /// The model's token ids for a text of any length, without prefix or special tokens.
    pub fn token_ids(&self, text: &str) -> Result<Vec<u32>, Error> {
        if self.lowercase {
            return self.tokenizer.split(&text.to_lowercase());
        }
        self.tokenizer.split(text)
    }

    fn sequence(&self, role: &Role, ids: &[u32]) -> Sequence {
        self.tokenizer.single(&[&role.prefix, ids].concat())
    }

    fn unit_length(&self, mut vector: Vec<f32>) -> Result<Vec<f32>, Error> {
        let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
        if !length.is_normal() {
            return Err(Error::corrupt(&self.folder, WEIGHTS, "it gives vectors of no length"));
        }
        vector.iter_mut().for_each(|x| *x /= length);
        Ok(vector)
    }
}
