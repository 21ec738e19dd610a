use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::roles::{self, Role, TimeColumn};
use super::time::Clock;
use super::{Hints, Line, Table, names};
use crate::{Error, Result};

/// A column with more distinct values than this does not list them.
const MAX_LISTED_VALUES: usize = 64;

/// What a log holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// How many rows there are, not counting the header, comments and blank lines.
    pub rows: u64,
    /// The columns, in order. Without a header they are `column1` and so on.
    pub columns: Vec<Column>,
    /// Whether the log names its columns.
    pub has_header: bool,
    /// How many times blank lines come between two rows.
    pub blank_breaks: u64,
    /// Rows a second, if a column seems to hold timestamps.
    pub rate_hz: Option<f64>,
    /// How many times those timestamps jump forward or back within a recording.
    pub gaps: u64,
    /// Whatever would stop a build, or was passed over.
    pub warnings: Vec<String>,
    pub(crate) time: Option<TimeColumn>,
    pub(super) path: PathBuf,
}

/// What one column of a log holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Column {
    /// Its name in the header.
    pub name: String,
    /// What it seems to be for.
    pub role: Role,
    /// Its least and greatest number, if it is numeric.
    pub range: Option<[f64; 2]>,
    /// The same exactly, if all its numbers are whole: an `f64` cannot hold every timestamp.
    pub whole_range: Option<[i64; 2]>,
    /// How many of its cells are empty or, in a numeric column, not numbers.
    pub bad_cells: u64,
    /// Each value with its number of rows, if there are at most 64.
    pub values: Option<BTreeMap<String, u64>>,
    /// Whether each number is the one before plus 1.
    pub(super) counts_up: bool,
}

impl Summary {
    /// Reads the whole log at `path`.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut table = Table::open(path, &Hints::default())?;
        let mut columns: Vec<_> = table.names().iter().map(|name| Column::new(name)).collect();
        let time = TimeColumn::find(&table);
        let mut timeline = Timeline::new(time, &table);
        let (mut rows, mut blank_breaks, mut gaps, mut after_blank) = (0, 0, 0, false);
        let (mut bad_rows, mut first_fault) = (0u64, None::<Error>);

        while let Some(line) = table.advance()? {
            if line != Line::Row {
                after_blank |= line == Line::Blank;
                continue;
            }
            rows += 1;
            blank_breaks += u64::from(std::mem::take(&mut after_blank));
            gaps += u64::from(timeline.is_gap(&table));
            let mut fault = None;
            for (index, column) in columns.iter_mut().enumerate() {
                let number = table.is_numeric(index).then(|| table.number(index));
                column.add(
                    table.cell(index),
                    number.as_ref().map(|number| number.as_ref().ok().copied()),
                );
                fault = fault.or(number.and_then(Result::err));
            }
            let fault = fault.or_else(|| table.check_width().err());
            bad_rows += u64::from(fault.is_some());
            first_fault = first_fault.or(fault);
        }

        columns.iter_mut().for_each(|column| column.counts_up &= rows > 16);
        roles::assign(&mut columns, time);
        let mut warnings: Vec<_> = table.warnings().collect();
        warnings.extend(first_fault.map(|fault| format!("{fault} (bad rows in all: {bad_rows})")));
        let (has_header, rate_hz, path) = (table.has_header(), timeline.rate_hz(), path.to_owned());
        Ok(Self { rows, columns, has_header, blank_breaks, rate_hz, gaps, warnings, time, path })
    }

    /// The columns that have `role`, with their places.
    pub(crate) fn with_role(&self, role: Role) -> impl Iterator<Item = (usize, &Column)> {
        self.columns.iter().enumerate().filter(move |(_, column)| column.role == role)
    }
}

impl Column {
    fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            role: Role::Other,
            range: None,
            whole_range: None,
            bad_cells: 0,
            values: Some(BTreeMap::new()),
            counts_up: true,
        }
    }

    /// `number` is `None` in a column of text, and `Some(None)` for a bad cell.
    fn add(&mut self, cell: &str, number: Option<Option<f64>>) {
        if cell.is_empty() || number == Some(None) {
            self.bad_cells += 1;
            return;
        }
        if let Some(values) = &mut self.values {
            *values.entry(names::key(cell)).or_default() += 1;
            self.values.take_if(|values| values.len() > MAX_LISTED_VALUES);
        }
        let Some(Some(number)) = number else { return };
        let is_whole = number.fract() == 0.0 && number.abs() < i64::MAX as f64;
        let whole = is_whole.then(|| cell.parse().unwrap_or(number as i64));
        let whole_so_far =
            if self.range.is_none() { whole.map(|whole| [whole; 2]) } else { self.whole_range };
        self.whole_range =
            whole_so_far.zip(whole).map(|([min, max], whole)| [min.min(whole), max.max(whole)]);
        let [min, max] = self.range.unwrap_or([number, number - 1.0]);
        self.counts_up &= number == max + 1.0;
        self.range = Some([min.min(number), max.max(number)]);
    }
}

/// Follows the timestamps of a table, if it has any.
pub(super) struct Timeline {
    timed: Option<(TimeColumn, Clock)>,
    /// The column that seems to name the recording, and its last value.
    recording: Option<(usize, String)>,
}

impl Timeline {
    pub fn new(time: Option<TimeColumn>, table: &Table) -> Self {
        let timed = time.map(|time| (time, Clock::new(time.rate_hz, Clock::JITTER)));
        Self { timed, recording: roles::recording(table).map(|column| (column, String::new())) }
    }

    /// Whether there is a gap before the table's current row.
    pub fn is_gap(&mut self, table: &Table) -> bool {
        let Some((time, clock)) = &mut self.timed else { return false };
        if let Some((column, last)) = &mut self.recording
            && last != table.cell(*column)
        {
            table.cell(*column).clone_into(last);
            clock.restart();
        }
        time.parse(table.cell(time.column), table).is_some_and(|time| clock.missed(time) > 0)
    }

    fn rate_hz(&self) -> Option<f64> {
        self.timed.as_ref()?.1.rate_hz()
    }
}
