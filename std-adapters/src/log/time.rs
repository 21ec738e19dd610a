//! Timestamps, kept as whole nanoseconds: floats cannot hold those of an epoch.

use jiff::{Timestamp, civil, tz::Offset};
use serde::{Deserialize, Serialize};

use super::Decimal;
use crate::source::Pace;

pub(crate) const SECOND: f64 = 1e9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TimeUnit {
    S,
    Ms,
    Us,
    Ns,
}

impl TimeUnit {
    pub(crate) const ALL: [Self; 4] = [Self::S, Self::Ms, Self::Us, Self::Ns];

    pub(crate) fn name(self) -> &'static str {
        ["s", "ms", "us", "ns"][self as usize]
    }

    pub(crate) fn nanoseconds(self) -> i128 {
        [1_000_000_000, 1_000_000, 1000, 1][self as usize]
    }

    /// A number of these units, in nanoseconds.
    pub(crate) fn parse(self, cell: &str, decimal: Decimal) -> Option<i128> {
        let (text, unit) = (decimal.respell(cell)?, self.nanoseconds());
        let number = decimal.parse(cell).filter(|number| number.abs() < 1e24)?;
        let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
        let exact = || {
            let fraction = fraction.parse::<f64>().unwrap_or(0.0).copysign(number);
            Some(whole.parse::<i128>().ok()? * unit + (fraction * unit as f64).round() as i128)
        };
        let exact = if text.contains(['e', 'E']) { None } else { exact() };
        Some(exact.unwrap_or((number * unit as f64).round() as i128))
    }
}

/// An ISO 8601 date and time, or a time of day, in nanoseconds.
pub(crate) fn parse_clock(cell: &str) -> Option<i128> {
    if !cell.contains(':') {
        return None;
    }
    let local =
        || cell.parse().or_else(|_| cell.parse().map(|time: civil::Time| time.on(1970, 1, 1)));
    let instant = cell.parse::<Timestamp>().or_else(|_| Offset::UTC.to_timestamp(local()?));
    instant.ok().map(Timestamp::as_nanosecond)
}

/// Finds gaps in a stream of timestamps, and measures its rate.
#[derive(Clone, Debug)]
pub(crate) struct Clock {
    pace: Pace,
    last: Option<i128>,
    /// A longer interval is a pause, and says nothing of the rate.
    pause: f64,
    steady: Intervals,
    pauses: Intervals,
}

#[derive(Clone, Copy, Debug, Default)]
struct Intervals {
    count: u64,
    nanoseconds: f64,
}

impl Clock {
    /// How late a row may be by default, in periods.
    pub(crate) const JITTER: f64 = 0.5;

    pub(crate) fn new(rate_hz: f64, jitter: f64) -> Self {
        let period = SECOND / rate_hz;
        Self {
            pace: Pace::new(period.round() as u64, (period * jitter) as u64).with_bits(64),
            last: None,
            pause: period * (jitter + 1.0).max(10.0),
            steady: Intervals::default(),
            pauses: Intervals::default(),
        }
    }

    /// Takes a row's time, and returns how many rows were missed before it.
    pub(crate) fn missed(&mut self, time: i128) -> u32 {
        if let Some(interval @ 0..) = self.last.replace(time).map(|last| time - last) {
            self.add(1, interval as f64);
        }
        self.pace.missed(time as u64)
    }

    /// Notes that `count` rows took `nanoseconds`.
    pub(crate) fn add(&mut self, count: u64, nanoseconds: f64) {
        let is_pause = nanoseconds > self.pause * count.max(1) as f64;
        let intervals = if is_pause { &mut self.pauses } else { &mut self.steady };
        intervals.count = intervals.count.saturating_add(count);
        intervals.nanoseconds += nanoseconds;
    }

    pub(crate) fn restart(&mut self) {
        self.last = None;
        self.pace.restart();
    }

    /// Rows a second, leaving out pauses unless they are the rule.
    pub(crate) fn rate_hz(&self) -> Option<f64> {
        let usual = if self.pauses.count > self.steady.count { self.pauses } else { self.steady };
        (usual.nanoseconds > 0.0).then(|| usual.count as f64 * SECOND / usual.nanoseconds)
    }
}

/// A warning if `measured` is so far from `expected` that windows would span another time.
pub(crate) fn rate_warning(measured: Option<f64>, expected: f64) -> Option<String> {
    let measured = measured.filter(|measured| (measured / expected - 1.0).abs() > 0.05)?;
    Some(format!("the measured rate is {measured:.3} Hz, but the recipe's `rate_hz` is {expected}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_keep_every_nanosecond() {
        let cases = [
            (TimeUnit::Ns, "1700000000123456789", 1_700_000_000_123_456_789),
            (TimeUnit::S, "1700000000.123456789", 1_700_000_000_123_456_789),
            (TimeUnit::Ms, "-0.5", -500_000),
            (TimeUnit::S, "2.5E-2", 25_000_000),
            (TimeUnit::Us, ".5", 500),
        ];
        for (unit, cell, nanoseconds) in cases {
            assert_eq!(unit.parse(cell, Decimal::Point), Some(nanoseconds), "{cell}");
        }
        assert_eq!(TimeUnit::S.parse("1e300", Decimal::Point), None);
        assert_eq!(parse_clock("1970-01-01T01:00:01.5+01:00"), Some(1_500_000_000));
        assert_eq!(parse_clock("1970-01-02 00:00:00"), Some(86_400_000_000_000));
        assert_eq!(parse_clock("00:01:00.020"), Some(60_020_000_000));
    }
}
