//! CRC-32C, by the processor's instruction and by carry-less products.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{HAS_AVX512, vector};
use crate::wire::vector::shared::{self, MIN_FOR_STREAMS, factor};

#[inline]
pub fn crc32c(crc: u32, bytes: &[u8], meanwhile: impl Fn(usize)) -> Option<u32> {
    if bytes.len() >= 256 && *HAS_AVX512 {
        // SAFETY: the processor has the features.
        Some(!unsafe { crc_by_folding(!crc, bytes, meanwhile) })
    } else if bytes.len() < MIN_FOR_STREAMS && is_x86_feature_detected!("sse4.2") {
        // SAFETY: the processor has the feature.
        Some(!unsafe { crc_by_words(!crc, bytes) })
    } else if is_x86_feature_detected!("sse4.2") && is_x86_feature_detected!("pclmulqdq") {
        // SAFETY: the processor has the features.
        Some(!unsafe { crc_by_streams(!crc, bytes, meanwhile) })
    } else {
        None
    }
}

#[target_feature(enable = "sse4.2")]
#[inline]
fn crc_by_words(state: u32, bytes: &[u8]) -> u32 {
    let (words, rest) = bytes.as_chunks();
    let add_word = |state, word: &[u8; 8]| _mm_crc32_u64(state, u64::from_le_bytes(*word));
    let state = words.iter().fold(state.into(), add_word) as u32;
    rest.iter().fold(state, |state, &byte| _mm_crc32_u8(state, byte))
}

#[target_feature(enable = "sse4.2,pclmulqdq")]
fn crc_by_streams(state: u32, bytes: &[u8], meanwhile: impl Fn(usize)) -> u32 {
    let product = |sum: u64, factor| {
        let (sum, factor) = (_mm_cvtsi64_si128(sum as i64), _mm_cvtsi64_si128(factor));
        _mm_cvtsi128_si64(_mm_clmulepi64_si128::<0>(sum, factor)) as u64
    };
    let add = |sum, word| _mm_crc32_u64(sum, word);
    let (state, rest) = shared::crc_by_streams(state, bytes, add, product, meanwhile);
    crc_by_words(state, rest)
}

/// Folds the input, by carry-less products, into 64 bytes that have the same CRC.
#[target_feature(enable = "avx512f,vpclmulqdq")]
fn crc_by_folding(state: u32, bytes: &[u8], meanwhile: impl Fn(usize)) -> u32 {
    let fold = |sum, factors, next| {
        let low = _mm512_clmulepi64_epi128::<0x00>(sum, factors);
        let high = _mm512_clmulepi64_epi128::<0x11>(sum, factors);
        _mm512_xor_si512(_mm512_xor_si512(low, next), high)
    };
    // The low half of a 128-bit lane has 8 bytes further to go.
    let in_every_lane = |[low, high]: [i64; 2]| _mm512_set4_epi64(high, low, high, low);
    let by_64 = in_every_lane(const { [factor(64 + 8), factor(64)] });
    let by_256 = in_every_lane(const { [factor(256 + 8), factor(256)] });
    let (blocks, rest) = bytes.as_chunks::<64>();
    let (groups, blocks) = blocks.as_chunks::<4>();
    let Some((first, groups)) = groups.split_first() else { return crc_by_words(state, bytes) };

    // Four independent sums hide the latency of the multiplication.
    let mut sums = first.map(vector);
    sums[0] = _mm512_xor_si512(sums[0], _mm512_maskz_set1_epi32(1, state as i32));
    for group in groups {
        meanwhile(group.len());
        for (sum, &block) in sums.iter_mut().zip(group) {
            *sum = fold(*sum, by_256, vector(block));
        }
    }
    let mut sum = sums[0];
    for &next in &sums[1..] {
        sum = fold(sum, by_64, next);
    }
    for &block in blocks {
        sum = fold(sum, by_64, vector(block));
    }
    // SAFETY: both types are 64 bytes, and any bits are valid in either.
    let folded: [u8; 64] = unsafe { transmute(sum) };
    crc_by_words(crc_by_words(0, &folded), rest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::{Checksum, Portable};

    /// A processor with AVX-512 never selects this path, so test it directly.
    #[test]
    fn three_streams_equal_the_portable_checksum() {
        assert!(is_x86_feature_detected!("sse4.2") && is_x86_feature_detected!("pclmulqdq"));
        let bytes: Vec<u8> = (0..3310u32).map(|i| ((i * i) >> 5) as u8).collect();
        for len in 0..3300 {
            let (bytes, start) = (&bytes[len % 9..][..len], len as u32);
            // SAFETY: the processor has the features.
            let crc = !unsafe { crc_by_streams(!start, bytes, drop) };
            assert_eq!(crc, Portable.append(start, bytes));
        }
    }
}
