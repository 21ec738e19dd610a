//! SSE 4.2, AVX2 and AVX-512. Each entry point returns `None` or `false` on a processor that
//! lacks what it needs.

pub mod bands;
mod checksum;
pub mod fft;
mod varints;

pub use checksum::crc32c;
#[cfg(test)]
pub use varints::decode_with_avx2;
pub use varints::{count, decode};

use std::arch::x86_64::*;
use std::mem::transmute;
use std::sync::LazyLock;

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
pub fn prefetch(line: *const u8) {
    // SAFETY: every x86-64 has SSE, and a prefetch accesses no memory.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(line.cast()) };
}

#[inline(always)]
const fn vector(bytes: [u8; 64]) -> __m512i {
    // SAFETY: both types are 64 bytes, and any bits are valid in either.
    unsafe { transmute(bytes) }
}
