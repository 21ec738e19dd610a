//! A log, row by row.

use std::iter::Chain;
use std::path::{Path, PathBuf};
use std::vec;

use super::layout::{Hints, Layout};
use super::lines::{Lines, TextLine};
use super::records::{Record, Records};
use super::{Decimal, names};
use crate::{Error, Place, Result};

/// How much of a log's start is held to work out its layout.
const HEAD_ROWS: usize = 256;
const HEAD_BYTES: usize = 4 << 20;

/// What a table has come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Line {
    Row,
    Blank,
    /// The header once more, as when logs are joined or a device restarts.
    Header,
}

pub(crate) struct Table {
    path: PathBuf,
    layout: Layout,
    records: Records<Chain<vec::IntoIter<Result<TextLine>>, Lines>>,
}

impl Table {
    pub fn open(path: &Path, hints: &Hints<'_>) -> Result<Self> {
        Self::open_unnamed(path, hints).map_err(|error| error.in_file(path))
    }

    fn open_unnamed(path: &Path, hints: &Hints<'_>) -> Result<Self> {
        let mut lines = Lines::open(path)?;
        let (mut head, mut rows, mut bytes) = (Vec::new(), 0, 0);
        while rows < HEAD_ROWS && bytes < HEAD_BYTES {
            let Some(line) = lines.next().transpose()? else { break };
            let is_above_header = hints.header_line.is_some_and(|header| line.number < header);
            rows += usize::from(
                !(is_above_header || line.text.is_empty() || line.text.starts_with('#')),
            );
            bytes += line.text.len() + size_of::<TextLine>();
            head.push(line);
        }
        let layout = Layout::of(&head, hints)?;
        let first_row = layout.rows.first().map_or(0, |row| row.line);
        let head: Vec<_> =
            head.into_iter().filter(|line| line.number >= first_row).map(Ok).collect();
        let records = Records::new(head.into_iter().chain(lines), layout.separator);
        Ok(Self { path: path.to_owned(), layout, records })
    }

    pub fn advance(&mut self) -> Result<Option<Line>> {
        while self.records.advance().map_err(|error| error.in_file(&self.path))? {
            let (record, layout) = (self.records.current(), &self.layout);
            let is_header = |header: &Record| header.cells().eq(record.cells());
            if layout.header.as_ref().is_some_and(is_header) {
                return Ok(Some(Line::Header));
            }
            // `#N/A` or `#1` in the first cell of a whole row does not make it a comment.
            let is_whole = record.written_width() >= layout.names.len();
            if !record.is_comment && (is_whole || !record.cell(0).starts_with('#')) {
                return Ok(Some(if record.width() == 0 { Line::Blank } else { Line::Row }));
            }
        }
        Ok(None)
    }

    pub fn names(&self) -> &[String] {
        &self.layout.names
    }

    pub fn has_header(&self) -> bool {
        self.layout.header.is_some()
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.layout.is_numeric[column]
    }

    pub fn decimal(&self) -> Decimal {
        self.layout.decimal
    }

    /// The cells of `column` in the first rows.
    pub fn first_cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.layout.rows.iter().map(move |row| row.cell(column))
    }

    /// What was passed over above the first row, other than titles and comments.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.layout.warnings.iter().map(|warning| format!("{}: {warning}", self.path.display()))
    }

    /// The column that `name` stands for, or `None` if there is none.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        match names::matches(self.names(), name)[..] {
            [] => Ok(None),
            [column] => Ok(Some(column)),
            [first, second, ..] => {
                let cause = format!("`{name}` could be column {} or {}", first + 1, second + 1);
                Err(self.header_error(cause).with_remedy(Self::NAME_THEM))
            }
        }
    }

    const NAME_THEM: &str = "name every column in order with `columns = [...]` under [input]";

    /// The column that `name` stands for, which the recipe gives under `key`.
    pub fn require(&self, name: &str, key: &str) -> Result<usize> {
        self.find(name)?.ok_or_else(|| {
            let known = || self.names().iter().map(String::as_str);
            let error =
                self.header_error(format!("there is no column `{name}`, which `{key}` names"));
            error.with_remedy(match names::nearest(name, known()) {
                _ if !self.has_header() && known().next() == Some("column1") => {
                    format!("the log has no header, so {}", Self::NAME_THEM)
                }
                Some(nearest) => {
                    format!("did you mean `{nearest}`? There are {}", names::list(known()))
                }
                None => format!("there are {}", names::list(known())),
            })
        })
    }

    fn header_error(&self, cause: String) -> Error {
        let error = Error::data(cause).in_file(&self.path);
        self.layout.header.iter().fold(error, |error, header| error.at(Place::Line(header.line)))
    }

    pub fn line(&self) -> u64 {
        self.records.current().line
    }

    pub fn cell(&self, column: usize) -> &str {
        self.records.current().cell(column)
    }

    pub fn number(&self, column: usize) -> Result<f64> {
        let cell = self.cell(column);
        self.decimal().parse(cell).ok_or_else(|| {
            let error = self.bad_cell(column, "is not a number");
            self.decimal().remedy(cell).into_iter().fold(error, Error::with_remedy)
        })
    }

    /// An error that quotes the cell, and then says `what` is wrong with it.
    pub fn bad_cell(&self, column: usize, what: &str) -> Error {
        let name = names::shorten(&self.names()[column]);
        let cause = match self.cell(column) {
            "" => format!("`{name}` has no value"),
            cell => format!("`{}` under `{name}` {what}", names::shorten(cell)),
        };
        Error::data(cause)
            .in_file(&self.path)
            .at(Place::Cell { line: self.line(), column: column + 1 })
    }

    /// Fails if cells may have slipped into other columns. A last column of notes may be left off.
    pub fn check_width(&self) -> Result<()> {
        let (record, expected) = (self.records.current(), self.names().len());
        let found = record.written_width();
        let lacks_number = (found..expected).any(|column| self.is_numeric(column));
        if record.width() <= expected && !lacks_number {
            return Ok(());
        }
        let cause =
            format!("the row has {} cells, but there are {expected} columns", record.width());
        let error = Error::data(cause).in_file(&self.path).at(Place::Line(self.line()));
        let is_every_row = self.layout.rows.iter().all(|row| row.width() > expected);
        Err(match is_every_row {
            true if self.layout.separator == b',' => error.with_remedy(format!(
                "if commas are also the decimal mark, save the log with another separator; or else {}",
                Self::NAME_THEM
            )),
            true => error.with_remedy(Self::NAME_THEM),
            false => error,
        })
    }
}
