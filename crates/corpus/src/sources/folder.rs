//! One indexed folder: a vault, a collection, a repository's documents or the archive.

use std::mem::take;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use rutter_context::{Context, Error, Reader, TIMEOUT, Unit};
use rutter_core::reference::Root;
use rutter_index::search::Corpus;
use rutter_index::{Entry, File, Index, Snapshot};
use rutter_sessions::Archive;
use rutter_vault::disk::Lock;
use rutter_vault::settings::Role;
use rutter_vault::walk::Listing;
use rutter_vault::{Vault, disk, walk};

use super::openings::Openings;
use super::pdfs::{PdfTexts, Reading};
use super::survey::{Survey, Walked};

/// In a hurry, changes are taken in only up to this size; about a tenth of a second's work.
const HURRIED_BYTES: u64 = 1 << 20;

const BRIEF_WAIT: Duration = Duration::from_millis(5);

/// A folder that can be searched, with its index.
pub struct IndexedFolder {
    pub root: Root,
    pub folder: PathBuf,
    pub index: Index,
    /// If the folder is a vault.
    pub vault: Option<Vault>,
}

/// A folder's index, as level with its folder as it could be made. It gives only the entries that
/// the caller may read.
pub struct Refreshed {
    pub(crate) snapshot: Snapshot,
    reader: Reader,
    is_archive: bool,
    location: PathBuf,
    /// Set if the folder is no vault, and so may hold the files of one.
    folder: Option<PathBuf>,
    pub changed: usize,
    /// Changes not taken in, because another process is indexing or there was no time.
    pub behind: usize,
    skipped: Vec<walk::LeftOut>,
    pdfs: Reading,
    /// Why the changes were taken in only in memory.
    unsaved: Option<String>,
}

impl Refreshed {
    pub(crate) fn of(cx: &Context<'_>, indexed: &IndexedFolder, snapshot: Snapshot) -> Self {
        let vault = indexed.vault.as_ref();
        Self {
            snapshot,
            reader: vault.map_or_else(|| cx.home_reader(), |vault| cx.reader(vault)),
            is_archive: indexed.is_archive(),
            folder: indexed.vault.is_none().then(|| indexed.folder.clone()),
            location: indexed.folder.clone(),
            pdfs: Reading::default(),
            changed: 0,
            behind: 0,
            skipped: Vec::new(),
            unsaved: None,
        }
    }

    fn shows(&self, entry: &Entry) -> bool {
        match &self.folder {
            _ if entry.is_pdf() && !self.reader.may_open_pdf(&self.location.join(&entry.path)) => {
                false
            }
            _ if self.is_archive => self.reader.may_read_session(&entry.traits),
            Some(folder) => self.reader.may_read_at(&folder.join(&entry.path)),
            None => self.reader.may_read(&entry.path, &entry.traits),
        }
    }

