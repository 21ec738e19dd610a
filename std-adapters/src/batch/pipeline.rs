use std::fmt;

use super::joined::{Inbox, Order};
use super::source::Step;
use super::{Assemble, AssembledBatches, BatchSource, Batching, Joined, Unbatch};
use crate::iter::Dataset;
use crate::queue::threads::catching;
use crate::queue::{self, Named, SettingError, Stage, Staged};
use crate::random::Philox;
use crate::registry::Registry;
use crate::structure::SpecBuf;
use crate::tensor::PartialShape;
use crate::{Error, Result};

/// How many elements can wait, beyond those that a shuffle keeps, unless a capacity is set.
const DEFAULT_ROOM: usize = 256;

/// Builds batches from sources that run on threads of their own.
///
/// [`map`](Self::map), [`filter`](Self::filter) and [`unbatch`](Self::unbatch) apply to the
/// sources added so far, on their threads. Nothing runs until [`batch`](Self::batch), which
/// refuses any wrong setting. With one source on one thread, the batches are always the same.
///
/// The first error or panic of any source ends the pipeline, after the elements before it.
/// Dropping the batches wakes every thread, waits for running closures, and joins them.
#[must_use = "nothing runs until `batch` is called"]
pub struct Pipeline<T> {
    steps: Vec<Step<T>>,
    plan: Plan,
}

/// All that does not depend on the type of the elements.
#[derive(Default)]
struct Plan {
    name: String,
    /// The specs, at this stage, of the sources that declared one.
    specs: Vec<SpecBuf>,
    capacity: Option<usize>,
    /// `min_after_pop`, and the seed.
    shuffle: Option<(usize, u64)>,
    registry: Option<&'static Registry>,
    stages: Vec<Stage>,
    /// The first invalid setting, which `batch` reports.
    refusal: Option<Error>,
}

impl Plan {
    fn accept<R>(&mut self, outcome: Result<R>) -> Option<R> {
        outcome.map_err(|error| _ = self.refusal.get_or_insert(error)).ok()
    }
}

