//! The storage that batches are parsed into, and that comes back when they are dropped.

use std::mem;
use std::sync::{Arc, Mutex};

use super::lanes::{Record, lock};
use super::order::Counts;
use super::plan::Plan;
use super::schema::{Column, Output, Refusal};
use super::{Batch, Remainder};
use crate::Error;
use crate::format::example::{ParseError, Parser};
use crate::vector::prefetch;
use crate::wire::Hardware;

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
    plan: Arc<Plan>,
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

    /// The batch of `records`. If one is refused, the batch of those before it, and why.
    pub fn parse(
        self: &Arc<Self>,
        mut records: &[Record],
        counts: Counts,
    ) -> (Option<Batch>, Option<Error>) {
        let plan = &*self.plan;
        let mut buffers = lock(&self.free).pop().unwrap_or_else(|| {
            let (columns, outputs) = plan.schema.buffers();
            Buffers { columns, outputs, mask: Vec::new() }
        });
        let mut failure = None;
        while let Err(Refusal { row, error }) = buffers.fill(plan, records) {
            let Some(Record { location, .. }) = records.get(row) else {
                return (None, Some(error));
            };
            let path = &plan.settings.files[location.file];
            let remedy = match plan.settings.features[..] {
                [] if plan.settings.raw => "use a smaller batch",
                [] => "the features were guessed, so name those that you want",
                _ => "`feedline inspect` lists the features of a file",
            };
            failure = Some(error.in_file(path).at(location.position.into()).with_remedy(remedy));
            records = &records[..row];
            if records.is_empty() || plan.settings.remainder == Remainder::Drop {
                return (None, failure);
            }
        }
        (Some(Batch::new(Loan { buffers, pool: Arc::clone(self) }, counts)), failure)
    }
}

impl Buffers {
    fn fill(&mut self, plan: &Plan, records: &[Record]) -> Result<(), Refusal> {
        let refuse = |row| {
            move |error: ParseError| Refusal { row, error: Error::data(plan.schema.explain(error)) }
        };
        let specs = plan.schema.column_specs();
        let mut parser = Parser::new(&specs, &mut self.columns, Hardware).map_err(refuse(0))?;
        for (row, Record { data, .. }) in records.iter().enumerate() {
            // A record has left the cache during its stay in the shuffle buffer.
            if let Some(Record { data, .. }) = records.get(row + 2) {
                prefetch(data);
            }
            if plan.settings.raw { parser.push_raw(data) } else { parser.push(data) }
                .map_err(refuse(row))?;
        }
        let len = if plan.settings.remainder == Remainder::Pad { plan.size } else { records.len() };
        (records.len()..len).try_for_each(|row| parser.push_blank().map_err(refuse(row)))?;
        self.mask.clear();
        self.mask.extend((0..len).map(|row| row < records.len()));
        plan.schema.arrange(&self.columns, &mut self.outputs)
    }
}
