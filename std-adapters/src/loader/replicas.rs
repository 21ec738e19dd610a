//! Dividing a worker's batches among its replicas, as `tf.distribute` does.

use std::iter::repeat_n;

use super::{Batch, Batches, Remainder};
use crate::queue::at_least_one;
use crate::structure::{Kind, SpecBuf};
use crate::{Error, Result};

/// Every replica gets a piece, even an empty one, so their number is bounded.
const MAX_REPLICAS: usize = 1 << 16;

/// The batch size of each of `replicas` that together take `global` records a step.
///
/// It must divide exactly, or the replicas' gradients would not weigh the same.
pub fn per_replica_batch_size(global: usize, replicas: usize) -> Result<usize> {
    if global.is_multiple_of(check(replicas)?) {
        return Ok(global / replicas);
    }
    Err(Error::config(format!("a batch of {global} does not divide among {replicas} replicas")))
}

impl Batches {
    /// The spec of each batch: a dict of the features. The number of rows is known unless
    /// the remainder is kept.
    pub fn spec(&self) -> SpecBuf {
        self.plan().spec.clone()
    }

    /// The spec of each batch once it is [split](Batch::split): a dict of per-replica specs.
    pub fn per_replica_spec(&self, replicas: usize) -> Result<SpecBuf> {
        let plan = self.plan();
        check(replicas)?;
        let rows = per_replica_batch_size(plan.size, replicas).ok();
        let rows = rows.filter(|_| plan.settings.remainder != Remainder::Keep);
        plan.schema
            .spec(rows, |piece| SpecBuf::new(Kind::PerReplica, "", repeat_n(("", piece), replicas)))
    }
}

fn check(replicas: usize) -> Result<usize> {
    if replicas > MAX_REPLICAS {
        return Err(Error::config(format!("{replicas} replicas are more than {MAX_REPLICAS}")));
    }
    at_least_one(replicas, "the number of replicas", "loader")
}

impl Batch {
    /// One piece for each of `replicas`, of `len / replicas` rows rounded up. The last pieces
    /// may be short or empty.
    pub fn split(&self, replicas: usize) -> Result<Vec<Self>> {
        let each = self.len().div_ceil(check(replicas)?);
        let edge = |replica: usize| replica.saturating_mul(each).min(self.len());
        let pieces = (0..replicas).map(|replica| self.piece(edge(replica)..edge(replica + 1)));
        pieces.collect::<Result<_, _>>().map_err(Error::data)
    }
}
