//! One of the logs that are put on a grid.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use feedline_core::internal::align::SteadyClock;

use super::design::{steady_period, tick_for};
use super::kernel::Kernel;
use crate::Result;
use crate::log::time::SECOND;
use crate::log::{Break, Key, Keys, MOST_OUT_OF_ORDER, Rows};
use crate::recipe::Resample;

/// Readings that are no longer needed are dropped this many rows at a time.
const DROPPED_AT_ONCE: usize = 8192;

/// A log, and how it is to be read between its rows.
pub(super) struct Source {
    pub rows: Box<dyn Rows>,
    pub path: PathBuf,
    pub rate_hz: f64,
    /// Whether its rows need times of their own. In a join, the aligner gives them those.
    pub has_packets: bool,
    /// Whether it has no clock, and its rows pair with the other logs' by their numbers.
    pub is_by_row: bool,
    /// For each of its columns.
    pub methods: Vec<Method>,
    /// The recording and subject of its rows, from each change to the next, if it has such columns.
    pub trials: VecDeque<Keys<String>>,
}

#[derive(Clone)]
pub(super) enum Method {
    /// The aligner has it, at this place in its frame.
    Aligned(usize),
    Plain(Resample),
    Nearest,
    BandLimited(Arc<Kernel>),
}

/// A cursor over one log, between an earlier row and a later one.
pub(super) struct Stream {
    pub source: Source,
    /// The earlier row and those after it. Before the first step, the earlier one is a dummy.
    rows: VecDeque<Row>,
    /// Each column's readings, from some rows before the earlier one, which is at `at`.
    columns: Vec<Vec<f32>>,
    at: usize,
    /// How many rows a kernel takes on either side.
    reach: usize,
    /// The number of the earlier row, that of the first row after the break before it, and those
    /// after the breaks to come.
    number: u64,
    run_start: u64,
    breaks: VecDeque<u64>,
    /// The break before the next row read, if the one before it was left out.
    pending: Break,
    has_ended: bool,
    /// With the nanoseconds in its ticks.
    steady_clock: Option<(SteadyClock, u64)>,
    mirrored: Vec<f32>,
    pub rows_read: u64,
    /// How often it has stepped since this was last taken.
    pub steps: u64,
    /// How often its clock starts again, other than with a new trial.
    pub restarts: u64,
    /// The first and the last timestamp read.
    pub span: Option<[i128; 2]>,
}

pub(super) struct Row {
    pub time: i128,
    pub after: Break,
    /// Whether the clock starts again here.
    pub restarts: bool,
    pub line: Option<u64>,
    pub keys: Arc<Keys<Key>>,
}

impl Stream {
    /// It keeps at least `rows_ahead` rows at hand, beyond the earlier one.
    pub fn new(source: Source, rows_ahead: usize) -> Result<Self> {
        let reach = |method: &Method| {
            if let Method::BandLimited(kernel) = method { kernel.reach } else { 1 }
        };
        let keys = Arc::new(Keys::NONE);
        let dummy = Row { time: 0, after: Break::None, restarts: false, line: None, keys };
        let mut stream = Self {
            rows: [dummy].into(),
            columns: vec![vec![0.0]; source.methods.len()],
            at: 0,
            reach: source.methods.iter().map(reach).fold(rows_ahead, usize::max),
            number: 0,
            run_start: 0,
            breaks: VecDeque::new(),
            pending: Break::None,
            has_ended: false,
            steady_clock: source
                .has_packets
                .then(|| (SteadyClock::default(), tick_for([source.rate_hz].into_iter()))),
            mirrored: Vec::new(),
            rows_read: 0,
            steps: 0,
            restarts: 0,
            span: None,
            source,
        };
        stream.fill().map(|()| stream)
    }

    pub fn earlier(&self) -> &Row {
        &self.rows[0]
    }

    /// The row that is `ahead` of the earlier one, and must be at hand.
    pub fn row(&self, ahead: usize) -> &Row {
        &self.rows[ahead]
    }

    pub fn reading(&self, column: usize, ahead: usize) -> f32 {
        self.columns[column][self.at + ahead]
    }

    pub fn has_begun(&self) -> bool {
        self.number > 0
    }

    /// `None` at the end of the log.
    pub fn later(&self) -> Option<&Row> {
        self.rows.get(1)
    }

    /// Reads as many rows as a kernel can reach.
    fn fill(&mut self) -> Result<()> {
        while !self.has_ended && self.rows.len() <= self.reach {
            let Source { rows, path, .. } = &mut self.source;
            self.has_ended = !rows.advance().map_err(|error| error.in_file(path))?;
            if !self.has_ended {
                self.take_run();
            }
        }
        Ok(())
    }

