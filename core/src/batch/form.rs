use crate::structure::{Layout, TensorSpec, Width};
use crate::tensor::{MAX_RANK, PartialShape, TensorError};

/// How the dense tensors at one place in a spec are batched.
///
/// Sparse and ragged tensors always batch as what they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Form {
    /// Stacked as they are, so every size must be known.
    Dense,
    /// Padded to the largest in the batch, with their lengths.
    Padded,
    /// As `Padded`, but to these sizes where they are known. A larger row is refused.
    PaddedTo(PartialShape),
    /// Ragged through their last unknown size. With none, they stay dense.
    Ragged,
    /// Sparse, with an entry for every value, zeros too.
    Sparse,
}

impl Form {
    /// The spec of one row of a batch of `tensor`s in this form, before any data flows.
    ///
    /// Fails if that cannot be built: only a sparse tensor may be of unknown rank.
    ///
    /// No part of the API: public for `feedline-alloc`.
    #[doc(hidden)]
    pub fn row_spec(self, tensor: TensorSpec) -> Result<TensorSpec, TensorError> {
        let (dtype, shape) = (tensor.dtype(), tensor.shape());
        if tensor.layout() == Layout::Sparse {
            return Ok(tensor);
        }
        let rank = shape.rank().ok_or(TensorError::UnknownRank)?;
        match self {
            _ if tensor.layout() != Layout::Dense => Ok(tensor),
            Self::Dense => match shape.dims().position(|dim| dim.is_none()) {
                Some(axis) => Err(TensorError::NotUniform { axis }),
                None => Ok(tensor),
            },
            Self::Padded => Ok(tensor),
            Self::PaddedTo(sizes) => {
                TensorError::check_rank(rank, sizes.rank().ok_or(TensorError::UnknownRank)?)?;
                let mut dims = [None; MAX_RANK];
                for (axis, sizes) in sizes.dims().zip(shape.dims()).enumerate() {
                    dims[axis] = match sizes {
                        (Some(expected), Some(found)) if found > expected => {
                            return Err(TensorError::Dim { axis, expected, found });
                        }
                        (given, own) => given.or(own),
                    };
                }
                Ok(TensorSpec::dense(dtype, PartialShape::new(&dims[..rank])?))
            }
            Self::Ragged => Ok(tensor.to_ragged(Width::I64)),
            Self::Sparse => Ok(TensorSpec::sparse(dtype, shape)),
        }
    }
}
