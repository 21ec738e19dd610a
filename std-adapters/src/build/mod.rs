//! From sensor logs to training windows in TFRecord files.
//!
//! The logs are parsed once, on all cores, into a temporary file of plain numbers. That is read for
//! the statistics, and then each recording is played whole to the code that firmware runs.
//! A window gets its label and its split afterwards, by where it came from.
//!
//! ```
//! # let dir = tempfile::tempdir()?;
//! # std::env::set_current_dir(&dir)?;
//! std::fs::write("log.csv", "x\n1\n2\n3\n4\n5\n")?;
//! std::fs::write("recipe.toml", r#"
//!     input = { files = ["log.csv"], channels = ["x"], rate_hz = 10 }
//!     window = { size = 2, hop = 2 }
//! "#)?;
//! let report = feedline::build::Build::open("recipe.toml")?.write("out")?;
//! assert_eq!((report.lock.train_windows(), report.rows_left_over), (2, 1));
//! # Ok::<(), feedline::Error>(())
//! ```

mod annotations;
mod augment;
mod background;
mod by_time;
mod checks;
mod coverage;
mod cut;
mod evaluation;
mod event_table;
mod folds;
mod gather;
mod given;
mod groups;
mod hashes;
mod join;
mod keys;
mod labelling;
mod lists;
mod locked_logs;
mod logs;
mod open;
mod origins;
mod output;
mod padding;
mod plot;
mod progress;
mod read;
mod report;
mod row_times;
mod signal;
mod spool;
mod survey;
mod thinning;
mod threads;
mod trial;
mod unchanged;

#[doc(hidden)]
pub use evaluation::{EventEvaluation, EventFigures, EventReport, Located};
pub use locked_logs::{LockedLogs, RecordedSequence};
pub use plot::plot;
pub use progress::BuildProgress;
pub use report::{Class, Report};
pub(crate) use trial::{RunLens, Trial};

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, thread};

use crate::log::{LogSummary, MemoryLog};
use crate::recipe::{Contents, Lock, Settings, Short, Split};
use crate::run::Firing;
use crate::signal::Design;
use crate::window::Moments;
use crate::{Error, Finding, FindingKind, Result};
use background::Background;
use cut::Cutting;
use gather::Tally;
use given::Given;
use hashes::Hashing;
use labelling::Labelling;
use logs::Logs;
use output::{Output, Prepared};
use padding::Padding;
use read::Read;
use spool::Spool;
use survey::Survey;
use thinning::Thinning;
use threads::finished;

const MAX_SHARDS: usize = 256;

/// A recipe that is ready to be built.
pub struct Build<'a> {
    path: PathBuf,
    settings: Settings,
    given: Arc<Given>,
    shards: Option<usize>,
    on_progress: Box<dyn FnMut(BuildProgress) + 'a>,
}

