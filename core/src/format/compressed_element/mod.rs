//! TensorFlow's `CompressedElement`, in which the tf.data service sends and caches elements.
//!
//! The message holds one block of data and a description of each tensor in it. The block is
//! compressed with Snappy, which the `feedline` crate adds; here it is the caller's part.
//!
//! No part of the API: public for `feedline`.
//!
//! ```
//! use feedline_core::buffer::List;
//! use feedline_core::format::compressed_element::{self, Message};
//! use feedline_core::structure::{ElementView, spec};
//! use feedline_core::tensor::Dense;
//!
//! let components = [Dense::scalar(&7).into()];
//! let element = ElementView::new(spec!(i32[]), &components)?;
//!
//! // A block of Snappy may be one literal: its length, a tag, and the bytes.
//! let (mut block, mut bytes) = (List::new([0; 8]), List::new([0; 32]));
//! block.extend_from_slice(&[4, 3 << 2])?;
//! compressed_element::write_data(&mut block, element)?;
//! compressed_element::write_message(&mut bytes, element, &block)?;
//! assert_eq!(Message::new(&bytes)?.compressed(), [4, 12, 7, 0, 0, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod read;
mod scratch;
mod variants;
mod write;

pub use read::Message;
pub use scratch::Scratch;
pub use write::{data_len, write_data, write_message};

/// The field numbers of `CompressedElement`, and of the metadata of one tensor.
mod field {
    pub(super) const DATA: u32 = 1;
    pub(super) const METADATA: u32 = 2;
    pub(super) const VERSION: u32 = 3;
    pub(super) const SIZES: u32 = 4;
    /// The same in the metadata and in `TensorProto`.
    pub(super) const DTYPE: u32 = 1;
    pub(super) const SHAPE: u32 = 2;
    /// Of `TensorProto`.
    pub(super) const CONTENT: u32 = 4;
    pub(super) const VARIANTS: u32 = 15;
}

/// The field numbers of `VariantTensorDataProto`, and the types that it can hold.
mod variant {
    pub(super) const TYPE_NAME: u32 = 1;
    pub(super) const METADATA: u32 = 2;
    pub(super) const TENSORS: u32 = 3;

    pub(super) const TENSOR: &str = "tensorflow::Tensor";
    pub(super) const RAGGED: &str = "RaggedTensorVariant";
    pub(super) const OPTIONAL: &str = "tensorflow::data::Optional";
    pub(super) const LIST: &str = "tensorflow::TensorList";
}
