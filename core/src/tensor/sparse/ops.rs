//! Operations that move or pick the entries of sparse tensors, and keep their order.

use core::iter;

use super::{Sparse, SparseBuilder};
use crate::buffer::Buffer;
use crate::tensor::odometer::Odometer;
use crate::tensor::{Append, Dense, Index, MAX_RANK, PartialShape, Shape, TensorError, Values};

impl<V: Values, I: Index> Sparse<'_, V, I> {
    /// The same tensor, in `out`.
    pub fn copy<'o, S: Append<V>, B: Buffer<Item = I>>(
        &self,
        out: &'o mut SparseBuilder<S, B>,
    ) -> Result<Sparse<'o, S::Values<'o>, I>, TensorError> {
        out.write(self.dtype(), self.shape, self.len(), |indices, values| {
            indices.copy_from_slice(self.indices);
            values.push_all(self.values)
        })
    }

    /// The dense tensor with `fill` wherever there is no entry.
    /// The entries must pass [`check_order`](Self::check_order).
    pub fn to_dense<'o, S: Append<V>>(
        &self,
        fill: V::Item,
        out: &'o mut S,
    ) -> Result<Dense<S::Values<'o>>, TensorError> {
        Dense::write(self.dtype(), self.shape, out, |out| match *self.shape.dims() {
            [] => self.scatter(iter::repeat(0), fill, out),
            [_] => self.scatter(self.indices.iter().map(|at| at.as_usize()), fill, out),
            [_, columns] => {
                let place =
                    move |[row, column]: &[I; 2]| row.as_usize() * columns + column.as_usize();
                self.scatter(self.indices.as_chunks().0.iter().map(place), fill, out)
            }
            ref dims => {
                let place = |index: &[I]| {
                    index.iter().zip(dims).fold(0, |place, (at, &dim)| place * dim + at.as_usize())
                };
                self.scatter(self.indices.chunks_exact(dims.len()).map(place), fill, out)
            }
        })
    }

    /// Adds the dense values, given each entry's place in row-major order.
    #[inline]
    fn scatter(
        &self,
        places: impl Iterator<Item = usize>,
        fill: V::Item,
        out: &mut impl Append<V>,
    ) -> Result<(), TensorError> {
        // Ordered entries have rising places, which is cheaper to see than to check apart.
        let entries = places.zip(self.values.items());
        let is_ordered = out.push_scattered(self.shape.count()?, fill, entries)?;
        if is_ordered { Ok(()) } else { self.check_order() }
    }

    /// An entry for each value of `dense` that differs from `fill`.
    pub fn from_dense<'o, S: Append<V>, B: Buffer<Item = I>>(
        dense: Dense<V>,
        fill: V::Item,
        out: &'o mut SparseBuilder<S, B>,
    ) -> Result<Sparse<'o, S::Values<'o>, I>, TensorError> {
        let count = dense.values().items().filter(|&item| item != fill).count();
        out.write(dense.dtype(), dense.shape(), count, |indices, values| {
            let (mut slots, mut odometer) = (indices.iter_mut(), Odometer::new(dense.shape()));
            for item in dense.values().items() {
                if item != fill {
                    let index = odometer.index().iter().zip(&mut slots);
                    index.for_each(|(&at, slot)| *slot = I::from_usize(at));
                    values.push_repeated(item, 1)?;
                }
                odometer.advance();
            }
            Ok(())
        })
    }

    /// The same entries, at the same places in row-major order, under another shape.
    /// One of its sizes may be unknown, and is then worked out.
    pub fn reshape<'o, S: Append<V>, B: Buffer<Item = I>>(
        &self,
        shape: impl Into<PartialShape>,
        out: &'o mut SparseBuilder<S, B>,
    ) -> Result<Sparse<'o, S::Values<'o>, I>, TensorError> {
        let shape = resolve(shape.into(), places(self.shape.dims().iter().copied())?)?;
        out.write(self.dtype(), shape, self.len(), |indices, values| {
            let mut slots = indices.iter_mut();
            for entry in 0..self.len() {
                let linear = self.shape.linear_index(self.coordinates(entry).dims())?;
                let index = shape.coordinates(linear).into_iter().flatten();
                index.zip(&mut slots).for_each(|(at, slot)| *slot = I::from_usize(at));
            }
            values.push_all(self.values)
        })
    }

    /// The block of `size` whose first corner is at `start`, cut off at the tensor's edges.
    pub fn slice<'o, S: Append<V>, B: Buffer<Item = I>>(
        &self,
        start: &[usize],
        size: &[usize],
        out: &'o mut SparseBuilder<S, B>,
    ) -> Result<Sparse<'o, S::Values<'o>, I>, TensorError> {
        TensorError::check_rank(self.shape.rank(), start.len())?;
        TensorError::check_rank(self.shape.rank(), size.len())?;
        let mut shape = self.shape;
        for (axis, dim) in shape.dims_mut().iter_mut().enumerate() {
            *dim = dim.saturating_sub(start[axis]).min(size[axis]);
        }
        let moved = (0..self.len()).filter_map(|entry| {
            let mut index = self.coordinates(entry);
            for (axis, at) in index.dims_mut().iter_mut().enumerate() {
                *at = at.checked_sub(start[axis]).filter(|&at| at < size[axis])?;
            }
            Some((entry, index))
        });
        self.write_moved(shape, moved, out)
    }

    /// The entries for which `keep` is true.
    pub fn retain<'o, S: Append<V>, B: Buffer<Item = I>>(
        &self,
        keep: &[bool],
        out: &'o mut SparseBuilder<S, B>,
    ) -> Result<Sparse<'o, S::Values<'o>, I>, TensorError> {
        TensorError::check_count(self.len(), keep.len())?;
        let kept = (0..self.len()).filter(|&entry| keep[entry]);
        self.write_moved(self.shape, kept.map(|entry| (entry, self.coordinates(entry))), out)
    }

    /// Cuts `axis` into one piece for each of `outs`. If that leaves a rest, the first
    /// pieces are one longer. No piece may have size 0.
    pub fn split<S: Append<V>, B: Buffer<Item = I>>(
        &self,
        axis: usize,
        outs: &mut [SparseBuilder<S, B>],
    ) -> Result<(), TensorError> {
        let (len, pieces) = (self.shape.dim(axis)?, outs.len());
        if !(1..=len).contains(&pieces) {
            return Err(TensorError::Indivisible { len, by: pieces });
        }
        let (size, longer) = (len / pieces, len % pieces);
        for (piece, out) in outs.iter_mut().enumerate() {
            out.start(self.dtype(), self.shape.with_dim(axis, size + usize::from(piece < longer)))?;
        }
        for (entry, item) in self.values.items().enumerate() {
            let index = self.coordinates(entry);
            let at = index.dims()[axis];
            let (piece, at) = match at.checked_sub(longer * (size + 1)) {
                None => (at / (size + 1), at % (size + 1)),
                Some(beyond) => (longer + beyond / size, beyond % size),
            };
            outs[piece].push_entry(index.with_dim(axis, at).dims(), item)?;
        }
        Ok(())
    }

    /// The index of an entry that exists.
    #[inline]
    pub(super) fn coordinates(&self, entry: usize) -> Shape {
        let mut index = self.shape;
        index.dims_mut().iter_mut().zip(self.index(entry)).for_each(|(to, at)| *to = at.as_usize());
        index
    }

    /// Writes a tensor of `shape` from entries of this one, each with its new index.
    pub(super) fn write_moved<'o, S: Append<V>, B: Buffer<Item = I>>(
        &self,
        shape: Shape,
        moved: impl Iterator<Item = (usize, Shape)> + Clone,
        out: &'o mut SparseBuilder<S, B>,
    ) -> Result<Sparse<'o, S::Values<'o>, I>, TensorError> {
        out.write(self.dtype(), shape, moved.clone().count(), |indices, values| {
            let mut slots = indices.iter_mut();
            for (entry, index) in moved {
                index.dims().iter().zip(&mut slots).for_each(|(&at, to)| *to = I::from_usize(at));
                values.push_all(self.values.run(entry..entry + 1))?;
            }
            Ok(())
        })
    }
}

