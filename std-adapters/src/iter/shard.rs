use crate::queue::{Stage, at_least_one};
use crate::{Error, Result};

/// The adapter of [`Dataset::shard`](super::Dataset::shard). The elements of other
/// shards count as dropped.
#[must_use = "a dataset gives nothing unless it is iterated"]
pub struct Sharded<I> {
    source: I,
    count: usize,
    /// How many elements come before the next of this shard.
    to_skip: usize,
    stage: Stage,
}

staged!(Sharded<I>);

impl<I> Sharded<I> {
    pub(super) fn new(source: I, index: usize, count: usize) -> Result<Self> {
        if index >= at_least_one(count, "the number of shards", "shard")? {
            let error = Error::config(format!("there is no shard {index} of {count}"));
            return Err(error.in_stage("shard").with_remedy("count shards from 0"));
        }
        Ok(Self { source, count, to_skip: index, stage: Stage::new("shard") })
    }
}

impl<T, I: Iterator<Item = Result<T>>> Iterator for Sharded<I> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        loop {
            let item = self.source.next()?;
            if item.is_err() {
                return Some(item);
            }
            self.stage.count_received(1);
            if self.to_skip == 0 {
                self.to_skip = self.count - 1;
                self.stage.count_delivered(1);
                return Some(item);
            }
            self.to_skip -= 1;
            self.stage.count_dropped(1);
        }
    }
}
