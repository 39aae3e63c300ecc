//! The forward pass over a batch of sequences, laid end to end without padding.

use std::ops::Range;

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::attention::Attention;
use super::linear::{Linear, Method, Panels};
use super::weights::Norm;
use super::{Bert, Pooling};
use crate::tokens::Sequence;

/// Working memory for a pass. Each vector has a row for each token.
#[derive(Default)]
pub struct Buffers {
    states: Vec<f32>,
    queries: Vec<f32>,
    keys: Vec<f32>,
    values: Vec<f32>,
    attended: Vec<f32>,
    expanded: Vec<f32>,
    update: Vec<f32>,
    attention: Attention,
    panels: Panels,
}

/// Returns the pooled vectors of the batch, end to end.
pub fn run(
    bert: &Bert,
    batch: &[Sequence],
    pooling: Pooling,
    method: Method,
    buffers: &mut Buffers,
) -> Vec<f32> {
    let Buffers { states, queries, keys, values, attended, expanded, update, attention, panels } =
        buffers;
    let mut apply = |linear: &Linear, input: &[f32], output: &mut Vec<f32>| {
        linear.apply(&bert.tensors, method, input, output, panels);
    };
    let width = bert.width();
    let spans = embed(bert, batch, states);
    // The rows of `states` that belong to each sequence.
    let mut kept = spans.clone();

    for (index, layer) in bert.weights.layers.iter().enumerate() {
        apply(&layer.key, states, keys);
        apply(&layer.value, states, values);
        if pooling == Pooling::First && index + 1 == bert.weights.layers.len() {
            // From here on, nothing reads the other tokens' states.
            for (sequence, span) in kept.iter_mut().enumerate() {
                states.copy_within(span.start..span.start + width, sequence * width);
                *span = sequence * width..(sequence + 1) * width;
            }
            states.truncate(batch.len() * width);
        }
        apply(&layer.query, states, queries);
        attended.clear();
        for (span, kept) in spans.iter().zip(&kept) {
            let (keys, values) = (&keys[span.clone()], &values[span.clone()]);
            attention.attend(&bert.config, &queries[kept.clone()], keys, values, attended);
        }
        apply(&layer.attention_output, attended, update);
        add(states, update);
        normalise(bert, &layer.attention_norm, states);

        apply(&layer.expand, states, expanded);
        Gelu {}.map_mut(expanded);
        apply(&layer.contract, expanded, update);
        add(states, update);
        normalise(bert, &layer.output_norm, states);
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
            add(state, row(&weights.segments, token.segment as usize));
            add(state, row(&weights.positions, position));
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
    let width = bert.width();
    for row in states.chunks_exact_mut(width) {
        let mean = Sum::new(row).dispatch() / width as f32;
        let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: (variance + bert.config.layer_norm_eps).sqrt().recip(),
            element_scale: Some(bert.tensors.get(&norm.scale)),
            element_bias: Some(bert.tensors.get(&norm.bias)),
            bias: 0.0,
        };
        Normalize::new_mut(row, options).dispatch();
    }
}
