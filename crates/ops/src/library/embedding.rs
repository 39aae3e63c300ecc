//! Fills the vector caches: a little during a search, the rest in one background process.

use std::path::PathBuf;
use std::time::Duration;

use foldhash::HashSet;
use rutter_encoder::{Embedder, Model};
use rutter_index::{Entry, Passage, Vectors};
use rutter_vault::disk::Lock;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Library, Refreshed};
use crate::Error;
use crate::context::Context;

/// Vectors are stored after each batch, so an interrupted run loses at most this many per thread.
const PASSAGES_PER_THREAD: usize = 32;

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub(crate) struct Coverage {
    pub embedded: usize,
    pub passages: usize,
}

impl Coverage {
    pub fn of<'a>(notes: impl Iterator<Item = (usize, &'a Entry)>, caches: &[Vectors]) -> Self {
        let mut coverage = Self::default();
        for (shelf, entry) in notes {
            for key in entry.keys() {
                coverage.passages += 1;
                coverage.embedded +=
                    usize::from(caches.get(shelf).is_some_and(|cache| cache.contains(key)));
            }
        }
        coverage
    }

    pub fn missing(self) -> usize {
        self.passages - self.embedded
    }

    pub fn percent(self) -> usize {
        (self.embedded * 100).checked_div(self.passages).unwrap_or(100)
    }
}

/// An open model and the vectors that it has made for a library.
pub(crate) struct Embedding<'a> {
    library: &'a Library,
    model: Model,
    pub embedder: Embedder,
    /// By shelf.
    pub caches: Vec<Vectors>,
}

impl Library {
    pub fn caches(&self, model: &Model) -> Vec<Vectors> {
        self.shelves.iter().map(|shelf| shelf.index.vectors(model.id())).collect()
    }

    pub fn coverage(&self, shelves: &[Refreshed], model: &Model) -> Coverage {
        Coverage::of(self.by_priority(shelves).into_iter(), &self.caches(model))
    }

    /// Held by a `rutter index` that someone is waiting for.
    pub fn embedding_lock(&self) -> PathBuf {
        self.shelves[0].index.folder().join("embed.lock")
    }

    /// Every note with its shelf, curated ones first.
    pub fn by_priority<'a>(&self, shelves: &'a [Refreshed]) -> Vec<(usize, &'a Entry)> {
        let mut notes: Vec<_> = shelves
            .iter()
            .enumerate()
            .flat_map(|(shelf, fresh)| fresh.snapshot.notes().map(move |entry| (shelf, entry)))
            .collect();
        notes.sort_by_cached_key(|(shelf, entry)| (!self.is_curated(*shelf, &entry.path), *shelf));
        notes
    }
}

impl Context<'_> {
    /// Held by the user's one background embedder, whichever vault it works on.
    pub fn background_lock(&self, patience: Duration) -> Result<Option<Lock>, Error> {
        Ok(Lock::acquire(&self.environment.cache_folder()?.join("background.lock"), patience)?)
    }

    pub fn is_embedding(&self, library: &Library) -> bool {
        let background = self
            .environment
            .cache_folder()
            .is_ok_and(|cache| Lock::is_held(&cache.join("background.lock")));
        background || Lock::is_held(&library.embedding_lock())
    }

    /// Gives whether some process is now at work.
    pub fn embed_in_background(&self, library: &Library) -> bool {
        // In the same folder and with the same vault named, it opens the same library, or a larger one.
        let named = self.environment.named_vault();
        let task = if library.shelves[0].is_archive() {
            "--background=archive"
        } else {
            "--background=all"
        };
        self.is_embedding(library) || self.environment.detach(named.as_deref(), &["index", task])
    }
}

impl<'a> Embedding<'a> {
    pub fn open(library: &'a Library, model: Model) -> Result<Self, Error> {
        Ok(Self {
            library,
            embedder: Embedder::open(&model)?,
            caches: library.caches(&model),
            model,
        })
    }

    /// The passages of `notes` that have no vector, each once, read as they are needed.
    pub fn missing<'e>(
        &self,
        notes: impl Iterator<Item = (usize, &'e Entry)>,
    ) -> impl Iterator<Item = (usize, Passage)> {
        let lacks = |shelf: usize, key: u64| key != 0 && !self.caches[shelf].contains(key);
        let mut seen = HashSet::default();
        let incomplete =
            notes.filter(move |(shelf, entry)| entry.keys().any(|key| lacks(*shelf, key)));
        let passages = incomplete.flat_map(|(shelf, entry)| {
            entry.passages().into_iter().map(move |passage| (shelf, passage))
        });
        passages.filter(move |(shelf, passage)| {
            lacks(*shelf, passage.key()) && seen.insert((*shelf, passage.key()))
        })
    }

    /// Embeds and stores `passages` for as long as `carry_on`, told how many are done, agrees.
    pub fn store(
        &self,
        mut passages: impl Iterator<Item = (usize, Passage)>,
        mut carry_on: impl FnMut(usize) -> bool,
    ) -> Result<(), Error> {
        let mut done = 0;
        while carry_on(done) {
            let batch: Vec<_> = passages
                .by_ref()
                .take(PASSAGES_PER_THREAD * rayon::current_num_threads())
                .collect();
            if batch.is_empty() {
                break;
            }
            let vectors = self.embedder.embed_passages(
                &batch.iter().map(|(_, passage)| passage.text.as_str()).collect::<Vec<_>>(),
            )?;
            let mut by_shelf = vec![Vec::new(); self.caches.len()];
            for ((shelf, passage), vector) in batch.iter().zip(vectors) {
                by_shelf[*shelf].push((passage.key(), vector));
            }
            self.caches
                .iter()
                .zip(&by_shelf)
                .try_for_each(|(cache, vectors)| cache.append(vectors))?;
            done += batch.len();
        }
        Ok(())
    }

    /// Drops the vectors that no passage needs, and takes in those stored since opening. To be
    /// `thorough` is to read every vector, and drop the damaged ones too.
    pub fn settle(&mut self, shelves: &[Refreshed], thorough: bool) -> Result<(), Error> {
        for (cache, fresh) in self.library.caches(&self.model).iter().zip(shelves) {
            // An index that is behind does not know all the passages.
            if fresh.behind == 0 && (thorough || cache.is_bloated(&fresh.snapshot)) {
                cache.tidy(&fresh.snapshot.notes().flat_map(Entry::keys).collect())?;
            }
        }
        self.caches = self.library.caches(&self.model);
        Ok(())
    }
}
