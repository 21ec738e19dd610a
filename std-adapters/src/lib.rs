//! One input pipeline, from a sensor's interrupt to a training batch.
//!
//! This crate adds waiting, threads and files to `feedline-core` and
//! `feedline-alloc`, and re-exports both, module by module.
//!
//! ```
//! use feedline::format::example::{Example, Feature};
//! use feedline::format::tfrecord::{Compression, Writer};
//! use feedline::loader::Loader;
//! # let dir = tempfile::tempdir()?;
//! # std::env::set_current_dir(&dir)?;
//!
//! let mut file = Writer::create("train.tfrecord", Compression::None)?;
//! for label in 0..8 {
//!     let features = [("x", Feature::Floats(&[0.5; 6])), ("label", Feature::Ints(&[label]))];
//!     file.write(&Example::new(&features))?;
//! }
//! file.finish()?;
//!
//! for batch in Loader::open("*.tfrecord")?.shuffle(1_000).seed(7).batch(4)? {
//!     assert_eq!(batch?.dense::<f32>("x")?.shape().dims(), [4, 6]);
//! }
//! # Ok::<(), feedline::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | turn sensor logs into training windows | [`build`], [`recipe`], [`log`] |
//! | filter, decimate, and compute log-mel or bands | [`signal`] |
//! | read TFRecord files as batches | [`loader`] |
//! | shuffle, batch and prefetch any iterator | [`iter`], [`batch`], [`queue`] |
//! | carry a model's state along sequences | [`sequence`] |
//! | export a recipe to firmware, and check a capture | [`device`] |
//! | test a firmware pipeline on the host | [`source`], [`feed`], [`capture`] |
//! | hold and describe data | [`tensor`], [`structure`], [`text`] |
//! | read and write TensorFlow's bytes | [`format`](mod@format), [`checkpoint`] |

pub mod batch;
pub mod build;
pub mod checkpoint;
pub mod device;
mod disk;
mod error;
pub mod files;
pub mod format;
mod init;
pub mod iter;
pub mod loader;
pub mod log;
mod names;
pub mod queue;
pub mod recipe;
mod run;
pub mod sequence;
pub mod signal;
pub mod structure;
pub mod text;
pub mod wire;

pub use error::{Effect, Error, ErrorKind, Finding, FindingKind, Place, Result, printable};
pub use feedline_alloc::{
    align, buffer, capture, event, feed, random, registry, source, tensor, update, window,
};
