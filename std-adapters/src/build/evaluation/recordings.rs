//! The recordings that an evaluation plays: a build's own, or ones that no build has seen.

use std::env;
use std::path::Path;
use std::sync::Arc;

use super::unfit;
use crate::build::gather::{self, Tally};
use crate::build::given::Given;
use crate::build::logs::Logs;
use crate::build::spool::Spool;
use crate::build::{BuildProgress, annotations, frames_to_cut, split_rows, unchanged};
use crate::disk::name_test;
use crate::recipe::{LabelRule, Lock, Settings};
use crate::{Error, Finding, FindingKind, Result, names};

pub(super) struct Recordings {
    pub rows: Spool,
    pub tally: Tally,
    /// Of each log.
    pub names: Vec<String>,
    /// For each label's number, its place among the lock's labels, if it has one.
    pub classes: Vec<Option<usize>>,
    pub warnings: Vec<String>,
}

impl Recordings {
    /// Those of `lock`, with their splits. They must still be the logs that it was built from.
    pub fn built(
        lock: &Lock,
        settings: &Settings,
        folder: &Path,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<Self> {
        let logs = annotations::find_logs(settings, folder, &Arc::new(Given::of(lock)?))?;
        let (rows, tally) = gather::run(&logs, &env::temp_dir(), on_progress)?;
        let (rows, _) = split_rows(&rows, &logs, &tally)?;
        let frames = match lock.is_earlier {
            true => frames_to_cut(&rows, settings, &tally, None, lock.signal(), on_progress)?,
            false => rows.clone(),
        };
        unchanged::check(lock, &logs, &tally, &rows, &frames, on_progress)?;
        Self::new(lock, &logs, rows, tally, Vec::new())
    }

    /// Those that `settings` name, or that are `given`. What would stop a build stops this too.
    pub fn unseen(
        lock: &Lock,
        settings: &Settings,
        given: Given,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<Self> {
        let logs = annotations::find_logs(settings, Path::new(""), &Arc::new(given))?;
        let (rows, mut tally) = gather::run(&logs, &env::temp_dir(), on_progress)?;
        // A log in which nothing happens is just what false alarms are counted on.
        let is_harmless = |finding: &Finding| match finding.kind() {
            FindingKind::UnusedLabel | FindingKind::OddChannel => true,
            FindingKind::EmptyLog => tally.unlabelled_rows > 0,
            _ => false,
        };
        let findings = tally.findings.drain(..).filter(|finding| !is_harmless(finding)).collect();
        let warnings = Finding::merged(&lock.judge(findings)?);
        Self::new(lock, &logs, rows, tally, warnings.iter().map(Finding::to_string).collect())
    }

    fn new(
        lock: &Lock,
        logs: &Logs<'_>,
        rows: Spool,
        tally: Tally,
        mut warnings: Vec<String>,
    ) -> Result<Self> {
        let (known, mut classes, mut unknown) = (lock.labels(), Vec::new(), Vec::new());
        for name in &tally.labels.met.names {
            let class = known.iter().position(|label| label == name);
            let alike = known.iter().find(|label| names::loose(label) == names::loose(name));
            if let (None, Some(alike)) = (class, alike) {
                let cause = format!("the label `{name}` looks like the class `{alike}`");
                return Err(Error::data(cause).with_remedy("spell them alike"));
            }
            classes.push(class);
            unknown.extend(class.is_none().then_some(name.as_str()));
        }
        warnings.extend((!unknown.is_empty()).then(|| {
            format!(
                "labels that are no class of the model, and so no events: {}",
                names::list(unknown)
            )
        }));
        let names = logs.files.iter().map(|log| log.name.clone()).collect();
        Ok(Self { rows, tally, names, classes, warnings })
    }
}

/// The recipe that reads `files` as `settings` read the build's logs.
///
/// With `keys` for `[annotations]`, those label the logs. Without, the logs are labelled as the
/// build's were, unless that was by tables: then nothing happens in them.
pub(super) fn reading(
    settings: &Settings,
    files: &[String],
    keys: Option<toml::Table>,
) -> Result<Settings> {
    let mut new = Settings { split: None, augment: None, annotations: None, ..settings.clone() };
    let input = &mut new.input;
    input.files = files.to_vec();
    for join in input.join.iter_mut().filter(|join| !join.files.is_empty() && !files.is_empty()) {
        let patterns = std::mem::take(&mut join.files);
        let is_partner = name_test(&patterns);
        join.files = input.files.extract_if(.., |file| is_partner(Path::new(file))).collect();
        if join.files.is_empty() || input.files.is_empty() {
            let cause =
                "`logs` must have the files of each joined sensor, named as the recipe's are";
            return Err(Error::config(cause));
        }
    }
    if files.is_empty() && input.join.iter().any(|join| !join.files.is_empty()) {
        input.files.clone_from(&settings.input.files);
    }
    (input.labels, input.target) = (None, None);
    if keys.is_some() || settings.annotations.is_some() {
        (input.label, input.label_from, input.label_ends_at) = (None, None, None);
        // Fields pair a log with its table or its partners, and else they are not needed.
        let pairs = settings.annotations.is_some() && keys.is_some() || !input.join.is_empty();
        input.path_pattern.take_if(|_| !pairs);
    }
    let has_files = |keys: &toml::Table| keys.get("files") != Some(&toml::Value::Array(Vec::new()));
    if let Some(keys) = keys.filter(has_files) {
        let mut table = match &settings.annotations {
            Some(own) if keys.len() == 1 => toml::Table::try_from(own).map_err(Error::config)?,
            _ => usual_annotations(&keys, input.time.is_some()),
        };
        table.extend(keys);
        let annotations = new.annotations.insert(table.try_into().map_err(unfit)?);
        annotations.check(input.time.is_some())?;
        new.window.label = Some(LabelRule::Event);
    }
    Ok(new)
}

/// What tables are taken to have, where `keys` do not say: `start`, `end` and `label`, in the logs'
/// time, or in seconds if they have none.
fn usual_annotations(keys: &toml::Table, logs_have_time: bool) -> toml::Table {
    let mut usual = vec![("label", "label")];
    usual.extend([("start", "start"), ("end", "end")].iter().filter(|_| !keys.contains_key("at")));
    let counts_rows = ["first_row", "includes_end"].iter().any(|key| keys.contains_key(*key));
    usual.extend((!logs_have_time && !counts_rows).then_some(("time_unit", "s")));
    usual.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect()
}
