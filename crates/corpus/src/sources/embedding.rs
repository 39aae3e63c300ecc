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

use super::SearchSources;
use super::caches::Caches;
use super::folder::{Refreshed, numbered};

/// Vectors are stored after each batch, so an interrupted run loses at most this many per thread.
const PASSAGES_PER_THREAD: usize = 32;

/// How many passages have a vector.
#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
pub struct Coverage {
    pub embedded: usize,
    pub passages: usize,
}

impl Coverage {
    pub fn of<'a>(notes: impl Iterator<Item = (usize, &'a Entry)>, caches: &Caches<'_>) -> Self {
        let mut coverage = Self::default();
        for (folder_id, entry) in
            notes.filter(|(folder_id, entry)| caches.admits(*folder_id, entry))
        {
            for key in entry.keys() {
                coverage.passages += 1;
                coverage.embedded +=
                    usize::from(caches.get(folder_id).is_some_and(|cache| cache.contains(key)));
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

/// An open model, and the vectors that it has made for the folders of a search.
pub struct Embedding<'a> {
    sources: &'a SearchSources,
    model: Model,
    pub embedder: AnyEmbedder,
    /// By folder.
    pub caches: Caches<'a>,
}

impl SearchSources {
    pub fn coverage(&self, folders: &[Refreshed], model: &Model) -> Coverage {
        Coverage::of(self.by_priority(folders).into_iter(), &self.caches(model))
    }

    /// Held by a `rutter index` that someone is waiting for.
    pub fn embedding_lock(&self) -> PathBuf {
        self.folders[0].index.folder().join("embed.lock")
    }

    /// Every note with its folder, curated ones first.
    pub fn by_priority<'a>(&self, folders: &'a [Refreshed]) -> Vec<(usize, &'a Entry)> {
        let mut notes: Vec<_> = numbered(folders, |fresh| fresh.snapshot.notes()).collect();
        notes.sort_by_cached_key(|(folder_id, entry)| {
            (!self.is_curated(*folder_id, &entry.path), *folder_id)
        });
        notes
    }

    pub fn is_embedding(&self, cx: &Context<'_>) -> bool {
        let background = background_lock_file(cx).is_ok_and(|file| Lock::is_held(&file));
        background || Lock::is_held(&self.embedding_lock())
    }

    /// Gives whether some process is now at work.
    pub fn embed_in_background(&self, cx: &Context<'_>) -> bool {
        // Started in the same folder and with the same vault named, it opens at least these folders.
        let named = cx.environment.named_vault();
        let task =
            if self.folders[0].is_archive() { "--background=archive" } else { "--background=all" };
        self.is_embedding(cx) || cx.environment.detach(named.as_deref(), &["index", task])
    }
}

impl<'a> Embedding<'a> {
    pub fn open(sources: &'a SearchSources, model: Model) -> Result<Self, Error> {
        let embedder = AnyEmbedder::open(&model)?;
        Ok(Self { sources, embedder, caches: sources.caches(&model), model })
    }

    /// Whether every passage has a vector.
    pub fn covers(&self, folders: &[Refreshed]) -> bool {
        self.caches.iter().zip(folders).all(|(cache, fresh)| cache.covers(&fresh.snapshot))
    }

    /// The passages of `notes` that have no vector, each once, read as they are needed.
    pub fn missing<'e>(
        &self,
        notes: impl Iterator<Item = (usize, &'e Entry)>,
    ) -> impl Iterator<Item = (usize, Passage)> {
        self.missing_among(notes.map(|note| (note, usize::MAX)))
    }

    /// The same, of only so many of each note's first passages.
    pub fn missing_among<'e>(
        &self,
        notes: impl Iterator<Item = ((usize, &'e Entry), usize)>,
    ) -> impl Iterator<Item = (usize, Passage)> {
        let lacks = |folder_id: usize, key: u64| key != 0 && !self.caches[folder_id].contains(key);
        let mut seen = HashSet::default();
        let notes = notes.filter(|((folder_id, entry), _)| self.caches.admits(*folder_id, entry));
        let incomplete = notes.filter(move |((folder_id, entry), most)| {
            entry.keys().take(*most).any(|key| lacks(*folder_id, key))
        });
        let passages = incomplete.flat_map(|((folder_id, entry), most)| {
            let passages = entry.passages().into_iter().filter(|passage| !passage.text.is_empty());
            passages.take(most).map(move |passage| (folder_id, passage))
        });
        passages.filter(move |(folder_id, passage)| {
            lacks(*folder_id, passage.key()) && seen.insert((*folder_id, passage.key()))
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
            let size = PASSAGES_PER_THREAD * rayon::current_num_threads();
            let batch: Vec<_> = passages.by_ref().take(size).collect();
            if batch.is_empty() {
                break;
            }
            let texts: Vec<&str> = batch.iter().map(|(_, passage)| passage.text.as_str()).collect();
            let vectors = self.embedder.embed_passages(&texts)?;
            let mut by_folder = vec![Vec::new(); self.caches.len()];
            for ((folder_id, passage), vector) in batch.iter().zip(vectors) {
                by_folder[*folder_id].push((passage.key(), vector));
            }
            self.caches.iter().zip(&by_folder).try_for_each(|(cache, new)| cache.append(new))?;
            done += batch.len();
        }
        Ok(())
    }

    /// Drops the vectors that no passage needs, and takes in those stored since opening. To be
    /// `thorough` is to read every vector, and drop the damaged ones too.
    pub fn settle(&mut self, folders: &[Refreshed], thorough: bool) -> Result<(), Error> {
        for (cache, fresh) in self.sources.caches(&self.model).iter().zip(folders) {
            // An index that is behind does not know all the passages.
            if fresh.behind == 0 && (thorough || cache.is_bloated(&fresh.snapshot)) {
                cache.tidy(&fresh.snapshot.notes().flat_map(Entry::keys).collect())?;
            }
        }
        self.caches = self.sources.caches(&self.model);
        Ok(())
    }
}

/// Held by the user's one background embedder, whichever vault it works on.
pub(crate) fn background_lock(cx: &Context<'_>, timeout: Duration) -> Result<Option<Lock>, Error> {
    Ok(Lock::acquire(&background_lock_file(cx)?, timeout)?)
}

fn background_lock_file(cx: &Context<'_>) -> Result<PathBuf, Error> {
    Ok(cx.environment.cache_folder()?.join("background.lock"))
}
