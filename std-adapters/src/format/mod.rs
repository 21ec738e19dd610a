//! TensorFlow's formats, with the files and compression that the core leaves out.
//!
//! ```
//! use feedline::format::example::{Example, ExampleView, Feature};
//! use feedline::format::tfrecord::{Compression, Reader, Writer};
//! # let dir = tempfile::tempdir()?;
//! # let path = dir.path().join("labels.tfrecord.gz");
//!
//! let mut writer = Writer::create(&path, Compression::Gzip)?;
//! writer.write(&Example::new(&[("label", Feature::Ints(&[3]))]))?;
//! writer.finish()?;
//!
//! let mut reader = Reader::open(&path)?;
//! assert!(reader.advance()?);
//! let example = ExampleView::new(reader.current().data)?;
//! assert!(example.get("label").unwrap().ints().eq([3]));
//! # Ok::<(), feedline::Error>(())
//! ```
#![doc = include_str!("layout.md")]

pub(crate) mod checkpoint_files;
pub mod compressed_element;
pub(crate) mod kind;
pub(crate) mod snappy;
pub mod tfrecord;

pub use feedline_alloc::format::{example, structured_value, tensor_proto};
// No part of the API: the file format underneath `checkpoint`.
#[doc(hidden)]
pub use feedline_core::format::bundle;
