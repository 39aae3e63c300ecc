//! The key of each stored vector, and a bit for the sign of each of its numbers. Scanning these is
//! eight times less work than scanning the vectors, and finds the few that are worth reading.
//!
//! The file holds all keys, then all sketches, then a checksum, as `u64`. Vectors that were stored
//! after it was written are sketched when it is opened.

use std::collections::BinaryHeap;
use std::path::Path;

use memmap2::Mmap;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

/// The file is written again once this many vectors are not in it.
const LONGEST_TAIL: usize = 1_024;
const SKETCHES_PER_TASK: usize = 1 << 16;

/// In place of the key of a record that fails its checksum. No passage has it.
pub(crate) const DAMAGED: u64 = 0;

pub(crate) struct Sketches {
    words: usize,
    file: Option<Mmap>,
    tail_keys: Vec<u64>,
    tail_bits: Vec<u64>,
}

pub(crate) fn sketch(values: &[i8]) -> impl Iterator<Item = u64> {
    values
        .chunks(64)
        .map(|values| values.iter().fold(0, |bits, &value| bits << 1 | u64::from(value > 0)))
}

impl Sketches {
    /// `record` gives the key and the numbers of each of the `count` stored vectors.
    pub fn open<'v>(
        path: &Path,
        dimensions: usize,
        count: usize,
        record: impl Fn(usize) -> (u64, &'v [i8]),
    ) -> Self {
        let mut sketches = Self {
            words: dimensions.div_ceil(64),
            file: crate::map(path),
            tail_keys: Vec::new(),
            tail_bits: Vec::new(),
        };
        let is_whole = |map: &Mmap| {
            let fits = map.len() % (8 * (1 + sketches.words)) == 8;
            fits && map
                .split_last_chunk()
                .is_some_and(|(content, sum)| xxh3_64(content) == u64::from_ne_bytes(*sum))
        };
        // Records are only added, or dropped with the rest keeping their order.
        let is_current = |keys: &[u64]| {
            keys.len() <= count
                && [0, keys.len() / 2, keys.len().saturating_sub(1)]
                    .iter()
                    .all(|&at| keys.get(at) == Some(&record(at).0))
        };
        if count == 0
            || !sketches.file.as_ref().is_some_and(is_whole)
            || !is_current(sketches.parts()[0].0)
        {
            sketches.file = None;
        }
        for (key, values) in (sketches.parts()[0].0.len()..count).map(&record) {
            sketches.tail_keys.push(key);
            sketches.tail_bits.extend(sketch(values));
        }
        if sketches.tail_keys.len() > LONGEST_TAIL {
            // Without the file, the next search is only slower.
            let _ = sketches.save(path);
        }
        sketches
    }

    /// The keys and sketches of the file, then of the tail.
    fn parts(&self) -> [(&[u64], &[u64]); 2] {
        let stored: &[u64] = self
            .file
            .as_deref()
            .map(|map| bytemuck::cast_slice(&map[..map.len() - 8]))
            .unwrap_or_default();
        [stored.split_at(stored.len() / (1 + self.words)), (&self.tail_keys, &self.tail_bits)]
    }

    fn save(&self, path: &Path) -> std::io::Result<()> {
        let [(keys, bits), (more_keys, more_bits)] = self.parts();
        let mut content = [keys, more_keys, bits, more_bits].concat();
        content.push(xxh3_64(bytemuck::cast_slice(&content)));
        crate::replace(path, &[bytemuck::cast_slice(&content)])
    }

    /// In the order of the records.
    pub fn keys(&self) -> impl Iterator<Item = u64> {
        self.parts().into_iter().flat_map(|(keys, _)| keys).copied()
    }

    /// The `most` sketches that differ least from `wanted`: in how many bits, and their keys.
    pub fn nearest(&self, wanted: &[u64], most: usize) -> Vec<(u32, u64)> {
        let tasks = self.parts().into_iter().flat_map(|(keys, bits)| {
            keys.chunks(SKETCHES_PER_TASK).zip(bits.chunks(SKETCHES_PER_TASK * self.words.max(1)))
        });
        let mut found: Vec<_> = tasks
            .collect::<Vec<_>>()
            .into_par_iter()
            .flat_map_iter(|(keys, bits)| scan(keys, bits, wanted, most))
            .collect();
        found.sort_unstable();
        found.truncate(most);
        found
    }
}

fn scan(keys: &[u64], bits: &[u64], wanted: &[u64], most: usize) -> BinaryHeap<(u32, u64)> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("popcnt") {
        #[target_feature(enable = "popcnt")]
        fn counting_bits_at_once(
            keys: &[u64],
            bits: &[u64],
            wanted: &[u64],
            most: usize,
        ) -> BinaryHeap<(u32, u64)> {
            scan_plainly(keys, bits, wanted, most)
        }
        // SAFETY: the CPU has the one instruction that the function requires.
        #[expect(unsafe_code)]
        return unsafe { counting_bits_at_once(keys, bits, wanted, most) };
    }
    scan_plainly(keys, bits, wanted, most)
}

#[inline(always)]
fn scan_plainly(keys: &[u64], bits: &[u64], wanted: &[u64], most: usize) -> BinaryHeap<(u32, u64)> {
    let (mut best, mut worst) = (BinaryHeap::new(), u32::MAX);
    for (sketch, &key) in bits.chunks_exact(wanted.len()).zip(keys) {
        let mut distance = 0;
        for (a, b) in sketch.iter().zip(wanted) {
            distance += (a ^ b).count_ones();
        }
        if distance <= worst && key != DAMAGED {
            best.push((distance, key));
            if best.len() > most {
                worst = best.pop().map_or(worst, |(distance, _)| distance);
            }
        }
    }
    best
}
