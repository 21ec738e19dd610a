//! [`feedline_core::sequence`] on the heap.

mod persist;

pub use feedline_core::sequence::*;
