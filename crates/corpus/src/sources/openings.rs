//! Learns from what was opened after a search, so that a like question finds it at once. The words of
//! a question are kept only as hashes, on this device, in the cache.

use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use rutter_context::{Context, Error};
use rutter_index::Entry;
use rutter_index::search::{Opened, Query};
use rutter_vault::disk;
use xxhash_rust::xxh3::xxh3_64;

use super::SearchSources;

/// A hit that is opened later than this was opened for another reason.
const SOON_SECONDS: i64 = 10 * 60;

const MOST_HITS: usize = 10;
const MOST_WORDS: usize = 22;
const NO_WORDS: [u32; MOST_WORDS] = [0; MOST_WORDS];
/// In place of a note that needs no lift. Opening it still shows that the others were not wanted.
const FIRST_ANYWAY: u64 = 0;
/// One word says too little of what was sought.
const FEWEST_WORDS: usize = 2;
/// So many of the newest records are kept in each file.
const KEPT_OFFERS: usize = 100;
const KEPT_OPENINGS: usize = 500;
/// Two questions are alike once they share this much of all their words.
const ALIKE: f32 = 0.5;

/// A question, and one of its hits.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    /// Of the other fields, since a crash may cut a record short.
    sum: u64,
    seconds: i64,
    file: u64,
    folder: u64,
    note: u64,
    /// Filled up with zeros.
    words: [u32; MOST_WORDS],
}

/// The hits of recent searches, and those of them that were opened.
pub struct Openings {
    offered: PathBuf,
    opened: PathBuf,
    now: i64,
}

impl Openings {
    pub fn of(cx: &Context<'_>) -> Result<Self, Error> {
        let folder = cx.environment.cache_folder()?.join("openings");
        let now = cx.now().as_second();
        Ok(Self { offered: folder.join("offered"), opened: folder.join("opened"), now })
    }

    /// Notes that `query` gave `hits`, each a folder and a path in it. If the query alone put the first
    /// in its place, opening that teaches nothing.
    pub fn offer(&self, query: &Query, hits: &[(&str, &str)], has_phrasings: bool) {
        let words = words_of(query).unwrap_or_default();
        let record = |hit @ &(folder, path): &(&str, &str)| {
            let note =
                if has_phrasings || *hit != hits[0] { Entry::id_of(path) } else { FIRST_ANYWAY };
            let folder = Path::new(folder);
            let (file, folder) = (id_of(&folder.join(path)), id_of(folder));
            Record { sum: 0, seconds: self.now, file, folder, note, words }.sealed()
        };
        append(&self.offered, hits.iter().take(MOST_HITS).map(record).collect(), KEPT_OFFERS);
    }

    /// Ties a file to the last search that offered it, if that was just now.
    pub fn open(&self, files: &[PathBuf]) {
        // Whoever opens several at once has not chosen.
        let [file] = files else { return };
        let file = id_of(file);
        let offer = read(&self.offered).into_iter().rfind(|one| one.file == file).filter(|one| {
            (0..=SOON_SECONDS).contains(&(self.now - one.seconds)) && one.words != NO_WORDS
        });
        append(&self.opened, Vec::from_iter(offer), KEPT_OPENINGS);
    }

    /// What was opened in `sources` after questions like `query`. People open hits until one answers,
    /// so for each question only the last counts.
    pub fn after(&self, query: &Query, sources: &SearchSources) -> Vec<Opened> {
        let Some(words) = words_of(query) else { return Vec::new() };
        let opened = |record: Record| {
            let likeness = (shared(&words, &record.words) - ALIKE) / (1.0 - ALIKE);
            let mut folders = sources.folders.iter().filter(|_| likeness > 0.0);
            let source = folders.position(|indexed| id_of(&indexed.folder) == record.folder)?;
            Some(Opened { source, note: record.note, likeness })
        };
        let all = read(&self.opened);
        let last: HashMap<_, _> = all.iter().map(|one| (one.words, one.file)).collect();
        let counts = |one: &Record| one.note != FIRST_ANYWAY && last[&one.words] == one.file;
        all.into_iter().filter(counts).filter_map(opened).collect()
    }

    pub fn clear(&self) -> Result<(), Error> {
        Ok([&self.offered, &self.opened].into_iter().try_for_each(|file| disk::remove(file))?)
    }
}

impl Record {
    fn sealed(self) -> Self {
        Self { sum: xxh3_64(bytemuck::bytes_of(&Self { sum: 0, ..self })), ..self }
    }
}

/// Either kind of slash gives the same.
fn id_of(location: &Path) -> u64 {
    xxh3_64(location.components().collect::<PathBuf>().as_os_str().as_encoded_bytes())
}

fn words_of(query: &Query) -> Option<[u32; MOST_WORDS]> {
    let hash = |term: &str| (xxh3_64(term.as_bytes()) as u32).max(1);
    let mut words: Vec<u32> = query.telling_terms().into_iter().map(hash).collect();
    words.sort_unstable();
    (words.len() >= FEWEST_WORDS).then(|| std::array::from_fn(|at| *words.get(at).unwrap_or(&0)))
}

/// The share of the words of both that each has.
fn shared(one: &[u32], other: &[u32]) -> f32 {
    let both = one.iter().filter(|&word| *word != 0 && other.contains(word)).count();
    let all = one.iter().chain(other).filter(|&&word| word != 0).count();
    (2 * both) as f32 / all as f32
}

fn read(file: &Path) -> Vec<Record> {
    let bytes = disk::read(file).ok().flatten().unwrap_or_default();
    let records = bytes.chunks_exact(size_of::<Record>()).map(bytemuck::pod_read_unaligned);
    records.filter(|record: &Record| record.sum == record.sealed().sum).collect()
}

/// What cannot be stored is only not learned.
fn append(file: &Path, new: Vec<Record>, kept: usize) {
    if new.is_empty() {
        return;
    }
    let (length, size) = (file.metadata().map_or(0, |it| it.len() as usize), size_of::<Record>());
    if length.is_multiple_of(size) && length < 2 * kept * size {
        let _ = disk::append(file, bytemuck::cast_slice(&new));
    } else {
        let all = [read(file), new].concat();
        let newest = &all[all.len().saturating_sub(kept)..];
        let _ = disk::write_unflushed(file, bytemuck::cast_slice(newest));
    }
}
