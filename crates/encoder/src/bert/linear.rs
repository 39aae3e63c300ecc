//! A dense layer, applied from the mapped weights or from a packed copy of them.

use std::sync::OnceLock;

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;

use super::kernel::{Product, aligned, lanes};
use crate::Error;
use crate::safetensors::{Tensor, Tensors};

/// How many rows the mapped method multiplies in one trip through the weights.
const PANEL_ROWS: usize = 48;

#[derive(Clone, Copy)]
pub enum Method {
    /// Reads the weights where they lie, so there is nothing to prepare.
    Mapped,
    /// Copies the weights, once, into the order that `rten-gemm` reads fastest.
    Packed,
}

/// Working memory for the mapped method: its input and output, transposed.
#[derive(Default)]
pub struct Panels {
    input: Vec<f32>,
    output: Vec<f32>,
}

pub struct Linear {
    /// Shaped `[outputs, inputs]`.
    weight: Tensor,
    bias: Tensor,
    inputs: usize,
    outputs: usize,
    packed: OnceLock<PackedBMatrix<f32>>,
}

impl Linear {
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
            packed: OnceLock::new(),
        })
    }

    /// Fills `output` with one row for each row of `input`.
    pub fn apply(
        &self,
        tensors: &Tensors,
        method: Method,
        input: &[f32],
        output: &mut Vec<f32>,
        panels: &mut Panels,
    ) {
        output.resize(input.len() / self.inputs * self.outputs, 0.0);
        match method {
            Method::Packed => self.apply_packed(tensors, input, output),
            Method::Mapped => {
                let outputs = output.chunks_mut(PANEL_ROWS * self.outputs);
                for (input, output) in input.chunks(PANEL_ROWS * self.inputs).zip(outputs) {
                    self.apply_mapped(tensors, input, output, panels);
                }
            }
        }
    }

    /// Computes `weight × inputᵀ`, which transposes the few rows instead of the many weights.
    fn apply_mapped(
        &self,
        tensors: &Tensors,
        input: &[f32],
        output: &mut [f32],
        panels: &mut Panels,
    ) {
        let columns = (input.len() / self.inputs).next_multiple_of(lanes());
        let right = aligned(&mut panels.input, self.inputs * columns);
        for (column, row) in input.chunks_exact(self.inputs).enumerate() {
            for (line, &x) in right.chunks_exact_mut(columns).zip(row) {
                line[column] = x;
            }
        }
        let out = aligned(&mut panels.output, self.outputs * columns);
        let left = tensors.get(&self.weight);
        Product { left, left_stride: self.inputs, right, out, columns }.dispatch();

        let bias = tensors.get(&self.bias);
        for (column, row) in output.chunks_exact_mut(self.outputs).enumerate() {
            for ((y, line), bias) in row.iter_mut().zip(out.chunks_exact(columns)).zip(bias) {
                *y = line[column] + bias;
            }
        }
    }

    fn apply_packed(&self, tensors: &Tensors, input: &[f32], output: &mut [f32]) {
        let gemm = GemmExecutor::<f32>::new();
        let packed = self.packed.get_or_init(|| {
            let weight =
                NdTensorView::from_data([self.outputs, self.inputs], tensors.get(&self.weight));
            gemm.prepack_b(weight.transposed())
        });
        let input = NdTensorView::from_data([input.len() / self.inputs, self.inputs], input);
        let bias = Some(BiasVector::Row(tensors.get(&self.bias)));
        let options = GemmOptions { bias, ..GemmOptions::default() };
        gemm.gemm(output, GemmInputA::Unpacked(input), GemmInputB::Packed(packed), options)
            .expect("the shapes were checked when the model was opened");
    }
}