    fn take_run(&mut self) {
        let (run, rate_hz) = (self.source.rows.current(), self.source.rate_hz);
        let (keys, mut after) = (Arc::new(run.keys.clone()), run.after.max(self.pending));
        self.rows_read += run.rows as u64;
        for (row, frame) in run.frames().enumerate() {
            let by_rate = || ((run.first + row as u64) as f64 * SECOND / rate_hz).round() as i128;
            let stamped = run.times.get(row).copied().unwrap_or_else(by_rate);
            let last = self.rows.back().expect("there is always an earlier row");
            let back = self.span.map_or(0, |[_, latest]| latest - stamped);
            let is_out_of_order = back as f64 * rate_hz / SECOND <= MOST_OUT_OF_ORDER;
            if back > 0 && is_out_of_order && after != Break::Recording {
                after = Break::Gap;
                continue;
            }
            let time = match &mut self.steady_clock {
                Some((clock, tick_ns)) => {
                    let stamp = in_ticks(stamped, *tick_ns) as u32;
                    let period = steady_period(rate_hz, *tick_ns);
                    let time = match after {
                        Break::None => clock.next(stamp, period),
                        _ => clock.start(stamp, period),
                    };
                    stamped
                        + i128::from(time.wrapping_sub(stamp).cast_signed()) * i128::from(*tick_ns)
                }
                None => stamped,
            };
            // The steady clock may have run ahead of the packets.
            let time = if back > 0 || self.span.is_none() { time } else { time.max(last.time) };
            self.restarts += u64::from(back > 0 && last.keys.trial() == keys.trial());
            self.span = Some([self.span.map_or(stamped, |[first, _]| first), stamped]);
            if after != Break::None {
                self.breaks.push_back(self.number + self.rows.len() as u64);
            }
            let (line, keys) = (run.lines.get(row).copied(), keys.clone());
            let after = std::mem::replace(&mut after, Break::None);
            self.rows.push_back(Row { time, after, restarts: back > 0, line, keys });
            self.columns.iter_mut().zip(frame).for_each(|(column, &reading)| column.push(reading));
        }
        self.pending = after;
    }

    /// Makes the later row the earlier one. At the end, it does nothing.
    pub fn step(&mut self) -> Result<()> {
        if self.later().is_none() {
            return Ok(());
        }
        self.rows.pop_front();
        (self.number, self.at, self.steps) = (self.number + 1, self.at + 1, self.steps + 1);
        if let Some(start) = self.breaks.pop_front_if(|start| *start == self.number) {
            self.run_start = start;
        }
        if self.at > 2 * self.reach + DROPPED_AT_ONCE {
            self.columns.iter_mut().for_each(|column| _ = column.drain(..self.at - self.reach));
            self.at = self.reach;
        }
        self.fill()
    }

    /// The row that is `ahead` of the earlier one, unless the clock restarts there or another trial
    /// begins, or, if `keeps_to_recording`, any new recording.
    pub fn row_in_trial(&self, ahead: usize, keeps_to_recording: bool) -> Option<&Row> {
        self.rows.get(ahead).filter(|row| {
            let is_new = row.after == Break::Recording
                && (keeps_to_recording || row.keys.trial() != self.earlier().keys.trial());
            ahead == 0 || !is_new && !row.restarts
        })
    }

    /// Steps until the earlier row is the last at or before `time`, within the trial. Returns the
    /// strongest break passed.
    pub fn seek(&mut self, time: i128, keeps_to_recording: bool) -> Result<Break> {
        let mut passed = Break::None;
        while let Some(later) =
            self.row_in_trial(1, keeps_to_recording).filter(|row| row.time <= time)
        {
            passed = passed.max(later.after);
            self.step()?;
        }
        Ok(passed)
    }

    /// Whether the earlier row is enough to give the readings at `time`. Sound lasts until the end
    /// of its last sample's period, so that a second of it is a second at any rate.
    pub fn reaches(&self, time: i128) -> bool {
        let is_last_sound = self.later().is_none() && self.source.rows.sound_bits().is_some();
        let periods = || (time - self.earlier().time + 2) as f64 * self.source.rate_hz / SECOND;
        time == self.earlier().time || is_last_sound && periods() < 1.0
    }

    /// How much of the way from the earlier row to the later one `time` is.
    pub fn share_at(&self, time: i128) -> f64 {
        let earlier = self.earlier().time;
        let apart =
            self.later().map_or(SECOND / self.source.rate_hz, |row| (row.time - earlier) as f64);
        if time == earlier { 0.0 } else { (time - earlier) as f64 / apart }
    }

    /// Appends the readings at that `share`. `aligned` is the aligner's frame, in a join.
    pub fn read(&mut self, share: f64, aligned: &[f32], readings: &mut Vec<f32>) {
        // How many rows there are before the earlier one and after it, up to a break.
        let end = self.breaks.front().copied().unwrap_or(self.number + self.rows.len() as u64);
        let behind = ((self.number - self.run_start) as usize).min(self.at);
        let ahead = (end - self.number - 1) as usize;
        for (column, method) in self.columns.iter().zip(&self.source.methods) {
            let run = &column[self.at - behind..=self.at + ahead];
            let (from, to) = (run[behind], *run.get(behind + 1).unwrap_or(&run[behind]));
            readings.push(match method {
                Method::Aligned(place) => aligned[*place],
                Method::Plain(Resample::Linear) if share > 0.0 => {
                    (f64::from(from) + (f64::from(to) - f64::from(from)) * share) as f32
                }
                Method::Nearest if share > 0.5 => to,
                Method::Plain(_) | Method::Nearest => from,
                Method::BandLimited(kernel) => {
                    kernel.interpolate(around(run, behind, kernel.reach, &mut self.mirrored), share)
                }
            });
        }
    }
}

/// The nearest number of ticks to `time`, in nanoseconds.
pub(super) fn in_ticks(time: i128, tick_ns: u64) -> i128 {
    (time + i128::from(tick_ns / 2)).div_euclid(tick_ns.into())
}

/// The `reach` readings of `run` that end at `at`, and as many after them.
///
/// Beyond its ends the run is mirrored, in `room`. Zeros there would make gravity droop.
fn around<'a>(run: &'a [f32], at: usize, reach: usize, room: &'a mut Vec<f32>) -> &'a [f32] {
    if let Some(inside) = (at + 1).checked_sub(reach).and_then(|start| run.get(start..=at + reach))
    {
        return inside;
    }
    let cycle = (2 * run.len() - 2).max(1);
    let mirror = |place: usize| {
        let place = (at + place + 1).abs_diff(reach) % cycle;
        run[place.min(cycle - place)]
    };
    room.clear();
    room.extend((0..2 * reach).map(mirror));
    room
}
