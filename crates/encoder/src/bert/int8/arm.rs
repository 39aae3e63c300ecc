//! The kernel for ARM's dot product instruction.
//!
//! It uses pointers and counted loops, since one bounds check or call that is not inlined moves
//! the sums out of their registers.

#![allow(unsafe_code, clippy::needless_range_loop)]

use std::arch::aarch64::*;

use super::{DEPTH_STEP, GROUP_BYTES, Job, TILE_ROWS, Tile};

#[target_feature(enable = "dotprod")]
pub fn with_dotprod(job: Job) {
    job.run(|rows, weights, _| tile(rows, weights));
}

/// Adds to each of four sums the dot product of its column's group with group `LANE` of `inputs`.
/// The intrinsic for this is not yet stable.
#[target_feature(enable = "dotprod")]
#[inline]
fn dot<const LANE: usize>(mut sums: int32x4_t, columns: int8x16_t, inputs: int8x16_t) -> int32x4_t {
    // SAFETY: the instruction touches only these registers.
    unsafe {
        std::arch::asm!(
            "sdot {sums:v}.4s, {columns:v}.16b, {inputs:v}.4b[{lane}]",
            sums = inout(vreg) sums,
            columns = in(vreg) columns,
            inputs = in(vreg) inputs,
            lane = const LANE,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

/// Six rows of a quarter of a panel keep 24 sums in registers, and six more hold four groups of each row.
#[target_feature(enable = "dotprod")]
#[inline]
fn tile(rows: &[u8], weights: &[u8]) -> Tile {
    let groups = weights.len() / GROUP_BYTES;
    assert!(rows.len() == TILE_ROWS * groups * DEPTH_STEP && groups.is_multiple_of(4));
    let (rows, weights) = (rows.as_ptr().cast::<i8>(), weights.as_ptr().cast::<i8>());
    let mut tile = [[[vdupq_n_s32(0); 4]; 4]; TILE_ROWS];
    for quarter in 0..4 {
        let mut sums = [[vdupq_n_s32(0); 4]; TILE_ROWS];
        for group in (0..groups).step_by(4) {
            let mut inputs = [vdupq_n_s8(0); TILE_ROWS];
            for r in 0..TILE_ROWS {
                // SAFETY: by the assertion, each row has four more groups of four bytes.
                inputs[r] = unsafe { vld1q_s8(rows.add((r * groups + group) * DEPTH_STEP)) };
            }
            macro_rules! add_lanes {
                ($($lane:literal)*) => {$(
                    for v in 0..4 {
                        let at = (group + $lane) * GROUP_BYTES + (quarter * 4 + v) * 16;
                        // SAFETY: each of the `groups` groups of weights is sixteen vectors long.
                        let columns = unsafe { vld1q_s8(weights.add(at)) };
                        for r in 0..TILE_ROWS {
                            sums[r][v] = dot::<$lane>(sums[r][v], columns, inputs[r]);
                        }
                    }
                )*};
            }
            add_lanes!(0 1 2 3);
        }
        for r in 0..TILE_ROWS {
            tile[r][quarter] = sums[r];
        }
    }
    // SAFETY: both are plain integers, 64 to a row.
    unsafe { std::mem::transmute(tile) }
}
