//! `Rows` for a source of typed columns: takes what a request names, and handles bad rows.

use std::mem;
use std::sync::Arc;

use super::number::Decimal;
use super::rows::{Account, Break, HeldRun, Key, Keys, Request, Rows, Run};
use super::selection::Selection;
use super::source::{Block, Cell, Column, Source};
use super::table::Form;
use crate::{Error, FindingKind, Result, names};

pub(super) struct SourceRows {
    source: Box<dyn Source>,
    request: Arc<Request>,
    selection: Selection,
    /// The block that is being read, and how many of its rows have been taken.
    block: Option<Block>,
    taken: usize,
    run: HeldRun,
    /// The break before the next row.
    pending: Break,
    /// How many of the rows so far `where` has passed over. They have no place in the log.
    other_rows: u64,
    skipped_rows: u64,
    first_skipped: Option<Error>,
    erased: Vec<usize>,
}

impl SourceRows {
    /// Reads the first block now, for a thread that opens logs ahead of their use.
    pub fn new(source: Box<dyn Source>, request: &Arc<Request>) -> Result<Self> {
        let mut rows = Self {
            selection: Selection::new(source.schema(), request)?,
            source,
            request: request.clone(),
            block: None,
            taken: 0,
            run: HeldRun::EMPTY,
            pending: Break::Recording,
            other_rows: 0,
            skipped_rows: 0,
            first_skipped: None,
            erased: Vec::new(),
        };
        rows.next_block()?;
        let channels =
            || rows.selection.uses.readings.iter().take(request.channels.len()).enumerate();
        let erased = |block: &Block| {
            channels().filter(|&(_, &at)| is_erased(&block.columns[at])).map(|of| of.0).collect()
        };
        rows.erased = rows.block.as_ref().map(erased).unwrap_or_default();
        Ok(rows)
    }

    fn next_block(&mut self) -> Result<()> {
        (self.block, self.taken) = (self.source.read(&self.selection.places)?, 0);
        self.block.iter().for_each(|block| self.pending = self.pending.max(block.after));
        Ok(())
    }

    /// Makes all of `block` the run if it is one column of good readings, as most sound is.
    fn take_whole(&mut self, block: &mut Block) -> bool {
        let [Column::Float32(readings)] = &mut block.columns[..] else { return false };
        let is_good = self.taken == 0
            && self.selection.uses.besides_readings().next().is_none()
            && self.request.missing.is_empty()
            && (self.source.schema().is_finite || are_finite(readings));
        if is_good {
            (self.run.readings, self.run.first) = (mem::take(readings), block.first);
            self.run.after = mem::replace(&mut self.pending, Break::None);
        }
        is_good
    }

    /// Takes rows of `block` into the run, up to a break or a change of keys.
    fn take_rows(&mut self, block: &Block) -> Result<()> {
        let frames = self.request.form.frames_per_row;
        while self.taken < block.rows() {
            let (row, len) = (self.taken, self.run.readings.len());
            let cells = || self.selection.uses.keys.iter().map(|&at| &block.columns[at]);
            if !self.is_chosen(block, row) {
                (self.other_rows, self.taken) = (self.other_rows + 1, row + 1);
                continue;
            }
            let has_new_keys = || cells().any(|keys| keys.cell(row) != keys.cell(row - 1));
            if len > 0 && (self.pending != Break::None || !self.is_chosen(block, row - 1)) {
                // The row before is not the run's last, so its keys say nothing.
                let keys = self.read_keys(block, row).ok();
                if self.pending != Break::None || keys.as_ref() != Some(&self.run.keys) {
                    break;
                }
            } else if len > 0 && has_new_keys() {
                break;
            }
            self.taken += 1;
            match self.add_row(block, row) {
                Ok(()) if len == 0 => {
                    let place = block.first.wrapping_add(row as u64).wrapping_sub(self.other_rows);
                    self.run.first = place.wrapping_mul(frames.unwrap_or(1) as u64);
                    self.run.after = mem::replace(&mut self.pending, Break::None);
                }
                Ok(()) => {}
                Err(error) => {
                    self.run.readings.truncate(len);
                    self.skip(block, row, error)?;
                }
            }
            if frames.is_some() {
                self.pending = Break::Recording;
            }
        }
        Ok(())
    }

