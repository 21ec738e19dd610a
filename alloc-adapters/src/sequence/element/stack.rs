//! One tensor of a batch, from a piece of each row's tensor.

use alloc::vec::Vec;

use crate::buffer::{Buffer, Heap};
use crate::structure::{Layout, TensorSpec};
use crate::tensor::{
    AnyList, AnyTensor, AnyTensorBuf, AnyValues, Append, DType, Dense, DenseBuf, Index, Shape,
    Sparse, SparseBuf, SparseBuilder, Store, TensorError, Values,
};

type Builder = SparseBuilder<AnyList<Heap<u64>, Heap<u32>>, Heap<i64>>;

/// One row's share of a batch's tensor: a segment from a step on, or with `None` all of it.
type Piece<'a, T> = (&'a T, Option<usize>);

/// The tensor of spec `batched` whose `rows` rows are `pieces`.
pub(super) fn stack<'a>(
    batched: TensorSpec,
    rows: usize,
    pieces: impl Iterator<Item = Piece<'a, AnyTensorBuf>>,
) -> Result<AnyTensorBuf, TensorError> {
    if batched.layout() != Layout::Dense {
        return stack_sparse(batched.dtype(), row_shape(batched)?, pieces);
    }
    // Only a forged snapshot gets another kind of tensor past the spec. The batch then
    // lacks a row, which is an error.
    let dense = pieces.filter_map(|(tensor, start)| match tensor {
        AnyTensorBuf::Dense(dense) => Some((dense, start)),
        _ => None,
    });
    stack_dense(batched, rows, dense)
}

/// Only a sparse tensor has unknown sizes, and its rows raise those as they come.
fn row_shape(batched: TensorSpec) -> Result<Shape, TensorError> {
    let dims: Vec<_> = batched.shape().dims().skip(1).map(|dim| dim.unwrap_or(0)).collect();
    Shape::new(&dims)
}

/// As [`stack`], for tensors that are known to be dense.
pub(super) fn stack_dense<'a>(
    batched: TensorSpec,
    rows: usize,
    pieces: impl Iterator<Item = Piece<'a, DenseBuf>>,
) -> Result<AnyTensorBuf, TensorError> {
    let (dtype, row_shape) = (batched.dtype(), row_shape(batched)?);
    let shape = row_shape.batch(rows)?;
    let (row_len, step_len) =
        (row_shape.count()?, row_shape.unbatch().map_or(Ok(1), |step| step.count())?);
    let mut words = Heap::new();
    words.grow_to(shape.count()?.saturating_mul(dtype.size().unwrap_or(0)).div_ceil(8))?;

    let dense = DenseBuf::build(|out: &mut AnyList<_, _>| {
        *out = AnyList::new(dtype, words, Heap::new());
        for (tensor, start) in pieces {
            let values = tensor.view().values();
            let from = start.unwrap_or(0).saturating_mul(step_len).min(values.len());
            let len = row_len.min(values.len() - from);
            values.slice(from..from + len).map_or(Ok(()), |row| out.push_all(row))?;
            out.push_zeros(row_len - len)?;
        }
        Dense::new(out.values(), shape)
    });
    dense.map(AnyTensorBuf::Dense)
}

fn stack_sparse<'a>(
    dtype: DType,
    row_shape: Shape,
    pieces: impl Iterator<Item = Piece<'a, AnyTensorBuf>>,
) -> Result<AnyTensorBuf, TensorError> {
    let sparse = SparseBuf::build(|out: &mut Builder| {
        *out = Builder::new(AnyList::new(dtype, Heap::new(), Heap::new()), Heap::new());
        out.reset(row_shape)?;
        for (tensor, start) in pieces {
            match tensor.view() {
                AnyTensor::Sparse(sparse) => push_sparse(sparse, start, row_shape, out)?,
                AnyTensor::Sparse32(sparse) => push_sparse(sparse, start, row_shape, out)?,
                _ => return Err(TensorError::NoInputs),
            }
        }
        Ok(out.view())
    });
    sparse.map(AnyTensorBuf::Sparse)
}

/// Adds a row from `sparse`, whose entries are in order of time if it is to be cut.
fn push_sparse<I: Index>(
    sparse: Sparse<'_, AnyValues<'_>, I>,
    start: Option<usize>,
    row_shape: Shape,
    out: &mut Builder,
) -> Result<(), TensorError> {
    let Some(start) = start else { return out.push(sparse) };
    let (unroll, rank) = (row_shape.dim(0)?, sparse.shape().rank());
    let shape = sparse.shape().unbatch()?.batch(unroll)?;
    let entries = sparse.first_entry(start)..sparse.first_entry(start.saturating_add(unroll));

    let indices = sparse.indices()[entries.start * rank..entries.end * rank].iter();
    let mut indices: Vec<i64> = indices.map(|&index| index.into()).collect();
    indices.iter_mut().step_by(rank).for_each(|time| *time -= start as i64);
    let values = sparse.values().slice(entries).unwrap_or(AnyValues::empty(sparse.dtype()));
    out.push(Sparse::new(&indices, values, shape)?)
}
