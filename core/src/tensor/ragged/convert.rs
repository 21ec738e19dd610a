//! Ragged tensors to and from dense and sparse ones.

use core::ops::Range;

use super::{MAX_RAGGED_RANK, Ragged, RaggedBuilder, RowPartition};
use crate::buffer::Buffer;
use crate::tensor::{
    Append, Dense, Index, MAX_RANK, PartialShape, Sparse, SparseBuilder, TensorError, Values,
};

impl<'a, V: Values, I: Index> Ragged<'a, V, I> {
    /// `dense` with `ragged_rank` uniform partitions, without copying.
    ///
    /// [`strip_padding`](Self::strip_padding) or [`trim`](Self::trim) then makes rows uneven.
    pub fn from_dense(dense: Dense<V>, ragged_rank: usize) -> Result<Self, TensorError> {
        let whole = Self::new(dense, &[])?;
        if ragged_rank >= whole.rank() {
            return Err(TensorError::RaggedRank { expected: whole.rank() - 1, found: ragged_rank });
        }
        let mut partitions = [RowPartition::EMPTY; MAX_RAGGED_RANK];
        for (depth, partition) in partitions[..ragged_rank].iter_mut().enumerate() {
            *partition = whole.level(depth).admitted()?;
        }
        Self::new(dense.merge_dims(0, ragged_rank), &partitions[..ragged_rank])
    }

    /// The smallest dense tensor that holds every row, each padded at its end with `fill`.
    pub fn to_dense<'o, S: Append<V>>(
        &self,
        fill: V::Item,
        out: &'o mut S,
    ) -> Result<Dense<S::Values<'o>>, TensorError> {
        self.to_dense_as(PartialShape::UNKNOWN, fill, out)
    }

    /// Like [`to_dense`](Self::to_dense), but padded or cut to the sizes that `shape` knows.
    pub fn to_dense_as<'o, S: Append<V>>(
        &self,
        shape: impl Into<PartialShape>,
        fill: V::Item,
        out: &'o mut S,
    ) -> Result<Dense<S::Values<'o>>, TensorError> {
        let wanted = shape.into();
        TensorError::check_rank(self.rank(), wanted.rank().unwrap_or(self.rank()))?;
        let mut shape = self.bounding_shape();
        for (axis, dim) in shape.dims_mut().iter_mut().enumerate() {
            *dim = wanted.dim(axis).unwrap_or(*dim);
        }
        Dense::write(self.dtype(), shape, out, |out| {
            // Dimensions that need no padding, from the innermost out, are copied in one run.
            let own = self.shape();
            let last = (0..self.rank()).rfind(|&axis| own.dim(axis) != Some(shape.dims()[axis]));
            let last = last.unwrap_or(0);
            let item_len = shape.dims()[last + 1..].iter().product();
            Padder { tensor: self, dims: shape.dims(), last, item_len, fill }.write(
                0,
                0..self.len(),
                out,
            )
        })
    }

    /// The sparse tensor with an entry for every value, and the bounding shape.
    pub fn to_sparse<'o, S: Append<V>, B: Buffer<Item = I>>(
        &self,
        out: &'o mut SparseBuilder<S, B>,
    ) -> Result<Sparse<'o, S::Values<'o>, I>, TensorError> {
        out.write(
            self.dtype(),
            self.bounding_shape(),
            self.values().len(),
            |mut indices, values| {
                if !indices.is_empty() {
                    self.write_indices(
                        0,
                        0..self.len(),
                        &mut [I::default(); MAX_RANK],
                        &mut indices,
                    );
                }
                values.push_all(self.values())
            },
        )
    }

    /// Takes slots off the front of `indices` for every value under `items` along `axis`.
    /// `index` holds the coordinates along the axes before it.
    fn write_indices(
        &self,
        axis: usize,
        items: Range<usize>,
        index: &mut [I; MAX_RANK],
        indices: &mut &mut [I],
    ) {
        for (position, item) in items.enumerate() {
            index[axis] = I::from_usize(position);
            if axis + 1 < self.rank() {
                self.write_indices(axis + 1, self.level(axis).span(item..item + 1), index, indices);
            } else if let Some(slots) = indices.split_off_mut(..=axis) {
                slots.copy_from_slice(&index[..=axis]);
            }
        }
    }

    /// The rows of a sparse matrix whose entries are ordered and leave no gap at the left.
    /// Only the `rows + 1` splits are written; the values are not copied.
    pub fn from_sparse<B: Buffer<Item = I> + ?Sized>(
        sparse: Sparse<'_, V, I>,
        splits: &'a mut B,
    ) -> Result<Self, TensorError> {
        TensorError::check_rank(2, sparse.shape().rank())?;
        sparse.check_order()?;
        I::admit(sparse.len())?;
        let splits = splits.room(sparse.shape().dims()[0] + 1)?;
        let (indices, mut entry) = (sparse.indices().as_chunks().0, 0);
        for (row, split) in splits.iter_mut().enumerate() {
            let start = entry;
            *split = I::from_usize(start);
            while let Some([_, column]) = indices.get(entry).filter(|[at, _]| at.as_usize() == row)
            {
                if column.as_usize() != entry - start {
                    return Err(TensorError::Gap { entry });
                }
                entry += 1;
            }
        }
        Self::new(Dense::vector(sparse.values()), &[RowPartition::trusted_splits(splits)])
    }

    /// Each innermost ragged list without the items at its end that hold only `padding`.
    pub fn strip_padding<'o, S: Append<V>, B: Buffer<Item = I>, const LEVELS: usize>(
        &self,
        padding: V::Item,
        out: &'o mut RaggedBuilder<S, B, LEVELS>,
    ) -> Result<Ragged<'o, S::Values<'o>, I>, TensorError> {
        self.innermost()?;
        let is_data = |&item: &usize| {
            self.flat.run(item..item + 1).values().items().any(|value| value != padding)
        };
        self.pick(self.ragged_rank, None, out, |_, items| {
            Some(items.start..items.clone().rfind(is_data).map_or(items.start, |last| last + 1))
        })
    }

    /// Each innermost ragged list cut to at most its entry of `lengths`.
    pub fn trim<'o, S: Append<V>, B: Buffer<Item = I>, const LEVELS: usize>(
        &self,
        lengths: &[usize],
        out: &'o mut RaggedBuilder<S, B, LEVELS>,
    ) -> Result<Ragged<'o, S::Values<'o>, I>, TensorError> {
        TensorError::check_count(self.innermost()?.len(), lengths.len())?;
        self.pick(self.ragged_rank, None, out, |list, items| {
            Some(items.start..items.start + items.len().min(lengths[list]))
        })
    }

    fn innermost(&self) -> Result<&RowPartition<'a, I>, TensorError> {
        self.partitions().last().ok_or(TensorError::RaggedRank { expected: 1, found: 0 })
    }
}