    /// What a ranking runs over: the entries of `all` that are `wanted`, each with its folder's number.
    pub fn corpus(all: &[Self], wanted: impl Fn(usize, &Entry) -> bool) -> Corpus<'_> {
        let snapshots = all.iter().map(|one| &one.snapshot).collect();
        Corpus::new(snapshots, |number, entry| wanted(number, entry) && all[number].shows(entry))
    }

    pub fn notes(&self) -> impl Iterator<Item = &Entry> {
        self.snapshot.notes().filter(|entry| self.shows(entry))
    }

    /// The notes that have citations.
    pub fn citing(&self) -> impl Iterator<Item = &Entry> {
        self.snapshot.citing().filter(|entry| self.shows(entry))
    }

    /// The notes that have a `paths` field.
    pub fn with_paths(&self) -> impl Iterator<Item = &Entry> {
        self.snapshot.with_paths().filter(|entry| self.shows(entry))
    }

    pub fn successor(&self, entry: &Entry) -> Option<&Entry> {
        self.snapshot.successor(entry).filter(|entry| self.shows(entry))
    }

    /// The files that are not indexed, each with the reason.
    pub(crate) fn skipped(&self) -> impl Iterator<Item = (&str, &str)> {
        let unlisted = self.skipped.iter().map(|left| (left.path.as_str(), left.reason.as_str()));
        let is_new = |(path, _): &(&str, &str)| self.snapshot.skipped().all(|it| it.0 != *path);
        let all = unlisted.chain(self.snapshot.skipped()).chain(self.pdf_faults().filter(is_new));
        all.filter(|(path, _)| self.folder.is_some() || self.reader.may_read_file(path))
    }

    fn may_name_pdf(&self, path: &str) -> bool {
        let location = self.location.join(path);
        self.reader.may_read_at(&location) && self.reader.may_open_pdf(&location)
    }

    /// The PDFs that were read just now and gave less than all their text, each with the reason.
    pub fn pdf_faults(&self) -> impl Iterator<Item = (&str, &str)> {
        let faults = self.pdfs.faults.iter().map(|left| (left.path.as_str(), left.reason.as_str()));
        faults.filter(|(path, _)| self.may_name_pdf(path))
    }

    /// The PDFs that are known to give no text, each with the reason.
    pub fn unreadable_pdfs(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_named = |path| rutter_core::path::is_pdf(path) && self.may_name_pdf(path);
        self.snapshot.skipped().filter(move |(path, _)| is_named(*path))
    }

    /// How many PDFs there was no time to read.
    pub fn waiting_pdfs(&self) -> usize {
        self.pdfs.waiting.iter().filter(|path| self.may_name_pdf(path)).count()
    }

    /// Whether the text of a PDF has gone from the cache, so that it could not be quoted.
    pub fn has_lost_text(&self) -> bool {
        self.snapshot.has_lost_text()
    }

    /// What a reply says if the index could not be written.
    pub fn shortfall(&self) -> Option<String> {
        let why = self.unsaved.as_ref()?;
        Some(format!(
            "the index cannot be saved, so each search reads the changed notes again: {why}"
        ))
    }
}

/// How long the caller can wait for an index.
#[derive(Clone, Copy)]
pub enum IndexWait {
    /// As long as the work takes, and this long for another indexer.
    Patient(Duration),
    /// For no lock and no large update.
    Hurried,
    /// As long as it takes, with a walk of every folder. The index must be written.
    Exhaustive,
}

impl IndexedFolder {
    pub fn of_vault(cx: &Context<'_>, vault: Vault, root: Root) -> Result<Self, Error> {
        let index = index_at(cx, &vault.key())?;
        Ok(Self { root, folder: vault.root().into(), index, vault: Some(vault) })
    }

    /// `None` until something has been archived.
    pub fn of_archive(cx: &Context<'_>) -> Result<Option<Self>, Error> {
        let Ok(folder) = dunce::canonicalize(Archive::of(cx)?.folder()) else { return Ok(None) };
        Ok(Some(Self { root: Root::Session, folder, index: index_at(cx, "archive")?, vault: None }))
    }

    pub fn is_archive(&self) -> bool {
        self.root == Root::Session
    }

    pub fn is_documents(&self) -> bool {
        matches!(self.root, Root::Repo(_))
    }

    pub fn list(&self) -> Result<Listing, Error> {
        Ok(self.vault.as_ref().map_or_else(|| walk::walk(&self.folder), Vault::walk)?)
    }

    /// What the index is to hold of `listing`: its notes, and the PDFs that have been read.
    pub fn files(&self, listing: Listing) -> Vec<File> {
        let file = |walk::NoteFile { path, location, size, changed }| File {
            path,
            location,
            size,
            changed,
            extract: None,
        };
        let pdfs = PdfTexts::of(&self.index).files(&listing.pdfs);
        listing.notes.into_iter().map(file).chain(pdfs).collect()
    }

