//! Tells which source files a repository has, and which have changed, with as few system calls as it can.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use rutter_code::{Index, Stamp, is_source};
use rutter_context::Error;
use rutter_core::path::parent;
use rutter_index::is_settled;
use rutter_vault::walk;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// They hold other people's code, even where git is not told so.
pub(super) const FOREIGN_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];
/// With more folders changed than this, all are listed again, so that later questions need not read them.
const FOLDERS_READ_AGAIN: usize = 16;

/// The folders and rule files that decided which files were listed.
#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct Survey(Vec<Decider>);

#[derive(Clone, Serialize, Deserialize)]
struct Decider {
    place: PathBuf,
    changed: Option<SystemTime>,
    /// Of a folder. An editor that saves by renaming changes its time, but not this.
    names: Option<u64>,
}

fn changed(place: &Path) -> Option<SystemTime> {
    place.symlink_metadata().ok().map(|file| walk::changed(&file))
}

fn names_in(folder: &Path) -> Option<u64> {
    folder.read_dir().ok()?.try_fold(0_u64, |sum, entry| {
        let entry = entry.ok()?;
        let kind = entry
            .file_type()
            .ok()
            .map(|kind| 2 * u64::from(kind.is_dir()) + u64::from(kind.is_file()))?;
        Some(
            sum.wrapping_add(
                xxh3_64(entry.file_name().as_encoded_bytes()).wrapping_mul(2 * kind + 1),
            ),
        )
    })
}

impl Survey {
    /// The source files, sorted. The survey is empty if a folder changed too lately to be trusted.
    pub fn take(root: &Path) -> Result<(Vec<String>, Self), Error> {
        let started = SystemTime::now();
        let walk::Listing { attachments: mut paths, deciders, .. } = walk::walk(root)?;
        let is_foreign =
            |path: &str| path.split('/').any(|folder| FOREIGN_FOLDERS.contains(&folder));
        paths.retain(|path| is_source(path) && !is_foreign(path));
        paths.sort_unstable();
        let decider = |place: PathBuf| {
            let (names, changed) = (names_in(&place), changed(&place));
            let is_sure = changed.is_none_or(|time| is_settled(time, started));
            is_sure.then_some(Decider { place, changed, names })
        };
        let deciders: Option<_> = deciders.into_par_iter().map(decider).collect();
        Ok((paths, Self(deciders.unwrap_or_default())))
    }

    /// Whether a walk would list the same files.
    pub fn holds(&self) -> bool {
        let all = self.0.par_iter().with_min_len(256);
        let touched: Vec<_> = all.filter(|one| changed(&one.place) != one.changed).collect();
        !self.0.is_empty()
            && touched.len() <= FOLDERS_READ_AGAIN
            && touched.iter().all(|one| one.names.is_some() && one.names == names_in(&one.place))
    }
}

/// `None` unless it is a regular file. Links are not followed.
pub(super) fn stamp_of(file: &Path) -> Option<Stamp> {
    let file = file.symlink_metadata().ok().filter(|file| file.is_file())?;
    let changed = walk::changed(&file);
    Some(is_settled(changed, SystemTime::now()).then_some((file.len(), changed)))
}

/// The files of the index that are gone, or whose stamp is no longer theirs.
pub(super) fn stale(root: &Path, index: &Index) -> Vec<u32> {
    let files: Vec<(u32, &str)> = index.files().map(|file| (file, index.path(file))).collect();
    let in_folder = |files: &[(u32, &str)]| {
        let is_same = |file: &(u32, &str), size, time| index.stamp(file.0) == Some((size, time));
        let folder = root.join(parent(files[0].1));
        let is_level = walk::all_unchanged(
            &folder,
            files,
            |file| rutter_core::path::file_name(file.1),
            is_same,
        );
        let is_stale = |file: &&(u32, &str)| {
            stamp_of(&root.join(file.1))
                .flatten()
                .is_none_or(|(size, time)| !is_same(file, size, time))
        };
        if is_level {
            Vec::new()
        } else {
            files.iter().filter(is_stale).map(|file| file.0).collect()
        }
    };
    let folders: Vec<_> = files.chunk_by(|a, b| parent(a.1) == parent(b.1)).collect();
    folders.into_par_iter().with_min_len(16).flat_map_iter(in_folder).collect()
}