    fn is_chosen(&self, block: &Block, row: usize) -> bool {
        let mut tests = self.selection.uses.tested.iter().zip(&self.request.form.only_where);
        tests.all(|(&at, (_, value))| Form::matches(&block.columns[at].cell(row).text(), value))
    }

    /// Checks a row and adds it to the run. On error, the caller must remove any readings it added.
    fn add_row(&mut self, block: &Block, row: usize) -> Result<()> {
        let is_first = self.run.readings.is_empty();
        for &at in &self.selection.uses.readings {
            let reading = number(block.columns[at].cell(row)).map(|number| number as f32);
            let fault = match reading {
                Some(reading) if self.request.missing.contains(&reading) => {
                    "is listed in `missing`"
                }
                Some(reading) if reading.is_finite() => {
                    self.run.readings.push(reading);
                    continue;
                }
                Some(_) => "is not a finite 32-bit number",
                None => "is not a number",
            };
            return Err(self.bad_cell(block, at, row, fault));
        }
        let time = self.time(block, row)?;
        let count = self.selection.uses.counter.map(|at| {
            let count = whole(block.columns[at].cell(row));
            count.ok_or_else(|| self.bad_cell(block, at, row, "is not a whole number"))
        });
        let count = count.transpose()?;
        if is_first {
            let keys = self.read_keys(block, row)?;
            let before = mem::replace(&mut self.run.keys, keys);
            let Keys { recording, subject, .. } = &self.run.keys;
            if (&before.recording, &before.subject) != (recording, subject) {
                self.pending = Break::Recording;
            }
        }
        self.run.times.extend(time);
        self.run.counts.extend(count);
        Ok(())
    }

    fn time(&self, block: &Block, row: usize) -> Result<Option<i128>> {
        let (Some(stamps), Some(&last)) = (&self.request.time, self.selection.uses.time.last())
        else {
            return Ok(None);
        };
        let cell = |at: usize| block.columns[at].cell(row);
        let time = match (&self.selection.uses.time[..], cell(last), stamps.unit) {
            (&[date, _], time, _) => match (cell(date), time) {
                (Cell::Time(date), Cell::Time(time)) => Some(i128::from(date) + i128::from(time)),
                (date, time) => stamps.parse(&format!("{date} {time}"), Decimal::Point),
            },
            (_, Cell::Time(time), _) => Some(time.into()),
            (_, Cell::Integer(count), Some(unit)) => Some(i128::from(count) * unit.nanoseconds()),
            // Through text, so that 0.02 s is 20 ms exactly, as it is in a table of text.
            (_, other, _) => stamps.parse(&other.text(), Decimal::Point),
        };
        time.map(Some).ok_or_else(|| {
            let error = self.bad_cell(block, last, row, "is not a time");
            match (stamps.unit, &stamps.format) {
                (None, None) => error.with_remedy("set `time_unit` or `time_format` under [input]"),
                _ => error,
            }
        })
    }

    fn read_keys(&self, block: &Block, row: usize) -> Result<Keys<Key>> {
        let bad_cell = |at, what: &str| self.bad_cell(block, at, row, what);
        let cell = |at: usize| block.columns[at].cell(row).text();
        self.selection.uses.read_keys(&self.request, cell, bad_cell)
    }

