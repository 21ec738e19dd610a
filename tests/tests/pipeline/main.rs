//! The core's way from frames to model input, against naive models and float formulas.

mod feed;
mod scaling;
mod windows;