impl<'a> Build<'a> {
    /// Reads and checks the recipe at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let settings = Settings::open(&path)?;
        Ok(Self::new(path, settings))
    }

    /// Checks the recipe in `text`, whose paths start from the current folder.
    pub fn from_toml(text: &str) -> Result<Self> {
        let path = PathBuf::from("recipe");
        let settings = Settings::parse(text, Path::new("")).map_err(|it| it.in_file(&path))?;
        Ok(Self::new(path, settings))
    }

    fn new(path: PathBuf, settings: Settings) -> Self {
        Self { path, settings, given: Arc::default(), shards: None, on_progress: Box::new(drop) }
    }

    /// Gives it a log from memory. Such logs take the place of files: `name` serves as a path, and
    /// the recipe needs no `files`. The build keeps a copy of the columns that the recipe names.
    ///
    /// ```
    /// use feedline::build::Build;
    /// use feedline::log::MemoryLog;
    /// use feedline::tensor::Dense;
    ///
    /// # let dir = tempfile::tempdir()?;
    /// # std::env::set_current_dir(&dir)?;
    /// let walk = MemoryLog::new().column("x", Dense::vector(&[0.5, 1.5, 0.0, 2.0]))?;
    /// let recipe = "input = { channels = ['x'] }\nwindow = { size = 2, hop = 2 }";
    /// let report = Build::from_toml(recipe)?.log("walk", walk).write("out")?;
    /// assert_eq!(report.lock.train_windows(), 2);
    /// # Ok::<(), feedline::Error>(())
    /// ```
    #[must_use]
    pub fn log(mut self, name: &str, log: MemoryLog) -> Self {
        Arc::make_mut(&mut self.given).add(name, log.0);
        self
    }

    /// Distributes each split's windows round-robin over `count` files, from 1 to 256.
    #[must_use]
    pub fn shards(self, count: usize) -> Self {
        Self { shards: Some(count), ..self }
    }

    /// Accepts findings of these `kinds`, as `allow` in the recipe does.
    #[must_use]
    pub fn allowing(mut self, kinds: impl IntoIterator<Item = FindingKind>) -> Self {
        self.settings.allow.extend(kinds.into_iter().map(|kind| kind.name().to_owned()));
        self
    }

    /// Calls `report` every few thousand rows.
    #[must_use]
    pub fn on_progress(self, report: impl FnMut(BuildProgress) + 'a) -> Self {
        Self { on_progress: Box::new(report), ..self }
    }

    /// Writes the windows, `recipe.lock` and `load.py` into `folder`.
    ///
    /// No file appears until all are complete, so a failure leaves earlier output as it was.
    pub fn write(mut self, folder: impl AsRef<Path>) -> Result<Report> {
        self.run(folder.as_ref()).map_err(|error| error.in_file(&self.path))
    }

    /// Writes a whole build for each value of `column`, with that value as its test split, into
    /// `folder/VALUE`. The logs are read once.
    ///
    /// Returns each value with its report. No fold appears until all are complete.
    pub fn write_folds(
        mut self,
        column: &str,
        folder: impl AsRef<Path>,
    ) -> Result<Vec<(String, Report)>> {
        folds::write(&mut self, column, folder.as_ref()).map_err(|error| error.in_file(&self.path))
    }

    /// Reads the logs as a build would, and says what they hold. It writes only a temporary file.
    pub fn summary(mut self) -> Result<LogSummary> {
        let logs = find_logs(&self.settings, &self.path, &self.given, self.shards);
        let summary =
            logs.and_then(|logs| trial::summary(&logs, &self.path, &mut self.on_progress));
        summary.map_err(|error| error.in_file(&self.path))
    }

    fn run(&mut self, folder: &Path) -> Result<Report> {
        let logs = find_logs(&self.settings, &self.path, &self.given, self.shards)?;
        let mut output = Output::create(folder, &logs, self.shards)?;
        let read = Read::all(&logs, folder, &mut self.on_progress)?;
        let mut report = draft(&read, &logs, &mut output, &mut self.on_progress)?;
        // Deleting a large spool takes a while, and publishing mostly waits for the disk.
        thread::scope(|scope| {
            scope.spawn(|| drop(read));
            Prepared::publish(vec![output.prepare(&mut report)?])
        })?;
        Ok(report)
    }
}

/// The logs of the recipe at `path`.
fn find_logs<'a>(
    settings: &'a Settings,
    path: &Path,
    given: &Arc<Given>,
    shards: Option<usize>,
) -> Result<Logs<'a>> {
    if shards.is_some_and(|count| !(1..=MAX_SHARDS).contains(&count)) {
        return Err(Error::config(format!("there can be 1 to {MAX_SHARDS} shards")));
    }
    annotations::find_logs(settings, path.parent().unwrap_or(Path::new("")), given)
}

