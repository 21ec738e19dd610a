//! Dense, sparse and ragged tensors, as borrowed views that are validated once.
//!
//! ```
//! use feedline_core::buffer::List;
//! use feedline_core::tensor::Ragged;
//!
//! let ragged = Ragged::from_splits(&[1, 2, 3], &[0, 2, 2, 3])?;
//! assert_eq!(ragged.to_string(), "[[1, 2], [], [3]]");
//!
//! let mut out = List::new([0; 6]);
//! assert_eq!(ragged.to_dense(0, &mut out)?.values(), [1, 2, 0, 0, 3, 0]);
//! # Ok::<(), feedline_core::tensor::TensorError>(())
//! ```
//!
//! A tensor is generic over its [`Values`], and an operation writes into a [`Store`]:
//!
//! | Holding | Values | Store |
//! |---|---|---|
//! | numbers or bools | `&[T]` | [`List`](crate::buffer::List) |
//! | byte strings | [`Strings`] | [`StringList`] |
//! | a dtype known at run time | [`AnyValues`] | [`AnyList`] |
//!
//! A sparse or ragged result also needs room for indices or splits, so it goes into a
//! [`SparseBuilder`] or [`RaggedBuilder`] around such a store. An operation replaces what its
//! output held, and returns a view of it.
//!
//! If the output is too small, the error gives the whole size for a dense result and for a
//! single sparse one. For the bytes of strings, pieces and ragged results it gives the size
//! that had been reached.

mod any;
mod dense;
mod dtype;
mod error;
#[cfg(feature = "defmt")]
mod logging;
mod odometer;
mod open_row;
mod partial_shape;
mod print;
mod ragged;
mod scalar;
mod shape;
mod sparse;
mod values;

pub use any::AnyTensor;
pub use dense::{Dense, DenseBuilder};
pub use dtype::DType;
pub use error::TensorError;
pub use partial_shape::PartialShape;
pub use ragged::{
    MAX_RAGGED_RANK, Number, Ragged, RaggedBuilder, RandomItemSelector, RowPartition, Transpose,
};
pub(crate) use scalar::with_scalar;
pub use scalar::{Bf16, F16, Index, Scalar};
pub use shape::{MAX_RANK, Shape};
pub(crate) use sparse::check_bounds;
pub use sparse::{Sparse, SparseBuilder, SparseRows};
pub use values::{
    AnyList, AnyValue, AnyValues, Append, AppendSlots, FromAny, IntoValues, Store, StringList,
    Strings, Values,
};
