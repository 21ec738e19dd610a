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
//! # What is refused
//!
//! `batch` refuses a pipeline with no source, sources whose specs differ from each other or from
//! the columns, a mask of unknown rank, of rank above 1 or of the wrong length, a size of zero, and
//! a `min_after_pop` that is not below the capacity. `Columns::new` refuses a dense or ragged
//! tensor of unknown rank, and an unknown size in a tensor that is only stacked. `with_spec` is
//! checked only when the pipeline is built, and not against each element.
//!
//! # TensorFlow's names
//!
//! | TensorFlow | feedline |
//! |---|---|
//! | `FIFOQueue` | `queue::Fifo`, or `queue::fifo(capacity)` on the heap; `queue::ByteFifo` for elements of varying size |
//! | `RandomShuffleQueue`, `min_after_dequeue` | `queue::ShuffleQueue` or `queue::shuffled`, `min_after_pop`. The same seed and calls give the same order |
//! | `PaddingFIFOQueue`, `dynamic_pad`, `padded_batch` | any queue, then `batch::PaddedBuilder`, `Form::Padded` or `Form::PaddedTo` |
//! | a queue shared by threads | `queue::blocking`, which gives a `Sender` and a `Receiver` |
//! | `enqueue`, `enqueue_many` | `push`, `push_many` |
//! | `dequeue`, `dequeue_many`, `dequeue_up_to` | `pop`, `pop_exact`, `pop_up_to` |
//! | `close`, `close(cancel_pending_enqueues=True)` | `close`, `cancel` |
//! | capacity -1 | `usize::MAX` |
//! | `CancelledError`, `OutOfRangeError`, `DeadlineExceededError` | `PushError::Closed`; `RecvError::Closed` or the iterator's end; `RecvError::TimedOut` or `PushError::Full` |
//! | `input_producer`, `string_input_producer` | `EpochProducer::items` |
//! | `range_input_producer`, `slice_input_producer` | `EpochProducer::range`, `EpochProducer::items(a)?.beside(b)` |
//! | `num_epochs`, `limit_epochs`, `Dataset.repeat` | `EpochProducer::epochs` and `forever`; `iter::repeat` |
//! | `match_filenames_once` | `files::matching` |
//! | `batch`, `shuffle_batch`, and their `_join` and `maybe_` forms | `batch::Pipeline`, with `source`, `filter`, `shuffle` and `batch` |
//! | `num_threads` | `BatchSource::threads` |
//! | `from_tensor_slices` | `iter::slices` |
//! | `enqueue_many=True`; with `keep_input` | `Pipeline::unbatch`; `unbatch_keeping` |
//! | `allow_smaller_final_batch=False`, `drop_remainder` | `drop_remainder` |
//! | `ragged_batch`, `sparse_batch` | `Form::Ragged`, `Form::Sparse` |
//! | `bucket_by_sequence_length`, `pad_to_bucket_boundary` | `Batching::by_length`, `pad_to_boundaries`; `batch::Buckets` in the core |
//! | `Dataset.shuffle`, `batch`, `unbatch`, `window`, `shard`, `interleave`, `prefetch` | the same names on `iter::Dataset`; `shift` is `hop`, and `shard` takes the index first |
//! | `Dataset.map(num_parallel_calls=…)` | `Dataset::parallel_map` |
//! | `QueueRunner`, `start_queue_runners`, `Coordinator` | threads that a pipeline starts when it is built and joins when it is dropped; `Sender::feed` on a thread of your own |
//! | static shapes of a batch | `AssembledBatches::spec` |
//! | `shared_name`, iterator string handles | `registry::Registry`, with `queue::Named`, `Pipeline::shared` and `Dataset::shared` |
//! | `name`, the `fraction_of_N_full` summary | `Staged::named`, `Stage::counters` |
//! | `random_shuffle`, integer `random_uniform`, `seed` | `random::shuffle`, `random::below`, `Philox::new(seed)`, with the same numbers for int32 and seeds below 2³¹ − 1 |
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
