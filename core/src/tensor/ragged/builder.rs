use core::fmt;
use core::ops::Range;

use super::{MAX_RAGGED_RANK, Ragged, RowPartition};
use crate::buffer::Buffer;
use crate::tensor::open_row::open_row_methods;
use crate::tensor::values::Run;
use crate::tensor::{
    Append, DType, Dense, Index, MAX_RANK, PartialShape, Shape, Store, TensorError, Values,
};

/// Stacks rows into a ragged tensor, and takes the results of ragged operations.
///
/// It has a buffer of splits for each of `LEVELS` partitions, outermost first, and can build
/// any ragged rank up to that. A partition of `n` rows takes `n + 1` slots.
///
/// ```
/// use feedline_core::buffer::List;
/// use feedline_core::tensor::{Dense, RaggedBuilder};
///
/// let mut batch = RaggedBuilder::new(List::new([0; 8]), [[0i32; 4]]);
/// batch.push_dense(Dense::vector(&[1, 2]))?;
/// batch.close_row()?;
/// batch.append(&[3])?;
/// batch.close_row()?;
/// assert_eq!(batch.view().to_string(), "[[1, 2], [], [3]]");
/// # Ok::<(), feedline_core::tensor::TensorError>(())
/// ```
#[derive(Clone)]
pub struct RaggedBuilder<S, B, const LEVELS: usize = 1> {
    pub(super) values: S,
    splits: [B; LEVELS],
    /// The closed items along each dimension down to the first of the flat values.
    counts: [usize; MAX_RANK],
    /// Known where a dimension is uniform.
    row_shape: PartialShape,
    ragged_rank: usize,
    /// The shape of the flat values, with no rows.
    flat_shape: Shape,
    /// The values in one row of the flat values.
    flat_row_len: usize,
}

impl<I: Index, S: Store, B: Buffer<Item = I>, const LEVELS: usize> RaggedBuilder<S, B, LEVELS> {
    /// An empty builder of ragged rank `LEVELS`, over single values. For any other layout,
    /// [`reset`](Self::reset) it.
    pub fn new(mut values: S, splits: [B; LEVELS]) -> Self {
        const { assert!(LEVELS <= MAX_RAGGED_RANK, "too many partitions") };
        values.truncate(0);
        Self {
            values,
            splits,
            counts: [0; MAX_RANK],
            row_shape: PartialShape::of([None; LEVELS]),
            ragged_rank: LEVELS,
            flat_shape: Shape::of([0]),
            flat_row_len: 1,
        }
    }

    /// Empties the builder for rows of `row_shape`, and a result of `ragged_rank`.
    ///
    /// The first `ragged_rank` dimensions of a row become partitions, uniform where their
    /// size is known. The others belong to the flat values, and must be known.
    pub fn reset(
        &mut self,
        row_shape: impl Into<PartialShape>,
        ragged_rank: usize,
    ) -> Result<(), TensorError> {
        self.start(self.dtype(), row_shape.into(), ragged_rank)
    }

    pub(super) fn start(
        &mut self,
        dtype: DType,
        row_shape: PartialShape,
        ragged_rank: usize,
    ) -> Result<(), TensorError> {
        let row_rank = row_shape.rank().ok_or(TensorError::UnknownRank)?;
        row_shape.batch(None)?;
        if ragged_rank > row_rank.min(LEVELS) {
            let expected = row_rank.min(LEVELS);
            return Err(TensorError::RaggedRank { expected, found: ragged_rank });
        }
        let mut flat_row = Shape::SCALAR;
        for axis in (ragged_rank..row_rank).rev() {
            flat_row =
                flat_row.batch(row_shape.dim(axis).ok_or(TensorError::NotUniform { axis })?)?;
        }
        row_shape.dims().take(ragged_rank).flatten().try_for_each(|dim| I::admit(dim).map(drop))?;
        let (flat_shape, flat_row_len) = (flat_row.batch(0)?, flat_row.count()?);
        self.values.reset(dtype)?;
        self.counts = [0; MAX_RANK];
        (self.row_shape, self.ragged_rank) = (row_shape, ragged_rank);
        (self.flat_shape, self.flat_row_len) = (flat_shape, flat_row_len);
        Ok(())
    }

