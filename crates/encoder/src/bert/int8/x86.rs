//! The kernels for AVX-512 with VNNI, for AVX2 and for SSSE3.
//!
//! They use pointers and counted loops, since one bounds check or call that is not inlined moves
//! the sums out of their registers.

#![allow(unsafe_code, clippy::needless_range_loop)]

use std::arch::x86_64::*;

use super::{DEPTH_STEP, Job, PANEL, TILE_ROWS, Tile};

/// The bytes that a panel holds for one group of inputs.
const GROUP_BYTES: usize = PANEL * DEPTH_STEP;

#[target_feature(enable = "avx512vnni")]
pub fn with_vnni(job: Job) {
    job.run(|rows, weights, ahead| vnni_tile(rows, weights, ahead));
}

#[target_feature(enable = "avx2")]
pub fn with_avx2(job: Job) {
    job.run(|rows, weights, _| avx2_tile(rows, weights));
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

/// Sixteen registers have room for two rows of half a panel at a time.
#[target_feature(enable = "avx2")]
#[inline]
fn avx2_tile(rows: &[u8], weights: &[u8]) -> Tile {
    let groups = weights.len() / GROUP_BYTES;
    assert!(rows.len() == TILE_ROWS * groups * DEPTH_STEP);
    let (rows, weights) = (rows.as_ptr().cast::<Four>(), weights.as_ptr().cast::<__m256i>());
    let ones = _mm256_set1_epi16(1);
    let mut tile = [[[_mm256_setzero_si256(); 4]; 2]; TILE_ROWS];
    for half in 0..2 {
        for first in (0..TILE_ROWS).step_by(2) {
            let mut sums = [[_mm256_setzero_si256(); 4]; 2];
            for group in 0..groups {
                for r in 0..2 {
                    // SAFETY: by the assertion, each row has `groups` groups of four bytes.
                    let inputs =
                        _mm256_set1_epi32(unsafe { *rows.add((first + r) * groups + group) }.0);
                    for v in 0..4 {
                        // SAFETY: each of the `groups` groups of weights is eight vectors long.
                        let columns =
                            unsafe { _mm256_loadu_si256(weights.add(group * 8 + half * 4 + v)) };
                        let pairs = _mm256_maddubs_epi16(inputs, columns);
                        sums[r][v] = _mm256_add_epi32(sums[r][v], _mm256_madd_epi16(pairs, ones));
                    }
                }
            }
            [tile[first][half], tile[first + 1][half]] = sums;
        }
    }
    // SAFETY: both are plain integers, 64 to a row.
    unsafe { std::mem::transmute(tile) }
}

/// The same in vectors of half the width, for small CPUs and for virtual ones that hide AVX2.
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
