//! Specs as TensorFlow's `StructuredValue`, the message in which a SavedModel keeps them.
//!
//! ```
//! use feedline_core::buffer::List;
//! use feedline_core::format::structured_value;
//! use feedline_core::structure::spec;
//!
//! let spec = spec!(dict { ids: ragged(i64[?, ?]), label: optional(i32[]) });
//! let mut bytes = List::new([0; 256]);
//! structured_value::encode(&mut bytes, spec)?;
//! assert_eq!(bytes.len(), structured_value::encoded_len(spec));
//! assert_eq!(structured_value::decode(&bytes, &mut [0; 128])?, spec);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod decode;
mod encode;
pub(super) mod message;

pub use decode::decode;
pub use encode::{encode, encoded_len};

/// The field numbers of `StructuredValue`, of which one is set.
mod kind {
    pub(super) const NONE: u32 = 1;
    pub(super) const INT: u32 = 12;
    pub(super) const STRING: u32 = 13;
    pub(super) const BOOL: u32 = 14;
    pub(super) const SHAPE: u32 = 31;
    pub(super) const DTYPE: u32 = 32;
    pub(super) const TENSOR_SPEC: u32 = 33;
    pub(super) const TYPE_SPEC: u32 = 34;
    pub(super) const LIST: u32 = 51;
    pub(super) const TUPLE: u32 = 52;
    pub(super) const DICT: u32 = 53;
    pub(super) const NAMED_TUPLE: u32 = 54;
    /// Floats, bounded specs, tensors and NumPy arrays.
    pub(super) const OTHERS: [u32; 4] = [11, 35, 55, 56];
}

/// The field numbers of the messages inside it.
mod field {
    /// Of a list, tuple or dict.
    pub(super) const ITEMS: u32 = 1;
    pub(super) const KEY: u32 = 1;
    pub(super) const VALUE: u32 = 2;
    /// Of a named tuple or tensor spec.
    pub(super) const NAME: u32 = 1;
    pub(super) const NAMED_ITEMS: u32 = 2;
    pub(super) const SHAPE: u32 = 2;
    pub(super) const DTYPE: u32 = 3;
    pub(super) const CLASS: u32 = 1;
    pub(super) const STATE: u32 = 2;
    pub(super) const CLASS_NAME: u32 = 3;
    pub(super) const PARTS: u32 = 4;
}

/// The classes of `TypeSpecProto`.
mod class {
    pub(super) const SPARSE: u64 = 1;
    pub(super) const RAGGED: u64 = 3;
    pub(super) const TENSOR_ARRAY: u64 = 4;
    pub(super) const DATASET: u64 = 5;
    pub(super) const ITERATOR: u64 = 6;
    pub(super) const OPTIONAL: u64 = 7;
    pub(super) const PER_REPLICA: u64 = 8;
    pub(super) const ROW_PARTITION: u64 = 10;
    /// Found by name. Its state is a tuple.
    pub(super) const REGISTERED: u64 = 12;
    /// Found by name. Its state is a tuple of (name, value) pairs.
    pub(super) const EXTENSION: u64 = 13;
}

/// The names of registered classes, and of their attributes.
mod name {
    pub(super) const NONE: &str = "tf.NoneTensorSpec";
    pub(super) const STRUCTURED: &str = "tf.StructuredTensor.Spec";
    pub(super) const FIELDS: &str = "_fields";
    pub(super) const RAGGED_SHAPE: &str = "_ragged_shape";
    pub(super) const ROW_PARTITIONS: &str = "_row_partitions";
    pub(super) const INNER_SHAPE: &str = "_inner_shape";
    pub(super) const STATIC_INNER_SHAPE: &str = "_static_inner_shape";
}
