//! feedline on a heap, without the standard library.
//!
//! Each module re-exports its namesake in `feedline-core` and adds storage that
//! grows and values that own their data. The algorithms stay in the core.
//!
//! ```
//! use feedline_alloc::queue::{self, Queue};
//! use feedline_alloc::tensor::{DenseBuf, dense};
//!
//! let mut rows = queue::fifo(16);
//! rows.push(dense![1, 2])?;
//! rows.push(dense![3, 4])?;
//!
//! let rows: Vec<_> = rows.pop_exact(2)?.collect();
//! assert_eq!(DenseBuf::stack(&rows)?, dense![[1, 2], [3, 4]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod batch;
pub mod buffer;
pub mod format;
pub mod queue;
#[cfg(feature = "registry")]
pub mod registry;
pub mod sequence;
pub mod structure;
pub mod tensor;
pub mod text;

pub use feedline_core::{
    align, capture, event, feed, random, signal, source, update, window, wire,
};
