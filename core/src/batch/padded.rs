use core::fmt;

use super::store::Restack;
use crate::buffer::{Buffer, List};
use crate::tensor::{Append, Dense, Index, MAX_RANK, PartialShape, Shape, TensorError, Values};

/// Stacks dense rows of different sizes, padding the end of each dimension.
///
/// ```
/// use feedline_core::batch::PaddedBuilder;
/// use feedline_core::buffer::List;
/// use feedline_core::tensor::{Dense, PartialShape};
///
/// let stores = [List::new([0; 8]), List::new([0; 8])];
/// let mut batch = PaddedBuilder::new(stores, [0i32; 2], PartialShape::of([None]))?;
/// batch.push(Dense::vector(&[1]))?;
/// batch.push(Dense::vector(&[2, 3, 4]))?;
/// batch.finish()?;
/// assert_eq!(batch.view().values().to_string(), "[[1, 0, 0], [2, 3, 4]]");
/// assert_eq!(batch.view().lengths(), [1, 3]);
/// # Ok::<(), feedline_core::tensor::TensorError>(())
/// ```
#[derive(Clone)]
pub struct PaddedBuilder<S, L> {
    /// The value to pad with, if one was given, and then the rows back to back.
    staged: S,
    fill_len: usize,
    /// The shape of each row.
    lengths: List<L>,
    rows: usize,
    sizes: PartialShape,
    rank: usize,
    padded: S,
    /// The shape of what `padded` holds.
    shape: Shape,
}

/// A padded batch, and the sizes that its rows had before.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Padded<'a, V: Values, I = i64> {
    values: Dense<V>,
    lengths: &'a [I],
}

impl<'a, V: Values, I> Padded<'a, V, I> {
    /// The rows, padded to one shape.
    pub fn values(&self) -> Dense<V> {
        self.values
    }

    /// For each row in turn, its size in each dimension.
    pub fn lengths(&self) -> &'a [I] {
        self.lengths
    }
}

impl<I: Index, S: Restack, L: Buffer<Item = I>> PaddedBuilder<S, L> {
    /// An empty builder that pads each dimension to its size in `sizes`, or where that is
    /// unknown, to the largest in the batch. It pads with 0, `false` or the empty string.
    ///
    /// The first store takes the rows as they come, and the second the padded batch.
    /// `lengths` needs a slot for each dimension of each row.
    pub fn new(
        [mut staged, mut padded]: [S; 2],
        lengths: L,
        sizes: impl Into<PartialShape>,
    ) -> Result<Self, TensorError> {
        let sizes = sizes.into();
        let rank = sizes.rank().ok_or(TensorError::UnknownRank)?;
        staged.truncate(0);
        padded.reset(staged.values().dtype())?;
        let (lengths, shape) = (List::new(lengths), Shape::SCALAR);
        let mut builder =
            Self { staged, fill_len: 0, lengths, rows: 0, sizes, rank, padded, shape };
        builder.finish().map(|()| builder)
    }

    /// Empties the builder, and pads with `fill`, a tensor of rank 0, from now on.
    /// That takes one place in the first store.
    pub fn with_fill<V: Values>(mut self, fill: Dense<V>) -> Result<Self, TensorError>
    where
        S: Append<V>,
    {
        TensorError::check_rank(0, fill.shape().rank())?;
        self.fill_len = 0;
        self.truncate(0);
        self.staged.push_all(fill.values())?;
        Ok(Self { fill_len: 1, ..self })
    }

