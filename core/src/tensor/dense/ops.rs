//! Operations that pick or repeat the values of dense tensors.

use super::Dense;
use crate::tensor::odometer::Odometer;
use crate::tensor::{Append, Shape, TensorError, Values};

impl<V: Values> Dense<V> {
    /// The same values under another shape, without copying.
    pub fn reshape(&self, shape: impl Into<Shape>) -> Result<Self, TensorError> {
        Self::new(self.values, shape)
    }

    /// The same tensor, in `out`.
    pub fn copy<'o, S: Append<V>>(
        &self,
        out: &'o mut S,
    ) -> Result<Dense<S::Values<'o>>, TensorError> {
        Dense::write(self.dtype(), self.shape, out, |out| out.push_all(self.values))
    }

    /// The block of `size` whose first corner is at `start`.
    pub fn slice<'o, S: Append<V>>(
        &self,
        start: &[usize],
        size: &[usize],
        out: &'o mut S,
    ) -> Result<Dense<S::Values<'o>>, TensorError> {
        TensorError::check_rank(self.shape.rank(), start.len())?;
        TensorError::check_rank(self.shape.rank(), size.len())?;
        for ((&start, &size), &dim) in start.iter().zip(size).zip(self.shape.dims()) {
            TensorError::check_range(&(start..start.saturating_add(size)), dim)?;
        }
        let shape = Shape::new(size)?;
        Dense::write(self.dtype(), shape, out, |out| {
            // Whatever lies inside the last dimension that is cut can be copied in one run.
            let is_cut = |&axis: &usize| size[axis] != self.shape.dims()[axis];
            let Some(axis) = (0..size.len()).rfind(is_cut) else {
                return out.push_all(self.values);
            };
            let (offset, len) = (start[axis] * self.stride(axis), size[axis] * self.stride(axis));
            self.for_each_block(
                &size[..axis],
                |outer, at| start[outer] + at,
                |block| out.push_all(self.values.run(block + offset..block + offset + len)),
            )
        })
    }

    /// The tensor repeated `multiples[axis]` times along each axis.
    pub fn tile<'o, S: Append<V>>(
        &self,
        multiples: &[usize],
        out: &'o mut S,
    ) -> Result<Dense<S::Values<'o>>, TensorError> {
        TensorError::check_rank(self.shape.rank(), multiples.len())?;
        let (dims, mut shape) = (self.shape.dims(), self.shape);
        for (dim, &multiple) in shape.dims_mut().iter_mut().zip(multiples) {
            *dim = dim.saturating_mul(multiple);
        }
        Dense::write(self.dtype(), shape, out, |out| {
            // Whatever lies inside the last dimension that repeats can be copied in one run.
            let Some(axis) = multiples.iter().rposition(|&multiple| multiple != 1) else {
                return out.push_all(self.values);
            };
            let len = dims[axis] * self.stride(axis);
            self.for_each_block(
                &shape.dims()[..axis],
                |outer, at| at % dims[outer],
                |block| {
                    let run = self.values.run(block..block + len);
                    (0..multiples[axis]).try_for_each(|_| out.push_all(run))
                },
            )
        })
    }

    /// Visits each index of `outer_dims` with the place of the block that it stands for.
    /// `source` turns an axis and a coordinate on it into a coordinate of this tensor.
    fn for_each_block(
        &self,
        outer_dims: &[usize],
        source: impl Fn(usize, usize) -> usize,
        mut visit: impl FnMut(usize) -> Result<(), TensorError>,
    ) -> Result<(), TensorError> {
        let outer = Shape::within_limit(outer_dims);
        let mut odometer = Odometer::new(outer);
        for _ in 0..outer.count()? {
            let index = odometer.index().iter().enumerate();
            visit(index.map(|(axis, &at)| source(axis, at) * self.stride(axis)).sum())?;
            odometer.advance();
        }
        Ok(())
    }

    /// The rows with these numbers, which may repeat.
    pub fn gather<'o, S: Append<V>>(
        &self,
        rows: &[usize],
        out: &'o mut S,
    ) -> Result<Dense<S::Values<'o>>, TensorError> {
        let (len, row_len) = (self.shape.dim(0)?, self.stride(0));
        rows.iter().try_for_each(|&row| TensorError::check_index(row, len))?;
        Dense::write(self.dtype(), self.shape.with_dim(0, rows.len()), out, |out| {
            let values_of = |row| self.values.run(row * row_len..(row + 1) * row_len);
            rows.iter().try_for_each(|&row| out.push_all(values_of(row)))
        })
    }

    /// The tensor whose rows are `tensors`, which all have one shape.
    pub fn stack<'o, S: Append<V>>(
        tensors: &[Self],
        out: &'o mut S,
    ) -> Result<Dense<S::Values<'o>>, TensorError> {
        let first = tensors.first().ok_or(TensorError::NoInputs)?;
        for tensor in tensors {
            tensor.dtype().require(first.dtype())?;
            TensorError::check_dims(first.shape.dims(), tensor.shape.dims())?;
        }
        Dense::write(first.dtype(), first.shape.batch(tensors.len())?, out, |out| {
            tensors.iter().try_for_each(|tensor| out.push_all(tensor.values))
        })
    }
}
