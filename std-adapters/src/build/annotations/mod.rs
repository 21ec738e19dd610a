//! Labels in tables beside the logs: for intervals of their rows, for points in time, or for whole logs.

mod clips;
mod intervals;
mod labelled;
mod log_index;
mod table;

use std::path::Path;
use std::sync::Arc;

use super::given::Given;
use super::logs::{Log, Logs};
use crate::log::time::{TimeUnit, Timestamps};
use crate::log::{Body, Decimal, Keys, Rows};
use crate::recipe::path_pattern::{self, Fields};
use crate::recipe::{self, LabelRule, Settings, Split};
use crate::{Finding, FindingKind, Place, Result, names};
use intervals::{Interval, Intervals};
use labelled::{Labelled, Scale};
use table::{Row, Tables};

/// The logs of a recipe in `folder`, with the labels that their paths or the tables give whole logs.
pub(super) fn find_logs<'a>(
    settings: &'a Settings,
    folder: &Path,
    given: &Arc<Given>,
) -> Result<Logs<'a>> {
    let mut logs = Logs::by_paths(settings, folder, given)?;
    if let Some(of_clips) = settings.annotations.as_ref().filter(|of| !of.has_intervals()) {
        clips::label(&mut logs, of_clips)?;
    }
    Ok(logs)
}

/// Each log's intervals.
pub(super) struct Annotations {
    by_log: Vec<Arc<Intervals>>,
    scale: Scale,
    are_points: bool,
    rate_hz: Option<f64>,
    otherwise: Option<String>,
    /// What is amiss in how tables and logs pair up.
    pub findings: Vec<Finding>,
}

impl Annotations {
    pub fn read(logs: &Logs<'_>) -> Result<Option<Self>> {
        let Settings { input, annotations: Some(settings), split, .. } = logs.settings else {
            return Ok(None);
        };
        let [start, end] =
            [&settings.start, &settings.end].map(|it| it.as_ref().or(settings.at.as_ref()));
        let Some((start, end)) = start.zip(end) else {
            return Ok(None);
        };
        let scale = match (&input.time, settings.time_unit) {
            (Some(_), _) => Scale::Time,
            (None, None) => Scale::Rows,
            (None, Some(_)) => Scale::Elapsed,
        };
        let stamps = match (input.request()?.time, settings.time_unit) {
            (Some(stamps), None) => stamps,
            // Parse row numbers as nanoseconds, which leaves the integers unscaled.
            (_, unit) => Timestamps { unit: unit.or(Some(TimeUnit::Ns)), ..Timestamps::default() },
        };
        let is_column = |name: &&String| !logs.files[0].fields.contains_key(*name);
        let by = split.as_ref().and_then(|split| split.by.as_ref());
        let mut reader = Reader {
            logs,
            settings,
            ends: [start, end],
            scale,
            stamps,
            trial_columns: Keys {
                recording: input.recording.as_ref().filter(is_column),
                subject: by.filter(is_column),
                label: None,
            },
            tables: Tables::new(logs, settings)?,
            by_log: vec![Vec::new(); logs.files.len()],
            own_tables: vec![None; logs.files.len()],
            findings: Vec::new(),
        };
        for path in &logs.tables {
            reader.read(path).map_err(|error| error.in_file(path))?;
        }
        reader.check_every_log_has_labels();
        let are_events = logs.settings.label_rule() == LabelRule::Event;
        let by_log =
            reader.by_log.into_iter().map(|all| Intervals::new(all, are_events).map(Arc::new));
        Ok(Some(Self {
            by_log: by_log.collect::<Result<_>>()?,
            scale,
            are_points: settings.at.is_some(),
            rate_hz: input.rate_hz,
            otherwise: settings.otherwise.as_ref().map(recipe::Key::text),
            findings: reader.findings,
        }))
    }

    /// The `rows` of `log`, which is the build's number `index`, with their labels.
    pub fn label(&self, index: usize, log: &Log, rows: Box<dyn Rows>) -> Box<dyn Rows> {
        let (intervals, rate_hz) =
            (self.by_log[index].clone(), rows.stated_rate_hz().or(self.rate_hz));
        Box::new(Labelled::new(
            rows,
            &log.name,
            intervals,
            self.scale,
            self.are_points,
            rate_hz,
            self.otherwise.clone(),
        ))
    }
}

