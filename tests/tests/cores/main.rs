//! More cores than the M0 and the M4F, and the ways in which a build names its core.
//!
//! The other suites hold the M4F's output to the host's. These hold each core's to the M4F's.

#![cfg(target_os = "linux")]

mod builds;
mod same_bytes;
mod speed;
