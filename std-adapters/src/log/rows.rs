//! A log of any kind as one stream of timed rows.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::capture::{self, Capture};
use super::edge_impulse::{self, Sample};
use super::frames::{Frames, Selected};
use super::table::{Form, TableRows};
use super::time::{Clock, Timestamps};
use super::wav::{Wav, is_named_wav};
use crate::files::FileKind;
use crate::{Place, Result};

/// A log as a sequence of runs. Implemented by each file reader and by the adapters that wrap one.
pub(crate) trait Rows: Send {
    /// Steps to the next run, and says whether there is one.
    fn advance(&mut self) -> Result<bool>;

    /// The run that `advance` last reached. It has at least one row.
    fn current(&self) -> Run<'_>;

    /// Rows a second, if the file states that in place of timestamps.
    fn stated_rate_hz(&self) -> Option<f64> {
        None
    }

    /// Whether the rows are audio samples. Those skip the per-channel checks, and are hashed in
    /// bulk.
    fn is_audio(&self) -> bool {
        false
    }

    /// About how much of the file has been read, from 0 to 1.
    fn share_read(&self) -> f64 {
        0.0
    }

    /// The counts and warnings gathered while reading. Call it once, after the last run.
    fn account(&mut self) -> Account;
}

/// The channels of the log at `path` and its rate, if it is of a kind that states them.
pub(super) fn stated(path: &Path) -> Result<Option<(Vec<String>, Option<f64>)>> {
    fn of(frames: impl Frames) -> Option<(Vec<String>, Option<f64>)> {
        Some((frames.names().to_vec(), frames.stated_rate_hz()))
    }
    Ok(match FileKind::of(path)? {
        FileKind::Capture => {
            let device = capture::first_device(path)?;
            Some((device.names, device.rate_hz.to_string().parse().ok()))
        }
        FileKind::Wav => of(Wav::open(path)?),
        FileKind::Json if !edge_impulse::is_json_lines(path)? => of(Sample::from_json(path)?),
        FileKind::Cbor => of(Sample::from_cbor(path)?),
        FileKind::Table | FileKind::Json | FileKind::Empty => None,
        kind => return Err(kind.refusal("a sensor log")),
    })
}

/// Opens the log at `path`. The first block of a table or of sound is parsed here, on the calling thread.
pub(crate) fn open(path: &Path, request: &Arc<Request>) -> Result<Box<dyn Rows>> {
    let open = || -> Result<Box<dyn Rows>> {
        // Sound comes as thousands of short files, and finding each one's kind would read it twice.
        if is_named_wav(path)
            && let Ok(wav) = Wav::open(path)
        {
            return Ok(Box::new(Selected::new(wav, request).read_ahead()?));
        }
        Ok(match FileKind::of(path)? {
            FileKind::Capture => {
                Box::new(Selected::new(Capture::open(path, request.clock.clone())?, request))
            }
            FileKind::Wav => Box::new(Selected::new(Wav::open(path)?, request)),
            FileKind::Json if request.form.format.is_none() => {
                Box::new(Selected::new(Sample::from_json(path)?, request))
            }
            FileKind::Cbor => Box::new(Selected::new(Sample::from_cbor(path)?, request)),
            FileKind::Table | FileKind::Json | FileKind::Empty => {
                Box::new(TableRows::open(path, request)?)
            }
            kind => return Err(kind.refusal("a sensor log")),
        })
    };
    open().map_err(|error| error.in_file(path))
}

/// What to read of a log, and how.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub form: Form,
    pub channels: Vec<String>,
    /// The names of the columns that sort rows into groups.
    pub keys: Keys<String>,
    /// Whether a table may lack the label's column, since its path gives a label too.
    pub is_label_optional: bool,
    /// The allowed labels, if the recipe lists them. Any other is a bad cell.
    pub labels: Option<BTreeSet<String>>,
    pub time: Option<Timestamps>,
    pub counter: Option<String>,
    /// A fresh clock for the expected rate, to be cloned for each log.
    pub clock: Clock,
    /// How many blank lines in a row start a new recording, if any number does.
    pub blank_lines_between_recordings: Option<u64>,
    pub skips_bad_rows: bool,
}