struct Reader<'a> {
    logs: &'a Logs<'a>,
    settings: &'a recipe::Annotations,
    /// The names of the columns of start and end.
    ends: [&'a String; 2],
    scale: Scale,
    stamps: Timestamps,
    /// The logs' columns that tell their trials apart, which a table may have too.
    trial_columns: Keys<&'a String>,
    tables: Tables<'a>,
    /// Each log's intervals, with the trial that each is of, as far as its table says.
    by_log: Vec<Vec<(Keys<String>, Interval)>>,
    /// For each log, a table whose path says that it is for this log, and how near it lies.
    own_tables: Vec<Option<(usize, &'a Path)>>,
    findings: Vec<Finding>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, path: &'a Path) -> Result<()> {
        let table = self.tables.open(path)?;
        let columns = &table.list.table;
        let find = |name: Option<&String>| name.map_or(Ok(None), |name| columns.find(name));
        let Keys { recording, subject, .. } = self.trial_columns;
        let trial_columns =
            Keys { recording: find(recording)?, subject: find(subject)?, label: None };
        if !table.path_fields.is_empty() {
            self.note_own_table(path, &table.name, &table.path_fields);
        }

        let are_points = self.settings.at.is_some();
        let ends = [
            columns.require(self.ends[0], if are_points { "at" } else { "start" })?,
            columns.require(self.ends[1], "end")?,
        ];
        let mut points = Vec::new();
        table.list.for_each_row(|row| {
            let [start, end] = ends.map(|column| self.instant(row, column, columns.layout.decimal));
            let (start, end) = (start?, end? + i128::from(are_points || self.settings.includes_end == Some(true)));
            if start == end {
                points.push(row.record().line);
                return Ok(());
            }
            let entry = Arc::new(self.tables.entry(&table, row)?);
            if end < start {
                return Err(entry.error("the interval does not end after it starts"));
            }
            let Row { fields, logs, .. } = self.tables.logs_of(&table, row);
            if logs.is_empty() {
                let error = entry.error(format!("no log has {}", path_pattern::describe(&fields)));
                return Err(error.with_remedy(
                    "an interval finds its log by the fields of `path_pattern` or by `file`, in the \
                     table's columns or its own path",
                ));
            }
            self.findings.extend(self.tables.namesakes(&entry, &fields, &logs));
            let trial = trial_columns.map(|&at| names::unpadded(&names::key(row.cell(at))));
            for log in logs {
                // The subjects of a log that is held out whole are not read.
                let subject = trial.subject.clone().filter(|_| self.logs.files[log].split == Split::Train);
                let interval = Interval { start, end, entry: entry.clone() };
                self.by_log[log].push((Keys { subject, ..trial.clone() }, interval));
            }
            Ok(())
        })?;
        self.findings.extend(points.first().map(|&line| {
            let finding =
                FindingKind::UnusedIntervals.found("this label is of a point, and is left out");
            finding
                .in_file(path)
                .at(Place::Line(line))
                .noting(format!("point labels: {}", points.len()))
        }));
        Ok(())
    }

    /// The start or end in `column`, on the intervals' scale.
    fn instant(&self, row: &Body<'_>, column: usize, decimal: Decimal) -> Result<i128> {
        let cell = row.cell(column);
        let instant = self.stamps.parse(cell, decimal).ok_or_else(|| {
            row.bad_cell(column, "is not a time as the logs write it, or a row's number")
        })?;
        if self.scale == Scale::Rows && decimal.parse(cell).is_none_or(|row| row.fract() != 0.0) {
            let remedy =
                "if these are times, set `time_unit` under [annotations], as to \"s\" for seconds";
            return Err(row.bad_cell(column, "is not a row's number").with_remedy(remedy));
        }
        Ok(instant - i128::from(self.settings.first_row.unwrap_or(0)))
    }

    /// Notes which logs the table at `path` is for. If one has a nearer table, this one's own log
    /// is gone, or the other way round.
    fn note_own_table(&mut self, path: &'a Path, name: &str, fields: &Fields) {
        let (logs, nearness) = self.tables.index.nearest(fields, name);
        for log in logs {
            let other = *self.own_tables[log].get_or_insert((nearness, path));
            if other.0 != nearness {
                let (far, near) =
                    if other.0 < nearness { (other.1, path) } else { (path, other.1) };
                let (log, near) = (&self.logs.files[log].name, near.display());
                let cause = format!("this table would label {log}, which has {near} nearer to it");
                let finding = FindingKind::StrayIntervals.found(cause).in_file(far);
                self.findings
                    .push(finding.with_remedy("restore its own log, or leave the table out"));
            }
        }
    }

    /// One table for all logs need not name those in which nothing happens. But where each log has
    /// a table of its own, one without has been forgotten.
    fn check_every_log_has_labels(&mut self) {
        let are_per_log = self.own_tables.iter().any(Option::is_some);
        let passed_over = self.tables.index.passed_over();
        for (number, log) in self.logs.files.iter().enumerate() {
            let has_none = self.own_tables[number].is_none() && self.by_log[number].is_empty();
            if has_none && (are_per_log || passed_over.contains(&number)) {
                let finding =
                    FindingKind::MissingLabels.found("no table of intervals is for this log");
                self.findings.push(finding.in_file(&log.path));
            }
        }
    }
}
