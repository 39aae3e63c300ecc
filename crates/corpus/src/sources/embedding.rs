//! Fills the vector caches: a little during a search, the rest in one background process.

use std::path::PathBuf;
use std::time::Duration;

use foldhash::HashSet;
use rutter_context::{Context, Error};
use rutter_encoder::{AnyEmbedder, Model};
use rutter_index::{Entry, Passage};
use rutter_vault::disk::Lock;
use schemars::JsonSchema;
use serde::Serialize;

use super::Library;
use super::caches::Caches;
use super::folder::Refreshed;

/// Vectors are stored after each batch, so an interrupted run loses at most this many per thread.
const PASSAGES_PER_THREAD: usize = 32;

#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Coverage {
    pub embedded: usize,
    pub passages: usize,
}

impl Coverage {
    pub fn of<'a>(notes: impl Iterator<Item = (usize, &'a Entry)>, caches: &Caches<'_>) -> Self {
        let mut coverage = Self::default();
        for (shelf, entry) in notes.filter(|(shelf, entry)| caches.admits(*shelf, entry)) {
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
pub struct Embedding<'a> {
    library: &'a Library,
    model: Model,
    pub embedder: AnyEmbedder,
    /// By shelf.
    pub caches: Caches<'a>,
}

impl Library {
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

    pub fn is_embedding(&self, cx: &Context<'_>) -> bool {
        let background = cx
            .environment
            .cache_folder()
            .is_ok_and(|cache| Lock::is_held(&cache.join("background.lock")));
        background || Lock::is_held(&self.embedding_lock())
    }

    /// Gives whether some process is now at work.
    pub fn embed_in_background(&self, cx: &Context<'_>) -> bool {
        // In the same folder and with the same vault named, it opens the same library, or a larger one.
        let named = cx.environment.named_vault();
        let task =
            if self.shelves[0].is_archive() { "--background=archive" } else { "--background=all" };
        self.is_embedding(cx) || cx.environment.detach(named.as_deref(), &["index", task])
    }
}

impl<'a> Embedding<'a> {
    pub fn open(library: &'a Library, model: Model) -> Result<Self, Error> {
        Ok(Self {
            library,
            embedder: AnyEmbedder::open(&model)?,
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
        let notes = notes.filter(|(shelf, entry)| self.caches.admits(*shelf, entry));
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

/// Held by the user's one background embedder, whichever vault it works on.
pub(crate) fn background_lock(cx: &Context<'_>, patience: Duration) -> Result<Option<Lock>, Error> {
    Ok(Lock::acquire(&cx.environment.cache_folder()?.join("background.lock"), patience)?)
}
