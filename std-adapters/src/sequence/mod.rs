//! [`feedline_alloc::sequence`] with threads.

#[allow(unused_imports)]
pub use feedline_alloc::sequence::*;