/// How many places a shape of these sizes has, in 64 bits on every target.
fn places(mut dims: impl Iterator<Item = usize> + Clone) -> Result<u64, TensorError> {
    if dims.clone().any(|dim| dim == 0) {
        return Ok(0);
    }
    dims.try_fold(1u64, |places, dim| places.checked_mul(dim as u64)).ok_or(TensorError::OVERFLOW)
}

/// The one shape that fits `shape` and has `total` places.
fn resolve(shape: PartialShape, total: u64) -> Result<Shape, TensorError> {
    let rank = shape.rank().ok_or(TensorError::UnknownRank)?;
    let narrow = |number| usize::try_from(number).unwrap_or(usize::MAX);
    let known = places(shape.dims().flatten())?;
    let mut unknown_axes = (0..rank).filter(|&axis| shape.dim(axis).is_none());
    let missing = match (unknown_axes.next(), unknown_axes.next()) {
        (None, _) if known == total => 0,
        (None, _) => {
            return Err(TensorError::Count { expected: narrow(total), found: narrow(known) });
        }
        (_, Some(axis)) => return Err(TensorError::NotUniform { axis }),
        _ if known > 0 && total.is_multiple_of(known) => narrow(total / known),
        _ => return Err(TensorError::Indivisible { len: narrow(total), by: narrow(known) }),
    };
    let dims: [_; MAX_RANK] = core::array::from_fn(|axis| shape.dim(axis).unwrap_or(missing));
    Shape::new(&dims[..rank])
}
