//! Counts what of the logs ends up in no window, and why.

use std::collections::{BTreeMap, VecDeque};
use std::ops::AddAssign;

use super::origins::Origin;
use super::spool::{Stretch, UNLABELLED};
use crate::log::Break;
use crate::recipe::Settings;
use crate::window::OnGap;

/// It counts the real recordings, and no copies.
#[derive(Default)]
pub(super) struct Coverage {
    /// How many labelled rows are in at least one window.
    pub rows_in_windows: u64,
    pub longest_run: u64,
    pub padded_recordings: u64,
    pub padding_rows: u64,
    /// By the log's number.
    pub logs: BTreeMap<u32, LogRows>,
    /// By the label's number.
    pub labels: BTreeMap<u32, LabelRuns>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LogRows {
    pub rows: u64,
    /// The recordings that give no window.
    pub barren_recordings: u64,
    /// The rows of recordings that are shorter than a window.
    pub short: u64,
    /// The rows of longer recordings that lie in runs too short for one.
    pub broken: u64,
}

/// The runs of rows with one label, in recordings that are as long as a window.
#[derive(Clone, Copy, Default)]
pub(super) struct LabelRuns {
    pub runs: u64,
    pub rows: u64,
    /// Those that give no window their label.
    pub lost_runs: u64,
    pub lost_rows: u64,
}

impl AddAssign for LogRows {
    fn add_assign(&mut self, other: Self) {
        self.rows += other.rows;
        self.barren_recordings += other.barren_recordings;
        self.short += other.short;
        self.broken += other.broken;
    }
}

impl AddAssign for LabelRuns {
    fn add_assign(&mut self, other: Self) {
        self.runs += other.runs;
        self.rows += other.rows;
        self.lost_runs += other.lost_runs;
        self.lost_rows += other.lost_rows;
    }
}

impl Coverage {
    pub fn merge(&mut self, other: Self) {
        self.rows_in_windows += other.rows_in_windows;
        self.longest_run = self.longest_run.max(other.longest_run);
        self.padded_recordings += other.padded_recordings;
        self.padding_rows += other.padding_rows;
        other.logs.into_iter().for_each(|(log, rows)| *self.logs.entry(log).or_default() += rows);
        other
            .labels
            .into_iter()
            .for_each(|(label, runs)| *self.labels.entry(label).or_default() += runs);
    }

    /// The rows of all logs together.
    pub fn total(&self) -> LogRows {
        let mut total = LogRows::default();
        self.logs.values().for_each(|&rows| total += rows);
        total
    }
}

/// Follows one recording through the cutter, and adds it to a [`Coverage`].
pub(super) struct Follower {
    /// Whether the recording is shorter than a window, and whether a gap starts a new window.
    is_short: bool,
    gaps_restart: bool,
    /// With a trigger, the rows of a window. A run that has so many is not lost, if none fires.
    triggered_span: Option<u64>,
    log: u32,
    counts: LogRows,
    frames: u64,
    padding_rows: u64,
    /// The rows since the last gap, and whether they have made a window.
    run: (u64, bool),
    has_window: bool,
    /// Frames before this one have been counted as being in a window, if they are.
    counted: u64,
    /// The runs of one label that a window to come may still show.
    label_runs: VecDeque<LabelRun>,
}

struct LabelRun {
    label: u32,
    start: u64,
    end: u64,
    has_window: bool,
}

impl Follower {
    pub fn new(log: u32, is_short: bool, settings: &Settings, span: u64) -> Self {
        let (counts, run, label_runs) = Default::default();
        Self {
            is_short,
            gaps_restart: settings.windowing().on_gap() != OnGap::Flag,
            triggered_span: settings.trigger.as_ref().map(|_| span),
            log,
            counts,
            frames: 0,
            padding_rows: 0,
            run,
            has_window: false,
            counted: 0,
            label_runs,
        }
    }

    /// No window to come shows a frame before `oldest`.
    pub fn add(&mut self, stretch: &Stretch<'_>, oldest: u64, coverage: &mut Coverage) {
        if stretch.after == Break::Gap && self.gaps_restart {
            self.end_run(coverage);
        }
        let (start, rows) = (self.frames, stretch.rows as u64);
        self.frames += rows;
        match stretch.is_padding {
            true => self.padding_rows += rows,
            false => (self.run.0, self.counts.rows) = (self.run.0 + rows, self.counts.rows + rows),
        }
        match self.label_runs.back_mut() {
            Some(run) if run.label == stretch.label => run.end = self.frames,
            _ => self.label_runs.push_back(LabelRun {
                label: stretch.label,
                start,
                end: self.frames,
                has_window: false,
            }),
        }
        self.retire_label_runs(oldest.min(start), coverage);
    }

    /// Takes a window that the feed has made, and its label if it is kept.
    pub fn window(&mut self, origin: &Origin<'_>, label: Option<u32>, coverage: &mut Coverage) {
        (self.run.1, self.has_window) = (true, true);
        let (Some(label), frames) = (label, &origin.frames) else { return };
        let new = self.counted.max(frames.start)..frames.end;
        self.counted = frames.end;
        let real = origin.parts.iter().filter(|part| !part.is_padding && part.label != UNLABELLED);
        coverage.rows_in_windows += real.map(|part| part.overlap(&new)).sum::<u64>();
        let shown = self
            .label_runs
            .iter_mut()
            .filter(|run| run.start < frames.end && run.end > frames.start);
        shown.for_each(|run| run.has_window |= run.label == label);
    }

    pub fn finish(mut self, coverage: &mut Coverage) {
        self.end_run(coverage);
        self.retire_label_runs(u64::MAX, coverage);
        self.counts.barren_recordings = u64::from(!self.has_window);
        coverage.padded_recordings += u64::from(self.padding_rows > 0);
        coverage.padding_rows += self.padding_rows;
        *coverage.logs.entry(self.log).or_default() += self.counts;
    }

    fn end_run(&mut self, coverage: &mut Coverage) {
        let (rows, mut has_window) = std::mem::take(&mut self.run);
        has_window |= self.triggered_span.is_some_and(|span| rows >= span || self.padding_rows > 0);
        self.has_window |= has_window;
        coverage.longest_run = coverage.longest_run.max(rows);
        let lost = if self.is_short { &mut self.counts.short } else { &mut self.counts.broken };
        *lost += if has_window { 0 } else { rows };
    }

    fn retire_label_runs(&mut self, before: u64, coverage: &mut Coverage) {
        while let Some(run) = self.label_runs.pop_front_if(|run| run.end <= before) {
            if run.label != UNLABELLED && !self.is_short {
                let (rows, lost) = (run.end - run.start, u64::from(!run.has_window));
                *coverage.labels.entry(run.label).or_default() +=
                    LabelRuns { runs: 1, rows, lost_runs: lost, lost_rows: lost * rows };
            }
        }
    }
}
