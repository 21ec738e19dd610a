//! SSE 4.2 and AVX-512. Each entry point returns `None` on a processor that lacks what it needs.

use std::arch::x86_64::*;
use std::mem::transmute;
use std::sync::LazyLock;

use super::has_long_varint;
use crate::format::example::Varints;
use crate::wire::Portable;

/// The bytes that each of three checksums takes before they are joined.
const STREAM_LEN: usize = 128;

static HAS_AVX512: LazyLock<bool> = LazyLock::new(|| {
    is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("vpclmulqdq")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
});

#[inline]
pub fn crc32c(crc: u32, bytes: &[u8]) -> Option<u32> {
    if bytes.len() >= 256 && *HAS_AVX512 {
        // SAFETY: the processor has the features.
        Some(!unsafe { crc_by_folding(!crc, bytes) })
    } else if bytes.len() < 3 * STREAM_LEN && is_x86_feature_detected!("sse4.2") {
        // SAFETY: the processor has the feature.
        Some(!unsafe { crc_by_words(!crc, bytes) })
    } else if is_x86_feature_detected!("sse4.2") && is_x86_feature_detected!("pclmulqdq") {
        // SAFETY: the processor has the features.
        Some(!unsafe { crc_by_streams(!crc, bytes) })
    } else {
        None
    }
}

/// Asks for each cache line of the first 4 KiB. Beyond that, the processor sees for itself
/// what is being read.
#[inline]
pub fn prefetch<T>(data: &[T]) {
    let start = data.as_ptr().cast::<i8>();
    // Counting from the start of a line reaches the last one even if `data` straddles it.
    let lead = start.addr() % 64;
    for offset in (0..lead + size_of_val(data).min(4096)).step_by(64) {
        // SAFETY: every x86-64 has SSE, and a prefetch accesses no memory.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(start.wrapping_sub(lead).wrapping_add(offset)) };
    }
}

#[inline]
pub fn count_varints(bytes: &[u8]) -> Option<usize> {
    // SAFETY: the processor has the features.
    HAS_AVX512.then(|| unsafe { count(bytes) })
}

#[inline]
pub fn decode_varints(bytes: &[u8], out: &mut [i64]) -> Option<bool> {
    // SAFETY: the processor has the features.
    HAS_AVX512.then(|| unsafe { decode(bytes, out) })
}

#[target_feature(enable = "sse4.2")]
#[inline]
fn crc_by_words(state: u32, bytes: &[u8]) -> u32 {
    let (words, rest) = bytes.as_chunks();
    let add_word = |state, word: &[u8; 8]| _mm_crc32_u64(state, u64::from_le_bytes(*word));
    let state = words.iter().fold(state.into(), add_word) as u32;
    rest.iter().fold(state, |state, &byte| _mm_crc32_u8(state, byte))
}

/// Runs three checksums side by side, since each step of one waits three cycles for the last.
#[target_feature(enable = "sse4.2,pclmulqdq")]
fn crc_by_streams(mut state: u32, bytes: &[u8]) -> u32 {
    let product = |sum: u64, factor| {
        let (sum, factor) = (_mm_cvtsi64_si128(sum as i64), _mm_cvtsi64_si128(factor));
        _mm_cvtsi128_si64(_mm_clmulepi64_si128::<0>(sum, factor)) as u64
    };
    let (groups, rest) = bytes.as_chunks::<{ 3 * STREAM_LEN }>();
    for group in groups {
        let (words, mut sums) = (group.as_chunks().0, [state.into(), 0, 0]);
        for at in 0..STREAM_LEN / 8 {
            for (stream, sum) in sums.iter_mut().enumerate() {
                *sum = _mm_crc32_u64(*sum, u64::from_le_bytes(words[stream * STREAM_LEN / 8 + at]));
            }
        }
        let moved = product(sums[0], const { factor(2 * STREAM_LEN) })
            ^ product(sums[1], const { factor(STREAM_LEN) });
        state = (_mm_crc32_u64(0, moved) ^ sums[2]) as u32;
    }
    crc_by_words(state, rest)
}

/// The factor that moves a sum `bytes` further along the input: a power of x, modulo the CRC's
/// polynomial, with the bits reflected.
const fn factor(bytes: usize) -> i64 {
    // A product of reflected numbers lands 33 places up.
    let (mut exponent, mut remainder) = (8 * bytes - 33, 1u32 << 31);
    while exponent > 0 {
        remainder = remainder >> 1 ^ if remainder & 1 == 1 { 0x82f6_3b78 } else { 0 };
        exponent -= 1;
    }
    remainder as i64
}

