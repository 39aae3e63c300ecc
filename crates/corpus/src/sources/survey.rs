//! Tells that a folder is unchanged without walking it. A folder's own time shows that a file
//! was added, removed or saved by renaming; only an edit in place needs the file's.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use rutter_core::{hash, path};
use rutter_index::{Entry, Snapshot, is_settled};
use rutter_vault::{disk, walk};
use serde::{Deserialize, Serialize};

/// A smaller folder is simply walked.
const FEWEST_NOTES: usize = 200;
const NOTES_PER_TASK: usize = 128;
const SUM_LENGTH: usize = 16;
const FILE_NAME: &str = "survey";
/// Raise it with any change to [`Survey`].
const VERSION: &[u8] = b"2";

/// What a walk saw when it found a snapshot to be current.
#[derive(Serialize, Deserialize)]
pub(super) struct Survey {
    snapshot: String,
    folder: PathBuf,
    /// What the settings said of the folders, which decides what is listed.
    layout: Vec<String>,
    deciders: Vec<(PathBuf, Option<SystemTime>)>,
}

/// A walk of `folder`.
pub(super) struct Walked<'a> {
    pub folder: &'a Path,
    pub layout: Vec<String>,
    pub deciders: Vec<PathBuf>,
    pub skipped: &'a [walk::LeftOut],
    pub started: SystemTime,
}

impl Survey {
    /// Without the file, the next search only walks again.
    pub fn record(index: &Path, walked: Walked<'_>, snapshot: &Snapshot) {
        let Walked { folder, layout, deciders, skipped, started: time } = walked;
        if snapshot.notes().nth(FEWEST_NOTES).is_none() || !walk::dates_folders(folder) {
            return;
        }
        // What could not be read may be mended in place. A note is tried again in any case.
        let unread = skipped.iter().map(|left| left.path.as_str());
        let unread = unread.chain(snapshot.skipped().map(|(path, _)| path));
        let stamped = |path: PathBuf| (path.clone(), changed(&path));
        let unread: Vec<_> = unread.map(|path| stamped(folder.join(path))).collect();
        if snapshot.skipped().any(|(file, _)| !path::is_pdf(file))
            || unread.iter().any(|it| it.1.is_none())
        {
            return;
        }
        let deciders: Vec<_> = deciders.into_iter().map(stamped).chain(unread).collect();
        if deciders.iter().filter_map(|(_, changed)| *changed).all(|at| is_settled(at, time)) {
            let survey =
                Self { snapshot: snapshot.name().into(), folder: folder.into(), layout, deciders };
            let _ = postcard::to_stdvec(&survey).map(|bytes| {
                disk::write_unflushed(
                    &index.join(FILE_NAME),
                    &[sum_of(&bytes).as_bytes(), &bytes].concat(),
                )
            });
        }
    }

    pub fn remove(index: &Path) -> Result<(), rutter_vault::Error> {
        disk::remove(&index.join(FILE_NAME))
    }

    pub fn load(index: &Path, folder: &Path, layout: &[String]) -> Option<Self> {
        let stored = std::fs::read(index.join(FILE_NAME)).ok()?;
        let (sum, bytes) = stored.split_at_checked(SUM_LENGTH)?;
        let survey =
            (sum == sum_of(bytes).as_bytes()).then(|| postcard::from_bytes::<Self>(bytes))?;
        survey.ok().filter(|survey| survey.folder == folder && survey.layout == layout)
    }

    /// Apart from those in the folders `unwatched`.
    pub fn has_same_files(&self, unwatched: &[String]) -> bool {
        let unwatched: Vec<PathBuf> = unwatched.iter().map(|it| self.folder.join(it)).collect();
        self.deciders.par_iter().with_min_len(NOTES_PER_TASK).all(|(path, then)| {
            changed(path) == *then || unwatched.iter().any(|folder| path.starts_with(folder))
        })
    }

    pub fn is_of(&self, snapshot: &Snapshot) -> bool {
        snapshot.name() == self.snapshot
    }

    pub fn finds_no_edit(&self, snapshot: &Snapshot, matters: impl Fn(&str) -> bool) -> bool {
        let watched: Vec<&Entry> = snapshot.notes().filter(|one| matters(&one.path)).collect();
        let is_same = |entry: &&Entry, size, changed| {
            entry.is_stamped_as(&self.folder.join(&entry.path), size, changed)
        };
        watched.par_chunks(NOTES_PER_TASK).all(|notes| {
            notes.chunk_by(|a, b| path::parent(&a.path) == path::parent(&b.path)).all(
                |neighbours| {
                    let folder = self.folder.join(path::parent(&neighbours[0].path));
                    walk::all_unchanged(
                        &folder,
                        neighbours,
                        |entry| path::file_name(&entry.path),
                        is_same,
                    )
                },
            )
        })
    }
}

fn sum_of(bytes: &[u8]) -> String {
    hash::short(&[VERSION, bytes].concat(), SUM_LENGTH)
}

fn changed(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().ok().map(|metadata| walk::changed(&metadata))
}
