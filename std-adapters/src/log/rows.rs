//! A log of any kind as one stream of timed rows.

use std::ops::Range;

use super::classes::Classes;
use super::clock::Clock;
use super::table::Form;
use super::time::Timestamps;
use crate::{Finding, Place, Result, names};

/// A log as a sequence of runs. Implemented by each file reader and by the adapters that wrap one.
pub(crate) trait Rows: Send {
    /// Steps to the next run, and says whether there is one.
    fn advance(&mut self) -> Result<bool>;

    /// The run that `advance` last reached. It has at least one row.
    fn current(&self) -> Run<'_>;

    /// The number and the label of each annotated interval that the current run lies in.
    fn within(&self) -> &[(usize, String)] {
        &[]
    }

    /// Rows a second, if the file states that in place of timestamps.
    fn stated_rate_hz(&self) -> Option<f64> {
        None
    }

    /// If the rows are samples of sound, how many bits each has in the file.
    fn sound_bits(&self) -> Option<u16> {
        None
    }

    /// About how much of the file has been read, from 0 to 1.
    fn share_read(&self) -> f64 {
        0.0
    }

    /// The counts and findings gathered while reading. Call it once, after the last run.
    fn account(&mut self) -> Account;
}

/// What to read of a log, and how.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub form: Form,
    pub channels: Vec<String>,
    /// The names of the columns that sort rows into groups.
    pub keys: Keys<String>,
    /// Whether a table may lack the label's column, since its path gives a label too.
    pub is_label_optional: bool,
    /// Whether it may lack the other keys' columns, as a joined log may.
    pub are_groups_optional: bool,
    /// A label whose class the recipe does not list is a bad cell.
    pub classes: Classes,
    pub time: Option<Timestamps>,
    pub counter: Option<String>,
    /// A fresh clock for the expected rate, to be cloned for each log.
    pub clock: Clock,
    /// How many blank lines in a row start a new recording, if any number does.
    pub blank_lines_between_recordings: Option<u64>,
    pub skips_bad_rows: bool,
    /// The values that stand for no reading. A row with one is left out.
    pub missing: Vec<f32>,
}

/// One optional `T` for each key column: the columns that sort rows into groups.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Keys<T> {
    pub recording: Option<T>,
    /// The column that the splits go by.
    pub subject: Option<T>,
    pub label: Option<T>,
}

impl<T> Keys<T> {
    pub const NONE: Self = Self { recording: None, subject: None, label: None };

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.recording, &self.subject, &self.label].into_iter().flatten()
    }

    pub fn map<U>(&self, map: impl Fn(&T) -> U) -> Keys<U> {
        Keys {
            recording: self.recording.as_ref().map(&map),
            subject: self.subject.as_ref().map(&map),
            label: self.label.as_ref().map(&map),
        }
    }
}

impl Keys<Key> {
    /// The recording and the subject, without the zeros that may pad their numbers.
    pub fn trial(&self) -> Keys<String> {
        Keys { label: None, ..self.map(|key| names::unpadded(&key.value)) }
    }
}

impl Keys<String> {
    /// Whether `other` has the same value for each key that this has.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let pairs = [(&self.recording, &other.recording), (&self.subject, &other.subject)];
        pairs.iter().all(|(ours, theirs)| ours.is_none() || ours == theirs)
    }
}

/// The value of a key, as [`names::key`](super::names::key) spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Key {
    pub value: String,
    /// The column that it is from, if any, counted from 0.
    pub column: Option<usize>,
}

/// The discontinuity between a row and the one before, from weakest to strongest: none, missing
/// rows, or the start of a new recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Break {
    None,
    Gap,
    Recording,
}

/// Consecutive rows with the same keys and no break between them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run<'a> {
    pub after: Break,
    /// The first row's place in its log, from 0, counting bad rows too.
    pub first: u64,
    pub rows: usize,
    /// Frame after frame, in the order of the request's channels. All are finite.
    pub readings: &'a [f32],
    /// Each row's time in nanoseconds, its frame count and its line. Empty where a log has none.
    pub times: &'a [i128],
    pub counts: &'a [i64],
    pub lines: &'a [u64],
    pub keys: &'a Keys<Key>,
    /// A blank line just before the first row.
    pub blank_line: Option<u64>,
}

impl<'a> Run<'a> {
    pub fn channels(&self) -> usize {
        self.readings.len() / self.rows
    }

    pub fn frames(&self) -> impl Iterator<Item = &'a [f32]> + use<'a> {
        self.readings.chunks_exact(self.channels())
    }

    /// The sub-run of `rows`, with `after` as the break before it.
    pub fn part(&self, rows: Range<usize>, after: Break) -> Self {
        Self {
            after,
            first: self.first.wrapping_add(rows.start as u64),
            rows: rows.len(),
            readings: &self.readings[rows.start * self.channels()..rows.end * self.channels()],
            times: self.times.get(rows.clone()).unwrap_or_default(),
            counts: self.counts.get(rows.clone()).unwrap_or_default(),
            lines: self.lines.get(rows.clone()).unwrap_or_default(),
            keys: self.keys,
            blank_line: self.blank_line.filter(|_| rows.start == 0),
        }
    }

    /// The line of its row number `row`, if the log has lines.
    pub fn line_of(&self, row: usize) -> Option<Place> {
        self.lines.get(row).copied().map(Place::Line)
    }

    /// The cell in which the run's first row has `key`.
    pub fn place_of(&self, key: &Key) -> Option<Place> {
        Some(Place::Cell { line: *self.lines.first()?, column: key.column? + 1 })
    }
}

/// A run that owns its rows, for a reader that makes them or looks ahead.
pub(crate) struct HeldRun {
    pub after: Break,
    pub first: u64,
    pub readings: Vec<f32>,
    /// One for each row.
    pub times: Vec<i128>,
    pub counts: Vec<i64>,
    pub lines: Vec<u64>,
    pub keys: Keys<Key>,
}

impl HeldRun {
    pub const EMPTY: Self = Self {
        after: Break::None,
        first: 0,
        readings: Vec::new(),
        times: Vec::new(),
        counts: Vec::new(),
        lines: Vec::new(),
        keys: Keys::NONE,
    };

    /// A copy of `run`, which has timestamps.
    pub fn of(run: &Run<'_>) -> Self {
        Self {
            after: run.after,
            first: run.first,
            readings: run.readings.to_vec(),
            times: run.times.to_vec(),
            counts: run.counts.to_vec(),
            lines: run.lines.to_vec(),
            keys: run.keys.clone(),
        }
    }

    pub fn view(&self) -> Run<'_> {
        let Self { after, first, readings, times, counts, lines, keys } = self;
        let (after, first, rows) = (*after, *first, times.len());
        Run { after, first, rows, readings, times, counts, lines, keys, blank_line: None }
    }
}

/// What a reader reports besides the rows: counts of those left out, units, rate and findings.
#[derive(Debug, Default)]
pub(crate) struct Account {
    /// The bad rows that were left out.
    pub skipped_rows: u64,
    /// The rows that `where` left out.
    pub other_rows: u64,
    /// The unit that the log gives each channel. It may be empty.
    pub units: Vec<Option<String>>,
    /// The measured rate, if the log has timestamps.
    pub clock: Option<Clock>,
    /// The rate of each stream, if the log is resampled.
    pub resampled_from_hz: Vec<f64>,
    /// The channels whose first cells differ, but only beyond what an `f32` holds.
    pub erased: Vec<usize>,
    pub findings: Vec<Finding>,
}
