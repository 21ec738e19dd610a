//! Mel bands, then noise reduction and gain control (PCAN), as models for TFLite Micro's
//! microfrontend take them.
//!
//! Amplitudes are rounded down to whole *grains*. The first field is log2 of the counts in a grain.
//! The others are those of [`Features`], with bands of power whose unit is a grain.
//!
//! # The formulas
//!
//! With an FFT of `N` points, each band goes through this:
//!
//! 1. `s` is the root of its power, for an unnormalised FFT of Hann-windowed counts, rounded down to a multiple of `N / 64`.
//! 2. A noise estimate `n` moves toward `s`, by 0.025 of the way in even bands and 0.06 in odd ones. It is 0 after a restart.
//! 3. `k` is the greater of `s - n` and `0.05 s`, rounded down as `s` was.
//! 4. `z = k / (n + 80)^0.95` becomes `z² / 4` below 2 and `z - 1` above, rounded down to 64ths.
//! 5. The value is `64 ln(N z)` to the nearest whole number, or 0 if `z` is, divided by 25.6.

use super::block::{Block, Run};
use super::features::Features;
use super::fields::Fields;
use super::needs::{Needs, Refusal, Shape};
use crate::dsp::arithmetic::{FRACTION_BITS, Sample, half_product, keep_rolled};
use crate::dsp::bands::LOG_TO_VALUE;
use crate::dsp::logarithm::{LOG_BITS, exp2, log2};
use crate::dsp::passes::FftPasses;

pub(crate) struct Microfrontend;

type PowerBands = Features<false, false>;

/// The fraction bits of a noise estimate, which is in grains.
const NOISE_BITS: u32 = 10;

/// The greatest amplitude that fits a noise estimate. Full scale gives less than half of it.
const MAX_GRAINS: u32 = i32::MAX as u32 >> NOISE_BITS;

const MAX_GRAIN_BITS: i32 = 5;

/// How far the noise estimate moves toward the amplitude at each hop, in even and in odd bands.
const NOISE_RATES: [i16; 2] = [share(0.025), share(0.06)];

/// The least share of a band's amplitude that noise reduction leaves.
const LEAST_KEPT: i16 = share(0.05);

/// The gain is `(noise + GAIN_OFFSET)` to the power of -0.95, with the noise in counts.
const GAIN_OFFSET: i32 = 80;
const GAIN_EXPONENT_BELOW_1: i16 = share(0.05);

/// The ratio of signal to noise is rounded down to this many fraction bits.
const RATIO_BITS: i32 = 6;

/// 1 as a logarithm, which stands for a doubling.
const DOUBLING: i32 = 1 << LOG_BITS;

/// The factor with which [`half_product`] takes `fraction` of a number.
const fn share(fraction: f64) -> i16 {
    (fraction * 65536.0 + 0.5) as i16
}

impl Microfrontend {
    pub const fn check(fields: &mut Fields<'_>, input: Shape) -> Result<Needs, Refusal> {
        let [0..=MAX_GRAIN_BITS] = fields.numbers() else { return Err(Refusal::Tables) };
        match PowerBands::check(fields, input) {
            // The state is the buffered samples, and then a noise estimate for each band.
            Ok(bands) => {
                let state_len = bands.state_len.saturating_add(bands.width);
                Ok(Needs { state_len, only_collects: false, ..bands })
            }
            Err(refusal) => Err(refusal),
        }
    }
}

impl Run for Microfrontend {
    fn run<S: Sample, P: FftPasses>(
        mut fields: Fields<'_>,
        block: &mut Block<'_>,
        state: &mut [i32],
    ) {
        let [grain_bits] = fields.numbers();
        PowerBands::run::<S, P>(fields, block, state);
        if block.len == 0 {
            return;
        }
        let (_, mut noises) = state.split_at_mut(state.len() - block.channels);
        let mut row = &mut block.values[..block.channels];
        let bands = ..block.features;
        while let Some((levels, noises)) = row.split_off_mut(bands).zip(noises.split_off_mut(bands))
        {
            normalize(levels, noises, grain_bits);
        }
    }
}

/// Replaces the levels of one channel's bands by the step's output, and updates their `noises`.
#[inline(never)]
fn normalize(levels: &mut [i32], noises: &mut [i32], grain_bits: i32) {
    for (band, (level, noise)) in levels.iter_mut().zip(noises).enumerate() {
        // Halving the logarithm of a power gives that of an amplitude.
        let amplitude = exp2(*level >> (LOG_TO_VALUE + 1)).min(MAX_GRAINS) as i32;
        let kept = reduce_noise(amplitude, noise, NOISE_RATES[band % 2]);
        let ratio = control_gain(kept, *noise, grain_bits);
        *level = if ratio == 0 { 0 } else { to_output(log2(ratio) + grain_bits * DOUBLING) };
        keep_rolled();
    }
}

/// Moves `noise` toward `amplitude`, and returns the grains that are left above it.
#[inline(always)]
fn reduce_noise(amplitude: i32, noise: &mut i32, rate: i16) -> u32 {
    let above = |noise: i32| (amplitude << NOISE_BITS).wrapping_sub(noise);
    *noise = noise.wrapping_add(half_product(above(*noise), rate));
    (above(*noise) >> NOISE_BITS).max(half_product(amplitude, LEAST_KEPT)) as u32
}

/// The ratio of the `kept` grains to the noise, shrunk, with [`RATIO_BITS`] fraction bits.
#[inline(always)]
fn control_gain(kept: u32, noise: i32, grain_bits: i32) -> u32 {
    let offset = GAIN_OFFSET << NOISE_BITS >> grain_bits;
    let log_noise =
        log2(noise.wrapping_add(offset) as u32) + (grain_bits - NOISE_BITS as i32) * DOUBLING;
    let log_gain = half_product(log_noise, GAIN_EXPONENT_BELOW_1) - log_noise;
    let log_ratio = log2(kept) + grain_bits * DOUBLING + log_gain;
    // A ratio below 2 becomes a quarter of its square, and any other loses 1.
    match log_ratio < DOUBLING {
        true => exp2(2 * log_ratio + (RATIO_BITS - 2) * DOUBLING),
        false => exp2(log_ratio + RATIO_BITS * DOUBLING) - (1 << RATIO_BITS),
    }
}

/// From a base-2 logarithm to a value between steps, with 64 counts to a natural logarithm.
#[inline(always)]
fn to_output(log: i32) -> i32 {
    const LIFT: u32 = 7 + FRACTION_BITS - LOG_BITS;
    half_product(log << LIFT, const { share(core::f64::consts::LN_2 / 2.0) })
}
