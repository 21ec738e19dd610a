//! The only pass over the logs: checks and counts every row, and writes it to the spool.

use std::path::Path;
use std::sync::Arc;

use super::BuildProgress;
use super::checks::{BlankLines, ChannelChecks, Units};
use super::event_table::{EventFinder, EventTable};
use super::keys::{Labels, Subjects};
use super::logs::{Log, Logs};
use super::open::Opener;
use super::row_times::Stopwatch;
use super::spool::{Spool, SpoolWriter, Stretch, UNLABELLED};
use crate::log::{Account, Break, Clock, Decimal, Key, Rows, Run};
use crate::recipe::{AlignmentFacts, Split};
use crate::{Error, Finding, FindingKind, Place, Result};

/// The counts, labels, subjects and findings collected while reading the logs.
pub(super) struct Tally {
    /// Without the unlabelled ones.
    pub rows: u64,
    pub recordings: u64,
    pub gaps: u64,
    pub skipped_rows: u64,
    pub other_rows: u64,
    pub unlabelled_rows: u64,
    pub clock: Clock,
    /// The rates of the first log's streams, if it is resampled.
    pub resampled_from_hz: Vec<f64>,
    pub alignment: Option<AlignmentFacts>,
    pub labels: Labels,
    pub subjects: Subjects,
    pub events: Arc<EventTable>,
    /// For each log that is sound, how many bits its samples have.
    pub sound_bits: Vec<Option<u16>>,
    pub channels: ChannelChecks,
    pub findings: Vec<Finding>,
}

impl Tally {
    pub fn is_sound(&self) -> bool {
        self.sound_bits.iter().all(Option::is_some)
    }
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
    let (mut pass, mut progress) = (Pass::new(logs, &opener)?, BuildProgress::reading(bytes));
    for (index, (log, rows)) in logs.files.iter().zip(opened).enumerate() {
        let bytes_before = progress.bytes_read;
        let read = rows.and_then(|mut rows| {
            pass.begin_log(index, rows.sound_bits())?;
            while rows.advance()? {
                let run = rows.current();
                pass.take(index, &run, rows.within(), visit)?;
                progress.bytes_read = bytes_before + (rows.share_read() * log.bytes as f64) as u64;
                progress.advance(run.rows, on_progress);
            }
            pass.end_log(index, rows.as_mut());
            Ok(())
        });
        read.map_err(|error| error.in_file(&log.path))?;
        progress.bytes_read = bytes_before + log.bytes;
    }
    let mut tally = Tally { events: Arc::new(pass.events.finish()), ..pass.tally };
    tally.findings.extend(tally.channels.rising(&logs.settings.input.channels));
    tally.findings.extend(tally.labels.unused().filter(|_| !logs.are_as_written));
    Ok(tally)
}

struct Pass<'a> {
    logs: &'a Logs<'a>,
    tally: Tally,
    events: EventFinder,
    stopwatch: Stopwatch,
    units: Units,
    blank_lines: BlankLines,
    /// How many rows had been read before the current log, and how many unlabelled ones.
    rows_before: [u64; 2],
    /// For each target, its value if the current log's path gives it.
    path_targets: Vec<Option<f32>>,
    readings: Vec<f32>,
    targets: Vec<f32>,
}

impl<'a> Pass<'a> {
    fn new(logs: &'a Logs<'a>, opener: &Opener) -> Result<Self> {
        let of_tables = opener.annotations.iter().flat_map(|tables| &tables.findings);
        let tally = Tally {
            rows: 0,
            recordings: 0,
            gaps: 0,
            skipped_rows: 0,
            other_rows: 0,
            unlabelled_rows: 0,
            clock: logs.settings.input.clock(),
            resampled_from_hz: Vec::new(),
            alignment: opener.alignment(),
            labels: Labels::new(logs.settings)?,
            subjects: Subjects::default(),
            events: Arc::default(),
            sound_bits: Vec::new(),
            channels: ChannelChecks::new(&opener.columns),
            findings: logs.findings.iter().chain(of_tables).cloned().collect(),
        };
        Ok(Self {
            logs,
            events: EventFinder::new(logs.settings, &tally.labels)?,
            stopwatch: Stopwatch::new(None),
            tally,
            units: Units::new(&opener.columns),
            blank_lines: BlankLines::default(),
            rows_before: [0; 2],
            path_targets: Vec::new(),
            readings: Vec::new(),
            targets: Vec::new(),
        })
    }

