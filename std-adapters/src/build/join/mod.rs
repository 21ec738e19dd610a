//! Brings logs with other rates onto one grid of evenly spaced instants.
//!
//! Sensors are joined by the core's aligner, as on a device. A single log, or sound, stands for a
//! sensor that runs at the grid's rate, so it gets a longer filter than a device could afford.

mod aligned;
mod counts;
mod design;
mod grid;
mod joined;
mod kernel;
mod stream;

pub(super) use counts::check_counts;
pub(super) use grid::Grid;
