//! The spec of one dense, sparse or ragged tensor.

use core::fmt;

use super::{Cause, StructureError};
use crate::tensor::{
    AnyTensor, AnyValues, DType, Index, MAX_RANK, PartialShape, Ragged, Shape, TensorError,
};

/// What is known of one tensor before it exists: its layout, dtype and shape.
///
/// Prints as `float32 [2,?]`, `sparse int32 [4,5]` or, with the ragged rank,
/// `ragged(1) string [?,?]`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct TensorSpec {
    pub(super) layout: Layout,
    pub(super) dtype: DType,
    pub(super) shape: PartialShape,
}

/// How a tensor keeps its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Layout {
    /// A value at every index.
    Dense,
    /// Some values, each with its index. Indices of either width fit.
    Sparse,
    /// Rows that may differ in length.
    Ragged {
        /// The number of row partitions. At 0, a dense tensor fits too.
        ragged_rank: usize,
        /// The width of the splits.
        splits: Width,
    },
}

/// The width of a ragged tensor's splits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Width {
    /// `i32`.
    I32,
    /// `i64`, TensorFlow's default.
    I64,
}

impl Width {
    /// The dtype of splits of this width.
    pub const fn dtype(self) -> DType {
        match self {
            Self::I32 => DType::I32,
            Self::I64 => DType::I64,
        }
    }
}

impl TensorSpec {
    /// The spec of a dense tensor.
    pub const fn dense(dtype: DType, shape: PartialShape) -> Self {
        Self { layout: Layout::Dense, dtype, shape }
    }

    /// The spec of a sparse tensor that stands for a dense one of `shape`.
    pub const fn sparse(dtype: DType, shape: PartialShape) -> Self {
        Self { layout: Layout::Sparse, dtype, shape }
    }

    /// The spec of a ragged tensor. `ragged_rank` must be less than the rank.
    pub const fn ragged(
        dtype: DType,
        shape: PartialShape,
        ragged_rank: usize,
        splits: Width,
    ) -> Result<Self, StructureError> {
        let rank = match shape.rank() {
            Some(rank) => rank,
            None => MAX_RANK,
        };
        if ragged_rank >= rank {
            return Err(StructureError::new(Cause::RaggedRank { ragged_rank, rank }));
        }
        Ok(Self { layout: Layout::Ragged { ragged_rank, splits }, dtype, shape })
    }

    /// The most specific spec that `tensor` fits.
    pub fn of(tensor: &AnyTensor<'_>) -> Self {
        let ragged = |ragged_rank, splits| Layout::Ragged { ragged_rank, splits };
        let layout = match tensor {
            AnyTensor::Dense(_) => Layout::Dense,
            AnyTensor::Sparse(_) | AnyTensor::Sparse32(_) => Layout::Sparse,
            AnyTensor::Ragged(tensor) => ragged(tensor.ragged_rank(), Width::I64),
            AnyTensor::Ragged32(tensor) => ragged(tensor.ragged_rank(), Width::I32),
        };
        Self { layout, dtype: tensor.dtype(), shape: tensor.shape() }
    }

    /// Dense, sparse or ragged.
    pub const fn layout(&self) -> Layout {
        self.layout
    }

    /// The type of the values.
    pub const fn dtype(&self) -> DType {
        self.dtype
    }

    /// What is known of the shape.
    pub const fn shape(&self) -> PartialShape {
        self.shape
    }

    /// Fails unless `tensor` fits. Where a ragged dimension has a size, every row must have it.
    pub fn check(&self, tensor: &AnyTensor<'_>) -> Result<(), StructureError> {
        self.check_compatible(&Self::of(tensor))?;
        match tensor {
            AnyTensor::Ragged(ragged) => Ok(self.check_rows(ragged)?),
            AnyTensor::Ragged32(ragged) => Ok(self.check_rows(ragged)?),
            _ => Ok(()),
        }
    }

