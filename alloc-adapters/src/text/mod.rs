//! [`feedline_core::text`] on the heap: a vocabulary made at run time.

mod vocabulary;

pub use feedline_core::text::*;
pub use vocabulary::HashVocabulary;
