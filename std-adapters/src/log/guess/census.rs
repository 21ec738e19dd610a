//! Per-column statistics over all rows of a sample of the logs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::blanks::{self, Blanks};
use super::hints;
use crate::Result;
use crate::log::number::{Decimal, is_missing};
use crate::log::summary::MAX_LISTED_VALUES;
use crate::log::table::{Dialect, Filter, Form, Line, Record, Table};
use crate::log::{ColumnSummary, Role, formats};
use crate::names;

/// With more logs than this, an evenly spaced subset is read.
const MAX_LOGS: usize = 64;

/// Limits on the sample of first rows, in rows and in bytes.
const SAMPLE_ROWS: usize = 4096;
const SAMPLE_BYTES: usize = 8 << 20;

pub(super) struct Census {
    pub rows: u64,
    pub columns: Vec<Values>,
    pub has_header: bool,
    pub decimal: Decimal,
    pub blanks: Blanks,
    /// The first rows of the first log.
    pub sample: Vec<Record>,
    /// The bytes that the sample may still grow by.
    room: usize,
}

#[derive(Clone, Default)]
pub(super) struct Values {
    pub name: String,
    pub numbers: u64,
    pub texts: u64,
    /// How many of those are digits and marks alone, and the first that is.
    pub misspelt: (u64, String),
    /// Cells that mark a missing value, such as `NaN`, and how many of those are empty.
    pub missing: u64,
    empty: u64,
    pub range: Option<[f64; 2]>,
    whole_range: Option<[i64; 2]>,
    pub has_fractions: bool,
    sum: f64,
    /// Counts over pairs of consecutive values within a log: all pairs, then each kind of change.
    pub steps: u64,
    pub changes: u64,
    pub rises: u64,
    pub falls: u64,
    pub rises_by_one: u64,
    /// The distinct values. Collection stops, and `is_varied` is set, when there are too many.
    listed: BTreeMap<String, Listed>,
    is_varied: bool,
    /// The last cell's text, its numeric value, and for how many consecutive rows it has repeated.
    last: (String, Option<f64>, u64),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Listed {
    pub rows: u64,
    /// How many separate runs of consecutive rows have the value.
    pub runs: u64,
}

impl Census {
    fn new(names: &[String], has_header: bool, decimal: Decimal) -> Self {
        let new = |name: &String| Values { name: name.clone(), ..Values::default() };
        let (columns, blanks) = (names.iter().map(new).collect(), Blanks::default());
        Self {
            rows: 0,
            columns,
            has_header,
            decimal,
            blanks,
            sample: Vec::new(),
            room: SAMPLE_BYTES,
        }
    }

    /// Of logs that have typed columns, whose cells are judged as text would be.
    pub fn of_sources(paths: &[PathBuf], form: &Form) -> Result<Self> {
        let mut census = None::<Self>;
        for path in paths.iter().step_by(paths.len().div_ceil(MAX_LOGS)) {
            let Some(mut source) = formats::source(path)? else { continue };
            let names = source.schema().names.clone();
            let census = census.get_or_insert_with(|| Self::new(&names, true, Decimal::Point));
            if !census.columns.iter().map(|column| &column.name).eq(&names) {
                continue;
            }
            let filter = Filter::new(form, |name| names.iter().position(|own| own == name));
            while let Some(block) = source.read(&Vec::from_iter(0..names.len()))? {
                for row in 0..block.rows() {
                    let row = Record::of_cells(block.columns.iter().map(|it| it.cell(row).text()));
                    if filter.as_ref().is_none_or(|filter| filter.keeps(&row)) {
                        census.add(&row, Decimal::Point, false);
                    }
                }
            }
            census.end_log();
        }
        Ok(census.unwrap_or_else(|| Self::new(&[], true, Decimal::Point)))
    }

    pub fn of_text(paths: &[PathBuf], form: &Form) -> Result<Self> {
        let (first, pieces) = Table::open(&paths[0], form, &[])?;
        let layout = &first.layout;
        let has_header = layout.header.is_some() || matches!(layout.dialect, Dialect::Named(_));
        let mut census = Self::new(&layout.names, has_header, layout.decimal);
        // Ignore errors in the other logs: the recipe's dry run will report them.
        let others = paths.iter().step_by(paths.len().div_ceil(MAX_LOGS)).skip(1);
        let others = others.filter_map(|path| Table::open(path, form, &[]).ok());
        for (table, pieces) in [(first.clone(), pieces)].into_iter().chain(others) {
            if table.layout.names != layout.names {
                continue;
            }
            let mut blanks = None;
            table.for_each_line(pieces, |line, row| match line {
                Line::Blank => blanks = blanks.map(|count| count + 1),
                Line::Header => blanks = None,
                Line::OtherRow => {}
                Line::Row => {
                    if let Some(count @ 1..) = blanks.replace(0) {
                        census.blanks.add(census.rows, count);
                    }
                    census.add(row.record(), table.layout.decimal, row.check_width().is_err());
                }
            })?;
            census.end_log();
        }
        Ok(census)
    }

