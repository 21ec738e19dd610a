//! `feedline._native`, which translates between Python and the library. Users meet the package
//! in `../feedline`, and `_native.pyi` there has the signatures.

#![cfg(feature = "extension")]
#![allow(missing_debug_implementations, reason = "only Python can reach these types")]

mod arrays;
mod build;
mod device;
mod errors;
mod events;
mod interrupt;
mod loader;
mod process;
mod saver;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `feedline` command, and returns its exit status.
#[pyfunction]
fn command(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| feedline_cli::run(args))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        build::{Lock, build},
        command,
        device::{Feed, LockedLogs, Model},
        events::EventEvaluation,
        loader::{Batches, Files, Index, NumberedBatches},
        saver::StateSaver,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
