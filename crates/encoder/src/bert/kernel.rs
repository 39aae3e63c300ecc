//! A single-threaded matrix product that reads its left operand in place.
//!
//! `rten-gemm` copies its operands and starts a thread pool. Both cost more than the arithmetic
//! when one operand is small, as in a short query or a single attention head.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

/// Six rows of two vectors keep twelve sums in registers, leaving four for operands on AVX2.
const TILE_ROWS: usize = 6;
const CACHE_LINE: usize = 64 / size_of::<f32>();

/// How many floats a SIMD vector holds on this CPU.
pub fn lanes() -> usize {
    struct Lanes;
    impl SimdOp for Lanes {
        type Output = usize;
        fn eval<I: Isa>(self, isa: I) -> usize {
            isa.f32().len()
        }
    }
    Lanes.dispatch()
}

/// Resizes `buffer` to offer `length` floats that start on a cache line.
pub fn aligned(buffer: &mut Vec<f32>, length: usize) -> &mut [f32] {
    if buffer.len() < length + CACHE_LINE {
        buffer.resize(length + CACHE_LINE, 0.0);
    }
    let start = buffer.as_ptr().align_offset(64).min(CACHE_LINE);
    &mut buffer[start..][..length]
}

/// `out = left × right`, all row-major. Run it with `dispatch`.
pub struct Product<'a> {
    /// Rows of `right.len() / columns` numbers, which start `left_stride` apart.
    pub left: &'a [f32],
    pub left_stride: usize,
    pub right: &'a [f32],
    pub out: &'a mut [f32],
    /// The width of `right` and of `out`: a multiple of [`lanes`].
    pub columns: usize,
}

impl SimdOp for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) {
        let lanes = isa.f32().len();
        let (rows, depth) = (self.out.len() / self.columns, self.right.len() / self.columns);
        for row in (0..rows).step_by(TILE_ROWS) {
            // A last, short tile repeats its final row, which saves a second kernel.
            let mut left = [self.left; TILE_ROWS];
            for (offset, left) in left.iter_mut().enumerate() {
                *left = &left[(row + offset).min(rows - 1) * self.left_stride..][..depth];
            }
            let mut column = 0;
            while column + 2 * lanes <= self.columns {
                self.tile::<I, 2>(isa, left, row, column);
                column += 2 * lanes;
            }
            if column < self.columns {
                self.tile::<I, 1>(isa, left, row, column);
            }
        }
    }
}

impl Product<'_> {
    #[inline(always)]
    fn tile<I: Isa, const VECTORS: usize>(
        &mut self,
        isa: I,
        left: [&[f32]; TILE_ROWS],
        row: usize,
        column: usize,
    ) {
        let ops = isa.f32();
        let mut sums = [[ops.zero(); VECTORS]; TILE_ROWS];
        let right = self.right.chunks_exact(self.columns);
        for (step, right) in (0..left[0].len()).zip(right) {
            let right = ops.load_many::<VECTORS>(&right[column..]);
            for (sums, left) in sums.iter_mut().zip(left) {
                let left = ops.splat(left[step]);
                for (sum, right) in sums.iter_mut().zip(right) {
                    *sum = ops.mul_add(left, right, *sum);
                }
            }
        }
        let out = self.out[row * self.columns..].chunks_exact_mut(self.columns);
        for (sums, out) in sums.into_iter().zip(out) {
            for (vector, sum) in sums.into_iter().enumerate() {
                ops.store(sum, &mut out[column + vector * ops.len()..]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_schoolbook_product_on_ragged_tiles() {
        let (depth, left_stride) = (5, 7);
        for (rows, vectors) in [(1, 1), (6, 2), (13, 3)] {
            let columns = vectors * lanes();
            let left: Vec<f32> = (0..rows * left_stride).map(|i| (i % 11) as f32).collect();
            let right: Vec<f32> = (0..depth * columns).map(|i| (i % 13) as f32).collect();
            let mut out = vec![f32::NAN; rows * columns];
            Product { left: &left, left_stride, right: &right, out: &mut out, columns }.dispatch();
            for (index, found) in out.into_iter().enumerate() {
                let (row, column) = (index / columns, index % columns);
                let term = |k| left[row * left_stride + k] * right[k * columns + column];
                assert_eq!(found, (0..depth).map(term).sum::<f32>());
            }
        }
    }
}
