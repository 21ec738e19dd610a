//! Filters, decimation and spectra, in integers, so that every core computes the same bytes.
//!
//! A [`Step`] is plain data: its tables are designed once, by `feedline build` or
//! `feedline::signal::Design`. [`Steps`] checks a list of them, and a [`Chain`] runs that list over
//! frames of `i16` counts. The rows that come out do not depend on how the frames were chunked.
//! Between steps, values have 12 fraction bits and saturate at 8 times full scale.
//!
//! ```
//! use feedline_core::signal::{Chain, Features, Statistics, Step, Steps};
//!
//! // The least and the greatest of every four samples.
//! const STEPS: Steps = Steps::constant(1, &[Step::Features(Features {
//!     size: 4,
//!     hop: 4,
//!     lead: 0,
//!     bands: None,
//!     statistics: Statistics::LEAST.and(Statistics::GREATEST),
//! })]);
//! let mut chain = Chain::new(&STEPS, [0; STEPS.storage_len()])?;
//!
//! let mut counts = &[3, -1, 4, 1, 5, 9][..];
//! assert!(chain.advance(&mut counts));
//! assert_eq!(chain.current(), [-1, 4]);
//! assert!(!chain.advance(&mut counts));
//! # Ok::<(), feedline_core::buffer::TooSmall>(())
//! ```

mod arithmetic;
mod bands;
mod block;
mod chain;
mod check;
mod decimate;
mod digest;
mod features;
mod fft;
mod filter;
mod logarithm;
mod magnitude;
mod mfcc;
mod passes;
mod statistics;
mod step;
mod steps;
mod twiddles;

pub(crate) use arithmetic::keep_rolled;
pub use chain::Chain;
pub use check::StepError;
pub(crate) use digest::Digest;
pub use fft::Fft;
pub use logarithm::{LOG_OF_ZERO, LOGS};
pub use passes::FftPasses;
pub use statistics::Statistics;
pub use step::{Bands, Features, Step};
pub use steps::Steps;
