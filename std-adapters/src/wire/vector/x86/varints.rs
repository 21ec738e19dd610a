//! Lists of varints, 64 bytes at a time with AVX-512 and 16 at a time with AVX2.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::{HAS_AVX512, vector};
use crate::wire::Portable;
use crate::wire::vector::shared;
use crate::wire::vector::varints::has_long_varint;
use feedline_core::format::example::Varints;

/// As multipliers of two bytes, and then of two 16-bit words, these join groups of seven bits.
const JOIN_BYTES: i16 = i16::from_le_bytes([1, 1 << 7]);
const JOIN_WORDS: i32 = 1 | 1 << (16 + 14);

#[inline]
pub fn count(bytes: &[u8]) -> Option<usize> {
    // SAFETY: the processor has the features.
    HAS_AVX512.then(|| unsafe { count_by_64(bytes) })
}

#[inline]
pub fn decode(bytes: &[u8], out: &mut [i64]) -> Option<bool> {
    // SAFETY: the processor has the features.
    HAS_AVX512.then(|| unsafe { decode_by_64(bytes, out) }).or_else(|| decode_with_avx2(bytes, out))
}

#[inline]
pub fn decode_with_avx2(bytes: &[u8], out: &mut [i64]) -> Option<bool> {
    let has_avx2 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt");
    // SAFETY: the processor has the features.
    has_avx2.then(|| unsafe { decode_by_16(bytes, out) })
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
fn count_by_64(bytes: &[u8]) -> usize {
    let mut count = 0;
    for block in bytes.chunks(64) {
        count += load(block).1.count_ones() as usize;
    }
    count
}

/// Decodes the varints that end within 64 bytes, eight at a time: each one's bytes are
/// moved to a 64-bit lane of its own, where their groups of seven bits are joined.
#[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,bmi2,lzcnt,popcnt")]
fn decode_by_64(mut bytes: &[u8], mut out: &mut [i64]) -> bool {
    let place = vector(std::array::from_fn(|at| at as u8));
    let place_in_lane = _mm512_and_si512(place, _mm512_set1_epi8(7));
    let lane = _mm512_srli_epi64::<3>(_mm512_xor_si512(place, place_in_lane));

    while !bytes.is_empty() {
        let (block, ends) = load(bytes);
        // Bytes after the last complete varint are left for the next block.
        let goes_on = !ends & u64::MAX.unbounded_shr(ends.leading_zeros());
        let pairs = goes_on & goes_on >> 1;
        let is_short = pairs & pairs >> 2 == 0;
        // Take at most 32 short varints, so that their loop has a fixed length.
        let ends = if is_short { _pdep_u64(u32::MAX.into(), ends) } else { ends };
        let (count, len) = (ends.count_ones() as usize, 64 - ends.leading_zeros() as usize);
        let Some(slots) = out.split_off_mut(..count).filter(|_| count > 0) else { return false };
        let whole;
        (whole, bytes) = bytes.split_at(len);
        if is_short {
            decode_short(block, ends, place, slots);
            continue;
        }
        if has_long_varint(!goes_on) {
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
            let by_14 = _mm512_maddubs_epi16(_mm512_set1_epi16(JOIN_BYTES), spread);
            let by_28 = _mm512_madd_epi16(by_14, _mm512_set1_epi32(JOIN_WORDS));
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

/// Decodes up to 32 varints of at most 4 bytes, which start `block` and have these `ends`, in
/// 32-bit lanes. Each byte of `place` holds its own number.
#[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,bmi2")]
#[inline]
fn decode_short(block: __m512i, ends: u64, place: __m512i, slots: &mut [i64]) {
    let place_in_lane = _mm512_and_si512(place, _mm512_set1_epi8(3));
    let lane = _mm512_srli_epi32::<2>(_mm512_xor_si512(place, place_in_lane));
    let firsts = _mm512_maskz_compress_epi8(ends << 1 | 1, place);
    let wanted = _bzhi_u64(u64::MAX, slots.len() as u32);
    for first in [0, 16] {
        let varint = _mm512_add_epi8(lane, _mm512_set1_epi8(first as i8));
        let from = _mm512_add_epi8(_mm512_permutexvar_epi8(varint, firsts), place_in_lane);
        let spread = _mm512_permutexvar_epi8(from, block);
        // `marks ^ (marks - 1)` masks each lane up to the end of its first varint.
        let marks = _mm512_andnot_si512(spread, _mm512_set1_epi8(i8::MIN));
        let own = _mm512_xor_si512(marks, _mm512_sub_epi32(marks, _mm512_set1_epi32(1)));
        let sevens = _mm512_and_si512(_mm512_and_si512(spread, _mm512_set1_epi8(0x7f)), own);
        let by_14 = _mm512_maddubs_epi16(_mm512_set1_epi16(JOIN_BYTES), sevens);
        let by_28 = _mm512_madd_epi16(by_14, _mm512_set1_epi32(JOIN_WORDS));
        let halves = [_mm512_castsi512_si256(by_28), _mm512_extracti64x4_epi64::<1>(by_28)];
        for (at, half) in [first, first + 8].into_iter().zip(halves) {
            let (to, ints) = (slots.as_mut_ptr().wrapping_add(at), _mm512_cvtepu32_epi64(half));
            // SAFETY: the mask keeps the store within `slots`.
            unsafe { _mm512_mask_storeu_epi64(to, (wanted >> at) as u8, ints) };
        }
    }
}

#[target_feature(enable = "avx2,popcnt")]
fn decode_by_16(bytes: &[u8], out: &mut [i64]) -> bool {
    let join = |blocks, shuffles| {
        let spread = _mm256_shuffle_epi8(cast(blocks), cast(shuffles));
        // `ends ^ (ends - 1)` masks each lane up to the end of its first varint.
        let ends = _mm256_andnot_si256(spread, _mm256_set1_epi8(i8::MIN));
        let own = _mm256_xor_si256(ends, _mm256_sub_epi32(ends, _mm256_set1_epi32(1)));
        let sevens = _mm256_and_si256(_mm256_and_si256(spread, _mm256_set1_epi8(0x7f)), own);
        let by_14 = _mm256_maddubs_epi16(_mm256_set1_epi16(JOIN_BYTES), sevens);
        let [low, high] = cast(_mm256_madd_epi16(by_14, _mm256_set1_epi32(JOIN_WORDS)));
        cast([_mm256_cvtepu32_epi64(low), _mm256_cvtepu32_epi64(high)])
    };
    shared::decode_by_16(bytes, out, |block| _mm_movemask_epi8(cast(block)) as u32, join)
}