    /// The number of closed rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.counts[0]
    }

    /// Adds a whole row, of any ragged rank and index width that fit the row shape.
    /// A refused row adds nothing, and none may be open.
    pub fn push<V: Values, J: Index>(&mut self, row: Ragged<'_, V, J>) -> Result<(), TensorError>
    where
        S: Append<V>,
    {
        self.check_closed(0)?;
        TensorError::check_rank(self.row_shape.dims().len(), row.rank())?;
        for (axis, expected) in self.row_shape.dims().enumerate() {
            match (axis, expected) {
                (_, None) => {}
                (0, Some(expected)) => TensorError::check_dim(0, expected, row.len())?,
                (_, Some(expected)) => row.level(axis - 1).check_uniform(axis, expected)?,
            }
        }
        self.all_or_nothing(self.len(), |builder| {
            if builder.ragged_rank == 0 {
                return builder.push_flat(row.values(), 1);
            }
            builder.copy_items(1, &row, 0, 0..row.len())?;
            builder.close_level(0)
        })
    }

    /// Runs `write`, which may leave levels half done. If it fails, only `rows` rows stay.
    #[inline]
    pub(super) fn all_or_nothing(
        &mut self,
        rows: usize,
        write: impl FnOnce(&mut Self) -> Result<(), TensorError>,
    ) -> Result<(), TensorError> {
        write(self).inspect_err(|_| self.truncate(rows))
    }

    /// Adds a whole row that is dense. A refused row adds nothing, and none may be open.
    pub fn push_dense<V: Values>(&mut self, row: Dense<V>) -> Result<(), TensorError>
    where
        S: Append<V>,
    {
        if row.shape().rank() > 0 {
            return self.push(Ragged::<V, I>::new(row, &[])?);
        }
        self.check_closed(0)?;
        TensorError::check_rank(self.row_shape.dims().len(), 0)?;
        self.push_flat(row.values(), 1)
    }

    open_row_methods!();

    /// Ends the open row. Above ragged rank 1, it holds the lists closed since the last row.
    #[inline]
    pub fn close_row(&mut self) -> Result<(), TensorError> {
        self.close_list(0)
    }

    /// Ends the open list that lies `depth` levels inside the open row; at 0, the row itself.
    ///
    /// The innermost list, at `ragged_rank - 1`, takes the values appended since the last.
    /// Any other takes the lists closed one level further in.
    #[inline]
    pub fn close_list(&mut self, depth: usize) -> Result<(), TensorError> {
        let (ragged_rank, open) = (self.ragged_rank, self.open_len());
        if depth >= ragged_rank {
            return Err(TensorError::RaggedRank {
                expected: depth.saturating_add(1),
                found: ragged_rank,
            });
        }
        let flat_rows = self.counts[ragged_rank];
        if depth + 1 < ragged_rank {
            self.check_closed(depth + 1)?;
        } else if self.flat_row_len == 1 {
            self.counts[ragged_rank] += open;
        } else if open.is_multiple_of(self.flat_row_len) {
            self.count_flat(open.checked_div(self.flat_row_len).unwrap_or(0))?;
        } else {
            return Err(TensorError::Indivisible { len: open, by: self.flat_row_len });
        }
        self.close_level(depth).inspect_err(|_| self.counts[ragged_rank] = flat_rows)
    }

    /// Keeps at most the first `rows` rows, and drops the open one.
    pub fn truncate(&mut self, rows: usize) {
        self.counts[0] = rows.min(self.len());
        for depth in 0..self.ragged_rank {
            self.counts[depth + 1] = self.closed_items(depth);
        }
        self.truncate_open(0);
    }

    /// Removes every row, and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// The closed rows.
    pub fn view(&self) -> Ragged<'_, S::Values<'_>, I> {
        let mut partitions = [RowPartition::EMPTY; MAX_RAGGED_RANK];
        let mut rows = self.len();
        for (depth, partition) in partitions[..self.ragged_rank].iter_mut().enumerate() {
            *partition = match self.row_shape.dim(depth) {
                Some(row_len) => RowPartition::trusted_uniform(rows, row_len),
                None if rows == 0 => RowPartition::trusted_splits(I::ZERO),
                None => RowPartition::trusted_splits(&self.splits[depth].slots()[..=rows]),
            };
            rows = partition.items_len();
        }
        let values = self.values.values().run(0..rows * self.flat_row_len);
        let flat = Dense::trusted(values, self.flat_shape.with_dim(0, rows));
        Ragged { partitions, ragged_rank: self.ragged_rank, flat }
    }

    #[inline]
    fn closed_len(&self) -> usize {
        self.counts[self.ragged_rank] * self.flat_row_len
    }

    /// How many items the closed lists at `depth` hold.
    #[inline]
    fn closed_items(&self, depth: usize) -> usize {
        match (self.counts[depth], self.row_shape.dim(depth)) {
            (0, _) => 0,
            (lists, Some(row_len)) => lists * row_len,
            (lists, None) => self.splits[depth].slots()[lists].as_usize(),
        }
    }

    /// Fails if a list at `depth`, or further in, has been begun and not closed.
    fn check_closed(&self, depth: usize) -> Result<(), TensorError> {
        let open_lists = |depth| self.counts[depth + 1] - self.closed_items(depth);
        let open = (depth..self.ragged_rank).map(open_lists).fold(self.open_len(), usize::max);
        TensorError::check_count(0, open)
    }

    /// Makes room for the splits of `lists` lists at `depth`, if it needs any.
    pub(super) fn reserve_lists(&mut self, depth: usize, lists: usize) -> Result<(), TensorError> {
        if self.row_shape.dim(depth).is_none() {
            self.splits[depth].room(I::admit(lists)? + 1)?;
        }
        Ok(())
    }

    /// Ends a list at `depth` around the items closed below it since the last.
    #[inline]
    pub(super) fn close_level(&mut self, depth: usize) -> Result<(), TensorError> {
        let (lists, end) = (I::admit(self.counts[depth] + 1)?, I::admit(self.counts[depth + 1])?);
        if let Some(expected) = self.row_shape.dim(depth) {
            TensorError::check_dim(depth, expected, end - self.closed_items(depth))?;
        } else {
            let splits = self.splits[depth].room(lists + 1)?;
            (splits[0], splits[lists]) = (I::default(), I::from_usize(end));
        }
        self.counts[depth] = lists;
        Ok(())
    }

    /// Adds the `items` along dimension `axis` of `source` as items along dimension `depth`.
    /// Their shape must be known to fit.
    #[inline]
    pub(super) fn copy_items<V: Values, J: Index>(
        &mut self,
        depth: usize,
        source: &Ragged<'_, V, J>,
        mut axis: usize,
        mut items: Range<usize>,
    ) -> Result<(), TensorError>
    where
        S: Append<V>,
    {
        for depth in depth..self.ragged_rank {
            let level = source.level(axis);
            self.copy_level(depth, level.run(items.clone()))?;
            (axis, items) = (axis + 1, level.span(items));
        }
        let values = items.start * self.flat_row_len..items.end * self.flat_row_len;
        self.push_flat(source.values().run(values), items.len())
    }

    /// Adds the lists of `partition` at `depth`, ahead of the items that they hold.
    #[inline]
    pub(super) fn copy_level<J: Index>(
        &mut self,
        depth: usize,
        partition: RowPartition<'_, J>,
    ) -> Result<(), TensorError> {
        let (before, base) = (self.counts[depth], self.counts[depth + 1]);
        let lists = I::admit(before + partition.len())?;
        I::admit(base + partition.items_len())?;
        if self.row_shape.dim(depth).is_none() {
            let splits = &mut self.splits[depth].room(lists + 1)?[before..];
            for (row, split) in splits.iter_mut().enumerate() {
                *split = I::from_usize(base + partition.start(row));
            }
        }
        self.counts[depth] = lists;
        Ok(())
    }

    /// Adds `values` as `rows` rows of the flat values.
    #[inline]
    pub(super) fn push_flat<V: Values>(&mut self, values: V, rows: usize) -> Result<(), TensorError>
    where
        S: Append<V>,
    {
        self.values.push_all(values)?;
        self.count_flat(rows)
    }

    /// Takes `rows` more rows of the flat values as closed.
    #[inline]
    pub(super) fn count_flat(&mut self, rows: usize) -> Result<(), TensorError> {
        let rows = self.counts[self.ragged_rank] + rows;
        if self.flat_row_len == 0 {
            // Rows that hold nothing are not bounded by memory.
            self.flat_shape.with_dim(0, rows).count()?;
        }
        self.counts[self.ragged_rank] = rows;
        Ok(())
    }
}

impl<S: Store + Default, B: Buffer<Item: Index> + Default, const LEVELS: usize> Default
    for RaggedBuilder<S, B, LEVELS>
{
    fn default() -> Self {
        Self::new(S::default(), core::array::from_fn(|_| B::default()))
    }
}

impl<S: Store, B: Buffer<Item: Index>, const LEVELS: usize> fmt::Debug
    for RaggedBuilder<S, B, LEVELS>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
