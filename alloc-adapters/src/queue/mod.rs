//! [`feedline_core::queue`] on the heap.

#[allow(unused_imports)]
pub use feedline_core::queue::*;
