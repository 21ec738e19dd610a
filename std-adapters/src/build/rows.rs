//! Every log of a recipe as one stream of rows, with what breaks it.

use sha2::{Digest, Sha256};

use super::keys::{self, CachedKey, HeldOut, Labels};
use super::logs::{Log, Logs};
use crate::log::capture::{self, Join};
use crate::log::time::{Clock, parse_clock};
use crate::log::{Line, Table, names};
use crate::recipe::{BadRows, FileFacts, Input};
use crate::{Error, Place, Result};

/// What lies between a row and the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Break {
    None,
    Gap,
    Recording,
}

pub(super) struct Row<'a> {
    pub log: &'a Log,
    /// Its place among the file's rows, from 0, counting those that are skipped.
    pub index: u64,
    pub after: Break,
    pub readings: &'a [f32],
    /// Empty if the recipe has no labels.
    pub label: &'a str,
    pub is_test: bool,
}

/// What a pass over the logs met.
pub(super) struct Tally {
    pub files: Vec<FileFacts>,
    pub rows: u64,
    pub recordings: u64,
    pub gaps: u64,
    pub skipped_rows: u64,
    pub clock: Clock,
    pub labels: Labels,
    pub warnings: Vec<String>,
}

pub(super) fn read(logs: &Logs<'_>, visit: impl FnMut(&Row<'_>) -> Result<()>) -> Result<Tally> {
    let settings = logs.settings;
    let tally = Tally {
        files: Vec::new(),
        rows: 0,
        recordings: 0,
        gaps: 0,
        skipped_rows: 0,
        clock: settings.input.clock(),
        labels: Labels::new(settings),
        warnings: Vec::new(),
    };
    let mut pass = Pass {
        input: &settings.input,
        split_by: settings.split.as_ref().and_then(|split| split.by.as_deref()),
        held_out: HeldOut::new(settings),
        units: vec![None; settings.input.channels.len()],
        stream: Stream { visit, tally, hash: Sha256::new(), after: Break::Recording },
    };
    for log in &logs.files {
        pass.read(log).map_err(|error| error.in_file(&log.path))?;
    }
    let mut tally = pass.stream.tally;
    tally.warnings.extend(pass.held_out.finish()?);
    Ok(tally)
}

struct Pass<'a, V> {
    input: &'a Input,
    split_by: Option<&'a str>,
    held_out: HeldOut,
    /// The unit that a header has given each channel so far.
    units: Vec<Option<String>>,
    stream: Stream<V>,
}

struct Stream<V> {
    visit: V,
    tally: Tally,
    hash: Sha256,
    /// What lies before the next row.
    after: Break,
}

impl<V: FnMut(&Row<'_>) -> Result<()>> Stream<V> {
    fn mark(&mut self, at_least: Break) {
        self.after = self.after.max(at_least);
    }

    fn emit(
        &mut self,
        log: &Log,
        index: u64,
        readings: &[f32],
        label: &str,
        is_test: bool,
    ) -> Result<()> {
        let after = std::mem::replace(&mut self.after, Break::None);
        self.tally.rows += 1;
        self.tally.gaps += u64::from(after == Break::Gap);
        self.tally.recordings += u64::from(after == Break::Recording);
        self.hash.update([after as u8, u8::from(is_test)]);
        self.hash.update((label.len() as u16).to_le_bytes());
        self.hash.update(label);
        self.hash.update(bytemuck::cast_slice(readings));
        (self.visit)(&Row { log, index, after, readings, label, is_test })
    }
}

/// Where a table has the columns that the recipe names.
struct Columns {
    channels: Vec<usize>,
    recording: Option<usize>,
    label: Option<usize>,
    split: Option<usize>,
    time: Option<usize>,
}

