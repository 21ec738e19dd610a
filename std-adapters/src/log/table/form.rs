//! What a recipe says about how its logs are written. What it leaves open is worked out.

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::record::Record;
use crate::log::number::{Decimal, is_missing};
use crate::names;

#[derive(Clone, Debug, Default)]
pub(crate) struct Form {
    pub format: Option<Format>,
    pub encoding: Option<&'static Encoding>,
    pub separator: Option<u8>,
    pub decimal: Option<Decimal>,
    pub header_line: Option<u64>,
    /// Names for the columns, in place of any in the log.
    pub columns: Option<Vec<String>>,
    /// Columns, each with the value that a row must have there, or [`Form::ANY_VALUE`].
    pub only_where: Vec<(String, String)>,
    /// Makes each row a whole recording of this many frames.
    pub frames_per_row: Option<usize>,
}

impl Form {
    pub const ANY_VALUE: &str = "*";

    /// Whether `cell` has the `value` that `where` asks for.
    #[inline]
    pub fn matches(cell: &str, value: &str) -> bool {
        match value {
            Self::ANY_VALUE => !is_missing(cell),
            _ => cell == value || names::key(cell) == value,
        }
    }
}

/// How the lines of a log are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    /// Cells between separators.
    Table,
    /// As firmware prints to a terminal: perhaps a time, then values, with any names or brackets.
    Serial,
    /// A JSON object on each line.
    JsonLines,
}

/// Chooses one sensor's rows in a log of several.
#[derive(Clone, Debug)]
pub(crate) struct Filter(Vec<(usize, String)>);

impl Filter {
    /// `None` if `form` chooses no rows, or `find` has no column for one of its names.
    pub fn new(form: &Form, find: impl Fn(&str) -> Option<usize>) -> Option<Self> {
        let test = |(name, value): &(String, String)| Some((find(name)?, value.clone()));
        let tests: Vec<_> = form.only_where.iter().map(test).collect::<Option<_>>()?;
        (!tests.is_empty()).then_some(Self(tests))
    }

    pub fn keeps(&self, row: &Record) -> bool {
        self.0.iter().all(|(column, value)| Form::matches(row.cell(*column), value))
    }
}
