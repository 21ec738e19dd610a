//! What `Iterator` lacks as a dataset.
//!
//! A [`Dataset`] is any iterator of [`Result`]s; `.map(Ok)` makes one of a plain
//! iterator. An error keeps its place: every adapter first gives out what came
//! before it, then the error, and goes on if its input does.
//!
//! ```
//! use feedline::iter::{self, Dataset, Staged};
//! use feedline::random::Philox;
//!
//! let mut stages = Vec::new();
//! let epoch = |epoch| (0..100u32).map(Ok).shard(0, 2)?.shuffle(16, Philox::for_epoch(7, epoch));
//! let squares = iter::repeat(Some(3), epoch)?
//!     .parallel_map(2, |n| Ok(n * n))?.named("square").watched(&mut stages)
//!     .prefetch(8)?.watched(&mut stages);
//!
//! assert_eq!(squares.count(), 150);
//! assert!(stages[0].to_string().starts_with("square: 150 in, 150 out, 0 dropped"));
//! # Ok::<(), feedline::Error>(())
//! ```
//!
//! # Dropping
//!
//! Dropping an adapter wakes its threads from any feedline queue or shared dataset, waits for
//! running closures, and joins them.
//!
//! Dropping one reader of a `shared()` dataset loses the elements that it has taken, and does not
//! affect the other readers. If its thread is blocked inside the dataset, it is woken by an error
//! that travels through the adapters. feedline's adapters do not count that error as an element.
//! `zip`, `take` and `enumerate` would, so put a `prefetch` between those and `shared()`.

/// Gives an adapter with a `stage` field its [`Staged`] and `Debug`.
macro_rules! staged {
    ($adapter:ident<$($parameter:ident),*>) => {
        impl<$($parameter),*> $crate::queue::Staged for $adapter<$($parameter),*> {
            fn stage(&self) -> &$crate::queue::Stage {
                &self.stage
            }
        }

        impl<$($parameter),*> std::fmt::Debug for $adapter<$($parameter),*> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($adapter)).field(&self.stage).finish()
            }
        }
    };
}

pub(crate) mod batching;
mod handle;
mod input;
mod interleave;
mod parallel;
mod repeat;
mod shard;
mod shared;
mod shuffle;
mod unbatch;
mod window;

use batching::{Assemble, AssembledBatches, Batching};
use feedline_alloc::batch::Unbatch;
pub(crate) use input::Input;
pub use interleave::Interleave;
pub(crate) use parallel::check_threads;
pub use parallel::{ParallelMap, Prefetch};
pub use repeat::{Repeat, repeat};
pub use shard::{Sharded, Sharding, auto_shard};
pub use shared::SharedDataset;
pub use shuffle::Shuffle;
pub use unbatch::{Unbatched, slices};
pub use window::Windowed;

use crate::Result;
#[doc(no_inline)]
pub use crate::queue::Staged;
use crate::random::rand_core::Rng;

/// Adapters for any iterator of results. A size or count of zero is refused.
///
/// Each adapter is [`Staged`]: it has a name and counters.
pub trait Dataset<T>: Iterator<Item = Result<T>> + Sized {
    /// Mixes elements in a buffer of `capacity`, drawing only when that is full or the
    /// input has ended. So the order depends on `rng` alone.
    fn shuffle<R: Rng>(self, capacity: usize, rng: R) -> Result<Shuffle<Self, T, R>> {
        Shuffle::new(self, capacity, rng)
    }

    /// Gathers elements into batches: of a size, or as a [`Batching`] describes them.
    fn batch<C: Assemble<T>>(
        self,
        batching: impl Into<Batching<T, C>>,
    ) -> Result<AssembledBatches<Self, T, C>> {
        AssembledBatches::new("batch", batching.into(), || Ok(self))
            .map_err(|error| error.in_stage("batch"))
    }

    /// Splits each batch into its rows.
    fn unbatch(self) -> Unbatched<Self, T::Row>
    where
        T: Unbatch,
    {
        Unbatched::new(self)
    }

    /// Keeps shard `index` of `count`: the elements whose position modulo `count` is `index`. Every
    /// shard gets every error.
    fn shard(self, index: usize, count: usize) -> Result<Sharded<Self>> {
        Sharded::new(self, index, count)
    }

    /// Gives `size` neighbours at a time, starting `hop` further on each time.
    fn window(self, size: usize, hop: usize) -> Result<Windowed<Self, T>>
    where
        T: Clone,
    {
        Windowed::new(self, size, hop)
    }

    /// Opens `cycle` of these datasets at once, and takes `block` elements from each in turn.
    fn interleave<U>(self, cycle: usize, block: usize) -> Result<Interleave<Self, T::IntoIter>>
    where
        T: IntoIterator<Item = Result<U>>,
    {
        Interleave::new(self, cycle, block)
    }

    /// Runs the upstream adapters on a thread, which works up to `capacity` elements ahead.
    ///
    /// A panic there ends the dataset with an error. Dropping the adapter wakes the
    /// thread from any queue of this crate, waits for running closures, and joins it.
    fn prefetch(self, capacity: usize) -> Result<Prefetch<T>>
    where
        Self: Send + 'static,
        T: Send + 'static,
    {
        Prefetch::new(self, capacity)
    }

    /// Applies `map` on `threads` threads, and keeps the order. Each thread has its own
    /// clone of `map`. Panics and dropping are as for [`prefetch`](Self::prefetch).
    fn parallel_map<U, F>(self, threads: usize, map: F) -> Result<ParallelMap<U>>
    where
        Self: Send + 'static,
        F: FnMut(T) -> Result<U> + Clone + Send + 'static,
        U: Send + 'static,
    {
        ParallelMap::new(self, threads, |_| map.clone())
    }

    /// Lets several threads, or the users of a [`Registry`](crate::registry::Registry),
    /// read this dataset through clones. Each element goes to one of them.
    ///
    /// Dropping a reader's [`prefetch`](Self::prefetch) loses only the elements that it had already
    /// taken. If its thread is waiting in this dataset, it is stopped by an error that passes
    /// through the adapters upstream. This crate's adapters do not count that error as an element,
    /// but `zip`, `take` and `enumerate` would, so put a `prefetch` between those and `shared`.
    fn shared(self) -> SharedDataset<T>
    where
        Self: Send + 'static,
    {
        SharedDataset::new(self)
    }
}

impl<T, I: Iterator<Item = Result<T>>> Dataset<T> for I {}
