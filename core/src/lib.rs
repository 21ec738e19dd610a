//! TensorFlow's input machinery over buffers that the caller owns.
//!
//! Nothing here allocates, waits or does I/O, so the same code runs in an
//! interrupt on a Cortex-M0 and under the threads of the `feedline` crate.
//!
//! ```
//! use feedline_core::feed::{Channel, Feed, Recipe};
//! use feedline_core::queue::ring::Ring;
//! use feedline_core::window::{Scale, Windowing};
//!
//! // One channel, standardised, in windows of three readings.
//! const RECIPE: Recipe<[i16; 1], f32> =
//!     Recipe::new(&[Channel::new("x", Scale::new(10.0, 2.0))], Windowing::new(3, 1));
//!
//! let mut ring = Ring::new([[0]; 8]);
//! let (mut tx, mut rx) = ring.split();
//! let mut feed = Feed::new(&RECIPE, [0.0; RECIPE.storage_len()])?;
//!
//! for reading in [8, 10, 14] {
//!     tx.push([reading]); // in the sensor's interrupt
//! }
//! assert!(feed.advance(&mut rx)); // in the main loop
//! assert_eq!(feed.window().samples(), [-1.0, 0.0, 2.0]);
//! # Ok::<(), feedline_core::feed::RecipeError>(())
//! ```

#![no_std]

// Views cast stored little-endian bytes to numbers in place.
#[cfg(target_endian = "big")]
compile_error!("feedline supports little-endian targets only");

#[cfg(any(test, loom))]
extern crate std;

pub mod align;
pub mod batch;
pub mod buffer;
pub mod capture;
mod dsp;
pub mod event;
pub mod feed;
pub mod format;
#[doc(hidden)]
pub mod internal;
mod plan;
pub mod queue;
pub mod random;
pub mod sequence;
pub mod signal;
pub mod source;
mod stage;
pub mod structure;
pub mod tensor;
pub mod text;
pub mod update;
pub mod window;
pub mod wire;
