//! The loader's checkpoint: its settings, its files and its place in the order.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::lanes::Record;
use super::order::{Counts, Lane, Location, Order};
use super::plan::Plan;
use crate::buffer::Heap;
use crate::checkpoint::{self, Checkpoint, Shard};
use crate::format::tfrecord::{Losses, Position};
use crate::tensor::{Dense, Scalar, Store, StringList, Strings, Values};
use crate::wire::{Checksum, Hardware, Snapshot};
use crate::{Error, ErrorKind, Result};

const VERSION: u64 = 1;

/// How much of each end of a file is checksummed, to tell it from another of the same size.
const SAMPLE_LEN: u64 = 4096;

/// A lane's file when it has none.
const NO_FILE: u64 = i64::MAX as u64;

/// What must not change between saving and resuming, as people would write it.
fn settings(plan: &Plan) -> [(&'static str, String); 10] {
    let loader = &plan.settings;
    let features: Vec<_> = plan.schema.features().iter().map(AsRef::as_ref).collect();
    [
        ("size", plan.size.to_string()),
        ("features", if loader.raw { "raw".to_owned() } else { features.join(" ") }),
        ("shard", format!("{}/{}", loader.shard.0, loader.shard.1)),
        ("sharding", if plan.by_record { "record" } else { "file" }.to_owned()),
        ("interleave", loader.interleave.to_string()),
        ("shuffle", loader.shuffle.to_string()),
        ("seed", loader.seed.to_string()),
        ("epochs", loader.epochs.to_string()),
        ("remainder", format!("{:?}", loader.remainder).to_lowercase()),
        ("skip-damaged", loader.skip_damaged.to_string()),
    ]
}

/// Every count, with its name in the checkpoint.
fn named<'a>(counts: &'a mut Counts, skipped: &'a mut Losses) -> [(&'static str, &'a mut u64); 11] {
    [
        ("loader/counts/epoch", &mut counts.epoch),
        ("loader/counts/opened", &mut counts.opened),
        ("loader/counts/turn", &mut counts.turn),
        ("loader/counts/seen", &mut counts.seen),
        ("loader/counts/steps", &mut counts.steps),
        ("loader/counts/largest_share", &mut counts.largest_share),
        ("loader/counts/batches", &mut counts.batches),
        ("loader/counts/records", &mut counts.records),
        ("loader/counts/dropped", &mut counts.dropped),
        ("loader/counts/skipped_stretches", &mut skipped.stretches),
        ("loader/counts/skipped_bytes", &mut skipped.bytes),
    ]
}

/// Each file's size and sample checksum, which are taken once for a loader.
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

/// Without its folder, so that the data can be moved.
fn file_name(path: &Path) -> &[u8] {
    path.file_name().unwrap_or_default().as_encoded_bytes()
}

pub(super) fn save(
    plan: &Plan,
    order: &Order<Location>,
    mut skipped: Losses,
    others: Shard<'_>,
    prefix: &Path,
) -> Result<()> {
    if let Some((name, _)) = others.iter().find(|(name, _)| name.starts_with("loader/")) {
        let cause = format!("tensor `{name}`: names under `loader/` are the loader's own");
        return Err(Error::config(cause).in_file(prefix));
    }
    let mut counts = order.counts;
    let counts = named(&mut counts, &mut skipped);
    let lane = |lane: &Option<Lane>| {
        lane.map_or([NO_FILE, 0, 0], |Lane { file, next }| [file as u64, next.index, next.offset])
    };
    let lanes: Vec<_> = order.lanes.iter().map(lane).collect();
    let location = |&Location { file, position, len }| {
        [file as u64, position.index, position.offset, len as u64]
    };
    let buffer: Vec<_> = order.buffer.iter().map(location).collect();
    let mut room = Heap::new();
    let generator: &[u8] = order.rng.save(&mut room).map_err(Error::config)?;
    let mut names = StringList::new(Heap::new(), Heap::new());
    plan.settings
        .files
        .iter()
        .try_for_each(|path| names.push(file_name(path)))
        .map_err(Error::config)?;
    let settings = settings(plan).map(|(name, value)| (format!("loader/settings/{name}"), value));

    let mut tensors = vec![
        ("loader/version", Dense::scalar(&VERSION).erase()),
        ("loader/files/names", Dense::vector(names.values()).erase()),
        ("loader/files/fingerprints", matrix(fingerprints(plan)?)?.erase()),
        ("loader/lanes", matrix(&lanes)?.erase()),
        ("loader/buffer", matrix(&buffer)?.erase()),
        ("loader/generator", Dense::vector(generator).erase()),
    ];
    tensors.extend(counts.iter().map(|(name, count)| (*name, Dense::scalar(&**count).erase())));
    tensors.extend_from_slice(others);
    for (name, value) in &settings {
        let value = Dense::new(Strings::one(value.as_bytes()), []).map_err(Error::config)?;
        tensors.push((name, value.erase()));
    }
    checkpoint::save(prefix, &[&tensors])
}

fn matrix<const N: usize>(rows: &[[u64; N]]) -> Result<Dense<&[u64]>> {
    Dense::new(rows.as_flattened(), [rows.len(), N]).map_err(Error::config)
}

pub(super) fn restore(plan: &Plan, prefix: &Path) -> Result<(Order<Location>, Losses)> {
    let saved = Saved(Checkpoint::open(prefix)?);
    let restored = saved.check_version().and_then(|()| saved.check_files(plan));
    let restored =
        restored.and_then(|()| saved.check_settings(plan)).and_then(|()| saved.order(plan));
    restored.map_err(|error| error.in_file(prefix))
}

