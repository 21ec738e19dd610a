//! feedline on a heap, without the standard library.
//!
//! Each module re-exports its namesake in `feedline-core` and adds storage that
//! grows and values that own their data. The algorithms stay in the core.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod batch;
pub mod buffer;
pub mod queue;
#[cfg(feature = "registry")]
pub mod registry;
pub mod sequence;
pub mod structure;
pub mod tensor;
pub mod text;

pub use feedline_core::{capture, feed, format, random, source, window, wire};