    fn check_rows<I: Index>(
        &self,
        ragged: &Ragged<'_, AnyValues<'_>, I>,
    ) -> Result<(), TensorError> {
        for (axis, partition) in (1..).zip(ragged.partitions()) {
            if let (Some(size), None) = (self.shape.dim(axis), partition.uniform_len()) {
                partition
                    .rows()
                    .try_for_each(|row| TensorError::check_dim(axis, size, row.len()))?;
            }
        }
        Ok(())
    }

    pub(super) fn check_compatible(&self, found: &Self) -> Result<(), Cause> {
        match (self.layout, found.layout) {
            (Layout::Ragged { ragged_rank: 0, .. }, Layout::Dense) => {
                found.dtype.require(self.dtype)?;
            }
            _ => self.check_type(found)?,
        }
        Ok(self.shape.merge(found.shape).map(drop)?)
    }

    /// Fails if the specs differ in anything but shape.
    pub(super) fn check_type(&self, found: &Self) -> Result<(), Cause> {
        match (self.layout, found.layout) {
            (Layout::Dense, Layout::Dense) | (Layout::Sparse, Layout::Sparse) => {}
            (
                Layout::Ragged { ragged_rank: expected, splits },
                Layout::Ragged { ragged_rank: found, splits: found_splits },
            ) => {
                if expected != found {
                    return Err(TensorError::RaggedRank { expected, found }.into());
                }
                Cause::check_splits(splits, found_splits)?;
            }
            _ => return Err(Cause::other_kind(&(*self).into(), &(*found).into())),
        }
        Ok(found.dtype.require(self.dtype)?)
    }

    /// The spec of `rows` such tensors, stacked. A ragged rank rises by one.
    pub fn batch(&self, rows: Option<usize>) -> Result<Self, StructureError> {
        let shape = self.shape.batch(rows)?;
        match self.layout {
            Layout::Ragged { ragged_rank, splits } => {
                Self::ragged(self.dtype, shape, ragged_rank + 1, splits)
            }
            _ => Ok(Self { shape, ..*self }),
        }
    }

    /// The spec of one row. A ragged rank falls by one; the rows of ragged rank 0 are dense.
    pub fn unbatch(&self) -> Result<Self, StructureError> {
        let shape = self.shape.unbatch()?;
        match self.layout {
            Layout::Ragged { ragged_rank: 0, .. } => Ok(Self::dense(self.dtype, shape)),
            Layout::Ragged { ragged_rank, splits } => {
                Self::ragged(self.dtype, shape, ragged_rank - 1, splits)
            }
            _ => Ok(Self { shape, ..*self }),
        }
    }

    /// A dense spec with unknown sizes, made ragged through the last of them, so that
    /// uneven tensors can be batched. Any other spec is returned as it is.
    #[must_use]
    pub fn to_ragged(&self, splits: Width) -> Self {
        match (self.layout, self.shape.dims().rposition(|dim| dim.is_none())) {
            (Layout::Dense, Some(ragged_rank)) => {
                Self { layout: Layout::Ragged { ragged_rank, splits }, ..*self }
            }
            _ => *self,
        }
    }
}

/// The smallest shape that fits: unknown sizes are 0, and so is an unknown rank.
pub(crate) fn smallest(shape: PartialShape) -> Shape {
    let dims: [_; MAX_RANK] = core::array::from_fn(|axis| shape.dim(axis).unwrap_or(0));
    Shape::within_limit(&dims[..shape.dims().len()])
}

impl fmt::Display for TensorSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.layout {
            Layout::Dense => {}
            Layout::Sparse => f.write_str("sparse ")?,
            Layout::Ragged { ragged_rank, splits: Width::I64 } => {
                write!(f, "ragged({ragged_rank}) ")?;
            }
            Layout::Ragged { ragged_rank, splits: Width::I32 } => {
                write!(f, "ragged({ragged_rank}, int32) ")?;
            }
        }
        write!(f, "{} {}", self.dtype, self.shape)
    }
}

impl fmt::Debug for TensorSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
