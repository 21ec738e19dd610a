//! [`feedline_alloc::batch`] with threads.
//!
//! A [`Pipeline`] is TensorFlow's eight batching functions in one: sources on threads, an
//! optional filter, an optional shuffle, and batches as a [`Batching`] describes them.
//!
//! ```
//! use feedline::batch::{Batching, Pipeline};
//!
//! let batches = Pipeline::new("train")
//!     .source((0..50).map(Ok))
//!     .source((50..100).map(Ok))
//!     .filter(|number| number % 2 == 0)
//!     .shuffle(16, 7)
//!     .batch(Batching::new(8).pad_remainder())?;
//!
//! let real_rows: Vec<_> = batches.map(|batch| Ok(batch?.real_len())).collect::<feedline::Result<_>>()?;
//! assert_eq!(real_rows, [8, 8, 8, 8, 8, 8, 2]);
//! # Ok::<(), feedline::Error>(())
//! ```
//!
//! # Differences from TensorFlow
//!
//! | Case | TensorFlow | feedline |
//! |---|---|---|
//! | The last partial batch | dropped without notice by the `batch` functions | kept; or dropped and counted, or padded with a mask |
//! | A producer fails or panics | the consumer sees a normal end, or hangs | every consumer gets the cause, after the elements before it |
//! | An error in the middle of a batch | the elements before it are lost | they come first, as a short batch |
//! | Two producers on one queue | the first to finish closes it | the last does |
//! | `dequeue_many` times out | the elements that it took are lost | they stay in the caller's batch, which a later call completes |
//! | The queue closes under a waiting `dequeue_many` | the elements that it took go back | they stay in the caller's batch |
//! | Closing twice | `CancelledError` | no effect |
//! | Capacity 0; an empty range | blocks for ever; ends or hangs | refused |
//! | A producer's default | shuffled, for ever | in order, one epoch |
//! | A producer's shuffled order | `random_shuffle` of a table | a `Permutation` with no table, so another order for the same seed |
//! | Slices of unequal length | cut, or an error at the bad index | refused when the producer is made |
//! | `shuffle_batch` with one thread and a seed | the order depends on timing | always the same: each element is drawn from `min_after_pop + 1` |
//! | `Dataset.shuffle(seed=…)` | an order of its own | the order of a `RandomShuffleQueue` |
//! | `keep_input` | a tensor | a closure, so a vector mask without `unbatch` cannot be written |
//! | Padding with shuffling; padding beside sparse or ragged tensors | not offered | any mix |
//! | Dict keys | any Python value, sorted by its text | strings, sorted bytewise |
//! | A shared shuffle queue opened without a seed | matches any seed | there is always a seed, and it must match |

mod joined;
mod pipeline;
mod source;

pub use feedline_alloc::batch::*;
pub use joined::Joined;
pub use pipeline::Pipeline;
pub use source::BatchSource;

pub use crate::iter::batching::{Assemble, AssembledBatches, Batching, Stack};
