//! The file of all entries. It is named by its checksum, and the keyword index's commit names it, so
//! there is one commit point. A list of summaries comes first, and then each entry's stored bytes.

use std::fs;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use rutter_core::resolve::{Resolution, Resolver};
use xxhash_rust::xxh3::xxh3_64;

use crate::entry::{Bytes, Fields, Summary};
use crate::{Entry, Error};

/// Raise it with any change to entries, terms or outlines; older indexes are then rebuilt.
const PREFIX: &str = "catalog-10-";

/// A path, a summary, the number of its traits, and the length of its stored bytes.
type Row<'a> = (&'a str, Summary, u32, u32);

/// Resolves `superseded_by` and `supersedes`, which depend on what other notes there are.
pub(crate) fn link_successors(entries: &mut [Entry]) {
    let linking = || entries.iter().enumerate().filter(|(_, entry)| entry.summary.names_succession);
    let by_path = || Resolver::new(entries.iter().map(|entry| entry.path.as_str()));
    let (plain, with_aliases) = (OnceLock::new(), OnceLock::new());
    let aliased = || {
        let mut resolver = by_path();
        entries.iter().for_each(|entry| resolver.add_names(&entry.names, &entry.path));
        resolver
    };
    let find = |from: &Entry, target: &String| {
        let found = match plain.get_or_init(by_path).resolve(&from.path, target) {
            Resolution::Missing | Resolution::Folder => {
                with_aliases.get_or_init(aliased).resolve(&from.path, target)
            }
            found => found,
        };
        let Resolution::File(path) = found else { return None };
        entries
            .binary_search_by(|entry| entry.path.as_str().cmp(path))
            .ok()
            .filter(|_| path != from.path)
    };
    let mut successors = vec![None; entries.len()];
    linking().for_each(|(index, entry)| {
        successors[index] = entry.successor_link.as_ref().and_then(|link| find(entry, link))
    });
    for (index, entry) in linking() {
        for predecessor in entry.predecessor_links.iter().filter_map(|link| find(entry, link)) {
            successors[predecessor].get_or_insert(index);
        }
    }
    for (entry, successor) in entries.iter_mut().zip(successors) {
        entry.summary.successor = successor.map(|index| index as u32);
    }
}

pub(crate) fn load(folder: &Path, name: &str) -> Option<Vec<Entry>> {
    let file: Bytes = Arc::new(crate::map(&folder.join(name))?);
    let bytes = (*file).as_ref();
    let decode = || {
        let (traits, rest): (Vec<Vec<(String, String)>>, _) =
            postcard::take_from_bytes(bytes).ok()?;
        let traits: Vec<Arc<Fields>> = traits.into_iter().map(Into::into).collect();
        let (rows, stored): (Vec<Row<'_>>, _) = postcard::take_from_bytes(rest).ok()?;
        let mut end = bytes.len() - stored.len();
        let entry = |(path, summary, number, length): Row<'_>| {
            end += length as usize;
            let stored = (file.clone(), end - length as usize..end);
            Some(Entry {
                path: path.into(),
                traits: traits.get(number as usize)?.clone(),
                summary,
                stored,
                details: OnceLock::new(),
            })
        };
        rows.into_iter().map(entry).collect()
    };
    (name == name_of(bytes)).then(decode)?
}

fn encode(entries: &[Entry]) -> Result<Vec<u8>, Error> {
    let (mut traits, mut numbers): (Vec<&Fields>, HashMap<&Fields, u32>) = Default::default();
    let mut rows: Vec<Row<'_>> = Vec::with_capacity(entries.len());
    for entry in entries {
        let number = numbers.entry(&entry.traits).or_insert_with(|| {
            traits.push(&entry.traits);
            traits.len() as u32 - 1
        });
        rows.push((&entry.path, entry.summary, *number, entry.bytes().len() as u32));
    }
    let mut bytes = postcard::to_stdvec(&(traits, rows)).map_err(|_| Error::Damaged)?;
    bytes.reserve_exact(entries.iter().map(|entry| entry.bytes().len()).sum());
    entries.iter().for_each(|entry| bytes.extend_from_slice(entry.bytes()));
    Ok(bytes)
}

/// The name that a catalog of `entries` would have.
pub(crate) fn name_for(entries: &[Entry]) -> Result<String, Error> {
    Ok(name_of(&encode(entries)?))
}

/// Writes a catalog and gives its name. It is not flushed: one lost in a crash fails its checksum.
pub(crate) fn save(folder: &Path, entries: &[Entry]) -> Result<String, Error> {
    let bytes = encode(entries)?;
    let (name, unfinished) = (name_of(&bytes), folder.join("catalog-unfinished"));
    fs::write(&unfinished, bytes)
        .and_then(|()| fs::rename(&unfinished, folder.join(&name)))
        // On a full disk, it would keep what little room there was.
        .inspect_err(|_| drop(fs::remove_file(&unfinished)))
        .map_err(Error::io(folder))?;
    Ok(name)
}

pub(crate) fn remove_all_but(folder: &Path, name: &str) {
    for old in crate::names_in(folder, "catalog-").iter().filter(|found| *found != name) {
        // A catalog that cannot be removed now is tried again at the next commit.
        let _ = fs::remove_file(folder.join(old));
    }
}

fn name_of(bytes: &[u8]) -> String {
    format!("{PREFIX}{:016x}", xxh3_64(bytes))
}
