//! Tells that a large folder is unchanged without walking it. A folder's own time shows that a file
//! was added, removed or saved by renaming; only an edit in place needs the file's.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use rutter_core::{hash, path};
use rutter_index::{Entry, Snapshot, is_settled};
use rutter_vault::{disk, walk};
use serde::{Deserialize, Serialize};

/// A smaller folder is simply walked.
const LARGE_NOTES: usize = 4_000;
const NOTES_PER_TASK: usize = 1_024;
const SUM_LENGTH: usize = 16;
const FILE_NAME: &str = "survey";

/// What a walk saw when it found a snapshot to be current.
#[derive(Serialize, Deserialize)]
pub(super) struct Survey {
    snapshot: String,
    folder: PathBuf,
    deciders: Vec<(PathBuf, Option<SystemTime>)>,
}

impl Survey {
    /// `time` is from before the walk. Without the file, the next search only walks again.
    pub fn record(
        index: &Path,
        folder: &Path,
        snapshot: &Snapshot,
        deciders: Vec<PathBuf>,
        time: SystemTime,
    ) {
        if snapshot.notes().nth(LARGE_NOTES).is_none() {
            return;
        }
        let deciders: Vec<_> =
            deciders.into_iter().map(|path| (path.clone(), changed(&path))).collect();
        if deciders.iter().filter_map(|(_, changed)| *changed).all(|at| is_settled(at, time)) {
            let survey = Self { snapshot: snapshot.name().into(), folder: folder.into(), deciders };
            let _ = postcard::to_stdvec(&survey).map(|bytes| {
                disk::write_unflushed(
                    &index.join(FILE_NAME),
                    &[sum_of(&bytes).as_bytes(), &bytes].concat(),
                )
            });
        }
    }

    pub fn load(index: &Path, folder: &Path) -> Option<Self> {
        let stored = std::fs::read(index.join(FILE_NAME)).ok()?;
        let (sum, bytes) = stored.split_at_checked(SUM_LENGTH)?;
        let survey =
            (sum == sum_of(bytes).as_bytes()).then(|| postcard::from_bytes::<Self>(bytes))?;
        survey.ok().filter(|survey| survey.folder == folder)
    }

    pub fn has_same_files(&self) -> bool {
        self.deciders.par_iter().with_min_len(256).all(|(path, then)| changed(path) == *then)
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
    hash::short(bytes, SUM_LENGTH)
}

fn changed(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().ok().map(|metadata| walk::changed(&metadata))
}