    /// Empties the builder, and from now on pads to `size` where it padded to the largest.
    pub fn with_size(mut self, size: usize) -> Result<Self, TensorError> {
        let mut sizes = [None; MAX_RANK];
        sizes.iter_mut().zip(self.sizes.dims()).for_each(|(new, old)| *new = old.or(Some(size)));
        self.sizes = PartialShape::new(&sizes[..self.rank])?;
        self.truncate(0);
        self.finish().map(|()| self)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// Adds a row, which may not exceed a size that was given. A refused row adds nothing.
    #[inline]
    pub fn push<V: Values>(&mut self, row: Dense<V>) -> Result<(), TensorError>
    where
        S: Append<V>,
    {
        let shape = row.shape();
        TensorError::check_rank(self.rank, shape.rank())?;
        for (axis, (&found, size)) in shape.dims().iter().zip(self.sizes.dims()).enumerate() {
            if let Some(expected) = size.filter(|&size| found > size) {
                return Err(TensorError::Dim { axis, expected, found });
            }
            I::admit(found)?;
        }
        self.lengths.reserve(self.rank)?;
        self.staged.push_all(row.values())?;
        for (length, &dim) in self.lengths.append(self.rank)?.iter_mut().zip(shape.dims()) {
            *length = I::from_usize(dim);
        }
        self.rows += 1;
        Ok(())
    }

    /// Adds a row that is all padding.
    pub(super) fn push_empty(&mut self) -> Result<(), TensorError> {
        self.staged.push_zeros(usize::from(self.rank == 0))?;
        self.lengths.append(self.rank)?.fill(I::default());
        self.rows += 1;
        Ok(())
    }

    /// Keeps at most the first `rows` rows.
    pub fn truncate(&mut self, rows: usize) {
        let removed = (rows..self.rows).map(|row| count(self.row_shape(row).dims())).sum::<usize>();
        self.rows = self.rows.min(rows);
        let kept = if rows == 0 { self.fill_len } else { self.staged.values().len() - removed };
        self.staged.truncate(kept);
        self.lengths.truncate(self.rows * self.rank);
        self.forget_padded();
    }

    /// Pads the rows, so that [`view`](Self::view) shows them.
    pub fn finish(&mut self) -> Result<(), TensorError> {
        let mut shape = self.row_shape(self.rows);
        for (axis, (dim, size)) in shape.dims_mut().iter_mut().zip(self.sizes.dims()).enumerate() {
            let lengths = self.lengths.iter().skip(axis).step_by(self.rank);
            *dim = size.unwrap_or_else(|| lengths.max().map_or(0, |longest| longest.as_usize()));
        }
        let batch_shape = shape.batch(self.rows)?;
        batch_shape.count()?;
        self.shape = batch_shape;
        self.padded.truncate(0);
        let mut next = self.fill_len;
        (0..self.rows)
            .try_for_each(|row| self.lay_out(self.row_shape(row).dims(), shape.dims(), &mut next))
            .inspect_err(|_| self.forget_padded())
    }

    /// The rows that were last [finished](Self::finish).
    pub fn view(&self) -> Padded<'_, S::Values<'_>, I> {
        let lengths = &self.lengths[..self.shape.dims()[0] * self.rank];
        Padded { values: Dense::trusted(self.padded.values(), self.shape), lengths }
    }

    fn forget_padded(&mut self) {
        self.padded.truncate(0);
        self.shape.dims_mut()[0] = 0;
    }

    /// The shape that `row` came with; past the last, zeros.
    fn row_shape(&self, row: usize) -> Shape {
        let mut dims = [0; MAX_RANK];
        let lengths = self.lengths.iter().skip(row * self.rank).take(self.rank);
        dims.iter_mut().zip(lengths).for_each(|(dim, length)| *dim = length.as_usize());
        Shape::new(&dims[..self.rank]).unwrap_or(Shape::SCALAR)
    }

    /// Copies the staged block of `dims` at `next` into a padded one of `sizes`.
    fn lay_out(
        &mut self,
        dims: &[usize],
        sizes: &[usize],
        next: &mut usize,
    ) -> Result<(), TensorError> {
        let (len, inner_sizes) = (count(dims), sizes.get(1..).unwrap_or_default());
        let written = if len == 0 || dims.get(1..).unwrap_or_default() == inner_sizes {
            self.padded.copy_from(&self.staged, *next..*next + len)?;
            *next += len;
            len
        } else {
            (0..dims[0]).try_for_each(|_| self.lay_out(&dims[1..], inner_sizes, next))?;
            dims[0] * count(inner_sizes)
        };
        match self.fill_len {
            0 => self.padded.push_zeros(count(sizes) - written),
            _ => self.padded.repeat_first(&self.staged, count(sizes) - written),
        }
    }
}

/// How many values a valid shape holds.
fn count(dims: &[usize]) -> usize {
    dims.iter().product()
}

impl<S: Restack, L: Buffer<Item: Index>> fmt::Debug for PaddedBuilder<S, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut builder = f.debug_struct("PaddedBuilder");
        builder.field("values", &self.staged.values()).field("lengths", &self.lengths).finish()
    }
}
