//! The kernel for any CPU: plain dot products, which the compiler vectorises.

use super::{Job, PANEL, TILE_ROWS, Tile};

pub fn multiply(job: Job) {
    job.run(|rows, weights, _| tile(rows, weights));
}

/// Each column's weights lie together, and are read once for all the rows.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
fn tile(rows: &[u8], weights: &[u8]) -> Tile {
    let depth = weights.len() / PANEL;
    let row = |index: usize| &rows[index * depth..][..depth];
    let mut tile = [[0; PANEL]; TILE_ROWS];
    for column in 0..PANEL {
        let mut sums = [0i32; TILE_ROWS];
        // Zipped slices need no bounds checks, which would keep the loop from being vectorised.
        let inputs = weights[column * depth..][..depth].iter().zip(row(0)).zip(row(1)).zip(row(2));
        for ((((((&weight, &a), &b), &c), &d), &e), &f) in
            inputs.zip(row(3)).zip(row(4)).zip(row(5))
        {
            let inputs: [u8; TILE_ROWS] = [a, b, c, d, e, f];
            for r in 0..TILE_ROWS {
                let product = i32::from(inputs[r] as i8).wrapping_mul(i32::from(weight as i8));
                sums[r] = sums[r].wrapping_add(product);
            }
        }
        for r in 0..TILE_ROWS {
            tile[r][column] = sums[r];
        }
    }
    tile
}
