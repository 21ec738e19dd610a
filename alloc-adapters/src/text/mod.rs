//! [`feedline_core::text`] on the heap.

#[allow(unused_imports)]
pub use feedline_core::text::*;
