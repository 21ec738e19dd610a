//! Checks that the windows are a fair use of the logs: that no class, split or log is lost.

use crate::build::coverage::{LabelRuns, LogRows};
use crate::build::cut::Cut;
use crate::build::gather::Tally;
use crate::build::logs::Logs;
use crate::recipe::{Key, LabelRule, Split};
use crate::signal::Design;
use crate::{Error, Finding, FindingKind, Result, names};

/// More padding than this for each row that was read leaves a model little to learn from.
const MOST_PADDING_PER_ROW: u64 = 9;

/// Fails if there is no train window at all.
pub(in crate::build) fn of_windows(
    logs: &Logs<'_>,
    tally: &Tally,
    cut: &Cut,
    design: Option<&Design>,
) -> Result<Vec<Finding>> {
    let (span, size) = (logs.settings.span(design), logs.settings.windowing().size());
    let window = match logs.settings.input.rate_hz {
        _ if span == size as u64 => format!("{span} rows"),
        Some(hz) => {
            format!("{span} rows ({size} from the signal steps, {:.1} s)", span as f64 / hz)
        }
        None => format!("{span} rows ({size} from the signal steps)"),
    };
    let checker = Checker { logs, tally, cut, span, window };
    if cut.windows(Split::Train) == 0 {
        return Err(checker.no_windows());
    }
    Ok([checker.lost_rows(), checker.lost_classes()].concat())
}

struct Checker<'a> {
    logs: &'a Logs<'a>,
    tally: &'a Tally,
    cut: &'a Cut,
    /// A window's length in the logs' rows, and that for a message.
    span: u64,
    window: String,
}