/// One optional `T` for each key column: the columns that sort rows into groups.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Keys<T> {
    pub recording: Option<T>,
    /// The column that the splits go by.
    pub subject: Option<T>,
    pub label: Option<T>,
}

impl<T> Keys<T> {
    pub const NONE: Self = Self { recording: None, subject: None, label: None };

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.recording, &self.subject, &self.label].into_iter().flatten()
    }

    pub fn map<U>(&self, map: impl Fn(&T) -> U) -> Keys<U> {
        Keys {
            recording: self.recording.as_ref().map(&map),
            subject: self.subject.as_ref().map(&map),
            label: self.label.as_ref().map(&map),
        }
    }
}

/// The value of a key, as [`names::key`](super::names::key) spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Key {
    pub value: String,
    /// The column that it is from, if any, counted from 0.
    pub column: Option<usize>,
}

/// The discontinuity between a row and the one before, from weakest to strongest: none, missing
/// rows, or the start of a new recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Break {
    None,
    Gap,
    Recording,
}

/// Consecutive rows with the same keys and no break between them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run<'a> {
    pub after: Break,
    /// The first row's place in its log, from 0, counting bad rows too.
    pub first: u64,
    pub rows: usize,
    /// Frame after frame, in the order of the request's channels. All are finite.
    pub readings: &'a [f32],
    /// Each row's time in nanoseconds, its frame count and its line. Empty where a log has none.
    pub times: &'a [i128],
    pub counts: &'a [i64],
    pub lines: &'a [u64],
    pub keys: &'a Keys<Key>,
    /// A blank line just before the first row.
    pub blank_line: Option<u64>,
}

impl<'a> Run<'a> {
    pub fn channels(&self) -> usize {
        self.readings.len() / self.rows
    }

    pub fn frames(&self) -> impl Iterator<Item = &'a [f32]> + use<'a> {
        self.readings.chunks_exact(self.channels())
    }

    /// The sub-run of `rows`, with `after` as the break before it.
    pub fn part(&self, rows: Range<usize>, after: Break) -> Self {
        Self {
            after,
            first: self.first.wrapping_add(rows.start as u64),
            rows: rows.len(),
            readings: &self.readings[rows.start * self.channels()..rows.end * self.channels()],
            times: self.times.get(rows.clone()).unwrap_or_default(),
            counts: self.counts.get(rows.clone()).unwrap_or_default(),
            lines: self.lines.get(rows.clone()).unwrap_or_default(),
            keys: self.keys,
            blank_line: self.blank_line.filter(|_| rows.start == 0),
        }
    }

    /// Where its row number `row` is, for a message.
    pub fn describe(&self, row: usize) -> String {
        match self.lines.get(row) {
            Some(line) => format!("line {line}"),
            None => format!("row {}", self.first.wrapping_add(row as u64)),
        }
    }

    /// The cell in which the run's first row has `key`.
    pub fn place_of(&self, key: &Key) -> Option<Place> {
        Some(Place::Cell { line: *self.lines.first()?, column: key.column? + 1 })
    }
}

/// What a reader reports besides the rows: counts of those left out, units, rate and warnings.
#[derive(Debug, Default)]
pub(crate) struct Account {
    /// The bad rows that were left out.
    pub skipped_rows: u64,
    /// The rows that `where` left out.
    pub other_rows: u64,
    /// The rows that were left out for lying in no labelled interval.
    pub unlabelled_rows: u64,
    /// The unit that the log gives each channel. It may be empty.
    pub units: Vec<Option<String>>,
    /// The measured rate, if the log has timestamps.
    pub clock: Option<Clock>,
    /// The rate of each stream, if the log is resampled.
    pub resampled_from_hz: Vec<f64>,
    pub warnings: Vec<String>,
}
