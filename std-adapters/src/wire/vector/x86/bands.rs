//! The sums of the core's triangular bands with AVX2, eight bins at a time.
//!
//! Most spans have only a few bins. So the loops run over all bins and keep running totals, and a
//! span's sum is the difference of two. They round exactly as the core's `bands.rs` does.

use std::arch::x86_64::{_mm256_add_epi32 as add, _mm256_mullo_epi32 as times, *};

use bytemuck::cast;
use feedline_core::signal::SpanPower;

/// Room for the bins of an FFT of `size`, and for a whole vector past them.
const fn groups_for(size: usize) -> usize {
    size / 16 + 2
}

pub fn weigh_spans(
    bins: &[[i32; 2]],
    edges: &[u16],
    slopes: &[i16],
    visit: impl FnMut(usize, SpanPower),
) -> bool {
    let can_run = is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt");
    // The scratch arrays are zeroed on each call, so FFTs of up to 512 points use smaller ones.
    let run = match bins.len() {
        ..=257 => weigh_spans_by_8::<{ groups_for(512) }>,
        _ => weigh_spans_by_8::<{ groups_for(2048) }>,
    };
    // SAFETY: the processor has the features.
    can_run.then(|| unsafe { run(bins, edges, slopes, visit) }).is_some()
}

#[target_feature(enable = "avx2,bmi2,lzcnt")]
fn weigh_spans_by_8<const GROUPS: usize>(
    bins: &[[i32; 2]],
    edges: &[u16],
    slopes: &[i16],
    mut visit: impl FnMut(usize, SpanPower),
) {
    // From here on, bins are counted from the first edge, as the slopes are.
    let (bins, groups) = (&bins[edges[0].into()..], slopes.len() / 8 + 1);
    let spans = edges.array_windows::<2>().map(|pair| pair.map(|at| usize::from(at - edges[0])));
    let (bins, slopes) = (Groups::of(bins), Groups::of(slopes));
    let [mut sums, mut weighed_sums] = [[[0i32; 8]; GROUPS]; 2];

    let mut total = _mm256_setzero_si256();
    for (group, sums) in sums[..groups].iter_mut().enumerate() {
        let [re, im] = parts(bins.get(group));
        let upper_halves = _mm256_blend_epi16::<0b1010_1010>(_mm256_srli_epi32::<16>(re), im);
        *sums = totals_before(_mm256_madd_epi16(upper_halves, upper_halves), &mut total);
    }

    // Each bin gets its span's cut. A write may run into later spans, which then overwrite it.
    let (squares, mut cuts) = (sums.as_flattened(), [[0u8; 8]; GROUPS]);
    for [start, end] in spans.clone() {
        let cut = SpanPower::cut_for(squares[end].wrapping_sub(squares[start]), end - start);
        let mut at = start;
        while at < end {
            cuts.as_flattened_mut()[at..at + 8].fill(cut as u8);
            at += 8;
        }
    }

    let [mut total, mut weighed_total] = [_mm256_setzero_si256(); 2];
    for group in 0..groups {
        let [re, im] = parts(bins.get(group));
        let cuts = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(cast(cuts[group])));
        let (re, im) = (_mm256_srav_epi32(re, cuts), _mm256_srav_epi32(im, cuts));
        let powers = add(times(re, re), times(im, im));
        let slopes = _mm256_cvtepi16_epi32(cast(*slopes.get(group)));
        sums[group] = totals_before(powers, &mut total);
        weighed_sums[group] = totals_before(half_products(powers, slopes), &mut weighed_total);
    }

    for (index, [start, end]) in spans.enumerate() {
        let [total, half_rising] = [sums.as_flattened(), weighed_sums.as_flattened()]
            .map(|sums| sums[end].wrapping_sub(sums[start]));
        let cut = match start < end {
            true => cuts.as_flattened()[start].into(),
            false => SpanPower::cut_for(0, 0),
        };
        visit(index, SpanPower { cut, total, rising: half_rising << 1 });
    }
}

/// A slice in groups of eight, of which the last is filled up with zeros.
struct Groups<'a, T> {
    whole: &'a [[T; 8]],
    last: [T; 8],
}

impl<'a, T: Copy + Default> Groups<'a, T> {
    fn of(items: &'a [T]) -> Self {
        let (whole, rest) = items.as_chunks();
        Self { whole, last: std::array::from_fn(|at| rest.get(at).copied().unwrap_or_default()) }
    }

    fn get(&self, group: usize) -> &[T; 8] {
        self.whole.get(group).unwrap_or(&self.last)
    }
}

/// The real parts, and the imaginary ones.
#[target_feature(enable = "avx2")]
fn parts(bins: &[[i32; 2]; 8]) -> [__m256i; 2] {
    let [low, high]: [__m256; 2] = cast(*bins);
    let re = _mm256_shuffle_ps::<0b10_00_10_00>(low, high);
    let im = _mm256_shuffle_ps::<0b11_01_11_01>(low, high);
    let in_order = _mm256_permute4x64_epi64::<0b11_01_10_00>;
    [in_order(cast(re)), in_order(cast(im))]
}

/// Bits 16 to 47 of each product.
#[target_feature(enable = "avx2")]
fn half_products(values: __m256i, factors: __m256i) -> __m256i {
    let even = _mm256_mul_epi32(values, factors);
    let odd = _mm256_mul_epi32(_mm256_srli_epi64::<32>(values), _mm256_srli_epi64::<32>(factors));
    _mm256_blend_epi32::<0b1010_1010>(_mm256_srli_epi64::<16>(even), _mm256_slli_epi64::<16>(odd))
}

/// Adds `values` to `total`, which is the same in every lane, and returns what it was before each.
#[target_feature(enable = "avx2")]
fn totals_before(values: __m256i, total: &mut __m256i) -> [i32; 8] {
    let pairs = add(values, _mm256_slli_si256::<4>(values));
    let halves = add(pairs, _mm256_slli_si256::<8>(pairs));
    let ends = _mm256_shuffle_epi32::<0b11_11_11_11>(halves);
    let other_ends = _mm256_permute2x128_si256::<0x01>(ends, ends);
    let from_lower_half = _mm256_blend_epi32::<0b0000_1111>(other_ends, _mm256_setzero_si256());
    let before = add(add(_mm256_sub_epi32(halves, values), from_lower_half), *total);
    // Moving lanes is slow, so the next call waits for nothing but this one addition.
    *total = add(*total, add(ends, other_ends));
    cast(before)
}