    /// Takes in what changed among the files that `list` gives.
    pub fn refresh(
        &self,
        cx: &Context<'_>,
        wait: IndexWait,
        list: &(dyn Fn() -> Result<Listing, Error> + Sync),
    ) -> Result<Refreshed, Error> {
        if let Some(unchanged) = self.surveyed(cx, wait) {
            return Ok(unchanged);
        }
        if let Some(snapshot) =
            matches!(wait, IndexWait::Hurried).then(|| self.for_hook()).flatten()
        {
            return Ok(Refreshed::of(cx, self, snapshot));
        }
        let started = SystemTime::now();
        let (listing, snapshot) = rayon::join(list, || self.index.snapshot());
        let mut listing = listing?;
        let texts = PdfTexts::of(&self.index);
        // A cache that cannot be written keeps them, and the index no longer names them.
        let _ = texts.keep_only(&listing.pdfs);
        let pdfs = match wait {
            IndexWait::Hurried => Reading::default(),
            wait => texts.read(cx, &listing.pdfs, matches!(wait, IndexWait::Exhaustive)),
        };
        let (skipped, deciders) = (take(&mut listing.skipped), take(&mut listing.deciders));
        let listed = listing.notes.len() + listing.pdfs.len();
        let files = self.files(listing);
        let survey = |snapshot: &Snapshot| {
            // A survey would hide the PDFs that are still to be read.
            if files.len() == listed && self.may_be_surveyed() {
                let walk = Walked {
                    folder: &self.folder,
                    layout: self.layout(),
                    deciders,
                    skipped: &skipped,
                    started,
                };
                Survey::record(self.index.folder(), walk, snapshot);
            }
        };
        let snapshot = match snapshot {
            Some(snapshot) if snapshot.is_current(&files) => {
                survey(&snapshot);
                return Ok(Refreshed { skipped, pdfs, ..Refreshed::of(cx, self, snapshot) });
            }
            other => other.unwrap_or_default(),
        };
        let in_memory = |error: Error| {
            let (snapshot, changed) = snapshot.updated_in_memory(&files)?;
            let unsaved = Some(error.message);
            Ok::<_, Error>(Refreshed { changed, unsaved, ..Refreshed::of(cx, self, snapshot) })
        };
        let refreshed = match self.update(cx, wait, (&snapshot, &files), list) {
            Ok(Some((snapshot, changed))) => {
                survey(&snapshot);
                Refreshed { changed, ..Refreshed::of(cx, self, snapshot) }
            }
            Ok(None) => {
                Refreshed { behind: snapshot.behind(&files), ..Refreshed::of(cx, self, snapshot) }
            }
            Err(error) if matches!(wait, IndexWait::Exhaustive) => return Err(error),
            // The disk may be full, or the cache read-only, as in an agent's sandbox.
            Err(error) => in_memory(error)?,
        };
        Ok(Refreshed { skipped, pdfs, ..refreshed })
    }

    /// The new snapshot and the number of changes, unless `wait` leaves no time for them.
    fn update(
        &self,
        cx: &Context<'_>,
        wait: IndexWait,
        (snapshot, files): (&Snapshot, &[File]),
        list: &dyn Fn() -> Result<Listing, Error>,
    ) -> Result<Option<(Snapshot, usize)>, Error> {
        let waiting_since = SystemTime::now();
        let lock = match wait {
            IndexWait::Patient(timeout) => self.lock(timeout)?,
            IndexWait::Exhaustive => self.lock(Duration::MAX)?,
            IndexWait::Hurried if snapshot.bytes_to_read(files) > HURRIED_BYTES => None,
            IndexWait::Hurried => self.lock(Duration::ZERO)?,
        };
        let Some(_lock) = lock else { return Ok(None) };
        // Another process may have indexed a later state of the folder while the lock was awaited.
        let is_last = self.index.is_at(snapshot);
        let is_overtaken = !is_last && self.index.exists()
            || waiting_since.elapsed().is_ok_and(|waited| waited > BRIEF_WAIT);
        let later = is_overtaken.then(list).transpose()?.map(|listing| self.files(listing));
        let task = if self.is_archive() { "Indexing sessions" } else { "Indexing notes" };
        let report = |done, total| cx.environment.report(task, Unit::Items, done, total);
        Ok(Some(match later {
            None if is_last => self.index.update_from(Some(snapshot), files, &report)?,
            later => self.index.update(later.as_deref().unwrap_or(files), &report)?,
        }))
    }