/// Writes a ragged tensor, padded or cut to `dims`, none of which is 0.
struct Padder<'t, V: Values, I> {
    tensor: &'t Ragged<'t, V, I>,
    dims: &'t [usize],
    /// The innermost axis that is padded or cut.
    last: usize,
    /// The values in one item along that axis.
    item_len: usize,
    fill: V::Item,
}

impl<V: Values, I: Index> Padder<'_, V, I> {
    /// Writes one list: the `items` along `axis`, then its padding.
    fn write(
        &self,
        axis: usize,
        items: Range<usize>,
        out: &mut impl Append<V>,
    ) -> Result<(), TensorError> {
        if axis == self.last {
            return self.write_last(items, out);
        }
        let kept = items.len().min(self.dims[axis]);
        let level = self.tensor.level(axis);
        let mut lists = (items.start..items.start + kept).map(|item| level.span(item..item + 1));
        if axis + 1 == self.last {
            // Apart from the recursion, so that the loop over rows is compiled as one.
            lists.try_for_each(|list| self.write_last(list, out))?;
        } else {
            lists.try_for_each(|list| self.write(axis + 1, list, out))?;
        }
        let item_len: usize = self.dims[axis + 1..].iter().product();
        out.push_repeated(self.fill, (self.dims[axis] - kept) * item_len)
    }

    #[inline]
    fn write_last(&self, items: Range<usize>, out: &mut impl Append<V>) -> Result<(), TensorError> {
        let (size, first) = (self.dims[self.last], items.start * self.item_len);
        let kept = items.len().min(size);
        out.push_all(self.tensor.values().run(first..first + kept * self.item_len))?;
        out.push_repeated(self.fill, (size - kept) * self.item_len)
    }
}
