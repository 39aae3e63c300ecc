//! The search index of a folder of notes or of a history, and ranking across several. This crate
//! never writes a note, and never knows who may see one: callers filter the corpus.
#![expect(clippy::disallowed_methods, reason = "this crate owns its folders in the cache")]

mod catalog;
mod checked;
mod dialogue;
mod entry;
mod extract;
pub mod graph;
pub mod history;
mod language;
mod lexical;
mod outline;
pub mod search;
mod sketches;
mod span;
mod start;
mod terms;
mod update;
mod vectors;
mod vocabulary;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub use entry::{Details, Entry, is_settled};
pub use extract::Extract;
pub use outline::{Passage, without_markup};
pub use terms::Analyzer;
pub use update::Progress;
pub use vectors::{Quantised, Vectors};

/// Larger files are skipped, with that reason.
pub const MAX_NOTE_BYTES: u64 = 32 << 20;

/// Why an index could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write the index in {}: {source}", folder.display())]
    Io { folder: PathBuf, source: std::io::Error },
    #[error("the keyword index failed: {0}")]
    Lexical(#[from] tantivy::TantivyError),
    #[error("the index is damaged")]
    Damaged,
}

impl Error {
    fn io(folder: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { folder: folder.into(), source }
    }
}

/// A note as a walk of its folder found it.
#[derive(Debug, Clone)]
pub struct File {
    pub path: String,
    pub location: PathBuf,
    pub size: u64,
    pub changed: SystemTime,
    /// For a PDF: the [`Extract`] that is indexed in its place.
    pub extract: Option<PathBuf>,
}

impl File {
    /// Where its text is.
    fn source(&self) -> &Path {
        self.extract.as_ref().unwrap_or(&self.location)
    }

    fn read(&self) -> Result<String, String> {
        self.extract.as_deref().map_or_else(|| read_note(&self.location), Extract::text_in)
    }
}

/// Where one folder's index is kept. Any number of processes may read it; the caller lets one at
/// a time [`update`](Index::update) it.
#[derive(Debug, Clone)]
pub struct Index {
    folder: PathBuf,
}

/// One commit of an index. Later commits do not disturb it.
#[derive(Default)]
pub struct Snapshot {
    name: String,
    entries: Vec<Entry>,
    segments: Vec<lexical::Segment>,
}

impl Index {
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The last commit, or `None` if there is none that can be read.
    pub fn snapshot(&self) -> Option<Snapshot> {
        // A writer may delete this commit's files meanwhile; a retry finds the newer commit.
        (0..3).find_map(|_| {
            let commit = lexical::Commit::open(&self.lexical_folder())?;
            let entries = catalog::load(&self.folder, commit.payload()?)?;
            let segments = commit.segments(&entries)?;
            Some(Snapshot { name: commit.payload()?.into(), segments, entries })
        })
    }

    /// Whether `snapshot` is of the last commit.
    pub fn is_at(&self, snapshot: &Snapshot) -> bool {
        lexical::Commit::open(&self.lexical_folder())
            .is_some_and(|commit| commit.payload() == Some(&snapshot.name))
    }

    /// Whether there is a commit that can be opened.
    pub fn exists(&self) -> bool {
        lexical::Commit::open(&self.lexical_folder()).is_some()
    }

    /// Whether every file of the last commit matches its checksum.
    pub fn is_sound(&self) -> bool {
        lexical::Commit::open(&self.lexical_folder()).is_some_and(|commit| commit.is_sound())
    }

    /// Forgets the keyword index, so that the next update starts afresh. Vectors stay.
    pub fn discard(&self) -> Result<(), Error> {
        remove_folder(&self.lexical_folder())
    }

    /// The cached vectors that the model `model_id` made.
    pub fn vectors(&self, model_id: &str) -> Vectors {
        Vectors::open(&self.folder, model_id)
    }

    /// Drops every model's vectors but those of the passages `live`.
    pub fn keep_only_vectors(&self, live: &foldhash::HashSet<u64>) -> Result<(), Error> {
        let names = names_in(&self.folder, "vectors-");
        let mut models = names.iter().filter_map(|name| name.strip_prefix("vectors-"));
        models.try_for_each(|model| self.vectors(model).keep_only(live, 0))
    }

    fn lexical_folder(&self) -> PathBuf {
        self.folder.join("lexical")
    }
}

impl Snapshot {
    /// A checksum of the catalog, so snapshots with different contents have different names.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The notes that could be read, sorted by path.
    pub fn notes(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !entry.summary.is_unreadable)
    }

    /// The notes that cite something.
    pub fn citing(&self) -> impl Iterator<Item = &Entry> {
        self.notes().filter(|entry| entry.summary.cites)
    }

    /// The notes that say, under `paths`, which code they are for.
    pub fn with_paths(&self) -> impl Iterator<Item = &Entry> {
        self.notes().filter(|entry| entry.summary.has_paths)
    }

    /// Whether the text of a PDF has gone from the cache.
    pub fn has_lost_text(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_pdf() && !Path::new(&entry.location).exists())
    }

    /// The path of each file that could not be read, with the reason.
    pub fn skipped(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries
            .iter()
            .filter(|entry| entry.summary.is_unreadable)
            .filter_map(|entry| Some((entry.path.as_str(), entry.problem.as_deref()?)))
    }

    /// The note that replaces `entry`, if it is in this index.
    pub fn successor(&self, entry: &Entry) -> Option<&Entry> {
        self.entries.get(entry.summary.successor? as usize)
    }
}

/// The `most` items with the lowest keys, in order.
fn lowest<T, K: Ord>(mut items: Vec<T>, most: usize, key: impl Fn(&T) -> K) -> Vec<T> {
    if items.len() > most {
        items.select_nth_unstable_by_key(most, &key);
        items.truncate(most);
    }
    items.sort_unstable_by_key(key);
    items
}

fn remove_folder(folder: &Path) -> Result<(), Error> {
    match std::fs::remove_dir_all(folder) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Error::io(folder)(error)),
        _ => Ok(()),
    }
}

/// Replaces `file` by renaming, so that a reader who has it mapped is not disturbed.
fn replace(file: &Path, parts: &[&[u8]]) -> std::io::Result<()> {
    let mut new = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    parts.iter().try_for_each(|part| std::io::Write::write_all(&mut new, part))?;
    std::fs::rename(new.into_temp_path(), file)
}

/// The names of the files in `folder` that start with `prefix`.
fn names_in(folder: &Path, prefix: &str) -> Vec<String> {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let names = files.filter_map(|file| file.file_name().into_string().ok());
    names.filter(|name| name.starts_with(prefix)).collect()
}

/// Maps one of an index's own files, which are only ever added to or replaced by renaming.
pub fn map(file: &Path) -> Option<memmap2::Mmap> {
    // SAFETY: no writer changes bytes that a reader looks at. A vector file's partial last record is
    // overwritten, and is passed over here.
    #[expect(unsafe_code)]
    std::fs::File::open(file).and_then(|file| unsafe { memmap2::Mmap::map(&file) }).ok()
}

/// Reads a note as the index does, refusing what is too large or not text.
pub fn read_note(location: &Path) -> Result<String, String> {
    let size = location.metadata().map_err(|error| error.to_string())?.len();
    if size > MAX_NOTE_BYTES {
        return Err(format!("it is larger than {} MiB", MAX_NOTE_BYTES >> 20));
    }
    let bytes = std::fs::read(location).map_err(|error| error.to_string())?;
    rutter_core::decode::decode(&bytes).map_err(|error| error.to_string())
}
