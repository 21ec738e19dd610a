//! [`feedline_core::text`] on the heap: a vocabulary made at run time, and whole tensors.
//!
//! ```
//! use feedline_alloc::tensor::dense;
//! use feedline_alloc::text::{HashVocabulary, each};
//!
//! let words = HashVocabulary::new("the quick fox".split(' '))?;
//! assert_eq!(each::id(dense!["fox", "dog"].view(), |word| words.id(word)), dense![2, -1]);
//! # Ok::<(), feedline_alloc::text::TextError>(())
//! ```

pub mod each;
mod vocabulary;

pub use feedline_core::text::*;
pub use vocabulary::HashVocabulary;
