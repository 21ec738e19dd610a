use alloc::vec::Vec;

use super::{Batch, ElementBatch};
use crate::buffer::TooSmall;
use crate::structure::{Element, ElementBuf, SpecBuf, StructureError};
use crate::tensor::{
    AnyTensor, AnyTensorBuf, AnyValues, Dynamic, Index, Ragged, Sparse, SparseBuf, TensorError,
};

/// A batch that can be split into its rows again.
pub trait Unbatch {
    /// One row.
    type Row;

    /// Adds the rows to `rows`, or fails and adds none.
    fn unbatch_into(self, rows: &mut Vec<Self::Row>) -> Result<(), StructureError>;
}

impl<T> Unbatch for Vec<T> {
    type Row = T;

    fn unbatch_into(mut self, rows: &mut Vec<T>) -> Result<(), StructureError> {
        rows.append(&mut self);
        Ok(())
    }
}

impl<T, const N: usize> Unbatch for [T; N] {
    type Row = T;

    fn unbatch_into(self, rows: &mut Vec<T>) -> Result<(), StructureError> {
        rows.extend(self);
        Ok(())
    }
}

/// Blank rows are left out.
impl<D: Unbatch> Unbatch for Batch<D> {
    type Row = D::Row;

    fn unbatch_into(self, rows: &mut Vec<D::Row>) -> Result<(), StructureError> {
        let end = rows.len() + self.real_len();
        self.into_data().unbatch_into(rows).map(|()| rows.truncate(end))
    }
}

/// Padded tensors stay padded.
impl Unbatch for ElementBatch {
    type Row = ElementBuf;

    fn unbatch_into(self, rows: &mut Vec<ElementBuf>) -> Result<(), StructureError> {
        self.into_element().unbatch_into(rows)
    }
}

/// Every component is split along its first dimension, which must be the same for all.
/// A sparse one keeps its empty rows, and needs its entries in the order of their rows.
impl Unbatch for ElementBuf {
    type Row = Self;

    fn unbatch_into(self, rows: &mut Vec<Self>) -> Result<(), StructureError> {
        let spec = SpecBuf::build(|out| self.spec().unbatch(out))?;
        let first_dim = |tensor: &AnyTensor<'_>| tensor.shape().dim(0).unwrap_or(0);
        let expected = self.components().next().as_ref().map_or(0, first_dim);
        // Rows that hold nothing can be declared in any number.
        let out_of_memory = TooSmall { needed: expected, capacity: rows.capacity() };
        rows.try_reserve(expected).map_err(|_| out_of_memory)?;

        let mut columns = Vec::new();
        for (index, tensor) in self.components().enumerate() {
            let column = match first_dim(&tensor) {
                found if found != expected => Err(TensorError::Dim { axis: 0, expected, found }),
                _ => split(tensor),
            };
            columns.push(column.map_err(|error| self.spec().locate(index, error))?.into_iter());
        }
        let row = |_| {
            Self::trusting(spec.clone(), columns.iter_mut().filter_map(Iterator::next).collect())
        };
        rows.extend((0..expected).map(row));
        Ok(())
    }
}

fn split(tensor: AnyTensor<'_>) -> Result<Vec<AnyTensorBuf>, TensorError> {
    match tensor {
        AnyTensor::Dense(dense) => Ok(owned(dense.rows()?)),
        AnyTensor::Sparse(sparse) => split_sparse(sparse),
        AnyTensor::Sparse32(sparse) => split_sparse(sparse),
        AnyTensor::Ragged(ragged) => split_ragged(ragged),
        AnyTensor::Ragged32(ragged) => split_ragged(ragged),
    }
}

fn split_sparse<I: Index>(
    sparse: Sparse<'_, AnyValues<'_>, I>,
) -> Result<Vec<AnyTensorBuf>, TensorError> {
    let rows = sparse.rows()?;
    let row = |row| SparseBuf::<Dynamic, I>::build(|out| rows.get(row, out));
    (0..rows.len()).map(|index| row(index).map(Into::into)).collect()
}

fn split_ragged<I: Index>(
    ragged: Ragged<'_, AnyValues<'_>, I>,
) -> Result<Vec<AnyTensorBuf>, TensorError> {
    match ragged.ragged_rank() {
        0 => split(ragged.flat_values().into()),
        _ => Ok(owned(ragged.rows()?)),
    }
}

fn owned<'a>(rows: impl Iterator<Item: Into<AnyTensor<'a>>>) -> Vec<AnyTensorBuf> {
    rows.map(|row| row.into().into()).collect()
}