    /// An error that quotes the cell, and then says `what` is wrong with it.
    #[cold]
    fn bad_cell(&self, block: &Block, at: usize, row: usize, what: &str) -> Error {
        let (name, place) = (&self.selection.names[at], block.first.wrapping_add(row as u64));
        let name = names::shorten(name);
        Error::data(match block.columns[at].cell(row) {
            Cell::Empty => format!("row {place}: `{name}` has no value"),
            cell => {
                format!("row {place}: `{}` under `{name}` {what}", names::shorten(&cell.text()))
            }
        })
    }

    /// Notes a bad row, or fails if such rows are not to be skipped.
    #[cold]
    fn skip(&mut self, block: &Block, row: usize, error: Error) -> Result<()> {
        if !self.selection.uses.skips(&self.request, |at| number(block.columns[at].cell(row))) {
            return Err(error.or_remedy("mend it, or set `bad_rows = \"skip\"` under [input]"));
        }
        self.first_skipped.get_or_insert(error);
        (self.skipped_rows, self.pending) = (self.skipped_rows + 1, self.pending.max(Break::Gap));
        Ok(())
    }
}

impl Rows for SourceRows {
    fn advance(&mut self) -> Result<bool> {
        self.run.readings.clear();
        self.run.times.clear();
        self.run.counts.clear();
        while self.run.readings.is_empty() {
            let Some(mut block) = self.block.take() else { return Ok(false) };
            if self.taken >= block.rows() {
                self.next_block()?;
                continue;
            }
            if !self.take_whole(&mut block) {
                self.take_rows(&block)?;
            }
            self.block = Some(block);
        }
        Ok(true)
    }

    fn current(&self) -> Run<'_> {
        Run { rows: self.run.readings.len() / self.request.channels.len(), ..self.run.view() }
    }

    fn stated_rate_hz(&self) -> Option<f64> {
        self.source.schema().rate_hz
    }

    fn sound_bits(&self) -> Option<u16> {
        self.source.schema().sound_bits
    }

    fn share_read(&self) -> f64 {
        self.source.share_read()
    }

    fn account(&mut self) -> Account {
        let Self { skipped_rows, other_rows, .. } = *self;
        let unit = |&at: &usize| {
            let stated = self.source.schema().units.get(self.selection.places[at]).cloned();
            let in_name = || names::split_unit(&self.selection.names[at]).1.map(str::to_owned);
            stated.unwrap_or_else(in_name)
        };
        let channels = self.selection.uses.readings.iter().take(self.request.channels.len());
        let (units, erased) = (channels.map(unit).collect(), mem::take(&mut self.erased));
        let mut account =
            Account { skipped_rows, other_rows, units, erased, ..self.source.account() };
        account.findings.extend(self.first_skipped.take().map(|first| {
            let note = format!("rows skipped in this log: {skipped_rows}");
            FindingKind::SkippedRows.of_error(first).noting(note)
        }));
        account
    }
}

#[inline]
fn number(cell: Cell<'_>) -> Option<f64> {
    match cell {
        Cell::Float32(number) => Some(number.into()),
        Cell::Float64(number) => Some(number),
        Cell::Integer(number) => Some(number as f64),
        Cell::Text(text) => Decimal::Point.parse(text),
        Cell::Empty | Cell::Time(_) => None,
    }
}

fn whole(cell: Cell<'_>) -> Option<i64> {
    match cell {
        Cell::Integer(count) => Some(count),
        other => number(other).filter(|count| count.fract() == 0.0).map(|count| count as i64),
    }
}

/// Whether the cells of `column` differ, but only beyond what an `f32` holds.
fn is_erased(column: &Column) -> bool {
    let mut numbers = (0..column.len()).filter_map(|row| number(column.cell(row)));
    !matches!(column, Column::Float32(_))
        && numbers.next().is_some_and(|first| {
            numbers.clone().all(|other| other as f32 == first as f32)
                && numbers.any(|other| other != first)
        })
}

fn are_finite(readings: &[f32]) -> bool {
    // With no early exit, the loop vectorises.
    readings.iter().fold(true, |all, reading| all & reading.is_finite())
}
