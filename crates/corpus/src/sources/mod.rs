//! What one search draws on: a vault, its companion, collections, the repository's documents and the
//! archive, each folder with an index of its own.

mod caches;
mod documents;
mod embedding;
mod folder;
pub mod methodology;
mod models;
mod openings;
mod pdfs;
mod survey;

use std::path::PathBuf;
use std::time::Duration;

use rutter_context::{Cause, Context, Error, Reader};
use rutter_core::reference::Root;
use rutter_core::{hash, path};
use rutter_vault::settings::{Patterns, Role};
use rutter_vault::walk::Listing;
use rutter_vault::{Vault, settings};

pub(crate) use embedding::background_lock;
pub use embedding::{Coverage, Embedding};
pub use folder::{IndexWait, IndexedFolder, Refreshed, numbered};
pub use models::Models;
pub use openings::Openings;
pub use pdfs::PdfTexts;

/// The folders that one search covers.
pub struct SearchSources {
    pub vault: Vault,
    /// The vault's own folder first.
    pub folders: Vec<IndexedFolder>,
    pub collections: Vec<Collection>,
    /// Why a collection or the companion vault cannot be searched now.
    pub faults: Vec<String>,
    /// Knows which repositories are private.
    home: Reader,
}

/// A named set of files. One outside the vault has its own index; one inside labels the vault's notes.
pub struct Collection {
    pub name: String,
    pub description: Option<String>,
    pub folder: PathBuf,
    folder_id: usize,
    /// Where it starts within the indexed folder.
    prefix: String,
    include: Patterns,
    ignore: Patterns,
}

impl Collection {
    pub fn holds(&self, folder_id: usize, note: &str) -> bool {
        let below = note.strip_prefix(&self.prefix).unwrap_or(note).trim_start_matches('/');
        let included = self.include.is_empty() || self.include.matches(below);
        folder_id == self.folder_id
            && path::is_within(note, &self.prefix)
            && included
            && !self.ignore.matches(below)
    }
}

impl SearchSources {
    /// Unless a vault is named, the home vault and the project's are searched together.
    pub fn open(cx: &Context<'_>) -> Result<Self, Error> {
        let mut sources = Self::of(cx, cx.vault()?)?;
        let team = cx.project_vault_folder().filter(|_| cx.environment.named_vault().is_none());
        let companion = match team {
            Some(team) if team == sources.vault.root() => cx.home_vault_if_any(),
            Some(team) if team.starts_with(sources.vault.root()) => Ok(None),
            team => team.map(|team| Ok(Vault::open(&team)?)).transpose(),
        };
        sources.add_companion(cx, companion)?;
        Ok(sources)
    }

    /// The home vault, and the project's only if it is trusted.
    pub fn for_hooks(cx: &Context<'_>) -> Result<Self, Error> {
        let mut sources = Self::of(cx, cx.home_vault()?)?;
        sources.add_companion(cx, cx.trusted_project_vault())?;
        Ok(sources)
    }

    pub fn with_archive(mut self, cx: &Context<'_>) -> Result<Self, Error> {
        self.folders.extend(IndexedFolder::of_archive(cx)?);
        Ok(self)
    }

    /// Without the notes, so that searching sessions does not index whatever folder one is in.
    pub fn only_archive(mut self) -> Self {
        if self.folders.iter().any(IndexedFolder::is_archive) {
            self.folders.retain(IndexedFolder::is_archive);
            self.collections.clear();
        }
        self
    }

    fn add_companion(
        &mut self,
        cx: &Context<'_>,
        vault: Result<Option<Vault>, Error>,
    ) -> Result<(), Error> {
        match vault {
            Ok(Some(vault)) => {
                self.folders.push(IndexedFolder::of_vault(cx, vault.clone(), cx.root_of(&vault))?)
            }
            Ok(None) => {}
            Err(error) => self.faults.push(format!("a vault is left out: {error}")),
        }
        Ok(())
    }

