//! Guessing how a log is written and what its columns are for.
//!
//! Only `inspect` and `init` guess. `init` writes each guess into the recipe, and `build` follows
//! the recipe.

mod blanks;
mod census;
mod clocks;
mod form;
mod header;
pub(crate) mod hints;
mod roles;
mod sensors;
mod time_formats;

use std::path::{Path, PathBuf};

use super::time::Timestamps;
use super::{Classes, Clock, ColumnSummary, Form, Keys, Request, Role, Schema, stated};
use crate::{Error, Result};
use blanks::Blanks;
use census::Census;

/// The inferred format and column roles of a set of similar logs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Guess {
    pub form: Form,
    pub columns: Vec<ColumnSummary>,
    pub channels: Vec<String>,
    pub time: Option<Timestamps>,
    pub target: Option<String>,
    pub counter: Option<String>,
    /// As measured, or as the log states it.
    pub rate_hz: Option<f64>,
    /// Set if the default jitter would mistake this clock's unevenness for gaps.
    pub jitter: Option<f64>,
    /// The `where` that would choose each other sensor in the log.
    pub other_sensors: Vec<(String, String)>,
    /// Uncertain guesses, for the user to check.
    pub notes: Vec<String>,
    /// Two readings that give different data, with nothing to choose between them.
    pub doubt: Option<Error>,
    pub is_sound: bool,
    pub is_text: bool,
    /// Only for logs that may have more than channels.
    pub table: Option<TableFacts>,
}

#[derive(Clone, Debug)]
pub(crate) struct TableFacts {
    pub rows: u64,
    pub has_header: bool,
    pub blanks: Blanks,
}

/// The rate that the text log at `path` states above its rows.
pub(crate) fn stated_rate(path: &Path) -> Option<f64> {
    let mut guess = Guess::default();
    form::guess(path, &mut guess).ok().and(guess.rate_hz)
}

impl Guess {
    /// Infers the format from the first of `paths`, and the roles from all logs with its columns.
    pub fn of(paths: &[PathBuf]) -> Result<Self> {
        let first = paths.first().ok_or_else(|| Error::config("no log was given"))?;
        let guess = match stated(first)? {
            Some(Schema { channels: Some(count), names, rate_hz, sound_bits, .. }) => {
                let (channels, is_sound) = (names[..count].to_vec(), sound_bits.is_some());
                let column = |name: &String| ColumnSummary::new(name, Role::Channel, "a channel");
                let columns = channels.iter().map(column).collect();
                Ok(Self { columns, channels, rate_hz, is_sound, ..Self::default() })
            }
            schema => Self::of_tables(paths, schema.is_none()),
        };
        guess.map_err(|error| error.in_file(first))
    }

    fn of_tables(paths: &[PathBuf], is_text: bool) -> Result<Self> {
        let mut guess = Self { is_text, ..Self::default() };
        let preamble = if is_text { form::guess(&paths[0], &mut guess)? } else { Vec::new() };
        let take = if is_text { Census::of_text } else { Census::of_sources };
        let mut census = take(paths, &guess.form)?;
        if sensors::choose(&census, &preamble, &mut guess) {
            census = take(paths, &guess.form)?;
        }
        roles::assign(&census, &mut guess);
        let Census { rows, has_header, blanks, .. } = census;
        guess.table = Some(TableFacts { rows, has_header, blanks });
        Ok(guess)
    }

    pub fn column(&self, role: Role) -> Option<&ColumnSummary> {
        self.columns.iter().find(|column| column.role == role)
    }

    pub fn name_of(&self, role: Role) -> Option<String> {
        self.column(role).map(|column| column.name.clone())
    }

    pub fn blank_lines_between_recordings(&self) -> Option<u64> {
        self.table.as_ref()?.blanks.between_recordings()
    }

    /// A request that reads the log as guessed, and skips bad rows.
    pub(super) fn request(&self) -> Request {
        Request {
            form: self.form.clone(),
            channels: self.channels.clone(),
            keys: Keys {
                recording: self.name_of(Role::Recording),
                subject: self.name_of(Role::Subject),
                label: self.name_of(Role::Label),
            },
            is_label_optional: false,
            are_groups_optional: false,
            classes: Classes::default(),
            time: self.time.clone(),
            counter: self.counter.clone(),
            clock: Clock::new(self.rate_hz, self.jitter.unwrap_or(Clock::JITTER)),
            blank_lines_between_recordings: self.blank_lines_between_recordings(),
            skips_bad_rows: true,
            missing: Vec::new(),
        }
    }
}
