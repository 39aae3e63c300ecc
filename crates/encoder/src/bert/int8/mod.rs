//! Products of 8-bit rows and 8-bit weights, on the best instructions that the CPU has.

#[cfg(target_arch = "aarch64")]
mod arm;
mod portable;
mod rows;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::env;

use bytemuck::{Pod, Zeroable};

use crate::Error;
pub use rows::{ROUNDER, Rows};

/// Weights are stored in panels of this many outputs.
pub const PANEL: usize = 64;
/// One instruction multiplies groups of this many inputs.
pub const DEPTH_STEP: usize = 4;
/// Rows are padded to a multiple of this many inputs, which ARM loads at once.
pub const DEPTH_PADDING: usize = 16;
/// The bytes that a panel holds for one group of inputs.
const GROUP_BYTES: usize = PANEL * DEPTH_STEP;
/// With a panel's four AVX-512 vectors, six rows keep 24 sums in registers.
const TILE_ROWS: usize = 6;

type Tile = [[i32; PANEL]; TILE_ROWS];

/// A set of instructions that this CPU has. Each wants its own layout of weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kernel(Instructions);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Instructions {
    #[cfg(target_arch = "x86_64")]
    Vnni,
    /// VNNI in vectors of half the width, as Intel's laptops have had since 2021.
    #[cfg(target_arch = "x86_64")]
    AvxVnni,

    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Ssse3,

    #[cfg(target_arch = "aarch64")]
    Dotprod,
    Portable,
}

/// What turns a panel's integer sums into outputs. It precedes the panel's weights.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Columns {
    pub scale: [f32; PANEL],
    /// The sum of each column's weights, which a row's offset multiplies.
    pub sum: [f32; PANEL],
    pub bias: [f32; PANEL],
}

/// The bytes of one panel.
pub fn panel_size(depth: usize) -> usize {
    size_of::<Columns>() + PANEL * depth
}

/// What to do with the numbers that an output already holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Replace,
    /// A residual connection.
    Add,
}

/// `out = rows × panels + bias`, where `out` has `outputs` numbers for each row.
pub struct Job<'a> {
    pub rows: &'a Rows,
    pub panels: &'a [u8],
    pub out: &'a mut [f32],
    pub outputs: usize,
    pub output: Output,
}

impl Kernel {
    /// The kernels that this CPU can run, fastest first.
    pub fn available() -> Vec<Self> {
        let mut kernels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            if is_x86_feature_detected!("avx512vnni") {
                kernels.push(Self(Instructions::Vnni));
            }
            if is_x86_feature_detected!("avxvnni") {
                kernels.push(Self(Instructions::AvxVnni));
            }
            if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
                kernels.push(Self(Instructions::Avx2));
            }
            if is_x86_feature_detected!("ssse3") {
                kernels.push(Self(Instructions::Ssse3));
            }
        }
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("dotprod") {
            kernels.push(Self(Instructions::Dotprod));
        }
        kernels.push(Self(Instructions::Portable));
        kernels
    }

    /// The fastest kernel, or the one that `RUTTER_KERNEL` names.
    pub fn choose() -> Result<Self, Error> {
        let available = Self::available();
        let Some(wanted) = env::var_os("RUTTER_KERNEL").filter(|name| !name.is_empty()) else {
            return Ok(available[0]);
        };
        let found = available.iter().copied().find(|kernel| wanted == kernel.name());
        found.ok_or_else(|| Error::Kernel {
            wanted: wanted.to_string_lossy().into_owned(),
            available: available.iter().map(|kernel| kernel.name()).collect::<Vec<_>>().join(", "),
        })
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Vnni => "avx512-vnni",
            #[cfg(target_arch = "x86_64")]
            Instructions::AvxVnni => "avx-vnni",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Instructions::Ssse3 => "ssse3",
            #[cfg(target_arch = "aarch64")]
            Instructions::Dotprod => "dotprod",
            Instructions::Portable => "portable",
        }
    }

    pub fn largest_weight(self) -> f32 {
        match self.0 {
            // These add pairs of products in 16 bits, which 2 × 255 × 63 just fits.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 | Instructions::Ssse3 => 63.0,
            _ => 127.0,
        }
    }

    /// Where a column's group of [`DEPTH_STEP`] weights lies among a panel's groups.
    pub fn place(self, column: usize, group: usize, depth: usize) -> usize {
        if self.0 == Instructions::Portable {
            column * (depth / DEPTH_STEP) + group
        } else {
            group * PANEL + column
        }
    }

    /// ARM multiplies signed bytes by signed ones, and x86 unsigned by signed.
    fn has_signed_rows(self) -> bool {
        cfg!(not(target_arch = "x86_64")) || self.0 == Instructions::Portable
    }

    #[allow(unsafe_code)]
    pub fn multiply(self, job: Job) {
        match self.0 {
            // SAFETY: only `available` makes a kernel, having detected its instructions.
            #[cfg(target_arch = "x86_64")]
            Instructions::Vnni => unsafe { x86::with_vnni(job) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Instructions::AvxVnni => unsafe { x86::with_avx_vnni(job) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { x86::with_avx2(job) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Instructions::Ssse3 => unsafe { x86::with_ssse3(job) },
            // SAFETY: as above.
            #[cfg(target_arch = "aarch64")]
            Instructions::Dotprod => unsafe { arm::with_dotprod(job) },
            Instructions::Portable => portable::multiply(job),
        }
    }
}

impl Job<'_> {
    /// `tile` is given [`TILE_ROWS`] rows, a panel's weights, and an address worth prefetching.
    /// This is inlined into each kernel, so that it is vectorised with the kernel's instructions.
    #[inline(always)]
    fn run(self, tile: impl Fn(&[u8], &[u8], *const u8) -> Tile) {
        let Self { rows, panels, out, outputs, output } = self;
        for (index, panel) in panels.chunks_exact(panel_size(rows.depth)).enumerate() {
            let (columns, weights) = panel.split_at(size_of::<Columns>());
            let columns: &Columns = bytemuck::from_bytes(columns);
            let width = PANEL.min(outputs - index * PANEL);
            for first in (0..rows.scales.len()).step_by(TILE_ROWS) {
                // Four tiles between them fetch the next panel, which is rarely in the cache.
                let ahead = first / TILE_ROWS * weights.len() / 4;
                let ahead = panel.as_ptr_range().end.wrapping_add(ahead);
                let sums = tile(rows.tile(first), weights, ahead);
                for (row, sums) in (first..rows.scales.len()).zip(&sums) {
                    let (scale, offset) = rows.scales[row];
                    let out = &mut out[row * outputs + index * PANEL..][..width];
                    let value = |c: usize| {
                        let product = sums[c] as f32 * scale + columns.sum[c] * offset;
                        product * columns.scale[c] + columns.bias[c]
                    };
                    // A fixed width is unrolled into whole vectors.
                    match out.first_chunk_mut::<PANEL>() {
                        Some(out) => output.write(out, value),
                        None => output.write(out, value),
                    }
                }
            }
        }
    }
}

impl Output {
    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    fn write(self, out: &mut [f32], value: impl Fn(usize) -> f32) {
        for column in 0..out.len() {
            let before = if self == Self::Add { out[column] } else { 0.0 };
            out[column] = before + value(column);
        }
    }
}