    /// One vault and its collections.
    pub fn of(cx: &Context<'_>, vault: Vault) -> Result<Self, Error> {
        let own = IndexedFolder::of_vault(cx, vault.clone(), Root::ThisVault)?;
        let shared =
            vault.settings().map(|settings| settings.collections.clone()).unwrap_or_default();
        let mut listed: std::collections::BTreeMap<_, _> =
            shared.into_iter().map(|(name, one)| (name, (one, cx.is_trusted(&vault)))).collect();
        if let Some((_, known)) = cx.config.known(vault.root()) {
            listed.extend(
                known.collections.clone().into_iter().map(|(name, one)| (name, (one, true))),
            );
        }
        let mut sources = Self {
            vault,
            folders: vec![own],
            collections: Vec::new(),
            faults: Vec::new(),
            home: cx.home_reader(),
        };
        for (name, (collection, may_leave)) in listed {
            if let Err(fault) = sources.add(cx, &name, collection, may_leave) {
                sources.faults.push(format!("the collection `{name}` is left out: {fault}"));
            }
        }
        Ok(sources)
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
        let (folder_id, prefix) = match folder.strip_prefix(self.vault.root()) {
            Ok(inside) => {
                (0, inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
            }
            Err(_) if !may_leave => return Err(
                "its folder is outside the vault; `rutter trust` in the vault trusts its settings"
                    .into(),
            ),
            Err(_) => {
                let key = format!("{}-{}", self.vault.key(), hash::short(name.as_bytes(), 8));
                let index = folder::index_at(cx, &key).map_err(|error| error.message)?;
                let (root, folder) = (Root::Collection(name.into()), folder.clone());
                self.folders.push(IndexedFolder { root, folder, index, vault: None });
                (self.folders.len() - 1, String::new())
            }
        };
        let (name, description) = (name.into(), collection.description);
        let added = Collection { name, description, folder, folder_id, prefix, include, ignore };
        self.collections.push(added);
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
                |fault| Cause::VaultMissing.error(fault),
            )
        })
    }

    pub fn collection_of(&self, folder_id: usize, note: &str) -> Option<&Collection> {
        self.collections
            .iter()
            .filter(|collection| collection.holds(folder_id, note))
            .max_by_key(|collection| collection.prefix.len())
    }

    pub fn role_of(&self, folder_id: usize, note: &str) -> Option<Role> {
        self.folders[folder_id].vault.as_ref()?.role_of(note)
    }

    pub fn is_curated(&self, folder_id: usize, note: &str) -> bool {
        let indexed = &self.folders[folder_id];
        !indexed.is_archive()
            && !indexed.is_documents()
            && indexed.vault.as_ref().is_none_or(|vault| vault.is_curated(note))
    }

    pub fn list(&self, folder_id: usize) -> Result<Listing, Error> {
        let indexed = &self.folders[folder_id];
        let mut listing = indexed.list()?;
        if matches!(indexed.root, Root::Collection(_)) {
            for files in [&mut listing.notes, &mut listing.pdfs] {
                files.retain(|file| {
                    !file.location.starts_with(self.vault.root())
                        && self.collection_of(folder_id, &file.path).is_some()
                });
            }
        } else if indexed.is_documents() {
            self.keep_documents(&indexed.folder, &mut listing);
        }
        Ok(listing)
    }

    /// Brings each folder's index up to date.
    pub fn refresh(&self, cx: &Context<'_>, wait: IndexWait) -> Result<Vec<Refreshed>, Error> {
        let folders = self.folders.iter().enumerate();
        folders.map(|(number, indexed)| indexed.refresh(cx, wait, &|| self.list(number))).collect()
    }

    /// Throws away keyword indexes, so that they are rebuilt: all, or only the damaged ones.
    pub fn discard(&self, all: bool, timeout: Duration) -> Result<(), Error> {
        for indexed in &self.folders {
            let _lock = indexed.lock(timeout)?.ok_or(rutter_vault::Error::Busy)?;
            if all || !indexed.index.is_sound() {
                indexed.index.discard()?;
            }
            if all {
                PdfTexts::of(&indexed.index).keep_only(&[])?;
            }
        }
        Ok(())
    }
}
