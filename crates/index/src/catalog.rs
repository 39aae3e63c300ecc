//! What the index knows about each note besides its words. A catalog file is named by its
//! checksum, and the keyword index's commit names the catalog, so there is one commit point.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::civil::Date;
use rutter_core::citation::Citation;
use rutter_core::note::Link;
use rutter_core::resolve::{Resolution, Resolver};
use rutter_core::text::{fold, one_line, slice};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::lexical::Document;
use crate::outline::{Kind, Outline, Passage};
use crate::terms::Analyzer;
use crate::{Error, File, read_note};

/// Raise it with any change to entries, terms or outlines; older indexes are then rebuilt.
const PREFIX: &str = "catalog-3-";
const MAX_FIELD_BYTES: usize = 500;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub path: String,
    pub title: String,
    pub status: Option<String>,
    pub superseded: bool,
    pub date: Option<Date>,
    pub tags: Vec<String>,
    pub aliases: Vec<String>,
    /// Each frontmatter value with its field's name, both folded.
    pub fields: Vec<(String, String)>,
    pub citations: Vec<Citation>,
    pub(crate) location: OsString,
    /// `None` while the file's time cannot be trusted to show the next edit.
    pub(crate) stamp: Option<(u64, SystemTime)>,
    pub(crate) hash: u64,
    pub(crate) problem: Option<String>,
    pub(crate) spans: Vec<SpanEntry>,
    pub(crate) passages: Vec<PassageEntry>,
    pub(crate) successor: Option<u32>,
    successor_link: Option<String>,
    predecessor_links: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct SpanEntry {
    pub kind: Kind,
    /// How many positions it takes in the note's stream of terms.
    pub length: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct PassageEntry {
    pub spans: u32,
    #[serde(with = "postcard::fixint::le")]
    pub key: u64,
}

impl Entry {
    pub(crate) fn id_of(path: &str) -> u64 {
        xxh3_64(path.as_bytes())
    }

    /// The entry and terms of a file that holds `text`.
    pub(crate) fn analyse(path: &str, text: &str, analyzer: &mut Analyzer) -> (Self, Document) {
        let outline = Outline::of(path, text);
        let (note, fields) = (&outline.note, &outline.note.frontmatter);
        let mut document = Document::new(Self::id_of(path));
        let mut spans = Vec::with_capacity(outline.spans.len());
        for span in &outline.spans {
            let length = document.add_body(outline.words(text, span), span.continues, analyzer);
            spans.push(SpanEntry { kind: span.kind, length });
        }
        let passage = |passage: &Passage| PassageEntry {
            spans: passage.spans.len() as u32,
            key: passage.key(),
        };
        let short = |(name, value): (String, String)| {
            (fold(&name), fold(slice(&value, 0..MAX_FIELD_BYTES)))
        };
        let entry = Self {
            path: path.to_owned(),
            title: outline.title.clone(),
            status: fields.text("status").map(|status| one_line(&status)),
            superseded: note.is_superseded(),
            date: note.date(path),
            tags: note.tags.clone(),
            aliases: note.aliases(),
            fields: fields.flatten().into_iter().map(short).collect(),
            citations: Citation::all_in(note, text),
            hash: xxh3_64(text.as_bytes()),
            spans,
            passages: outline.passages(text).iter().map(passage).collect(),
            successor_link: note.successor(text),
            predecessor_links: fields
                .list("supersedes")
                .iter()
                .map(|link| Link::in_field(link).target)
                .collect(),
            ..Self::default()
        };
        let name = path.rsplit_once('.').map_or(path, |(name, _)| name);
        let day = entry.date.map(|date| date.strftime("%-d %B %Y").to_string());
        let about = entry.aliases.iter().cloned().chain(fields.text("description")).chain(day);
        for text in [name.to_owned(), entry.title.clone()].into_iter().chain(about) {
            document.add_head(&text, analyzer);
        }
        (entry, document)
    }

    pub(crate) fn unreadable(path: &str, problem: String) -> Self {
        Self { path: path.to_owned(), problem: Some(problem), ..Self::default() }
    }

    /// Records how `file` looked to a walk made before `read_at`.
    pub(crate) fn stamp(&mut self, file: &File, read_at: SystemTime) {
        let settled = is_settled(file.changed, read_at) && self.problem.is_none();
        self.stamp = settled.then_some((file.size, file.changed));
        self.location = file.location.clone().into();
    }

    pub(crate) fn is_stamped_as(&self, file: &File) -> bool {
        self.stamp == Some((file.size, file.changed)) && self.location == file.location.as_os_str()
    }

    /// Whether reading the file again gave what this entry was made from.
    pub(crate) fn was_made_from(&self, reading: &Result<String, String>) -> bool {
        match reading {
            Ok(text) => self.problem.is_none() && self.hash == xxh3_64(text.as_bytes()),
            Err(problem) => self.problem.as_ref() == Some(problem),
        }
    }

    pub fn is_superseded(&self) -> bool {
        self.superseded || self.successor.is_some()
    }

    /// The note's text, unless the file no longer holds what was indexed.
    pub fn text(&self) -> Option<String> {
        let reading = read_note(Path::new(&self.location));
        self.was_made_from(&reading).then(|| reading.ok())?
    }

    /// The passages to embed; none if the file has changed.
    pub fn passages(&self) -> Vec<Passage> {
        self.text().map(|text| Outline::of(&self.path, &text).passages(&text)).unwrap_or_default()
    }

    /// The vector-cache keys of the note's passages.
    pub fn keys(&self) -> impl Iterator<Item = u64> {
        self.passages.iter().map(|passage| passage.key).filter(|&key| key != 0)
    }
}

/// Whether a file's time will show its next edit. One within the same tick of the file system's
/// clock would look the same.
pub fn is_settled(changed: SystemTime, now: SystemTime) -> bool {
    changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| {
        let tick = Duration::from_millis(if time.subsec_nanos() > 0 { 25 } else { 2_000 });
        now.duration_since(changed).is_ok_and(|age| age > tick)
    })
}

