use super::{BatchError, Column, Form, PaddedBuilder, PushBlank, PushRow};
use crate::buffer::Heap;
use crate::structure::{Layout, TensorSpec, Width};
use crate::tensor::{
    AnyList, AnyTensor, DenseBuilder, Index, MAX_RAGGED_RANK, PartialShape, RaggedBuilder, Shape,
    SparseBuilder, TensorError,
};

type Store = AnyList<Heap<u64>, Heap<u32>>;
type Ragged<I> = RaggedBuilder<Store, Heap<I>, MAX_RAGGED_RANK>;

/// Whichever builder one component of a spec needs.
#[derive(Clone, Debug)]
pub(super) enum AnyColumn {
    Dense(DenseBuilder<Store>),
    Padded(PaddedBuilder<Store, Heap<i64>>),
    Sparse(SparseBuilder<Store, Heap<i64>>),
    /// The spec has no rank, so the first row of each batch sets it.
    SparseOfAnyRank(SparseBuilder<Store, Heap<i64>>),
    Ragged(Ragged<i64>),
    Ragged32(Ragged<i32>),
}

/// Evaluates `$body` with `$builder` bound to whichever builder `$column` holds.
macro_rules! with_builder {
    ($column:expr, $builder:ident => $body:expr) => {
        match $column {
            AnyColumn::Dense($builder) => $body,
            AnyColumn::Padded($builder) => $body,
            AnyColumn::Sparse($builder) | AnyColumn::SparseOfAnyRank($builder) => $body,
            AnyColumn::Ragged($builder) => $body,
            AnyColumn::Ragged32($builder) => $body,
        }
    };
}

impl AnyColumn {
    /// A column whose rows will have the spec `row`, which `form` gave.
    pub fn new(row: TensorSpec, form: Form) -> Result<Self, TensorError> {
        let store = || AnyList::new(row.dtype(), Heap::new(), Heap::new());
        let shape = row.shape();
        Ok(match (row.layout(), form) {
            (Layout::Dense, Form::Padded | Form::PaddedTo(_)) => {
                Self::Padded(PaddedBuilder::new([store(), store()], Heap::new(), shape)?)
            }
            (Layout::Dense, _) => {
                Form::Dense.row_spec(row)?;
                Self::Dense(DenseBuilder::new(store(), least(shape)?)?)
            }
            (Layout::Sparse, _) => {
                let mut builder = SparseBuilder::new(store(), Heap::new());
                builder.reset(least(shape)?)?;
                match shape.rank() {
                    Some(_) => Self::Sparse(builder),
                    None => Self::SparseOfAnyRank(builder),
                }
            }
            (Layout::Ragged { ragged_rank, splits: Width::I64 }, _) => {
                Self::Ragged(ragged(store(), shape, ragged_rank + 1)?)
            }
            (Layout::Ragged { ragged_rank, splits: Width::I32 }, _) => {
                Self::Ragged32(ragged(store(), shape, ragged_rank + 1)?)
            }
        })
    }

    pub fn push(&mut self, row: AnyTensor<'_>) -> Result<(), BatchError> {
        if let Self::SparseOfAnyRank(builder) = self
            && builder.is_empty()
        {
            builder.reset(least(row.shape())?)?;
        }
        with_builder!(self, builder => builder.push_row(row))
    }

    pub fn push_blank(&mut self) -> Result<(), BatchError> {
        with_builder!(self, builder => builder.push_blank())
    }

    pub fn keep_rows(&mut self, rows: usize) {
        with_builder!(self, builder => builder.keep_rows(rows));
    }

    pub fn finish_rows(&mut self) -> Result<(), BatchError> {
        with_builder!(self, builder => builder.finish_rows())
    }

    pub fn tensor(&self) -> AnyTensor<'_> {
        match self {
            Self::Dense(builder) => builder.view().into(),
            Self::Padded(builder) => builder.view().values().into(),
            Self::Sparse(builder) | Self::SparseOfAnyRank(builder) => builder.view().into(),
            Self::Ragged(builder) => builder.view().into(),
            Self::Ragged32(builder) => builder.view().into(),
        }
    }

    pub fn lengths(&self) -> Option<&[i64]> {
        let Self::Padded(builder) = self else { return None };
        Some(builder.view().lengths())
    }
}

/// The smallest shape that fits `shape`.
fn least(shape: PartialShape) -> Result<Shape, TensorError> {
    shape.dims().rev().try_fold(Shape::SCALAR, |inner, dim| inner.batch(dim.unwrap_or(0)))
}

fn ragged<I: Index>(
    store: Store,
    row_shape: PartialShape,
    ragged_rank: usize,
) -> Result<Ragged<I>, TensorError> {
    let mut builder = RaggedBuilder::new(store, Default::default());
    builder.reset(row_shape, ragged_rank).map(|()| builder)
}
