//! [`feedline_core::tensor`] on the heap: tensors that own their values.
//!
//! ```
//! use feedline_alloc::tensor::{dense, ragged};
//!
//! let tokens = ragged![[1, 2], [], [3]];
//! assert_eq!(tokens.gather(&[2, 0])?, ragged![[3], [1, 2]]);
//! assert_eq!(tokens.to_dense(0)?, dense![[1, 2], [0, 0], [3, 0]]);
//! assert_eq!(tokens.to_sparse()?.to_string(), "{[0, 0]: 1, [0, 1]: 2, [2, 0]: 3}");
//! assert_eq!(tokens.view().row(0)?.values(), [1, 2]);
//! # Ok::<(), feedline_alloc::tensor::TensorError>(())
//! ```
//!
//! Each owned tensor lends a `view`, which has every method that copies nothing. The
//! operations that do copy are repeated here, and return a new owned tensor.

mod any;
mod content;
mod dense_buf;
mod nested;
mod ragged_buf;
mod sparse_buf;

pub use any::AnyTensorBuf;
pub use content::{Bytes, Content, Dynamic, OwnableValues};
pub use dense_buf::DenseBuf;
pub use feedline_core::tensor::*;
pub use nested::Nested;
pub use ragged_buf::RaggedBuf;
pub use sparse_buf::SparseBuf;

#[doc(inline)]
pub use crate::{__dense as dense, __ragged as ragged};

use alloc::vec::Vec;

use crate::buffer::TooSmall;

/// Why copying a valid view can fail, which a `From` cannot report.
const COPY_FITS: &str = "a tensor fits in memory, and its strings in 4 GiB";

/// Collects one tensor per row or piece. A shape can claim more of those than memory holds.
fn collect<T>(
    tensors: impl ExactSizeIterator<Item = Result<T, TensorError>>,
) -> Result<Vec<T>, TensorError> {
    let (mut all, needed) = (Vec::new(), tensors.len());
    all.try_reserve_exact(needed).map_err(|_| TooSmall { needed, capacity: 0 })?;
    for tensor in tensors {
        all.push(tensor?);
    }
    Ok(all)
}

/// Compares and prints an owned tensor as its view.
macro_rules! like_its_view {
    ($owned:ident $(<$($parameter:ident: $bound:ident),*>)?) => {
        impl$(<$($parameter: $bound),*>)? PartialEq for $owned$(<$($parameter),*>)? {
            fn eq(&self, other: &Self) -> bool {
                self.view() == other.view()
            }
        }

        impl$(<$($parameter: $bound),*>)? core::fmt::Display for $owned$(<$($parameter),*>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Display::fmt(&self.view(), f)
            }
        }

        impl$(<$($parameter: $bound),*>)? core::fmt::Debug for $owned$(<$($parameter),*>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Debug::fmt(&self.view(), f)
            }
        }
    };
}

use like_its_view;
