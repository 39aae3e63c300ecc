//! A vault's files as they are, or as they would be after some changes. Notes are read when they
//! are first asked for. The checker works on a view, so a change is checked before it is written.

mod graph;
mod links;
pub mod places;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rutter_core::citation::Citation;
use rutter_core::decode::decode;
use rutter_core::note::Note;
use rutter_core::path;
use rutter_index::read_note;
use rutter_vault::settings::Role;
use rutter_vault::walk::LeftOut;
use rutter_vault::{Vault, disk};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::context::Context;
use crate::error::{Cause, Error};
use crate::reader::{Audience, Reader};
use crate::{kinds, state};

pub use graph::{Entity, Graph};
pub use links::Links;

/// A note's text, and what was parsed from it.
pub struct ParsedNote {
    pub note: Note,
    pub text: String,
}

impl ParsedNote {
    pub fn of(path: &str, text: String) -> Self {
        Self { note: Note::parse(path, &text), text }
    }

    pub fn citations(&self) -> Vec<Citation> {
        Citation::all_in(&self.note, &self.text)
    }

    /// Changes with any edit, so that a request can name the version that was shown.
    pub fn hash(&self) -> String {
        rutter_core::hash::short(self.text.as_bytes(), 16)
    }

    pub fn body(&self) -> &str {
        self.text.get(self.note.frontmatter.body_start..).unwrap_or_default()
    }
}

struct Slot {
    location: PathBuf,
    parsed: OnceLock<Result<ParsedNote, String>>,
}

/// One file's change.
#[derive(Clone)]
pub struct Pending {
    /// Its bytes when it was first changed.
    pub old: Option<Vec<u8>>,
    pub new: Content,
    /// The caller may not read it: it is another project's private note, whose links were mended.
    is_hidden: bool,
}

/// What a file is to hold.
#[derive(Clone)]
pub enum Content {
    Gone,
    Text(String),
    /// An attachment's, or those that an undo brings back.
    Bytes(Vec<u8>),
}

/// A vault's files with some changes laid over them. It lists and reads only the files that its
/// caller may read and its audience may be told of.
#[derive(Clone)]
pub struct View {
    pub vault: Vault,
    /// As it is on disk, if `vault` has the settings that the changes would give it.
    vault_on_disk: Option<Vault>,
    reader: Reader,
    audience: Option<Audience>,
    /// While this is set, neither `reader` nor `audience` hides anything.
    is_whole: bool,
    skipped: Vec<LeftOut>,
    notes: BTreeMap<String, Arc<Slot>>,
    attachments: BTreeSet<String>,
    changes: BTreeMap<String, Pending>,
    /// For each file that has moved, where it was.
    origins: BTreeMap<String, String>,
}

impl View {
    pub fn open(cx: &Context<'_>, vault: &Vault) -> Result<Self, Error> {
        Self::read(vault, cx.reader(vault), None, false)
    }

