//! A vault and its collections, each folder with an index of its own.

mod embedding;
mod models;

use std::path::PathBuf;
use std::time::Duration;

pub(crate) use embedding::{Coverage, Embedding};
use rutter_core::reference::Root;
use rutter_core::{hash, path};
use rutter_index::{File, Index, Snapshot};
use rutter_vault::Vault;
use rutter_vault::disk::{self, Lock};
use rutter_vault::settings::{self, Patterns};
use rutter_vault::walk::{self, Listing};

use crate::context::Context;
use crate::{Error, Unit};

pub(crate) struct Library {
    pub vault: Vault,
    /// The vault's own folder first.
    pub shelves: Vec<Shelf>,
    pub collections: Vec<Collection>,
    /// Why a collection cannot be searched now.
    pub faults: Vec<String>,
}

/// One indexed folder.
pub(crate) struct Shelf {
    pub root: Root,
    pub folder: PathBuf,
    pub index: Index,
}

/// A collection outside the vault has its own shelf; one inside is a label on the vault's notes.
pub(crate) struct Collection {
    pub name: String,
    pub description: Option<String>,
    pub folder: PathBuf,
    shelf: usize,
    /// Its folder, from its shelf's.
    prefix: String,
    include: Patterns,
    ignore: Patterns,
}

/// A shelf's index, as level with its folder as it could be made.
pub(crate) struct Refreshed {
    pub snapshot: Snapshot,
    pub changed: usize,
    /// Changes not taken in because another process is indexing.
    pub behind: usize,
    pub skipped: Vec<walk::LeftOut>,
}

impl Collection {
    pub fn holds(&self, shelf: usize, note: &str) -> bool {
        let below = note.strip_prefix(&self.prefix).unwrap_or(note).trim_start_matches('/');
        let included = self.include.is_empty() || self.include.matches(below);
        shelf == self.shelf
            && path::is_within(note, &self.prefix)
            && included
            && !self.ignore.matches(below)
    }
}

impl Library {
    pub fn open(cx: &Context<'_>) -> Result<Self, Error> {
        let vault = cx.vault()?;
        let indexes = cx.environment.cache_folder()?.join("index");
        let own = Shelf {
            root: Root::ThisVault,
            folder: vault.root().into(),
            index: Index::at(indexes.join(vault.key())),
        };
        let shared =
            vault.settings().map(|settings| settings.collections.clone()).unwrap_or_default();
        let mut listed: std::collections::BTreeMap<_, _> =
            shared.into_iter().map(|(name, one)| (name, (one, cx.is_trusted(&vault)))).collect();
        if let Some((_, known)) = cx.config.known(vault.root()) {
            listed.extend(
                known.collections.clone().into_iter().map(|(name, one)| (name, (one, true))),
            );
        }
        let mut library =
            Self { vault, shelves: vec![own], collections: Vec::new(), faults: Vec::new() };
        for (name, (collection, may_leave)) in listed {
            if let Err(fault) = library.add(cx, &name, collection, may_leave) {
                library.faults.push(format!("the collection `{name}` is left out: {fault}"));
            }
        }
        Ok(library)
    }

    fn add(
        &mut self,
        cx: &Context<'_>,
        name: &str,
        collection: settings::Collection,
        may_leave: bool,
    ) -> Result<(), String> {
        let given = if collection.folder.starts_with('~') {
            cx.environment.absolute(&collection.folder)
        } else {
            self.vault.root().join(&collection.folder)
        };
        let folder = dunce::canonicalize(&given).ok().filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| format!("its folder {} is missing", given.display()))?;
        let patterns = |globs| Patterns::new(globs).map_err(|error| error.to_string());
        let (include, ignore) = (patterns(&collection.include)?, patterns(&collection.ignore)?);
        let (shelf, prefix) = match folder.strip_prefix(self.vault.root()) {
            Ok(inside) => (0, inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")),
            Err(_) if !may_leave => return Err("its folder is outside the vault; `rutter init --yes` in the vault trusts its settings".into()),
            Err(_) => {
                let key = format!("{}-{}", self.vault.key(), hash::short(name.as_bytes(), 8));
                let index = Index::at(self.shelves[0].index.folder().with_file_name(key));
                self.shelves.push(Shelf { root: Root::Collection(name.into()), folder: folder.clone(), index });
                (self.shelves.len() - 1, String::new())
            }
        };
        self.collections.push(Collection {
            name: name.into(),
            description: collection.description,
            folder,
            shelf,
            prefix,
            include,
            ignore,
        });
        Ok(())
    }

