//! [`feedline_alloc::structure`] with threads.

#[allow(unused_imports)]
pub use feedline_alloc::structure::*;
