//! [`feedline_core::tensor`] on the heap.

#[allow(unused_imports)]
pub use feedline_core::tensor::*;
