//! From sensor logs to training windows in TFRecord files.
//!
//! The logs are parsed once, on all cores, into a temporary file of plain numbers. That is read for
//! the statistics, and then through the core's [`Feed`](crate::feed::Feed), the code that firmware runs.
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
mod checks;
mod cut;
mod folds;
mod gather;
mod hashes;
mod join;
mod keys;
mod locked_logs;
mod logs;
mod lowpass;
mod open;
mod origins;
mod output;
mod plot;
mod progress;
mod recordings;
mod report;
mod signal;
mod spool;
mod survey;
mod trial;

pub use locked_logs::{LockedLogs, RecordedSequence};
pub use plot::plot;
pub use progress::BuildProgress;
pub use report::{Class, Report};
pub(crate) use trial::Trial;

/// Another name for [`BuildProgress`].
#[doc(no_inline)]
pub use progress::BuildProgress as Progress;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, panic, thread};

use crate::log::LogSummary;
use crate::recipe::{Contents, Lock, Settings, Short, Split};
use crate::signal::Design;
use crate::{Error, Result};
use gather::Tally;
use hashes::Hashing;
use keys::HeldOut;
use logs::Logs;
use output::Output;
use spool::Spool;
use survey::Survey;

const MAX_SHARDS: usize = 256;

/// A recipe that is ready to be built.
pub struct Build<'a> {
    path: PathBuf,
    settings: Settings,
    shards: Option<usize>,
    on_progress: Box<dyn FnMut(BuildProgress) + 'a>,
}

impl<'a> Build<'a> {
    /// Reads and checks the recipe at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let settings = Settings::open(&path)?;
        Ok(Self { path, settings, shards: None, on_progress: Box::new(drop) })
    }

    /// Distributes each split's windows round-robin over `count` files, from 1 to 256.
    #[must_use]
    pub fn shards(self, count: usize) -> Self {
        Self { shards: Some(count), ..self }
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

    /// Reads the logs as a build would, and says what they hold. Nothing is written.
    pub fn summary(mut self) -> Result<LogSummary> {
        let logs = find_logs(&self.settings, &self.path, self.shards);
        let summary =
            logs.and_then(|logs| trial::summary(&logs, &self.path, &mut self.on_progress));
        summary.map_err(|error| error.in_file(&self.path))
    }

    fn run(&mut self, folder: &Path) -> Result<Report> {
        let logs = find_logs(&self.settings, &self.path, self.shards)?;
        let mut output = Output::create(folder, &logs, self.shards)?;
        let (spool, tally) = gather::run(&logs, folder, &mut self.on_progress)?;
        let report = draft(&spool, &logs, &tally, &mut output, &mut self.on_progress)?;
        // Deleting a large spool takes a while, and publishing mostly waits for the disk.
        thread::scope(|scope| {
            scope.spawn(|| drop(spool));
            publish(output, report)
        })
    }
}

/// The logs of the recipe at `path`.
fn find_logs<'a>(settings: &'a Settings, path: &Path, shards: Option<usize>) -> Result<Logs<'a>> {
    if shards.is_some_and(|count| !(1..=MAX_SHARDS).contains(&count)) {
        return Err(Error::config(format!("there can be 1 to {MAX_SHARDS} shards")));
    }
    Logs::find(settings, path.parent().unwrap_or(Path::new("")))
}

/// Writes the windows to `output`'s temporary files, and computes the lock and the report.
fn draft(
    rows: &Spool,
    logs: &Logs<'_>,
    tally: &Tally,
    output: &mut Output,
    on_progress: &mut dyn FnMut(BuildProgress),
) -> Result<Report> {
    let (settings, mut warnings) = (logs.settings, tally.warnings.clone());
    let rows = split_rows(rows, settings, tally, &mut warnings)?;

    let signal = signal::design(&rows, settings, tally)?;
    let design = signal.as_ref().map(|signal| &signal.design);
    let (labels, classes) = tally.labels.sorted();
    let to_cut = model_rows(&rows, settings, design, &mut warnings)?;
    // Cutting uses one core and syncing none, so hashing and the leak check run alongside them.
    let hashing = Hashing::new(&rows, logs, tally);
    let (hashed, leaks, windows) = thread::scope(|scope| {
        let hasher = scope.spawn(|| hashing.work());
        let leaks = scope.spawn(|| checks::find_leaks(&rows, logs, tally));
        let windows =
            Survey::take(&to_cut, settings, design, &mut warnings).and_then(|mut survey| {
                let cut =
                    cut::run(&to_cut, logs, design, &classes, &mut survey, output, on_progress)?;
                Ok((cut, survey))
            });
        // The core that was cutting is free now.
        let helper = scope.spawn(|| hashing.work());
        let windows = windows.and_then(|windows| output.finish_windows().map(|()| windows));
        ([hasher, helper].map(finished), finished(leaks), windows)
    });
    let (cut, Survey { channels, train_rows }) = windows?;
    warnings.extend(leaks?);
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
        channels,
        profiles: cut.profiles(),
        signal,
    };
    Report::new(Lock::new(contents, output.shards)?, logs, tally, &cut, warnings)
}

/// Assigns each row to its split, by subject and then by time.
fn split_rows(
    rows: &Spool,
    settings: &Settings,
    tally: &Tally,
    warnings: &mut Vec<String>,
) -> Result<Spool> {
    let held_out = HeldOut::new(settings);
    warnings.extend(held_out.check(&tally.subjects)?);
    let splits = tally.subjects.names.iter().map(|subject| held_out.split_of(subject));
    let rows = rows.with_subject_splits(splits.collect::<Result<_>>()?);
    match settings.split.as_ref().and_then(|split| split.by_time.as_ref()) {
        Some(shares) => recordings::split_by_time(&rows, shares),
        None => Ok(rows),
    }
}

/// The rows that windows are cut from: the frames, after any signal steps.
fn model_rows(
    rows: &Spool,
    settings: &Settings,
    design: Option<&Design>,
    warnings: &mut Vec<String>,
) -> Result<Spool> {
    let frames = frames_to_cut(rows, settings, design)?;
    match design {
        Some(design) => signal::run(&frames, design, warnings),
        None => Ok(frames),
    }
}

/// The logs' rows, with augmented copies and padding added.
fn frames_to_cut(rows: &Spool, settings: &Settings, design: Option<&Design>) -> Result<Spool> {
    let span = settings.span(design);
    let mut rows = rows.clone();
    if let Some(augment) = &settings.augment {
        rows = augment::run(&rows, settings, augment, span)?;
    }
    if settings.window.short == Some(Short::Pad) {
        rows = recordings::pad(&rows, span)?;
    }
    Ok(rows)
}

fn finished<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}

fn publish(output: Output, report: Report) -> Result<Report> {
    Ok(Report { written: output.publish(&report)?, ..report })
}

impl fmt::Debug for Build<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Build")
            .field("path", &self.path)
            .field("shards", &self.shards)
            .finish_non_exhaustive()
    }
}
