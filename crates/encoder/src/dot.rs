//! The dot product of int8 vectors, for scanning stored embeddings.

/// The dot product of two int8 vectors, using the SIMD instructions that this CPU has.
///
/// If the lengths differ, the rest of the longer is ignored. Exact up to 131,071 components.
#[inline]
pub fn dot_i8(a: &[i8], b: &[i8]) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512vnni") {
        #[allow(unsafe_code)]
        // SAFETY: the CPU has VNNI, which is all that the function requires.
        return unsafe { with_vnni(a, b) };
    }
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[allow(unsafe_code)]
        // SAFETY: the CPU has AVX2, which is all that the function requires.
        return unsafe { with_avx2(a, b) };
    }
    portable(a, b)
}

/// The compiler vectorises this for the baseline instruction set, which on ARM includes NEON.
#[inline]
fn portable(a: &[i8], b: &[i8]) -> i32 {
    let products = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b));
    products.fold(0, i32::wrapping_add)
}

/// VNNI wants one side unsigned, so this computes `(a + 128) · b - 128 · b`.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512vnni")]
fn with_vnni(a: &[i8], b: &[i8]) -> i32 {
    use std::arch::x86_64::{
        _mm512_dpbusd_epi32, _mm512_reduce_add_epi32, _mm512_set1_epi8, _mm512_setzero_si512,
        _mm512_sub_epi32, _mm512_xor_si512,
    };

    let length = a.len().min(b.len());
    let (a_blocks, a_rest) = a[..length].as_chunks::<64>();
    let (b_blocks, b_rest) = b[..length].as_chunks::<64>();
    let shift = _mm512_set1_epi8(i8::MIN);
    let (mut sums, mut excess) = (_mm512_setzero_si512(), _mm512_setzero_si512());
    for (&a, &b) in a_blocks.iter().zip(b_blocks) {
        let (a, b) = (vector(a), vector(b));
        sums = _mm512_dpbusd_epi32(sums, _mm512_xor_si512(a, shift), b);
        excess = _mm512_dpbusd_epi32(excess, shift, b);
    }
    _mm512_reduce_add_epi32(_mm512_sub_epi32(sums, excess)).wrapping_add(portable(a_rest, b_rest))
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
#[allow(unsafe_code)]
fn vector(bytes: [i8; 64]) -> std::arch::x86_64::__m512i {
    // SAFETY: any 64 bytes are a vector.
    unsafe { std::mem::transmute(bytes) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn with_avx2(a: &[i8], b: &[i8]) -> i32 {
    use std::arch::x86_64::{
        _mm256_add_epi32, _mm256_cvtepi8_epi16, _mm256_madd_epi16, _mm256_setzero_si256,
    };

    let length = a.len().min(b.len());
    let (a_blocks, a_rest) = a[..length].as_chunks::<16>();
    let (b_blocks, b_rest) = b[..length].as_chunks::<16>();
    let mut sums = _mm256_setzero_si256();
    for (&a, &b) in a_blocks.iter().zip(b_blocks) {
        let a = _mm256_cvtepi8_epi16(bytemuck::cast(a));
        let b = _mm256_cvtepi8_epi16(bytemuck::cast(b));
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(a, b));
    }
    let lanes: [i32; 8] = bytemuck::cast(sums);
    lanes.into_iter().fold(portable(a_rest, b_rest), i32::wrapping_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_plain_sum_at_every_length() {
        let a: Vec<i8> = (0..400).map(|i| (i * 37) as i8).collect();
        let b: Vec<i8> = (0..400).map(|i| (i * i + 128) as i8).collect();
        for length in 0..=a.len() {
            assert_eq!(dot_i8(&a[..length], &b), portable(&a[..length], &b));
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") {
                #[allow(unsafe_code)]
                // SAFETY: the CPU has AVX2.
                let found = unsafe { with_avx2(&a[..length], &b) };
                assert_eq!(found, portable(&a[..length], &b));
            }
        }
    }

    #[test]
    fn extreme_values_do_not_saturate() {
        assert_eq!(dot_i8(&[-128; 384], &[-128; 384]), 384 * 128 * 128);
        assert_eq!(dot_i8(&[-128; 384], &[127; 384]), -384 * 128 * 127);
    }
}
