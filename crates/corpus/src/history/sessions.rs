//! Brings the indexes of sessions level with the archive.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use rutter_context::{Context, Error, TIMEOUT, Unit};
use rutter_core::hash;
use rutter_index::history::{Source, Store, number_of};
use rutter_sessions::{Archive, Summary, archive};
use rutter_vault::{disk, walk};

use super::{folder, lock, place, turns};

/// Bounds the digests that are in memory at once.
const SESSIONS_PER_BATCH: usize = 64;

pub(super) fn all_stores(folder: &Path) -> PathBuf {
    folder.join("sessions")
}

pub(super) fn store(folder: &Path, key: &str) -> Store {
    Store::at(all_stores(folder).join(hash::short(key.as_bytes(), 24)))
}

/// What one index is to lose and to gain.
#[derive(Default)]
struct Changes {
    removed: Vec<u64>,
    added: Vec<(String, u64)>,
}

/// Takes in the digests that are new, changed or gone. If another process is at it for longer than
/// `timeout`, the work is left to the next.
pub fn index_sessions(cx: &Context<'_>, timeout: Duration) -> Result<(), Error> {
    #[expect(clippy::disallowed_methods, reason = "every project's index is kept up to date")]
    let (folder, archive) = (folder(cx)?, Archive::of(&cx.for_all_projects())?);
    if !archive.folder().exists() && !all_stores(&folder).exists() {
        return Ok(());
    }
    let Some(_lock) = lock(&all_stores(&folder), timeout)? else { return Ok(()) };
    let changes = changes(cx, &folder, &archive);
    let (mut done, total) = (0, changes.values().map(|changes| changes.added.len()).sum());
    for (location, Changes { removed, added }) in changes {
        let mut writer = Store::at(location).writer()?;
        removed.into_iter().for_each(|source| writer.remove(source));
        for batch in added.chunks(SESSIONS_PER_BATCH) {
            let source = |(id, stamp): &(String, u64)| {
                let summary = archive.summary(id).ok()??;
                let records = turns::records(&summary, &archive.turns(id));
                Some(Source { id: id.clone(), stamp: *stamp, records })
            };
            writer.add(batch.par_iter().filter_map(source).collect())?;
            done += batch.len();
            cx.environment.report("Indexing turns", Unit::Items, done, total);
        }
        writer.commit("")?;
        writer.finish()?;
    }
    Ok(())
}

/// Leaves no trace of a session that has left the archive: an index only marks records as deleted.
pub fn purge_session(cx: &Context<'_>) -> Result<(), Error> {
    super::remove_other_layouts(cx)?;
    let folder = all_stores(&folder(cx)?);
    if !folder.exists() {
        return Ok(());
    }
    let held = lock(&folder, TIMEOUT)?.ok_or(rutter_vault::Error::Busy)?;
    // A session that changed its project has left records in more than one.
    stores(&folder).try_for_each(|store| store.discard())?;
    drop(held);
    index_sessions(cx, TIMEOUT)
}

fn stores(folder: &Path) -> impl Iterator<Item = Store> {
    disk::list(folder).into_iter().filter(|entry| entry.is_dir()).map(Store::at)
}

/// By the folder of the index.
fn changes(cx: &Context<'_>, folder: &Path, archive: &Archive) -> BTreeMap<PathBuf, Changes> {
    let stamps = stamps(archive);
    let current: HashSet<(u64, u64)> =
        stamps.iter().map(|(id, stamp)| (number_of(id), *stamp)).collect();
    let (mut changes, mut indexed) = (BTreeMap::<_, Changes>::new(), HashSet::default());
    for store in stores(&all_stores(folder)) {
        for (source, stamp) in store.reader().map(|reader| reader.stamps()).unwrap_or_default() {
            if current.contains(&(source, stamp)) {
                indexed.insert(source);
            } else {
                changes.entry(store.folder().to_owned()).or_default().removed.push(source);
            }
        }
    }
    let mut keys = HashMap::default();
    for (id, stamp) in stamps.into_iter().filter(|(id, _)| !indexed.contains(&number_of(id))) {
        let Ok(Some(Summary { origin, .. })) = archive.summary(&id) else { continue };
        // Finding a worktree's main checkout runs git.
        let alike = (origin.fields(), origin.folder.clone());
        if let Some(key) = keys.entry(alike).or_insert_with(|| place::key_of(cx, &origin)) {
            let location = store(folder, key).folder().to_owned();
            changes.entry(location).or_default().added.push((id, stamp));
        }
    }
    changes
}

/// Of each session, a number that changes with any of its digest's files.
fn stamps(archive: &Archive) -> BTreeMap<String, u64> {
    let mut stamps = BTreeMap::<String, u64>::new();
    for file in disk::list(archive.folder()) {
        let name = file.file_name().and_then(|name| name.to_str()).filter(|n| n.ends_with(".md"));
        let Some((name, metadata)) = name.zip(file.metadata().ok()) else { continue };
        let changed = walk::changed(&metadata).duration_since(SystemTime::UNIX_EPOCH);
        let stamp = stamps.entry(archive::id_in(name).into()).or_default();
        let part = changed.unwrap_or_default().as_nanos() as u64 ^ metadata.len().rotate_left(40);
        *stamp = stamp.wrapping_add(part);
    }
    stamps
}
