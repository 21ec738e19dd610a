//! A plan as a file, by which firmware follows a model that was trained again.
//!
//! `feedline export --plan` writes a lock's signal steps, scale, hop, trigger, detector, alignment
//! and self-test as one array of words. An exported module's `load_plan` checks them against the
//! firmware that is running, and changes nothing. A feed over the same storage then follows them:
//!
//! ```text
//! if let Ok(checked) = input::load_plan(&feed, bytes) {
//!     plan = checked;
//!     recipe = plan.recipe(&mut channels)?;
//!     feed = Feed::new(&recipe, &mut storage)?;
//!     plan.self_test(&mut feed)?;
//! }
//! ```
//!
//! No bytes can cause a panic, in the check or in that feed. The checksum finds damage, but it is no
//! signature: whoever can send a plan decides what the model sees.
#![doc = include_str!("layout.md")]

mod error;
pub(crate) mod file;
mod plan;

pub use error::PlanError;
#[doc(hidden)]
pub use plan::Firmware;
pub use plan::Plan;
