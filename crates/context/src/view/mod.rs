//! A vault's files as they are, or as they would be after some changes. Notes are read when they
//! are first asked for. The checker works on a view, so a change is checked before it is written.

mod graph;
mod links;
pub mod places;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::OnceLock;

use rayon::prelude::*;
use rutter_core::citation::Citation;
use rutter_core::decode::{decode, encode_like};
use rutter_core::note::Note;
use rutter_core::plan::{Change, Plan};
use rutter_core::{hash, path};
use rutter_index::read_note;
use rutter_vault::walk::LeftOut;
use rutter_vault::{Vault, disk};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::error::Error;
use crate::{kinds, project, state};

pub use graph::{Entity, Graph};
pub use links::Links;

pub struct Reading {
    pub note: Note,
    pub text: String,
}

impl Reading {
    pub fn of(path: &str, text: String) -> Self {
        Self { note: Note::parse(path, &text), text }
    }

    pub fn citations(&self) -> Vec<Citation> {
        Citation::all_in(&self.note, &self.text)
    }

    pub fn body(&self) -> &str {
        self.text.get(self.note.frontmatter.body_start..).unwrap_or_default()
    }
}

struct Slot {
    location: PathBuf,
    reading: OnceLock<Result<Reading, String>>,
}

/// One file's change.
pub struct Pending {
    /// Its bytes when it was first changed.
    pub old: Option<Vec<u8>>,
    pub new: Content,
}

pub enum Content {
    Gone,
    Text(String),
    /// An attachment's, or those that an undo brings back.
    Bytes(Vec<u8>),
}

pub struct View {
    pub vault: Vault,
    /// As it is on disk, if `vault` has the settings that the changes would give it.
    vault_on_disk: Option<Vault>,
    pub skipped: Vec<LeftOut>,
    notes: BTreeMap<String, Slot>,
    attachments: BTreeSet<String>,
    changes: BTreeMap<String, Pending>,
    /// For each file that has moved, where it was.
    origins: BTreeMap<String, String>,
}

impl View {
    pub fn open(vault: &Vault) -> Result<Self, Error> {
        let listing = vault.walk()?;
        let slots = listing
            .notes
            .into_iter()
            .map(|file| (file.path, Slot { location: file.location, reading: OnceLock::new() }));
        Ok(Self {
            vault: vault.clone(),
            vault_on_disk: None,
            skipped: listing.skipped,
            notes: slots.collect(),
            attachments: listing.attachments.into_iter().collect(),
            changes: BTreeMap::new(),
            origins: BTreeMap::new(),
        })
    }

    pub fn vault_on_disk(&self) -> &Vault {
        self.vault_on_disk.as_ref().unwrap_or(&self.vault)
    }

    /// The vault without this view's changes.
    pub fn afresh(&self) -> Result<Self, Error> {
        Self::open(self.vault_on_disk())
    }

    /// From here on, roles are those of the changed `rutter.toml`.
    pub fn follow_settings(&mut self) -> Result<(), Error> {
        let name = rutter_vault::settings::FILE_NAME;
        if let Some(text) = self.text(name).filter(|_| self.changes.contains_key(name)) {
            let vault = self.vault.with_settings(&text)?;
            self.vault_on_disk.get_or_insert(std::mem::replace(&mut self.vault, vault));
        }
        Ok(())
    }

    /// Reads every note now, on all cores.
    pub fn preload(&self) {
        self.notes.par_iter().for_each(|(path, _)| {
            self.reading(path);
        });
    }

    pub fn note_paths(&self) -> impl Iterator<Item = &str> {
        self.notes.keys().map(String::as_str)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.note_paths().chain(self.attachments.iter().map(String::as_str))
    }

    /// `None` if there is no such note; else the note, or why it cannot be read.
    pub fn reading(&self, path: &str) -> Option<&Result<Reading, String>> {
        let slot = self.notes.get(path)?;
        Some(slot.reading.get_or_init(|| Ok(Reading::of(path, read_note(&slot.location)?))))
    }

    pub fn note(&self, path: &str) -> Option<&Reading> {
        self.reading(path)?.as_ref().ok()
    }

    /// The notes and folders that cannot be read. A symbolic link is never followed, so it is none.
    pub fn unread(&self) -> Vec<&str> {
        let skipped = self.skipped.iter().map(|left| left.path.as_str());
        let skipped = skipped.filter(|path| !self.vault.root().join(path).is_symlink());
        self.note_paths().filter(|path| self.note(path).is_none()).chain(skipped).collect()
    }

