//! The vector cache: an append-only file for each model, keyed by passage text.
//!
//! After a header of two `u32` (magic, dimensions), each record is a `u64` key, an `f32` scale and
//! one signed byte per dimension. Losing any of it costs only time.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use memmap2::Mmap;
use rutter_encoder::dot_i8;

use crate::Error;

const MAGIC: [u8; 4] = *b"rtv1";
const HEADER: usize = 8;
const RECORD_HEADER: usize = 12;
/// The file is rewritten once this many records, and a quarter of all, belong to no passage.
const SLACK_RECORDS: usize = 64;

pub struct Vectors {
    file: PathBuf,
    map: Option<Mmap>,
    dimensions: usize,
    /// By key: where the record starts.
    offsets: HashMap<u64, usize>,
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
}

impl Quantised {
    pub fn cosine(&self, other: &Self) -> f32 {
        dot_i8(&self.values, &other.values) as f32 * self.scale * other.scale
    }
}

fn unit_scale(values: &[i8]) -> f32 {
    (dot_i8(values, values).max(1) as f32).sqrt().recip()
}

impl Vectors {
    pub(crate) fn open(file: PathBuf) -> Self {
        // SAFETY: writers only add to the file, cut off a partial record that no reader looks at,
        // or rename another file over it. None of these changes the mapped records.
        #[expect(unsafe_code)]
        let map = File::open(&file).and_then(|file| unsafe { Mmap::map(&file) }).ok();
        let bytes = map.as_deref().unwrap_or_default();
        let dimensions = dimensions_in(bytes).unwrap_or(0);
        let records = bytes.get(HEADER..).filter(|_| dimensions > 0).unwrap_or_default();
        let size = RECORD_HEADER + dimensions;
        let keys = records.chunks_exact(size).map(|record| u64::from_le_bytes(field(record)));
        let offsets = keys.zip((HEADER..).step_by(size)).collect();
        Self { file, map, dimensions, offsets }
    }

    pub fn contains(&self, key: u64) -> bool {
        self.offsets.contains_key(&key)
    }

    pub(crate) fn cosine(&self, key: u64, query: &Quantised) -> Option<f32> {
        let (scale, values) =
            parts(self.record(key).filter(|_| self.dimensions == query.values.len())?);
        Some(dot_i8(values, &query.values) as f32 * scale * query.scale)
            .filter(|cosine| cosine.abs() < 1.01)
    }

    /// The mean of the vectors that there are for `keys`.
    pub fn mean(&self, keys: impl Iterator<Item = u64>) -> Option<Quantised> {
        let mut sum = vec![0.0; self.dimensions];
        let records = keys.filter_map(|key| self.record(key)).map(parts);
        let added = records.map(|(scale, values)| {
            sum.iter_mut().zip(values).for_each(|(sum, &value)| *sum += scale * f32::from(value))
        });
        (added.count() > 0).then(|| Quantised::new(&sum))
    }

    /// Stores vectors. This value does not see them; open the cache again.
    pub fn append(&self, vectors: &[(u64, Vec<f32>)]) -> Result<(), Error> {
        let Some((_, first)) = vectors.first() else { return Ok(()) };
        let mut records = Vec::new();
        for (key, vector) in vectors {
            let Quantised { scale, values } = Quantised::new(vector);
            records.extend(key.to_le_bytes().into_iter().chain(scale.to_le_bytes()));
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

    fn stored(&self) -> usize {
        self.map.as_ref().map_or(0, |map| map.len() / (RECORD_HEADER + self.dimensions))
    }

    pub(crate) fn keep_only(&self, live: &HashSet<u64>, slack: usize) -> Result<(), Error> {
        let mut kept: Vec<&[u8]> = live.iter().filter_map(|&key| self.record(key)).collect();
        let wanted = kept.len();
        kept.retain(|record| parts(record).0 == unit_scale(parts(record).1));
        if kept.len() == wanted && self.stored() - wanted <= slack {
            return Ok(());
        }
        // In their old order, neighbouring passages stay neighbours for the scan.
        kept.sort_by_key(|record| record.as_ptr());
        self.replace(self.dimensions, &kept.concat()).map_err(Error::io(&self.file))
    }

    fn replace(&self, dimensions: usize, records: &[u8]) -> io::Result<()> {
        let mut new = tempfile::NamedTempFile::new_in(self.file.parent().unwrap_or(&self.file))?;
        new.write_all(&header_for(dimensions))?;
        new.write_all(records)?;
        fs::rename(new.into_temp_path(), &self.file)
    }

    fn record(&self, key: u64) -> Option<&[u8]> {
        let start = *self.offsets.get(&key)?;
        self.map.as_ref()?.get(start..start + RECORD_HEADER + self.dimensions)
    }
}

fn header_for(dimensions: usize) -> Vec<u8> {
    [MAGIC, (dimensions as u32).to_le_bytes()].concat()
}

fn dimensions_in(header: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*header.strip_prefix(&MAGIC)?.first_chunk()?) as usize)
}

fn parts(record: &[u8]) -> (f32, &[i8]) {
    (f32::from_le_bytes(field(&record[8..])), bytemuck::cast_slice(&record[RECORD_HEADER..]))
}

fn field<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.first_chunk().copied().unwrap_or([0; N])
}
