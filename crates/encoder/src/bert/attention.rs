//! Multi-head self-attention within one sequence.

use rten_simd::SimdOp;

use super::Config;
use super::product::{Product, aligned, lanes};
use super::steps::Exponentials;

/// Queries are taken in blocks whose scores stay in the nearest cache.
const BLOCK_ROWS: usize = 12;

/// Working memory for one head, in rows padded to whole SIMD vectors.
#[derive(Default)]
pub struct Attention {
    keys: Vec<f32>,
    values: Vec<f32>,
    scores: Vec<f32>,
    mixed: Vec<f32>,
}

impl Attention {
    /// Each row of `projected` is a token's query, key and value. `output` has rows for the first
    /// tokens, which may be fewer than all.
    pub fn attend(
        &mut self,
        config: &Config,
        distances: &[f32],
        projected: &[f32],
        output: &mut [f32],
    ) {
        let width = config.hidden_size;
        let (stride, head_width) = (3 * width, width / config.num_attention_heads);
        let tokens = projected.len() / stride;
        let padded_tokens = tokens.next_multiple_of(lanes());
        let padded_head = head_width.next_multiple_of(lanes());
        // The scores become powers of two, which are cheaper than powers of e.
        let scale = std::f32::consts::LOG2_E / (head_width as f32).sqrt();

        let keys = aligned(&mut self.keys, head_width * padded_tokens);
        let values = aligned(&mut self.values, tokens * padded_head);
        let scores = aligned(&mut self.scores, BLOCK_ROWS * padded_tokens);
        let mixed = aligned(&mut self.mixed, BLOCK_ROWS * padded_head);

        for head in (0..width).step_by(head_width) {
            for (token, row) in projected.chunks_exact(stride).enumerate() {
                let key = &row[width + head..][..head_width];
                for (line, x) in keys.chunks_exact_mut(padded_tokens).zip(key) {
                    line[token] = x * scale;
                }
                let value = &row[2 * width + head..][..head_width];
                values[token * padded_head..][..head_width].copy_from_slice(value);
            }
            for (block, output) in output.chunks_mut(BLOCK_ROWS * width).enumerate() {
                let rows = output.len() / width;
                let (scores, mixed) =
                    (&mut scores[..rows * padded_tokens], &mut mixed[..rows * padded_head]);
                let left = &projected[block * BLOCK_ROWS * stride + head..];
                Product {
                    left,
                    left_stride: stride,
                    right: keys,
                    out: scores,
                    columns: padded_tokens,
                }
                .dispatch();
                for (row, scores) in
                    scores.chunks_exact_mut(padded_tokens).enumerate().filter(|_| config.is_mpnet())
                {
                    let most = config.max_position_embeddings;
                    let at_zero = head / head_width * (2 * most - 1) + most - 1;
                    let added = &distances[at_zero - (block * BLOCK_ROWS + row)..][..tokens];
                    scores.iter_mut().zip(added).for_each(|(score, added)| *score += added);
                }
                let mut totals = [0.0; BLOCK_ROWS];
                Exponentials { scores, tokens, totals: &mut totals[..rows] }.dispatch();
                Product {
                    left: scores,
                    left_stride: padded_tokens,
                    right: values,
                    out: mixed,
                    columns: padded_head,
                }
                .dispatch();
                // Softmax divides here, where a row is shorter than its scores were.
                for (row, line) in mixed.chunks_exact(padded_head).enumerate() {
                    let share = totals[row].recip();
                    let output = &mut output[row * width + head..][..head_width];
                    output.iter_mut().zip(line).for_each(|(y, x)| *y = x * share);
                }
            }
        }
    }
}
