//! Operations whose result is in row-major order.
//!
//! They need no scratch space. The keys that are sorted lie at the front of the output's
//! own indices, and are then replaced by the indices from the back, which overwrites
//! only keys that have been used.

use super::{Sparse, SparseBuilder};
use crate::buffer::Buffer;
use crate::tensor::{Append, Index, MAX_RANK, TensorError, Values};

impl<V: Values, I: Index> Sparse<'_, V, I> {
    /// The entries in row-major order. Those with the same index keep their order.
    pub fn reorder<'o, S: Append<V>, B: Buffer<Item = I>>(
        &self,
        out: &'o mut SparseBuilder<S, B>,
    ) -> Result<Sparse<'o, S::Values<'o>, I>, TensorError> {
        out.write(self.dtype(), self.shape, self.len(), |indices, values| {
            self.write_sorted(0, indices, values)
        })
    }

    /// `tensors` joined along `axis`, in row-major order. Their other dimensions must agree.
    pub fn concat<'o, S: Append<V>, B: Buffer<Item = I>>(
        tensors: &[Self],
        axis: usize,
        out: &'o mut SparseBuilder<S, B>,
    ) -> Result<Sparse<'o, S::Values<'o>, I>, TensorError> {
        let first = tensors.first().ok_or(TensorError::NoInputs)?;
        let (rank, first_size) = (first.shape.rank(), first.shape.dim(axis)?);
        let (mut size, mut entries) = (0usize, 0usize);
        for tensor in tensors {
            tensor.dtype().require(first.dtype())?;
            TensorError::check_rank(rank, tensor.shape.rank())?;
            let others = tensor.shape.with_dim(axis, first_size);
            TensorError::check_dims(first.shape.dims(), others.dims())?;
            size = size.saturating_add(tensor.shape.dims()[axis]);
            entries = entries.saturating_add(tensor.len());
        }
        out.write(
            first.dtype(),
            first.shape.with_dim(axis, size),
            entries,
            |mut indices, values| {
                if axis > 0 {
                    return interleave(tensors, axis, indices, values);
                }
                let mut first_row = 0;
                for tensor in tensors {
                    let (own, rest) = indices.split_at_mut(tensor.indices.len());
                    tensor.write_sorted(first_row, own, values)?;
                    (indices, first_row) = (rest, first_row + tensor.shape.dims()[0]);
                }
                Ok(())
            },
        )
    }

    /// Writes the entries in order, with `first_row` added to their first coordinate.
    fn write_sorted(
        &self,
        first_row: usize,
        indices: &mut [I],
        values: &mut impl Append<V>,
    ) -> Result<(), TensorError> {
        let (len, rank) = (I::admit(self.len())?, self.shape.rank());
        if rank == 0 || self.check_order().is_ok() {
            indices.copy_from_slice(self.indices);
            values.push_all(self.values)?;
        } else if self.shape.dims().iter().fold(bits(len), |sum, &dim| sum + bits(dim))
            <= bits(I::LIMIT)
        {
            self.sort_packed(indices, values)?;
        } else {
            self.sort_by_comparing(indices, values)?;
        }
        if first_row > 0 {
            let rows = indices.iter_mut().step_by(rank);
            rows.for_each(|row| *row = I::from_usize(row.as_usize() + first_row));
        }
        Ok(())
    }

    /// Sorts keys that hold, from the top bits down, an entry's coordinates and its number.
    /// That is several times faster than comparing indices, but they must fit.
    fn sort_packed(
        &self,
        indices: &mut [I],
        values: &mut impl Append<V>,
    ) -> Result<(), TensorError> {
        let (len, rank, entry_bits) = (self.len(), self.shape.rank(), bits(self.len()));
        let mut widths = [0; MAX_RANK];
        widths.iter_mut().zip(self.shape.dims()).for_each(|(width, &dim)| *width = bits(dim));

        let keys = &mut indices[..len];
        for (entry, (key, index)) in
            keys.iter_mut().zip(self.indices.chunks_exact(rank)).enumerate()
        {
            let packed = index
                .iter()
                .zip(widths)
                .fold(0, |packed, (at, width)| packed << width | at.as_usize());
            *key = I::from_usize(packed << entry_bits | entry);
        }
        keys.sort_unstable();
        values.push_gathered(
            self.values,
            keys.iter().map(|key| low_bits(key.as_usize(), entry_bits)),
        )?;
        for place in (0..len).rev() {
            let mut packed = indices[place].as_usize() >> entry_bits;
            for (at, &width) in
                indices[place * rank..][..rank].iter_mut().zip(&widths[..rank]).rev()
            {
                *at = I::from_usize(low_bits(packed, width));
                packed >>= width;
            }
        }
        Ok(())
    }

    /// Sorts keys that are the entries' numbers.
    fn sort_by_comparing(
        &self,
        indices: &mut [I],
        values: &mut impl Append<V>,
    ) -> Result<(), TensorError> {
        let (len, rank) = (self.len(), self.shape.rank());
        let keys = &mut indices[..len];
        keys.iter_mut().enumerate().for_each(|(entry, key)| *key = I::from_usize(entry));
        keys.sort_unstable_by_key(|&entry| (self.index(entry.as_usize()), entry));
        values.push_gathered(self.values, keys.iter().map(|entry| entry.as_usize()))?;
        for place in (0..len).rev() {
            let index = self.index(indices[place].as_usize());
            indices[place * rank..][..rank].copy_from_slice(index);
        }
        Ok(())
    }
}

