//! For each word that a model knows, the words closest to it in meaning. They are worked out once, so
//! that a search can look for "dog" when it is asked about "pets".

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::bert::{Kernel, Products};
use crate::cache::Derived;

/// Raise the number with any change to what [`table`] writes.
pub const KIND: &str = "related-1";
/// Vocabularies list their common words first, and the work grows with the square of this.
pub const MOST_WORDS: usize = 32_000;
pub const MOST_BYTES: usize = MOST_WORDS * size_of::<Row>();
const NEIGHBOURS: usize = 19;
/// Below this cosine, two words have little in common.
const LEAST: f32 = 0.25;
/// Their products with all words stay in the cache.
const BLOCK_WORDS: usize = 12;

/// A word and its neighbours, closest first. Rows are sorted by word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Row {
    word: u32,
    /// A word in the low three bytes, and its closeness in the high one. Zero ends the list.
    neighbours: [u32; NEIGHBOURS],
}

/// A table that [`table`] made. Words go by their places in the vocabulary.
pub struct Related(pub Derived);

impl Related {
    /// Each with its closeness, from 0 to 1.
    pub fn to(&self, word: u32) -> impl Iterator<Item = (u32, f32)> {
        let rows: &[Row] = bytemuck::cast_slice(self.0.bytes());
        let row = rows.binary_search_by_key(&word, |row| row.word).ok().map(|at| &rows[at]);
        let packed = row.into_iter().flat_map(|row| row.neighbours).take_while(|&one| one != 0);
        packed.map(|one| (one & 0xff_ffff, (one >> 24) as f32 / 255.0))
    }
}

/// `vectors` has one for each of `words`, end to end.
pub fn table(kernel: Kernel, words: &[u32], mut vectors: Vec<f32>) -> Vec<u8> {
    let Some(width) = vectors.len().checked_div(words.len()) else { return Vec::new() };
    centre(&mut vectors, width);
    let products = Products::with(kernel, &vectors, width);
    let blocks = vectors.par_chunks(BLOCK_WORDS * width).enumerate();
    let rows = blocks.map_init(Vec::new, |cosines, (block, vectors)| {
        products.of(vectors, cosines);
        let numbered = cosines.chunks_exact(words.len()).zip(block * BLOCK_WORDS..);
        numbered.map(|(cosines, own)| row(words, own, cosines)).collect::<Vec<_>>()
    });
    bytemuck::cast_slice(&rows.flatten_iter().collect::<Vec<Row>>()).to_vec()
}

/// Takes away what all words have in common, which differs from model to model, and leaves unit vectors.
fn centre(vectors: &mut [f32], width: usize) {
    let (mut mean, count) = (vec![0.0; width], (vectors.len() / width) as f32);
    for vector in vectors.chunks_exact(width) {
        mean.iter_mut().zip(vector).for_each(|(mean, x)| *mean += x / count);
    }
    for vector in vectors.chunks_exact_mut(width) {
        vector.iter_mut().zip(&mean).for_each(|(x, mean)| *x -= mean);
        let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        vector.iter_mut().for_each(|x| *x /= length);
    }
}

fn row(words: &[u32], own: usize, cosines: &[f32]) -> Row {
    let mut close = Vec::new();
    for (at, &cosine) in cosines.iter().enumerate() {
        if cosine > LEAST && at != own {
            let closeness = ((cosine - LEAST) / (1.0 - LEAST) * 255.0).ceil() as u8;
            close.push(u32::from(closeness) << 24 | words[at]);
        }
    }
    close.sort_unstable_by(|a, b| b.cmp(a));
    let neighbours = std::array::from_fn(|at| close.get(at).copied().unwrap_or(0));
    Row { word: words[own], neighbours }
}
