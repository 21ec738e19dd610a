use feedline_alloc::batch::{AssembledBatch, Batcher, Buckets, Columns};

use super::settings::{Length, Remainder};
use super::{Assemble, Batching, Stack, memory};
use crate::iter::Input;
use crate::queue::Stage;
use crate::structure::{Element, Spec};
use crate::{Error, Result};

/// The batches of a [`Pipeline`](crate::batch::Pipeline), or of
/// [`Dataset::batch`](crate::iter::Dataset::batch).
///
/// An error, or an element that does not fit, ends the batch like the end of the input.
/// The error comes next, and then batching goes on if the input does.
#[must_use = "a dataset gives nothing unless it is iterated"]
pub struct AssembledBatches<I, T, C = Stack<T>> {
    input: Input<I>,
    buckets: Buckets<Vec<usize>>,
    length: Option<Length<T>>,
    batchers: Vec<Batcher<C>>,
    /// An empty column with the batchers' configuration, which supplies the spec.
    pattern: C,
    /// How many batchers have been flushed since the input paused.
    flushed: usize,
    pub(crate) upstream: Vec<Stage>,
    stage: Stage,
}

staged!(AssembledBatches<I, T, C>);

impl<T, I: Iterator<Item = Result<T>>, C: Assemble<T>> AssembledBatches<I, T, C> {
    /// `start` is called only if `batching` is good.
    pub(crate) fn new(
        name: &str,
        batching: Batching<T, C>,
        start: impl FnOnce() -> Result<I>,
    ) -> Result<Self> {
        let Batching { sizes, boundaries, pads_to_boundaries, length, column, remainder } =
            batching;
        let buckets = Buckets::new(boundaries)?;
        if sizes.len() != buckets.count() {
            let (sizes, buckets) = (sizes.len(), buckets.count());
            return Err(Error::config(format!("{sizes} batch sizes for {buckets} buckets")));
        }
        if pads_to_boundaries && buckets.count() == 1 {
            return Err(Error::config("there is no boundary to pad to"));
        }
        let is_even = !matches!(remainder, Remainder::Keep) && sizes.iter().all(|&n| n == sizes[0]);
        let rows = is_even.then_some(sizes[0]);
        let batcher = |(index, size)| {
            // The last bucket has no upper bound. Given the previous bucket's, it refuses every
            // row.
            let longest = || buckets.longest(index).or_else(|| buckets.longest(index - 1));
            let column = column.fresh(rows, pads_to_boundaries.then(longest).flatten())?;
            // Check a full batch only with padding. Otherwise the size may be far above the row
            // count.
            let rows = if matches!(remainder, Remainder::Pad(_)) { size } else { 1 };
            let bytes = column.least_row_bytes().saturating_mul(rows as u64);
            memory::check(bytes, &format!("a batch of {size}"))?;
            let batcher = Batcher::new(size, column)?;
            Ok(match remainder {
                Remainder::Keep => batcher,
                Remainder::Drop => batcher.drop_remainder(),
                Remainder::Pad(pad) => pad(batcher),
            })
        };
        Ok(Self {
            batchers: sizes.into_iter().enumerate().map(batcher).collect::<Result<_>>()?,
            pattern: column.fresh(rows, None)?,
            input: Input::new(start()?),
            buckets,
            length,
            flushed: 0,
            upstream: Vec::new(),
            stage: Stage::new(name),
        })
    }

    /// The stages of the pipeline from first to last, this one included.
    pub fn stages(&self) -> Vec<Stage> {
        self.upstream.iter().chain([&self.stage]).cloned().collect()
    }

    /// The batch that the bucket at `index` has ready, if any.
    #[inline]
    fn deliver(&mut self, index: usize) -> Option<AssembledBatch<C::Data>> {
        let batcher = &mut self.batchers[index];
        let batch = batcher.advance().then(|| batcher.take_current(C::take))??;
        self.stage.count_delivered(batch.real_len());
        Some(batch)
    }

    /// Ends the batch of the bucket at `index`.
    fn flush(&mut self, index: usize) -> Result<Option<AssembledBatch<C::Data>>> {
        let batcher = &mut self.batchers[index];
        let held = batcher.len();
        let flushed = batcher.flush().inspect_err(|_| batcher.discard());
        let batch = self.deliver(index);
        self.stage.count_dropped(if batch.is_some() { 0 } else { held });
        flushed.map(|()| batch).map_err(|error| self.stage.blame(error.into()))
    }
}

impl<I, T> AssembledBatches<I, T, Columns> {
    /// The spec of every batch. Its first dimensions are known unless their size can vary.
    pub fn spec(&self) -> Spec<'_> {
        self.pattern.spec()
    }
}

impl<T, I: Iterator<Item = Result<T>>, C: Assemble<T>> Iterator for AssembledBatches<I, T, C> {
    type Item = Result<AssembledBatch<C::Data>>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(item) = self.input.pull() {
            self.stage.count_received(1);
            let index = self.length.as_mut().map_or(0, |len| self.buckets.index_of(len(&item)));
            if let Err(error) = self.pattern.push_into(&mut self.batchers[index], item) {
                self.stage.count_dropped(1);
                self.input.pause(self.stage.blame(error));
            } else if let Some(batch) = self.deliver(index) {
                return Some(Ok(batch));
            }
        }
        if self.input.was_stopped() {
            return self.input.resume();
        }
        while self.flushed < self.batchers.len() {
            self.flushed += 1;
            if let Some(outcome) = self.flush(self.flushed - 1).transpose() {
                return Some(outcome);
            }
        }
        self.flushed = 0;
        self.input.resume()
    }
}