    /// The index as it was last written, if that will do for a hook. A hook has no time to walk a
    /// large repository, and skips session records and PDFs; a document that has changed is just not quoted.
    fn for_hook(&self) -> Option<Snapshot> {
        if self.is_documents() {
            return self.index.snapshot();
        }
        let vault = self.vault.as_ref()?;
        let (listing, snapshot) =
            rayon::join(|| vault.walk_without_records(), || self.index.snapshot());
        let files = self.files(Listing { pdfs: Vec::new(), ..listing.ok()? });
        let records = vault.record_folders();
        let is_unlisted = |path: &str| is_in(&records, path) || rutter_core::path::is_pdf(path);
        snapshot.filter(|snapshot| snapshot.is_current_apart_from(&files, is_unlisted))
    }

    fn layout(&self) -> Vec<String> {
        let of_vault = |vault: &Vault| {
            let folders = Role::ALL.map(|role| vault.folder(role).to_owned());
            folders.into_iter().chain([vault.settings().is_some().to_string()]).collect()
        };
        self.vault.as_ref().map(of_vault).unwrap_or_default()
    }

    /// What a collection holds depends on settings that a survey does not see.
    fn may_be_surveyed(&self) -> bool {
        !matches!(self.root, Root::Collection(_) | Root::Repo(_))
    }

    /// The index of a folder that shows no sign of a change.
    fn surveyed(&self, cx: &Context<'_>, wait: IndexWait) -> Option<Refreshed> {
        let may_be_brief = !matches!(wait, IndexWait::Exhaustive) && self.may_be_surveyed();
        let survey = may_be_brief
            .then(|| Survey::load(self.index.folder(), &self.folder, &self.layout()))??;
        let hurried = self.vault.as_ref().filter(|_| matches!(wait, IndexWait::Hurried));
        let unwatched = hurried.map(Vault::record_folders).unwrap_or_default();
        let unedited = || {
            let snapshot = self.index.snapshot().filter(|snapshot| survey.is_of(snapshot))?;
            let is_unedited = survey.finds_no_edit(&snapshot, |path| !is_in(&unwatched, path))
                && (hurried.is_some() || !snapshot.has_lost_text());
            is_unedited.then_some(snapshot)
        };
        let (snapshot, has_same_files) =
            rayon::join(unedited, || survey.has_same_files(&unwatched));
        snapshot.filter(|_| has_same_files).map(|snapshot| Refreshed::of(cx, self, snapshot))
    }

    /// Leaves no trace of removed files: the keyword index only marks them as deleted, and the
    /// vector cache keeps some slack.
    pub fn purge(&self, cx: &Context<'_>) -> Result<(), Error> {
        Openings::of(cx)?.clear()?;
        if !self.index.folder().exists() {
            return Ok(());
        }
        let _lock = self.lock(TIMEOUT)?.ok_or(rutter_vault::Error::Busy)?;
        self.index.discard()?;
        Survey::remove(self.index.folder())?;
        let report =
            |done, total| cx.environment.report("Rebuilding the index", Unit::Items, done, total);
        let listing = self.list()?;
        PdfTexts::of(&self.index).keep_only(&listing.pdfs)?;
        let (snapshot, _) = self.index.update(&self.files(listing), &report)?;
        Ok(self.index.keep_only_vectors(&snapshot.notes().flat_map(Entry::keys).collect())?)
    }

    /// The index holds the words of private notes, so its folder is the owner's alone.
    pub(super) fn lock(&self, timeout: Duration) -> Result<Option<Lock>, Error> {
        disk::create_private_folder(self.index.folder())?;
        Ok(Lock::acquire(&self.index.folder().join("update.lock"), timeout)?)
    }
}

/// The `items` of each of `folders`, each with the number of its folder.
pub fn numbered<'a, F, I: Iterator>(
    folders: &'a [F],
    items: impl Fn(&'a F) -> I,
) -> impl Iterator<Item = (usize, I::Item)> {
    folders.iter().enumerate().flat_map(move |(id, one)| items(one).map(move |item| (id, item)))
}

fn is_in(folders: &[String], path: &str) -> bool {
    folders.iter().any(|folder| rutter_core::path::is_within(path, folder))
}

pub(super) fn index_at(cx: &Context<'_>, key: &str) -> Result<Index, Error> {
    Ok(Index::at(cx.environment.cache_folder()?.join("index").join(key)))
}
