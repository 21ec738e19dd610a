//! [`feedline_core::tensor`] on the heap.

pub use feedline_core::tensor::*;
