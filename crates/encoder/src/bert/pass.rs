//! The forward pass over a batch of sequences, laid end to end without padding.

use std::ops::Range;

use rten_simd::SimdUnaryOp;

use super::attention::Attention;
use super::int8::{Output, Rows};
use super::linear::Linear;
use super::product::aligned;
use super::steps::{self, Gelu};
use super::weights::Norm;
use super::{Bert, Pooling};
use crate::tokens::Sequence;

/// A block of tokens goes through every step up to the next attention while it is in the cache.
const BLOCK_ROWS: usize = 48;

/// Working memory for a pass.
#[derive(Default)]
pub struct Buffers {
    states: Vec<f32>,
    projected: Vec<f32>,
    attended: Vec<f32>,
    expanded: Vec<f32>,
    rows: Rows,
    attention: Attention,
}

/// Returns the pooled vectors of the batch, end to end.
pub fn run(bert: &Bert, batch: &[Sequence], pooling: Pooling, buffers: &mut Buffers) -> Vec<f32> {
    let Buffers { states, projected, attended, expanded, rows, attention } = buffers;
    let mut apply = |linear: &Linear, input: &[f32], output, out: &mut [f32]| {
        rows.fill(bert.kernel, input, linear.inputs);
        linear.apply(bert.kernel, bert.packed.bytes(), rows, output, out);
    };
    let (width, block) = (bert.width(), BLOCK_ROWS * bert.width());
    let spans = embed(bert, batch, states);
    // The rows of `states` that belong to each sequence.
    let mut kept = spans.clone();

    for (index, layer) in bert.weights.layers.iter().enumerate() {
        let projected = aligned(projected, 3 * states.len());
        for (states, projected) in states.chunks(block).zip(projected.chunks_mut(3 * block)) {
            apply(&layer.project, states, Output::Replace, projected);
        }
        if pooling == Pooling::First && index + 1 == bert.weights.layers.len() {
            // From here on, nothing reads the other tokens' states.
            for (sequence, span) in kept.iter_mut().enumerate() {
                states.copy_within(span.start..span.start + width, sequence * width);
                *span = sequence * width..(sequence + 1) * width;
            }
            states.truncate(batch.len() * width);
        }
        let attended = aligned(attended, states.len());
        for (span, kept) in spans.iter().zip(&kept) {
            let projected = &projected[3 * span.start..3 * span.end];
            attention.attend(
                &bert.config,
                &bert.weights.distances,
                projected,
                &mut attended[kept.clone()],
            );
        }
        for (states, attended) in states.chunks_mut(block).zip(attended.chunks(block)) {
            apply(&layer.attention_output, attended, Output::Add, states);
            normalise(bert, &layer.attention_norm, states);
            let expanded = aligned(expanded, states.len() / width * layer.expand.outputs);
            apply(&layer.expand, states, Output::Replace, expanded);
            Gelu.map_mut(expanded);
            apply(&layer.contract, expanded, Output::Add, states);
            normalise(bert, &layer.output_norm, states);
        }
    }

    let mut pooled = vec![0.0; batch.len() * width];
    for (mean, span) in pooled.chunks_exact_mut(width).zip(kept) {
        let rows = (span.len() / width) as f32;
        states[span].chunks_exact(width).for_each(|row| add(mean, row));
        mean.iter_mut().for_each(|x| *x /= rows);
    }
    pooled
}

/// Fills `states` with the tokens' first states, and returns where each sequence lies in it.
fn embed(bert: &Bert, batch: &[Sequence], states: &mut Vec<f32>) -> Vec<Range<usize>> {
    let (weights, width) = (&bert.weights, bert.width());
    let row = |table, index: usize| &bert.tensors.get(table)[index * width..][..width];
    let mut spans = Vec::with_capacity(batch.len());
    states.clear();
    for sequence in batch {
        let start = states.len();
        for (position, token) in sequence.iter().enumerate() {
            states.extend_from_slice(row(&weights.words, token.id as usize));
            let state = &mut states[start + position * width..];
            weights
                .segments
                .iter()
                .for_each(|table| add(state, row(table, token.segment as usize)));
            add(state, row(&weights.positions, bert.config.first_position() + position));
        }
        spans.push(start..states.len());
    }
    normalise(bert, &weights.embedding_norm, states);
    spans
}

fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

fn normalise(bert: &Bert, norm: &Norm, states: &mut [f32]) {
    let (scale, bias) = (bert.tensors.get(&norm.scale), bert.tensors.get(&norm.bias));
    steps::normalise(states, scale, bias, bert.config.layer_norm_eps);
}
