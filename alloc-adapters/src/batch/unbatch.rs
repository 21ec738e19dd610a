use alloc::vec::{IntoIter, Vec};

use super::{AssembledBatch, ElementBatch};
use crate::buffer::TooSmall;
use crate::structure::{Element, ElementBuf, Kind, SpecBuf, StructureError};
use crate::tensor::{
    AnyTensor, AnyTensorBuf, AnyValues, Content, DenseBuf, Dynamic, Index, Ragged, RaggedBuf,
    Sparse, SparseBuf, TensorError,
};

/// A batch that can be split into its rows again: a vector, an array, an owned tensor or
/// element, or a tuple of up to six of them.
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

macro_rules! tensors {
    ($($tensor:ident<T $(, $index:ident)?>),*) => {$(
        impl<T: Content $(, $index: Index)?> Unbatch for $tensor<T $(, $index)?> {
            type Row = Self;

            fn unbatch_into(self, rows: &mut Vec<Self>) -> Result<(), StructureError> {
                self.unstack()?.unbatch_into(rows)
            }
        }
    )*};
}

tensors!(DenseBuf<T>, RaggedBuf<T, I>, SparseBuf<T, I>);

/// Implements `Unbatch` for the tuple of these types, and for each shorter one.
macro_rules! tuples {
    ($First:ident $first:ident $(, $B:ident $batch:ident)*) => {
        /// Its parts must have the same number of rows.
        impl<$First: Unbatch $(, $B: Unbatch)*> Unbatch for ($First, $($B,)*) {
            type Row = ($First::Row, $($B::Row,)*);

            fn unbatch_into(self, rows: &mut Vec<Self::Row>) -> Result<(), StructureError> {
                let (($first, $($batch,)*), mut parts) = (self, TupleParts::default());
                let $first = parts.split($first)?;
                $(let mut $batch = parts.split($batch)?;)*
                rows.extend($first.map_while(|row| Some((row, $($batch.next()?,)*))));
                Ok(())
            }
        }

        tuples!($($B $batch),*);
    };
    () => {};
}

tuples!(A a, B b, C c, D d, E e, F f);

/// Splits the parts of a tuple, one after another.
#[derive(Default)]
struct TupleParts {
    position: usize,
    /// How many rows the first part had.
    rows: Option<usize>,
}

impl TupleParts {
    fn split<B: Unbatch>(&mut self, part: B) -> Result<IntoIter<B::Row>, StructureError> {
        let (mut rows, position) = (Vec::new(), self.position);
        let at_position = |error: StructureError| error.under(&Kind::Tuple, position, "");
        self.position += 1;
        part.unbatch_into(&mut rows).map_err(at_position)?;
        let (expected, found) = (*self.rows.get_or_insert(rows.len()), rows.len());
        if expected != found {
            return Err(at_position(TensorError::Dim { axis: 0, expected, found }.into()));
        }
        Ok(rows.into_iter())
    }
}

/// Blank rows are left out.
impl<D: Unbatch> Unbatch for AssembledBatch<D> {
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
        let expected = row_count(&self)?;
        // A shape can declare any number of empty rows, so reserving may fail.
        let out_of_memory = TooSmall { needed: expected, capacity: rows.capacity() };
        rows.try_reserve(expected).map_err(|_| out_of_memory)?;

        let mut columns = Vec::new();
        for (index, tensor) in self.components().enumerate() {
            let column = split(tensor).map_err(|error| self.spec().locate(index, error))?;
            columns.push(column.into_iter());
        }
        let row = |_| {
            Self::trusting(spec.clone(), columns.iter_mut().filter_map(Iterator::next).collect())
        };
        rows.extend((0..expected).map(row));
        Ok(())
    }
}

/// The size of the first dimension, which every component must share.
pub(super) fn row_count(element: &impl Element) -> Result<usize, StructureError> {
    let mut counts = element.components().map(|tensor| tensor.shape().dim(0).unwrap_or(0));
    let expected = counts.next().unwrap_or(0);
    match (1..).zip(counts).find(|&(_, found)| found != expected) {
        Some((index, found)) => {
            Err(element.spec().locate(index, TensorError::Dim { axis: 0, expected, found }))
        }
        None => Ok(expected),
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
