use core::fmt;

use super::{Sparse, admit};
use crate::buffer::{Buffer, List};
use crate::tensor::odometer::Odometer;
use crate::tensor::open_row::open_row_methods;
use crate::tensor::values::Run;
use crate::tensor::{Append, DType, Dense, Index, Shape, Store, TensorError, Values};

/// Stacks rows into a sparse tensor, and takes the results of sparse operations.
///
/// The shape is the number of rows, then the largest size that any row has in each
/// dimension. Entries keep their order. Each takes one slot of `indices` per dimension.
///
/// ```
/// use feedline_core::buffer::List;
/// use feedline_core::tensor::{Shape, Sparse, SparseBuilder};
///
/// let mut batch = SparseBuilder::new(List::new([0.0; 3]), [0i32; 6]);
/// batch.push(Sparse::new(&[4], &[0.5], [9])?)?;
/// batch.append(&[1.5, 2.5])?;
/// batch.close_row()?;
/// assert_eq!(batch.view().indices(), [0, 4, 1, 0, 1, 1]);
/// assert_eq!(batch.view().shape(), Shape::of([2, 9]));
/// # Ok::<(), feedline_core::tensor::TensorError>(())
/// ```
#[derive(Clone)]
pub struct SparseBuilder<S, B> {
    values: S,
    indices: List<B>,
    /// The entries of closed rows.
    entries: usize,
    shape: Shape,
    /// The shape with no rows.
    empty_shape: Shape,
    /// The shape before the last row, so that taking that row back leaves no trace.
    previous_shape: Shape,
    /// The rows that an operation wrote, rather than that were added one by one.
    fixed_rows: usize,
}

impl<I: Index, S: Store, B: Buffer<Item = I>> SparseBuilder<S, B> {
    /// An empty builder of rows of rank 1. For other rows, [`reset`](Self::reset) it.
    pub fn new(mut values: S, indices: B) -> Self {
        values.truncate(0);
        let (indices, shape) = (List::new(indices), Shape::of([0, 0]));
        Self {
            values,
            indices,
            entries: 0,
            shape,
            empty_shape: shape,
            previous_shape: shape,
            fixed_rows: 0,
        }
    }

    /// Empties the builder for rows of the rank of `row_shape`, and at least its sizes.
    pub fn reset(&mut self, row_shape: impl Into<Shape>) -> Result<(), TensorError> {
        self.start(self.dtype(), row_shape.into().batch(0)?)
    }

    /// Makes this a tensor of `shape` with no entries.
    pub(crate) fn start(&mut self, dtype: DType, shape: Shape) -> Result<(), TensorError> {
        admit::<I>(&shape)?;
        self.values.reset(dtype)?;
        self.indices.clear();
        (self.entries, self.fixed_rows) = (0, shape.dim(0).unwrap_or(0));
        (self.shape, self.previous_shape) = (shape, shape);
        self.empty_shape = if shape.rank() == 0 { shape } else { shape.with_dim(0, 0) };
        Ok(())
    }

    /// Makes room for `entries` more.
    pub(super) fn reserve(&mut self, entries: usize) -> Result<(), TensorError> {
        self.indices.reserve(entries.saturating_mul(self.shape.rank()))?;
        self.values.reserve_values(entries)
    }

    /// Makes this a tensor of `shape`, and has `fill` write the indices and add the values of
    /// exactly that many `entries`. If it fails, there are no entries.
    #[inline]
    pub(crate) fn write(
        &mut self,
        dtype: DType,
        shape: Shape,
        entries: usize,
        fill: impl FnOnce(&mut [I], &mut S) -> Result<(), TensorError>,
    ) -> Result<Sparse<'_, S::Values<'_>, I>, TensorError> {
        self.start(dtype, shape)?;
        self.reserve(entries)?;
        let indices = self.indices.append(entries * shape.rank())?;
        fill(indices, &mut self.values).inspect_err(|_| self.clear())?;
        self.entries = entries;
        Ok(self.view())
    }

    /// Adds an entry at `index`, which is inside the shape, to a tensor that is being written.
    pub(super) fn push_entry<V: Values>(
        &mut self,
        index: &[usize],
        item: V::Item,
    ) -> Result<(), TensorError>
    where
        S: Append<V>,
    {
        self.indices.reserve(index.len())?;
        self.values.push_repeated(item, 1)?;
        let slots = self.indices.append(index.len())?;
        slots.iter_mut().zip(index).for_each(|(slot, &at)| *slot = I::from_usize(at));
        self.entries += 1;
        Ok(())
    }

