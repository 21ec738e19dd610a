//! The passes of the core's FFT with AVX2, four complex points at a time.
//!
//! They round exactly as the core does. Its `fft.rs` explains the algorithm.

use std::arch::x86_64::{
    __m256i, _mm_cvtsi32_si128, _mm256_add_epi32 as add, _mm256_sub_epi32 as sub, *,
};

use bytemuck::cast;

use super::wide_products;

type Point = [i32; 2];

pub fn first_pass(counts: &[i16], window: &[i16], cut: u32, points: &mut [Point]) -> bool {
    let can_run = is_x86_feature_detected!("avx2") && counts.len() >= 32;
    // SAFETY: the processor has the feature.
    can_run.then(|| unsafe { first_pass_by_4(counts, window, cut, points) }).is_some()
}

pub fn join_fours(points: &mut [Point], twiddles: &[[i32; 3]]) -> bool {
    // SAFETY: the processor has the feature.
    is_x86_feature_detected!("avx2").then(|| unsafe { join_fours_by_4(points, twiddles) }).is_some()
}

pub fn part_pairs(lower: &mut [Point], upper: &mut [Point], twiddles: &[i32]) -> bool {
    let can_run = is_x86_feature_detected!("avx2");
    // SAFETY: the processor has the feature.
    can_run.then(|| unsafe { part_pairs_by_4(lower, upper, twiddles) }).is_some()
}

#[target_feature(enable = "avx2")]
fn first_pass_by_4(counts: &[i16], window: &[i16], cut: u32, points: &mut [Point]) {
    let (counts, weights) = (counts.as_chunks::<8>().0, window.as_chunks::<8>().0);
    let (groups, quarter) = (points.as_chunks_mut::<4>().0, counts.len() / 4);
    let unused_bits = usize::BITS - groups.len().ilog2();
    let weighed = |at: usize| {
        let (counts, weights) = (cast(counts[at]), cast(weights[at]));
        let products =
            _mm256_mullo_epi32(_mm256_cvtepi16_epi32(counts), _mm256_cvtepi16_epi32(weights));
        _mm256_sra_epi32(products, _mm_cvtsi32_si128(cut as i32))
    };
    for at in 0..quarter {
        let (a, b) = (weighed(at), weighed(at + quarter));
        let (c, d) = (weighed(at + 2 * quarter), weighed(at + 3 * quarter));
        let (even_sum, even_difference) = (add(a, c), sub(a, c));
        let (odd_sum, odd_difference) = (add(b, d), times_i(sub(b, d)));
        let outputs = transposed([
            add(even_sum, odd_sum),
            sub(even_difference, odd_difference),
            sub(even_sum, odd_sum),
            add(even_difference, odd_difference),
        ]);
        // The next three groups differ from the first only in its two lowest bits.
        let (first, step) = ((4 * at).reverse_bits() >> unused_bits, quarter);
        for (reversed, group) in [0, 2, 1, 3].into_iter().zip(outputs) {
            groups[first + reversed * step] = cast(group);
        }
    }
}

#[target_feature(enable = "avx2")]
fn join_fours_by_4(points: &mut [Point], twiddles: &[[i32; 3]]) {
    let (points, twiddles) = (points.as_chunks_mut::<4>().0, twiddles.as_chunks::<4>().0);
    let len = twiddles.len();
    for (at, twiddles) in twiddles.iter().enumerate() {
        let of_part = Twiddles::of_part;
        let twiddles = [of_part(twiddles, 0), of_part(twiddles, 1), of_part(twiddles, 2)];
        // The first twiddle of a group is 1, by which the core only halves and negates.
        let turn = |part: usize, points| match (twiddles[part].turn(points), at) {
            (turned, 1..) => turned,
            (turned, 0) => {
                _mm256_blend_epi32::<0b11>(turned, sub(_mm256_setzero_si256(), half(points)))
            }
        };
        // A step, where `chunks_exact_mut` would divide.
        let mut rest = &mut *points;
        while let Some(group) = rest.split_off_mut(..4 * len) {
            join(group, at, turn);
        }
    }
}