/// Folds the input, by carry-less products, into 64 bytes that have the same CRC.
#[target_feature(enable = "avx512f,vpclmulqdq")]
fn crc_by_folding(state: u32, bytes: &[u8]) -> u32 {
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

    // Four sums at once hide how long a product takes.
    let mut sums = first.map(vector);
    sums[0] = _mm512_xor_si512(sums[0], _mm512_maskz_set1_epi32(1, state as i32));
    for group in groups {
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

#[inline(always)]
const fn vector(bytes: [u8; 64]) -> __m512i {
    // SAFETY: both types are 64 bytes, and any bits are valid in either.
    unsafe { transmute(bytes) }
}

/// The first 64 of `bytes`, or all of them and then zeros; and a bit for each that ends a varint.
#[target_feature(enable = "avx512bw,bmi2")]
#[inline]
fn load(bytes: &[u8]) -> (__m512i, u64) {
    let present = _bzhi_u64(u64::MAX, bytes.len().min(64) as u32);
    // SAFETY: the mask keeps the load within `bytes`.
    let block = unsafe { _mm512_maskz_loadu_epi8(present, bytes.as_ptr().cast()) };
    (block, !_mm512_movepi8_mask(block) & present)
}

#[target_feature(enable = "avx512bw,bmi2,popcnt")]
fn count(bytes: &[u8]) -> usize {
    let mut count = 0;
    for block in bytes.chunks(64) {
        count += load(block).1.count_ones() as usize;
    }
    count
}

/// Decodes the varints that end within 64 bytes, eight at a time: each one's bytes are
/// moved to a 64-bit lane of its own, where their groups of seven bits are joined.
#[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,bmi2,lzcnt,popcnt")]
fn decode(mut bytes: &[u8], mut out: &mut [i64]) -> bool {
    let place = vector(std::array::from_fn(|at| at as u8));
    let place_in_lane = _mm512_and_si512(place, _mm512_set1_epi8(7));
    let lane = _mm512_srli_epi64::<3>(_mm512_xor_si512(place, place_in_lane));

    while !bytes.is_empty() {
        let (block, ends) = load(bytes);
        let (count, len) = (ends.count_ones() as usize, 64 - ends.leading_zeros() as usize);
        let Some(slots) = out.split_off_mut(..count).filter(|_| count > 0) else { return false };
        let whole;
        (whole, bytes) = bytes.split_at(len);
        if has_long_varint(ends | !_bzhi_u64(u64::MAX, len as u32)) {
            if Portable.decode(whole, slots) {
                continue;
            }
            return false;
        }

        let sevens = _mm512_and_si512(block, _mm512_set1_epi8(0x7f));
        let firsts = _mm512_maskz_compress_epi8(ends << 1 | 1, place);
        let lasts = _mm512_maskz_compress_epi8(ends, place);
        let mut varint = lane;
        for slots in slots.chunks_mut(8) {
            let from = _mm512_add_epi8(_mm512_permutexvar_epi8(varint, firsts), place_in_lane);
            let own = _mm512_cmple_epu8_mask(from, _mm512_permutexvar_epi8(varint, lasts));
            let spread = _mm512_maskz_permutexvar_epi8(own, from, sevens);
            let by_14 =
                _mm512_maddubs_epi16(_mm512_set1_epi16(i16::from_le_bytes([1, 1 << 7])), spread);
            let by_28 = _mm512_madd_epi16(by_14, _mm512_set1_epi32(1 | 1 << (16 + 14)));
            let high = _mm512_slli_epi64::<28>(_mm512_srli_epi64::<32>(by_28));
            let ints = _mm512_or_si512(_mm512_maskz_mov_epi32(0x5555, by_28), high);
            let wanted = _bzhi_u32(0xff, slots.len() as u32) as u8;
            // SAFETY: the mask keeps the store within `slots`.
            unsafe { _mm512_mask_storeu_epi64(slots.as_mut_ptr(), wanted, ints) };
            varint = _mm512_add_epi8(varint, _mm512_set1_epi8(8));
        }
    }
    out.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Checksum;

    /// A processor with AVX-512 never takes this path by itself.
    #[test]
    fn three_streams_equal_the_portable_checksum() {
        assert!(is_x86_feature_detected!("sse4.2") && is_x86_feature_detected!("pclmulqdq"));
        let bytes: Vec<u8> = (0..1300u32).map(|i| ((i * i) >> 5) as u8).collect();
        for len in 0..1290 {
            let (bytes, start) = (&bytes[len % 9..][..len], len as u32);
            // SAFETY: the processor has the features.
            assert_eq!(!unsafe { crc_by_streams(!start, bytes) }, Portable.append(start, bytes));
        }
    }
}