    /// The number of closed rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.shape.dim(0).unwrap_or(0)
    }

    /// Adds a whole row, of either index width. A refused row adds nothing, and none may be open.
    #[inline]
    pub fn push<V: Values, J: Index>(&mut self, row: Sparse<'_, V, J>) -> Result<(), TensorError>
    where
        S: Append<V>,
    {
        let fill = |values: &mut S| values.push_all(row.values);
        let narrow = |at: &J| I::from_usize(at.as_usize());
        if row.shape.rank() == 1 {
            // The usual case, which needs no loop for each entry.
            return self.push_with(&row.shape, fill, |entry, index| {
                index[0] = narrow(&row.indices[entry])
            });
        }
        self.push_with(&row.shape, fill, |entry, index| {
            index.iter_mut().zip(row.index(entry)).for_each(|(slot, at)| *slot = narrow(at));
        })
    }

    /// Adds a row with an entry for every value of `row`, zeros too.
    pub fn push_dense<V: Values>(&mut self, row: Dense<V>) -> Result<(), TensorError>
    where
        S: Append<V>,
    {
        let shape = row.shape();
        let mut next = Odometer::new(shape);
        self.push_with(
            &shape,
            |values| values.push_all(row.values()),
            |_, index| {
                index.iter_mut().zip(next.index()).for_each(|(to, &at)| *to = I::from_usize(at));
                next.advance();
            },
        )
    }

    /// Adds a whole row: `fill` adds its values, and `locate` writes each one's index in it.
    #[inline]
    pub(crate) fn push_with(
        &mut self,
        row_shape: &Shape,
        fill: impl FnOnce(&mut S) -> Result<(), TensorError>,
        locate: impl FnMut(usize, &mut [I]),
    ) -> Result<(), TensorError> {
        TensorError::check_count(0, self.open_len())?;
        let pushed = fill(&mut self.values).and_then(|()| self.close_with(row_shape, locate));
        pushed.inspect_err(|_| self.truncate_open(0))
    }

    open_row_methods!();

    /// Ends the open row as one of rank 1, with its values at 0, 1, 2 and so on.
    #[inline]
    pub fn close_row(&mut self) -> Result<(), TensorError> {
        let shape = Shape::of([self.open_len()]);
        self.close_with(&shape, |entry, index| index[0] = I::from_usize(entry))
    }

    /// Ends the open row, with `locate` to write each entry's index within it.
    #[inline]
    fn close_with(
        &mut self,
        row_shape: &Shape,
        mut locate: impl FnMut(usize, &mut [I]),
    ) -> Result<(), TensorError> {
        let (row, count, rank) = (self.shape.dim(0)?, self.open_len(), row_shape.rank() + 1);
        TensorError::check_rank(self.shape.rank() - 1, row_shape.rank())?;
        let (rows, row_dims) = (I::admit(row + 1)?, admit::<I>(row_shape)?);
        let slots = self.indices.append(count.saturating_mul(rank))?;
        for (entry, index) in slots.chunks_exact_mut(rank).enumerate() {
            index[0] = I::from_usize(row);
            locate(entry, &mut index[1..]);
        }
        self.entries += count;
        self.previous_shape = self.shape;
        let dims = self.shape.dims_mut();
        dims[0] = rows;
        dims[1..].iter_mut().zip(row_dims).for_each(|(dim, &size)| *dim = size.max(*dim));
        Ok(())
    }

    /// Keeps at most the first `rows` rows, and drops the open one.
    ///
    /// Taking back the last row, or all, restores the shape. Other rows leave their sizes in it.
    /// Rows that an operation wrote may be unordered, so they go only all together.
    pub fn truncate(&mut self, rows: usize) {
        if rows == 0 {
            return self.clear();
        }
        let rows = rows.max(self.fixed_rows);
        if rows < self.len() {
            let rank = self.shape.rank();
            let is_dropped = |index: &&[I]| index[0].as_usize() >= rows;
            self.entries -= self.indices.chunks_exact(rank).rev().take_while(is_dropped).count();
            self.indices.truncate(self.entries * rank);
            self.shape = self.previous_shape.with_dim(0, rows);
        }
        self.truncate_open(0);
    }

    /// Removes every row, and keeps the memory.
    pub fn clear(&mut self) {
        self.values.truncate(0);
        self.indices.clear();
        (self.entries, self.fixed_rows) = (0, 0);
        (self.shape, self.previous_shape) = (self.empty_shape, self.empty_shape);
    }

    /// The closed rows.
    #[inline]
    pub fn view(&self) -> Sparse<'_, S::Values<'_>, I> {
        let values = self.values.values().run(0..self.entries);
        Sparse { indices: &self.indices, values, shape: self.shape }
    }

    #[inline]
    fn closed_len(&self) -> usize {
        self.entries
    }
}

impl<S: Store + Default, B: Buffer<Item: Index> + Default> Default for SparseBuilder<S, B> {
    fn default() -> Self {
        Self::new(S::default(), B::default())
    }
}

impl<S: Store, B: Buffer<Item: Index>> fmt::Debug for SparseBuilder<S, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
