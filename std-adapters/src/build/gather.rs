//! The only pass over the logs: checks and counts every row, and writes it to the spool.

use std::path::Path;
use std::sync::Arc;

use super::BuildProgress;
use super::checks::ChannelChecks;
use super::keys::{HeldOut, Labels, Numbered};
use super::logs::{Log, Logs};
use super::open::Opener;
use super::spool::{Spool, SpoolWriter, Stretch};
use crate::log::time::Clock;
use crate::log::{Account, Break, Decimal, Key, Rows, Run};
use crate::recipe::Split;
use crate::{Error, Result};

/// The counts, labels, subjects and warnings collected while reading the logs.
pub(super) struct Tally {
    pub rows: u64,
    pub recordings: u64,
    pub gaps: u64,
    pub skipped_rows: u64,
    pub other_rows: u64,
    pub unlabelled_rows: u64,
    pub clock: Clock,
    /// The rates of the first log's streams, if it is resampled.
    pub resampled_from_hz: Vec<f64>,
    pub labels: Labels,
    pub subjects: Numbered,
    /// For each log, whether it is audio.
    pub is_audio: Vec<bool>,
    pub warnings: Vec<String>,
}

/// The subject number of rows that have none: their whole log is held out, or there is no `by`.
const NO_SUBJECT: u32 = u32::MAX;

/// Reads every log into a spool, whose temporary file is created in `folder`.
pub(super) fn run(
    logs: &Logs<'_>,
    folder: &Path,
    on_progress: &mut dyn FnMut(BuildProgress),
) -> Result<(Spool, Tally)> {
    let mut spool = SpoolWriter::new(folder)?;
    let tally = read(logs, on_progress, &mut |stretch| spool.write(stretch))?;
    Ok((spool.finish()?, tally))
}

/// Reads every log in order, and calls `visit` with each stretch of rows.
pub(super) fn read(
    logs: &Logs<'_>,
    on_progress: &mut dyn FnMut(BuildProgress),
    visit: &mut dyn FnMut(&Stretch<'_>) -> Result<()>,
) -> Result<Tally> {
    let opener = Arc::new(Opener::new(logs)?);
    let opened = opener.open_all(&logs.files)?;
    let bytes = logs.files.iter().map(|log| log.bytes).sum();
    let (mut pass, mut progress) = (Pass::new(logs)?, BuildProgress::reading(bytes));
    for (index, (log, rows)) in logs.files.iter().zip(opened).enumerate() {
        let bytes_before = progress.bytes_read;
        let read = rows.and_then(|mut rows| {
            pass.begin_log(index, rows.is_audio())?;
            while rows.advance()? {
                let run = rows.current();
                pass.take(index, &run, visit)?;
                progress.bytes_read = bytes_before + (rows.share_read() * log.bytes as f64) as u64;
                progress.advance(run.rows, on_progress);
            }
            pass.end_log(index, rows.as_mut());
            Ok(())
        });
        read.map_err(|error| error.in_file(&log.path))?;
        progress.bytes_read = bytes_before + log.bytes;
    }
    let mut tally = pass.finish();
    tally
        .warnings
        .extend(opener.annotations.as_ref().map_or(Ok(Vec::new()), |all| all.check(&logs.files))?);
    Ok(tally)
}

struct Pass<'a> {
    logs: &'a Logs<'a>,
    tally: Tally,
    held_out: HeldOut,
    checks: ChannelChecks,
    /// The unit that a header has given each channel so far.
    units: Vec<Option<String>>,
    /// How many logs have timestamps, and a warning for each whose rate differs from the recipe's.
    timed_logs: usize,
    wrong_rates: Vec<String>,
    /// For each target, its value if the current log's path gives it.
    path_targets: Vec<Option<f32>>,
    /// The first blank line of the current log that windows run across.
    ignored_blank: Option<u64>,
    readings: Vec<f32>,
    targets: Vec<f32>,
}

impl<'a> Pass<'a> {
    fn new(logs: &'a Logs<'a>) -> Result<Self> {
        let (settings, channels) = (logs.settings, logs.settings.input.channels.len());
        let tally = Tally {
            rows: 0,
            recordings: 0,
            gaps: 0,
            skipped_rows: 0,
            other_rows: 0,
            unlabelled_rows: 0,
            clock: settings.input.clock(),
            resampled_from_hz: Vec::new(),
            labels: Labels::new(settings)?,
            subjects: Numbered::default(),
            is_audio: Vec::new(),
            warnings: logs.warnings.clone(),
        };
        Ok(Self {
            logs,
            tally,
            held_out: HeldOut::new(settings),
            checks: ChannelChecks::new(channels),
            units: vec![None; channels],
            timed_logs: 0,
            wrong_rates: Vec::new(),
            path_targets: Vec::new(),
            ignored_blank: None,
            readings: Vec::new(),
            targets: Vec::new(),
        })
    }

    fn begin_log(&mut self, index: usize, is_audio: bool) -> Result<()> {
        self.tally.is_audio.push(is_audio);
        let target = |name: &String| {
            let Some(text) = self.logs.files[index].fields.get(name) else { return Ok(None) };
            let number = Decimal::Point.parse(text).map(|number| number as f32);
            let cause =
                || Error::data(format!("`{text}`, the `{name}` in this path, is not a number"));
            number.filter(|number| number.is_finite()).map(Some).ok_or_else(cause)
        };
        let targets = self.logs.settings.input.targets().iter().map(target);
        self.path_targets = targets.collect::<Result<_>>()?;
        Ok(())
    }

