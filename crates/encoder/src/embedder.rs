//! Turns queries and passages into unit vectors.

use std::path::PathBuf;

use rayon::prelude::*;

use crate::bert::{Bert, Pooling};
use crate::cache::Cache;
use crate::centre;
use crate::model::WEIGHTS;
use crate::recipe::Recipe;
use crate::related::{self, Related};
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
    cache: Cache,
    related: Option<Related>,
    /// What is taken from each unit vector; empty for most models.
    centre: Vec<f32>,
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
            cache: model.cache.clone(),
            related: model.cache.get(related::KIND, &folder.join(WEIGHTS)).map(Related),
            centre: Vec::new(),
        })
    }

    /// From here on, its vectors lack what [all of them share](centre).
    pub(crate) fn centred(self) -> Result<Self, Error> {
        let source = self.folder.join(WEIGHTS);
        let make = || {
            let mut vectors = Vec::new();
            for (question, statement) in centre::UNRELATED {
                vectors.push(self.embed_one(&self.query, question)?);
                vectors.push(self.embed_one(&self.passage, statement)?);
            }
            self.cache.put(
                centre::KIND,
                &source,
                bytemuck::cast_slice(&centre::shared_by(&vectors)),
            )
        };
        let stored = self.cache.get(centre::KIND, &source).map_or_else(make, Ok)?;
        Ok(Self { centre: bytemuck::cast_slice(stored.bytes()).to_vec(), ..self })
    }

    /// Works out [related words](Self::related_words), unless that has been done or cannot be stored.
    /// It takes a few seconds, once for each model.
    pub fn relate_words(&mut self) -> Result<(), Error> {
        let Some(words) = self.tokenizer.words().filter(|_| self.related.is_none()) else {
            return Ok(());
        };
        let Some(_reserved) = self.cache.reserve(related::KIND, related::MOST_BYTES) else {
            return Ok(());
        };
        let source = self.folder.join(WEIGHTS);
        let make = || {
            let mut common: Vec<(u32, u32)> = words.all().collect();
            common.sort_unstable();
            common.truncate(related::MOST_WORDS);
            common.sort_unstable_by_key(|&(_, place)| place);
            let (ids, places): (Vec<u32>, Vec<u32>) = common.into_iter().unzip();
            let vectors = self.word_vectors(&ids)?;
            self.cache.put(
                related::KIND,
                &source,
                &related::table(self.bert.kernel(), &places, vectors),
            )
        };
        let table = self.cache.get(related::KIND, &source).map_or_else(make, Ok)?;
        self.related = Some(Related(table));
        Ok(())
    }

    /// For each word, end to end: its embedding, and the vector with which the model starts on it. The
    /// first knows more of subjects, and the second of synonyms.
    fn word_vectors(&self, ids: &[u32]) -> Result<Vec<f32>, Error> {
        const EMBEDDING_WEIGHT: f32 = 1.3;
        let sequences: Vec<Sequence> = ids.iter().map(|&id| self.tokenizer.single(&[id])).collect();
        let embeddings = self.bert.encode_many(&sequences, self.pooling)?;
        let mut vectors = Vec::with_capacity(2 * embeddings.len());
        for (&id, embedding) in ids.iter().zip(embeddings.chunks_exact(self.dimensions())) {
            for (part, weight) in [(embedding, EMBEDDING_WEIGHT), (self.bert.word_vector(id), 1.0)]
            {
                let length = part.iter().map(|x| x * x).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
                vectors.extend(part.iter().map(|x| x * weight / length));
            }
        }
        Ok(vectors)
    }

    /// The words closest in meaning to one in lower case, closest first, each with its closeness
    /// from 0 to 1. There are none for a word that the model does not have whole.
    pub fn related_words(&self, word: &str) -> Vec<(&str, f32)> {
        let Some((words, related)) = self.tokenizer.words().zip(self.related.as_ref()) else {
            return Vec::new();
        };
        let neighbours = words.place_of(word).into_iter().flat_map(|place| related.to(place));
        neighbours.filter_map(|(place, closeness)| Some((words.at(place)?, closeness))).collect()
    }

    /// The length of this model's vectors.
    pub fn dimensions(&self) -> usize {
        self.bert.width()
    }

    /// Embeds a query on the calling thread, dropping text beyond the model's limit.
    pub fn embed_query(&self, text: &str) -> Result<Vec<f32>, Error> {
        self.embed_one(&self.query, text)
    }

    fn embed_one(&self, role: &Role, text: &str) -> Result<Vec<f32>, Error> {
        let mut ids = self.token_ids(text)?;
        ids.truncate(role.room);
        let sequence = self.sequence(role, &ids);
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

    fn unit_length(&self, vector: Vec<f32>) -> Result<Vec<f32>, Error> {
        let centred = |mut vector: Vec<f32>| {
            vector.iter_mut().zip(&self.centre).for_each(|(x, shared)| *x -= shared);
            unit_length(vector)
        };
        unit_length(vector)
            .and_then(centred)
            .ok_or_else(|| Error::corrupt(&self.folder, WEIGHTS, "it gives vectors of no length"))
    }
}

pub(crate) fn unit_length(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|x| *x /= length);
    length.is_normal().then_some(vector)
}
