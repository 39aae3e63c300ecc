//! Tells that a large folder is unchanged without walking it. A folder's own time shows that a file
//! was added, removed or saved by renaming; only an edit in place needs the file's.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use rutter_index::{Entry, Snapshot, is_settled};
use rutter_vault::{disk, walk};
use serde::{Deserialize, Serialize};

/// A smaller folder is simply walked.
const LARGE_NOTES: usize = 4_000;
/// Of more notes than this, a search looks only at those that changed last.
const WATCHED_NOTES: usize = 20_000;
/// The others are then checked in the background, at most this often.
pub(super) const SWEEP_INTERVAL: Duration = Duration::from_secs(20);
const FILE_NAME: &str = "survey";

/// What a walk saw when it found a snapshot to be current.
#[derive(Serialize, Deserialize)]
pub(super) struct Survey {
    snapshot: String,
    folder: PathBuf,
    time: SystemTime,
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
            let survey =
                Self { snapshot: snapshot.name().into(), folder: folder.into(), time, deciders };
            let _ = postcard::to_stdvec(&survey)
                .map(|bytes| disk::write_unflushed(&index.join(FILE_NAME), &bytes));
        }
    }

    pub fn load(index: &Path, folder: &Path) -> Option<Self> {
        postcard::from_bytes::<Self>(&std::fs::read(index.join(FILE_NAME)).ok()?)
            .ok()
            .filter(|survey| survey.folder == folder)
    }

    pub fn has_same_files(&self) -> bool {
        self.deciders.par_iter().with_min_len(256).all(|(path, then)| changed(path) == *then)
    }

    pub fn is_of(&self, snapshot: &Snapshot) -> bool {
        snapshot.name() == self.snapshot
    }

    pub fn finds_no_edit(&self, snapshot: &Snapshot, matters: impl Fn(&str) -> bool) -> bool {
        let mut watched: Vec<&Entry> = snapshot.notes().filter(|one| matters(&one.path)).collect();
        if watched.len() > WATCHED_NOTES {
            watched.select_nth_unstable_by_key(WATCHED_NOTES, |entry| {
                std::cmp::Reverse(entry.changed())
            });
            watched.truncate(WATCHED_NOTES);
        }
        let is_same = |entry: &&Entry| {
            let location = self.folder.join(&entry.path);
            location
                .symlink_metadata()
                .is_ok_and(|file| entry.is_stamped_as(&location, file.len(), walk::changed(&file)))
        };
        watched.par_iter().with_min_len(512).all(is_same)
    }

    /// How long some of the notes have gone without a look, if that is too long.
    pub fn overdue(&self, snapshot: &Snapshot) -> Option<Duration> {
        let age = self.time.elapsed().unwrap_or(Duration::MAX);
        (age > SWEEP_INTERVAL && snapshot.notes().nth(WATCHED_NOTES).is_some()).then_some(age)
    }
}

fn changed(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().ok().map(|metadata| walk::changed(&metadata))
}
