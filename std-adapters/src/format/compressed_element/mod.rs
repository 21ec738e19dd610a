//! CompressedElement, with Snappy.

#[allow(unused_imports)]
pub use feedline_core::format::compressed_element::*;
