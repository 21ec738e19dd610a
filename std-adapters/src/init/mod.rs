//! Suggests a recipe: guesses it from the logs, and checks it with a dry run.

mod draft;
mod found;
mod layout;
mod paths;
mod unlike;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::build::{RunLens, Trial};
use crate::disk::toml_file;
use crate::files::FileKind;
use crate::log::guess::Guess;
use crate::log::{self, ColumnSummary, Role, Schema, capture};
use crate::names;
use crate::recipe::{MAX_WINDOW_SAMPLES, RATES_HZ, Settings};
use crate::{Error, Finding, FindingKind, Result};
use draft::{Draft, Held, Labels, Sensor};
use found::Found;
use layout::Layout;
use paths::Group;

/// The window's size for logs whose rate is not known.
const ROWS_WITHOUT_RATE: f64 = 100.0;

/// A commented recipe for `logs`, to be saved in the folder that their paths start from.
///
/// They are files, patterns, or the folder of a whole data set, whose labels and splits it keeps.
/// It says what each column was taken for. It has been tried on the logs. A fault in them that
/// would stop a build is marked `CHECK`. If no recipe could read them, or two would give different
/// data, the error says why.
pub fn suggest(logs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<String> {
    let arguments: Vec<PathBuf> = logs.into_iter().map(|log| log.as_ref().to_owned()).collect();
    let found = Found::among(&arguments)?;
    let draft = match paths::by_sensor(&found.logs) {
        Some(groups) => of_several_sensors(groups, &found)?,
        None => {
            let files = found.patterns.clone().unwrap_or_else(|| paths::shortened(&found.logs));
            let draft = draft(vec![sensor(files, &found.logs, None, "")?], &found)?;
            if matches!(draft.labels, None | Some(Labels::Column(_))) {
                unlike::check_sensors(&found.logs, &draft.sensors[0].guess)?;
            }
            fitted(draft)?
        }
    };
    Ok(draft.to_string())
}

/// A draft that joins the sensors' `groups`.
fn of_several_sensors(groups: Vec<Group>, found: &Found) -> Result<Draft> {
    let of_group = |group: &Group| {
        sensor(paths::shortened(&group.paths), &group.paths, group.pattern.clone(), &group.name)
    };
    let sensors = groups.iter().map(of_group).collect::<Result<Vec<_>>>();
    let joined = sensors.and_then(|sensors| fitted(draft(with_own_names(sensors), found)?));
    let mut draft = joined.map_err(|error| {
        let sensors = names::list(groups.iter().map(|group| group.name.as_str()));
        Error::data(format!(
            "these are logs of several sensors, {sensors}, which could not be joined: {error}"
        ))
        .with_remedy("give `init` one sensor's logs, and add any other as an [[input.join]]")
    })?;
    let used: HashSet<_> = groups.iter().flat_map(|group| &group.paths).collect();
    let unused: Vec<_> = found.logs.iter().filter(|path| !used.contains(path)).collect();
    draft.notes.extend(unused.first().map(|first| {
        let (count, first) = (unused.len(), first.display());
        format!(
            "logs left out, since with them the sensors' do not pair up: {count}, such as {first}"
        )
    }));
    Ok(draft)
}

fn sensor(
    files: Vec<String>,
    paths: &[PathBuf],
    pattern: Option<String>,
    word: &str,
) -> Result<Sensor> {
    let mut guess = Guess::of(paths)?;
    if let Some(doubt) = guess.doubt.take() {
        return Err(doubt.in_file(&paths[0]));
    }
    unlike::check_rates(paths, &guess)?;
    let differs = |path: &PathBuf| {
        log::stated(path).ok().flatten().is_some_and(|it| it.channels != Some(guess.channels.len()))
    };
    if guess.is_sound && guess.channels.len() > 1 && paths.iter().any(differs) {
        guess.channels = vec![Schema::MONO.to_owned()];
        guess
            .notes
            .push("the clips differ in their channels, so each is mixed down to one".to_owned());
    }
    if guess.channels.is_empty() {
        let reason =
            |it: &ColumnSummary| format!("`{}` is {}", names::shorten(&it.name), it.reason);
        let reasons = Vec::from_iter(guess.columns.iter().take(8).map(reason)).join("; ");
        let cause = format!("no column seems to hold a sensor's readings: {reasons}");
        return Err(Error::data(cause).in_file(&paths[0]));
    }
    let (word, channels) = (word.to_lowercase(), guess.channels.clone());
    Ok(Sensor { files, paths: paths.to_vec(), pattern, word, channels, guess })
}

fn draft(sensors: Vec<Sensor>, found: &Found) -> Result<Draft> {
    let Sensor { guess, paths, .. } = &sensors[0];
    let Layout { labels, held, mut notes } = Layout::of(paths, found);
    let own = guess.column(Role::Subject).and_then(|ColumnSummary { name, values, .. }| {
        let mut values = values.as_ref()?.keys();
        Held::by_parts(name, values.clone()).or(Some(Held::by_value(name, values.next_back()?)))
    });
    let labels = guess.name_of(Role::Label).map(Labels::Column).or(labels);
    if labels == Some(Labels::FolderName) {
        notes.push("each log's folder is taken for its class".to_owned());
    }
    let kind = FileKind::of(&paths[0])?;
    let device = (kind == FileKind::Capture).then(|| capture::first_device(&paths[0]));
    let counts =
        device.transpose()?.filter(|device| device.reads_counts).map(|device| device.scales);
    // The fastest sensor's rate, so that none is aliased.
    let rate_hz = sensors.iter().filter_map(|sensor| sensor.guess.rate_hz).reduce(f64::max);
    let rounded = |hz: f64| {
        if guess.time.is_some() { format!("{hz:.2e}") } else { format!("{hz:.6e}") }.parse().ok()
    };
    Ok(Draft {
        rate_hz: rate_hz.and_then(rounded).filter(|hz| RATES_HZ.contains(hz)),
        labels,
        held: if held.is_empty() { own.unwrap_or_default() } else { held },
        counts_per_unit: counts
            .map(|scales| scales.iter().map(|scale| scale.counts_per_unit()).collect()),
        notes: sensors.iter().flat_map(|sensor| sensor.guess.notes.clone()).chain(notes).collect(),
        name_fields: paths::name_fields(paths),
        resamples: sensors.len() > 1 && guess.time.is_some(),
        skips_bad_rows: false,
        window: [1, 1],
        sensors,
    })
}

/// `sensors`, in which clashing channel names have got the sensor's name as a prefix.
fn with_own_names(mut sensors: Vec<Sensor>) -> Vec<Sensor> {
    let (mut taken, bare) = (HashSet::new(), |name: &String| names::split_unit(name).0.to_owned());
    for Sensor { channels, word, .. } in &mut sensors {
        if channels.iter().any(|name| taken.contains(&bare(name))) {
            channels.iter_mut().for_each(|name| *name = format!("{word} {name}"));
        }
        taken.extend(channels.iter().map(bare));
    }
    sensors
}

/// Adjusts `draft` until its dry run passes, and picks a window size that fits the recordings.
fn fitted(mut draft: Draft) -> Result<Draft> {
    let mut trial = match attempt(&draft) {
        Ok(trial) => trial,
        Err(first) => {
            draft.skips_bad_rows = true;
            let (mended, trial) = mend(draft, first)?;
            draft = Draft { skips_bad_rows: trial.skipped_rows > 0, ..mended };
            trial
        }
    };
    let has = |trial: &Trial, kind| trial.findings.iter().any(|finding| finding.kind() == kind);
    if has(&trial, FindingKind::Rate) && draft.sensors[0].guess.time.is_some() {
        let resampled = Draft { resamples: true, ..draft.clone() };
        if let Some(mended) = attempt(&resampled).ok().filter(|it| !has(it, FindingKind::Rate)) {
            (draft, trial) = (resampled, mended);
            draft.notes.push("the logs' rates differ, so this recipe resamples them".to_owned());
        }
    }
    // No key mends a log in reverse order, or sensors with no clock whose rows do not pair up.
    let is_hopeless = |finding: &&Finding| match finding.kind() {
        FindingKind::Overlap => !draft.resamples,
        kind => kind == FindingKind::Backwards,
    };
    Finding::judge(trial.findings.iter().filter(is_hopeless).cloned().collect(), &[])?;

    let size = window_size(&draft, &trial);
    let frames_per_row = draft.sensors[0].guess.form.frames_per_row;
    draft.window = frames_per_row.map_or([size, size.div_ceil(2)], |frames| [frames as u64; 2]);
    draft.notes.extend(Finding::merged(&trial.findings).iter().map(|finding| {
        format!("{}{finding}", if finding.stops() { "`build` will stop: " } else { "" })
    }));
    Ok(draft)
}

/// Two seconds, or one of sound, shortened until nine rows in ten lie in runs that long, and half of
/// each class's.
fn window_size(draft: &Draft, trial: &Trial) -> u64 {
    let usual =
        draft.rate_hz.map_or(ROWS_WITHOUT_RATE, |hz| if hz < 4000.0 { 2.0 * hz } else { hz });
    let channels: usize = draft.sensors.iter().map(|sensor| sensor.channels.len()).sum();
    let mut all_runs = RunLens::new();
    for (&len, count) in trial.train_runs.values().flatten() {
        *all_runs.entry(len).or_default() += count;
    }
    let limits = [length_of_most(&all_runs, 10), (MAX_WINDOW_SAMPLES / channels) as u64];
    let of_classes = trial.train_runs.values().map(|runs| length_of_most(runs, 2));
    let limits = limits.into_iter().chain(of_classes).chain(trial.longest_held_out);
    limits.fold(usual.round().clamp(2.0, 16_000.0) as u64, u64::min)
}

/// Retries `draft`, then variants with resampling or without the split or label, and returns the
/// first that works. `first` is the error from before bad rows were skipped.
fn mend(draft: Draft, first: Error) -> Result<(Draft, Trial)> {
    let error = match attempt(&draft) {
        Ok(trial) => return Ok((draft, trial)),
        Err(error) => error,
    };
    // What a data set says of its own labels and splits is no guess, and is never given up.
    let has_label = draft.labels.as_ref().is_some_and(|it| !matches!(it, Labels::Table { .. }));
    let has_split = draft.held.is_guessed;
    let without_split = |draft: &Draft| Draft { held: Held::default(), ..draft.clone() };
    let without_label = Draft { labels: None, ..draft.clone() };
    let may_resample = draft.sensors[0].guess.table.is_none();
    let ways = [
        (may_resample, "is resampled", Draft { resamples: true, ..draft.clone() }),
        (has_split, "has no split", without_split(&draft)),
        (has_label, "has no label", without_label.clone()),
        (has_label && has_split, "has no label or split", without_split(&without_label)),
    ];
    for (_, change, mut mended) in ways.into_iter().filter(|way| way.0) {
        if let Ok(trial) = attempt(&mended) {
            mended.notes.push(format!("this recipe {change}, or else: {error}"));
            return Ok((mended, trial));
        }
    }
    Err(if error.path().is_some() { error } else { first })
}

/// Reads the logs as `draft` says.
fn attempt(draft: &Draft) -> Result<Trial> {
    let settings: Settings = toml_file::parse(&draft.to_string())?;
    settings.check()?;
    Some(Trial::of(&settings)?)
        .filter(|trial| !trial.train_runs.is_empty())
        .ok_or_else(|| Error::data("no train row could be read"))
}

/// The greatest length such that at most one row in `one_in` lies in a shorter run.
fn length_of_most(run_lens: &RunLens, one_in: u64) -> u64 {
    let mut spare = run_lens.iter().map(|(len, runs)| len * runs).sum::<u64>() / one_in;
    let is_needed = |&(len, runs): &(&u64, &u64)| {
        spare.checked_sub(len * runs).map(|left| spare = left).is_none()
    };
    run_lens.iter().find(is_needed).map_or(1, |(&len, _)| len)
}
