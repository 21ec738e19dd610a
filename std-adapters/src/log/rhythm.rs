//! The period of a stream of timestamps that may be uneven, coarse, or broken by pauses.

use super::clock::Clock;
use super::pacing::{Pacing, Verdict};
use super::time::SECOND;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rhythm {
    /// The mean time from one row to the next, in the timestamps' unit.
    pub period: f64,
    /// How many periods late a row may be without any having been lost.
    pub jitter: f64,
    /// The mean distance of an interval from the period, in periods. 0 for a perfect clock.
    pub unevenness: f64,
    /// Whether rows share timestamps, or nearly, so that those do not say when each was sampled.
    pub has_packets: bool,
}

impl Rhythm {
    /// `None` unless time mostly goes forward.
    pub fn of(times: &[i128]) -> Option<Self> {
        let steps = || times.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
        let intervals: Vec<_> = steps().filter(|&step| step >= 0.0).collect();
        let mut sorted = intervals.clone();
        sorted.sort_by(f64::total_cmp);
        let forward = &sorted[sorted.partition_point(|&interval| interval == 0.0)..];
        if forward.len() <= 3 * (steps().count() - intervals.len()) {
            return None;
        }

        let median = sorted[(sorted.len() - 1) / 2];
        let is_near = |interval: &&f64| (0.5 * median..=1.5 * median).contains(interval);
        let near = sorted.iter().filter(is_near).count();
        // In a bursty log, many very short intervals alternate with long waits.
        let has_bursts = median == 0.0 || 5 * sorted.partition_point(|&i| i < 0.5 * median) > near;
        let is_steady = !has_bursts && 5 * near >= 4 * sorted.len() || sorted.len() < 8;
        let usual = if is_steady && median > 0.0 { median } else { usual_wait(forward) };
        let limit = usual * if is_steady { 1.5 } else { 1.9 };

        let mut regular: Vec<_> = intervals.into_iter().filter(|&i| i <= limit).collect();
        // Drop the last burst: without the wait that follows it, it would bias the mean.
        regular.truncate(regular.iter().rposition(|&interval| interval >= usual / 2.0)? + 1);
        let mean = |sum: f64| sum / regular.len() as f64;
        let period = mean(regular.iter().sum());
        let latest = regular.iter().copied().fold(0.0, f64::max) / period - 1.0;
        // Even rows that come at random times are this close only once in five.
        let share_below =
            |limit: f64| sorted.partition_point(|&i| i <= limit) as f64 / sorted.len() as f64;
        Some(Self {
            period,
            has_packets: share_below(period / 4.0) >= 1.0 / 3.0 || share_below(0.0) >= 0.05,
            jitter: if is_steady || latest <= 0.45 { Clock::JITTER } else { (1.1 * latest).ceil() },
            unevenness: mean(regular.iter().map(|interval| (interval / period - 1.0).abs()).sum()),
        })
    }

    /// Rows a second, if the timestamps were nanoseconds.
    pub fn rate_hz(&self) -> f64 {
        SECOND / self.period
    }
}

/// The longest wait for a row that is no gap, for a judge who cannot look ahead, as on a device.
///
/// It allows the `clock`'s jitter, half of the usual wait more, and every wait in `times` that later
/// rows make up for.
pub(crate) fn longest_wait(times: &[i128], clock: &Clock) -> f64 {
    let (mut pacing, mut waits) = (Pacing::new(clock), Vec::new());
    for (row, &time) in times.iter().enumerate() {
        match pacing.judge(time, || times[row + 1..].iter().copied()) {
            // Rows of one packet do not wait.
            Verdict::Follows(wait) if wait > clock.period / 4.0 => waits.push(wait),
            _ => {}
        }
    }
    let usual = waits.iter().sum::<f64>() / waits.len().max(1) as f64;
    waits.into_iter().fold((1.5 * usual).max((1.0 + clock.jitter) * clock.period), f64::max)
}

/// The median interval weighted by duration, ignoring the longest 2% as pauses.
fn usual_wait(sorted: &[f64]) -> f64 {
    let pauses = if sorted.len() < 4 { 0 } else { sorted.len().div_ceil(50) };
    let kept = &sorted[..sorted.len() - pauses];
    let mut left = kept.iter().sum::<f64>() / 2.0;
    let halfway = kept.iter().find(|&&interval| {
        left -= interval;
        left <= 0.0
    });
    halfway.copied().unwrap_or(sorted[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rhythm(time_of: impl Fn(i128) -> i128) -> Option<(f64, f64)> {
        let times: Vec<_> = (0..600).map(time_of).collect();
        Rhythm::of(&times).map(|rhythm| (rhythm.period.round(), rhythm.jitter))
    }

    #[test]
    fn pauses_bursts_and_coarse_clocks_leave_the_period_as_it_is() {
        assert_eq!(rhythm(|row| 20 * row), Some((20.0, 0.5)));
        assert_eq!(rhythm(|row| 20 * row + 5000 * (row / 40)), Some((20.0, 0.5)), "pauses");
        assert_eq!(rhythm(|row| 20 * (row % 100)), Some((20.0, 0.5)), "restarts");
        assert_eq!(rhythm(|row| 20 * row / 1000 * 1000), Some((20.0, 54.0)), "whole seconds");
        assert_eq!(rhythm(|row| row / 5 * 500 + row % 5 / 3), Some((100.0, 5.0)), "bursts");
        assert_eq!(rhythm(|row| -20 * row), None);
        assert_eq!(rhythm(|_| 7), None);
    }
}
