//! Checks for data that can be read, but would make a wrong data set.

mod channels;
mod leaks;
mod logs;
mod outliers;
mod windows;

pub(super) use channels::ChannelChecks;
pub(super) use leaks::{Readings, find_leaks};
pub(super) use logs::{BlankLines, Units};
pub(super) use windows::of_windows;
