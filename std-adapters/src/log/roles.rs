//! Guessing what a log's columns are for. Only `inspect` and `init` guess; `build` is told.

use super::time::{SECOND, TimeUnit, parse_clock};
use super::{Column, Table, names};

/// What a column seems to be for, going by its name and its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Readings of a sensor.
    Channel,
    /// Timestamps.
    Time,
    /// The class of each row.
    Label,
    /// Which recording a row is part of.
    Recording,
    /// Who or what was recorded.
    Subject,
    /// Counters, notes and the like.
    Other,
}

const TIME_WORDS: [&str; 8] =
    ["time", "timestamp", "t", "ts", "millis", "micros", "seconds", "datetime"];
const LABEL_WORDS: [&str; 8] =
    ["label", "class", "activity", "exercise", "gesture", "action", "target", "category"];
const RECORDING_WORDS: [&str; 7] =
    ["recording", "session", "trial", "take", "run", "capture", "series"];
const SUBJECT_WORDS: [&str; 5] = ["subject", "user", "participant", "person", "device"];
const COUNTER_WORDS: [&str; 10] =
    ["index", "idx", "id", "sample", "samples", "counter", "seq", "delta", "dt", "unnamed"];

fn has_word(name: &str, words: &[&str]) -> bool {
    let mut parts = name.split(|c: char| !c.is_alphabetic());
    parts.any(|part| words.iter().any(|word| part.eq_ignore_ascii_case(word)))
}

/// A column of timestamps, as far as the first rows tell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeColumn {
    pub column: usize,
    /// `None` for dates and times of day.
    pub unit: Option<TimeUnit>,
    pub rate_hz: f64,
}

impl TimeColumn {
    pub(super) fn find(table: &Table) -> Option<Self> {
        (0..table.names().len()).find_map(|column| Self::guess(table, column))
    }

    fn guess(table: &Table, column: usize) -> Option<Self> {
        let name = &table.names()[column];
        let interval = |unit| {
            let guess = Self { column, unit, rate_hz: 0.0 };
            let times: Vec<_> =
                table.first_cells(column).filter_map(|cell| guess.parse(cell, table)).collect();
            typical_interval(&times)
        };
        let unit = match interval(Some(TimeUnit::S)).map(|nanoseconds| nanoseconds / SECOND) {
            None => None,
            Some(_) if !has_word(name, &TIME_WORDS) => return None,
            Some(step) => Some(named_unit(name).unwrap_or(match step {
                // The unit that makes the rate lie between 1 Hz and 1 kHz.
                ..1.0 => TimeUnit::S,
                ..1e3 => TimeUnit::Ms,
                ..1e6 => TimeUnit::Us,
                _ => TimeUnit::Ns,
            })),
        };
        Some(Self { column, unit, rate_hz: SECOND / interval(unit)? })
    }

    pub(super) fn parse(&self, cell: &str, table: &Table) -> Option<i128> {
        self.unit.map_or_else(|| parse_clock(cell), |unit| unit.parse(cell, table.decimal()))
    }
}

/// The mean of the intervals that are near the median, if time mostly goes forward.
fn typical_interval(times: &[i128]) -> Option<f64> {
    let mut intervals: Vec<_> = times.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect();
    intervals.sort_by(f64::total_cmp);
    let is_forward = *intervals.get(intervals.len() / 4)? >= 0.0;
    let median = *intervals[intervals.len() / 2..].iter().find(|&&interval| interval > 0.0)?;
    intervals.retain(|interval| (0.0..=1.5 * median).contains(interval));
    is_forward.then(|| intervals.iter().sum::<f64>() / intervals.len() as f64)
}

fn named_unit(name: &str) -> Option<TimeUnit> {
    let name = names::key(name).replace(['µ', 'μ'], "u");
    let long_names = ["seconds", "millis", "micros", "nanos"];
    let mut units = TimeUnit::ALL.into_iter().zip(long_names);
    units.find(|(unit, long)| has_word(&name, &[unit.name(), long])).map(|(unit, _)| unit)
}

/// Gives each column its role. All but channels and others go to one column at most.
pub(super) fn assign(columns: &mut [Column], time: Option<TimeColumn>) {
    for column in columns.iter_mut() {
        let is_counter = column.name.is_empty()
            || column.counts_up
            || has_word(&column.name, &COUNTER_WORDS)
            || has_word(&column.name, &TIME_WORDS[..2]);
        column.role =
            if column.range.is_some() && !is_counter { Role::Channel } else { Role::Other };
    }
    if let Some(time) = time {
        columns[time.column].role = Role::Time;
    }
    let mut give = |role, fits: &dyn Fn(&Column) -> bool| {
        let is_free = |column: &&mut Column| matches!(column.role, Role::Channel | Role::Other);
        let column = columns.iter_mut().filter(is_free).find(|column| fits(column));
        column.map(|column| column.role = role).is_some()
    };
    let is_key = |column: &Column| column.range.is_none() || column.whole_range.is_some();
    give(Role::Subject, &|column| is_key(column) && has_word(&column.name, &SUBJECT_WORDS));
    give(Role::Recording, &|column| is_key(column) && has_word(&column.name, &RECORDING_WORDS));
    if !give(Role::Label, &|column| is_key(column) && has_word(&column.name, &LABEL_WORDS)) {
        give(Role::Label, &|column| {
            column.range.is_none() && column.bad_cells == 0 && column.values.is_some()
        });
    }
}

/// The column whose name says that it tells recordings apart.
pub(super) fn recording(table: &Table) -> Option<usize> {
    table
        .names()
        .iter()
        .position(|name| has_word(name, &RECORDING_WORDS) && !has_word(name, &TIME_WORDS))
}
