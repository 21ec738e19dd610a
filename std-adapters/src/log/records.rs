//! Lines as rows of cells.

use std::ops::Range;

use csv_core::ReadRecordResult;

use super::lines::{MAX_LINE_LEN, TextLine};
use crate::{Error, Place, Result};

const MAX_COLUMNS: usize = 4096;

/// One row: a line, or several where a quoted cell has line breaks.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    pub line: u64,
    /// Whether the line began with `# ` or `##`. The cells are what follows.
    pub is_comment: bool,
    text: String,
    cells: Vec<Range<usize>>,
}

impl Record {
    /// The cell at `index`, trimmed; empty beyond the last.
    pub fn cell(&self, index: usize) -> &str {
        let cell = self.cells.get(index).map_or("", |range| &self.text[range.clone()]);
        // After `, ` a quote is no longer at the start of its cell, so it is still there.
        let quoted = cell.trim().strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
        quoted.filter(|_| !cell.starts_with('"')).unwrap_or(cell).trim()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|index| self.cell(index))
    }

    /// How many cells there are, not counting empty ones at the end. A blank line has none.
    pub fn width(&self) -> usize {
        (0..self.cells.len())
            .rfind(|&index| !self.cell(index).is_empty())
            .map_or(0, |last| last + 1)
    }

    /// How many cells there are, empty ones too.
    pub fn written_width(&self) -> usize {
        self.cells.len()
    }
}

pub(super) struct Records<I> {
    lines: I,
    separator: u8,
    parser: csv_core::Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    current: Record,
}

impl<I: Iterator<Item = Result<TextLine>>> Records<I> {
    /// A `separator` of space stands for any run of spaces.
    pub fn new(lines: I, separator: u8) -> Self {
        let parser = csv_core::ReaderBuilder::new().delimiter(separator).build();
        let ends = vec![0; MAX_COLUMNS];
        Self { lines, separator, parser, bytes: Vec::new(), ends, current: Record::default() }
    }

    pub fn current(&self) -> &Record {
        &self.current
    }

    pub fn advance(&mut self) -> Result<bool> {
        let Some(TextLine { number, text }) = self.lines.next().transpose()? else {
            return Ok(false);
        };
        self.current.line = number;
        self.current.is_comment = text == "#" || text.starts_with("# ") || text.starts_with("##");
        let text = match self.current.is_comment {
            // A lone quote in a comment must not swallow the lines below.
            true => text.trim_start_matches('#').replace('"', ""),
            false => text,
        };
        let (len, count) = self.split(text).map_err(|error| error.at(Place::Line(number)))?;

        let Record { text, cells, .. } = &mut self.current;
        text.clear();
        text.push_str(&String::from_utf8_lossy(&self.bytes[..len]));
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        let ranges = starts.zip(&self.ends[..count]).map(|(start, &end)| start..end);
        cells.clear();
        cells.extend(ranges.filter(|range| self.separator != b' ' || !range.is_empty()));
        Ok(true)
    }

    /// Unquotes the row that starts with `line`. Returns how many bytes and cells it has.
    fn split(&mut self, mut line: String) -> Result<(usize, usize)> {
        if self.separator != b';' && line.trim_end().ends_with(';') {
            line.truncate(line.trim_end().len() - 1);
        }
        if line.trim_start_matches('\u{feff}').trim().is_empty() {
            return Ok((0, 0));
        }
        let (mut len, mut count) = (0, 0);
        loop {
            line.push('\n');
            self.bytes.resize(len + line.len(), 0);
            let (bytes, ends) = (&mut self.bytes[len..], &mut self.ends[count..]);
            // Joined files leave a byte-order mark at the start of a line.
            let input = line.trim_start_matches('\u{feff}').as_bytes();
            let (result, _, written, ended) = self.parser.read_record(input, bytes, ends);
            (len, count) = (len + written, count + ended);
            match result {
                ReadRecordResult::Record => return Ok((len, count)),
                ReadRecordResult::InputEmpty => {}
                _ => return Err(Error::data(format!("there are more than {MAX_COLUMNS} columns"))),
            }
            let next = self.lines.next().transpose()?.filter(|_| len < MAX_LINE_LEN);
            line = next.ok_or_else(|| Error::data("a quote opens here and is not closed"))?.text;
        }
    }
}
