use std::path::PathBuf;

use super::cut::Cut;
use super::rows::Tally;
use crate::log::time::rate_warning;
use crate::recipe::Lock;
use crate::{Error, Result};

/// What a build read and wrote. Every row read is in a window or left over.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The lock, which also counts the windows of each split.
    pub lock: Lock,
    /// The windows of each class, in label order.
    pub classes: Vec<Class>,
    /// The rows read, not counting skipped ones.
    pub rows: u64,
    /// Those of them that are in no window.
    pub rows_left_over: u64,
    /// The bad rows that the recipe said to skip.
    pub rows_skipped: u64,
    /// How many recordings the rows make.
    pub recordings: u64,
    /// How many times rows are missing inside a recording.
    pub gaps: u64,
    /// The windows whose rows have more than one label. The rule `uniform` leaves them out.
    pub mixed_windows: u64,
    /// Rows a second, if the logs have timestamps.
    pub measured_rate_hz: Option<f64>,
    /// What did not stop the build, but may not be what was meant.
    pub warnings: Vec<String>,
    /// The files written.
    pub written: Vec<PathBuf>,
}

/// The windows of one class.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Class {
    /// Its label.
    pub name: String,
    /// How many train windows it has.
    pub train_windows: u64,
    /// How many test windows it has.
    pub test_windows: u64,
}

impl Report {
    pub(super) fn new(
        lock: Lock,
        tally: Tally,
        cut: &Cut,
        mut warnings: Vec<String>,
    ) -> Result<Self> {
        let measured_rate_hz = tally.clock.rate_hz();
        let wrong_rate = rate_warning(measured_rate_hz, lock.rate_hz());
        if cut.windows[0] == 0 {
            return Err(no_windows(&lock, &tally, cut, wrong_rate));
        }
        warnings.extend(wrong_rate);
        if cut.windows[1] == 0 && lock.contents.recipe.split.is_some() {
            warnings.push("the held-out rows make no window".to_owned());
        }
        let classes = lock.labels().iter().zip(&cut.classes);
        let classes: Vec<_> = classes
            .map(|(name, &[train_windows, test_windows])| Class {
                name: name.clone(),
                train_windows,
                test_windows,
            })
            .collect();
        let untrained = classes.iter().filter(|class| class.train_windows == 0);
        warnings.extend(
            untrained.map(|class| format!("the class `{}` has no train window", class.name)),
        );
        Ok(Self {
            lock,
            classes,
            rows: tally.rows,
            rows_left_over: tally.rows - cut.rows_in_windows,
            rows_skipped: tally.skipped_rows,
            recordings: tally.recordings,
            gaps: tally.gaps,
            mixed_windows: cut.mixed_windows,
            measured_rate_hz,
            warnings,
            written: Vec::new(),
        })
    }
}

fn no_windows(lock: &Lock, tally: &Tally, cut: &Cut, wrong_rate: Option<String>) -> Error {
    let Tally { rows, recordings, gaps, .. } = tally;
    let error = Error::data(format!(
        "no train window of {} rows can be cut (rows: {rows}, recordings: {recordings}, gaps: {gaps}, \
         longest unbroken run: {})",
        lock.windowing().size(),
        cut.longest_run
    ));
    error.with_remedy(match wrong_rate {
        Some(wrong_rate) if *gaps > 0 => format!("{wrong_rate}; check that and `time_unit`"),
        _ if cut.mixed_windows > 0 => {
            "every window has mixed labels; see `label` under [window]".to_owned()
        }
        _ if *gaps > 0 => {
            "lower `size`, or raise `jitter` under [input] if timestamps are uneven".to_owned()
        }
        _ => "lower `size` under [window]".to_owned(),
    })
}

/// How far a build has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The rows read in this pass.
    pub rows: u64,
    /// How many there are, which only the second pass knows.
    pub total: Option<u64>,
}

impl Progress {
    pub(super) fn new(total: Option<u64>) -> Self {
        Self { rows: 0, total }
    }

    pub(super) fn step(&mut self, report: &mut dyn FnMut(Self)) {
        self.rows += 1;
        if self.rows.is_multiple_of(4096) {
            report(*self);
        }
    }
}
