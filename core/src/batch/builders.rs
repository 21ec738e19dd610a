//! The tensor builders as columns.

use super::store::Restack;
use super::{BatchError, Column, PaddedBuilder, PushBlank, PushRow};
use crate::buffer::Buffer;
use crate::tensor::{
    AnyTensor, AnyValues, Append, Dense, DenseBuilder, Index, PartialShape, Ragged, RaggedBuilder,
    Scalar, Sparse, SparseBuilder, Store, TensorError, Values,
};

/// The two methods of [`Column`] that every builder has under another name.
macro_rules! column_methods {
    () => {
        #[inline]
        fn keep_rows(&mut self, rows: usize) {
            self.truncate(rows);
        }

        #[inline]
        fn view_rows(&self) -> Self::View<'_> {
            self.view()
        }
    };
}

impl<S: Store> Column for DenseBuilder<S> {
    type View<'a>
        = Dense<S::Values<'a>>
    where
        Self: 'a;

    column_methods!();
}

impl<V: Values, S: Append<V>> PushRow<Dense<V>> for DenseBuilder<S> {
    #[inline]
    fn push_row(&mut self, row: Dense<V>) -> Result<(), BatchError> {
        Ok(self.push(row)?)
    }
}

/// The slice holds the row's values in row-major order, whatever its rank.
impl<'a, T: Scalar, S: Append<&'a [T]>> PushRow<&'a [T]> for DenseBuilder<S> {
    #[inline]
    fn push_row(&mut self, row: &'a [T]) -> Result<(), BatchError> {
        self.append(row)?;
        Ok(self.close_row()?)
    }
}

impl<S: Store> PushBlank for DenseBuilder<S> {
    fn push_blank(&mut self) -> Result<(), BatchError> {
        self.append_zeros(self.view().shape().unbatch()?.count()?)?;
        Ok(self.close_row()?)
    }
}

impl<S: Store, B: Buffer<Item: Index>> Column for SparseBuilder<S, B> {
    type View<'a>
        = Sparse<'a, S::Values<'a>, B::Item>
    where
        Self: 'a;

    column_methods!();
}

impl<V: Values, J: Index, S: Append<V>, B: Buffer<Item: Index>> PushRow<Sparse<'_, V, J>>
    for SparseBuilder<S, B>
{
    #[inline]
    fn push_row(&mut self, row: Sparse<'_, V, J>) -> Result<(), BatchError> {
        Ok(self.push(row)?)
    }
}

impl<V: Values, S: Append<V>, B: Buffer<Item: Index>> PushRow<Dense<V>> for SparseBuilder<S, B> {
    #[inline]
    fn push_row(&mut self, row: Dense<V>) -> Result<(), BatchError> {
        Ok(self.push_dense(row)?)
    }
}

impl<S: Restack, B: Buffer<Item: Index>> PushBlank for SparseBuilder<S, B> {
    fn push_blank(&mut self) -> Result<(), BatchError> {
        let shape = self.view().shape().unbatch()?;
        Ok(self.push(Sparse::new(&[0i32; 0], S::nothing(self.dtype()), shape)?)?)
    }
}

impl<S: Store, B: Buffer<Item: Index>, const LEVELS: usize> Column for RaggedBuilder<S, B, LEVELS> {
    type View<'a>
        = Ragged<'a, S::Values<'a>, B::Item>
    where
        Self: 'a;

    column_methods!();
}

impl<V: Values, J: Index, S: Append<V>, B: Buffer<Item: Index>, const LEVELS: usize>
    PushRow<Ragged<'_, V, J>> for RaggedBuilder<S, B, LEVELS>
{
    #[inline]
    fn push_row(&mut self, row: Ragged<'_, V, J>) -> Result<(), BatchError> {
        Ok(self.push(row)?)
    }
}

impl<V: Values, S: Append<V>, B: Buffer<Item: Index>, const LEVELS: usize> PushRow<Dense<V>>
    for RaggedBuilder<S, B, LEVELS>
{
    #[inline]
    fn push_row(&mut self, row: Dense<V>) -> Result<(), BatchError> {
        Ok(self.push_dense(row)?)
    }
}

