use std::path::PathBuf;

use super::cut::Cut;
use super::gather::Tally;
use crate::Finding;
use crate::recipe::{LabelRule, Lock};

/// What a build read and wrote. Every row read is in a window or left over.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The lock, which also counts the windows of each split.
    pub lock: Lock,
    /// The windows of each class, in label order.
    pub classes: Vec<Class>,
    /// The rows read, excluding skipped, unchosen and unlabelled ones. With `resample`, they are
    /// counted after resampling.
    pub rows: u64,
    /// Those of them that are in no window.
    pub rows_left_over: u64,
    /// The bad rows that the recipe said to skip.
    pub rows_skipped: u64,
    /// The rows that `where` does not choose.
    pub rows_not_chosen: u64,
    /// The rows that lie in no interval of the annotations, and so have no label.
    pub rows_unlabelled: u64,
    /// How many recordings the rows make.
    pub recordings: u64,
    /// How many recordings give no window, since no unbroken run of theirs is as long as one.
    pub short_recordings: u64,
    /// How many recordings were padded to one window.
    pub padded_recordings: u64,
    /// How many times rows are missing inside a recording.
    pub gaps: u64,
    /// The windows whose rows have more than one label. The rule `uniform` leaves them out.
    pub mixed_windows: u64,
    /// Rows a second, if the logs have timestamps.
    pub measured_rate_hz: Option<f64>,
    /// With `resample`: the rate of each of the first log's streams, stated or measured.
    pub resampled_from_hz: Vec<f64>,
    /// The findings that leave the data set right, or that the recipe allows.
    pub warnings: Vec<Finding>,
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
    /// How many validation windows it has.
    pub validation_windows: u64,
    /// How many test windows it has.
    pub test_windows: u64,
    /// How many events of it the logs have, if windows are labelled by events.
    pub events: u64,
    /// How many of those label no window, as when no trigger catches them.
    pub events_missed: u64,
}

impl Report {
    pub(super) fn new(lock: Lock, tally: &Tally, cut: &Cut, warnings: Vec<Finding>) -> Self {
        let class =
            |(name, &[train_windows, test_windows, validation_windows]): (&String, &[u64; 3])| {
                Class {
                    name: name.clone(),
                    train_windows,
                    validation_windows,
                    test_windows,
                    events: 0,
                    events_missed: 0,
                }
            };
        let mut classes: Vec<_> = lock.labels().iter().zip(&cut.classes).map(class).collect();
        if lock.contents.recipe.label_rule() == LabelRule::Event {
            for (&class, counts) in tally.labels.in_order().1.iter().zip(cut.events(&tally.events))
            {
                [classes[class].events, classes[class].events_missed] = counts;
            }
        }
        Self {
            classes,
            lock,
            rows: tally.rows,
            rows_left_over: tally.rows - cut.coverage.rows_in_windows,
            rows_skipped: tally.skipped_rows,
            rows_not_chosen: tally.other_rows,
            rows_unlabelled: tally.unlabelled_rows,
            recordings: tally.recordings,
            short_recordings: cut.coverage.total().barren_recordings,
            padded_recordings: cut.coverage.padded_recordings,
            gaps: tally.gaps,
            mixed_windows: cut.mixed_windows,
            measured_rate_hz: tally.clock.rate_hz(),
            resampled_from_hz: tally.resampled_from_hz.clone(),
            warnings,
            written: Vec::new(),
        }
    }
}
