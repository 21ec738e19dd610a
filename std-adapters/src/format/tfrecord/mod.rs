//! TFRecord files.

#[allow(unused_imports)]
pub use feedline_core::format::tfrecord::*;