impl<S: Store, B: Buffer<Item: Index>, const LEVELS: usize> PushBlank
    for RaggedBuilder<S, B, LEVELS>
{
    fn push_blank(&mut self) -> Result<(), BatchError> {
        let (shape, ragged_rank) = (self.view().shape(), self.view().ragged_rank());
        Ok(blank_list(self, &shape.unbatch()?, ragged_rank, 0)?)
    }
}

/// Adds a list at `depth` that is empty if it may be, and else full of blanks.
fn blank_list<S: Store, B: Buffer<Item: Index>, const LEVELS: usize>(
    builder: &mut RaggedBuilder<S, B, LEVELS>,
    row_shape: &PartialShape,
    ragged_rank: usize,
    depth: usize,
) -> Result<(), TensorError> {
    let mut dims = row_shape.dims().skip(depth).map(|dim| dim.unwrap_or(0));
    if depth + 1 >= ragged_rank {
        builder.append_zeros(dims.fold(1, usize::saturating_mul))?;
    } else {
        for _ in 0..dims.next().unwrap_or(0) {
            blank_list(builder, row_shape, ragged_rank, depth + 1)?;
        }
    }
    builder.close_list(depth)
}

impl<S: Restack, L: Buffer<Item: Index>> Column for PaddedBuilder<S, L> {
    type View<'a>
        = super::Padded<'a, S::Values<'a>, L::Item>
    where
        Self: 'a;

    column_methods!();

    fn finish_rows(&mut self) -> Result<(), BatchError> {
        Ok(self.finish()?)
    }
}

impl<V: Values, S: Restack + Append<V>, L: Buffer<Item: Index>> PushRow<Dense<V>>
    for PaddedBuilder<S, L>
{
    #[inline]
    fn push_row(&mut self, row: Dense<V>) -> Result<(), BatchError> {
        Ok(self.push(row)?)
    }
}

impl<S: Restack, L: Buffer<Item: Index>> PushBlank for PaddedBuilder<S, L> {
    fn push_blank(&mut self) -> Result<(), BatchError> {
        Ok(self.push_empty()?)
    }
}

/// Lets a builder take a slice as a row of rank 1.
macro_rules! takes_slices {
    ($builder:ty $(, $levels:ident)?) => {
        impl<'a, T: Scalar, S, B $(, const $levels: usize)?> PushRow<&'a [T]> for $builder
        where
            Self: PushRow<Dense<&'a [T]>>,
        {
            #[inline]
            fn push_row(&mut self, row: &'a [T]) -> Result<(), BatchError> {
                self.push_row(Dense::vector(row))
            }
        }
    };
}

takes_slices!(SparseBuilder<S, B>);
takes_slices!(RaggedBuilder<S, B, LEVELS>, LEVELS);
takes_slices!(PaddedBuilder<S, B>);

/// Lets a builder take the listed kinds of [`AnyTensor`].
macro_rules! takes_any {
    ($builder:ty, [$($parameter:tt)*], $($kind:ident),+) => {
        impl<'a, S: Restack + Append<AnyValues<'a>>, $($parameter)*> PushRow<AnyTensor<'a>> for $builder {
            #[inline]
            fn push_row(&mut self, row: AnyTensor<'a>) -> Result<(), BatchError> {
                match row {
                    $(AnyTensor::$kind(row) => self.push_row(row),)+
                    _ => Err(BatchError::Misfit),
                }
            }
        }
    };
}

takes_any!(DenseBuilder<S>, [], Dense);
takes_any!(PaddedBuilder<S, B>, [B: Buffer<Item: Index>], Dense);
takes_any!(SparseBuilder<S, B>, [B: Buffer<Item: Index>], Dense, Sparse, Sparse32);
takes_any!(RaggedBuilder<S, B, N>, [B: Buffer<Item: Index>, const N: usize], Dense, Ragged, Ragged32);
