//! [`feedline_core::sequence`] on the heap.

#[allow(unused_imports)]
pub use feedline_core::sequence::*;
