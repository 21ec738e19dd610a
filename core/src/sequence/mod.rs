//! Long sequences cut into segments that carry their state.
//!
//! A recurrent model sees a long sequence a few steps at a time. A [`StateSaver`]
//! cuts sequences into such segments and batches one segment from each of several
//! sequences. Finishing a batch saves each row's state for that sequence's next segment.
//!
//! ```
//! use feedline_core::sequence::{SaverError, Sequence, Settings, SequenceSlot, StateSaver};
//!
//! let mut saver = StateSaver::new(Settings::unroll(2).batch_size(2), 0, [SequenceSlot::EMPTY; 2])?;
//! saver.push(Sequence::new("odd", &[1, 3, 5, 7, 9][..]))?;
//! saver.push(Sequence::new("even", &[2, 4][..]))?;
//! saver.close();
//!
//! let mut sums = Vec::new();
//! while saver.advance()? {
//!     saver.current().finish(|row| {
//!         let sum = row.state() + row.steps().iter().sum::<i32>();
//!         sums.push(format!("{} {sum}", row.key()));
//!         sum
//!     });
//! }
//! assert_eq!(sums[..2], ["00000_of_00003:odd 4", "00000_of_00001:even 6"]);
//! assert_eq!(sums[2..], ["00001_of_00003:odd 16", "00002_of_00003:odd 25"]);
//! # Ok::<(), SaverError>(())
//! ```
//!
//! A live stream gets its steps as they arrive:
//!
//! ```
//! use feedline_core::sequence::{SaverError, Sequence, Settings, SequenceSlot, StateSaver};
//!
//! let mut saver = StateSaver::new(Settings::unroll(4), 0.0, [SequenceSlot::EMPTY; 1])?;
//! saver.push(Sequence::live("wrist", [[0.0f32; 3]; 4]))?;
//! for _ in 0..100 {
//!     saver.append("wrist", &[[0.0, 0.0, 1.0]])?;
//!     while saver.advance()? {
//!         let smooth = |level: f32, step: &[f32; 3]| 0.9 * level + 0.1 * step[2];
//!         saver.current().finish(|row| row.steps().iter().fold(*row.state(), smooth));
//!     }
//! }
//! assert_eq!(saver.counts().steps_delivered, 100);
//! # Ok::<(), SaverError>(())
//! ```
//!
//! # Sparse tensors without a heap
//!
//! Without a heap, put sparse tensors in a `SparseTable` and send their handles through the saver.
//! `table_words_len` sizes it, and `open_table` shares one on the heap by name.
//!
//! | For | Add with | Read with |
//! |---|---|---|
//! | a sequence | `add_segments`: a handle for each segment | `take_many` |
//! | single rows | `add_many`: a handle for each row | `take_many` |
//! | context | `add` | `copy_many`, then `remove` at the last segment |

mod batch;
mod by_key;
mod error;
mod input;
mod key;
mod live;
mod persist;
mod position;
mod progress;
mod ready;
mod row;
mod saver;
mod schedule;
mod settings;
mod slot;
mod snapshot;
mod table;

pub use batch::SegmentBatch;
pub use error::{Refused, SaverError};
pub use input::Sequence;
pub use key::SegmentKey;
pub use live::Live;
pub use persist::Persist;
pub use row::Row;
pub use saver::{Counts, StateSaver};
pub use settings::{Settings, SmallBatches};
pub use slot::SequenceSlot;
pub use table::{Handle, SparseOutput, SparseTable, TableError, TableSlot, table_words_len};
