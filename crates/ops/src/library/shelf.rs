//! One indexed folder: a vault, a collection or the archive.

use std::path::PathBuf;
use std::time::Duration;

use rutter_core::reference::Root;
use rutter_index::{Entry, File, Index, Snapshot};
use rutter_vault::Vault;
use rutter_vault::disk::{self, Lock};
use rutter_vault::walk::{self, Listing};

use crate::archive::Archive;
use crate::context::{Context, PATIENCE};
use crate::{Error, Unit};

/// In a hurry, changes are taken in only up to this size; about a tenth of a second's work.
const HURRIED_BYTES: u64 = 1 << 20;

pub(crate) struct Shelf {
    pub root: Root,
    pub folder: PathBuf,
    pub index: Index,
    /// If the folder is a vault.
    pub vault: Option<Vault>,
}

/// A shelf's index, as level with its folder as it could be made.
pub(crate) struct Refreshed {
    pub snapshot: Snapshot,
    pub changed: usize,
    /// Changes not taken in, because another process is indexing or there was no time.
    pub behind: usize,
    pub skipped: Vec<walk::LeftOut>,
}

/// How long the caller can wait for an index.
#[derive(Clone, Copy)]
pub(crate) enum Pace {
    /// As long as the work takes, and this long for another indexer.
    Patient(Duration),
    /// For no lock and no large update.
    Hurried,
}

impl Shelf {
    pub fn of_vault(cx: &Context<'_>, vault: Vault, root: Root) -> Result<Self, Error> {
        Ok(Self {
            root,
            folder: vault.root().into(),
            index: index_at(cx, &vault.key())?,
            vault: Some(vault),
        })
    }

    /// `None` until something has been archived.
    pub fn of_archive(cx: &Context<'_>) -> Result<Option<Self>, Error> {
        let Ok(folder) = dunce::canonicalize(Archive::of(cx)?.folder()) else { return Ok(None) };
        Ok(Some(Self { root: Root::Session, folder, index: index_at(cx, "archive")?, vault: None }))
    }

    pub fn is_archive(&self) -> bool {
        self.root == Root::Session
    }

    pub fn list(&self) -> Result<Listing, Error> {
        Ok(self.vault.as_ref().map_or_else(|| walk::walk(&self.folder), Vault::walk)?)
    }

    /// Takes in what changed among the files that `list` gives.
    pub fn refresh(
        &self,
        cx: &Context<'_>,
        pace: Pace,
        list: &(dyn Fn() -> Result<Listing, Error> + Sync),
    ) -> Result<Refreshed, Error> {
        let (listing, snapshot) = rayon::join(list, || self.index.snapshot());
        let Listing { notes, skipped, .. } = listing?;
        let files = files(notes);
        let snapshot = match snapshot {
            Some(snapshot) if snapshot.is_current(&files) => {
                return Ok(Refreshed { snapshot, changed: 0, behind: 0, skipped });
            }
            other => other.unwrap_or_default(),
        };
        let lock = match pace {
            Pace::Patient(patience) => self.lock(patience)?,
            Pace::Hurried if snapshot.bytes_to_read(&files) > HURRIED_BYTES => None,
            Pace::Hurried => self.lock(Duration::ZERO)?,
        };
        let Some(_lock) = lock else {
            return Ok(Refreshed {
                behind: snapshot.behind(&files),
                snapshot,
                changed: 0,
                skipped,
            });
        };
        // The folder may have changed again while the lock was awaited.
        let files = self::files(list()?.notes);
        let task = if self.is_archive() { "Indexing sessions" } else { "Indexing notes" };
        let (snapshot, changed) = self
            .index
            .update(&files, &|done, total| cx.environment.report(task, Unit::Items, done, total))?;
        Ok(Refreshed { snapshot, changed, behind: 0, skipped })
    }

    /// Leaves no trace of removed files: the keyword index only marks them as deleted, and the
    /// vector cache keeps some slack.
    pub fn purge(&self, cx: &Context<'_>) -> Result<(), Error> {
        if !self.index.folder().exists() {
            return Ok(());
        }
        let _lock = self.lock(PATIENCE)?.ok_or(rutter_vault::Error::Busy)?;
        self.index.discard()?;
        let report =
            |done, total| cx.environment.report("Rebuilding the index", Unit::Items, done, total);
        let (snapshot, _) = self.index.update(&files(self.list()?.notes), &report)?;
        Ok(self.index.keep_only_vectors(&snapshot.notes().flat_map(Entry::keys).collect())?)
    }

    /// The index holds the words of private notes, so its folder is the owner's alone.
    pub(super) fn lock(&self, patience: Duration) -> Result<Option<Lock>, Error> {
        disk::create_private_folder(self.index.folder())?;
        Ok(Lock::acquire(&self.index.folder().join("update.lock"), patience)?)
    }
}

pub(super) fn index_at(cx: &Context<'_>, key: &str) -> Result<Index, Error> {
    Ok(Index::at(cx.environment.cache_folder()?.join("index").join(key)))
}

pub(crate) fn files(notes: Vec<walk::NoteFile>) -> Vec<File> {
    let file =
        |walk::NoteFile { path, location, size, changed }| File { path, location, size, changed };
    notes.into_iter().map(file).collect()
}
