//! The loader's checkpoint: its settings, its files and its position in the data.

mod stream;
mod tensors;
mod whole;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tensors::Tensors;

use super::batches::Place;
use super::plan::Plan;
use crate::checkpoint::Shard;
use crate::tensor::{Dense, Strings};
use crate::wire::{Checksum, Hardware};
use crate::{Error, Result};

/// How much of each end of a file is checksummed, to tell it from another of the same size.
const SAMPLE_LEN: u64 = 4096;

/// What a loader resumes from.
#[derive(Clone, Debug)]
pub(super) enum Stored {
    Checkpoint(PathBuf),
    Bytes(Arc<[u8]>),
}

/// The settings that must match between saving and resuming, as text for error messages.
fn settings(plan: &Plan) -> Vec<(&'static str, String)> {
    let loader = &plan.settings;
    let features: Vec<_> = plan.schema.features().iter().map(AsRef::as_ref).collect();
    let mut settings = vec![
        ("size", plan.size.to_string()),
        ("features", if loader.raw { "raw".to_owned() } else { features.join(" ") }),
        ("shard", format!("{}/{}", loader.shard.0, loader.shard.1)),
        ("sharding", if plan.by_record { "record" } else { "file" }.to_owned()),
        ("interleave", loader.interleave.to_string()),
        ("shuffle", if loader.shuffle_all { "all".to_owned() } else { loader.shuffle.to_string() }),
        ("seed", loader.seed.to_string()),
        ("epochs", loader.epochs.to_string()),
        ("remainder", format!("{:?}", loader.remainder).to_lowercase()),
        ("skip-damaged", loader.skip_damaged.to_string()),
    ];
    if loader.shuffle_all {
        settings.retain(|(name, _)| !["size", "shard", "sharding", "interleave"].contains(name));
    }
    settings
}

/// Each file's size and sample checksum, computed once per plan.
fn fingerprints(plan: &Plan) -> Result<&[[u64; 2]]> {
    let fingerprint = |path: &Path| -> io::Result<_> {
        let (mut file, mut sample) = (File::open(path)?, Vec::new());
        let size = file.metadata()?.len();
        for start in [0, size.saturating_sub(SAMPLE_LEN)] {
            file.seek(SeekFrom::Start(start))?;
            (&file).take(SAMPLE_LEN).read_to_end(&mut sample)?;
        }
        Ok([size, Hardware.append(0, &sample).into()])
    };
    if let Some(known) = plan.fingerprints.get() {
        return Ok(known);
    }
    let all = plan.settings.files.iter().map(|path| fingerprint(path).map_err(Error::io(path)));
    let all = all.collect::<Result<_>>()?;
    Ok(plan.fingerprints.get_or_init(|| all))
}

/// The name without its folder, so that a checkpoint still works after the data is moved.
fn file_name(path: &Path) -> &[u8] {
    path.file_name().unwrap_or_default().as_encoded_bytes()
}

pub(super) fn save(plan: &Plan, place: &Place, others: Shard<'_>, prefix: &Path) -> Result<()> {
    describe(plan, place)?.save(prefix, others)
}

pub(super) fn to_bytes(plan: &Plan, place: &Place) -> Result<Vec<u8>> {
    describe(plan, place)?.to_bytes()
}

fn describe(plan: &Plan, place: &Place) -> Result<Tensors> {
    let mut tensors = Tensors::default();
    let version = match place {
        Place::Stream(delivered) => {
            stream::put(plan, delivered, &mut tensors).map(|()| stream::VERSION)?
        }
        Place::Whole(cursor) => {
            whole::put(cursor, &mut tensors);
            whole::VERSION
        }
    };
    tensors.put("version", Dense::scalar(&version));
    tensors.put_strings("files/names", plan.settings.files.iter().map(|path| file_name(path)))?;
    tensors.put_rows("files/fingerprints", fingerprints(plan)?)?;
    for (name, value) in settings(plan) {
        tensors.put(&format!("settings/{name}"), Dense::new(Strings::one(value.as_bytes()), [])?);
    }
    Ok(tensors)
}

pub(super) fn restore(plan: &Arc<Plan>, stored: &Stored) -> Result<Place> {
    match stored {
        Stored::Checkpoint(prefix) => {
            restore_from(plan, &Tensors::open(prefix)?).map_err(|error| error.in_file(prefix))
        }
        Stored::Bytes(bytes) => restore_from(plan, &Tensors::from_bytes(bytes)?),
    }
}

fn restore_from(plan: &Arc<Plan>, saved: &Tensors) -> Result<Place> {
    if !saved.has("version") {
        return Err(Error::config("this checkpoint was not saved by a loader"));
    }
    if !matches!(saved.numbers("version")?, [stream::VERSION | whole::VERSION]) {
        return Err(Error::config("this checkpoint needs a later release of feedline"));
    }
    check_files(plan, saved)?;
    check_settings(plan, saved)?;
    match plan.settings.shuffle_all {
        true => whole::take(plan, saved).map(Place::Whole),
        false => stream::take(plan, saved).map(Place::Stream),
    }
}

fn differs(cause: String) -> Error {
    Error::config(cause)
        .with_remedy("resume with the same files and settings, or use a new checkpoint")
}

fn check_settings(plan: &Plan, saved: &Tensors) -> Result<()> {
    // `shuffle_all` stores fewer settings. If only one of the two runs uses it, compare just
    // `shuffle`, which is certain to differ.
    let was_whole = saved.numbers::<u64>("version")? == [whole::VERSION];
    let is_comparable =
        |&(name, _): &_| was_whole == plan.settings.shuffle_all || name == "shuffle";
    for (name, now) in settings(plan).into_iter().filter(is_comparable) {
        let saved = saved.strings(&format!("settings/{name}"))?.concat();
        // A sequential run may turn skipping on to get past damage: earlier batches are unaffected.
        let may_differ = (name, &*now) == ("skip-damaged", "true") && !plan.settings.shuffle_all;
        if saved != now.as_bytes() && !may_differ {
            let saved = String::from_utf8_lossy(&saved);
            return Err(differs(format!("it was saved with {name} `{saved}`, not `{now}`")));
        }
    }
    Ok(())
}

fn check_files(plan: &Plan, saved: &Tensors) -> Result<()> {
    let (names, files) = (saved.strings("files/names")?, &plan.settings.files);
    let (saved, now) = (saved.rows::<2>("files/fingerprints")?, fingerprints(plan)?);
    for at in 0..names.len().max(files.len()) {
        let name = names.get(at).map(|name| String::from_utf8_lossy(name));
        let cause = match (name, files.get(at).map(|path| (path.display(), file_name(path)))) {
            (Some(name), None) => format!("it was saved with more files, such as {name}"),
            (None, Some((path, _))) => format!("it was saved with fewer files, without {path}"),
            (Some(name), Some((path, own))) if names[at] != own => {
                format!("it was saved with other files: {name} in place of {path}")
            }
            (_, Some((path, _))) if saved.get(at) != now.get(at) => {
                format!("the file {path} has changed since it was saved")
            }
            _ => continue,
        };
        return Err(differs(cause));
    }
    Ok(())
}
