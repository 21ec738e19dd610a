//! [`feedline_alloc::batch`] with threads.

#[allow(unused_imports)]
pub use feedline_alloc::batch::*;