    fn begin_log(&mut self, index: usize, sound_bits: Option<u16>) -> Result<()> {
        self.tally.sound_bits.push(sound_bits);
        self.stopwatch = Stopwatch::new(self.logs.settings.input.rate_hz);
        self.rows_before = [self.tally.rows, self.tally.unlabelled_rows];
        let target = |name: &String| {
            let Some(text) = self.logs.files[index].fields.get(name) else { return Ok(None) };
            let number = Decimal::Point.parse(text).map(|number| number as f32);
            let cause =
                || Error::data(format!("`{text}`, the `{name}` of this log, is not a number"));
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
        within: &[(usize, String)],
        visit: &mut dyn FnMut(&Stretch<'_>) -> Result<()>,
    ) -> Result<()> {
        let log = &self.logs.files[index];
        self.tally.gaps += u64::from(run.after == Break::Gap);
        self.tally.recordings += u64::from(run.after == Break::Recording);
        self.blank_lines.add(run);
        let (subject, label) = (self.subject(index, run)?, self.label(log, run)?);
        match label {
            UNLABELLED => self.tally.unlabelled_rows += run.rows as u64,
            _ => self.tally.rows += run.rows as u64,
        }
        if label != UNLABELLED && self.tally.sound_bits[index].is_none() {
            self.tally.channels.add(index, run);
        }
        let events = self.events.add(index as u32, run, label, within, &mut self.tally.labels)?;
        let times = self.stopwatch.time(run);
        let readings = match self.path_targets.is_empty() {
            true => run.readings,
            false => {
                self.set_targets_apart(run);
                &self.readings
            }
        };
        visit(&Stretch {
            after: run.after,
            log: index as u32,
            first: run.first,
            rows: run.rows,
            label,
            subject,
            split: log.split,
            events,
            times,
            is_copy: false,
            is_padding: false,
            readings,
            targets: &self.targets,
        })
    }

    fn label(&mut self, log: &Log, run: &Run<'_>) -> Result<u32> {
        match run.keys.label.as_ref().map(|key| &key.value).or(log.label.as_ref()) {
            Some(label) => {
                let locate =
                    |error| place_of(run, &run.keys.label).into_iter().fold(error, Error::at);
                self.tally.labels.number(label).map_err(locate)
            }
            None if self.logs.settings.annotations.is_some() => Ok(UNLABELLED),
            None if self.logs.settings.has_labels() => {
                let error = Error::config("this kind of log has no column of labels");
                Err(error.with_remedy(
                    "name the file after its class, and set `label_from` or `path_pattern` under [input]",
                ))
            }
            None => Ok(0),
        }
    }

    fn subject(&mut self, index: usize, run: &Run<'_>) -> Result<u32> {
        let log = &self.logs.files[index];
        let by = self.logs.settings.split.as_ref().and_then(|split| split.by.as_ref());
        let in_path = by.and_then(|by| log.fields.get(by)).filter(|_| log.split == Split::Train);
        let Some(subject) = run.keys.subject.as_ref().map(|key| &key.value).or(in_path) else {
            return Ok(NO_SUBJECT);
        };
        self.tally.subjects.number(subject, index, place_of(run, &run.keys.subject))
    }

    /// Splits the frames of `run` into `self.readings` and `self.targets`, adding the targets that
    /// come from the path.
    fn set_targets_apart(&mut self, run: &Run<'_>) {
        self.readings.clear();
        self.targets.clear();
        for frame in run.frames() {
            let (readings, targets) = frame.split_at(self.logs.settings.input.channels.len());
            let mut columns = targets.iter().copied();
            self.readings.extend(readings);
            self.targets.extend(
                self.path_targets.iter().flat_map(|fixed| fixed.or_else(|| columns.next())),
            );
        }
    }

    fn end_log(&mut self, index: usize, rows: &mut dyn Rows) {
        let Account { skipped_rows, other_rows, units, clock, resampled_from_hz, erased, findings } =
            rows.account();
        let (log, tally) = (&self.logs.files[index], &mut self.tally);
        if index == 0 {
            tally.resampled_from_hz = resampled_from_hz;
        }
        tally.skipped_rows += skipped_rows;
        tally.other_rows += other_rows;
        tally.channels.note_erased(&erased);
        clock.inspect(|clock| tally.clock.merge(clock));

        let empty = (tally.rows == self.rows_before[0]).then(|| {
            FindingKind::EmptyLog.found(match tally.unlabelled_rows > self.rows_before[1] {
                true => "none of its rows lies in an interval",
                false if other_rows > 0 => "no row has the values that `where` asks for",
                false => "no row could be read",
            })
        });
        let is_settled = self.logs.settings.input.split_at_blank_lines.is_some();
        let blank_lines = std::mem::take(&mut self.blank_lines).finding().filter(|_| !is_settled);
        let own = self.units.add(&log.name, units).into_iter().chain(blank_lines).chain(empty);
        tally.findings.extend(findings.into_iter().chain(own).map(|one| one.in_file(&log.path)));
    }
}

/// The cell that `key` was read from, if there is one.
fn place_of(run: &Run<'_>, key: &Option<Key>) -> Option<Place> {
    run.place_of(key.as_ref()?)
}
