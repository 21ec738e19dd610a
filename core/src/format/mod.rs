//! TensorFlow's file and wire formats, byte for byte.

pub mod bundle;
pub mod compressed_element;
pub mod example;
pub mod structured_value;
pub mod tensor_proto;
pub mod tfrecord;
