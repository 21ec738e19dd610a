use core::fmt;

use crate::buffer::TooSmall;
use crate::tensor::TensorError;

/// Why a [`SparseTable`](super::SparseTable) refused a call. The table is as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum TableError {
    /// A handle's tensor has been taken already.
    Stale {
        /// The handle's position among those given, counted from 0.
        position: usize,
    },
    /// There are too few slots for the tensors held and those offered.
    Slots(TooSmall),
    /// There are too few words for them.
    Words(TooSmall),
    /// A tensor cannot be cut or stacked, or an output is too small.
    Tensor(TensorError),
}

impl From<TensorError> for TableError {
    fn from(error: TensorError) -> Self {
        Self::Tensor(error)
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stale { position } => write!(f, "handle {position} has been taken already"),
            Self::Slots(error) => write!(f, "the table's slots: {error}"),
            Self::Words(error) => write!(f, "the table's words: {error}"),
            Self::Tensor(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for TableError {}
