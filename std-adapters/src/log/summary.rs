use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::guess::Guess;
use super::{Overview, Rows, WithGaps};
use crate::{Finding, FindingKind, Result};

/// A column with more distinct values than this does not list them.
pub(super) const MAX_LISTED_VALUES: usize = 64;

/// What a log holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogSummary {
    /// How many rows there are, not counting the header, comments and blank lines. In a log of
    /// several sensors, the whole summary describes just one of them.
    pub rows: u64,
    /// The columns, in order. Without a header they are `column1` and so on.
    pub columns: Vec<ColumnSummary>,
    /// Whether the log names its columns.
    pub has_header: bool,
    /// How many times blank lines come between two rows.
    pub blank_breaks: u64,
    /// Rows a second, if the log states that or a column seems to hold timestamps.
    pub rate_hz: Option<f64>,
    /// How many times rows are missing within a recording, by its clock, its counter or bad rows.
    pub gaps: u64,
    /// Whatever would stop a build, or was passed over.
    pub warnings: Vec<Finding>,
    pub(super) overview: Overview,
    pub(super) path: PathBuf,
}

/// What one column of a log holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// Its name in the header.
    pub name: String,
    /// What it seems to be for.
    pub role: Role,
    /// What it is taken for or why it is left out, in words.
    pub reason: String,
    /// Its least and greatest number, if it is numeric.
    pub range: Option<[f64; 2]>,
    /// The same exactly, if all its numbers are whole: an `f64` cannot hold every timestamp.
    pub whole_range: Option<[i64; 2]>,
    /// How many of its cells are empty or, in a numeric column, not numbers.
    pub bad_cells: u64,
    /// Each value with its number of rows, if there are at most 64.
    pub values: Option<BTreeMap<String, u64>>,
    pub(crate) mean: f64,
}

/// What a column seems to be for, going by its values, with its name as a hint.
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

impl LogSummary {
    /// Reads the whole log at `path`.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read(path).map_err(|error| error.in_file(path))
    }

    fn read(path: &Path) -> Result<Self> {
        let guess = Guess::of(&[path.to_owned()])?;
        let request = Arc::new(guess.request());
        let mut overview = Overview::new(&request.channels);
        let guesses = guess.notes.iter().map(|note| FindingKind::Guess.found(note).in_file(path));
        let doubt = guess.doubt.clone().map(|it| FindingKind::Guess.of_error(it).in_file(path));
        let (mut warnings, mut measured_hz) = (guesses.chain(doubt).collect::<Vec<_>>(), None);
        if !request.channels.is_empty() {
            let mut rows = WithGaps::new(super::open(path, &request)?, path, request.clock.clone());
            let mut labels = HashMap::<String, u32>::new();
            while rows.advance()? {
                let run = rows.current();
                let label = run.keys.label.as_ref().map(|label| {
                    let next = labels.len() as u32;
                    *labels.entry(label.value.clone()).or_insert_with(|| {
                        overview.labels.push(label.value.clone());
                        next
                    })
                });
                overview.add(run.after, run.readings, label);
            }
            let account = rows.account();
            measured_hz = account.clock.and_then(|clock| clock.rate_hz());
            warnings.extend(account.findings.into_iter().map(|finding| finding.in_file(path)));
        }
        let summary = Self::of_rows(path, overview, measured_hz.or(guess.rate_hz), warnings);
        Ok(match guess.table {
            None => summary,
            Some(table) => Self {
                rows: table.rows,
                columns: guess.columns,
                has_header: table.has_header,
                blank_breaks: table.blanks.breaks,
                ..summary
            },
        })
    }

    /// A summary whose columns are the channels and the labels of `overview`.
    pub(crate) fn of_rows(
        path: &Path,
        overview: Overview,
        rate_hz: Option<f64>,
        warnings: Vec<Finding>,
    ) -> Self {
        // Convert through text, so that 0.12 does not show as 0.11999999731779099.
        let widen = |reading: f32| reading.to_string().parse().unwrap_or(reading.into());
        let channels = overview.channels.iter().enumerate().map(|(channel, name)| ColumnSummary {
            range: overview.range(channel).map(|range| range.map(widen)),
            ..ColumnSummary::new(name, Role::Channel, "a channel")
        });
        let values = overview.labels.iter().cloned().zip(overview.label_rows.iter().copied());
        let label = (!overview.labels.is_empty()).then(|| ColumnSummary {
            values: (values.len() <= MAX_LISTED_VALUES).then(|| values.collect()),
            ..ColumnSummary::new("label", Role::Label, "the label")
        });
        Self {
            rows: overview.rows,
            columns: channels.chain(label).collect(),
            has_header: true,
            blank_breaks: 0,
            rate_hz,
            gaps: overview.gaps,
            warnings,
            overview,
            path: path.to_owned(),
        }
    }
}

impl ColumnSummary {
    pub(super) fn new(name: &str, role: Role, reason: &str) -> Self {
        let (name, reason) = (name.to_owned(), reason.to_owned());
        Self {
            name,
            role,
            reason,
            range: None,
            whole_range: None,
            bad_cells: 0,
            values: None,
            mean: 0.0,
        }
    }
}