/// Resolves `superseded_by` and `supersedes`, which depend on what other notes there are.
pub(crate) fn link_successors(entries: &mut [Entry]) {
    let mut resolver = Resolver::new(entries.iter().map(|entry| entry.path.as_str()));
    for entry in entries.iter() {
        entry.aliases.iter().for_each(|alias| resolver.add_alias(alias, &entry.path));
    }
    let find = |from: &Entry, target: &String| match resolver.resolve(&from.path, target) {
        Resolution::File(path) if path != from.path => {
            entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()
        }
        _ => None,
    };
    let mut successors: Vec<_> =
        entries.iter().map(|entry| find(entry, entry.successor_link.as_ref()?)).collect();
    for (index, entry) in entries.iter().enumerate() {
        for predecessor in entry.predecessor_links.iter().filter_map(|link| find(entry, link)) {
            successors[predecessor].get_or_insert(index);
        }
    }
    for (entry, successor) in entries.iter_mut().zip(successors) {
        entry.successor = successor.map(|index| index as u32);
    }
}

pub(crate) fn load(folder: &Path, name: &str) -> Option<Vec<Entry>> {
    let bytes = fs::read(folder.join(name)).ok()?;
    (name == name_of(&bytes)).then(|| postcard::from_bytes(&bytes).ok())?
}

/// Writes a catalog and gives its name. It is not flushed: one lost in a crash fails its checksum.
pub(crate) fn save(folder: &Path, entries: &[Entry]) -> Result<String, Error> {
    let bytes = postcard::to_stdvec(entries).map_err(|_| Error::Damaged)?;
    let (name, unfinished) = (name_of(&bytes), folder.join("catalog-unfinished"));
    fs::write(&unfinished, bytes)
        .and_then(|()| fs::rename(&unfinished, folder.join(&name)))
        .map_err(Error::io(folder))?;
    Ok(name)
}

pub(crate) fn remove_all_but(folder: &Path, name: &str) {
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        if file
            .file_name()
            .to_str()
            .is_some_and(|found| found.starts_with("catalog-") && found != name)
        {
            // One that cannot be removed now goes with the next commit.
            let _ = fs::remove_file(file.path());
        }
    }
}

fn name_of(bytes: &[u8]) -> String {
    format!("{PREFIX}{:016x}", xxh3_64(bytes))
}
