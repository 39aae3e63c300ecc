//! The kernel for any CPU: plain dot products, which the compiler vectorises.

use super::{PANEL, TILE_ROWS, Tile};

/// Each column's weights lie together, and are read once for all the rows.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
pub fn tile(rows: &[u8], weights: &[u8]) -> Tile {
    let depth = weights.len() / PANEL;
    let rows: [&[u8]; TILE_ROWS] = std::array::from_fn(|row| &rows[row * depth..][..depth]);
    let mut tile = [[0; PANEL]; TILE_ROWS];
    for column in 0..PANEL {
        let weights = &weights[column * depth..][..depth];
        let mut sums = [0i32; TILE_ROWS];
        for input in 0..depth {
            for row in 0..TILE_ROWS {
                let product = i32::from(rows[row][input] as i8) * i32::from(weights[input] as i8);
                sums[row] = sums[row].wrapping_add(product);
            }
        }
        for row in 0..TILE_ROWS {
            tile[row][column] = sums[row];
        }
    }
    tile
}