    fn read(
        vault: &Vault,
        reader: Reader,
        audience: Option<Audience>,
        is_whole: bool,
    ) -> Result<Self, Error> {
        let listing = vault.walk()?;
        let slots = listing.notes.into_iter().map(|file| {
            (file.path, Arc::new(Slot { location: file.location, parsed: OnceLock::new() }))
        });
        Ok(Self {
            vault: vault.clone(),
            vault_on_disk: None,
            reader,
            audience,
            is_whole,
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
        Self::read(self.vault_on_disk(), self.reader.clone(), self.audience.clone(), self.is_whole)
    }

    /// The same with no list of files, which costs nothing to make. Only a file's path finds it.
    pub fn unlisted(&self) -> Self {
        let (skipped, notes, attachments, changes, origins) = Default::default();
        let (vault, reader) = (self.vault_on_disk().clone(), self.reader.clone());
        let (audience, is_whole, vault_on_disk) = (self.audience.clone(), self.is_whole, None);
        Self {
            vault,
            vault_on_disk,
            reader,
            audience,
            is_whole,
            skipped,
            notes,
            attachments,
            changes,
            origins,
        }
    }

    /// This view without what `audience` may not be told of. Derived text is made from such a view.
    pub fn for_audience(self, audience: Audience) -> Self {
        self.preload();
        Self { audience: Some(audience), is_whole: false, ..self }
    }

    /// This view with every file, for checking and writing. Clippy has each use state its reason.
    pub fn whole(&self) -> Self {
        Self { is_whole: true, ..self.clone() }
    }

    /// Has `edit` work on every file, as mending links must. Clippy has each use state its reason.
    pub fn edit_whole<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        let was_whole = std::mem::replace(&mut self.is_whole, true);
        let result = edit(self);
        self.is_whole = was_whole;
        result
    }

    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Whether the file at `path` must not be shown or named, even if this view is whole.
    pub fn hides(&self, path: &str) -> bool {
        let (origin, vault) = (self.origin(path), &self.vault);
        let is_withheld = |audience: &Audience| {
            let is_record = origin.ends_with(".json") && vault.is_in(Role::Ops, origin);
            !is_record && !audience.admits(origin, || self.is_private(origin))
        };
        match self.changes.get(origin) {
            Some(Pending { old: None, is_hidden, .. }) => *is_hidden,
            Some(change) => change.is_hidden || self.audience.iter().any(is_withheld),
            None => !self.reader.may_read_file(origin) || self.audience.iter().any(is_withheld),
        }
    }

    /// `paths` as a list for a message, in which hidden ones are not named.
    pub fn names<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> String {
        let name = |path| if self.hides(path) { "a private file of another project" } else { path };
        paths.into_iter().map(name).collect::<Vec<_>>().join(", ")
    }

    fn shows(&self, path: &str) -> bool {
        self.is_whole || !self.hides(path)
    }

    /// The files and folders that the walk left out, each with the reason.
    pub fn skipped(&self) -> impl Iterator<Item = &LeftOut> {
        self.skipped.iter().filter(|left| self.shows(&left.path))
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
        self.notes.par_iter().for_each(|(path, slot)| {
            slot.read(path);
            self.shows(path);
        });
    }

    pub fn note_paths(&self) -> impl Iterator<Item = &str> {
        self.notes.keys().map(String::as_str).filter(|path| self.shows(path))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let attachments = self.attachments.iter().map(String::as_str);
        self.note_paths().chain(attachments.filter(|path| self.shows(path)))
    }

    /// `None` if there is no such note; else the note, or why it cannot be read.
    pub fn parsed(&self, path: &str) -> Option<&Result<ParsedNote, String>> {
        Some(self.notes.get(path).filter(|_| self.shows(path))?.read(path))
    }

    pub fn note(&self, path: &str) -> Option<&ParsedNote> {
        self.parsed(path)?.as_ref().ok()
    }

    /// The notes and folders that cannot be read. Symbolic links are skipped on purpose, and not listed.
    pub fn unread(&self) -> Vec<&str> {
        let skipped = self.skipped().map(|left| left.path.as_str());
        let skipped = skipped.filter(|path| !self.vault.root().join(path).is_symlink());
        self.note_paths().filter(|path| self.note(path).is_none()).chain(skipped).collect()
    }

    pub fn notes(&self) -> impl Iterator<Item = (&str, &ParsedNote)> {
        self.notes_where(|_| true)
    }

    /// Reads only the notes whose paths are `wanted`.
    pub fn notes_where(
        &self,
        wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = (&str, &ParsedNote)> {
        self.note_paths()
            .filter(move |path| wanted(path))
            .filter_map(|path| Some((path, self.note(path)?)))
    }

    /// The text of any file of the vault, listed or not.
    pub fn text(&self, path: &str) -> Option<String> {
        self.shows(path).then(|| self.any_text(path))?
    }

    fn any_text(&self, path: &str) -> Option<String> {
        match self.changes.get(path).map(|change| &change.new) {
            Some(Content::Gone) => None,
            Some(Content::Text(text)) => Some(text.clone()),
            Some(Content::Bytes(bytes)) => decode(bytes).ok(),
            None if let Some(slot) = self.notes.get(path) => {
                Some(slot.read(path).as_ref().ok()?.text.clone())
            }
            None => read_note(&self.vault.locate(path).ok()?).ok(),
        }
    }

    /// Hidden files count, so that no new file takes the place of one.
    pub fn exists(&self, path: &str) -> bool {
        match self.changes.get(path) {
            Some(change) => !matches!(change.new, Content::Gone),
            None => self.vault.locate(path).is_ok_and(|file| file.symlink_metadata().is_ok()),
        }
    }

    /// Whether `path` opens a file only because letter case is ignored, and that file is to go.
    pub fn is_vacated(&self, path: &str) -> bool {
        let mut gone = self.changes.iter().filter(|(_, it)| matches!(it.new, Content::Gone));
        !self.notes.contains_key(path)
            && self.exists(path)
            && gone.any(|(file, _)| path::are_twins(file, path))
            && !disk::is_spelt_so(&self.vault.root().join(path))
    }

    /// The files directly in `folder`, even if git ignores it.
    pub fn files_in(&self, folder: &str) -> Vec<String> {
        let on_disk = self.vault.locate(folder).map(|at| disk::list(&at)).unwrap_or_default();
        let files = on_disk.iter().filter(|file| file.is_file());
        let names = files.filter_map(|file| file.file_name()?.to_str());
        let pending = self.changes.keys().filter(|file| path::parent(file) == folder).cloned();
        let files: BTreeSet<String> =
            names.map(|name| format!("{folder}/{name}")).chain(pending).collect();
        files.into_iter().filter(|file| self.exists(file) && self.shows(file)).collect()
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
            Err(error) if error.cause == Cause::FormatNewer => Err(error),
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
            return Err(Cause::NotReplaced.error(message).hint("mend it, or move it away"));
        }
        self.change(path, Content::Text(text))
    }

    pub fn remove(&mut self, path: &str) -> Result<(), Error> {
        self.change(path, Content::Gone)
    }

    /// All at once, so that one file may take the place that another leaves.
    pub fn rename(&mut self, moves: &[(String, String)]) -> Result<(), Error> {
        let content = |(from, _): &(String, String)| match self.note(from) {
            Some(parsed) => Ok(Content::Text(parsed.text.clone())),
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
        // A file that an undo brings back is judged by what it held.
        let judged =
            old.as_ref().or(if let Content::Bytes(bytes) = &new { Some(bytes) } else { None });
        let is_hidden = self.vault.is_private(path)
            && judged.is_some_and(|bytes| !self.reader.may_read_text(path, decode(bytes).ok()));
        self.changes.insert(path.into(), Pending { old, new, is_hidden });
        let text = self.any_text(path).filter(|_| path::is_note(path) || path::is_rows(path));
        self.notes.remove(path);
        self.attachments.remove(path);
        if let Some(text) = text {
            let parsed = OnceLock::from(Ok(ParsedNote::of(path, text)));
            self.notes.insert(path.into(), Arc::new(Slot { location, parsed }));
        } else if self.exists(path) {
            self.attachments.insert(path.into());
        }
        Ok(())
    }

    /// Editors ignore our lock, and a change made from older text would undo their work.
    fn bytes_as_read(&self, path: &str, location: &Path) -> Result<Option<Vec<u8>>, Error> {
        let bytes = if self.is_vacated(path) { None } else { disk::read(location)? };
        match self.notes.get(path).and_then(|slot| slot.parsed.get()) {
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
            .filter(move |(path, change)| differs(change) && self.shows(path))
            .map(|(path, change)| (path.as_str(), change))
    }

    pub fn change_of(&self, path: &str) -> Option<&Pending> {
        self.changes.get(path).filter(|_| self.shows(path))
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
        let moves = self.origins.iter().filter(|(to, _)| self.shows(to));
        moves.map(|(to, from)| (to.as_str(), from.as_str()))
    }

    /// Whether `path` must not sync: by its folder, or because it says so.
    pub fn is_private(&self, path: &str) -> bool {
        let note = || self.notes.get(path)?.read(path).as_ref().ok().map(|parsed| &parsed.note);
        self.vault.is_private(path)
            || note().is_some_and(|note| kinds::asks_for_privacy(&note.folded_fields()))
    }

    /// Where the file at `path` is on disk.
    pub fn origin<'a>(&'a self, path: &'a str) -> &'a str {
        self.origins.get(path).map_or(path, String::as_str)
    }
}

impl Slot {
    fn read(&self, path: &str) -> &Result<ParsedNote, String> {
        self.parsed.get_or_init(|| Ok(ParsedNote::of(path, read_note(&self.location)?)))
    }
}

impl Pending {
    pub fn old_text(&self) -> Option<String> {
        decode(self.old.as_deref()?).ok()
    }
}
