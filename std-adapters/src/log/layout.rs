//! Working out from a log's first lines where its table is and how it is written.

use std::collections::HashSet;

use super::lines::TextLine;
use super::names;
use super::number::{Decimal, is_number};
use super::records::{Record, Records};
use crate::{Error, Place, Result};

/// Earlier ones win a tie, since a comma or space may well be inside a cell.
const SEPARATORS: [u8; 5] = *b"\t;|, ";

/// What a recipe says about its logs. What it leaves open is worked out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints<'a> {
    pub separator: Option<u8>,
    pub decimal: Option<Decimal>,
    pub header_line: Option<u64>,
    /// Names for the columns, in place of any in the log.
    pub columns: Option<&'a [String]>,
    /// Names that the header should have.
    pub wanted: Vec<&'a str>,
}

#[derive(Debug)]
pub(super) struct Layout {
    pub separator: u8,
    pub decimal: Decimal,
    pub header: Option<Record>,
    pub names: Vec<String>,
    /// For each column, whether it holds numbers.
    pub is_numeric: Vec<bool>,
    /// The rows among the first lines.
    pub rows: Vec<Record>,
    pub warnings: Vec<String>,
}

impl Layout {
    pub fn of(head: &[TextLine], hints: &Hints<'_>) -> Result<Self> {
        let candidates = hints.separator.map_or(SEPARATORS.to_vec(), |separator| vec![separator]);
        let splits = candidates.into_iter().rev().map(|separator| Split::of(head, separator));
        let Split { separator, records: mut above, fault } =
            splits.max_by_key(|split| split.score(hints)).unwrap_or_default();

        let mut is_numeric = numeric_columns(&above);
        let first_row = match hints.header_line {
            Some(line) => {
                above.iter().position(|record| record.line > line && is_row(record, &is_numeric))
            }
            None => above.iter().position(|record| is_row(record, &is_numeric)),
        };
        let mut rows =
            above.split_off(first_row.ok_or_else(|| fault.unwrap_or_else(|| no_table(head)))?);
        let header_place = match hints.header_line {
            Some(line) => {
                Some(above.iter().position(|record| record.line == line).ok_or_else(|| {
                    Error::config("`header_line` names this line, but it is empty")
                        .at(Place::Line(line))
                })?)
            }
            None => find_header(&above, &is_numeric, hints),
        };

        // Below the header, only one row without any number may be passed over: the units.
        let mut warnings = Vec::new();
        let mut between = header_place.map_or(Vec::new(), |place| above.split_off(place + 1));
        between.retain(|record| !record.is_comment);
        if between.first().is_some_and(|record| !record.cells().any(is_number)) {
            warnings
                .push(format!("line {} is passed over as a row of units", between.remove(0).line));
        }
        let header = header_place.and_then(|_| above.pop());
        // With no header, a line of the table's own width is a bad row rather than a title.
        if header.is_none() {
            let is_title = |record: &Record| {
                record.is_comment || record.written_width() < is_numeric.len().max(2)
            };
            between = above.split_off(above.iter().rposition(is_title).map_or(0, |last| last + 1));
            if let Some(last) = above.iter().rfind(|record| !record.is_comment) {
                warnings.push(format!("lines up to {} are passed over as a title", last.line));
            }
        }
        rows.splice(..0, between);
        rows.retain(|record| !record.is_comment);

        let names: Vec<String> = match (hints.columns, &header) {
            (Some(columns), _) => columns.to_vec(),
            (None, Some(header)) => header_names(header),
            (None, None) => {
                (1..=is_numeric.len()).map(|number| format!("column{number}")).collect()
            }
        };
        is_numeric.resize(names.len(), false);
        let cells = rows.iter().flat_map(Record::cells);
        let decimal = hints.decimal.unwrap_or_else(|| Decimal::of(cells));
        Ok(Self { separator, decimal, header, names, is_numeric, rows, warnings })
    }
}

/// The first lines, as one separator divides them.
#[derive(Default)]
struct Split {
    separator: u8,
    /// Those that are not blank, up to any that cannot be read.
    records: Vec<Record>,
    fault: Option<Error>,
}

