//! The desktop's fast paths behind the core's seams, chosen when the program runs.
//!
//! Each is tested equal to the portable code. Only `x86` has unsafe code.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

use crate::format::example::{Varints, join_sevens};
use crate::wire::{Hardware, Portable};

/// Below this many bytes, setting up a fast path costs more than it saves.
const SHORT: usize = 12;

/// CRC-32C, as [`Checksum::append`](crate::wire::Checksum::append).
#[inline]
pub(crate) fn crc32c(crc: u32, bytes: &[u8]) -> u32 {
    #[cfg(target_arch = "x86_64")]
    if let Some(crc) = x86::checksum::crc32c(crc, bytes) {
        return crc;
    }
    crc32c::crc32c_append(crc, bytes)
}

/// Asks for the start of `data` to be brought into the cache, without waiting for it.
#[inline]
pub(crate) fn prefetch<T>(data: &[T]) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch(data);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = data;
}

impl Varints for Hardware {
    #[inline]
    fn count(&self, bytes: &[u8]) -> usize {
        if bytes.len() < SHORT { Portable.count(bytes) } else { count_long(bytes) }
    }

    #[inline]
    fn decode(&self, bytes: &[u8], out: &mut [i64]) -> bool {
        if bytes.len() < SHORT { Portable.decode(bytes, out) } else { decode_long(bytes, out) }
    }
}

fn count_long(bytes: &[u8]) -> usize {
    #[cfg(target_arch = "x86_64")]
    if let Some(count) = x86::varints::count(bytes) {
        return count;
    }
    count_by_bytes(bytes)
}

fn decode_long(bytes: &[u8], out: &mut [i64]) -> bool {
    #[cfg(target_arch = "x86_64")]
    if let Some(whole) = x86::varints::decode(bytes, out) {
        return whole;
    }
    decode_by_words(bytes, out)
}

/// Sums that fit a byte let the compiler use every lane of whatever vectors there are.
fn count_by_bytes(bytes: &[u8]) -> usize {
    let count = |chunk: &[u8]| chunk.iter().map(|&byte| !byte >> 7).sum::<u8>();
    bytes.chunks(128).map(|chunk| usize::from(count(chunk))).sum()
}

/// Decodes with no branch that depends on a varint's length, on any processor.
///
/// It finds where the varints of 64 bytes end, and then cuts each out of one 64-bit load.
fn decode_by_words(mut bytes: &[u8], out: &mut [i64]) -> bool {
    const HIGH_BITS: u64 = 0x8080_8080_8080_8080;
    let mut done = 0;
    // The last varint of a block is loaded with up to 7 bytes beyond it.
    while let Some(block) = bytes.first_chunk::<72>() {
        let word =
            |at: usize| u64::from_le_bytes(*block[at % 64..].first_chunk().unwrap_or(&[0; 8]));
        // The product gathers the high bit of each byte in the top byte.
        let ends_in = |at| (!word(at) & HIGH_BITS).wrapping_mul(0x0002_0408_1020_4081) >> 56;
        let mut ends = (0..64).step_by(8).fold(0, |ends, at| ends | ends_in(at) << at);
        let (count, len) = (ends.count_ones() as usize, 64 - ends.leading_zeros() as usize);
        let Some(slots) = out.get_mut(done..done + count).filter(|_| count > 0) else {
            return false;
        };
        if has_long_varint(ends) {
            if !Portable.decode(&block[..len], slots) {
                return false;
            }
        } else {
            let mut start = 0;
            for slot in slots {
                let word = word(start);
                let last_byte = !word & HIGH_BITS;
                *slot = join_sevens(word & (last_byte ^ last_byte.wrapping_sub(1))) as i64;
                start = ends.trailing_zeros() as usize + 1;
                ends &= ends - 1;
            }
        }
        (bytes, done) = (&bytes[len..], done + count);
    }
    Portable.decode(bytes, &mut out[done..])
}

/// Whether 8 bytes in a row end no varint, given a bit for each byte that ends one.
#[inline]
fn has_long_varint(ends: u64) -> bool {
    let pairs = !ends & !ends >> 1;
    let fours = pairs & pairs >> 2;
    fours & fours >> 4 != 0
}

#[cfg(test)]
mod tests {
    use crate::random::rand_core::Rng;

    use super::*;
    use crate::random::{Philox, below};
    use crate::wire::{IoSink, Sink};

    /// What a decoder makes of `bytes`, given room for `len` values.
    fn run(decode: fn(&[u8], &mut [i64]) -> bool, bytes: &[u8], len: usize) -> Option<Vec<i64>> {
        let mut out = vec![-7; len + 8];
        let whole = decode(bytes, &mut out[..len]);
        assert_eq!(out.split_off(len), [-7; 8], "wrote past the end");
        whole.then_some(out)
    }

    #[cfg(target_arch = "x86_64")]
    fn with_avx2(bytes: &[u8], out: &mut [i64]) -> bool {
        x86::varints::decode_with_avx2(bytes, out).expect("the tests need AVX2")
    }

    #[test]
    fn every_decoder_agrees_with_the_portable_one_on_good_and_bad_lists() {
        let mut rng = Philox::new(1);
        for case in 0..4000 {
            let most_bits = [7, 15, 28, 29, 35, 56, 64][case / 7 % 7];
            let mut draw = || rng.next_u64() >> (63 - below(&mut rng, most_bits));
            let values: Vec<i64> = (0..case % 199).map(|_| draw() as i64).collect();
            let mut bytes = Vec::new();
            values.iter().for_each(|&int| IoSink(&mut bytes).write_varint(int as u64).unwrap());
            let is_spoiled = case % 3 == 0 && !bytes.is_empty();
            if is_spoiled {
                let (start, len) = (below(&mut rng, bytes.len()), below(&mut rng, 2 << (case % 7)));
                bytes[start..].iter_mut().take(len).for_each(|byte| *byte |= 0x80);
            }

            let count = Portable.count(&bytes);
            assert_eq!([count_long(&bytes), count_by_bytes(&bytes)], [count; 2]);
            for len in [count, count / 2, count + 1] {
                let expected = run(|bytes, out| Portable.decode(bytes, out), &bytes, len);
                assert!(is_spoiled || len != count || expected.as_ref() == Some(&values));
                assert_eq!(run(decode_long, &bytes, len), expected, "case {case}");
                assert_eq!(run(decode_by_words, &bytes, len), expected, "case {case}");
                // A processor with AVX-512 never takes this path by itself.
                #[cfg(target_arch = "x86_64")]
                assert_eq!(run(with_avx2, &bytes, len), expected, "case {case}");
            }
        }
    }
}
