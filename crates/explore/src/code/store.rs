//! The code index in the cache folder. `facts` holds what each file says, so that only changed files
//! are parsed; `graph` holds all that a question needs. Each is replaced whole, so no reader meets an
//! unfinished index.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use foldhash::HashMap;
use rayon::prelude::*;
use rutter_code::{Facts, Graph, Language, MAX_SOURCE_BYTES, Skip, is_manifest};
use rutter_context::{Context, Error, Unit};
use rutter_index::{is_settled, read_note};
use rutter_vault::{disk, walk};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Codebase;

/// Raise it with any change to what `rutter-code` makes of a text, other than in its query files.
const VERSION: u32 = 1;
/// They hold other people's code, even where git is not told so.
const FOREIGN_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

/// `None` while a file's time cannot be trusted to show the next edit.
type Stamp = Option<(u64, SystemTime)>;

#[derive(Serialize, Deserialize)]
struct Parsed {
    path: String,
    stamp: Stamp,
    hash: u64,
    facts: Result<Facts, Skip>,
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

impl Codebase {
    pub(super) fn open(cx: &Context<'_>) -> Result<Self, Error> {
        let root = root(cx)?;
        let name = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let folder = cx.environment.cache_folder()?.join("code").join(disk::key_of(&root));
        let (files, stored) =
            rayon::join(|| list(&root), || load::<(u64, Graph)>(&folder.join("graph")));
        let files = files?;
        let state = xxh3_64(&postcard::to_stdvec(&files).unwrap_or_default());
        if let Some((_, graph)) = stored
            .filter(|(known, _)| *known == state && files.iter().all(|(_, stamp)| stamp.is_some()))
        {
            return Ok(Self { root, graph, changed: 0 });
        }

        let old: Vec<Parsed> = load(&folder.join("facts")).unwrap_or_default();
        let mut old: HashMap<String, Parsed> =
            old.into_iter().map(|one| (one.path.clone(), one)).collect();
        let paired: Vec<_> =
            files.into_iter().map(|(path, stamp)| (old.remove(&path), path, stamp)).collect();
        let total =
            paired.iter().filter(|(old, _, stamp)| !is_current(old.as_ref(), *stamp)).count();
        let (done, changed) = (AtomicUsize::new(0), AtomicUsize::new(old.len()));
        let level = |(old, path, stamp): (Option<Parsed>, String, Stamp)| match old {
            Some(old) if is_current(Some(&old), stamp) => old,
            old => {
                let (parsed, is_new) = parse(&root, path, stamp, old);
                changed.fetch_add(usize::from(is_new), Ordering::Relaxed);
                let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                cx.environment.report("Indexing code", Unit::Items, done, total);
                parsed
            }
        };
        let parsed: Vec<Parsed> = paired.into_par_iter().with_max_len(1).map(level).collect();
        let sources: Vec<_> = parsed.iter().map(|one| (one.path.as_str(), &one.facts)).collect();
        let (graph, ()) = rayon::join(
            || Graph::resolve(&name, &sources),
            || save(&folder.join("facts"), &parsed),
        );
        save(&folder.join("graph"), &(state, &graph));
        Ok(Self { root, graph, changed: changed.into_inner() })
    }
}

fn is_current(old: Option<&Parsed>, stamp: Stamp) -> bool {
    stamp.is_some() && old.is_some_and(|old| old.stamp == stamp)
}

/// Sorted by path. Links are not followed.
fn list(root: &Path) -> Result<Vec<(String, Stamp)>, Error> {
    let mut paths = walk::walk(root)?.attachments;
    paths.retain(|file| {
        (Language::of(file).is_some() || is_manifest(file))
            && !file.split('/').any(|folder| FOREIGN_FOLDERS.contains(&folder))
    });
    paths.sort_unstable();
    let now = SystemTime::now();
    let stamped = |path: String| {
        let file = root.join(&path).symlink_metadata().ok().filter(|file| file.is_file())?;
        let changed = walk::changed(&file);
        Some((path, is_settled(changed, now).then_some((file.len(), changed))))
    };
    Ok(paths.into_par_iter().with_min_len(256).filter_map(stamped).collect())
}

/// Also gives whether the text is new.
fn parse(root: &Path, path: String, stamp: Stamp, old: Option<Parsed>) -> (Parsed, bool) {
    let location = root.join(&path);
    let text = match location.metadata().is_ok_and(|file| file.len() > MAX_SOURCE_BYTES) {
        true => Err(Skip::TooLarge),
        false => read_note(&location).map_err(Skip::Unreadable),
    };
    let hash = text.as_ref().map_or(0, |text| xxh3_64(text.as_bytes()));
    if let Some(old) = old.filter(|old| old.hash == hash && text.is_ok()) {
        return (Parsed { stamp, ..old }, false);
    }
    let facts = text.and_then(|text| {
        if is_manifest(&path) { Ok(Facts::of_manifest(&text)) } else { Facts::of(&path, &text) }
    });
    (Parsed { path, stamp, hash, facts }, true)
}

/// The parser's rules are hashed too, so that an index made under other rules is not read.
fn checksum(bytes: &[u8]) -> [u8; 8] {
    let mut hasher = Xxh3::with_seed(VERSION.into());
    rutter_code::rules().for_each(|rules| hasher.update(rules.as_bytes()));
    hasher.update(bytes);
    hasher.digest().to_le_bytes()
}

fn load<T: DeserializeOwned>(file: &Path) -> Option<T> {
    let bytes = std::fs::read(file).ok()?;
    let (content, sum) = bytes.split_last_chunk()?;
    (*sum == checksum(content)).then(|| postcard::from_bytes(content).ok())?
}

/// A cache that cannot be written only makes the next question slower.
fn save(file: &Path, content: &impl Serialize) {
    if let Ok(mut bytes) = postcard::to_stdvec(content) {
        bytes.extend(checksum(&bytes));
        let _ = disk::write_unflushed(file, &bytes);
    }
}
