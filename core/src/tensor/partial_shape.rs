use core::fmt;

use super::{MAX_RANK, Shape, TensorError};

/// A shape in which some sizes, or even the rank, may be unknown.
///
/// Prints as `[4,?]`, or as `<unknown>` without a rank.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PartialShape {
    /// Zero where unknown, so that the derived comparisons are right.
    sizes: Shape,
    /// Bit `n` is set if dimension `n` is unknown.
    unknown: u8,
    has_rank: bool,
}

impl PartialShape {
    /// The shape of which nothing is known, not even the rank.
    pub const UNKNOWN: Self = Self { sizes: Shape::SCALAR, unknown: 0, has_rank: false };

    /// The shape with no dimensions.
    pub const SCALAR: Self = Self::known(Shape::SCALAR);

    /// A shape whose rank is known only at run time. `None` is an unknown size.
    pub const fn new(dims: &[Option<usize>]) -> Result<Self, TensorError> {
        if dims.len() > MAX_RANK {
            return Err(TensorError::TooManyDims { rank: dims.len() });
        }
        Ok(Self::within_limit(dims))
    }

    /// A shape whose rank is checked by the compiler. `None` is an unknown size.
    pub const fn of<const RANK: usize>(dims: [Option<usize>; RANK]) -> Self {
        const { assert!(RANK <= MAX_RANK, "too many dimensions") };
        Self::within_limit(&dims)
    }

    /// The partial shape that only `shape` fits.
    pub const fn known(shape: Shape) -> Self {
        Self { sizes: shape, unknown: 0, has_rank: true }
    }

    const fn within_limit(dims: &[Option<usize>]) -> Self {
        let (mut sizes, mut unknown, mut axis) = ([0; MAX_RANK], 0, 0);
        while axis < dims.len() {
            match dims[axis] {
                Some(size) => sizes[axis] = size,
                None => unknown |= 1 << axis,
            }
            axis += 1;
        }
        Self { sizes: Shape::within_limit(sizes.split_at(dims.len()).0), unknown, has_rank: true }
    }

    /// The shape of this rank, at most [`MAX_RANK`], whose sizes `dim` gives.
    pub(crate) fn from_fn(rank: usize, mut dim: impl FnMut(usize) -> Option<usize>) -> Self {
        let dims: [_; MAX_RANK] = core::array::from_fn(|axis| (axis < rank).then(|| dim(axis))?);
        Self::within_limit(&dims[..rank])
    }

    /// The number of dimensions, if known.
    #[inline]
    pub const fn rank(&self) -> Option<usize> {
        if self.has_rank { Some(self.sizes.rank()) } else { None }
    }

    /// The size of dimension `axis`, if there is one and it is known.
    #[inline]
    pub const fn dim(&self, axis: usize) -> Option<usize> {
        match self.sizes.dim(axis) {
            Ok(size) if self.unknown >> axis & 1 == 0 => Some(size),
            _ => None,
        }
    }

    /// The sizes, outermost first; none at all if the rank is unknown.
    pub fn dims(
        &self,
    ) -> impl DoubleEndedIterator<Item = Option<usize>> + ExactSizeIterator + Clone + use<> {
        let shape = *self;
        (0..self.sizes.rank()).map(move |axis| shape.dim(axis))
    }

    /// The shape, if all of it is known.
    pub const fn to_known(&self) -> Option<Shape> {
        if self.has_rank && self.unknown == 0 { Some(self.sizes) } else { None }
    }

    /// The shape of `rows` tensors of this shape, stacked. An unknown rank stays unknown.
    pub const fn batch(&self, rows: Option<usize>) -> Result<Self, TensorError> {
        let (size, unknown) = match rows {
            Some(rows) => (rows, self.unknown << 1),
            None => (0, self.unknown << 1 | 1),
        };
        match self.sizes.batch(size) {
            _ if !self.has_rank => Ok(*self),
            Ok(sizes) => Ok(Self { sizes, unknown, has_rank: true }),
            Err(error) => Err(error),
        }
    }

    /// The shape of one row. A scalar has none, and an unknown rank stays unknown.
    pub const fn unbatch(&self) -> Result<Self, TensorError> {
        match self.sizes.unbatch() {
            _ if !self.has_rank => Ok(*self),
            Ok(sizes) => Ok(Self { sizes, unknown: self.unknown >> 1, has_rank: true }),
            Err(error) => Err(error),
        }
    }

    /// What is known of a tensor that fits both shapes, or the first way in which `other` cannot.
    pub fn merge(&self, other: impl Into<Self>) -> Result<Self, TensorError> {
        let other = other.into();
        let (Some(rank), Some(other_rank)) = (self.rank(), other.rank()) else {
            return Ok(if self.has_rank { *self } else { other });
        };
        TensorError::check_rank(rank, other_rank)?;
        for axis in 0..rank {
            if let (Some(expected), Some(found)) = (self.dim(axis), other.dim(axis)) {
                TensorError::check_dim(axis, expected, found)?;
            }
        }
        Ok(Self::from_fn(rank, |axis| self.dim(axis).or(other.dim(axis))))
    }

    /// Whether some tensor fits both shapes.
    pub fn is_compatible_with(&self, other: impl Into<Self>) -> bool {
        self.merge(other).is_ok()
    }

    /// Whether every tensor that fits this shape fits `other`.
    pub fn is_subtype_of(&self, other: impl Into<Self>) -> bool {
        self.merge(other) == Ok(*self)
    }

    /// The most specific shape of which both are subtypes.
    #[must_use]
    pub fn common_supertype(&self, other: impl Into<Self>) -> Self {
        let other = other.into();
        match self.rank() {
            Some(rank) if other.rank() == Some(rank) => Self::from_fn(rank, |axis| {
                self.dim(axis).filter(|&size| other.dim(axis) == Some(size))
            }),
            _ => Self::UNKNOWN,
        }
    }
}

impl From<Shape> for PartialShape {
    fn from(shape: Shape) -> Self {
        Self::known(shape)
    }
}

impl<const RANK: usize> From<[Option<usize>; RANK]> for PartialShape {
    fn from(dims: [Option<usize>; RANK]) -> Self {
        Self::of(dims)
    }
}

impl fmt::Display for PartialShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.has_rank {
            return f.write_str("<unknown>");
        }
        f.write_str("[")?;
        for (axis, dim) in self.dims().enumerate() {
            let comma = if axis == 0 { "" } else { "," };
            match dim {
                Some(size) => write!(f, "{comma}{size}")?,
                None => write!(f, "{comma}?")?,
            }
        }
        f.write_str("]")
    }
}

impl fmt::Debug for PartialShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for PartialShape {
    fn format(&self, f: defmt::Formatter<'_>) {
        let dims: [_; MAX_RANK] = core::array::from_fn(|axis| self.dim(axis));
        self.rank().map(|rank| &dims[..rank]).format(f);
    }
}
