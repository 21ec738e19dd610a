//! Band-limited interpolation, by a windowed sinc.
//!
//! Float functions come from libm and sums have a fixed order, so every machine gets the same bits.

use std::collections::HashMap;
use std::f64::consts::PI;
use std::sync::Arc;

use crate::queue::threads::{Mutex, lock};
use crate::wire::vector::with_wide_vectors;

/// The kernel's half-length, in samples at the lower of the two rates. By Kaiser's formula, 80 dB
/// then take a transition of 0.031 of that rate, so 16 kHz sound is flat to 7.5 kHz.
const REACH: f64 = 80.0;
const TRANSITION: f64 = 0.032;

/// Kaiser's window for 80 dB.
const BETA: f64 = 7.857;

/// Places between two samples at the lower rate that have taps of their own. Blending two
/// neighbours errs by -84 dB at most.
const PHASES: f64 = 128.0;

/// How many products are summed side by side.
const LANES: usize = 16;

pub(in crate::build) struct Kernel {
    /// How many samples it takes on either side.
    pub reach: usize,
    phases: usize,
    /// The taps of each phase, and of a whole sample later.
    taps: Vec<f32>,
}

/// The kernels designed so far. Designing one takes longer than resampling a short clip.
#[derive(Default)]
pub(in crate::build) struct Kernels(Mutex<HashMap<u32, Arc<Kernel>>>);

impl Kernels {
    /// The kernel for a source that has `ratio` times the new rate.
    pub fn for_ratio(&self, ratio: f64) -> Arc<Kernel> {
        // Rounding up by a thousandth at most lets logs of about one rate share a kernel.
        let bits = (ratio.max(1.0) as f32).to_bits().next_multiple_of(1 << 13);
        let design = || Arc::new(Kernel::new(f32::from_bits(bits).into()));
        lock(&self.0).entry(bits).or_insert_with(design).clone()
    }
}

impl Kernel {
    fn new(ratio: f64) -> Self {
        let reach = ((REACH * ratio).ceil() as usize).next_multiple_of(LANES / 2);
        let phases = (PHASES / ratio).ceil() as usize;
        let cutoff = (0.5 - TRANSITION / 2.0) / ratio;
        let tap = |distance: f64| {
            let (angle, out) = (2.0 * PI * cutoff * distance, distance / reach as f64);
            let sinc = if distance == 0.0 { 1.0 } else { libm::sin(angle) / angle };
            sinc * bessel_i0(BETA * libm::sqrt(1.0 - out * out))
        };
        let mut taps = Vec::new();
        for phase in 0..=phases {
            let centre = (reach - 1) as f64 + phase as f64 / phases as f64;
            let exact: Vec<_> = (0..2 * reach).map(|at| tap(at as f64 - centre)).collect();
            let gain: f64 = exact.iter().sum();
            taps.extend(exact.iter().map(|tap| (tap / gain) as f32));
        }
        Self { reach, phases, taps }
    }

    /// The signal at `share` of the way between the two middle ones of `2 * reach` samples.
    pub fn interpolate(&self, samples: &[f32], share: f64) -> f32 {
        let place = share * self.phases as f64;
        let phase = (place as usize).min(self.phases - 1);
        let (blend, len) = ((place - phase as f64) as f32, samples.len());
        let (before, after) = self.taps[phase * len..][..2 * len].split_at(len);
        // Summing differences from the middle keeps a large offset from drowning the detail.
        let middle = samples[self.reach - 1];
        let sums = with_wide_vectors(
            #[inline(always)]
            || {
                let [samples, before, after] =
                    [samples, before, after].map(|all| all.as_chunks::<LANES>().0);
                let mut sums = [0f32; LANES];
                for ((samples, before), after) in samples.iter().zip(before).zip(after) {
                    for lane in 0..LANES {
                        let tap = before[lane] + (after[lane] - before[lane]) * blend;
                        sums[lane] += tap * (samples[lane] - middle);
                    }
                }
                sums
            },
        );
        Some(middle + sums.iter().sum::<f32>()).filter(|value| value.is_finite()).unwrap_or(middle)
    }
}

/// The modified Bessel function of order 0, by its series.
pub(super) fn bessel_i0(x: f64) -> f64 {
    let terms = (1..32).scan(1.0, |root: &mut f64, k| {
        *root *= x / f64::from(2 * k);
        Some(*root * *root)
    });
    1.0 + terms.sum::<f64>()
}