    fn end_log(&mut self) {
        self.columns.iter_mut().for_each(Values::end_run);
        self.blanks.add(self.rows, blanks::END);
        self.room = 0;
    }

    fn add(&mut self, row: &Record, decimal: Decimal, is_short: bool) {
        self.rows += 1;
        // Skip a malformed or too wide row, since its cells may be in the wrong columns.
        if row.fault.is_some() || row.width() > self.columns.len() {
            return;
        }
        for (at, column) in self.columns.iter_mut().enumerate() {
            // A row that lacks cells is a bad one, or another sensor's. Only that sensor's name counts.
            let is_reading =
                || decimal.parse(row.cell(at)).is_some() && !column.is_named(hints::SOURCE);
            if !(is_short && is_reading()) {
                column.add(row.cell(at), decimal);
            }
        }
        if self.room > 0 && self.sample.len() < SAMPLE_ROWS {
            self.room = self.room.saturating_sub(row.cells().map(|cell| cell.len() + 16).sum());
            self.sample.push(row.clone());
        }
    }

    /// Whether it has so many columns that a row may be a whole recording.
    pub fn is_wide(&self) -> bool {
        self.columns.len() >= 24
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.sample.iter().map(move |row| row.cell(column))
    }
}

impl Values {
    fn add(&mut self, cell: &str, decimal: Decimal) {
        let number = decimal.parse(cell);
        // `none` and `NA` may well be labels, so only empty cells are passed over.
        match number {
            Some(number) => self.add_number(cell, number),
            None if is_missing(cell) => self.missing += 1,
            None => {
                self.texts += 1;
                if cell.contains(char::is_numeric) && !cell.contains(char::is_alphabetic) {
                    self.misspelt.0 += 1;
                    self.misspelt.1.extend(self.misspelt.1.is_empty().then_some(cell));
                }
            }
        }
        if cell.is_empty() {
            self.empty += 1;
            return;
        }
        let (last_cell, last_number, rows) = &self.last;
        self.steps += u64::from(*rows > 0);
        if *rows == 0 || cell != last_cell {
            self.changes += u64::from(*rows > 0);
            if let Some((last, number)) = last_number.zip(number) {
                self.rises += u64::from(number > last);
                self.falls += u64::from(number < last);
                self.rises_by_one += u64::from(number == last + 1.0);
            }
            self.end_run();
            cell.clone_into(&mut self.last.0);
            self.last.1 = number;
        }
        self.last.2 += 1;
    }

    fn add_number(&mut self, cell: &str, number: f64) {
        self.numbers += 1;
        self.sum += number;
        let [min, max] = self.range.unwrap_or([number; 2]);
        self.range = Some([min.min(number), max.max(number)]);
        self.has_fractions =
            self.has_fractions || number.fract() != 0.0 || number.abs() >= i64::MAX as f64;
        if !self.has_fractions {
            let whole = cell.parse().unwrap_or(number as i64);
            let [min, max] = self.whole_range.unwrap_or([whole; 2]);
            self.whole_range = Some([min.min(whole), max.max(whole)]);
        }
    }

    /// Adds the run of repeats that has just ended to `listed`.
    fn end_run(&mut self) {
        let rows = std::mem::take(&mut self.last.2);
        self.last.1 = None;
        if rows > 0 && !self.is_varied {
            let listed = self.listed.entry(names::key(&self.last.0)).or_default();
            (listed.rows, listed.runs) = (listed.rows + rows, listed.runs + 1);
            self.is_varied = self.listed.len() > MAX_LISTED_VALUES;
        }
    }

    pub fn listed(&self) -> Option<&BTreeMap<String, Listed>> {
        (!self.is_varied).then_some(&self.listed)
    }

    pub fn is_numeric(&self) -> bool {
        self.numbers > self.texts
    }

    pub fn varies(&self) -> bool {
        self.is_numeric() && !self.is_constant()
    }

    pub fn is_named(&self, words: &str) -> bool {
        hints::has(&self.name, words)
    }

    pub fn mean(&self) -> f64 {
        self.sum / self.numbers as f64
    }

    pub fn is_constant(&self) -> bool {
        match self.range.filter(|_| self.is_numeric()) {
            Some([min, max]) => min == max,
            None => self.listed().is_some_and(|values| values.len() == 1),
        }
    }

    /// The share of its cells that hold no value.
    pub fn share_missing(&self) -> f64 {
        let missing = if self.texts > self.numbers { self.empty } else { self.missing };
        missing as f64 / (self.numbers + self.texts + self.missing).max(1) as f64
    }

    pub fn describe(&self, name: &str, role: Role, reason: &str) -> ColumnSummary {
        let is_numeric = self.is_numeric();
        let values =
            self.listed().map(|values| values.iter().map(|(value, of)| (value.clone(), of.rows)));
        ColumnSummary {
            range: self.range.filter(|_| is_numeric),
            whole_range: self.whole_range.filter(|_| is_numeric && !self.has_fractions),
            bad_cells: if is_numeric { self.texts + self.missing } else { self.empty },
            mean: self.mean(),
            values: values.map(Iterator::collect),
            ..ColumnSummary::new(name, role, reason)
        }
    }
}
