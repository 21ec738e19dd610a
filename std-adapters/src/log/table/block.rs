//! Parses one piece of a table into numbers. This runs on the worker threads.

use std::sync::Arc;

use super::text::Piece;
use super::{Body, Line, Table, torn};
use crate::log::rows::{Key, Keys, Request};
use crate::log::uses::{Header, Uses};
use crate::names;
use crate::{Error, Result};

/// A parsed piece: its good rows, and the events between them.
#[derive(Default)]
pub(super) struct Block {
    pub readings: Vec<f32>,
    pub times: Vec<i128>,
    pub counts: Vec<i64>,
    /// Each frame's line number. `times` and `counts` also have one entry per frame, or are empty.
    pub lines: Vec<u64>,
    /// Each with the number of frames before it, in order.
    pub events: Vec<(usize, Event)>,
    pub other_rows: u64,
    /// The first bad row that was left out.
    pub first_skipped: Option<Error>,
    /// The line of the first row that starts with `# ` but is read as data.
    pub hash_line: Option<u64>,
    /// A fatal error, to be reported after these rows.
    pub failure: Option<Error>,
}

pub(super) enum Event {
    Blank {
        line: u64,
    },
    NewRecording,
    BadRow,
    /// The keys from here on. They may be the same as before.
    Keys(Box<Keys<Key>>),
}

/// Where a table has the columns that a request names.
pub(super) struct Parser {
    pub table: Arc<Table>,
    request: Arc<Request>,
    uses: Uses,
    /// The log's first line, if it starts with a reading.
    bare_start: Option<u64>,
}

impl Header for Table {
    fn width(&self) -> usize {
        self.layout.names.len()
    }

    fn find(&self, name: &str) -> Result<Option<usize>> {
        Table::find(self, name)
    }

    fn require(&self, name: &str, key: &str) -> Result<usize> {
        Table::require(self, name, key)
    }
}

impl Parser {
    pub fn new(table: Arc<Table>, request: Arc<Request>) -> Result<Self> {
        let uses = Uses::of_table(&*table, &request)?;
        if let (Some(stamps), &[column]) = (&request.time, &uses.time[..])
            && stamps.unit.is_none()
            && stamps.format.is_none()
            && table.layout.is_numeric[column]
        {
            let remedy = "set `time_unit` under [input] to \"s\", \"ms\", \"us\" or \"ns\"";
            let error = Error::config("the timestamps are numbers of no stated unit");
            return Err(error.with_remedy(remedy));
        }
        let is_bare = table.layout.header.is_none() && uses.readings.contains(&0);
        let bare_start = is_bare.then_some(table.layout.first_line);
        Ok(Self { table, request, uses, bare_start })
    }

    /// The unit that the header, or the row below it, gives each channel.
    pub fn units(&self) -> Vec<Option<String>> {
        let layout = &self.table.layout;
        let unit = |&column: &usize| {
            let below =
                || Some(layout.units.as_ref()?.cell(column).trim_matches(['(', ')', '[', ']']));
            let unit = names::split_unit(&layout.names[column]).1.or_else(below);
            unit.filter(|unit| !unit.is_empty()).map(str::to_owned)
        };
        self.uses.readings.iter().map(unit).take(self.request.channels.len()).collect()
    }

    /// The channels that are constant in `first`, the log's first block, though their cells differ.
    pub fn erased(&self, first: &Block) -> Vec<usize> {
        let (layout, width) = (&self.table.layout, self.request.channels.len());
        let is_erased = |&channel: &usize| {
            let mut readings = first.readings.iter().skip(channel).step_by(width);
            let Some(&reading) = readings.next() else { return false };
            let cells = layout.rows.iter().map(|row| row.cell(self.uses.readings[channel]));
            let mut exact = cells
                .filter_map(|cell| layout.decimal.parse(cell))
                .filter(|&n| n as f32 == reading);
            readings.all(|&other| other == reading)
                && exact.next().is_some_and(|first| exact.any(|other| other != first))
        };
        (0..width).filter(is_erased).collect()
    }

    pub fn parse(&self, piece: &Piece) -> Block {
        // Reserve from an estimate of the row count, to avoid reallocating. A reading takes at
        // least two bytes of text.
        let first_row = self
            .table
            .layout
            .rows
            .first()
            .map_or(0, |row| row.cells().map(|cell| cell.len() + 1).sum());
        let rows = piece.text.len() / first_row.max(2 * self.uses.readings.len());
        let mut block = Block::default();
        block.readings.reserve(rows * self.uses.readings.len() * 9 / 8);
        block.lines.reserve(rows * 9 / 8);
        block.failure = self.fill(&mut block, piece).err();
        block
    }

    fn fill(&self, block: &mut Block, piece: &Piece) -> Result<()> {
        let mut body = Body::new(&self.table, piece);
        // Neighbouring rows mostly have the same keys, which are then checked only once.
        let mut key_cells = None::<Vec<String>>;
        while let Some(line) = body.advance()? {
            let frames = block.lines.len();
            let event = match line {
                Line::Row => match self.add_row(block, &body, &mut key_cells) {
                    Ok(()) => continue,
                    Err(error) => {
                        block.readings.truncate(frames * self.request.channels.len());
                        self.skip(block, &body, error)?
                    }
                },
                Line::OtherRow => {
                    block.other_rows += 1;
                    continue;
                }
                Line::Blank => Event::Blank { line: body.record().line },
                Line::Header => Event::NewRecording,
            };
            block.events.push((frames, event));
        }
        Ok(())
    }