/// Writes the windows to `output`'s temporary files, and computes the lock and the report.
fn draft(
    read: &Read,
    logs: &Logs<'_>,
    output: &mut Output,
    on_progress: &mut dyn FnMut(BuildProgress),
) -> Result<Report> {
    let (settings, tally) = (logs.settings, &read.tally);
    let (rows, findings) = split_rows(&read.rows, logs, tally)?;
    let mut findings = Finding::judge([&tally.findings[..], &findings].concat(), &settings.allow)?;

    let thinning = Thinning::new(settings, &tally.labels)?;
    let background = Background::read(logs, &rows, on_progress)?;
    let background = background.as_ref();
    findings.extend(background.iter().flat_map(|noise| noise.read.tally.findings.clone()));
    let draft_design = settings.draft_design()?;
    let mut to_cut =
        frames_to_cut(&rows, settings, tally, background, draft_design.as_ref(), on_progress)?;
    let mut signal = None;
    if !settings.signal.is_empty() {
        let (facts, rows, losses) = signal::fit(&to_cut, logs, tally, on_progress)?;
        (signal, to_cut) = (Some(facts), rows);
        findings.extend(losses);
    }
    let design = signal.as_ref().map(|signal| &signal.design);
    let (labels, classes) = tally.labels.in_order();
    let events = settings.event_plan(design, &labels)?;
    let firing = Firing::new(events.as_ref(), settings.rows(design).counts_per_unit);
    let labelling =
        Labelling::new(settings, tally, thinning, design, firing.clone(), || Ok(to_cut.clone()))?;

    // The statistics use one core, cutting waits for the disk, and syncing uses none. So hashing
    // and the leak check run meanwhile.
    let hashing = Hashing::new(&rows, logs, tally);
    let (hashed, leaks, windows) = thread::scope(|scope| {
        let hasher = scope.spawn(|| hashing.work());
        let survey = Survey::take(&to_cut, settings, design, &mut findings, on_progress);
        let noise = background.map(|noise| noise.read.as_written(&noise.files));
        let leaks = scope.spawn(|| read.leaks(&rows, logs, noise));
        let windows = survey.and_then(|survey| {
            let columns = &survey.channels;
            let cutting = Cutting { logs, design, columns, classes: &classes, firing, labelling };
            let cut =
                cutting.run(&to_cut, |split, record| output.write(split, record), on_progress)?;
            Ok((cut, survey))
        });
        let helper = scope.spawn(|| hashing.work());
        let windows = windows.and_then(|windows| output.finish_windows().map(|()| windows));
        ([hasher, helper].map(finished), finished(leaks), windows)
    });
    let (mut cut, Survey { mut channels, train_rows }) = windows?;
    findings.extend(leaks?);
    findings.extend(checks::of_windows(logs, tally, &cut, design)?);
    let warnings = Finding::judge(findings, &settings.allow)?;

    channels.iter_mut().zip(&cut.histograms).for_each(|(facts, all)| facts.tails = all.tails());
    let [first, second] = hashed;
    let files: BTreeMap<_, _> = first?.into_iter().chain(second?).collect();
    let contents = Contents {
        labels,
        train_rows,
        train_windows: cut.windows(Split::Train),
        validation_windows: settings.has(Split::Validation).then(|| cut.windows(Split::Validation)),
        test_windows: cut.windows(Split::Test),
        recipe: settings.clone(),
        files: files.into_values().collect(),
        background: background.map(|noise| noise.facts.clone()).unwrap_or_default(),
        keeps_logs: !logs.given.is_empty(),
        channels,
        profiles: std::mem::take(&mut cut.profiles),
        still_frames: tally.channels.still_rows().take(settings.input.channels.len()).collect(),
        signal,
        events,
        alignment: tally.alignment.clone(),
    };
    Ok(Report::new(Lock::new(contents, output.shards)?, tally, &cut, warnings))
}

/// Assigns each row to its split, by subject and then by time.
fn split_rows(rows: &Spool, logs: &Logs<'_>, tally: &Tally) -> Result<(Spool, Vec<Finding>)> {
    let (splits, findings) = tally.subjects.splits(logs.settings, &logs.files);
    let rows = rows.with_subject_splits(splits);
    match logs.settings.split.as_ref().and_then(|split| split.by_time.as_ref()) {
        Some(shares) => Ok((by_time::split(&rows, shares)?, findings)),
        None => Ok((rows, findings)),
    }
}

/// The logs' rows, with augmented copies, padding and background added.
fn frames_to_cut(
    rows: &Spool,
    settings: &Settings,
    tally: &Tally,
    background: Option<&Background>,
    design: Option<&Design>,
    on_progress: &mut dyn FnMut(BuildProgress),
) -> Result<Spool> {
    let (pads, channels) =
        (settings.window.short == Some(Short::Pad), settings.input.channels.len());
    // Sound is padded with silence, which spares it a pass.
    let moments = match settings.augment.is_some() || pads && !tally.is_sound() {
        true => survey::moments(rows, channels, on_progress)?,
        false => vec![Moments::default(); channels],
    };
    let (mut frames, span) = (rows.clone(), settings.span(design));
    if let Some(augment) = &settings.augment {
        frames = augment::run(rows, settings, augment, &tally.labels, span, &moments, on_progress)?;
    }
    if pads {
        frames = Padding::new(&moments).fill_up(&frames, settings, design)?;
    }
    match background {
        Some(background) => background.mix(&frames, rows.recording_lens.len(), on_progress),
        None => Ok(frames),
    }
}

impl fmt::Debug for Build<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Build")
            .field("path", &self.path)
            .field("shards", &self.shards)
            .finish_non_exhaustive()
    }
}