/// The butterflies at one place in each quarter of `group`. `turn` applies a part's twiddles.
#[target_feature(enable = "avx2")]
#[inline]
fn join(group: &mut [[Point; 4]], at: usize, turn: impl Fn(usize, __m256i) -> __m256i) {
    let len = group.len() / 4;
    let (a, c) = (half(cast(group[at])), turn(1, cast(group[at + len])));
    let (b, d) = (turn(0, cast(group[at + 2 * len])), turn(2, cast(group[at + 3 * len])));
    let (even_sum, even_difference) = (sub(a, c), add(a, c));
    let (odd_sum, odd_difference) = (add(b, d), times_i(sub(b, d)));
    group[at] = cast(sub(even_sum, odd_sum));
    group[at + len] = cast(add(even_difference, odd_difference));
    group[at + 2 * len] = cast(add(even_sum, odd_sum));
    group[at + 3 * len] = cast(sub(even_difference, odd_difference));
}

#[target_feature(enable = "avx2")]
fn part_pairs_by_4(lower: &mut [Point], upper: &mut [Point], twiddles: &[i32]) {
    let (lower, upper) = (lower.as_chunks_mut::<4>().0, upper.as_chunks_mut::<4>().0);
    let pairs = lower.iter_mut().zip(upper.iter_mut().rev());
    for ((low, high), &twiddles) in pairs.zip(twiddles.as_chunks().0) {
        let (a, b) = (cast(*low), mirrored(cast(*high)));
        let (even, odd) = (half(add(a, b)), times_i(Twiddles::of(twiddles).turn(sub(a, b))));
        (*low, *high) = (cast(add(even, odd)), cast(mirrored(sub(even, odd))));
    }
}

/// Four twiddles, each in the low half of a 64-bit lane. They are shifted left by 16, so that the
/// upper half of a product is the core's result.
struct Twiddles {
    cos: __m256i,
    sin: __m256i,
}

impl Twiddles {
    #[target_feature(enable = "avx2")]
    fn of(packed: [i32; 4]) -> Self {
        Self::of_lanes(_mm256_cvtepu32_epi64(cast(packed)))
    }

    /// From the twiddles of four places, those that turn one `part` of the three.
    #[target_feature(enable = "avx2")]
    #[inline]
    fn of_part(places: &[[i32; 3]; 4], part: usize) -> Self {
        // Four words in a row hold the part's twiddles for two places, as their first and last.
        let packed = &places.as_flattened()[part..];
        let [low, high] = [0, 6].map(|at| *packed[at..].first_chunk::<4>().unwrap_or(&[0; 4]));
        Self::of_lanes(_mm256_shuffle_epi32::<0b11_11_00_00>(cast([low, high])))
    }

    #[target_feature(enable = "avx2")]
    fn of_lanes(packed: __m256i) -> Self {
        let sin = _mm256_and_si256(packed, _mm256_set1_epi32(!0xffff));
        Self { cos: _mm256_slli_epi32::<16>(packed), sin }
    }

    #[target_feature(enable = "avx2")]
    fn turn(&self, points: __m256i) -> __m256i {
        let (re, im) = (points, swapped(points));
        let turned_re = add(wide_products(re, self.cos), wide_products(im, self.sin));
        let turned_im = sub(wide_products(im, self.cos), wide_products(re, self.sin));
        _mm256_blend_epi32::<0b1010_1010>(swapped(turned_re), turned_im)
    }
}

#[target_feature(enable = "avx2")]
fn half(points: __m256i) -> __m256i {
    _mm256_srai_epi32::<1>(points)
}

/// Each point with its two parts exchanged.
#[target_feature(enable = "avx2")]
fn swapped(points: __m256i) -> __m256i {
    _mm256_shuffle_epi32::<0b10_11_00_01>(points)
}

#[target_feature(enable = "avx2")]
fn times_i(points: __m256i) -> __m256i {
    _mm256_sign_epi32(swapped(points), cast([[-1, 1]; 4]))
}

/// The conjugates of the points, in reverse order.
#[target_feature(enable = "avx2")]
fn mirrored(points: __m256i) -> __m256i {
    _mm256_sign_epi32(_mm256_permute4x64_epi64::<0b00_01_10_11>(points), cast([[1, -1]; 4]))
}

/// Takes the four vectors as the rows of a matrix of points, and gives its columns.
#[target_feature(enable = "avx2")]
fn transposed([a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
    let (ab_even, ab_odd) = (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
    let (cd_even, cd_odd) = (_mm256_unpacklo_epi64(c, d), _mm256_unpackhi_epi64(c, d));
    [
        _mm256_permute2x128_si256::<0x20>(ab_even, cd_even),
        _mm256_permute2x128_si256::<0x20>(ab_odd, cd_odd),
        _mm256_permute2x128_si256::<0x31>(ab_even, cd_even),
        _mm256_permute2x128_si256::<0x31>(ab_odd, cd_odd),
    ]
}
