//! When each row of a log came, in seconds from the log's first.

use bytemuck::{Pod, Zeroable};

use crate::log::time::SECOND;
use crate::log::{Break, Run};

/// The times of consecutive rows. Both are 0 if nothing gives the logs' rate.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RowTimes {
    pub first_s: f64,
    pub period_s: f64,
}

impl RowTimes {
    /// The time of the row that is `rows` after the first.
    pub fn after(self, rows: f64) -> f64 {
        self.first_s + rows * self.period_s
    }
}

/// Follows one log. Where its clock starts again, the time goes on from the row before.
pub(super) struct Stopwatch {
    period_s: f64,
    last: Option<LastRow>,
}

#[derive(Clone, Copy)]
struct LastRow {
    seconds: f64,
    place: u64,
    stamp: Option<i128>,
    count: Option<i64>,
}

impl Stopwatch {
    pub fn new(rate_hz: Option<f64>) -> Self {
        Self { period_s: rate_hz.map_or(0.0, f64::recip), last: None }
    }

    pub fn time(&mut self, run: &Run<'_>) -> RowTimes {
        let first_s = self.last.map_or(0.0, |last| last.seconds + self.step(last, run));
        let steps = (run.rows - 1) as f64;
        let period_s = match run.times {
            [first, .., last] if last > first => (last - first) as f64 / SECOND / steps,
            _ => self.period_s,
        };
        let times = RowTimes { first_s, period_s };
        self.last = Some(LastRow {
            seconds: times.after(steps),
            place: run.first.wrapping_add(run.rows as u64 - 1),
            stamp: run.times.last().copied(),
            count: run.counts.last().copied(),
        });
        times
    }

    /// The seconds from the `last` row to the first of `run`.
    fn step(&self, last: LastRow, run: &Run<'_>) -> f64 {
        if let Some((before, &stamp)) = last.stamp.zip(run.times.first())
            && (stamp > before || run.after == Break::None)
        {
            return (stamp - before) as f64 / SECOND;
        }
        let counted = last.count.zip(run.counts.first()).filter(|_| run.after == Break::Gap);
        let counted = counted.map_or(0, |(before, count)| count.saturating_sub(before).max(0));
        run.first.saturating_sub(last.place).max(counted as u64).max(1) as f64 * self.period_s
    }
}