impl<V: FnMut(&Row<'_>) -> Result<()>> Pass<'_, V> {
    fn read(&mut self, log: &Log) -> Result<()> {
        let rows_before = self.stream.tally.rows;
        self.stream.mark(Break::Recording);
        match capture::is_capture(&log.path) {
            true => self.read_capture(log)?,
            false => self.read_table(log)?,
        }
        let Stream { tally, hash, .. } = &mut self.stream;
        let sha256 = hash.finalize_reset().iter().map(|byte| format!("{byte:02x}")).collect();
        tally.files.push(FileFacts {
            name: log.name.clone(),
            rows: tally.rows - rows_before,
            sha256,
        });
        Ok(())
    }

    fn bind(&mut self, table: &Table, log: &Log) -> Result<Columns> {
        let find = |name: Option<&str>, key| name.map(|name| table.require(name, key)).transpose();
        let mut channels = Vec::new();
        for (name, known_unit) in self.input.channels.iter().zip(&mut self.units) {
            let column = table.require(name, "channels")?;
            if channels.contains(&column) {
                return Err(Error::config(format!("`channels` names the column `{name}` twice")));
            }
            channels.push(column);
            if let (_, Some(unit)) = names::split_unit(&table.names()[column])
                && let Some(other) =
                    known_unit.replace(unit.to_owned()).filter(|other| other != unit)
            {
                let warning = format!(
                    "{}: `{name}` is in {unit}, but in {other} in the log before",
                    log.name
                );
                self.stream.tally.warnings.push(warning);
            }
        }
        Ok(Columns {
            channels,
            recording: find(self.input.recording.as_deref(), "recording")?,
            label: match &self.input.label {
                Some(name) if log.label.is_some() => table.find(name)?,
                name => find(name.as_deref(), "label")?,
            },
            split: find(self.split_by.filter(|_| !log.is_held_out), "by")?,
            time: find(self.input.time.as_deref(), "time")?,
        })
    }

    fn read_table(&mut self, log: &Log) -> Result<()> {
        let mut table = Table::open(&log.path, &self.input.hints())?;
        let columns = self.bind(&table, log)?;
        self.check_time_unit(&table, columns.time)?;
        self.stream.tally.warnings.extend(table.warnings());

        let mut readings = vec![0.0; columns.channels.len()];
        let [mut recording, mut label, mut split] = <[CachedKey; 3]>::default();
        let (mut is_test, mut index) = (log.is_held_out, 0);
        let (mut skipped, mut first_skipped, mut blank_line, mut ignored_blank) =
            (0, None, None, None);
        while let Some(line) = table.advance()? {
            if line == Line::Header
                || line == Line::Blank && self.input.split_at_blank_lines == Some(true)
            {
                self.stream.mark(Break::Recording);
            }
            if line != Line::Row {
                blank_line = Some(table.line());
                continue;
            }
            index += 1;
            let time = match self.parse(&table, &columns, &mut readings) {
                Ok(time) => time,
                Err(error) if self.input.bad_rows == BadRows::Skip => {
                    skipped += 1;
                    first_skipped.get_or_insert(error);
                    self.stream.mark(Break::Gap);
                    continue;
                }
                Err(error) => {
                    return Err(
                        error.or_remedy("mend it, or set `bad_rows = \"skip\"` under [input]")
                    );
                }
            };

            let in_cell = |column: usize| Place::Cell { line: table.line(), column: column + 1 };
            if columns.recording.is_some_and(|column| recording.set(table.cell(column))) {
                self.stream.mark(Break::Recording);
            }
            if let Some(column) = columns.split.filter(|&column| split.set(table.cell(column))) {
                is_test = self
                    .held_out
                    .contains(split.get())
                    .map_err(|error| error.at(in_cell(column)))?;
                self.stream.mark(Break::Recording);
            }
            let cell = columns.label.map(|column| table.cell(column)).or(log.label.as_deref());
            if cell.is_some_and(|cell| label.set(cell)) {
                let added = self.stream.tally.labels.add(label.get());
                added.map_err(|error| {
                    columns.label.map(in_cell).into_iter().fold(error, Error::at)
                })?;
            }
            if self.stream.after == Break::Recording {
                self.stream.tally.clock.restart();
            }
            if time.is_some_and(|time| self.stream.tally.clock.missed(time) > 0) {
                self.stream.mark(Break::Gap);
            }
            ignored_blank =
                ignored_blank.or(blank_line.take().filter(|_| self.stream.after == Break::None));
            self.stream.emit(log, index - 1, &readings, label.get(), is_test)?;
        }

        let Tally { warnings, skipped_rows, .. } = &mut self.stream.tally;
        *skipped_rows += skipped;
        warnings.extend(
            first_skipped.map(|first| format!("{first} (rows skipped in this log: {skipped})")),
        );
        if let (Some(line), None) = (ignored_blank, self.input.split_at_blank_lines) {
            let path = log.path.display();
            warnings.push(format!(
                "{path}: line {line} is blank, and windows run across it; set `split_at_blank_lines` \
                 under [input] to say whether such a line starts a new recording"
            ));
        }
        Ok(())
    }

    fn check_time_unit(&self, table: &Table, time: Option<usize>) -> Result<()> {
        if self.input.time_unit.is_none() && time.is_some_and(|column| table.is_numeric(column)) {
            let remedy = "set `time_unit` under [input] to \"s\", \"ms\", \"us\" or \"ns\"";
            return Err(
                Error::config("the timestamps are numbers of no stated unit").with_remedy(remedy)
            );
        }
        Ok(())
    }

    /// Checks the table's current row, fills `readings`, and returns its time.
    fn parse(
        &self,
        table: &Table,
        columns: &Columns,
        readings: &mut [f32],
    ) -> Result<Option<i128>> {
        for (reading, &column) in readings.iter_mut().zip(&columns.channels) {
            *reading = table.number(column)? as f32;
            if reading.is_infinite() {
                return Err(table.bad_cell(column, "is too large for a 32-bit float"));
            }
        }
        let time = |column| {
            let cell = table.cell(column);
            let number = self.input.time_unit.and_then(|unit| unit.parse(cell, table.decimal()));
            number
                .or_else(|| parse_clock(cell))
                .ok_or_else(|| table.bad_cell(column, "is not a time"))
        };
        let time = columns.time.map(time).transpose()?;
        table.check_width()?;
        for column in [columns.recording, columns.split, columns.label].into_iter().flatten() {
            keys::fault(table.cell(column).trim_matches('\0'))
                .map_or(Ok(()), |fault| Err(table.bad_cell(column, fault)))?;
        }
        match columns.label {
            Some(column) if self.stream.tally.labels.rules_out(table.cell(column)) => {
                Err(table.bad_cell(column, "is not in the recipe's `labels`"))
            }
            _ => Ok(time),
        }
    }

    fn read_capture(&mut self, log: &Log) -> Result<()> {
        if self.input.has_labels() {
            let remedy = "set `label_from` under [input], and name the file after its class";
            let no_label =
                || Error::config("a capture has no column of labels").with_remedy(remedy);
            self.stream.tally.labels.add(log.label.as_ref().ok_or_else(no_label)?)?;
        }
        let (input, stream) = (self.input, &mut self.stream);
        let mut clock = stream.tally.clock.clone();
        let (mut places, mut readings) = (Vec::new(), Vec::new());
        let unread = capture::read(&log.path, &mut clock, |run| {
            match run.join {
                Join::Follows { lost: 0 } => {}
                Join::Follows { .. } | Join::Missing { .. } => stream.mark(Break::Gap),
                Join::Begins => {
                    places = input
                        .channels
                        .iter()
                        .map(|name| run.device.place_of(name))
                        .collect::<Result<_>>()?;
                    stream.mark(Break::Recording);
                }
            }
            for (index, frame) in (0..).zip(run.readings.chunks(run.device.names.len())) {
                readings.clear();
                readings.extend(places.iter().map(|&place| run.device.units(place, frame[place])));
                if readings.iter().all(|reading| reading.is_finite()) {
                    let label = log.label.as_deref().unwrap_or_default();
                    stream.emit(
                        log,
                        run.first.wrapping_add(index),
                        &readings,
                        label,
                        log.is_held_out,
                    )?;
                } else if input.bad_rows == BadRows::Skip {
                    stream.tally.skipped_rows += 1;
                    stream.mark(Break::Gap);
                } else {
                    let remedy = "set `bad_rows = \"skip\"` under [input] to leave such frames out";
                    return Err(Error::data("a reading is not a finite number").with_remedy(remedy));
                }
            }
            Ok(())
        })?;
        stream.tally.clock = clock;
        stream.tally.warnings.extend(unread.warnings(&log.path));
        Ok(())
    }
}
