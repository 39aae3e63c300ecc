//! The encoder of BERT and MPNet: token sequences in, one pooled vector for each out.

mod attention;
mod classifier;
mod config;
mod int8;
mod linear;
mod pass;
mod product;
mod steps;
mod weights;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::cache::Derived;
use crate::model::{TOKENIZER, WEIGHTS};
use crate::safetensors::Tensors;
use crate::tokens::Sequence;
use crate::{Error, Model};
pub use classifier::Classifier;
pub use config::Config;
pub use int8::Kernel;
pub use linear::Products;
use pass::Buffers;
use weights::Weights;

/// Enough tokens to repay a trip through the weights, and few enough to stay in the cache.
const BATCH_TOKENS: usize = 192;

/// Raise this with any change to how weights are packed.
const PACKING_VERSION: u32 = 2;

/// How the states of a sequence's tokens become one vector.
#[derive(Clone, Copy, PartialEq)]
pub enum Pooling {
    Mean,
    /// The state of the first token, `[CLS]`.
    First,
}

/// An open BERT model.
pub struct Bert {
    folder: PathBuf,
    config: Config,
    tensors: Tensors,
    weights: Weights,
    kernel: Kernel,
    packed: Derived,
    /// Kept between batches, since fresh memory costs a page fault every 4 KB.
    spare_buffers: Mutex<Vec<Buffers>>,
}

impl Bert {
    /// Whether the folder's weights are those of a model that we can run.
    pub fn inspect(folder: &Path) -> Result<(), Error> {
        Weights::find(&Tensors::open(folder)?, &Config::read(folder)?).map(drop)
    }

    pub fn open(model: &Model) -> Result<Self, Error> {
        if let Some(endpoint) = model.endpoint() {
            let reason = "an endpoint serves it, and only for embedding".into();
            return Err(Error::Unsupported { model: endpoint.model.clone(), reason });
        }
        let folder = model.folder();
        let config = Config::read(folder)?;
        let tensors = Tensors::open(folder)?;
        let weights = Weights::find(&tensors, &config)?;
        let kernel = Kernel::choose()?;
        let (kind, source) = (format!("{}-{PACKING_VERSION}", kernel.name()), folder.join(WEIGHTS));
        let packed = match model.cache.get(&kind, &source) {
            Some(packed) if packed.bytes().len() == weights.packed_size => packed,
            _ => model.cache.put(&kind, &source, &weights.pack(kernel, &tensors))?,
        };
        Ok(Self {
            folder: folder.to_owned(),
            config,
            tensors,
            weights,
            kernel,
            packed,
            spare_buffers: Mutex::default(),
        })
    }

    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// What a token means before any context. The model must have it.
    pub fn word_vector(&self, id: u32) -> &[f32] {
        &self.tensors.get(&self.weights.words)[id as usize * self.width()..][..self.width()]
    }

    pub fn max_tokens(&self) -> usize {
        self.config.max_position_embeddings.saturating_sub(self.config.first_position())
    }

    /// Encodes one sequence on the calling thread, without starting a thread pool.
    pub fn encode_one(&self, sequence: Sequence, pooling: Pooling) -> Result<Vec<f32>, Error> {
        self.check(&sequence)?;
        Ok(self.encode_batch(&[sequence], pooling))
    }

    /// Encodes sequences in parallel, and returns their vectors end to end.
    pub fn encode_many(&self, sequences: &[Sequence], pooling: Pooling) -> Result<Vec<f32>, Error> {
        sequences.iter().try_for_each(|sequence| self.check(sequence))?;
        let tokens: usize = sequences.iter().map(Vec::len).sum();
        let batch_tokens = tokens.div_ceil(rayon::current_num_threads()).min(BATCH_TOKENS);
        let batches = batches(sequences, batch_tokens).into_par_iter().with_max_len(1);
        let pooled: Vec<_> = batches.map(|batch| self.encode_batch(batch, pooling)).collect();
        Ok(pooled.concat())
    }

    fn encode_batch(&self, batch: &[Sequence], pooling: Pooling) -> Vec<f32> {
        let spare = || self.spare_buffers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut buffers = spare().pop().unwrap_or_default();
        let pooled = pass::run(self, batch, pooling, &mut buffers);
        spare().push(buffers);
        pooled
    }

    /// Guards against a tokenizer that belongs to another model.
    fn check(&self, sequence: &Sequence) -> Result<(), Error> {
        let fits = sequence.iter().all(|token| {
            (token.id as usize) < self.config.vocab_size
                && (token.segment as usize) < self.config.type_vocab_size.max(1)
        });
        if !fits {
            return Err(Error::corrupt(&self.folder, TOKENIZER, "it has tokens the weights lack"));
        }
        Ok(())
    }
}

/// Cuts sequences into runs that each end on reaching `tokens`.
fn batches(mut sequences: &[Sequence], tokens: usize) -> Vec<&[Sequence]> {
    let mut batches = Vec::new();
    while !sequences.is_empty() {
        let mut total = 0;
        let last = sequences.iter().position(|sequence| {
            total += sequence.len();
            total >= tokens
        });
        let (batch, rest) = sequences.split_at(last.map_or(sequences.len(), |last| last + 1));
        batches.push(batch);
        sequences = rest;
    }
    batches
}
