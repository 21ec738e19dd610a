//! [`feedline_alloc::sequence`], fed from an iterator and its threads.
//!
//! ```
//! use feedline::buffer::Heap;
//! use feedline::iter::Dataset;
//! use feedline::sequence::{Segments, Sequence, Settings, StateSaver};
//!
//! let load = |id: u32| Ok(Sequence::new(id, vec![[0.5f32; 6]; 90]));
//! let recordings = (0..10).map(Ok).parallel_map(3, load)?.prefetch(100)?;
//! let saver = StateSaver::new(Settings::unroll(20).batch_size(4), 0.0, Heap::new())?;
//!
//! let mut segments = Segments::new(recordings, saver);
//! while segments.advance()? {
//!     let add = |sum: f32, step: &[f32; 6]| sum + step[0];
//!     segments.current().finish(|row| row.steps().iter().fold(*row.state(), add));
//! }
//! assert_eq!(segments.saver().counts().steps_delivered, 900);
//! # Ok::<(), feedline::Error>(())
//! ```
//!
//! # Limits
//!
//! | What | Limit | Beyond it |
//! |---|---|---|
//! | Sequences in flight | the slots given, at least the batch size and at most 2³¹ − 1 | `SaverError::Full`, `TooFewSlots` |
//! | A live stream's waiting steps | its backlog, at least the unroll length | `Full` until a batch is finished; `BacklogTooSmall` if none would help |
//! | Gaps that wait in one stream | 1 | `Full` |
//! | Steps and segments of one stream in a snapshot | below 2⁶² | `RestoreError::Malformed` |
//! | An `ElementSaver`'s tensors | steps and context dense or sparse, states dense; dense sizes known but for time; sparse entries in order of time | an error that names the tensor's path |
//! | Tensors in a `SparseTable` | 2³² − 1, each with under 4 GiB of strings | `TableError::Slots`, `Words` |
//! | A stale handle | detected, unless its slot has since been reused 2³² times | |
//!
//! The saver finds keys with an unkeyed hash, so keys chosen to collide make the cost of a push
//! linear in the number of sequences in flight.
//!
//! # TensorFlow's names
//!
//! | TensorFlow 1.15 | feedline |
//! |---|---|
//! | `SequenceQueueingStateSaver` | `sequence::StateSaver` for Rust types, `ElementSaver` for named tensors |
//! | `batch_sequences_with_states`, `num_threads` | `sequence::Segments`, over `parallel_map` or `prefetch` |
//! | `input_key`, `input_sequences`, `input_context`, `input_length` | `Sequence::new(key, steps)`, `with_context`, `with_len` |
//! | `num_unroll`, `batch_size`, `allow_small_batch`, `pad`, `make_keys_unique` | `Settings::unroll`, `batch_size`, `small_batches`, `pad`, `unique_keys` |
//! | `capacity` | the number of slots |
//! | `prefetch_op`; `next_batch` | `push`; `advance`, then `current` |
//! | `NextQueuedSequenceBatch` | `SegmentBatch`, `ElementSegmentBatch` |
//! | `key`, `next_key`, `sequence`, `sequence_count`, `length`, `total_length`, `insertion_index` | `Row::key`, `next_key`, `number`, `count`, `len`, `total_len`, `insertion_index` |
//! | `sequences`, `context`, `state(name)`, `save_state` | `steps`, `context`, `states`, `finish` |
//! | `close`, `close(cancel_pending_enqueues=True)` | `close`, `cancel` |
//! | `_add_sparse_to_tensors_map`, `_add_many_sparse_to_tensors_map`, `_take_many_sparse_from_tensors_map` | `SparseTable::add`, `add_many`, `take_many`; `open_table` for `shared_name` |
//!
//! # Differences from TensorFlow
//!
//! | Case | TensorFlow | feedline |
//! |---|---|---|
//! | A state is never saved | hangs, or ends early without notice | `finish` saves every state; without it the next `advance` is an error |
//! | A state is saved twice; a sequence is refused | leaves a half-made entry, which can hang the end | an error that changes nothing |
//! | Closed with too few sequences for a batch, small batches off | can hang | ends, and `counts` and `into_leftovers` tell what is left |
//! | Closed while a reader waits | hangs, or loses last segments | the reader gets a small batch |
//! | A key that is still in flight | refused only if a waiting segment has the same full key | always refused, unless `unique_keys` is set |
//! | Unique keys | a random number is appended, and may collide | `#` and the insertion index |
//! | `insertion_index` | counts from `i64::MIN` | counts from 0 |
//! | A small batch's sparse tensors | claim the full batch size | have the real number of rows |
//! | Saving after a cancel | fails | succeeds; the rest of the sequence is dropped and counted |
//! | Small batches after closing | off for the bare saver | on |
//! | Bool steps that need padding; empty context; a colon in a state's name; no state | refused | accepted |
//! | A negative length | counts as 0 | cannot be written |
//! | A sequence of unknown length | not offered | `Sequence::live` |

mod saver;
mod segments;

pub use feedline_alloc::sequence::*;
pub use saver::Saver;
pub use segments::Segments;
