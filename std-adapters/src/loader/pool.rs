//! The storage that batches are parsed into, and that comes back when they are dropped.

use std::mem;
use std::sync::{Arc, Mutex};

use super::Remainder;
use super::lanes::lock;
use super::plan::Plan;
use super::schema::{Column, Output, Refusal};
use crate::format::example::{ParseError, Parser};
use crate::format::tfrecord::Position;
use crate::wire::vector::Lookahead;
use crate::{Error, Result};

/// How many rows ahead it pays to prefetch. Shuffled records are not in the cache.
const ROWS_AHEAD: usize = 2;

/// The records of one batch, which are asked for in order.
pub(super) trait Rows {
    /// The memory that `row` will be read from: none if it is in a file, or past the last row.
    fn in_memory(&self, row: usize) -> &[u8];

    /// The data of a record, checked with `lookahead` if it has not been yet. An error names its
    /// file and place.
    fn data(&mut self, row: usize, lookahead: &Lookahead) -> Result<&[u8]>;

    /// Its file, and its position there.
    fn place(&self, row: usize) -> (usize, Position);
}

/// The storage of one batch.
#[derive(Default)]
pub(super) struct Buffers {
    pub columns: Vec<Column>,
    pub outputs: Vec<Output>,
    pub mask: Vec<bool>,
}

/// Lends storage to one thread's batches, so that it stays in that core's cache. An empty pool
/// allocates, so a consumer may keep any number of batches.
pub(super) struct Pool {
    pub plan: Arc<Plan>,
    free: Mutex<Vec<Buffers>>,
}

pub(super) struct Loan {
    pub buffers: Buffers,
    pool: Arc<Pool>,
}

impl Loan {
    pub fn plan(&self) -> &Plan {
        &self.pool.plan
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut free = lock(&self.pool.free);
        // More than can be in flight would never be used.
        if free.len() < 2 * self.pool.plan.threads + 2 {
            free.push(mem::take(&mut self.buffers));
        }
    }
}

impl Pool {
    pub fn new(plan: Arc<Plan>) -> Self {
        Self { plan, free: Mutex::default() }
    }

    /// Parses the first `count` of `rows`, or says which of them is refused and why.
    pub fn parse(self: &Arc<Self>, rows: &mut impl Rows, count: usize) -> Result<Loan, Refusal> {
        let plan = &*self.plan;
        let mut buffers = lock(&self.free).pop().unwrap_or_else(|| {
            let (columns, outputs) = plan.schema.buffers();
            Buffers { columns, outputs, mask: Vec::new() }
        });
        let Err(Refusal { row, mut error }) = buffers.fill(plan, rows, count) else {
            return Ok(Loan { buffers, pool: Arc::clone(self) });
        };
        if row < count && error.path().is_none() {
            let (file, position) = rows.place(row);
            let remedy = match plan.settings.features[..] {
                [] if plan.settings.raw => "use a smaller batch",
                [] => "the features were guessed, so name those that you want",
                _ => "`feedline inspect` lists the features of a file",
            };
            error =
                error.in_file(&plan.settings.files[file]).at(position.into()).with_remedy(remedy);
        }
        Err(Refusal { row, error })
    }
}

impl Buffers {
    fn fill(&mut self, plan: &Plan, rows: &mut impl Rows, count: usize) -> Result<(), Refusal> {
        let refuse = |row| {
            move |error: ParseError| Refusal { row, error: Error::data(plan.schema.explain(error)) }
        };
        let (specs, lookahead) = (plan.schema.column_specs(), Lookahead::default());
        let mut parser = Parser::new(&specs, &mut self.columns, &lookahead).map_err(refuse(0))?;
        for row in 0..count {
            lookahead.turn_to(rows.in_memory(row + ROWS_AHEAD));
            let data = rows.data(row, &lookahead).map_err(|error| Refusal { row, error })?;
            if plan.settings.raw { parser.push_raw(data) } else { parser.push(data) }
                .map_err(refuse(row))?;
        }
        let len = if plan.settings.remainder == Remainder::Pad { plan.size } else { count };
        (count..len).try_for_each(|row| parser.push_blank().map_err(refuse(row)))?;
        self.mask.clear();
        self.mask.extend((0..len).map(|row| row < count));
        plan.schema.arrange(&self.columns, &mut self.outputs)
    }
}