    pub fn collection(&self, name: &str) -> Result<&Collection, Error> {
        self.collections.iter().find(|collection| collection.name == name).ok_or_else(|| {
            let fault = self.faults.iter().find(|fault| fault.contains(&format!("`{name}`")));
            let names: Vec<&str> =
                self.collections.iter().map(|collection| collection.name.as_str()).collect();
            let hint = if names.is_empty() {
                "add one with `rutter collection add`".into()
            } else {
                format!("there are: {}", names.join(", "))
            };
            fault.map_or_else(
                || Error::usage(format!("there is no collection `{name}`")).hint(hint),
                |fault| Error::failure("vault-missing", fault),
            )
        })
    }

    pub fn collection_of(&self, shelf: usize, note: &str) -> Option<&Collection> {
        self.collections
            .iter()
            .filter(|collection| collection.holds(shelf, note))
            .max_by_key(|collection| collection.prefix.len())
    }

    pub fn is_curated(&self, shelf: usize, note: &str) -> bool {
        shelf != 0 || self.vault.role_of(note).is_none_or(settings::Role::is_curated)
    }

    pub fn list(&self, shelf: usize) -> Result<Listing, Error> {
        if shelf == 0 {
            return Ok(self.vault.walk()?);
        }
        let mut listing = walk::walk(&self.shelves[shelf].folder)?;
        listing.notes.retain(|note| {
            !note.location.starts_with(self.vault.root())
                && self.collection_of(shelf, &note.path).is_some()
        });
        Ok(listing)
    }

    /// Takes in what changed on every shelf, waiting up to `patience` for another indexer.
    pub fn refresh(&self, cx: &Context<'_>, patience: Duration) -> Result<Vec<Refreshed>, Error> {
        (0..self.shelves.len()).map(|shelf| self.refresh_shelf(cx, shelf, patience)).collect()
    }

    fn refresh_shelf(
        &self,
        cx: &Context<'_>,
        shelf: usize,
        patience: Duration,
    ) -> Result<Refreshed, Error> {
        let index = &self.shelves[shelf].index;
        let (listing, snapshot) = rayon::join(|| self.list(shelf), || index.snapshot());
        let Listing { notes, skipped, .. } = listing?;
        let files = files(notes);
        let snapshot = match snapshot {
            Some(snapshot) if snapshot.is_current(&files) => {
                return Ok(Refreshed { snapshot, changed: 0, behind: 0, skipped });
            }
            other => other.unwrap_or_default(),
        };
        let Some(_lock) = self.shelves[shelf].lock(patience)? else {
            return Ok(Refreshed {
                behind: snapshot.behind(&files),
                snapshot,
                changed: 0,
                skipped,
            });
        };
        // The folder may have changed again while the lock was awaited.
        let files = self::files(self.list(shelf)?.notes);
        let (snapshot, changed) = index.update(&files, &|done, total| {
            cx.environment.report("Indexing notes", Unit::Items, done, total)
        })?;
        Ok(Refreshed { snapshot, changed, behind: 0, skipped })
    }

    /// Throws away keyword indexes, so that they are rebuilt: all, or only the damaged ones.
    pub fn discard(&self, all: bool, patience: Duration) -> Result<(), Error> {
        for shelf in &self.shelves {
            let _lock = shelf.lock(patience)?.ok_or(rutter_vault::Error::Busy)?;
            if all || !shelf.index.is_sound() {
                shelf.index.discard()?;
            }
        }
        Ok(())
    }
}

impl Shelf {
    /// The index holds the words of private notes, so its folder is the owner's alone.
    fn lock(&self, patience: Duration) -> Result<Option<Lock>, Error> {
        disk::create_private_folder(self.index.folder())?;
        Ok(Lock::acquire(&self.index.folder().join("update.lock"), patience)?)
    }
}

pub(crate) fn files(notes: Vec<walk::NoteFile>) -> Vec<File> {
    notes
        .into_iter()
        .map(|walk::NoteFile { path, location, size, changed }| File {
            path,
            location,
            size,
            changed,
        })
        .collect()
}
