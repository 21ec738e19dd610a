//! Filters, decimation and spectra, in integers, so that every core computes the same bytes.
//!
//! The steps of a recipe are data: a *plan*, which is one array of words. `feedline build` or
//! `feedline::signal::Design` designs it once. [`Steps`] checks it, and a [`Chain`] runs it over
//! frames of `i16` counts. The rows that come out do not depend on how the frames were chunked.
//! Between steps, values have 12 fraction bits and saturate at 8 times full scale.
//!
//! ```
//! use feedline_core::signal::{self, Chain, Steps};
//!
//! // As `Design::to_rust` prints it: the least and the greatest of every four samples.
//! const STEPS: Steps = signal::Steps::constant(1, &[
//!     24136774, 12, 1, 1036270481, 5, 5, 4, 4, 4, 0, 24, 484424684,
//! ]);
//! let mut chain = Chain::new(&STEPS, [0; STEPS.storage_len()])?;
//!
//! let mut counts = &[3, -1, 4, 1, 5, 9][..];
//! assert!(chain.advance(&mut counts));
//! assert_eq!(chain.current(), [-1, 4]);
//! assert!(!chain.advance(&mut counts));
//! # Ok::<(), feedline_core::buffer::TooSmall>(())
//! ```
#![doc = include_str!("plan/layout.md")]

pub use crate::dsp::fft::Fft;
pub use crate::plan::chain::Chain;
pub use crate::plan::error::StepError;
pub use crate::plan::steps::Steps;
