//! Ragged tensors.

mod builder;
mod convert;
mod matmul;
mod ops;
mod partition;
mod selector;

pub use builder::RaggedBuilder;
pub use matmul::{Number, Transpose};
pub use partition::RowPartition;
pub use selector::RandomItemSelector;

use core::ops::Range;

use super::{
    AnyValues, DType, Dense, FromAny, Index, IntoValues, MAX_RANK, PartialShape, Shape,
    TensorError, Values,
};

/// The most row partitions that a ragged tensor can have.
pub const MAX_RAGGED_RANK: usize = MAX_RANK - 1;

/// A borrowed tensor whose rows may differ in length.
///
/// ```text
/// [[[1, 2], []], [[3]]]      partitions   0 2 3    0 2 2 3
///                            flat values  1 2 3
/// ```
///
/// Each [`RowPartition`] divides the rows of the next, and the last divides the first
/// dimension of the flat values. Their number is the ragged rank. With none, this is a
/// dense tensor, which is what a row of ragged rank 1 is.
#[derive(Clone, Copy)]
pub struct Ragged<'a, V, I = i64> {
    partitions: [RowPartition<'a, I>; MAX_RAGGED_RANK],
    ragged_rank: usize,
    /// Of rank 1 or more.
    flat: Dense<V>,
}

impl<'a, V: Values, I: Index> Ragged<'a, V, I> {
    /// `flat_values`, of rank 1 or more, divided by `partitions`, outermost first.
    #[inline]
    pub fn new(
        flat_values: Dense<V>,
        partitions: &[RowPartition<'a, I>],
    ) -> Result<Self, TensorError> {
        let mut items = flat_values.shape().dim(0)?;
        let (ragged_rank, rank) = (partitions.len(), partitions.len() + flat_values.shape().rank());
        if rank > MAX_RANK {
            return Err(TensorError::TooManyDims { rank });
        }
        for partition in partitions.iter().rev() {
            TensorError::check_count(partition.items_len(), items)?;
            items = partition.len();
        }
        let mut all = [RowPartition::EMPTY; MAX_RAGGED_RANK];
        all[..ragged_rank].copy_from_slice(partitions);
        Ok(Self { partitions: all, ragged_rank, flat: flat_values })
    }

    /// The commonest kind: rows of single values, between `splits`.
    pub fn from_splits(
        values: impl IntoValues<Values = V>,
        splits: &'a [I],
    ) -> Result<Self, TensorError> {
        Self::new(Dense::vector(values), &[RowPartition::from_splits(splits)?])
    }

    /// This tensor with its rows grouped by `outer`, which adds a dimension.
    pub fn partition_rows(&self, outer: RowPartition<'a, I>) -> Result<Self, TensorError> {
        let mut partitions = [outer; MAX_RANK];
        partitions[1..].copy_from_slice(&self.partitions);
        Self::new(self.flat, &partitions[..=self.ragged_rank])
    }

    /// The row partitions, outermost first.
    #[inline]
    pub fn partitions(&self) -> &[RowPartition<'a, I>] {
        &self.partitions[..self.ragged_rank]
    }

    /// What the innermost partition divides.
    #[inline]
    pub fn flat_values(&self) -> Dense<V> {
        self.flat
    }

    /// Every value, in order.
    #[inline]
    pub fn values(&self) -> V {
        self.flat.values()
    }

    /// The type of the values.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.flat.dtype()
    }

    /// The number of row partitions.
    #[inline]
    pub fn ragged_rank(&self) -> usize {
        self.ragged_rank
    }