struct Saved(Checkpoint);

fn differs(cause: String) -> Error {
    Error::config(cause)
        .with_remedy("resume with the same files and settings, or use a new checkpoint")
}

fn senseless() -> Error {
    Error::new(ErrorKind::Corrupt, "the loader's state in this checkpoint makes no sense")
}

impl Saved {
    fn numbers<T: Scalar>(&self, name: &str) -> Result<Vec<T>> {
        Ok(self.0.dense(name)?.into_vec())
    }

    fn strings(&self, name: &str) -> Result<Vec<Vec<u8>>> {
        let tensor = self.0.read(name)?;
        let strings = tensor.view().values().as_strings().map_err(|_| senseless())?;
        Ok(strings.items().map(<[u8]>::to_vec).collect())
    }

    /// Numbers stay within 63 bits, so that counting on from them cannot overflow.
    fn rows<const N: usize>(&self, name: &str) -> Result<Vec<[u64; N]>> {
        let numbers = self.numbers::<u64>(name)?;
        match numbers.as_chunks() {
            (rows, []) if numbers.iter().all(|&number| number <= NO_FILE) => Ok(rows.to_vec()),
            _ => Err(senseless()),
        }
    }

    fn check_version(&self) -> Result<()> {
        if self.0.tensors().all(|tensor| tensor.name != "loader/version") {
            return Err(Error::config("this checkpoint was not saved by a loader"));
        }
        match self.numbers("loader/version")?[..] {
            [VERSION] => Ok(()),
            _ => Err(Error::config("this checkpoint needs a later release of feedline")),
        }
    }

    fn check_settings(&self, plan: &Plan) -> Result<()> {
        for (name, now) in settings(plan) {
            let saved = self.strings(&format!("loader/settings/{name}"))?.concat();
            // Skipping is the way past damage, and changes nothing before it.
            if saved != now.as_bytes() && (name, &*now) != ("skip-damaged", "true") {
                let saved = String::from_utf8_lossy(&saved);
                return Err(differs(format!("it was saved with {name} `{saved}`, not `{now}`")));
            }
        }
        Ok(())
    }

    fn check_files(&self, plan: &Plan) -> Result<()> {
        let (names, files) = (self.strings("loader/files/names")?, &plan.settings.files);
        let (saved, now) = (self.rows::<2>("loader/files/fingerprints")?, fingerprints(plan)?);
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

    fn order(&self, plan: &Plan) -> Result<(Order<Location>, Losses)> {
        let (mut counts, mut skipped) = Default::default();
        for (name, count) in named(&mut counts, &mut skipped) {
            let [[saved]] = self.rows(name)?[..] else { return Err(senseless()) };
            *count = saved;
        }
        let mut order = Order::new(plan, counts);
        order.rng.restore(&self.numbers("loader/generator")?).map_err(|_| senseless())?;

        let below = |number: u64, end: usize| {
            usize::try_from(number).ok().filter(|&n| n < end).ok_or_else(senseless)
        };
        let files = plan.settings.files.len();
        let lane = |[file, index, offset]: [u64; 3]| match file {
            NO_FILE => Ok(None),
            _ => Ok(Some(Lane { file: below(file, files)?, next: Position { index, offset } })),
        };
        let location = |[file, index, offset, len]: [u64; 4]| {
            let position = Position { index, offset };
            Ok(Location {
                file: below(file, files)?,
                position,
                len: below(len, isize::MAX as usize)?,
            })
        };
        order.lanes = self.rows("loader/lanes")?.into_iter().map(lane).collect::<Result<_>>()?;
        order.buffer =
            self.rows("loader/buffer")?.into_iter().map(location).collect::<Result<_>>()?;
        below(counts.turn, plan.lanes())?;
        if order.lanes.len() != plan.lanes() || !repeats_nothing(&order) {
            return Err(senseless());
        }
        Ok((order, skipped))
    }
}

/// Whether going on from `order` delivers no record twice in its epoch.
fn repeats_nothing(order: &Order<Location>) -> bool {
    let opened = usize::try_from(order.counts.opened).ok();
    let Some(opened) = opened.and_then(|count| order.files.get(..count)) else { return false };
    // How far each opened file has been read: to its end, unless it is in a lane.
    let mut read_to: HashMap<_, _> = opened.iter().map(|&file| (file, u64::MAX)).collect();
    let mut buffered = HashSet::new();
    let mut lanes = order.lanes.iter().flatten();
    lanes.all(|lane| read_to.insert(lane.file, lane.next.offset) == Some(u64::MAX))
        && order.buffer.iter().all(|&Location { file, position, .. }| {
            read_to.get(&file).is_some_and(|&end| position.offset < end)
                && buffered.insert((file, position.offset))
        })
}

/// Reads the records at `locations`, passing through each file once.
pub(super) fn fetch(plan: &Plan, locations: &[Location]) -> Result<Vec<Record>> {
    let unread = |&location| Record { location, data: Vec::new() };
    let mut records: Vec<_> = locations.iter().map(unread).collect();
    let mut sorted: Vec<_> = records.iter_mut().collect();
    sorted.sort_unstable_by_key(|record| record.location);
    for of_file in sorted.chunk_by_mut(|a, b| a.location.file == b.location.file) {
        let path = &plan.settings.files[of_file[0].location.file];
        let mut reader = plan.settings.read(path)?;
        for Record { location, data } in of_file.iter_mut().map(|record| &mut **record) {
            *data = reader.read_at(location.position, location.len)?.to_vec();
        }
    }
    Ok(records)
}
