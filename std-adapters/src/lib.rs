//! One input pipeline, from a sensor's interrupt to a training batch.
//!
//! This crate adds waiting, threads and files to `feedline-core` and
//! `feedline-alloc`, and re-exports both, module by module.

pub mod batch;
pub mod build;
pub mod checkpoint;
pub mod device;
mod error;
pub mod files;
pub mod format;
pub mod iter;
pub mod loader;
pub mod log;
pub mod queue;
pub mod recipe;
pub mod sequence;
pub mod structure;
pub mod text;
mod vector;
pub mod wire;

pub use error::{Error, ErrorKind, Place, Result, printable};
pub use feedline_alloc::{buffer, capture, feed, random, registry, source, tensor, window};
