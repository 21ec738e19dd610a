//! Operations that join, cut and pick from ragged tensors.

use core::ops::Range;

use super::{Ragged, RaggedBuilder, RowPartition};
use crate::buffer::Buffer;
use crate::tensor::{Append, Index, PartialShape, TensorError, Values};

impl<'a, V: Values, I: Index> Ragged<'a, V, I> {
    /// The same tensor, in `out`.
    pub fn copy<'o, S: Append<V>, B: Buffer<Item = I>, const LEVELS: usize>(
        &self,
        out: &'o mut RaggedBuilder<S, B, LEVELS>,
    ) -> Result<Ragged<'o, S::Values<'o>, I>, TensorError> {
        self.pick(0, None, out, |_, rows| Some(rows))
    }

    /// The tensor whose rows are `tensors`, which all have one rank.
    ///
    /// Its ragged rank is one more than theirs, or reaches the last dimension on which they differ.
    pub fn stack<'o, S: Append<V>, B: Buffer<Item = I>, const LEVELS: usize>(
        tensors: &[Self],
        out: &'o mut RaggedBuilder<S, B, LEVELS>,
    ) -> Result<Ragged<'o, S::Values<'o>, I>, TensorError> {
        let first = tensors.first().ok_or(TensorError::NoInputs)?;
        let (mut row_shape, mut ragged_rank, mut count) = (first.shape(), 0, 0usize);
        for tensor in tensors {
            TensorError::check_rank(first.rank(), tensor.rank())?;
            row_shape = row_shape.common_supertype(tensor.shape());
            ragged_rank = ragged_rank.max(tensor.ragged_rank);
            count = count.saturating_add(tensor.values().len());
        }
        let last_ragged = row_shape.dims().rposition(|dim| dim.is_none()).unwrap_or(0);
        let row_shape = row_shape.unbatch()?.batch(None)?;
        out.start(first.dtype(), row_shape, ragged_rank.max(last_ragged) + 1)?;
        out.values.reserve_values(count)?;
        tensors.iter().try_for_each(|tensor| out.push(*tensor))?;
        Ok(out.view())
    }

    /// The rows with these numbers, which may repeat.
    pub fn gather<'o, S: Append<V>, B: Buffer<Item = I>, const LEVELS: usize>(
        &self,
        rows: &[usize],
        out: &'o mut RaggedBuilder<S, B, LEVELS>,
    ) -> Result<Ragged<'o, S::Values<'o>, I>, TensorError> {
        rows.iter().try_for_each(|&row| TensorError::check_index(row, self.len()))?;
        self.pick(0, None, out, |_, _| rows.iter().map(|&row| row..row + 1))
    }

    /// The items for which `mask` is true. The mask has the first dimensions of this tensor,
    /// and the last of those is filtered; the ones before it keep every list.
    pub fn boolean_mask<'o, S: Append<V>, B: Buffer<Item = I>, const LEVELS: usize>(
        &self,
        mask: &Ragged<'_, &[bool], I>,
        out: &'o mut RaggedBuilder<S, B, LEVELS>,
    ) -> Result<Ragged<'o, S::Values<'o>, I>, TensorError> {
        TensorError::check_rank(mask.rank().min(self.rank()), mask.rank())?;
        TensorError::check_dim(0, self.len(), mask.len())?;
        for depth in (0..mask.rank() - 1).filter(|&depth| self.level(depth) != mask.level(depth)) {
            let mut lists = self.level(depth).rows().zip(mask.level(depth).rows());
            lists.try_for_each(|(own, its)| {
                TensorError::check_dim(depth + 1, own.len(), its.len())
            })?;
        }
        let keep = mask.values();
        self.pick(mask.rank() - 1, None, out, |_, items| {
            items.filter(|&item| keep[item]).map(|item| item..item + 1)
        })
    }

    /// Cuts the rows into `pieces` equal pieces, without copying.
    pub fn split(
        &self,
        pieces: usize,
    ) -> Result<impl ExactSizeIterator<Item = Self> + use<'a, V, I>, TensorError> {
        let (whole, size) = (*self, divide(self.len(), pieces)?);
        Ok((0..pieces).map(move |piece| whole.run(piece * size..(piece + 1) * size)))
    }

    /// Cuts the rows into pieces of these `sizes`, which must use them up, without copying.
    pub fn split_sizes<'s>(
        &self,
        sizes: &'s [usize],
    ) -> Result<impl ExactSizeIterator<Item = Self> + use<'a, 's, V, I>, TensorError> {
        check_sum(0, self.len(), sizes)?;
        let (whole, mut end) = (*self, 0);
        Ok(sizes.iter().map(move |size| {
            end += size;
            whole.run(end - size..end)
        }))
    }

    /// Cuts any `axis` that is not ragged into one piece for each of `outs`: pieces of
    /// these `sizes`, or else equal ones.
    pub fn split_axis<S: Append<V>, B: Buffer<Item = I>, const LEVELS: usize>(
        &self,
        axis: usize,
        sizes: Option<&[usize]>,
        outs: &mut [RaggedBuilder<S, B, LEVELS>],
    ) -> Result<(), TensorError> {
        self.check_axis(axis)?;
        let len = self.shape().dim(axis).ok_or(TensorError::NotUniform { axis })?;
        if let Some(sizes) = sizes {
            TensorError::check_count(outs.len(), sizes.len())?;
            check_sum(axis, len, sizes)?;
        }
        let (pieces, mut start) = (outs.len(), 0);
        if sizes.is_none() {
            divide(len, pieces)?;
        }
        for (piece, out) in outs.iter_mut().enumerate() {
            let size = sizes.map_or(len / pieces, |sizes| sizes[piece]);
            self.pick(axis, Some(size), out, |_, items| {
                Some(items.start + start..items.start + start + size)
            })?;
            start += size;
        }
        Ok(())
    }

    /// The tensor with dimensions `outer` to `inner` flattened into one.
    ///
    /// The values are not copied. If the new dimension is ragged, its splits go into `splits`.
    pub fn merge_dims<'s, B: Buffer<Item = I> + ?Sized>(
        &self,
        outer: usize,
        inner: usize,
        splits: &'s mut B,
    ) -> Result<Ragged<'s, V, I>, TensorError>
    where
        'a: 's,
    {
        self.check_axis(inner)?;
        TensorError::check_index(outer, inner + 1)?;
        let ragged_rank = self.ragged_rank;
        let in_flat = |axis: usize| axis.saturating_sub(ragged_rank);
        let flat = self.flat.merge_dims(in_flat(outer), in_flat(inner));
        let (kept, dropped) =
            (outer.min(ragged_rank), inner.min(ragged_rank) - outer.min(ragged_rank));
        let mut partitions: [RowPartition<'s, I>; _] = self.partitions;
        partitions.copy_within(kept + dropped.., kept);
        if (1..=ragged_rank).contains(&outer) && outer < inner {
            let levels = (outer - 1..inner).map(|depth| self.level(depth));
            let rows = self.level(outer - 1).len();
            let product = |len: usize, level: RowPartition<'_, I>| {
                Some(len.saturating_mul(level.uniform_len()?))
            };
            partitions[outer - 1] = match levels.clone().try_fold(1, product) {
                Some(row_len) => RowPartition::uniform(rows, row_len)?,
                None => {
                    I::admit(self.level(inner - 1).items_len())?;
                    let splits = splits.room(rows + 1)?;
                    for (row, split) in splits.iter_mut().enumerate() {
                        *split =
                            I::from_usize(levels.clone().fold(row, |at, level| level.start(at)));
                    }
                    RowPartition::trusted_splits(splits)
                }
            };
        }
        Ragged::new(flat, &partitions[..ragged_rank - dropped])
    }

    pub(super) fn check_axis(&self, axis: usize) -> Result<(), TensorError> {
        if axis < self.rank() { Ok(()) } else { Err(TensorError::Axis { axis, rank: self.rank() }) }
    }

    /// Whether the items along `axis`, which is not 0, hold no values and are all alike.
    fn is_hollow(&self, axis: usize) -> bool {
        let is_uniform = |partition: &RowPartition<'_, I>| partition.uniform_len().is_some();
        self.level(axis - 1).items_len() == 0
            || (self.values().is_empty() && self.partitions().iter().skip(axis).all(is_uniform))
    }

    /// Writes this tensor with each list along `axis` replaced by some runs of its items.
    ///
    /// `choose` gets the number of a list and its items. `size` is how many it always picks,
    /// if that is known; otherwise the axis becomes ragged.
    pub(super) fn pick<'o, S, B, const LEVELS: usize, R>(
        &self,
        axis: usize,
        size: Option<usize>,
        out: &'o mut RaggedBuilder<S, B, LEVELS>,
        mut choose: impl FnMut(usize, Range<usize>) -> R,
    ) -> Result<Ragged<'o, S::Values<'o>, I>, TensorError>
    where
        S: Append<V>,
        B: Buffer<Item = I>,
        R: IntoIterator<Item = Range<usize>>,
    {
        let own = self.shape();
        let shape =
            PartialShape::from_fn(self.rank(), |at| if at == axis { size } else { own.dim(at) });
        let ragged_rank =
            if size.is_some() { self.ragged_rank } else { self.ragged_rank.max(axis) };
        out.start(self.dtype(), shape.unbatch()?, ragged_rank)?;
        out.all_or_nothing(0, |out| {
            let Some(depth) = axis.checked_sub(1) else {
                let mut runs = choose(0, 0..self.len()).into_iter();
                return runs.try_for_each(|run| out.copy_items(0, self, 0, run));
            };
            (0..depth.min(ragged_rank))
                .try_for_each(|above| out.copy_level(above, self.level(above)))?;
            let lists = self.level(depth).rows().enumerate();
            if let (Some(size), true) = (size, depth < ragged_rank && self.is_hollow(axis)) {
                // Memory does not bound the number of lists, but any items will do for them.
                out.copy_level(depth, RowPartition::<I>::uniform(lists.len(), size)?)?;
                return out.copy_items(axis, self, axis, 0..lists.len() * size);
            }
            if depth < ragged_rank {
                out.reserve_lists(depth, lists.len())?;
                for (list, items) in lists {
                    let mut runs = choose(list, items).into_iter();
                    runs.try_for_each(|run| out.copy_items(axis, self, axis, run))?;
                    out.close_level(depth)?;
                }
                return Ok(());
            }
            // The axis lies inside the flat values, so the partitions stay as they are.
            let item_len = self.flat.stride(axis - ragged_rank);
            if !self.values().is_empty() {
                for run in lists.flat_map(|(list, items)| choose(list, items)) {
                    out.values
                        .push_all(self.values().run(run.start * item_len..run.end * item_len))?;
                }
            }
            out.count_flat(self.flat.shape().dims()[0])
        })?;
        Ok(out.view())
    }
}

/// The size of each of `pieces` equal pieces of `len`.
fn divide(len: usize, pieces: usize) -> Result<usize, TensorError> {
    let size = len.checked_div(pieces).filter(|size| size * pieces == len);
    size.ok_or(TensorError::Indivisible { len, by: pieces })
}

fn check_sum(axis: usize, len: usize, sizes: &[usize]) -> Result<(), TensorError> {
    TensorError::check_dim(axis, len, sizes.iter().copied().fold(0, usize::saturating_add))
}
