//! The files of noise that are mixed into copies. They are read as logs are, and none that the
//! split holds out is among them.

mod mix;
mod noise;

use std::collections::HashMap;
use std::env;
use std::path::Path;
use std::sync::Arc;

pub(super) use mix::rms_of;
pub(super) use noise::Layer;

use super::BuildProgress;
use super::hashes::Hashing;
use super::logs::{Log, Logs};
use super::read::Read;
use super::spool::Spool;
use crate::disk::real;
use crate::recipe::{FileFacts, Input, Mixing, Settings, Split, Splits};
use crate::{Error, FindingKind, Result, names};

pub(super) struct Background {
    pub files: Vec<Log>,
    pub read: Read,
    /// Of each file, for the lock.
    pub facts: Vec<FileFacts>,
    mixing: Mixing,
    seed: u64,
}

impl Background {
    /// That of the recipe of `logs`, if it has one. `rows` are the logs', with their splits.
    pub fn read(
        logs: &Logs<'_>,
        rows: &Spool,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<Option<Self>> {
        let Some(augment) = &logs.settings.augment else { return Ok(None) };
        let Some(mixing) = augment.background.clone() else { return Ok(None) };
        let settings = reading(logs.settings, &mixing.files);
        let mut noise = Logs::by_paths(&settings, &logs.folder, &Arc::default())?;
        // The held-out lists are about the logs, and need not name any noise.
        noise.findings.retain(|finding| finding.kind() == FindingKind::ExtensionCase);
        noise.files = not_held_out(noise.files, logs, rows)?;
        if noise.files.is_empty() {
            let error = Error::config("every file of `background` is held out, wholly or in part");
            return Err(error.with_remedy("give it noise that is only for training"));
        }
        Self::new(noise, mixing, augment.seed.unwrap_or(0), &rows.folder, on_progress).map(Some)
    }

    /// All the files of `mixing`, from the current folder, read as `settings` read the logs.
    pub fn of_files(
        settings: &Settings,
        mixing: Mixing,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<Self> {
        let settings = Settings { split: None, ..reading(settings, &mixing.files) };
        let noise = Logs::by_paths(&settings, Path::new(""), &Arc::default())?;
        Self::new(noise, mixing, 0, &env::temp_dir(), on_progress)
    }

    /// Temporary files are created in `folder`.
    fn new(
        noise: Logs<'_>,
        mixing: Mixing,
        seed: u64,
        folder: &Path,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<Self> {
        let read = Read::all(&noise, folder, on_progress)?;
        let facts = Hashing::new(&read.rows, &noise, &read.tally).work()?.into_values().collect();
        Ok(Self { files: noise.files, read, facts, mixing, seed })
    }
}

/// The recipe that reads only the channels of `files`, in the way that `settings` reads the logs.
fn reading(settings: &Settings, files: &[String]) -> Settings {
    let input = Input {
        files: files.to_vec(),
        path_pattern: None,
        recording: None,
        label: None,
        label_from: None,
        label_ends_at: None,
        label_map: None,
        labels: None,
        target: None,
        ..settings.input.clone()
    };
    let split = settings.split.clone().map(|Splits { validation_list, test_list, .. }| Splits {
        validation_list,
        test_list,
        ..Splits::default()
    });
    Settings { input, annotations: None, split, ..settings.clone() }
}

/// Leaves out of `noise` the logs that have a held-out row, and the other files that would be held
/// out if they were logs: by a list, or by a field of their paths.
fn not_held_out(noise: Vec<Log>, logs: &Logs<'_>, rows: &Spool) -> Result<Vec<Log>> {
    let Some(splits) = &logs.settings.split else { return Ok(noise) };
    let numbers: HashMap<_, _> = logs.files.iter().map(|log| real(&log.path)).zip(0..).collect();
    let pattern = logs.settings.input.pattern()?;
    let has_held_out_field = |file: &Log| {
        let fields = pattern.as_ref().and_then(|pattern| pattern.fields_of(&file.path).ok());
        let value = fields.zip(splits.by.as_ref()).and_then(|(mut fields, by)| fields.remove(by));
        value.is_some_and(|value| {
            let mut listed = splits.test.iter().chain(&splits.validation);
            listed.any(|key| names::loose(&key.text()) == names::loose(&value))
                || splits.shares.is_some_and(|shares| shares.split_of(&value) != Split::Train)
        })
    };
    let mut kept = Vec::new();
    for file in noise {
        let mut is_held_out = file.split != Split::Train;
        match numbers.get(&real(&file.path)) {
            Some(&log) => rows.for_each_in(rows.recordings_of(log..log + 1), |_, stretch| {
                is_held_out |= stretch.split != Split::Train;
                Ok(())
            })?,
            None => is_held_out |= has_held_out_field(&file),
        }
        kept.extend((!is_held_out).then_some(file));
    }
    Ok(kept)
}
