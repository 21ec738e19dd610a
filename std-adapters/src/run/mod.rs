//! The runner: plays frames to the device's pipeline, and says where each window came from.
//!
//! A build measures its statistics between the signal steps and the scale, so the runner is two
//! halves that also work apart. A [`Stepper`] turns frames into unscaled rows, and a [`Cutter`]
//! turns rows into scaled windows. A [`Runner`] is both, for a lock.
//!
//! All three number the frames that they are given, from 0 at each restart. A gap takes no numbers.

mod cutter;
mod detecting;
mod firing;
mod runner;
mod stepper;
#[cfg(test)]
mod tests;
mod timeline;
mod values;

pub(crate) use detecting::{Averaging, Holding, Moment};
pub use runner::Inputs;
pub(crate) use runner::{InputSample, Runner};
pub(crate) use {
    cutter::Cutter, firing::Firing, stepper::Stepper, timeline::Place, values::Values,
};