    pub fn notes(&self) -> impl Iterator<Item = (&str, &Reading)> {
        self.notes_where(|_| true)
    }

    /// Reads only the notes whose paths are `wanted`.
    pub fn notes_where(
        &self,
        wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = (&str, &Reading)> {
        self.note_paths()
            .filter(move |path| wanted(path))
            .filter_map(|path| Some((path, self.note(path)?)))
    }

    /// The text of any file of the vault, listed or not.
    pub fn text(&self, path: &str) -> Option<String> {
        match self.changes.get(path).map(|change| &change.new) {
            Some(Content::Gone) => None,
            Some(Content::Text(text)) => Some(text.clone()),
            Some(Content::Bytes(bytes)) => decode(bytes).ok(),
            None if self.notes.contains_key(path) => self.note(path).map(|note| note.text.clone()),
            None => read_note(&self.vault.locate(path).ok()?).ok(),
        }
    }

    pub fn exists(&self, path: &str) -> bool {
        match self.changes.get(path) {
            Some(change) => !matches!(change.new, Content::Gone),
            None => self.vault.locate(path).is_ok_and(|file| file.symlink_metadata().is_ok()),
        }
    }

    /// The files directly in `folder`, even if git ignores it.
    pub fn files_in(&self, folder: &str) -> Vec<String> {
        let on_disk = self.vault.locate(folder).map(|at| disk::list(&at)).unwrap_or_default();
        let names = on_disk
            .iter()
            .filter(|file| file.is_file())
            .filter_map(|file| file.file_name()?.to_str());
        let pending = self.changes.keys().filter(|file| path::parent(file) == folder).cloned();
        let files: BTreeSet<String> =
            names.map(|name| format!("{folder}/{name}")).chain(pending).collect();
        files.into_iter().filter(|file| self.exists(file)).collect()
    }

    /// The files among the records called `name`: those that sync, then the private ones.
    pub fn record_files(&self, name: &str) -> impl Iterator<Item = String> {
        [false, true]
            .into_iter()
            .flat_map(move |private| self.files_in(&places::records(&self.vault, name, private)))
    }

    /// One of rutter's own versioned JSON files.
    pub fn load<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, Error> {
        self.text(path).map(|text| state::parse(path.as_ref(), text.as_bytes())).transpose()
    }

    /// A damaged file is replaced, and one that a newer rutter wrote is not.
    pub fn store<T: Serialize>(&mut self, path: &str, content: &T) -> Result<(), Error> {
        match self.load::<IgnoredAny>(path) {
            Err(error) if error.code == "format-newer" => Err(error),
            _ => self.put(path, state::encode_readably(content)),
        }
    }

    /// Whether something is at `path` that is not text, or is too large to read.
    pub fn is_unreadable(&self, path: &str) -> bool {
        self.exists(path) && self.text(path).is_none()
    }

    /// Refuses to replace what it cannot read, which the new text cannot have been made from.
    pub fn put(&mut self, path: &str, text: String) -> Result<(), Error> {
        if self.is_unreadable(path) {
            let message = format!("{path} cannot be read as text, so it is not replaced");
            return Err(Error::refused("file-unreadable", message).hint("mend it, or move it away"));
        }
        self.change(path, Content::Text(text))
    }

    pub fn remove(&mut self, path: &str) -> Result<(), Error> {
        self.change(path, Content::Gone)
    }

    /// All at once, so that one file may take the place that another leaves.
    pub fn rename(&mut self, moves: &[(String, String)]) -> Result<(), Error> {
        let content = |(from, _): &(String, String)| match self.note(from) {
            Some(reading) => Ok(Content::Text(reading.text.clone())),
            None => Ok(Content::Bytes(disk::read(&self.vault.locate(from)?)?.unwrap_or_default())),
        };
        let contents: Vec<Content> = moves.iter().map(content).collect::<Result<_, Error>>()?;
        moves.iter().try_for_each(|(from, _)| self.remove(from))?;
        for ((from, to), content) in moves.iter().zip(contents) {
            self.mark_as_moved(from, to);
            self.change(to, content)?;
        }
        Ok(())
    }

    /// The file at `to` then keeps the encoding of the one at `from`, and its faults are not new.
    pub fn mark_as_moved(&mut self, from: &str, to: &str) {
        self.origins.insert(to.into(), from.into());
    }

    pub fn change(&mut self, path: &str, new: Content) -> Result<(), Error> {
        let location = self.vault.locate(path)?;
        let old = match self.changes.remove(path) {
            Some(earlier) => earlier.old,
            None => self.bytes_as_read(path, &location)?,
        };
        self.changes.insert(path.into(), Pending { old, new });
        let text = self.text(path).filter(|_| path::is_note(path) || path::is_rows(path));
        self.notes.remove(path);
        self.attachments.remove(path);
        if let Some(text) = text {
            let reading = OnceLock::from(Ok(Reading::of(path, text)));
            self.notes.insert(path.into(), Slot { location, reading });
        } else if self.exists(path) {
            self.attachments.insert(path.into());
        }
        Ok(())
    }

    /// Editors ignore our lock, and a change made from older text would undo their work.
    fn bytes_as_read(
        &self,
        path: &str,
        location: &std::path::Path,
    ) -> Result<Option<Vec<u8>>, Error> {
        let bytes = disk::read(location)?;
        match self.notes.get(path).and_then(|slot| slot.reading.get()) {
            Some(Ok(read))
                if bytes.as_deref().and_then(|b| decode(b).ok()).as_ref() != Some(&read.text) =>
            {
                let conflict = rutter_core::plan::Conflict::Changed;
                Err(rutter_vault::Error::Conflict { path: path.into(), conflict }.into())
            }
            _ => Ok(bytes),
        }
    }

    /// The files that differ from the disk.
    pub fn changes(&self) -> impl Iterator<Item = (&str, &Pending)> {
        let differs = |change: &Pending| match &change.new {
            Content::Gone => change.old.is_some(),
            Content::Text(text) => change.old_text().as_ref() != Some(text),
            Content::Bytes(bytes) => change.old.as_ref() != Some(bytes),
        };
        self.changes
            .iter()
            .filter(move |(_, change)| differs(change))
            .map(|(path, change)| (path.as_str(), change))
    }

    pub fn change_of(&self, path: &str) -> Option<&Pending> {
        self.changes.get(path)
    }

    /// Each new or edited note, with its text.
    pub fn pending_notes(&self) -> Vec<(String, String)> {
        self.changes()
            .filter(|(file, _)| path::is_markdown(file))
            .filter_map(|(file, _)| Some((file.to_owned(), self.text(file)?)))
            .collect()
    }

    /// Each file that has moved: where it is, and where it was.
    pub fn moves(&self) -> impl Iterator<Item = (&str, &str)> {
        self.origins.iter().map(|(to, from)| (to.as_str(), from.as_str()))
    }

    /// Whether `path` must not sync: by its folder, or because it says so.
    pub fn is_private(&self, path: &str) -> bool {
        self.vault.is_private(path)
            || self
                .note(path)
                .is_some_and(|reading| kinds::asks_for_privacy(&reading.note.folded_fields()))
    }

    /// Where the file at `path` is on disk.
    pub fn origin<'a>(&'a self, path: &'a str) -> &'a str {
        self.origins.get(path).map_or(path, String::as_str)
    }

    /// The changes as a plan. Each file keeps its encoding and line ends.
    pub fn plan(&self, actor: &str, reason: &str) -> Result<Plan, Error> {
        let mut plan = Plan::new(actor, reason);
        if self.changes().any(|(path, _)| self.vault.is_private(path)) {
            project::shield_private(&self.vault, &mut plan);
        }
        for (path, Pending { old, new }) in self.changes() {
            let model =
                self.changes.get(self.origin(path)).and_then(|change| change.old.as_deref());
            let bytes = match new {
                Content::Gone => None,
                Content::Bytes(bytes) => Some(bytes.clone()),
                Content::Text(text)
                    if model.is_some_and(|old| decode(old).is_ok_and(|old| old == *text)) =>
                {
                    model.map(Into::into)
                }
                Content::Text(text) => {
                    Some(encode_like(model.unwrap_or_default(), text).map_err(|error| {
                        Error::refused("encoding", format!("cannot write {path}: {error}"))
                    })?)
                }
            };
            match (old, bytes) {
                (Some(old), Some(bytes)) => {
                    plan.push(path, Change::Replace { expected: hash::sha256(old), bytes })
                }
                (Some(old), None) => plan.delete(path, old),
                (None, bytes) => {
                    plan.push(path, Change::Place { bytes: bytes.unwrap_or_default() })
                }
            }
        }
        Ok(plan)
    }
}

impl Pending {
    pub fn old_text(&self) -> Option<String> {
        decode(self.old.as_deref()?).ok()
    }
}
