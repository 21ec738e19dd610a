//! The pipeline that a recipe describes: frames in, model input out.
//!
//! `feedline build` runs a [`Feed`] over logs to make training windows, and firmware
//! runs the same code over its ring. `feedline export` writes the [`Recipe`], with any
//! [signal steps](crate::signal) that frames go through first, and any [trigger and
//! detector](crate::event).
//!
//! ```
//! use feedline_core::feed::{Channel, Feed, Recipe};
//! use feedline_core::queue::ring::Ring;
//! use feedline_core::window::{Quantizer, Scale, Windowing};
//!
//! const INPUT: Quantizer = Quantizer::new(0.5, -3);
//! const RECIPE: Recipe<[i16; 2], i8> = Recipe::new(
//!     &[
//!         Channel::new("x", Scale::new(0.0, 1.0).with_counts_per_unit(10.0).with_quantizer(INPUT)),
//!         Channel::new("y", Scale::new(5.0, 2.0).with_counts_per_unit(10.0).with_quantizer(INPUT)),
//!     ],
//!     Windowing::new(2, 1),
//! );
//!
//! let mut ring = Ring::new([[0; 2]; 8]);
//! let (mut tx, mut rx) = ring.split();
//! let mut storage = [0; RECIPE.storage_len()];
//! let mut feed = Feed::new(&RECIPE, &mut storage)?;
//!
//! tx.push([10, 50]); // in the interrupt
//! tx.push([20, 70]);
//! while feed.advance(&mut rx) {
//!     assert_eq!(feed.window().samples(), [-1, -3, 1, -1]);
//! }
//! # assert!(rx.is_empty());
//! # Ok::<(), feedline_core::feed::RecipeError>(())
//! ```

mod events;
mod exported;
mod frame;
mod mismatch;
mod pipeline;
mod recipe;
mod scale;
mod self_test;
mod steps;

#[doc(hidden)]
pub use exported::SignalRecipe;
pub use frame::Frame;
pub(crate) use frame::Queued;
pub use mismatch::Mismatch;
pub use pipeline::Feed;
pub use recipe::{Channel, Recipe, RecipeError};
pub use steps::{NoSteps, StepBuffer};
