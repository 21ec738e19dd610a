//! Puts sensors with clocks of their own on one grid of even instants.

pub(crate) mod aligner;
pub(crate) mod alignment;
pub(crate) mod clock;
pub(crate) mod track;

pub use alignment::Alignment;
