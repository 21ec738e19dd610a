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

use std::arch::asm;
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
    unsafe { _mm_prefetch::<_MM_HINT_T0>(line.cast()) };
}

/// See [`super::with_wide_vectors`].
#[inline(always)]
pub fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    #[target_feature(enable = "avx2")]
    fn compiled_for_avx2<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    match is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has the feature.
        true => unsafe { compiled_for_avx2(work) },
        false => work(),
    }
}

/// `_mm256_mul_epi32`: the 64-bit products of the low halves of the 64-bit lanes.
///
/// If one factor is the same throughout a loop, the compiler replaces that function by eight
/// instructions. It leaves assembly as it is.
#[target_feature(enable = "avx2")]
#[inline]
fn wide_products(a: __m256i, b: __m256i) -> __m256i {
    let products;
    // SAFETY: the instruction is part of AVX2, and touches only these registers.
    unsafe {
        asm!(
            "vpmuldq {}, {}, {}",
            lateout(ymm_reg) products,
            in(ymm_reg) a,
            in(ymm_reg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    products
}

#[inline(always)]
const fn vector(bytes: [u8; 64]) -> __m512i {
    // SAFETY: both types are 64 bytes, and any bits are valid in either.
    unsafe { transmute(bytes) }
}
