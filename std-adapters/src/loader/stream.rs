//! Reading the files from start to end: threads take turns to draw a batch's records, and parse
//! them side by side.

use std::sync::Arc;

use super::batches::{Parsed, Tasks};
use super::lanes::{Intake, Lanes, ReadLog, Record, USUAL_COUNT};
use super::order::{Counts, Location, Order};
use super::plan::Plan;
use super::pool::{Pool, Rows};
use super::schema::Refusal;
use super::{Batch, Progress, Remainder};
use crate::format::tfrecord::{Losses, Position};
use crate::iter::ParallelMap;
use crate::wire::vector::Lookahead;
use crate::{Error, Result};

/// A place between two batches.
#[derive(Debug)]
pub(super) struct Stream {
    pub order: Order<Location>,
    pub skipped: Losses,
}

/// The records for one batch; or, at the end of an epoch, those that make none.
struct Drawn {
    records: Vec<Record>,
    is_batch: bool,
    counts: Counts,
    log: ReadLog,
    failure: Option<Error>,
}

impl Stream {
    pub fn new(plan: &Arc<Plan>) -> Result<Self> {
        let (epoch, largest_share) = (plan.settings.first_epoch, plan.count_largest_share()?);
        let counts = Counts { epoch, largest_share, ..Counts::default() };
        Ok(Self { order: Order::new(plan, counts), skipped: Losses::default() })
    }

    pub fn progress(&self) -> Progress {
        let Counts { batches, records, dropped, .. } = self.order.counts;
        Progress { batches, records, dropped, skipped: self.skipped }
    }

    /// Starts threads on the batches that follow.
    pub fn start(&self, plan: &Arc<Plan>) -> Result<Tasks> {
        let ahead = self.order.with_buffer(fetch(plan, &self.order.buffer)?);
        let lanes = Arc::new(Lanes::new(plan.clone()));
        let drawn = draw_all(plan.clone(), ahead, Intake::new(lanes.clone()));
        ParallelMap::new(drawn.map(Ok), plan.threads, |thread| {
            let (pool, lanes) = (Arc::new(Pool::new(plan.clone())), lanes.clone());
            move |drawn: Option<Drawn>| {
                let parsed = drawn.map(|drawn| parse(drawn, &pool, &lanes));
                lanes.read_ahead(thread);
                Ok(parsed)
            }
        })
    }

    /// Moves to where the drawing thread was after the records of `parsed`.
    pub fn follow(&mut self, plan: &Plan, parsed: &Parsed) {
        // Ask for a full batch, as that thread did. A shorter draw would miss the epoch's end.
        let count = if parsed.failure.is_some() { parsed.used } else { plan.size };
        _ = self.order.draw(plan, &mut parsed.log.given.iter(), count, drop);
        self.order.settle(plan, parsed.used, parsed.batch.is_some());
        self.skipped += parsed.log.skipped;
    }
}

/// Reads the records at `locations`, passing through each file once.
fn fetch(plan: &Plan, locations: &[Location]) -> Result<Vec<Record>> {
    let unread = |&location| Record { location, data: None };
    let mut records: Vec<_> = locations.iter().map(unread).collect();
    let mut sorted: Vec<_> = records.iter_mut().collect();
    sorted.sort_unstable_by_key(|record| record.location);
    for of_file in sorted.chunk_by_mut(|a, b| a.location.file == b.location.file) {
        let path = &plan.settings.files[of_file[0].location.file];
        let mut reader = plan.settings.read(path)?;
        for Record { location, data } in of_file.iter_mut().map(|record| &mut **record) {
            *data = Some(reader.read_at(location.position, location.len)?.to_vec());
        }
    }
    Ok(records)
}

/// The threads' tasks. `None` is only to read ahead, which lets them all fill the shuffle buffer.
fn draw_all(
    plan: Arc<Plan>,
    mut order: Order<Record>,
    mut intake: Intake,
) -> impl Iterator<Item = Option<Drawn>> {
    let (mut failed, mut primed) = (false, 0);
    std::iter::from_fn(move || {
        if failed || order.is_finished(&plan) {
            return None;
        }
        if order.counts.opened == 0 && primed < plan.threads {
            if primed == 0 {
                intake.lanes.prime(&order.files);
            }
            primed += 1;
            return Some(None);
        }
        primed = 0;
        let mut records = Vec::with_capacity(plan.size.min(USUAL_COUNT));
        intake.log.given.reserve(records.capacity());
        let failure =
            order.draw(&plan, &mut intake, plan.size, |record| records.push(record)).err();
        failed = failure.is_some();
        let is_batch = order.makes_batch(&plan, records.len()) && !(failed && records.is_empty());
        let counts = order.counts;
        order.settle(&plan, records.len(), is_batch);
        Some(Some(Drawn {
            records,
            is_batch,
            counts,
            log: std::mem::take(&mut intake.log),
            failure,
        }))
    })
}

/// If a record is refused, those before it make a short batch.
fn parse(drawn: Drawn, pool: &Arc<Pool>, lanes: &Lanes) -> Parsed {
    let Drawn { records, is_batch, counts, log, mut failure } = drawn;
    let (mut used, mut batch) = (records.len(), None);
    let mut rows = Held { plan: &pool.plan, records: &records };
    while is_batch && batch.is_none() {
        match pool.parse(&mut rows, used) {
            Ok(loan) => batch = Some(Batch::new(loan, counts.epoch, counts.batches)),
            Err(Refusal { row, error }) => {
                failure = Some(error);
                if !(1..used).contains(&row) || pool.plan.settings.remainder == Remainder::Drop {
                    break;
                }
                used = row;
            }
        }
    }
    lanes.recycle(records.into_iter());
    Parsed { used, batch, log, failure }
}

/// Records that have been read and checked.
struct Held<'a> {
    plan: &'a Plan,
    records: &'a [Record],
}

impl Rows for Held<'_> {
    #[inline]
    fn in_memory(&self, row: usize) -> &[u8] {
        self.records.get(row).map_or(&[], |record| record.data(self.plan))
    }

    #[inline]
    fn data(&mut self, row: usize, _: &Lookahead) -> Result<&[u8]> {
        Ok(self.records[row].data(self.plan))
    }

    fn place(&self, row: usize) -> (usize, Position) {
        let Location { file, position, .. } = self.records[row].location;
        (file, position)
    }
}
