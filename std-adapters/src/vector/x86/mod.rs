//! SSE 4.2, AVX2 and AVX-512. Each entry point returns `None` on a processor that lacks what it
//! needs.

pub mod checksum;
pub mod varints;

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

#[inline(always)]
const fn vector(bytes: [u8; 64]) -> __m512i {
    // SAFETY: both types are 64 bytes, and any bits are valid in either.
    unsafe { transmute(bytes) }
}
