//! Reads the logs for a build, and stops if what they hold would make a wrong data set.

use std::path::Path;

use super::checks::Readings;
use super::gather::{self, Tally};
use super::logs::{Log, Logs};
use super::spool::Spool;
use super::{BuildProgress, checks, join, split_rows};
use crate::recipe::{Input, Join, Settings};
use crate::{Finding, Result};

pub(super) struct Read {
    pub rows: Spool,
    pub tally: Tally,
    /// If they are resampled, the rows of `[input]` as they were written. Two copies of a recording
    /// no longer look alike on different grids.
    originals: Option<(Spool, Tally)>,
}

impl Read {
    /// The temporary files are created in `folder`.
    pub fn all(
        logs: &Logs<'_>,
        folder: &Path,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<Self> {
        let settings = logs.settings;
        Finding::judge(logs.findings.clone(), &settings.allow)?;
        let (rows, mut tally) = gather::run(logs, folder, on_progress)?;
        let mut originals = None;
        if settings.input.resample().is_none() {
            let fields = &logs.files[0].fields;
            let targets = settings.input.targets().iter().enumerate();
            let in_columns: Vec<_> =
                targets.filter(|(_, name)| !fields.contains_key(*name)).map(|(at, _)| at).collect();
            tally.findings.extend(tally.channels.findings(&rows, &logs.files, &in_columns)?);
        } else {
            // Resampling smears a wild value too, so each sensor is checked as it was written.
            for stream in 0..=settings.input.join.len() {
                if stream == 0 && tally.is_sound() && settings.split.is_none() {
                    continue;
                }
                let own_settings = as_written(logs, stream);
                let files = logs.files.iter().map(|log| match stream.checked_sub(1) {
                    Some(join) => Log { path: log.partners[join].clone(), ..log.clone() },
                    None => log.clone(),
                });
                let (files, findings) = (files.collect(), Vec::new());
                let own_logs = Logs {
                    settings: &own_settings,
                    files,
                    are_as_written: true,
                    findings,
                    ..logs.clone()
                };
                let (own_rows, own) = gather::run(&own_logs, folder, on_progress)?;
                tally.findings.extend(own.channels.findings(&own_rows, &own_logs.files, &[])?);
                let names = &own_settings.input.channels;
                tally.findings.extend(join::check_counts(&own_rows, settings, stream, names)?);
                originals = originals.or((stream == 0).then_some((own_rows, own)));
            }
        }
        tally.findings = Finding::judge(tally.findings, &settings.allow)?;
        Ok(Self { rows, tally, originals })
    }

    /// The readings that are in two splits, under the settings of `logs`. `rows` have those splits.
    /// All of the `background` counts as train.
    pub fn leaks(
        &self,
        rows: &Spool,
        logs: &Logs<'_>,
        background: Option<Readings<'_>>,
    ) -> Result<Vec<Finding>> {
        if logs.settings.split.is_none() {
            return Ok(Vec::new());
        }
        let mut of_logs = self.as_written(&logs.files);
        of_logs.rows = match self.originals {
            Some(_) => split_rows(&of_logs.rows, logs, of_logs.tally)?.0,
            None => rows.clone(),
        };
        checks::find_leaks(&Vec::from_iter([of_logs].into_iter().chain(background)))
    }

    pub fn as_written<'a>(&'a self, logs: &'a [Log]) -> Readings<'a> {
        let (rows, tally) =
            self.originals.as_ref().map_or((&self.rows, &self.tally), |(rows, of)| (rows, of));
        Readings { rows: rows.clone(), logs, tally }
    }
}

/// The settings that read all columns of one stream as channels: that of `[input]`, or a join's.
fn as_written(logs: &Logs<'_>, stream: usize) -> Settings {
    let settings = Settings { annotations: None, ..logs.settings.clone() };
    let input = &logs.settings.input;
    if let Some(join) = stream.checked_sub(1) {
        return Settings { input: input.join[join].as_input(input), split: None, ..settings };
    }
    let is_own = |name: &&String| {
        let is_joined = |join: &Join| join.channels.contains_key(*name);
        !input.join.iter().any(is_joined)
            && (input.channels.contains(name) || !logs.files[0].fields.contains_key(*name))
    };
    let channels = input.channels.iter().chain(input.targets()).filter(is_own).cloned().collect();
    Settings {
        input: Input { channels, target: None, join: Vec::new(), ..input.clone() },
        ..settings
    }
}