impl<T: Send + 'static> Pipeline<T> {
    /// A pipeline with no source yet. `name` shows in its errors and counters.
    pub fn new(name: &str) -> Self {
        Self { steps: Vec::new(), plan: Plan { name: name.to_owned(), ..Plan::default() } }
    }

    /// Adds another source. The pipeline ends when all sources have ended.
    pub fn source(mut self, source: impl Into<BatchSource<T>>) -> Self {
        let mut source = source.into();
        if let (Some(first), Some(new)) = (self.plan.specs.first(), &source.spec) {
            let differ = |error| Error::config(format!("the sources differ: {error}"));
            self.plan.accept(first.common_supertype(new.view()).map_err(differ));
        }
        self.plan.specs.extend(source.spec.take());
        let steps = source.into_steps(&self.plan.name);
        self.steps.extend(self.plan.accept(steps).into_iter().flatten());
        self
    }

    /// Replaces each element. Every thread has its own clone of `map`.
    pub fn map<U: Send + 'static>(
        mut self,
        mut map: impl FnMut(T) -> Result<U> + Clone + Send + 'static,
    ) -> Pipeline<U> {
        self.plan.specs.clear();
        self.then("map", move |item, made| map(item).map(|item| made.push(item)).map(|()| 1))
    }

    /// Keeps the elements for which `keep` is true, and counts the others as dropped.
    pub fn filter(self, mut keep: impl FnMut(&T) -> bool + Clone + Send + 'static) -> Self {
        self.then("filter", move |item, made| {
            made.extend(keep(&item).then_some(item));
            Ok(1)
        })
    }

    /// Splits each element into its rows, which stay together: TensorFlow's `enqueue_many`.
    pub fn unbatch(self) -> Pipeline<T::Row>
    where
        T: Unbatch<Row: Send + 'static>,
    {
        self.unbatch_keeping(PartialShape::SCALAR, |_| [true])
    }

    /// As [`unbatch`](Self::unbatch), but keeps only the rows that `mask` marks.
    ///
    /// A `mask_shape` of rank 0 means one flag for the whole element, and of rank 1 a flag
    /// for each row. Any other is refused, and a mask that does not fit it is an error.
    pub fn unbatch_keeping<M: AsRef<[bool]>>(
        mut self,
        mask_shape: impl Into<PartialShape>,
        mut mask: impl FnMut(&T) -> M + Clone + Send + 'static,
    ) -> Pipeline<T::Row>
    where
        T: Unbatch<Row: Send + 'static>,
    {
        let (shape, specs) = (mask_shape.into(), std::mem::take(&mut self.plan.specs));
        self.plan.accept(check_mask_shape(shape, &specs));
        let row_specs = specs.iter().map(|spec| spec.unbatch().map_err(Error::config)).collect();
        self.plan.specs = self.plan.accept(row_specs).unwrap_or_default();

        self.then("unbatch", move |item, made| {
            let (mask, start) = (mask(&item), made.len());
            item.unbatch_into(made).map_err(Error::data)?;
            let (mask, rows) = (mask.as_ref(), made.len() - start);
            let needed = if shape.rank() == Some(0) { 1 } else { rows };
            if mask.len() != needed || shape.dim(0).is_some_and(|len| len != needed) {
                made.truncate(start);
                let found = mask.len();
                return Err(Error::data(format!(
                    "a mask of shape {shape} has {found} flags, for {rows} rows"
                )));
            }
            let mut flags = mask.iter().cycle();
            made.extract_if(start.., |_| flags.next() == Some(&false)).for_each(drop);
            Ok(rows)
        })
    }

    /// Lets `capacity` elements wait to be batched, counting those that a shuffle keeps.
    /// A batch may be larger. The default leaves room for 256.
    pub fn capacity(mut self, capacity: usize) -> Self {
        self.plan.capacity = Some(capacity);
        self
    }

    /// Shuffles with a buffer that still holds `min_after_pop` elements after each draw. That must
    /// be less than the [`capacity`](Self::capacity).
    ///
    /// This mixes the epochs of a source that repeats. To keep them apart, build a
    /// pipeline for each in [`repeat`](crate::iter::repeat).
    pub fn shuffle(mut self, min_after_pop: usize, seed: u64) -> Self {
        self.plan.shuffle = Some((min_after_pop, seed));
        self
    }

    /// Opens the pipeline's queue in `registry`, under the pipeline's name, so that other
    /// pipelines fill and drain the same one. Its settings and spec must agree with theirs.
    pub fn shared(mut self, registry: &'static Registry) -> Self {
        self.plan.registry = Some(registry);
        self
    }

    /// Checks every setting, and starts the threads.
    pub fn batch<C: Assemble<T>>(
        self,
        batching: impl Into<Batching<T, C>>,
    ) -> Result<AssembledBatches<Joined<T>, T, C>> {
        let name = self.plan.name.clone();
        self.start(batching.into()).map_err(|error| error.in_stage(&name))
    }

    fn start<C: Assemble<T>>(
        self,
        batching: Batching<T, C>,
    ) -> Result<AssembledBatches<Joined<T>, T, C>> {
        let Self { steps, plan } = self;
        let Plan { name, specs, capacity, shuffle, registry, mut stages, refusal } = plan;
        refusal.map_or(Ok(()), Err)?;
        if steps.is_empty() {
            return Err(Error::config("there is no source"));
        }
        let wanted = batching.column.input_spec();
        for (wanted, spec) in wanted.iter().cycle().zip(&specs) {
            wanted.check_compatible(spec.view()).map_err(Error::config)?;
        }
        let spec = wanted.map(SpecBuf::from).or(specs.into_iter().next());
        let min_after_pop = shuffle.map_or(0, |(min_after_pop, _)| min_after_pop);
        let capacity = capacity.unwrap_or(min_after_pop.saturating_add(DEFAULT_ROOM));
        if shuffle.is_some() && min_after_pop >= capacity {
            return Err(SettingError::MinNotBelowCapacity { min_after_pop, capacity }.into());
        }

        let mut batches = AssembledBatches::new(&format!("{name}/batch"), batching, || {
            let room = capacity - min_after_pop;
            let (sender, receiver) = match registry {
                Some(registry) => Named::fifo(registry, &name, (spec, shuffle), room)
                    .map(|named| (named.sender(), named.receiver()))?,
                None => queue::blocking(&name, queue::fifo(room))?,
            };
            let inbox = Inbox::start(steps, sender, receiver.watched(&mut stages))?;
            // Shuffling on the consumer's thread makes the order independent of timing.
            let Some((_, seed)) = shuffle else { return Ok(Joined(Order::AsTheyCome(inbox))) };
            let shuffled = inbox.shuffle(min_after_pop + 1, Philox::new(seed))?;
            let shuffled = shuffled.named(&format!("{name}/shuffle")).watched(&mut stages);
            Ok(Joined(Order::Shuffled(shuffled)))
        })?;
        batches.upstream = stages;
        Ok(batches)
    }

    /// Adds a stage to every thread. `apply` adds what it makes of one element to a list,
    /// and returns how many it considered; the difference counts as dropped.
    fn then<U: 'static>(
        self,
        verb: &str,
        apply: impl FnMut(T, &mut Vec<U>) -> Result<usize> + Clone + Send + 'static,
    ) -> Pipeline<U> {
        let Self { steps, mut plan } = self;
        let extend = |(thread, mut step): (usize, Step<T>)| -> Step<U> {
            let stage = Stage::new(&format!("{}/{verb} {thread}", plan.name));
            plan.stages.push(stage.clone());
            let (mut apply, mut inputs) = (apply.clone(), Vec::new());
            Box::new(move |made| {
                let more = catching(|| step(&mut inputs)).flatten();
                let mut inputs = inputs.drain(..);
                while let Some(item) = inputs.next() {
                    let before = made.len();
                    let applied = catching(|| apply(item, made)).flatten();
                    let (seen, kept) = (*applied.as_ref().unwrap_or(&1), made.len() - before);
                    stage.count_received(seen);
                    stage.count_delivered(kept);
                    stage.count_dropped(seen.saturating_sub(kept));
                    if let Err(error) = applied {
                        stage.count_refused(inputs.len());
                        return Err(stage.blame(error));
                    }
                }
                more
            })
        };
        let steps = steps.into_iter().enumerate().map(extend).collect();
        Pipeline { steps, plan }
    }
}

fn check_mask_shape(mask: PartialShape, specs: &[SpecBuf]) -> Result<()> {
    let tensors = specs.iter().flat_map(|spec| spec.view().components());
    let other_rows = tensors.filter_map(|t| t.shape().dim(0)).find(|&n| Some(n) != mask.dim(0));
    let message = match (mask.rank(), mask.dim(0).zip(other_rows)) {
        (None, _) => "the rank of the mask must be known".to_owned(),
        (Some(2..), _) => format!("the mask must have rank 0 or 1, not the shape {mask}"),
        (_, Some((flags, rows))) => format!("a mask of {flags} for {rows} rows"),
        _ => return Ok(()),
    };
    Err(Error::config(message))
}

impl<T> fmt::Debug for Pipeline<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pipeline = f.debug_struct("Pipeline");
        pipeline.field("name", &self.plan.name).field("threads", &self.steps.len());
        pipeline.finish_non_exhaustive()
    }
}
