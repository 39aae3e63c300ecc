//! The vector cache: an append-only file for each model, keyed by passage text.
//!
//! After a header of two `u32` (magic, dimensions), each record is a `u64` key, a `u32` checksum and
//! one signed byte per dimension. A record is tested whenever it is read, and a damaged one counts as
//! missing. Losing any of it costs only time.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt, HashSet};
use memmap2::Mmap;
use rayon::prelude::*;
use rutter_encoder::dot_i8;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::sketches::{DAMAGED, Sketches, sketch};
use crate::{Error, Snapshot};

const MAGIC: [u8; 4] = *b"rtv2";
const HEADER: usize = 8;
const RECORD_HEADER: usize = 12;
/// The file is rewritten once this many records, and a quarter of all, belong to no passage.
const SLACK_RECORDS: usize = 64;

/// The cached passage vectors of one model for one folder.
pub struct Vectors {
    file: PathBuf,
    map: Option<Mmap>,
    dimensions: usize,
    sketches: (PathBuf, OnceLock<Sketches>),
    /// Names the last snapshot of which every passage had a vector.
    coverage_file: PathBuf,
    /// By key: the record's number. Never built if every passage has a vector.
    numbers: OnceLock<HashMap<u64, usize>>,
}

/// A vector as signed bytes, with the scale that restores its length to one.
pub struct Quantised {
    scale: f32,
    values: Vec<i8>,
}

impl Quantised {
    pub fn new(vector: &[f32]) -> Self {
        let largest =
            vector.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        let values: Vec<i8> =
            vector.iter().map(|value| (value / largest * 127.0).round() as i8).collect();
        Self { scale: unit_scale(&values), values }
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot_i8(&self.values, &other.values) as f32 * self.scale * other.scale
    }
}

fn unit_scale(values: &[i8]) -> f32 {
    (dot_i8(values, values).max(1) as f32).sqrt().recip()
}

impl Vectors {
    pub(crate) fn open(folder: &Path, model_id: &str) -> Self {
        let [file, sketches, coverage_file] = ["vectors", "sketches", "covered"]
            .map(|kind| folder.join(format!("{kind}-{model_id}")));
        let map = crate::map(&file);
        let dimensions = dimensions_in(map.as_deref().unwrap_or_default()).unwrap_or(0);
        Self {
            file,
            map,
            dimensions,
            sketches: (sketches, OnceLock::new()),
            coverage_file,
            numbers: OnceLock::new(),
        }
    }

    fn sketches(&self) -> &Sketches {
        let record = |number| {
            let record = self.record_at(number);
            (if is_sound(record) { key_of(record) } else { DAMAGED }, values_of(record))
        };
        self.sketches.1.get_or_init(|| {
            Sketches::open(&self.sketches.0, self.dimensions, self.stored(), record)
        })
    }

    /// Builds the sketches now, so that the first search need not.
    pub fn prepare(&self) {
        self.sketches();
    }

    pub fn contains(&self, key: u64) -> bool {
        self.numbers().contains_key(&key)
    }

    fn coverage_mark(&self, snapshot: &Snapshot) -> String {
        let last = self.stored().checked_sub(1).map(|last| key_of(self.record_at(last)));
        let damaged = self.sketches().keys().filter(|&key| key == DAMAGED).count();
        format!("{} {} {last:?} {damaged}", snapshot.name(), self.stored())
    }

    /// Whether every passage has a vector. A yes is cached until the notes or vectors change.
    pub fn covers(&self, snapshot: &Snapshot) -> bool {
        let mark = self.coverage_mark(snapshot);
        if fs::read(&self.coverage_file).is_ok_and(|known| known == mark.as_bytes()) {
            return true;
        }
        let covers = snapshot.notes().flat_map(crate::Entry::keys).all(|key| self.contains(key));
        // Without the mark, the next search only counts again.
        let _ = covers.then(|| fs::write(&self.coverage_file, mark));
        covers
    }

    /// About the `most` closest passages: how far each is, and its key.
    pub(crate) fn nearest(&self, query: &Quantised, most: usize) -> Vec<(u32, u64)> {
        let fits = self.dimensions == query.values.len() && self.dimensions > 0;
        if fits {
            self.sketches().nearest(&sketch(&query.values).collect::<Vec<_>>(), most)
        } else {
            Vec::new()
        }
    }

    /// The cosine of `query` with each of `keys` that has a vector. After an error, the cache must
    /// be opened again, and then lacks the damaged vector.
    pub(crate) fn cosines(
        &self,
        keys: &HashSet<u64>,
        query: &Quantised,
    ) -> Result<HashMap<u64, f32>, Error> {
        let fits = self.dimensions == query.values.len();
        let wanted: Vec<(usize, u64)> = self
            .sketches()
            .keys()
            .enumerate()
            .filter(|(_, key)| fits && keys.contains(key))
            .collect();
        let cosine = |&(number, key): &(usize, u64)| {
            let values = self.tested(number, key)?.map(values_of);
            Ok(values
                .map(|it| (key, dot_i8(it, &query.values) as f32 * unit_scale(it) * query.scale)))
        };
        let found: Vec<_> =
            wanted.par_iter().with_min_len(512).map(cosine).collect::<Result<_, Error>>()?;
        let mut cosines = HashMap::with_capacity(found.len());
        cosines.extend(found.into_iter().flatten());
        Ok(cosines)
    }

