//! Specs of nested values, and elements: all of [`feedline_alloc::structure`].
//!
//! ```
//! use feedline::structure::{checked, spec};
//!
//! let mut frames = checked(spec!(i16[3]), [[1i16, 2]]);
//! let error = feedline::Error::from(frames.next().unwrap().unwrap_err());
//! assert_eq!(error.to_string(), "dimension 0: expected size 3, found 2");
//! ```
//!
//! # Limits of tensors and specs
//!
//! | Limit | Value | Error |
//! |---|---|---|
//! | rank | 8 (`MAX_RANK`); 7 for a structured tensor or the tensors of an array | `TensorError::TooManyDims` |
//! | values in a dense shape, counting sizes of 0 as 1 | `isize::MAX` | `TensorError::TooLarge` |
//! | a size or split with `i32` indices | 2,147,483,647 | `TensorError::TooLarge` |
//! | places in a sparse shape, for `reshape` | below 2⁶⁴ | `TensorError::TooLarge` |
//! | bytes of all strings in a tensor that is built or owned | below 4 GiB | `TensorError::TooLarge` |
//! | bytes that a `TensorProto` leaves to be filled in | the budget; `DEFAULT_BUDGET` is 16 MiB | `DecodeError::OverBudget` |
//! | nesting of specs and values | 64 (`MAX_DEPTH`) | `Cause::TooDeep` |
//! | children of one spec; bytes in a key or name | 65,535 | `Cause::TooLong` |
//! | children of a named tuple or composite | 255 | `Cause::TooLong` |
//! | rows with no values in a tensor array that is rebuilt from its stack | 65,536 | `TensorError::TooLarge` |
//! | data in a `CompressedElement` that is written | below 2 GiB | `ErrorKind::Data` |
//! | size that a block of Snappy claims | 22 times its own | `ErrorKind::Corrupt` |
//!
//! A `StructureError` names the place, as in `b[1]: expected sparse int32 [4,5], found dense`. A
//! path above 63 bytes keeps its end.
//!
//! Copying a view with `from` or `ElementBuf::copy_of` panics, as `to_vec` does, if memory runs
//! out, and also for one string of 4 GiB or more. `AnyTensorBuf::try_copy_of` and the decoders give
//! errors. A tensor with no values can have any number of rows, and printing it prints every one;
//! `Ragged::summary` prints only the edges.
//!
//! # Differences from TensorFlow
//!
//! | Case | TensorFlow | feedline |
//! |---|---|---|
//! | a value of unknown rank or size | exists while a function is traced, and some operations refuse it | only specs leave things unknown, so `to_string`, `matmul` and `split` always know the shape |
//! | invalid sparse indices or row splits | checked on request, or by some kernels | refused by the constructor |
//! | rank | up to 254 | up to 8 |
//! | sparse indices | `int64` | `i64` or `i32`; TensorFlow's formats get `int64` |
//! | complex, quantised and resource dtypes; `IndexedSlices` | supported | refused |
//! | `float16`, `bfloat16` | computed with | stored and carried; they convert to `f32` |
//! | `to_sparse` of no rows of uniform length 3 | shape `[0,0]` | `[0,3]` |
//! | `to_tensor` to another size of a dimension of the flat values | refused | padded or cut, like any other |
//! | a uniform partition after `gather`, `boolean_mask` of rows, or `stack` | becomes ragged | keeps its size |
//! | printing floats | six decimals | as Rust does; `{:.6}` gives TensorFlow's text |
//! | a TensorProto that lists fewer values than its shape | filled to any size | filled within a budget |
//! | a sparse or ragged component of an element | one `variant` | the tensor itself; it becomes a `variant` in a `CompressedElement` |
//! | flattening a sparse value under a spec | only its class is checked | dtype and shape are checked too |
//! | a list in an element | a tensor | a nest, which never matches a tuple |
//! | dict keys that are not strings | sorted by value; mixed types are an error | sorted by their printed form, so `10` comes before `9` |
//! | supertype of tensor arrays of `[2]` and `[3]` | `[2]` | `[?]` |
//! | a tensor array of `[2]` as a subtype of one of `[]` | yes: its shape is ignored | no |
//! | a dataset as a value | its graph | its elements; TensorFlow's are carried but not opened, and it cannot open ours |
//! | unbatching a spec of ragged rank 0 | ragged rank -1 | a dense spec |
//! | reading a tensor array's slot twice | fails eagerly, works in a graph | works |
//! | `scan`'s state | traced again until its spec settles; a ragged state is an internal error | the spec widens after each step, for every kind |
//! | a `StructuredValue` of numbers, strings or tensors | decoded | refused: only specs and `None` are read |
//! | a tensor array with unwritten slots in a `CompressedElement` | kept so | refused when read; ours are written stacked, with zeros |

pub use feedline_alloc::structure::*;
