//! [`feedline_core::structure`] on the heap.

#[allow(unused_imports)]
pub use feedline_core::structure::*;
