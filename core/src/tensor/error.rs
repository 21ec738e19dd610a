use core::fmt;

use super::{DType, MAX_RANK};
use crate::buffer::TooSmall;

/// Why a tensor is invalid, or an operation on it was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum TensorError {
    /// An output buffer is too small.
    TooSmall(TooSmall),
    /// A size does not fit the index width, the string offsets or the address space.
    TooLarge {
        /// The largest that would fit.
        limit: usize,
    },
    /// There are more than [`MAX_RANK`] dimensions.
    TooManyDims {
        /// How many.
        rank: usize,
    },
    /// The values are of another type.
    DType {
        /// The dtype needed.
        expected: DType,
        /// The dtype given.
        found: DType,
    },
    /// The rank is wrong.
    Rank {
        /// The rank needed.
        expected: usize,
        /// The rank given.
        found: usize,
    },
    /// The number of row partitions is wrong.
    RaggedRank {
        /// The ragged rank needed, or the nearest that is possible.
        expected: usize,
        /// The ragged rank given.
        found: usize,
    },
    /// A dimension, or a row along it, has the wrong size.
    Dim {
        /// Which dimension.
        axis: usize,
        /// The size needed.
        expected: usize,
        /// The size given.
        found: usize,
    },
    /// The number of values, indices or rows is wrong.
    Count {
        /// The number needed.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// There is no such dimension.
    Axis {
        /// The dimension asked for.
        axis: usize,
        /// How many there are.
        rank: usize,
    },
    /// The operation needs a dimension of one known size, and this one is ragged or unknown.
    NotUniform {
        /// Which dimension.
        axis: usize,
    },
    /// The operation needs to know the rank.
    UnknownRank,
    /// A row, or an end of a range, lies outside the tensor.
    OutOfRange {
        /// The position asked for.
        index: usize,
        /// The size that it must lie within.
        len: usize,
    },
    /// A length does not divide into equal parts.
    Indivisible {
        /// The length.
        len: usize,
        /// The number or size of the parts.
        by: usize,
    },
    /// The operation needs at least one tensor.
    NoInputs,
    /// A sparse entry lies outside the dense shape.
    OutOfBounds {
        /// Which entry.
        entry: usize,
        /// The dimension that it leaves.
        axis: usize,
        /// Its coordinate there.
        index: i64,
        /// The size of that dimension.
        len: usize,
    },
    /// A sparse entry belongs before the previous one.
    Unordered {
        /// Which entry.
        entry: usize,
    },
    /// A sparse entry has the same index as the previous one.
    Repeated {
        /// Which entry.
        entry: usize,
    },
    /// A sparse entry has an empty place to its left, so its row is no ragged row.
    Gap {
        /// Which entry.
        entry: usize,
    },
    /// Splits, starts or offsets are empty, or do not begin with 0.
    FirstSplit,
    /// A number that describes rows is negative, or less than the one before it.
    Decreasing {
        /// Where it stands.
        position: usize,
    },
    /// Bytes do not start at a multiple of their dtype's size.
    Misaligned,
    /// A byte that should be a `bool` is neither 0 nor 1.
    NotBool {
        /// Where it stands.
        position: usize,
    },
    /// A selection rate is not between 0 and 1.
    Rate,
    /// Items were to be selected along the first dimension, which is the batch.
    BatchAxis,
}

impl TensorError {
    /// A size beyond the address space.
    pub(crate) const OVERFLOW: Self = Self::TooLarge { limit: isize::MAX as usize };

    #[inline]
    pub(crate) const fn check_count(expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Count { expected, found }) }
    }

    #[inline]
    pub(crate) const fn check_rank(expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Rank { expected, found }) }
    }

    #[inline]
    pub(crate) const fn check_dim(axis: usize, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Dim { axis, expected, found }) }
    }

    #[inline]
    pub(crate) fn check_dims(expected: &[usize], found: &[usize]) -> Result<(), Self> {
        Self::check_rank(expected.len(), found.len())?;
        let mut pairs = expected.iter().zip(found).enumerate();
        pairs.try_for_each(|(axis, (&expected, &found))| Self::check_dim(axis, expected, found))
    }

    #[inline]
    pub(crate) const fn check_index(index: usize, len: usize) -> Result<(), Self> {
        if index < len { Ok(()) } else { Err(Self::OutOfRange { index, len }) }
    }

    #[inline]
    pub(crate) const fn check_range(
        range: &core::ops::Range<usize>,
        len: usize,
    ) -> Result<(), Self> {
        if range.end > len {
            Err(Self::OutOfRange { index: range.end, len })
        } else if range.start > range.end {
            Err(Self::OutOfRange { index: range.start, len: range.end })
        } else {
            Ok(())
        }
    }
}

impl From<TooSmall> for TensorError {
    fn from(error: TooSmall) -> Self {
        Self::TooSmall(error)
    }
}

impl fmt::Display for TensorError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TooSmall(error) => error.fmt(f),
            Self::TooLarge { limit } => write!(f, "a size is above the limit of {limit}"),
            Self::TooManyDims { rank } => write!(f, "rank {rank} is above the limit of {MAX_RANK}"),
            Self::DType { expected, found } => write!(f, "expected {expected}, found {found}"),
            Self::Rank { expected, found } => write!(f, "expected rank {expected}, found {found}"),
            Self::RaggedRank { expected, found } => {
                write!(f, "expected ragged rank {expected}, found {found}")
            }
            Self::Dim { axis, expected, found } => {
                write!(f, "dimension {axis}: expected size {expected}, found {found}")
            }
            Self::Count { expected, found } => {
                write!(f, "expected {expected} items, found {found}")
            }
            Self::Axis { axis, rank } => write!(f, "no dimension {axis} at rank {rank}"),
            Self::NotUniform { axis } => write!(f, "dimension {axis} must have one known size"),
            Self::UnknownRank => f.write_str("the rank must be known"),
            Self::OutOfRange { index, len } => write!(f, "{index} is out of range for size {len}"),
            Self::Indivisible { len, by } => write!(f, "{len} does not divide evenly by {by}"),
            Self::NoInputs => f.write_str("at least one tensor is needed"),
            Self::OutOfBounds { entry, axis, index, len } => {
                write!(f, "entry {entry}: index {index} is outside dimension {axis} of size {len}")
            }
            Self::Unordered { entry } => write!(f, "entry {entry} is out of order; reorder first"),
            Self::Repeated { entry } => write!(f, "entry {entry} repeats the index before it"),
            Self::Gap { entry } => write!(f, "entry {entry} has an empty place to its left"),
            Self::FirstSplit => f.write_str("the first row must start at 0"),
            Self::Decreasing { position } => {
                write!(f, "position {position} of the row bounds is negative or decreasing")
            }
            Self::Misaligned => f.write_str("the bytes are not aligned for their dtype"),
            Self::NotBool { position } => write!(f, "value {position}: a bool must be 0 or 1"),
            Self::Rate => f.write_str("a selection rate must be between 0 and 1"),
            Self::BatchAxis => f.write_str("dimension 0 is the batch; select along a later one"),
        }
    }
}

impl core::error::Error for TensorError {}
