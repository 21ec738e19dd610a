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
//! # What a spec gives
//!
//! Specs are `Eq` and `Hash`. A method that derives a spec takes an output buffer on `Spec`, and
//! none on `SpecBuf`.
//!
//! | Method | Gives |
//! |---|---|
//! | `check_compatible`, `is_compatible_with` | whether some value could fit both |
//! | `is_subtype_of`, `common_supertype`, `most_general` | the order from specific to general |
//! | `batch`, `unbatch` | the spec with a first dimension added or dropped |
//! | `to_ragged`, `map_tensors` | the same nesting over other tensors |
//! | `components`, `for_each_part` | the spec of each flat component, or of each dense part of those |
//! | `to_legacy`, `from_legacy` | dtype, shape and class for each leaf |
//!
//! `input_names`, `output_names` and `placeholder_name` give the names that the signature of a
//! TensorFlow SavedModel uses.
//!
//! # Components
//!
//! | Kind | Flat components |
//! |---|---|
//! | dense, sparse, ragged | the tensor |
//! | none | nothing |
//! | list, tuple, named tuple, dict, per-replica, composite | those of its children |
//! | optional | a `bool`, then the child's if that is true |
//! | tensor array | its tensors, stacked |
//! | structured tensor | an empty tensor that carries its shape, then those of its fields |
//! | dataset, iterator | a `variant` |
//!
//! # Data sets as values, and closures with a spec
//!
//! | As a value | Holds | Taken out with |
//! |---|---|---|
//! | `Value::dataset(spec, elements)` | a copy of the elements | `value.elements()` |
//! | `dataset.shared().to_value(spec)`, an iterator | a handle, good in this process while any clone of the dataset lives | `SharedDataset::from_value` |
//!
//! `TensorArray` takes dense tensors by index, infers their shape from the first and can grow.
//! `StructuredTensor` is a tensor of records, and `partition_outer` groups them into rows.
//!
//! | Function | Does |
//! |---|---|
//! | `checked(spec, iterator)` | checks each item |
//! | `checked_fn(spec, closure)` | checks each result |
//! | `map_rows(rows, spec, closure)` | checks and stacks the results; `map_rows_into` needs no heap |
//! | `Scan` | keeps a state whose spec widens after each step, and refuses another dtype or kind |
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
//! # TensorFlow's names
//!
//! | TensorFlow | feedline |
//! |---|---|
//! | `TensorSpec`, `SparseTensorSpec`, `RaggedTensorSpec` | `structure::TensorSpec`, with a `Layout` |
//! | a nest of specs; `OptionalSpec`, `DatasetSpec`, `IteratorSpec`, `TensorArraySpec`, `PerReplicaSpec`, `NoneTensorSpec`, `StructuredTensor.Spec` | `Spec`, written with `spec!`; each is a `Kind` |
//! | a `TypeSpec` or `ExtensionType` of your own | `Kind::Composite` |
//! | `type_spec_from_value` | `Value::spec`, `Element::spec`, `TensorSpec::of` |
//! | trace types, function cache keys | a spec is `Eq` and `Hash` |
//! | `is_compatible_with`, `is_subtype_of`, `most_specific_common_supertype`, `_most_general_compatible_type` | the first two alike; `common_supertype`, `most_general` |
//! | `_batch`, `_unbatch`, `to_ragged_spec` | `batch`, `unbatch`; `to_ragged`, or `map_tensors` for another rule |
//! | `convert_legacy_structure`, `get_legacy_output_types`, `_shapes`, `_classes` | `Spec::from_legacy`, `to_legacy` |
//! | `RaggedTensorType` | the spec of the stacked result; `unbatch` gives that of one row |
//! | `to_tensor_list` | `Value::flatten`, `flatten_as`, `Element::components` |
//! | `from_tensor_list`, `from_compatible_tensor_list` | `ElementBuf::new` or `ElementView::new`; `trusting`. `Value::from_element` gives the tree |
//! | `expand_composites`, `_component_specs` | `parts`, `TensorSpec::assemble`; `TensorSpec::parts`, `Spec::for_each_part` |
//! | names in a SavedModel signature | `input_names`, `output_names`, `placeholder_name` |
//! | `Optional.from_value`, `empty`, `has_value`, `get_value` | `Value::Present`, `Value::Missing`, and a `match` |
//! | a dataset or an iterator as a value | `Value::dataset` and `elements`; `SharedDataset::to_value` and `from_value` |
//! | `TensorArray`, `read` | `TensorArray`, `get` |
//! | `StructuredTensor.from_pyval`, `partition_outer_dimension` | `StructuredTensor::from_records`, `partition_outer` |
//! | `map_fn` with `fn_output_signature` | `map_rows` |
//! | `py_function` with `Tout`, `from_generator` with `output_signature` | `checked_fn`, `checked` |
//! | `Dataset.scan` | `Scan` |
//! | `nested_structure_coder` | `format::structured_value` |
//! | `compress`, `uncompress` | `format::compressed_element` |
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