impl Split {
    fn of(head: &[TextLine], separator: u8) -> Self {
        let mut reader = Records::new(head.iter().cloned().map(Ok), separator);
        let mut records = Vec::new();
        loop {
            match reader.advance() {
                Ok(true) if reader.current().width() == 0 => {}
                Ok(true) => records.push(reader.current().clone()),
                end => return Self { separator, records, fault: end.err() },
            }
        }
    }

    /// The right separator shows the recipe's names, and sets the most numbers free.
    fn score(&self, hints: &Hints<'_>) -> (bool, usize, bool) {
        let rows = || self.records.iter().filter(|record| !record.is_comment);
        let header = rows().take_while(|row| !row.cells().any(is_number)).last();
        let has_names = header.is_some_and(|header| count_wanted(header, hints) > 1);
        let numbers = rows().flat_map(Record::cells).filter(|cell| is_number(cell)).count();
        // Under a header of one name, `1,5` is one number. Under `x,y`, it is two.
        let is_one_column = header.is_some_and(|header| !header.cell(0).contains(','))
            && rows().all(|row| row.width() == 1)
            && numbers + 1 == rows().count();
        (has_names, if is_one_column { 2 * numbers } else { numbers }, is_one_column)
    }
}

/// How many of the recipe's names `record` has.
fn count_wanted(record: &Record, hints: &Hints<'_>) -> usize {
    let found = header_names(record);
    hints.wanted.iter().filter(|name| !names::matches(&found, name).is_empty()).count()
}

/// Judged by the later half of the records, which is the least likely to be a title.
fn numeric_columns(records: &[Record]) -> Vec<bool> {
    let rows: Vec<_> =
        records.iter().filter(|r| !r.is_comment && r.cells().any(is_number)).collect();
    let rows = &rows[rows.len() / 2..];
    let mut widths: Vec<_> = rows.iter().map(|row| row.width()).collect();
    widths.sort_unstable();
    let width = widths.get(widths.len() / 2).copied().unwrap_or(0);
    let numbers = |column| rows.iter().filter(|row| is_number(row.cell(column))).count();
    (0..width).map(|column| 2 * numbers(column) >= rows.len()).collect()
}

fn is_row(record: &Record, is_numeric: &[bool]) -> bool {
    let columns = || (0..is_numeric.len()).filter(|&column| is_numeric[column]);
    let numbers = columns().filter(|&column| is_number(record.cell(column))).count();
    !record.is_comment && 2 * numbers > columns().count()
}

/// Of the lines above the table, the one with the most wanted names, or else the most names.
fn find_header(above: &[Record], is_numeric: &[bool], hints: &Hints<'_>) -> Option<usize> {
    let rank = |record: &Record| {
        let found = header_names(record);
        let wanted = count_wanted(record, hints);
        let has_numbers = record.cells().any(is_number);
        let spans_table = record.written_width() >= is_numeric.len();
        // A comment is prose unless it has a name for each column and no more.
        let fits = if record.is_comment { found.len() == is_numeric.len() } else { spans_table };
        let distinct = found.iter().collect::<HashSet<_>>().len().min(is_numeric.len());
        (wanted > 0 && found.len() > 1 || fits && !has_numbers).then_some((
            wanted,
            !record.is_comment,
            distinct,
        ))
    };
    let ranked =
        above.iter().enumerate().filter_map(|(place, record)| Some((rank(record)?, place)));
    ranked.max().map(|(_, place)| place)
}

fn header_names(header: &Record) -> Vec<String> {
    let mut names: Vec<String> = header.cells().map(names::key).collect();
    if let Some(first) = names.first_mut().filter(|first| first.len() > 1) {
        *first = first.trim_start_matches('#').to_owned();
    }
    names
}

fn no_table(head: &[TextLine]) -> Error {
    if head.iter().any(|line| line.text.contains('\0')) {
        return Error::data("this is not a text file").with_remedy("save the log as CSV, in UTF-8");
    }
    match head.iter().filter(|line| !line.text.trim().is_empty()).count() {
        0 => Error::data("the file is empty"),
        1 => Error::data("there are no rows below the first line"),
        _ => Error::data("there are no rows of numbers among the first lines")
            .with_remedy("if this is a table, set `separator` or `header_line` under [input]"),
    }
}
