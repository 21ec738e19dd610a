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
//!
//! # Operations
//!
//! | Kind | Share the values | Copy the values |
//! |---|---|---|
//! | dense | `row`, `rows`, `slice_rows`, `reshape` | `slice`, `gather`, `stack`, `tile` |
//! | sparse | `with_values` | `reorder`, `reshape`, `slice`, `split`, `concat`, `stack`, `rows`, `slice_rows`, `filter_rows`, `retain`, `to_dense`, `from_dense` |
//! | ragged | `row`, `rows`, `slice_rows`, `split`, `split_sizes`, `merge_dims`, `partition_rows`, `with_flat_values`, `from_dense`, `from_sparse` | `stack`, `gather`, `boolean_mask`, `split_axis`, `strip_padding`, `trim`, `to_dense`, `to_dense_as`, `to_sparse`, `matmul`, `matmul_as` |
//!
//! Sparse entries may come in any order. `to_dense` needs them in row-major order, and `rows` and
//! `filter_rows` need them in order of rows; `reorder` gives both. `matmul_as` sums in a wider
//! type, such as `i32` for `i8` inputs. `RandomItemSelector` picks items of each ragged row for
//! masking.
//!
//! # The room that buffers need
//!
//! | Buffer | Slots |
//! |---|---|
//! | sparse indices | entries × rank |
//! | splits of one partition | its rows + 1; none if it is uniform |
//! | string offsets | strings + 1 |
//! | words of an `AnyList` | bytes ÷ 8, rounded up |
//!
//! # TensorFlow's names
//!
//! | TensorFlow | feedline |
//! |---|---|
//! | `Tensor`, `SparseTensor`, `RaggedTensor` | the views `tensor::Dense`, `Sparse` and `Ragged`; owned, `DenseBuf`, `SparseBuf` and `RaggedBuf` |
//! | `constant`, `ragged.constant` | `dense!`, `ragged!`, `from_nested` |
//! | `DType`, `TensorShape` | `DType`; `Shape`, or `PartialShape` if anything is unknown |
//! | `slice`, `gather`, `stack`, `unstack`, `tile`, `reshape` | the same names; a view's `unstack` is `rows` |
//! | `sparse.reorder`, `reshape`, `slice`, `split`, `concat`, `retain`, `to_dense`, `from_dense` | the same names on `Sparse` |
//! | `RowPartition.from_row_splits`, `_lengths`, `_starts`, `_limits`, `from_value_rowids`, `from_uniform_row_length` | `RowPartition::from_splits`, `from_lengths`, `from_starts`, `from_limits`, `from_row_ids`, `uniform` |
//! | `RaggedTensor.from_tensor`, with `padding` or `lengths` | `Ragged::from_dense`, then `strip_padding` or `trim` |
//! | `to_tensor`, with `shape` | `to_dense`, `to_dense_as` |
//! | `to_sparse`, `from_sparse`, `merge_dims`, `with_flat_values`, `ragged.boolean_mask` | the same names on `Ragged` |
//! | `split` of a ragged tensor | `split`, `split_sizes`, `split_axis` |
//! | ragged `matmul`, `transpose_a`, `transpose_b`, `output_type` | `matmul` with a `Transpose`; `matmul_as` |
//! | `ragged_tensor_to_string`, `summarize` | `Display`, `summary` |
//! | `text.RandomItemSelector`, `max_selections_per_batch`, `shuffle_fn` | `RandomItemSelector`, `max_per_row`, the generator that you pass |
//! | `io.serialize_tensor`, `parse_tensor` | `format::tensor_proto::to_vec`, `parse`; without a heap, `encode` and `decode` |
//! | `serialize_sparse`, `serialize_many_sparse`, `deserialize_many_sparse` | `encode_sparse`, `encode_many_sparse`, `decode_sparse`, `decode_many_sparse` |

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
