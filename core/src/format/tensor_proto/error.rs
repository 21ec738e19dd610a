use core::fmt;

use crate::tensor::TensorError;
use crate::wire::Malformed;

/// Why bytes could not be decoded as a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes are no valid message.
    Malformed(Malformed),
    /// The dtype is missing, or has no [`DType`](crate::tensor::DType).
    UnsupportedDType {
        /// Its number in TensorFlow's `DataType`; 0 if it is missing.
        number: u64,
    },
    /// `tensor_content` does not have the size that dtype and shape call for.
    ContentSize {
        /// The bytes needed.
        expected: usize,
        /// The bytes there are.
        found: usize,
    },
    /// The message leaves out more values than the decoder may fill in.
    OverBudget {
        /// The bytes that it would take.
        needed: usize,
        /// The bytes left in the budget.
        budget: usize,
    },
    /// The message describes no valid tensor, or the output is too small.
    Tensor(TensorError),
}

impl From<Malformed> for DecodeError {
    fn from(error: Malformed) -> Self {
        Self::Malformed(error)
    }
}

impl From<TensorError> for DecodeError {
    fn from(error: TensorError) -> Self {
        Self::Tensor(error)
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(error) => error.fmt(f),
            Self::UnsupportedDType { number: 0 } => f.write_str("the tensor has no dtype"),
            Self::UnsupportedDType { number } => write!(f, "dtype {number} is not supported"),
            Self::ContentSize { expected, found } => {
                write!(f, "expected {expected} bytes of tensor content, found {found}")
            }
            Self::OverBudget { needed, budget } => {
                write!(f, "the tensor asks for {needed} bytes of filling; the budget is {budget}")
            }
            Self::Tensor(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for DecodeError {}

/// Why strings could not be decoded as a sparse tensor, and which of them is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct SparseDecodeError {
    /// The string at fault. Each row has three: its indices, values and dense shape.
    pub string: usize,
    /// What is wrong with it.
    pub cause: DecodeError,
}

impl fmt::Display for SparseDecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = ["indices", "values", "dense shape"][self.string % 3];
        write!(f, "sparse tensor {}, {part}: {}", self.string / 3, self.cause)
    }
}

impl core::error::Error for SparseDecodeError {}
