//! TensorFlow's formats, with the files and compression that the core leaves out.

pub mod compressed_element;
pub mod tfrecord;

pub use feedline_core::format::{bundle, example, structured_value, tensor_proto};
