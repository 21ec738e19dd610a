//! TensorFlow's file and wire formats, byte for byte.
//!
//! Each encoder writes to a [`Sink`](crate::wire::Sink), and each decoder reads from a slice.
//!
//! ```
//! use feedline_core::buffer::List;
//! use feedline_core::format::{tensor_proto, tfrecord};
//! use feedline_core::tensor::{AnyList, DType, Dense};
//! use feedline_core::wire::Portable;
//!
//! let tensor = Dense::vector(&[1i16, 2, 3]);
//! let (mut message, mut file) = (List::new([0; 32]), List::new([0; 48]));
//! tensor_proto::encode(&mut message, tensor)?;
//! tfrecord::write(&mut file, Portable, &message[..])?;
//!
//! let record = tfrecord::Records::new(&file, Portable).next().unwrap()?;
//! let mut values = AnyList::new(DType::I16, [0; 1], [0; 0]);
//! assert_eq!(tensor_proto::decode(record.data, 0, &mut values)?, tensor);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod bundle;
#[doc(hidden)]
pub mod compressed_element;
pub mod example;
pub mod structured_value;
pub mod tensor_proto;
pub mod tfrecord;