/// Joins `tensors` along an `axis` above 0, where their entries take turns.
///
/// The rank is at least 2, so an entry's key has two slots: one for the numbers of its tensor
/// and of itself, and one for where that tensor starts along `axis`.
fn interleave<V: Values, I: Index>(
    tensors: &[Sparse<'_, V, I>],
    axis: usize,
    indices: &mut [I],
    values: &mut impl Append<V>,
) -> Result<(), TensorError> {
    let rank = tensors[0].shape.rank();
    let len = indices.len() / rank;
    let entry_bits = bits(tensors.iter().map(Sparse::len).max().unwrap_or(0));
    I::admit(tensors.len().saturating_mul(1 << entry_bits))?;
    let find = |numbers: I| {
        let numbers = numbers.as_usize();
        (&tensors[numbers >> entry_bits], low_bits(numbers, entry_bits))
    };

    let keys = &mut indices.as_chunks_mut().0[..len];
    let (mut slots, mut start) = (keys.iter_mut(), 0);
    for (number, tensor) in tensors.iter().enumerate() {
        for (entry, key) in (0..tensor.len()).zip(&mut slots) {
            *key = [number << entry_bits | entry, start].map(I::from_usize);
        }
        start += tensor.shape.dims()[axis];
    }
    keys.sort_unstable_by_key(|&[numbers, start]: &[I; 2]| {
        let (tensor, entry) = find(numbers);
        let (outer, inner) = tensor.index(entry).split_at(axis);
        (outer, start, inner, entry)
    });
    for (tensor, entry) in keys.iter().map(|&[numbers, _]| find(numbers)) {
        values.push_all(tensor.values.run(entry..entry + 1))?;
    }
    for place in (0..len).rev() {
        let ((tensor, entry), start) = (find(indices[2 * place]), indices[2 * place + 1]);
        let index = &mut indices[place * rank..][..rank];
        index.copy_from_slice(tensor.index(entry));
        index[axis] = I::from_usize(start.as_usize() + index[axis].as_usize());
    }
    Ok(())
}

/// How many bits hold any number up to `count`.
#[inline]
fn bits(count: usize) -> u32 {
    usize::BITS - count.leading_zeros()
}

#[inline]
fn low_bits(number: usize, count: u32) -> usize {
    number & ((1 << count) - 1)
}
