//! [`feedline_alloc::queue`] with threads.

#[allow(unused_imports)]
pub use feedline_alloc::queue::*;
