//! [`feedline_core::queue`] on the heap.
//!
//! These queues allocate as they fill, up to their capacity, and hold any type.
//!
//! ```
//! use feedline_alloc::queue::{self, Queue};
//!
//! let mut names = queue::fifo(usize::MAX); // no limit
//! names.push(String::from("walk"))?;
//! assert_eq!(names.pop()?, "walk");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use feedline_core::queue::*;
use feedline_core::random::Philox;

use crate::buffer::Heap;

/// A [`Fifo`] on the heap.
pub type HeapFifo<T> = Fifo<T, Heap<Option<T>>>;

/// A [`ShuffleQueue`] on the heap.
pub type HeapShuffleQueue<T> = ShuffleQueue<T, Heap<Option<T>>>;

/// A first-in, first-out queue of at most `capacity` items.
pub const fn fifo<T>(capacity: usize) -> HeapFifo<T> {
    Fifo::new(Heap::with_limit(capacity))
}

/// A shuffle queue of at most `capacity` items, with TensorFlow's order for `seed`.
pub fn shuffled<T>(
    capacity: usize,
    min_after_pop: usize,
    seed: u64,
) -> Result<HeapShuffleQueue<T>, SettingError> {
    ShuffleQueue::new(Heap::with_limit(capacity), min_after_pop, Philox::new(seed))
}
