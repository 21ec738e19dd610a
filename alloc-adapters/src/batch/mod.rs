//! [`feedline_core::batch`] on the heap.

#[allow(unused_imports)]
pub use feedline_core::batch::*;