    fn take(
        &mut self,
        index: usize,
        run: &Run<'_>,
        visit: &mut dyn FnMut(&Stretch<'_>) -> Result<()>,
    ) -> Result<()> {
        let log = &self.logs.files[index];
        self.tally.rows += run.rows as u64;
        self.tally.gaps += u64::from(run.after == Break::Gap);
        self.tally.recordings += u64::from(run.after == Break::Recording);
        self.ignored_blank =
            self.ignored_blank.or(run.blank_line.filter(|_| run.after == Break::None));
        let (subject, label) = (self.subject(log, run)?, self.label(log, run)?);
        let readings = match self.path_targets.is_empty() {
            true => run.readings,
            false => {
                self.set_targets_apart(run);
                &self.readings
            }
        };
        if !self.tally.is_audio[index] {
            self.checks.add(index, &Run { readings, ..*run });
        }
        visit(&Stretch {
            after: run.after,
            log: index as u32,
            first: run.first,
            rows: run.rows,
            label,
            subject,
            split: log.split,
            is_copy: false,
            is_padding: false,
            readings,
            targets: &self.targets,
        })
    }

    fn label(&mut self, log: &Log, run: &Run<'_>) -> Result<u32> {
        match run.keys.label.as_ref().map(|key| &key.value).or(log.label.as_ref()) {
            Some(label) => self.tally.labels.number(label).map_err(locate(run, &run.keys.label)),
            None if self.logs.settings.has_labels() => {
                let error = Error::config("this kind of log has no column of labels");
                Err(error.with_remedy(
                    "name the file after its class, and set `label_from` or `path_pattern` under [input]",
                ))
            }
            None => Ok(0),
        }
    }

    fn subject(&mut self, log: &Log, run: &Run<'_>) -> Result<u32> {
        let by = self.logs.settings.split.as_ref().and_then(|split| split.by.as_ref());
        let in_path = by.and_then(|by| log.fields.get(by)).filter(|_| log.split == Split::Train);
        let Some(subject) = run.keys.subject.as_ref().map(|key| &key.value).or(in_path) else {
            return Ok(NO_SUBJECT);
        };
        let check = || self.held_out.split_of(subject).map(drop);
        self.tally.subjects.number(subject, check).map_err(locate(run, &run.keys.subject))
    }

    /// Splits the frames of `run` into `self.readings` and `self.targets`, adding the targets that
    /// come from the path.
    fn set_targets_apart(&mut self, run: &Run<'_>) {
        self.readings.clear();
        self.targets.clear();
        for frame in run.frames() {
            let (readings, targets) = frame.split_at(self.units.len());
            let mut columns = targets.iter().copied();
            self.readings.extend(readings);
            self.targets.extend(
                self.path_targets.iter().flat_map(|fixed| fixed.or_else(|| columns.next())),
            );
        }
    }

    fn end_log(&mut self, index: usize, rows: &mut dyn Rows) {
        let Account {
            skipped_rows,
            other_rows,
            unlabelled_rows,
            units,
            clock,
            resampled_from_hz,
            warnings,
        } = rows.account();
        let (log, input, tally) =
            (&self.logs.files[index], &self.logs.settings.input, &mut self.tally);
        let path = log.path.display();
        if index == 0 {
            tally.resampled_from_hz = resampled_from_hz;
        }
        tally.skipped_rows += skipped_rows;
        tally.other_rows += other_rows;
        tally.unlabelled_rows += unlabelled_rows;
        for ((name, known), unit) in input.channels.iter().zip(&mut self.units).zip(units) {
            if let Some(unit) = unit
                && let Some(other) = known.replace(unit.clone()).filter(|other| *other != unit)
            {
                let warning = format!("`{name}` is in {unit}, but in {other} in the log before");
                tally.warnings.push(format!("{}: {warning}", log.name));
            }
        }
        tally.warnings.extend(warnings);
        if let (Some(line), None) = (self.ignored_blank.take(), input.split_at_blank_lines) {
            tally.warnings.push(format!(
                "{path}: line {line} is blank, and windows run across it; set `split_at_blank_lines` \
                 under [input] to say whether such a line starts a new recording"
            ));
        }
        if let Some(clock) = clock.filter(|clock| clock.rate_hz().is_some()) {
            tally.clock.merge(&clock);
            self.timed_logs += 1;
            self.wrong_rates
                .extend(clock.rate_warning().map(|warning| format!("{path}: {warning}")));
        }
    }

    fn finish(mut self) -> Tally {
        // If every log has the wrong rate, the recipe is at fault, and the report warns once
        // instead.
        if self.wrong_rates.len() < self.timed_logs || self.tally.clock.rate_warning().is_none() {
            self.tally.warnings.extend(self.wrong_rates);
        }
        self.tally.warnings.extend(self.checks.warnings(self.logs));
        self.tally
    }
}

/// For `map_err`: adds the position of the cell that `key` was read from, if there is one.
fn locate(run: &Run<'_>, key: &Option<Key>) -> impl FnOnce(Error) -> Error {
    let place = key.as_ref().and_then(|key| run.place_of(key));
    move |error| place.into_iter().fold(error, Error::at)
}