    /// The record, unless it was damaged after it was sketched. Then the sketches go, since making
    /// them again tests every record. If they cannot go, there is no use in trying again.
    fn tested(&self, number: usize, key: u64) -> Result<Option<&[u8]>, Error> {
        let record = self.record_at(number);
        if is_sound(record) && key_of(record) == key {
            return Ok(Some(record));
        }
        fs::remove_file(&self.sketches.0).map_or(Ok(None), |()| Err(Error::Damaged))
    }

    /// The mean of the vectors that there are for `keys`.
    pub fn mean(&self, keys: impl Iterator<Item = u64>) -> Option<Quantised> {
        let mut sum = vec![0.0; self.dimensions];
        let records = keys.filter_map(|key| self.record(key)).map(values_of);
        let added = records.map(|values| {
            let scale = unit_scale(values);
            sum.iter_mut().zip(values).for_each(|(sum, &value)| *sum += scale * f32::from(value))
        });
        (added.count() > 0).then(|| Quantised::new(&sum))
    }

    /// Stores vectors. This value does not see them; open the cache again.
    pub fn append(&self, vectors: &[(u64, Vec<f32>)]) -> Result<(), Error> {
        let Some((_, first)) = vectors.first() else { return Ok(()) };
        let mut records = Vec::new();
        for (key, vector) in vectors {
            let values = Quantised::new(vector).values;
            records.extend(key.to_le_bytes().into_iter().chain(checksum(*key, &values)));
            records.extend_from_slice(bytemuck::cast_slice(&values));
        }
        self.append_records(first.len(), &records).map_err(Error::io(&self.file))
    }

    fn append_records(&self, dimensions: usize, records: &[u8]) -> io::Result<()> {
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(&self.file)?;
        file.lock()?;
        let (length, mut header) = (file.metadata()?.len() as usize, [0; HEADER]);
        if length == 0 {
            return file.write_all(&[&header_for(dimensions), records].concat());
        }
        if file.read_exact(&mut header).is_err() || dimensions_in(&header) != Some(dimensions) {
            return self.replace(dimensions, records);
        }
        let partial = (length - HEADER) % (RECORD_HEADER + dimensions);
        file.seek(SeekFrom::Start((length - partial) as u64))?;
        file.write_all(records)
    }

    /// Drops damaged records and, once there are enough of them, those not in `live`.
    pub fn tidy(&self, live: &HashSet<u64>) -> Result<(), Error> {
        self.keep_only(live, SLACK_RECORDS.max(self.stored() / 4))
    }

    /// Whether [`tidy`](Self::tidy) would free much, told without reading the vectors.
    pub fn is_bloated(&self, snapshot: &Snapshot) -> bool {
        let passages: usize = snapshot.notes().map(|entry| entry.summary.passages as usize).sum();
        self.stored() > passages + SLACK_RECORDS.max(self.stored() / 4)
    }

    fn stored(&self) -> usize {
        self.map
            .as_ref()
            .filter(|_| self.dimensions > 0)
            .map_or(0, |map| (map.len() - HEADER) / (RECORD_HEADER + self.dimensions))
    }

    pub(crate) fn keep_only(&self, live: &HashSet<u64>, slack: usize) -> Result<(), Error> {
        let wanted = live.iter().filter(|&&key| self.contains(key)).count();
        let mut kept: Vec<&[u8]> = live.iter().filter_map(|&key| self.record(key)).collect();
        // A file that cannot be read may still hold vectors of text that is gone.
        let is_readable = self.map.is_none() || self.dimensions > 0;
        if is_readable && kept.len() == wanted && self.stored() - wanted <= slack {
            return Ok(());
        }
        // In their old order, neighbouring passages stay neighbours for the scan.
        kept.sort_by_key(|record| record.as_ptr());
        self.replace(self.dimensions, &kept.concat()).map_err(Error::io(&self.file))
    }

    fn replace(&self, dimensions: usize, records: &[u8]) -> io::Result<()> {
        crate::replace(&self.file, &[&header_for(dimensions), records])?;
        // The sketches and the coverage mark still describe the dropped vectors.
        let _ = [&self.sketches.0, &self.coverage_file].map(fs::remove_file);
        Ok(())
    }

    fn numbers(&self) -> &HashMap<u64, usize> {
        self.numbers.get_or_init(|| self.sketches().keys().zip(0..).collect())
    }

    fn record(&self, key: u64) -> Option<&[u8]> {
        self.tested(*self.numbers().get(&key)?, key).ok()?
    }

    fn record_at(&self, number: usize) -> &[u8] {
        let size = RECORD_HEADER + self.dimensions;
        &self.map.as_deref().unwrap_or_default()[HEADER + number * size..][..size]
    }
}

fn header_for(dimensions: usize) -> Vec<u8> {
    [MAGIC, (dimensions as u32).to_le_bytes()].concat()
}

fn dimensions_in(header: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*header.strip_prefix(&MAGIC)?.first_chunk()?) as usize)
}

fn key_of(record: &[u8]) -> u64 {
    u64::from_le_bytes(field(record))
}

fn values_of(record: &[u8]) -> &[i8] {
    bytemuck::cast_slice(&record[RECORD_HEADER..])
}

fn checksum(key: u64, values: &[i8]) -> [u8; 4] {
    (xxh3_64_with_seed(bytemuck::cast_slice(values), key) as u32).to_le_bytes()
}

fn is_sound(record: &[u8]) -> bool {
    checksum(key_of(record), values_of(record)) == field(&record[8..])
}

fn field<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.first_chunk().copied().unwrap_or([0; N])
}
