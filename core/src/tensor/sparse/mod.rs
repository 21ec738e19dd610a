//! Sparse tensors.

mod builder;
mod ops;
mod rows;
mod sort;

pub use builder::SparseBuilder;
pub use rows::SparseRows;

use core::cmp::Ordering;

use super::{AnyValues, DType, FromAny, Index, IntoValues, Shape, TensorError, Values};

/// A borrowed tensor that lists only some of its values, each with its index.
///
/// ```text
/// [[0, 7, 0],      indices 0 1  1 2
///  [0, 0, 8]]      values  7    8
///                  shape   [2,3]
/// ```
///
/// Every index lies inside the shape. Entries may come in any order, and an
/// operation that needs them ordered says so.
#[derive(Clone, Copy)]
pub struct Sparse<'a, V, I = i64> {
    indices: &'a [I],
    values: V,
    shape: Shape,
}

impl<'a, V: Values, I: Index> Sparse<'a, V, I> {
    /// A tensor of `shape`. `indices` holds, for each value in turn, one coordinate per dimension.
    pub fn new(
        indices: &'a [I],
        values: impl IntoValues<Values = V>,
        shape: impl Into<Shape>,
    ) -> Result<Self, TensorError> {
        let sparse = Self { indices, values: values.into_values(), shape: shape.into() };
        let dims = admit::<I>(&sparse.shape)?;
        TensorError::check_count(sparse.len().saturating_mul(dims.len()), indices.len())?;
        let is_surely_inside = match *dims {
            [len] => is_inside([len], indices),
            [rows, columns] => is_inside([rows, columns], indices),
            _ => false,
        };
        if !is_surely_inside {
            check_bounds(dims, indices.iter().map(|&index| index.into()))?;
        }
        Ok(sparse)
    }

    /// The coordinates of every entry, back to back.
    #[inline]
    pub fn indices(&self) -> &'a [I] {
        self.indices
    }

    /// The value of every entry.
    #[inline]
    pub fn values(&self) -> V {
        self.values
    }

    /// The shape of the dense tensor that this stands for.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The type of the values.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.values.dtype()
    }

    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Each entry's index and value.
    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = (&'a [I], V::Item)> + Clone + use<'a, V, I> {
        let sparse = *self;
        self.values.items().enumerate().map(move |(entry, item)| (sparse.index(entry), item))
    }

    /// The coordinates of an entry that exists.
    #[inline]
    fn index(&self, entry: usize) -> &'a [I] {
        &self.indices[entry * self.shape.rank()..][..self.shape.rank()]
    }

    /// Fails unless the entries are in row-major order, with no index repeated.
    pub fn check_order(&self) -> Result<(), TensorError> {
        (1..self.len()).try_for_each(|entry| match self.index(entry - 1).cmp(self.index(entry)) {
            Ordering::Less => Ok(()),
            Ordering::Equal => Err(TensorError::Repeated { entry }),
            Ordering::Greater => Err(TensorError::Unordered { entry }),
        })
    }

    /// The same entries with other values, one for each.
    pub fn with_values<W: Values>(
        &self,
        values: impl IntoValues<Values = W>,
    ) -> Result<Sparse<'a, W, I>, TensorError> {
        let values = values.into_values();
        TensorError::check_count(self.len(), values.len())?;
        Ok(Sparse { indices: self.indices, values, shape: self.shape })
    }

    /// The same tensor with its dtype known only at run time.
    #[inline]
    pub fn erase(self) -> Sparse<'a, AnyValues<'a>, I>
    where
        V: 'a,
    {
        Sparse { indices: self.indices, values: self.values.erase(), shape: self.shape }
    }
}

impl<'a, I: Index> Sparse<'a, AnyValues<'a>, I> {
    /// The same tensor over `&[T]` or [`Strings`](super::Strings), if that is what it holds.
    pub fn typed<V: FromAny<'a>>(self) -> Result<Sparse<'a, V, I>, TensorError> {
        self.with_values(V::from_any(self.values)?)
    }
}

/// The sizes of `shape`, if indices of type `I` can span them.
#[inline]
fn admit<I: Index>(shape: &Shape) -> Result<&[usize], TensorError> {
    shape.dims().iter().try_for_each(|&dim| I::admit(dim).map(drop))?;
    Ok(shape.dims())
}

/// A form of [`check_bounds`] for the usual ranks that has no branch, and does not say where.
#[inline]
fn is_inside<I: Index, const RANK: usize>(dims: [usize; RANK], indices: &[I]) -> bool {
    // The sign bit stays set only if every coordinate is at least 0 and below its size.
    let mut signs = [-1i64; RANK];
    for index in indices.as_chunks::<RANK>().0 {
        for axis in 0..RANK {
            let at: i64 = index[axis].into();
            signs[axis] &= !at & at.wrapping_sub(dims[axis] as i64);
        }
    }
    signs.iter().all(|&sign| sign < 0)
}

/// Fails unless `coordinates`, one per dimension for each entry in turn, lie inside `dims`.
pub(crate) fn check_bounds(
    dims: &[usize],
    coordinates: impl Iterator<Item = i64>,
) -> Result<(), TensorError> {
    let axes = dims.iter().copied().enumerate().cycle();
    for (position, (index, (axis, len))) in coordinates.zip(axes).enumerate() {
        if !u64::try_from(index).is_ok_and(|index| index < len as u64) {
            return Err(TensorError::OutOfBounds {
                entry: position / dims.len(),
                axis,
                index,
                len,
            });
        }
    }
    Ok(())
}

/// Compares entry by entry, so order counts.
impl<V: Values, W: Values, I: Index> PartialEq<Sparse<'_, W, I>> for Sparse<'_, V, I> {
    fn eq(&self, other: &Sparse<'_, W, I>) -> bool {
        (self.shape, self.indices) == (other.shape, other.indices)
            && self.values.erase() == other.values.erase()
    }
}
