//! The steps between products: GELU, softmax and layer normalisation.
//!
//! The polynomials are least-squares fits, far more exact than the 8 bits that follow them.

use rten_simd::ops::{BitOps, IntOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp, SimdUnaryOp};
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::int8::ROUNDER;

/// `(Φ(x) - ½) / x` in powers of `x²`, highest first, for `x` within ±4, where it makes Φ 0 and 1.
const NORMAL_DISTRIBUTION: [f32; 8] = [
    -1.42728e-09,
    1.1287726e-07,
    -3.897908e-06,
    7.8297715e-05,
    -0.0010334223,
    0.009617665,
    -0.066109106,
    0.3988207,
];
/// `2ˣ` in powers of `x`, highest first, for `x` within ±½.
const POWER_OF_TWO: [f32; 4] = [0.05508885, 0.24260525, 0.69327635, 0.9999289];

#[inline(always)]
fn polynomial<I: Isa>(isa: I, x: I::F32, coefficients: &[f32]) -> I::F32 {
    let ops = isa.f32();
    let mut sum = ops.splat(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = ops.mul_add(sum, x, ops.splat(coefficient));
    }
    sum
}

/// The GELU activation function, as a SIMD operation.
pub struct Gelu;

impl SimdUnaryOp<f32> for Gelu {
    #[inline(always)]
    fn eval<I: Isa>(&self, isa: I, x: I::F32) -> I::F32 {
        let ops = isa.f32();
        let near = ops.min(ops.max(x, ops.splat(-4.0)), ops.splat(4.0));
        let slope = polynomial(isa, ops.mul(near, near), &NORMAL_DISTRIBUTION);
        ops.mul(x, ops.mul_add(near, slope, ops.splat(0.5)))
    }
}

/// Softmax in base two, short of its division: replaces each score by its weight, and sums each row.
pub struct Exponentials<'a> {
    /// A row of whole vectors for each total, of which the first `tokens` numbers count.
    pub scores: &'a mut [f32],
    pub tokens: usize,
    pub totals: &'a mut [f32],
}

impl SimdOp for Exponentials<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let (ops, integers) = (isa.f32(), isa.i32());
        let rows = self.scores.chunks_exact_mut(self.tokens.next_multiple_of(ops.len()));
        for (row, total) in rows.zip(self.totals) {
            row[self.tokens..].fill(f32::MIN);
            let mut largest = ops.splat(f32::MIN);
            for vector in row.chunks_exact(ops.len()) {
                largest = ops.max(largest, ops.load(vector));
            }
            let largest = ops.splat(fold(largest, |a, b| if a > b { a } else { b }));
            let mut sum = ops.splat(0.0);
            for vector in row.chunks_exact_mut(ops.len()) {
                // The floor keeps later products clear of subnormal numbers, which are slow.
                let x = ops.max(ops.sub(ops.load(vector), largest), ops.splat(-60.0));
                let rounded = ops.add(x, ops.splat(ROUNDER));
                let fraction = ops.sub(x, ops.sub(rounded, ops.splat(ROUNDER)));
                let power = polynomial(isa, fraction, &POWER_OF_TWO);
                let exponent = integers.shift_left::<23>(rounded.reinterpret_cast());
                let weight: I::F32 =
                    integers.add(power.reinterpret_cast(), exponent).reinterpret_cast();
                sum = ops.add(sum, weight);
                ops.store(weight, vector);
            }
            *total = fold(sum, |a, b| a + b);
        }
    }
}

/// Combines a vector's lanes by halves, since a chain of sixteen steps would be slow.
#[inline(always)]
fn fold<V: Simd<Elem = f32>>(vector: V, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let (array, mut lanes) = (vector.to_array(), [0.0; 64]);
    let mut length = array.as_ref().len();
    lanes[..length].copy_from_slice(array.as_ref());
    while length > 1 {
        length /= 2;
        for lane in 0..length {
            lanes[lane] = combine(lanes[lane], lanes[lane + length]);
        }
    }
    lanes[0]
}

/// Layer normalisation of each row of `states`.
pub fn normalise(states: &mut [f32], scale: &[f32], bias: &[f32], epsilon: f32) {
    let width = scale.len();
    for row in states.chunks_exact_mut(width) {
        let mean = Sum::new(row).dispatch() / width as f32;
        let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: (variance + epsilon).sqrt().recip(),
            element_scale: Some(scale),
            element_bias: Some(bias),
            bias: 0.0,
        };
        Normalize::new_mut(row, options).dispatch();
    }
}

#[cfg(test)]
mod tests {
    use super::super::product::lanes;
    use super::*;

    #[test]
    fn gelu_is_close_to_the_exact_function() {
        let inputs: Vec<f32> = (-2000..2000).map(|step| step as f32 / 100.0).collect();
        let (mut found, mut exact) = (inputs.clone(), inputs);
        Gelu.map_mut(&mut found);
        rten_vecmath::Gelu {}.map_mut(&mut exact);
        for (found, exact) in found.into_iter().zip(exact) {
            assert!((found - exact).abs() < 5e-4, "{found}, {exact}");
        }
    }

    #[test]
    fn softmax_ignores_padding_and_survives_extreme_scores() {
        let mut scores = vec![f32::NAN; 3usize.next_multiple_of(lanes())];
        scores[..3].copy_from_slice(&[500.0, 498.5, -1e6]);
        let mut totals = [0.0];
        Exponentials { scores: &mut scores, tokens: 3, totals: &mut totals }.dispatch();
        let second = (-1.5f32).exp2();
        for (found, exact) in
            scores.into_iter().zip([1.0, second, 0.0]).chain([(totals[0], 1.0 + second)])
        {
            assert!((found - exact).abs() < 3e-4, "{found}, {exact}");
        }
    }
}
