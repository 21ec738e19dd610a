//! TensorFlow's `TensorProto`, and the sparse tensors that it serialises as three of them.
//!
//! Encoding gives the bytes of `tf.io.serialize_tensor`. Decoding takes any valid spelling,
//! and copies, because the values in a proto are not aligned.
//!
//! ```
//! use feedline_core::buffer::List;
//! use feedline_core::format::tensor_proto::{self, DEFAULT_BUDGET};
//! use feedline_core::tensor::{AnyList, DType, Dense};
//!
//! let tensor = Dense::vector(&[1, 2]);
//! let mut bytes = List::new([0; 32]);
//! tensor_proto::encode(&mut bytes, tensor)?;
//! assert_eq!(bytes.len(), tensor_proto::encoded_len(tensor));
//!
//! let mut values = AnyList::new(DType::I32, [0; 1], []);
//! assert_eq!(tensor_proto::decode(&bytes, DEFAULT_BUDGET, &mut values)?, tensor);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod decode;
mod encode;
mod error;
pub(crate) mod shape;
mod sparse;

pub use decode::{DEFAULT_BUDGET, decode};
pub use encode::{encode, encoded_len};
pub use error::{DecodeError, SparseDecodeError};
pub use sparse::{decode_many_sparse, decode_sparse, encode_many_sparse, encode_sparse};

/// The field numbers of `TensorProto`.
mod field {
    pub(super) const DTYPE: u32 = 1;
    pub(super) const SHAPE: u32 = 2;
    pub(super) const CONTENT: u32 = 4;
    pub(super) const FLOATS: u32 = 5;
    pub(super) const DOUBLES: u32 = 6;
    pub(super) const INTS: u32 = 7;
    pub(super) const STRINGS: u32 = 8;
    pub(super) const INT64S: u32 = 10;
    pub(super) const BOOLS: u32 = 11;
    pub(super) const HALVES: u32 = 13;
    pub(super) const VARIANTS: u32 = 15;
    pub(super) const UINT32S: u32 = 16;
    pub(super) const UINT64S: u32 = 17;
}
