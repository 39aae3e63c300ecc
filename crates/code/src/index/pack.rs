//! Many files' entries in one run of bytes, of which a question reads only what it needs. Each part
//! has a checksum of its own.
//!
//! A pack is the files' facts, then sorted pairs of key and file, then a table of both, then the
//! table's length and checksum.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::entry::{Entry, Label};

/// Raise it with any change to what this crate makes of a text, other than in its query files.
const VERSION: u64 = 3;
const PAIRS_PER_BLOCK: usize = 512;

#[derive(Serialize, Deserialize)]
struct Part {
    bytes: Range<usize>,
    sum: u32,
}

#[derive(Serialize, Deserialize)]
struct Row {
    path: Range<usize>,
    label: Label,
    facts: Part,
}

#[derive(Default, Serialize, Deserialize)]
struct Table {
    paths: String,
    rows: Vec<Row>,
    /// Each with its last key.
    blocks: Vec<(u32, Part)>,
    remark: Option<Part>,
}

/// Files in the order of their paths.
pub struct Pack {
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
    table: Table,
    sum: u64,
}

/// The parser's rules are hashed too, so that a pack made under other rules is not read.
fn table_sum(table: &[u8]) -> u64 {
    let mut hasher = Xxh3::with_seed(VERSION);
    crate::rules().for_each(|rules| hasher.update(rules.as_bytes()));
    hasher.update(table);
    hasher.digest()
}

impl Default for Pack {
    fn default() -> Self {
        Self { bytes: Box::new([]), table: Table::default(), sum: 0 }
    }
}

impl Pack {
    /// `remark` is kept for the caller.
    pub fn write(mut entries: Vec<Entry>, remark: &[u8]) -> Vec<u8> {
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let size = entries.iter().map(|one| one.facts.len() + 8 * one.keys.len() + 256);
        let mut bytes = Vec::with_capacity(size.sum::<usize>() + remark.len());
        let mut add = |part: &[u8]| {
            bytes.extend_from_slice(part);
            Part { bytes: bytes.len() - part.len()..bytes.len(), sum: xxh3_64(part) as u32 }
        };
        let (mut table, mut pairs) = (Table::default(), Vec::new());
        for (Entry { path, label, facts, keys }, file) in entries.into_iter().zip(0..) {
            pairs.extend(keys.into_iter().map(|key| u64::from(key) << 32 | file));
            table.paths.push_str(&path);
            let path = table.paths.len() - path.len()..table.paths.len();
            table.rows.push(Row { path, label, facts: add(&facts) });
        }
        pairs.sort_unstable();
        for block in pairs.chunks(PAIRS_PER_BLOCK) {
            let last = (block[block.len() - 1] >> 32) as u32;
            table.blocks.push((last, add(bytemuck::cast_slice(block))));
        }
        table.remark = Some(add(remark));
        let table = postcard::to_stdvec(&table).unwrap_or_default();
        bytes.extend(&table);
        bytes.extend([table.len() as u64, table_sum(&table)].map(u64::to_le_bytes).as_flattened());
        bytes
    }

    /// `None` if its table is damaged, or was made under other rules.
    pub fn open(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Option<Self> {
        let (rest, sum) = bytes.as_ref().split_last_chunk()?;
        let (rest, length) = rest.split_last_chunk()?;
        let table = rest.get(rest.len().checked_sub(u64::from_le_bytes(*length) as usize)?..)?;
        let sum = Some(u64::from_le_bytes(*sum)).filter(|&sum| sum == table_sum(table))?;
        Some(Self { table: postcard::from_bytes(table).ok()?, sum, bytes: Box::new(bytes) })
    }

    /// It tells this pack from any other.
    pub fn checksum(&self) -> u64 {
        self.sum
    }

    pub fn remark(&self) -> Option<&[u8]> {
        self.part(self.table.remark.as_ref()?)
    }

    pub fn files(&self) -> usize {
        self.table.rows.len()
    }

    fn part(&self, part: &Part) -> Option<&[u8]> {
        let bytes = (*self.bytes).as_ref().get(part.bytes.clone())?;
        (xxh3_64(bytes) as u32 == part.sum).then_some(bytes)
    }

    pub(super) fn path(&self, row: u32) -> &str {
        self.table.paths.get(self.table.rows[row as usize].path.clone()).unwrap_or_default()
    }

    pub(super) fn label(&self, row: u32) -> &Label {
        &self.table.rows[row as usize].label
    }

    /// `None` here and below means damage.
    pub(super) fn facts(&self, row: u32) -> Option<&[u8]> {
        self.part(&self.table.rows[row as usize].facts)
    }

    fn pairs(&self, block: &Part) -> Option<impl Iterator<Item = (u32, u32)>> {
        let pairs = self.part(block)?.as_chunks().0.iter().map(|pair| u64::from_ne_bytes(*pair));
        Some(pairs.map(|pair| ((pair >> 32) as u32, pair as u32)))
    }

    pub(super) fn rows_with(&self, key: u32) -> Option<Vec<u32>> {
        let (blocks, mut rows) = (&self.table.blocks, Vec::new());
        for (last, block) in &blocks[blocks.partition_point(|(last, _)| *last < key)..] {
            rows.extend(self.pairs(block)?.filter(|pair| pair.0 == key).map(|pair| pair.1));
            if *last > key {
                break;
            }
        }
        Some(rows)
    }

    pub(super) fn entries(&self) -> Option<Vec<Entry>> {
        let entry = |row| {
            let (path, label) = (self.path(row).into(), self.label(row).clone());
            Some(Entry { path, label, facts: self.facts(row)?.into(), keys: Vec::new() })
        };
        let mut entries: Vec<Entry> = (0..self.files() as u32).map(entry).collect::<Option<_>>()?;
        for (_, block) in &self.table.blocks {
            self.pairs(block)?.for_each(|(key, row)| entries[row as usize].keys.push(key));
        }
        Some(entries)
    }
}
