//! The kernels for VNNI in two widths, for AVX2 and for SSSE3.
//!
//! They use pointers and counted loops, since one bounds check or call that is not inlined moves
//! the sums out of their registers.

#![allow(unsafe_code, clippy::needless_range_loop)]

use std::arch::x86_64::*;

use super::{DEPTH_STEP, GROUP_BYTES, Job, TILE_ROWS, Tile};

#[target_feature(enable = "avx512vnni")]
pub fn with_vnni(job: Job) {
    job.run(|rows, weights, ahead| vnni_tile(rows, weights, ahead));
}

#[target_feature(enable = "avx2,avxvnni")]
pub fn with_avx_vnni(job: Job) {
    let add = |sums, inputs, columns| _mm256_dpbusd_avx_epi32(sums, inputs, columns);
    job.run(|rows, weights, ahead| half_width_tile::<6, 2>(rows, weights, ahead, add));
}

/// Its three steps need more registers beside the sums.
#[target_feature(enable = "avx2,fma")]
pub fn with_avx2(job: Job) {
    let add = |sums, inputs, columns| {
        let pairs = _mm256_maddubs_epi16(inputs, columns);
        _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
    };
    job.run(|rows, weights, ahead| half_width_tile::<2, 4>(rows, weights, ahead, add));
}

#[target_feature(enable = "ssse3")]
pub fn with_ssse3(job: Job) {
    job.run(|rows, weights, _| ssse3_tile(rows, weights));
}

#[target_feature(enable = "avx512vnni")]
#[inline]
fn vnni_tile(rows: &[u8], weights: &[u8], ahead: *const u8) -> Tile {
    let groups = weights.len() / GROUP_BYTES;
    assert!(rows.len() == TILE_ROWS * groups * DEPTH_STEP);
    let (rows, weights) = (rows.as_ptr().cast::<Four>(), weights.as_ptr().cast::<__m512i>());
    let mut sums = [[_mm512_setzero_si512(); 4]; TILE_ROWS];
    for group in 0..groups {
        _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(group * 64).cast());
        let mut columns = [_mm512_setzero_si512(); 4];
        for v in 0..4 {
            // SAFETY: each of the `groups` groups of weights is four vectors long.
            columns[v] = unsafe { _mm512_loadu_si512(weights.add(group * 4 + v)) };
        }
        for r in 0..TILE_ROWS {
            // SAFETY: by the assertion, each row has `groups` groups of four bytes.
            let inputs = _mm512_set1_epi32(unsafe { *rows.add(r * groups + group) }.0);
            for v in 0..4 {
                sums[r][v] = _mm512_dpbusd_epi32(sums[r][v], inputs, columns[v]);
            }
        }
    }
    // SAFETY: both are plain integers, 64 to a row.
    unsafe { std::mem::transmute(sums) }
}

/// Sixteen registers have room for the sums of only `ROWS` rows of `VECTORS` vectors at a time.
#[inline(always)]
fn half_width_tile<const ROWS: usize, const VECTORS: usize>(
    rows: &[u8],
    weights: &[u8],
    ahead: *const u8,
    add: impl Fn(__m256i, __m256i, __m256i) -> __m256i,
) -> Tile {
    let groups = weights.len() / GROUP_BYTES;
    assert!(rows.len() == TILE_ROWS * groups * DEPTH_STEP);
    let (rows, weights) = (rows.as_ptr().cast::<Four>(), weights.as_ptr().cast::<__m256i>());
    // SAFETY: this is inlined into kernels that have AVX2. By the assertion, each row has `groups`
    // groups of four bytes, and each of the `groups` groups of weights is eight vectors long.
    unsafe {
        let mut tile = [[_mm256_setzero_si256(); 8]; TILE_ROWS];
        for left in (0..8).step_by(VECTORS) {
            for line in left * groups / 8..(left + VECTORS) * groups / 8 {
                _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(line * 64).cast());
            }
            for top in (0..TILE_ROWS).step_by(ROWS) {
                let mut sums = [[_mm256_setzero_si256(); VECTORS]; ROWS];
                for group in 0..groups {
                    for r in 0..ROWS {
                        let inputs = _mm256_set1_epi32((*rows.add((top + r) * groups + group)).0);
                        for v in 0..VECTORS {
                            let columns = _mm256_loadu_si256(weights.add(group * 8 + left + v));
                            sums[r][v] = add(sums[r][v], inputs, columns);
                        }
                    }
                }
                for r in 0..ROWS {
                    for v in 0..VECTORS {
                        tile[top + r][left + v] = sums[r][v];
                    }
                }
            }
        }
        std::mem::transmute(tile)
    }
}

/// For small CPUs and for virtual ones that hide AVX2.
#[target_feature(enable = "ssse3")]
#[inline]
fn ssse3_tile(rows: &[u8], weights: &[u8]) -> Tile {
    let groups = weights.len() / GROUP_BYTES;
    assert!(rows.len() == TILE_ROWS * groups * DEPTH_STEP);
    let (rows, weights) = (rows.as_ptr().cast::<Four>(), weights.as_ptr().cast::<__m128i>());
    let ones = _mm_set1_epi16(1);
    let mut tile = [[[_mm_setzero_si128(); 4]; 4]; TILE_ROWS];
    for quarter in 0..4 {
        for first in (0..TILE_ROWS).step_by(2) {
            let mut sums = [[_mm_setzero_si128(); 4]; 2];
            for group in 0..groups {
                for r in 0..2 {
                    // SAFETY: by the assertion, each row has `groups` groups of four bytes.
                    let inputs =
                        _mm_set1_epi32(unsafe { *rows.add((first + r) * groups + group) }.0);
                    for v in 0..4 {
                        // SAFETY: each of the `groups` groups of weights is sixteen vectors long.
                        let columns =
                            unsafe { _mm_loadu_si128(weights.add(group * 16 + quarter * 4 + v)) };
                        let pairs = _mm_maddubs_epi16(inputs, columns);
                        sums[r][v] = _mm_add_epi32(sums[r][v], _mm_madd_epi16(pairs, ones));
                    }
                }
            }
            [tile[first][quarter], tile[first + 1][quarter]] = sums;
        }
    }
    // SAFETY: both are plain integers, 64 to a row.
    unsafe { std::mem::transmute(tile) }
}

/// A group of a row's bytes, at any address.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Four(i32);
