//! The product of small matrices of floats, for attention. It reads its left operand in place.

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
            let mut column = 0;
            // AVX-512 has twice the registers.
            while lanes == 16 && column + 4 * lanes <= self.columns {
                self.tile::<I, 4>(isa, rows, depth, row, column);
                column += 4 * lanes;
            }
            while column + 2 * lanes <= self.columns {
                self.tile::<I, 2>(isa, rows, depth, row, column);
                column += 2 * lanes;
            }
            if column < self.columns {
                self.tile::<I, 1>(isa, rows, depth, row, column);
            }
        }
    }
}

impl Product<'_> {
    /// Uses pointers and counted loops, since one call that is not inlined, as an iterator's may
    /// not be, moves all the sums out of their registers.
    #[inline(always)]
    #[allow(unsafe_code, clippy::needless_range_loop)]
    fn tile<I: Isa, const VECTORS: usize>(
        &mut self,
        isa: I,
        rows: usize,
        depth: usize,
        row: usize,
        column: usize,
    ) {
        let ops = isa.f32();
        assert!(column + VECTORS * ops.len() <= self.columns);
        assert!(depth * self.columns <= self.right.len());
        let mut left = [self.left.as_ptr(); TILE_ROWS];
        for r in 0..TILE_ROWS {
            // A last, short tile repeats its final row, which saves a second kernel.
            left[r] = self.left[(row + r).min(rows - 1) * self.left_stride..][..depth].as_ptr();
        }

        let mut sums = [[ops.splat(0.0); VECTORS]; TILE_ROWS];
        for step in 0..depth {
            let mut right = [ops.splat(0.0); VECTORS];
            for v in 0..VECTORS {
                let offset = step * self.columns + column + v * ops.len();
                // SAFETY: by the assertions above, the vector lies within row `step` of `right`.
                right[v] = unsafe { ops.load_ptr(self.right.as_ptr().add(offset)) };
            }
            for r in 0..TILE_ROWS {
                // SAFETY: the pointer came from a slice of `depth` numbers.
                let left = ops.splat(unsafe { *left[r].add(step) });
                for v in 0..VECTORS {
                    sums[r][v] = ops.mul_add(left, right[v], sums[r][v]);
                }
            }
        }
        for r in 0..TILE_ROWS {
            let start = (row + r).min(rows - 1) * self.columns + column;
            let out = self.out[start..][..VECTORS * ops.len()].as_mut_ptr();
            for v in 0..VECTORS {
                // SAFETY: the pointer came from a slice of `VECTORS` whole vectors.
                unsafe { ops.store_ptr(sums[r][v], out.add(v * ops.len())) };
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
        for (rows, vectors) in [(1, 1), (6, 2), (13, 7)] {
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