impl Checker<'_> {
    fn no_windows(&self) -> Error {
        let (Tally { rows, recordings, gaps, .. }, longest) =
            (self.tally, self.cut.coverage.longest_run);
        let error = Error::data(format!(
            "no train window of {} can be cut (rows: {rows}, recordings: {recordings}, gaps: {gaps}, \
             longest unbroken run: {longest})",
            self.window
        ));
        error.with_remedy(match longest >= self.span {
            true if self.logs.settings.trigger.is_some() => {
                "check the limit under [trigger], which is in the columns' own units"
            }
            true if self.cut.mixed_windows > 0 => {
                "every window has mixed labels, or none; see `label` under [window]"
            }
            true => "lower `size`, or hold out less",
            false if *gaps > 0 => {
                "lower `size`, or raise `jitter` under [input] if timestamps are uneven"
            }
            false => "lower `size`, or set `short = \"pad\"` under [window]",
        })
    }

    /// Rows that are lost to gaps, to short recordings, or among padding.
    fn lost_rows(&self) -> Vec<Finding> {
        let (coverage, window) = (&self.cut.coverage, &self.window);
        let (total, path) = (coverage.total(), |log: u32| &self.logs.files[log as usize].path);
        // A clip with one gap may well give no window. That is a fault only if most clips are so.
        let is_broken = |log: &LogRows| {
            2 * log.broken > log.rows
                && (log.broken >= 2 * self.span || 2 * total.broken > total.rows)
        };
        let broken = coverage.logs.iter().filter(|(_, log)| is_broken(log)).map(|(&number, log)| {
            let LogRows { broken, rows, .. } = log;
            let cause = format!("gaps leave {broken} of its {rows} rows in runs shorter than a window of {window}");
            FindingKind::Gaps.found(cause).in_file(path(number))
        });
        let mut findings: Vec<_> = broken.collect();

        if let Some((&first, _)) = coverage.logs.iter().find(|(_, log)| log.barren_recordings > 0) {
            let is_most = 2 * total.short > total.rows && self.logs.settings.window.short.is_none();
            let kind =
                if is_most { FindingKind::MostlyShort } else { FindingKind::ShortRecordings };
            let (count, first) = (total.barren_recordings, &self.logs.files[first as usize].name);
            findings.push(kind.found(format!(
                "recordings too short for a window of {window}: {count}, the first in {first}"
            )));
        }
        findings.extend((coverage.padding_rows > MOST_PADDING_PER_ROW * total.rows).then(|| {
            let rows = total.rows / self.tally.recordings;
            FindingKind::Padding.found(format!(
                "windows are nearly all padding: each takes {window}, and the average recording has {rows} rows"
            ))
        }));
        findings
    }

    fn event_remedy(&self) -> &'static str {
        match self.logs.settings.trigger {
            Some(_) => {
                "check the limit under [trigger], and that recordings go on for a window after it fires"
            }
            None => {
                "a window must hold a whole event and no other class's, so check `size` and `hop` under [window]"
            }
        }
    }

    /// A finding if most of the events of the class `name` are `lost`. Unless the recipe says that a
    /// class is one of events, it may be one in which nothing should fire.
    fn lost_events(&self, name: &String, [events, lost]: [u64; 2]) -> Option<Finding> {
        let settings = self.logs.settings;
        let is_wanted =
            settings.has_intervals() || settings.event_classes().any(|class| class.text() == *name);
        (is_wanted && 2 * lost > events).then(|| {
            let cause = format!(
                "{lost} of the {events} events of `{name}` label no window of {}",
                self.window
            );
            FindingKind::LostLabels.found(cause).about(name).with_remedy(self.event_remedy())
        })
    }

    /// Splits and classes that have no window, and labels that mostly give none.
    fn lost_classes(&self) -> Vec<Finding> {
        let (settings, mut findings) = (self.logs.settings, Vec::new());
        let (names, (_, classes)) = (&self.tally.labels.met.names, self.tally.labels.in_order());
        let windows = |label: usize, split: Split| self.cut.classes[classes[label]][split as usize];
        let (is_by_events, events) =
            (settings.label_rule() == LabelRule::Event, self.cut.events(&self.tally.events));
        for (label, name) in names.iter().enumerate() {
            let runs = self.cut.coverage.labels.get(&(label as u32)).copied().unwrap_or_default();
            let LabelRuns { runs, rows, lost_runs, lost_rows } = runs;
            // Each interval was marked on purpose. A column's label may flicker, so its rows count too.
            let is_interval = (settings.annotations.as_ref()).is_some_and(|of| {
                of.has_intervals() && of.otherwise.as_ref().map(Key::text).as_ref() != Some(name)
            });
            let noun = if is_interval { "intervals" } else { "runs of rows" };
            if windows(label, Split::Train) == 0 {
                let cause = format!("the class `{name}` has no train window");
                let finding = FindingKind::EmptyClass.found(cause).about(name);
                findings.push(if is_by_events {
                    finding.with_remedy(self.event_remedy())
                } else {
                    finding
                });
            } else if is_by_events {
                findings.extend(self.lost_events(name, events[label]));
            } else if settings.trigger.is_none()
                && 2 * lost_runs > runs
                && (is_interval || 2 * lost_rows > rows)
            {
                let cause = format!(
                    "{lost_runs} of the {runs} {noun} of `{name}` label no window of {}",
                    self.window
                );
                findings.push(FindingKind::LostLabels.found(cause).about(name));
            }
        }
        for split in
            [Split::Validation, Split::Test].into_iter().filter(|&split| settings.has(split))
        {
            let mut lacking: Vec<_> = (0..names.len())
                .filter(|&label| windows(label, split) == 0)
                .map(|label| &*names[label])
                .collect();
            lacking.sort();
            let (list, name) = (names::list(lacking.iter().copied()), split.name());
            findings.extend(match lacking.len() {
                _ if self.cut.windows(split) == 0 => Some(
                    FindingKind::EmptySplit
                        .found(format!("the held-out rows make no window for {name}")),
                ),
                0 => None,
                1 => Some(
                    FindingKind::AbsentClass
                        .found(format!("the class {list} has no {name} window")),
                ),
                _ => Some(
                    FindingKind::AbsentClass
                        .found(format!("the classes {list} have no {name} window")),
                ),
            });
        }
        findings
    }
}