    /// The number of dimensions.
    #[inline]
    pub fn rank(&self) -> usize {
        self.ragged_rank + self.flat.shape().rank()
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.partitions().first().map_or(self.flat.shape().dims()[0], RowPartition::len)
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The shape, in which ragged dimensions are unknown.
    pub fn shape(&self) -> PartialShape {
        PartialShape::from_fn(self.rank(), |axis| match axis {
            0 => Some(self.len()),
            _ => self.level(axis - 1).uniform_len(),
        })
    }

    /// The smallest dense shape that holds every row.
    pub fn bounding_shape(&self) -> Shape {
        let mut dims = [self.len(); MAX_RANK];
        for (depth, dim) in dims[1..self.rank()].iter_mut().enumerate() {
            *dim = self.level(depth).max_len();
        }
        Shape::within_limit(&dims[..self.rank()])
    }

    /// How the items along dimension `depth` divide those along the next, which must exist.
    /// Dimensions of the flat values count as uniform partitions, so that one walk serves all.
    #[inline]
    pub(super) fn level(&self, depth: usize) -> RowPartition<'a, I> {
        let Some(axis) = depth.checked_sub(self.ragged_rank) else {
            return self.partitions[depth];
        };
        let shape = self.flat.shape();
        RowPartition::trusted_uniform(
            shape.dims()[..=axis].iter().product(),
            shape.dims()[axis + 1],
        )
    }

    /// Row `index`, without copying. Its ragged rank is one less; at 0, its
    /// [`flat_values`](Self::flat_values) are all of it.
    pub fn row(&self, index: usize) -> Result<Self, TensorError> {
        self.check_has_rows()?;
        TensorError::check_index(index, self.len())?;
        Ok(self.run(index..index + 1).without_first_dim())
    }

    /// Each [`row`](Self::row): TensorFlow's `unstack`.
    pub fn rows(
        &self,
    ) -> Result<impl ExactSizeIterator<Item = Self> + Clone + use<'a, V, I>, TensorError> {
        self.check_has_rows()?;
        let whole = *self;
        Ok((0..self.len()).map(move |row| whole.run(row..row + 1).without_first_dim()))
    }

    /// The rows of a vector are scalars, which are not ragged tensors.
    fn check_has_rows(&self) -> Result<(), TensorError> {
        TensorError::check_rank(self.rank().max(2), self.rank())
    }

    /// A range of rows, without copying.
    pub fn slice_rows(&self, rows: Range<usize>) -> Result<Self, TensorError> {
        TensorError::check_range(&rows, self.len())?;
        Ok(self.run(rows))
    }

    /// Rows that are known to exist.
    #[inline]
    fn run(mut self, mut rows: Range<usize>) -> Self {
        for partition in &mut self.partitions[..self.ragged_rank] {
            (*partition, rows) = (partition.run(rows.clone()), partition.span(rows));
        }
        self.flat = self.flat.run(rows);
        self
    }

    /// The items of all rows, as the rows of a tensor of one rank less, which must be 1 or more.
    #[inline]
    fn without_first_dim(mut self) -> Self {
        if self.ragged_rank == 0 {
            self.flat = self.flat.merge_dims(0, 1);
        } else {
            self.partitions.copy_within(1.., 0);
            self.ragged_rank -= 1;
        }
        self
    }

    /// The same rows over other flat values, as many along their first dimension.
    pub fn with_flat_values<W: Values>(
        &self,
        flat_values: Dense<W>,
    ) -> Result<Ragged<'a, W, I>, TensorError> {
        TensorError::check_count(self.flat.shape().dim(0)?, flat_values.shape().dim(0)?)?;
        Ragged::new(flat_values, self.partitions())
    }

    /// The same tensor with its dtype known only at run time.
    #[inline]
    pub fn erase(self) -> Ragged<'a, AnyValues<'a>, I>
    where
        V: 'a,
    {
        let Self { partitions, ragged_rank, flat } = self;
        Ragged { partitions, ragged_rank, flat: flat.erase() }
    }
}

impl<'a, I: Index> Ragged<'a, AnyValues<'a>, I> {
    /// The same tensor over `&[T]` or [`Strings`](super::Strings), if that is what it holds.
    pub fn typed<V: FromAny<'a>>(self) -> Result<Ragged<'a, V, I>, TensorError> {
        self.with_flat_values(self.flat.typed()?)
    }
}

/// Compares as nested lists, so it does not matter which dimensions are partitions.
impl<V: Values, W: Values, I: Index> PartialEq<Ragged<'_, W, I>> for Ragged<'_, V, I> {
    fn eq(&self, other: &Ragged<'_, W, I>) -> bool {
        self.rank() == other.rank()
            && (0..self.rank() - 1).all(|depth| self.level(depth) == other.level(depth))
            && self.values().erase() == other.values().erase()
    }
}
