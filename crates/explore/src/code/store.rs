//! The code index in the cache folder. `facts` holds every file as it once was, and `recent` those
//! that have changed since. Each is replaced whole, so no reader meets an unfinished index.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rutter_code::{Entry, Index, Pack, Skip};
use rutter_context::{Cause, Context, Error, Unit};
use rutter_core::decode::decode;
use rutter_vault::disk;
use serde::{Deserialize, Serialize};

use super::Codebase;
use super::survey::{Survey, stale, stamp_of};

const BASE: &str = "facts";
const RECENT: &str = "recent";
/// With more recent files than this, the two packs are made one.
const MOST_RECENT: usize = 100;
/// A larger file is not even looked through for names.
pub(super) const MOST_READ_BYTES: u64 = 32 << 20;

/// What a pack is stored with.
#[derive(Default, Serialize, Deserialize)]
struct Remark {
    /// The checksum of the pack that this one amends.
    base: u64,
    /// Sorted.
    removed: Vec<String>,
    /// Absent if the base's still stands.
    survey: Option<Survey>,
}

/// The repository around the current folder, else that folder.
pub(super) fn root(cx: &Context<'_>) -> Result<PathBuf, Error> {
    let here = &cx.environment.folder;
    let root = cx.checkout_around(here).unwrap_or(here);
    if root.parent().is_none() || cx.environment.home().is_ok_and(|home| home == root) {
        return Err(Error::usage(format!("{} is no repository", root.display()))
            .hint("run this in the folder of the code"));
    }
    Ok(dunce::canonicalize(root).map_err(rutter_vault::Error::io("open", root))?)
}

fn load(file: &Path) -> Option<(Pack, Remark)> {
    let pack = Pack::open(rutter_index::map(file)?)?;
    let remark = postcard::from_bytes(pack.remark()?).ok()?;
    Some((pack, remark))
}

/// A cache that cannot be written only makes the next question slower.
fn save(file: &Path, entries: Vec<Entry>, remark: &Remark) -> Pack {
    let bytes = Pack::write(entries, &postcard::to_stdvec(remark).unwrap_or_default());
    let _ = disk::write_unflushed(file, &bytes);
    Pack::open(bytes).unwrap_or_default()
}

impl Codebase {
    /// Asks `question` of an index that is level with the repository. Damage shows only when that part
    /// is read; the index is then made anew, and asked again.
    pub(super) fn ask<T>(
        cx: &Context<'_>,
        question: impl Fn(&Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let root = root(cx)?;
        let folder = cx.environment.cache_folder()?.join("code").join(disk::key_of(&root));
        for stored in [load(&folder.join(BASE)), None] {
            let Some(code) = Self::level(cx, &root, &folder, stored)? else { continue };
            let answer = question(&code);
            if !code.index.is_damaged() {
                return answer;
            }
        }
        Err(Cause::Io.error("the code index is damaged as soon as it is made"))
    }

    /// `None` if what is stored is damaged.
    fn level(
        cx: &Context<'_>,
        root: &Path,
        folder: &Path,
        stored: Option<(Pack, Remark)>,
    ) -> Result<Option<Self>, Error> {
        let name = || root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (base, first) = stored.unwrap_or_default();
        let amends = |(_, remark): &(Pack, Remark)| remark.base == base.checksum();
        let (recent, mut remark) = load(&folder.join(RECENT)).filter(amends).unwrap_or_default();
        let (is_new, recent_files) = (first.survey.is_none(), recent.files());
        remark.base = base.checksum();
        let index = Index::new(name(), base, recent, &remark.removed);
        let survey = remark.survey.as_ref().or(first.survey.as_ref());
        let (holds, stale) =
            rayon::join(|| survey.is_some_and(Survey::holds), || stale(root, &index));
        if holds && stale.is_empty() {
            return Ok(Some(Self { root: root.into(), index, changed: 0 }));
        }

        let mut wanted: Vec<String> = stale.iter().map(|&file| index.path(file).into()).collect();
        let mut gone: Vec<String> = Vec::new();
        if !holds {
            let (paths, survey) = Survey::take(root)?;
            let is_listed =
                |path: &str| paths.binary_search_by(|one| one.as_str().cmp(path)).is_ok();
            gone.extend(
                index.files().map(|it| index.path(it)).filter(|it| !is_listed(it)).map(Into::into),
            );
            wanted.retain(|path| is_listed(path));
            wanted.extend(paths.into_iter().filter(|path| index.file(path).is_none()));
            remark.survey = Some(survey);
        }
        let (fresh, changed) = read_all(cx, root, &index, &wanted);
        let read: foldhash::HashSet<&str> = fresh.iter().map(|one| one.path.as_str()).collect();
        gone.extend(
            wanted.into_iter().filter(|it| !read.contains(it.as_str()) && index.file(it).is_some()),
        );
        let changed = changed + gone.len();
        remark.removed.extend(gone);
        remark.removed.retain(|path| !read.contains(path.as_str()));
        remark.removed.sort_unstable();

        let is_whole = is_new || recent_files + fresh.len() + remark.removed.len() > MOST_RECENT;
        let mut entries = index.entries(is_whole);
        entries.retain(|one| {
            !read.contains(one.path.as_str()) && remark.removed.binary_search(&one.path).is_err()
        });
        entries.extend(fresh);
        if index.is_damaged() {
            return Ok(None);
        }
        // A file that is mapped cannot be replaced on Windows.
        let [base, _] = index.into_packs();
        let index = if is_whole {
            drop(base);
            let remark = Remark { survey: remark.survey.or(first.survey), ..Remark::default() };
            let _ = disk::remove(&folder.join(RECENT));
            Index::new(name(), save(&folder.join(BASE), entries, &remark), Pack::default(), &[])
        } else {
            Index::new(name(), base, save(&folder.join(RECENT), entries, &remark), &remark.removed)
        };
        Ok(Some(Self { root: root.into(), index, changed }))
    }
}

/// The entries of those of `paths` that are files, and how many have a new text.
fn read_all(cx: &Context<'_>, root: &Path, index: &Index, paths: &[String]) -> (Vec<Entry>, usize) {
    let (done, changed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let entry = |path: &String| {
        let location = root.join(path);
        let stamp = stamp_of(&location)?;
        let entry = with_text(&location, |text, fault| {
            index.file(path).and_then(|file| index.renewed(file, stamp, text)).unwrap_or_else(
                || {
                    changed.fetch_add(1, Ordering::Relaxed);
                    match fault {
                        Some(reason) => Entry::skipped(path.clone(), stamp, text, reason),
                        None => Entry::of(path.clone(), stamp, text),
                    }
                },
            )
        });
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        cx.environment.report("Indexing code", Unit::Items, done, paths.len());
        Some(entry)
    };
    let entries = paths.par_iter().with_max_len(1).filter_map(entry).collect();
    (entries, changed.into_inner())
}

/// Gives `read` the file's text; or as much of it as can be made out, and what is wrong with it.
pub(super) fn with_text<T>(file: &Path, read: impl FnOnce(&str, Option<Skip>) -> T) -> T {
    if file.metadata().is_ok_and(|file| file.len() > MOST_READ_BYTES) {
        return read("", Some(Skip::TooLarge));
    }
    let unreadable = |error: &dyn ToString| Some(Skip::Unreadable(error.to_string()));
    match std::fs::read(file) {
        Ok(bytes) => match decode(&bytes) {
            Ok(text) => read(&text, None),
            Err(error) => read(&String::from_utf8_lossy(&bytes), unreadable(&error)),
        },
        Err(error) => read("", unreadable(&error)),
    }
}
