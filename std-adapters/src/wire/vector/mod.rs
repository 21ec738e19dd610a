//! SIMD versions of the core's checksum, varint decoder and spectra, selected at run time.
//!
//! Each is tested equal to the portable code. Only `x86` and `arm` have unsafe code.
//!
//! The checksum is our own because `crc-fast` 1.10 and `crc32c` 0.6 took up to 2.3 times as long on
//! x86, for records of 64 bytes to 64 KiB. The paths for ARM have not been timed.

#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod arm;
mod prefetch;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod shared;
mod varints;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

/// Any other processor takes the portable paths.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod arch {
    pub fn crc32c(_: u32, _: &[u8], _: impl Fn(usize)) -> Option<u32> {
        None
    }

    pub fn prefetch(_: *const u8) {}

    pub fn decode(_: &[u8], _: &mut [i64]) -> Option<bool> {
        None
    }
}

#[cfg(target_arch = "aarch64")]
use arm as arch;
pub(crate) use prefetch::{FetchingOnward, LONG_RECORD, Lookahead, prefetch, prefetch_ends};
use varints::{count_by_bytes, decode_by_words};
#[cfg(target_arch = "x86_64")]
use x86 as arch;

use crate::wire::{Hardware, Portable};
use feedline_core::format::example::Varints;
use feedline_core::internal::FftPasses;

/// Below this many bytes, setting up a fast path costs more than it saves.
const SHORT: usize = 12;

/// CRC-32C, as [`Checksum::append`](crate::wire::Checksum::append).
#[inline]
pub(crate) fn crc32c(crc: u32, bytes: &[u8]) -> u32 {
    crc32c_with(crc, bytes, drop)
}

/// The same, and a fast path tells `meanwhile` how many lines of the cache it will check next.
#[inline]
fn crc32c_with(crc: u32, bytes: &[u8], meanwhile: impl Fn(usize)) -> u32 {
    arch::crc32c(crc, bytes, meanwhile).unwrap_or_else(|| crc32c::crc32c_append(crc, bytes))
}

/// Runs a loop that the compiler vectorises, with AVX2 where the processor has it. The results are
/// the same. Mark `work` as `#[inline(always)]`, or it is compiled only for the narrower vectors.
#[inline(always)]
pub(crate) fn with_wide_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    return x86::with_avx2(work);
    #[cfg(not(target_arch = "x86_64"))]
    work()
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

/// Only x86 has faster passes.
#[cfg(not(target_arch = "x86_64"))]
impl FftPasses for Hardware {}

#[cfg(target_arch = "x86_64")]
impl FftPasses for Hardware {
    fn first_pass(counts: &[i16], window: &[i16], cut: u32, points: &mut [[i32; 2]]) -> bool {
        x86::fft::first_pass(counts, window, cut, points)
    }

    fn join_fours(points: &mut [[i32; 2]], twiddles: &[[i32; 3]]) -> bool {
        x86::fft::join_fours(points, twiddles)
    }

    fn part_pairs(lower: &mut [[i32; 2]], upper: &mut [[i32; 2]], twiddles: &[i32]) -> bool {
        x86::fft::part_pairs(lower, upper, twiddles)
    }

    fn triangle_logs(bins: &[[i32; 2]], edges: &[u16], slopes: &[i16], logs: &mut [i32]) -> bool {
        x86::bands::triangle_logs(bins, edges, slopes, logs)
    }
}

fn count_long(bytes: &[u8]) -> usize {
    with_wide_vectors(
        #[inline(always)]
        || count_by_bytes(bytes),
    )
}

fn decode_long(bytes: &[u8], out: &mut [i64]) -> bool {
    arch::decode(bytes, out).unwrap_or_else(|| decode_by_words(bytes, out))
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
            }
        }
    }
}
