//! The string and lookup helpers of input pipelines, with TensorFlow's results.
//!
//! Nothing here holds its output. What makes text returns a value that prints
//! it, and [`write()`] prints into any [`Sink`], such as a buffer of the caller's.
//!
//! ```
//! use feedline_core::buffer::List;
//! use feedline_core::text::{self, Fill, NumberFormat, Vocabulary, vocabulary};
//!
//! let shard = NumberFormat::new().width(5).fill(Fill::Zeros).of(3)?;
//! let mut name = List::new([0; 32]);
//! text::write(&mut name, text::format("train-{}.tfrecord", &[&shard])?)?;
//! assert_eq!(*name, *b"train-00003.tfrecord");
//! assert_eq!(text::substring(&name, -8, 2)?, b"tf");
//!
//! const GESTURES: Vocabulary<3> = vocabulary!["wave", "clap", "rest"];
//! assert_eq!(["clap", "jump"].map(|word| GESTURES.id(word)), [1, -1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The helpers
//!
//! | Helper | Does |
//! |---|---|
//! | `join` | joins strings position by position, with a separator; scalars are broadcast |
//! | `NumberFormat` | numbers with precision, width, fill and notation, as `printf` writes them |
//! | `format`, `Summary` | fills each `{}` of a template; prints values of any shape, leaving out the middle |
//! | `substring` | bytes from a start, which may count from the end |
//! | `vocabulary!["up", "down"]` | words to ids, sorted while compiling |
//! | `HashVocabulary` | the same from words known at run time |
//!
//! An unknown word gets the id -1, another `Unknown::Id`, or one of `Unknown::Buckets`.
//! TensorFlow's buckets need `feedline::text::fingerprint`, which is in the std layer; firmware
//! passes a hash function of its own.

mod bytes;
mod error;
mod number;
mod summary;
mod template;
mod value;
mod vocabulary;

pub use bytes::{Joined, Operand, join, substring};
pub use error::TextError;
pub use number::{Fill, Formatted, Notation, NumberFormat};
pub use summary::Summary;
pub use template::{format, write};
pub use value::TextValue;
pub use vocabulary::{Unknown, Vocabulary};

#[doc(inline)]
pub use crate::__vocabulary as vocabulary;
#[cfg(doc)]
use crate::wire::Sink;
