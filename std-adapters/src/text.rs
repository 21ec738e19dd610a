//! [`feedline_alloc::text`] with TensorFlow's fingerprint.

#[allow(unused_imports)]
pub use feedline_alloc::text::*;
