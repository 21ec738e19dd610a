//! Checks that logs, read again, give the windows that a lock's build has.

use std::path::{Path, PathBuf};

use super::background::Background;
use super::cut::Cutting;
use super::gather::Tally;
use super::hashes::Hashing;
use super::labelling::Labelling;
use super::logs::Logs;
use super::output::file_names;
use super::spool::Spool;
use super::{BuildProgress, signal};
use crate::format::tfrecord::Reader;
use crate::recipe::{FileFacts, Lock, Split};
use crate::{Error, Result};

/// A record's length and its checksum come before its data, and another checksum after.
const RECORD_HEADER_LEN: usize = 12;

/// `rows` are the logs' with their splits, and `frames` those with copies and padding.
pub(super) fn check(
    lock: &Lock,
    logs: &Logs<'_>,
    tally: &Tally,
    rows: &Spool,
    frames: &Spool,
    on_progress: &mut dyn FnMut(BuildProgress),
) -> Result<()> {
    // This release cuts the same values in the same way. An earlier one may not have.
    if lock.is_earlier {
        return check_windows(lock, &lock.folder, logs, tally, frames, on_progress);
    }
    let files: Vec<_> = Hashing::new(rows, logs, tally).work()?.into_values().collect();
    check_files(&lock.contents.files, &files, "log", &logs.folder)
}

pub(super) fn check_background(lock: &Lock, background: &Background, folder: &Path) -> Result<()> {
    check_files(&lock.contents.background, &background.facts, "background file", folder)
}

fn check_files(built: &[FileFacts], found: &[FileFacts], noun: &str, folder: &Path) -> Result<()> {
    let differing = built.iter().zip(found).find(|(built, found)| built != found);
    let error = match differing {
        _ if built.len() != found.len() => Error::data(format!(
            "the lock was built from {} {noun}s, and its patterns match {} here",
            built.len(),
            found.len()
        ))
        .in_file(folder),
        Some((_, found)) => {
            Error::data(format!("this is not the {noun} that the lock was built from"))
                .in_file(folder.join(&found.name))
        }
        None => return Ok(()),
    };
    Err(error.with_remedy(format!("restore the {noun}s, or build and train again")))
}

/// Cuts the windows again, and compares them with those in `folder`.
fn check_windows(
    lock: &Lock,
    folder: &Path,
    logs: &Logs<'_>,
    tally: &Tally,
    frames: &Spool,
    on_progress: &mut dyn FnMut(BuildProgress),
) -> Result<()> {
    let differ = || {
        let cause = "the logs now give other windows than this build of an earlier release has";
        Error::data(cause).in_file(folder).with_remedy("build again, and train on the new windows")
    };
    let classes = tally.labels.places_in(lock.labels()).ok_or_else(differ)?;
    if logs.files.len() != lock.contents.files.len() {
        return Err(differ());
    }
    let rows = match lock.signal() {
        Some(design) => signal::run(frames, design, logs, tally, on_progress)?.0,
        None => frames.clone(),
    };
    let open = |path: PathBuf| Reader::open(path).map_err(|error| error.with_remedy("build again"));
    let mut splits = Vec::new();
    for split in Split::ALL {
        let paths =
            file_names(logs.settings, split, lock.shards).into_iter().map(|name| folder.join(name));
        splits.push((paths.map(open).collect::<Result<Vec<_>>>()?, 0));
    }
    let compare = |split: Split, record: &[u8]| {
        let (shards, dealt) = &mut splits[split as usize];
        let turn = *dealt % shards.len();
        *dealt += 1;
        let data = &record[RECORD_HEADER_LEN..record.len() - size_of::<u32>()];
        let is_same = shards[turn].advance()? && shards[turn].current().data == data;
        is_same.then_some(()).ok_or_else(differ)
    };
    let (columns, labelling) = (&lock.contents.channels, Labelling::by(logs.settings.label_rule()));
    Cutting { logs, design: lock.signal(), columns, classes: &classes, firing: None, labelling }
        .run(&rows, compare, on_progress)?;
    for reader in splits.iter_mut().flat_map(|(shards, _)| shards) {
        (!reader.advance()?).then_some(()).ok_or_else(differ)?;
    }
    Ok(())
}
