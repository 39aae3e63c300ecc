//! A dense layer: its weights as the model has them, and packed into 8-bit panels.

use std::ops::Range;

use bytemuck::Zeroable;

use super::int8::{
    Columns, DEPTH_PADDING, DEPTH_STEP, Job, Kernel, Output, PANEL, ROUNDER, Rows, panel_size,
};
use crate::Error;
use crate::safetensors::{Tensor, Tensors};

/// A layer in 32-bit floats.
pub struct Dense {
    /// Shaped `[outputs, inputs]`.
    weight: Tensor,
    bias: Tensor,
    inputs: usize,
    outputs: usize,
}

impl Dense {
    pub fn find(
        tensors: &Tensors,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self, Error> {
        Ok(Self {
            weight: tensors.find(&format!("{name}.weight"), &[outputs, inputs])?,
            bias: tensors.find(&format!("{name}.bias"), &[outputs])?,
            inputs,
            outputs,
        })
    }

    /// The weights and the bias of each output.
    pub fn columns<'a>(
        &self,
        tensors: &'a Tensors,
    ) -> impl Iterator<Item = (&'a [f32], f32)> + use<'a> {
        let weights = tensors.get(&self.weight).chunks_exact(self.inputs);
        weights.zip(tensors.get(&self.bias).iter().copied())
    }
}

/// Layers that read the same input, packed as one whose outputs lie side by side.
pub struct Linear {
    parts: Vec<Dense>,
    pub inputs: usize,
    pub outputs: usize,
    /// Where its panels lie among the model's packed weights.
    place: Range<usize>,
}

impl Linear {
    /// Places the layer at `end` of the packed weights, and advances that.
    pub fn new(parts: Vec<Dense>, end: &mut usize) -> Self {
        let inputs = parts[0].inputs;
        let outputs: usize = parts.iter().map(|part| part.outputs).sum();
        let start = *end;
        *end += outputs.div_ceil(PANEL) * panel_size(inputs.next_multiple_of(DEPTH_PADDING));
        Self { parts, inputs, outputs, place: start..*end }
    }

    pub fn pack(&self, kernel: Kernel, tensors: &Tensors, packed: &mut [u8]) {
        let columns = self.parts.iter().flat_map(|part| part.columns(tensors));
        pack(kernel, self.inputs, columns, &mut packed[self.place.clone()]);
    }

    /// Gives `out` one row for each of `rows`.
    pub fn apply(
        &self,
        kernel: Kernel,
        packed: &[u8],
        rows: &Rows,
        output: Output,
        out: &mut [f32],
    ) {
        let panels = &packed[self.place.clone()];
        kernel.multiply(Job { rows, panels, out, outputs: self.outputs, output });
    }
}

/// Many vectors, packed so that others can be multiplied with them all.
pub struct Products {
    kernel: Kernel,
    width: usize,
    count: usize,
    /// Of words, for their alignment.
    panels: Vec<u32>,
}

impl Products {
    pub fn with(kernel: Kernel, vectors: &[f32], width: usize) -> Self {
        let count = vectors.len() / width;
        let size = count.div_ceil(PANEL) * panel_size(width.next_multiple_of(DEPTH_PADDING));
        let mut panels = vec![0; size / size_of::<u32>()];
        let columns = vectors.chunks_exact(width).map(|vector| (vector, 0.0));
        pack(kernel, width, columns, bytemuck::cast_slice_mut(&mut panels));
        Self { kernel, width, count, panels }
    }

    /// Gives `out` a row of dot products for each of `vectors`.
    pub fn of(&self, vectors: &[f32], out: &mut Vec<f32>) {
        let (mut rows, panels) = (Rows::default(), bytemuck::cast_slice(&self.panels));
        rows.fill(self.kernel, vectors, self.width);
        out.resize(vectors.len() / self.width * self.count, 0.0);
        let (outputs, output) = (self.count, Output::Replace);
        self.kernel.multiply(Job { rows: &rows, panels, out, outputs, output });
    }
}

/// Fills zeroed `panels`, giving each column a scale of its own.
fn pack<'a>(
    kernel: Kernel,
    inputs: usize,
    mut columns: impl Iterator<Item = (&'a [f32], f32)>,
    panels: &mut [u8],
) {
    let depth = inputs.next_multiple_of(DEPTH_PADDING);
    let mut bytes = vec![0; depth];
    for panel in panels.chunks_exact_mut(panel_size(depth)) {
        let (head, groups) = panel.split_at_mut(size_of::<Columns>());
        let (groups, _) = groups.as_chunks_mut::<DEPTH_STEP>();
        let mut factors = Columns::zeroed();
        for (column, (weights, bias)) in columns.by_ref().take(PANEL).enumerate() {
            // Magnitudes order like their bits, which compare in vectors, and NaN comes out on top.
            let largest = weights.iter().map(|weight| weight.abs().to_bits()).fold(0, u32::max);
            let scale = f32::from_bits(largest) / kernel.largest_weight();
            let inverse = scale.max(f32::MIN_POSITIVE).recip();
            for (byte, weight) in bytes.iter_mut().zip(weights) {
                *byte = (weight * inverse + ROUNDER).to_bits() as u8;
            }
            for (group, bytes) in bytes.as_chunks().0.iter().enumerate() {
                groups[kernel.place(column, group, depth)] = *bytes;
            }
            factors.scale[column] = scale;
            factors.sum[column] =
                bytes.iter().map(|&byte| i32::from(byte as i8)).sum::<i32>() as f32;
            factors.bias[column] = bias;
        }
        head.copy_from_slice(bytemuck::bytes_of(&factors));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks every kernel against the product in floats, to a share of the largest possible sum.
    fn check(count: usize, inputs: usize, outputs: usize, number: fn(usize) -> f32, share: f32) {
        let input: Vec<f32> = (0..count * inputs).map(number).collect();
        let weights: Vec<f32> = (7..7 + outputs * inputs).map(number).collect();
        for kernel in Kernel::available() {
            let size = outputs.div_ceil(PANEL) * panel_size(inputs.next_multiple_of(DEPTH_PADDING));
            let mut aligned = vec![0u32; size / 4];
            let panels = bytemuck::cast_slice_mut(&mut aligned);
            pack(kernel, inputs, weights.chunks(inputs).map(|column| (column, 2.0)), panels);
            let mut rows = Rows::default();
            rows.fill(kernel, &input, inputs);
            for (output, start) in [(Output::Replace, 2.0), (Output::Add, 12.0)] {
                let mut out = vec![10.0; count * outputs];
                kernel.multiply(Job { rows: &rows, panels, out: &mut out, outputs, output });
                for (index, found) in out.into_iter().enumerate() {
                    let row = &input[index / outputs * inputs..][..inputs];
                    let column = &weights[index % outputs * inputs..];
                    let sum: f32 = row.iter().zip(column).map(|(x, w)| x * w).sum();
                    let error = (found - start - sum).abs();
                    assert!(error <= share * inputs as f32, "{kernel:?} {index}: {found}, {sum}");
                }
            }
        }
    }

    #[test]
    fn every_kernel_agrees_with_floats_on_ragged_shapes() {
        for (count, inputs, outputs) in [(1, 1, 1), (6, 64, 64), (13, 37, 130)] {
            check(count, inputs, outputs, |index| (index as f32 * 1.7).sin(), 0.005);
        }
    }

    #[test]
    fn no_kernel_saturates_or_divides_by_zero() {
        check(2, 1536, 3, |_| 1.0, 0.002);
        check(2, 1536, 3, |_| -1.0, 0.002);
        check(2, 8, 3, |_| 0.0, 0.0);
    }
}
