//! Mapping a closure over rows, and stacking what it gives.

use super::tensor_spec::smallest;
use super::{Cause, Layout, StructureError, TensorSpec, Width};
use crate::buffer::Buffer;
use crate::tensor::{
    AnyList, AnyTensor, DType, Dense, Index, PartialShape, Ragged, RaggedBuilder, Sparse,
    SparseBuilder, TensorError, Values,
};

/// Anything that is one tensor, borrowed or owned.
pub trait AsTensor {
    /// The tensor, with its kind and dtype known at run time.
    fn as_tensor(&self) -> AnyTensor<'_>;
}

impl AsTensor for AnyTensor<'_> {
    fn as_tensor(&self) -> AnyTensor<'_> {
        *self
    }
}

impl<V: Values> AsTensor for Dense<V> {
    fn as_tensor(&self) -> AnyTensor<'_> {
        (*self).into()
    }
}

impl<V: Values, I: Index> AsTensor for Sparse<'_, V, I> {
    fn as_tensor(&self) -> AnyTensor<'_> {
        (*self).into()
    }
}

impl<V: Values, I: Index> AsTensor for Ragged<'_, V, I> {
    fn as_tensor(&self) -> AnyTensor<'_> {
        (*self).into()
    }
}

/// Stacks what `function` gives for each of `rows`: TensorFlow's `map_fn`.
///
/// Every result must fit `spec`, and an error's path is the row. Results of a dense spec must
/// have one shape; declare ragged rank 0 for vectors that differ in length. `out` is a
/// [`SparseBuilder`] for a sparse spec and otherwise a [`RaggedBuilder`], over an [`AnyList`]
/// of the spec's dtype.
pub fn map_rows_into<T, R: AsTensor, E: From<StructureError>>(
    rows: impl IntoIterator<Item = T>,
    spec: TensorSpec,
    out: &mut impl Stack,
    mut function: impl FnMut(T) -> Result<R, E>,
) -> Result<AnyTensor<'_>, E> {
    let mut is_empty = true;
    for (position, row) in rows.into_iter().enumerate() {
        let result = function(row)?;
        let result = result.as_tensor();
        let at_row = |error: StructureError| error.under_position(position);
        spec.check(&result).map_err(at_row)?;
        if is_empty {
            out.start(&spec, result.shape())?;
            is_empty = false;
        }
        out.add(result).map_err(|error| at_row(error.into()))?;
    }
    if is_empty {
        out.start(&spec, spec.shape)?;
    }
    Ok(out.stacked(&spec))
}

/// A builder that [`map_rows_into`] can fill.
pub trait Stack {
    /// Empties it for rows of `spec`, of which the first has the shape `first`.
    fn start(&mut self, spec: &TensorSpec, first: PartialShape) -> Result<(), StructureError>;

    fn add(&mut self, row: AnyTensor<'_>) -> Result<(), TensorError>;

    fn stacked(&self, spec: &TensorSpec) -> AnyTensor<'_>;
}

const OTHER_BUILDER: Cause = Cause::Unsupported { what: "this layout with this builder" };

impl<I, W, O, B, const LEVELS: usize> Stack for RaggedBuilder<AnyList<W, O>, B, LEVELS>
where
    I: Index,
    W: Buffer<Item = u64>,
    O: Buffer<Item = u32>,
    B: Buffer<Item = I>,
{
    fn start(&mut self, spec: &TensorSpec, first: PartialShape) -> Result<(), StructureError> {
        let ragged_rank = match spec.layout {
            Layout::Dense => 0,
            Layout::Sparse => return Err(OTHER_BUILDER.into()),
            Layout::Ragged { ragged_rank, splits } => {
                let width = if I::DTYPE == DType::I32 { Width::I32 } else { Width::I64 };
                Cause::check_splits(splits, width)?;
                ragged_rank + 1
            }
        };
        // The first row settles the sizes that the spec leaves open and the layout cannot vary.
        let size = |axis| match axis < ragged_rank {
            true => spec.shape.dim(axis),
            false => first.dim(axis).or(Some(0)),
        };
        self.reset(PartialShape::from_fn(first.rank().unwrap_or(ragged_rank), size), ragged_rank)?;
        Ok(self.view().dtype().require(spec.dtype)?)
    }

    fn add(&mut self, row: AnyTensor<'_>) -> Result<(), TensorError> {
        match row {
            AnyTensor::Dense(row) => self.push_dense(row),
            AnyTensor::Ragged(row) => self.push(row),
            AnyTensor::Ragged32(row) => self.push(row),
            AnyTensor::Sparse(_) | AnyTensor::Sparse32(_) => unreachable!("`start` refuses it"),
        }
    }

    fn stacked(&self, spec: &TensorSpec) -> AnyTensor<'_> {
        match spec.layout {
            Layout::Dense => self.view().flat_values().into(),
            _ => self.view().into(),
        }
    }
}

impl<I, W, O, B> Stack for SparseBuilder<AnyList<W, O>, B>
where
    I: Index,
    W: Buffer<Item = u64>,
    O: Buffer<Item = u32>,
    B: Buffer<Item = I>,
{
    fn start(&mut self, spec: &TensorSpec, first: PartialShape) -> Result<(), StructureError> {
        if spec.layout != Layout::Sparse {
            return Err(OTHER_BUILDER.into());
        }
        self.reset(smallest(first))?;
        Ok(self.view().dtype().require(spec.dtype)?)
    }

    fn add(&mut self, row: AnyTensor<'_>) -> Result<(), TensorError> {
        match row {
            AnyTensor::Sparse(row) => self.push(row),
            AnyTensor::Sparse32(row) => self.push(row),
            _ => unreachable!("`start` takes only a sparse spec"),
        }
    }

    fn stacked(&self, _: &TensorSpec) -> AnyTensor<'_> {
        self.view().into()
    }
}