    /// Checks the current row and adds it. On error, the caller must remove any readings it added.
    #[inline]
    fn add_row(
        &self,
        block: &mut Block,
        row: &Body<'_>,
        key_cells: &mut Option<Vec<String>>,
    ) -> Result<()> {
        row.check_cells()?;
        for &column in &self.uses.readings {
            let reading = row.number(column)? as f32;
            if reading.is_infinite() {
                return Err(row.bad_cell(column, "is too large for a 32-bit float"));
            }
            if self.request.missing.contains(&reading) {
                return Err(row.bad_cell(column, "is listed in `missing`"));
            }
            block.readings.push(reading);
        }
        let time = self.time(row)?;
        let count = self.uses.counter.map(|column| count(row, column)).transpose()?;
        row.check_width()?;
        if row.is_unended() || self.bare_start == Some(row.record().line) {
            self.check_whole(block, row)?;
        }
        let cells = || self.uses.keys.iter().map(|&column| row.cell(column));
        let (frames, line) = (block.lines.len(), row.record().line);
        if !key_cells.as_ref().is_some_and(|known| known.iter().zip(cells()).all(is_same)) {
            let bad_cell = |at, what: &str| row.bad_cell(at, what);
            let keys = self.uses.read_keys(&self.request, |at| row.cell(at).into(), bad_cell)?;
            block.events.push((frames, Event::Keys(Box::new(keys))));
            *key_cells = Some(cells().map(str::to_owned).collect());
            if row.cell(0).starts_with("# ") {
                block.hash_line.get_or_insert(line);
            }
        }
        block.times.extend(time);
        block.counts.extend(count);
        block.lines.push(line);
        if let Some(count) = self.request.form.frames_per_row {
            block.events.push((frames, Event::NewRecording));
            block.lines.resize(frames + count, line);
        }
        Ok(())
    }

    #[inline]
    fn time(&self, row: &Body<'_>) -> Result<Option<i128>> {
        let (Some(stamps), Some(&last)) = (&self.request.time, self.uses.time.last()) else {
            return Ok(None);
        };
        let decimal = self.table.layout.decimal;
        let time = match self.uses.time[..] {
            [date, time] => stamps.parse(&[row.cell(date), row.cell(time)].join(" "), decimal),
            _ => stamps.parse(row.cell(last), decimal),
        };
        time.map(Some).ok_or_else(|| match &stamps.format {
            Some(format) => row.bad_cell(last, &format!("is not a time of the form `{format}`")),
            None if stamps.unit.is_some() => row.bad_cell(last, "is not a time"),
            None => row.bad_cell(last, "is not a time").with_remedy(
                "give its form with `time_format` under [input], or set `bad_rows = \"skip\"`",
            ),
        })
    }

    /// Notes a bad row, or fails if such rows are not to be skipped.
    #[cold]
    fn skip(&self, block: &mut Block, row: &Body<'_>, error: Error) -> Result<Event> {
        let is_torn = self.check_whole(block, row).is_err()
            || row.is_unended() && torn::lacks_cells(&self.table.layout, row);
        if is_torn || self.uses.skips(&self.request, |at| row.number(at).ok()) {
            block.first_skipped.get_or_insert(error);
            return Ok(Event::BadRow);
        }
        let has_no_reading = self.uses.readings.iter().all(|&column| row.cell(column).is_empty());
        Err(error.or_remedy(&match has_no_reading && row.record().width() > 1 {
            true => format!(
                "if such rows are another sensor's, set `where = {{ \"{}\" = \"*\" }}` under \
                 [input]; if not, mend it or set `bad_rows = \"skip\"`",
                self.request.channels[0]
            ),
            false => "mend it, or set `bad_rows = \"skip\"` under [input]".to_owned(),
        }))
    }

    /// Fails if `row` is the log's first or last line, and may be only part of a row.
    #[cold]
    fn check_whole(&self, block: &Block, row: &Body<'_>) -> Result<()> {
        let (layout, last) = (&self.table.layout, torn::last_column(row));
        if self.bare_start == Some(row.record().line) && torn::lacks_start(layout, row) {
            return Err(row.bad_cell(0, "has lost its start, as the log begins inside it"));
        }
        if !row.is_unended() {
            return Ok(());
        }
        let is_cut = if self.uses.keys.iter().any(|&key| key == last) {
            let recent = block.events.iter().filter_map(|(_, event)| match event {
                Event::Keys(keys) => keys.iter().find(|key| key.column == Some(last)),
                _ => None,
            });
            torn::is_start_of_key(layout, row, recent.map(|key| key.value.as_str()))
        } else {
            self.uses.readings.contains(&last)
                && row.number(last).is_ok()
                && torn::may_lack_digits(layout, row)
        };
        match is_cut {
            true => {
                Err(row.bad_cell(last, "may be cut short, as the file ends without a line end"))
            }
            false => Ok(()),
        }
    }
}

/// Keys are only a few bytes long, so an inline loop is faster than calling `memcmp`.
fn is_same((known, cell): (&String, &str)) -> bool {
    known.len() == cell.len() && known.bytes().zip(cell.bytes()).all(|(a, b)| a == b)
}

fn count(row: &Body<'_>, column: usize) -> Result<i64> {
    match row.number(column)? {
        count if count.fract() == 0.0 => Ok(row.cell(column).parse().unwrap_or(count as i64)),
        _ => Err(row.bad_cell(column, "is not a whole number")),
    }
}
