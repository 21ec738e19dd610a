//! Designs the words by which the core's aligner joins sensors, here and on a device.

use std::f64::consts::PI;

use feedline_core::internal::align::{Between, MARK, MAX_TICKS, PERIOD_BITS, TAP_BITS};

use super::kernel::bessel_i0;
use crate::log::time::SECOND;

/// A log that is faster than the grid by no more than this needs no filter: what folds over lands
/// in the top tenth of the band, which a filter would give up too.
pub(in crate::build) const MOST_UNFILTERED: f64 = 1.1;

/// The low-pass reaches this many of the grid's periods either way, and delays a device as long.
pub(super) const REACH: f64 = 8.0;

/// Its cutoff as a share of the grid's rate, and Kaiser's window for 60 dB.
const CUTOFF: f64 = 0.44;
const BETA: f64 = 5.653;

/// Rates are rounded to this many steps in an octave for the filter, so that a few more logs seldom
/// change it.
const STEPS_PER_OCTAVE: f64 = 12.0;

/// The ticks that a period should have. The aligner has room for 16 times the most.
const TICKS_PER_PERIOD: [f64; 2] = [8.0, (1 << 24) as f64];

/// When a sensor's rows come.
#[derive(Clone, Copy, Debug)]
pub(in crate::build) struct Pace {
    pub rate_hz: f64,
    pub has_packets: bool,
    /// The longest wait for a row that is no gap, in nanoseconds.
    pub patience: f64,
    /// Whether it has no timestamps, and just the grid's rate, so that each row is a frame.
    pub is_on_grid: bool,
}

impl Pace {
    /// Whether the two may be of one sensor, whose oscillator drifts.
    pub fn is_like(&self, other: &Self) -> bool {
        let ratio = (self.rate_hz / other.rate_hz).max(other.rate_hz / self.rate_hz);
        ratio <= MOST_UNFILTERED
            && (self.has_packets, self.is_on_grid) == (other.has_packets, other.is_on_grid)
    }

    /// The pace of the median log, with the patience that all logs like it need.
    pub fn usual(mut paces: Vec<Self>) -> Option<Self> {
        paces.sort_by(|one, other| one.rate_hz.total_cmp(&other.rate_hz));
        let median = *paces.get(paces.len().checked_sub(1)? / 2)?;
        let alike = paces.iter().filter(|pace| pace.is_like(&median));
        Some(Self { patience: alike.map(|pace| pace.patience).fold(0.0, f64::max), ..median })
    }
}

/// The nanoseconds in a tick: a microsecond, unless one of `rates_hz` needs another power of ten.
pub(super) fn tick_for(rates_hz: impl Iterator<Item = f64> + Clone) -> u64 {
    let periods = rates_hz.map(|hz| SECOND / hz);
    let (shortest, longest) =
        (periods.clone().fold(f64::MAX, f64::min), periods.fold(0.0, f64::max));
    let [least, most] = TICKS_PER_PERIOD;
    let mut tick = 1000;
    while tick > 1 && shortest < least * tick as f64 {
        tick /= 10;
    }
    while longest > most * tick as f64 {
        tick *= 10;
    }
    tick
}

/// The time between rows at `rate_hz`, as a steady clock takes it.
pub(super) fn steady_period(rate_hz: f64, tick_ns: u64) -> u32 {
    (SECOND / rate_hz / tick_ns as f64 * f64::from(1 << PERIOD_BITS)).round() as u32
}

/// An alignment, and the unit of its timestamps.
pub(in crate::build) struct Design {
    pub tick_ns: u64,
    pub words: Vec<i32>,
}

impl Design {
    /// For a grid of `rate_hz`, and `sensors` with the places of their readings in a frame.
    pub fn new(rate_hz: f64, between: Between, sensors: &[(Pace, Vec<usize>)]) -> Self {
        let tick_ns = tick_for(sensors.iter().map(|(pace, _)| pace.rate_hz).chain([rate_hz]));
        // Rounding down keeps the grid from passing the last row of a log that has its very rate.
        let period = (libm::ldexp(SECOND / rate_hz / tick_ns as f64, 32) as u64).max(1 << 32);
        let channels = sensors.iter().map(|(_, places)| places.len()).sum::<usize>();
        let mut words = vec![MARK, channels as i32, (period >> 32) as i32, period as i32];
        for (pace, places) in sensors {
            let ratio = pace.rate_hz / rate_hz;
            let is_filtered = ratio > MOST_UNFILTERED && !places.is_empty();
            let taps = if is_filtered { low_pass(ratio) } else { Vec::new() };
            words.extend([
                (if pace.is_on_grid { Between::Nearest } else { between }) as i32,
                (pace.patience / tick_ns as f64).ceil().min(MAX_TICKS.into()) as i32,
                steady_period(pace.rate_hz, tick_ns) as i32,
                pace.has_packets.into(),
                places.len() as i32,
            ]);
            words.extend(places.iter().map(|&place| place as i32));
            words.push(taps.len() as i32);
            words.extend(taps);
        }
        Self { tick_ns, words }
    }
}

/// The taps on one side of a windowed sinc, for a sensor with `ratio` times the grid's rate.
fn low_pass(ratio: f64) -> Vec<i32> {
    let ratio = libm::exp2((libm::log2(ratio) * STEPS_PER_OCTAVE).round() / STEPS_PER_OCTAVE);
    let reach = (REACH * ratio).round();
    let tap = |distance: u32| {
        let (angle, out) =
            (2.0 * PI * CUTOFF / ratio * f64::from(distance), f64::from(distance) / reach);
        libm::sin(angle) / angle * bessel_i0(BETA * libm::sqrt(1.0 - out * out))
    };
    let side: Vec<_> = (1..=reach as u32).map(tap).collect();
    let gain = bessel_i0(BETA) + 2.0 * side.iter().sum::<f64>();
    side.iter().map(|tap| libm::ldexp(tap / gain, TAP_BITS as i32).round() as i32).collect()
}
