//! Rows of activations in 8 bits, each with a scale and an offset of its own.

use rten_simd::{Isa, SimdOp};
use rten_vecmath::MinMax;

use super::{DEPTH_PADDING, Kernel, TILE_ROWS};

/// Adding this leaves a small number, rounded, in the low bits of a float. Unlike `round` and
/// `as`, that vectorises on every CPU.
pub const ROUNDER: f32 = 12_582_912.0;

/// A matrix of activations, quantised row by row.
#[derive(Default)]
pub struct Rows {
    /// Padded to whole groups and tiles. The padding is multiplied by zero weights or never used.
    bytes: Vec<u8>,
    pub(super) depth: usize,
    /// A row's numbers are `byte × scale + offset`.
    pub(super) scales: Vec<(f32, f32)>,
}

impl Rows {
    /// Replaces the rows with those of `input`, which are `width` long.
    pub fn fill(&mut self, kernel: Kernel, input: &[f32], width: usize) {
        self.depth = width.next_multiple_of(DEPTH_PADDING);
        let length = (input.len() / width).next_multiple_of(TILE_ROWS) * self.depth;
        self.bytes.resize(length.max(self.bytes.len()), 0);
        self.scales.clear();
        let lowest = if kernel.has_signed_rows() { -128.0 } else { 0.0 };
        for (row, bytes) in input.chunks_exact(width).zip(self.bytes.chunks_exact_mut(self.depth)) {
            self.scales.push(Quantise { row, bytes, lowest }.dispatch());
        }
    }

    #[inline(always)]
    pub(super) fn tile(&self, first_row: usize) -> &[u8] {
        &self.bytes[first_row * self.depth..][..TILE_ROWS * self.depth]
    }
}

struct Quantise<'a> {
    row: &'a [f32],
    bytes: &'a mut [u8],
    lowest: f32,
}

impl SimdOp for Quantise<'_> {
    type Output = (f32, f32);

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> (f32, f32) {
        let (min, max) = MinMax::new(self.row).eval(isa);
        let (min, max) = (min.min(0.0), max.max(0.0));
        // Zero gets a byte of its own, since most outputs of GELU are near it and their errors
        // would add up. Rounding it may push the largest number half a step up: hence not 255.
        let scale = ((max - min) / 254.4).max(f32::MIN_POSITIVE);
        let inverse = scale.recip();
        let shift = (ROUNDER - min * inverse) + self.lowest;
        for (byte, x) in self.bytes.iter_mut().zip(self.row) {
            *byte = (x * inverse + shift).to_bits() as u8;
        }
        (scale, (ROUNDER - shift) * scale)
    }
}
