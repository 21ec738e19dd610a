//! Saves and restores the position of a loader that reads sequentially: checkpoint version 1.

use std::collections::{HashMap, HashSet};

use super::tensors::{MAX_NUMBER, Tensors, senseless};
use crate::Result;
use crate::buffer::Heap;
use crate::format::tfrecord::{Losses, Position};
use crate::loader::delivered::Delivered;
use crate::loader::order::{Counts, Lane, Location, Order};
use crate::loader::plan::Plan;
use crate::tensor::Dense;
use crate::wire::Snapshot;

pub const VERSION: u64 = 1;

/// The file number stored for an interleave slot (a lane) that has no open file.
const NO_FILE: u64 = MAX_NUMBER;

/// Every count, with its name in the checkpoint.
fn named<'a>(counts: &'a mut Counts, skipped: &'a mut Losses) -> [(&'static str, &'a mut u64); 11] {
    [
        ("epoch", &mut counts.epoch),
        ("opened", &mut counts.opened),
        ("turn", &mut counts.turn),
        ("seen", &mut counts.seen),
        ("steps", &mut counts.steps),
        ("largest_share", &mut counts.largest_share),
        ("batches", &mut counts.batches),
        ("records", &mut counts.records),
        ("dropped", &mut counts.dropped),
        ("skipped_stretches", &mut skipped.stretches),
        ("skipped_bytes", &mut skipped.bytes),
    ]
}

pub fn put(plan: &Plan, delivered: &Delivered, tensors: &mut Tensors) -> Result<()> {
    let (mut order, mut skipped) = (delivered.order(plan), delivered.progress.skipped);
    let lane = |lane: &Option<Lane>| {
        lane.map_or([NO_FILE, 0, 0], |Lane { file, next }| [file as u64, next.index, next.offset])
    };
    let lanes: Vec<_> = order.lanes.iter().map(lane).collect();
    let location = |&Location { file, position, len }| {
        [file as u64, position.index, position.offset, len as u64]
    };
    let buffer: Vec<_> = order.buffer.iter().map(location).collect();
    tensors.put_counts(named(&mut order.counts, &mut skipped));
    tensors.put("generator", Dense::vector(order.rng.save(&mut Heap::new())?));
    tensors.put_rows("lanes", &lanes)?;
    tensors.put_rows("buffer", &buffer)
}

pub fn take(plan: &Plan, saved: &Tensors) -> Result<Delivered> {
    let (mut counts, mut skipped) = Default::default();
    saved.take_counts(named(&mut counts, &mut skipped))?;
    let mut order = Order::new(plan, counts);
    order.rng.restore(saved.numbers("generator")?).map_err(|_| senseless())?;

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
        Ok(Location { file: below(file, files)?, position, len: below(len, isize::MAX as usize)? })
    };
    order.lanes = saved.rows("lanes")?.iter().copied().map(lane).collect::<Result<_>>()?;
    order.buffer = saved.rows("buffer")?.iter().copied().map(location).collect::<Result<_>>()?;
    below(counts.turn, plan.lanes())?;
    if order.lanes.len() != plan.lanes() || !repeats_nothing(&order) {
        return Err(senseless());
    }
    Ok(Delivered::at(order, skipped))
}

/// Checks that resuming from `order` cannot deliver a record twice in its epoch.
fn repeats_nothing(order: &Order<Location>) -> bool {
    let opened = usize::try_from(order.counts.opened).ok();
    let Some(opened) = opened.and_then(|count| order.files.get(..count)) else { return false };
    // How far each opened file has been read: to its end, unless it is still being interleaved.
    let mut read_to: HashMap<_, _> = opened.iter().map(|&file| (file, u64::MAX)).collect();
    let mut buffered = HashSet::new();
    let mut lanes = order.lanes.iter().flatten();
    lanes.all(|lane| read_to.insert(lane.file, lane.next.offset) == Some(u64::MAX))
        && order.buffer.iter().all(|&Location { file, position, .. }| {
            read_to.get(&file).is_some_and(|&end| position.offset < end)
                && buffered.insert((file, position.offset))
        })
}
