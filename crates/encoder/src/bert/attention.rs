//! Multi-head self-attention within one sequence.

use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::Config;
use super::kernel::{Product, aligned, lanes};

/// Working memory for one head, in rows padded to whole SIMD vectors.
#[derive(Default)]
pub struct Attention {
    keys: Vec<f32>,
    values: Vec<f32>,
    scores: Vec<f32>,
    mixed: Vec<f32>,
}

impl Attention {
    /// Appends a row to `output` for each row of `queries`, which may be fewer than the keys.
    pub fn attend(
        &mut self,
        config: &Config,
        queries: &[f32],
        keys: &[f32],
        values: &[f32],
        output: &mut Vec<f32>,
    ) {
        let width = config.hidden_size;
        let head_width = width / config.num_attention_heads;
        let (rows, tokens) = (queries.len() / width, keys.len() / width);
        let padded_tokens = tokens.next_multiple_of(lanes());
        let padded_head = head_width.next_multiple_of(lanes());
        let scale = (head_width as f32).sqrt().recip();

        let head_keys = aligned(&mut self.keys, head_width * padded_tokens);
        let head_values = aligned(&mut self.values, tokens * padded_head);
        let scores = aligned(&mut self.scores, rows * padded_tokens);
        let mixed = aligned(&mut self.mixed, rows * padded_head);
        let start = output.len();
        output.resize(start + queries.len(), 0.0);

        for offset in (0..width).step_by(head_width) {
            let head = offset..offset + head_width;
            for (token, key) in keys.chunks_exact(width).enumerate() {
                for (line, x) in head_keys.chunks_exact_mut(padded_tokens).zip(&key[head.clone()]) {
                    line[token] = x * scale;
                }
            }
            for (line, value) in
                head_values.chunks_exact_mut(padded_head).zip(values.chunks_exact(width))
            {
                line[..head_width].copy_from_slice(&value[head.clone()]);
            }

            let left = &queries[offset..];
            Product {
                left,
                left_stride: width,
                right: head_keys,
                out: scores,
                columns: padded_tokens,
            }
            .dispatch();
            for row in scores.chunks_exact_mut(padded_tokens) {
                Softmax::new_mut(&mut row[..tokens]).dispatch();
            }
            Product {
                left: scores,
                left_stride: padded_tokens,
                right: head_values,
                out: mixed,
                columns: padded_head,
            }
            .dispatch();

            for (row, line) in
                output[start..].chunks_exact_mut(width).zip(mixed.chunks_exact(padded_head))
            {
                row[head.clone()].copy_from_slice(&line[..head_width]);
            }
        }
    }
}
