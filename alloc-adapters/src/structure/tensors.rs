//! The core's functions over single tensors, with results on the heap.

use alloc::vec::Vec;
use core::array;

use super::{AsTensor, Layout, StructureError, TensorSpec, Width, for_each_part, map_rows_into};
use crate::buffer::Heap;
use crate::tensor::{
    AnyList, AnyTensor, AnyTensorBuf, Content, DenseBuf, Index, MAX_RAGGED_RANK, RaggedBuf,
    RaggedBuilder, SparseBuf, SparseBuilder, TensorError,
};

/// Stacks what `function` gives for each of `rows`, as [`map_rows_into`] does.
///
/// ```
/// use feedline_alloc::structure::{StructureError, TensorSpec, Width, map_rows};
/// use feedline_alloc::tensor::{DType, ragged};
///
/// let lists = ragged![[1, 2, 3], [4, 5]];
/// let spec = TensorSpec::ragged(DType::I32, [None].into(), 0, Width::I64)?;
/// let tails = map_rows(lists.view().rows()?, spec, |row| {
///     Ok::<_, StructureError>(row.slice_rows(1..row.len())?)
/// })?;
/// assert_eq!(tails.to_string(), "[[2, 3], [5]]");
/// # Ok::<(), StructureError>(())
/// ```
pub fn map_rows<T, R: AsTensor, E: From<StructureError>>(
    rows: impl IntoIterator<Item = T>,
    spec: TensorSpec,
    function: impl FnMut(T) -> Result<R, E>,
) -> Result<AnyTensorBuf, E> {
    fn splits<I>() -> [Heap<I>; MAX_RAGGED_RANK] {
        array::from_fn(|_| Heap::new())
    }
    let values = AnyList::new(spec.dtype(), Heap::new(), Heap::new());
    match spec.layout() {
        Layout::Sparse => {
            let mut out = SparseBuilder::new(values, Heap::<i64>::new());
            map_rows_into(rows, spec, &mut out, function).map(Into::into)
        }
        Layout::Ragged { splits: Width::I32, .. } => {
            let mut out = RaggedBuilder::new(values, splits::<i32>());
            map_rows_into(rows, spec, &mut out, function).map(Into::into)
        }
        _ => {
            let mut out = RaggedBuilder::new(values, splits::<i64>());
            map_rows_into(rows, spec, &mut out, function).map(Into::into)
        }
    }
}

/// A copy of each dense part of `tensor`, which [`TensorSpec::assemble`] joins again.
pub fn parts(tensor: &impl AsTensor) -> Result<Vec<DenseBuf>, TensorError> {
    let (mut scratch, mut parts) = (AnyList::<Heap<_>, Heap<_>>::default(), Vec::new());
    for_each_part(&tensor.as_tensor(), &mut scratch, |part| parts.push(part.into()))?;
    Ok(parts)
}

impl AsTensor for AnyTensorBuf {
    fn as_tensor(&self) -> AnyTensor<'_> {
        self.view()
    }
}

impl<T: Content> AsTensor for DenseBuf<T> {
    fn as_tensor(&self) -> AnyTensor<'_> {
        self.view().into()
    }
}

impl<T: Content, I: Index> AsTensor for SparseBuf<T, I> {
    fn as_tensor(&self) -> AnyTensor<'_> {
        self.view().into()
    }
}

impl<T: Content, I: Index> AsTensor for RaggedBuf<T, I> {
    fn as_tensor(&self) -> AnyTensor<'_> {
        self.view().into()
    }
}
