//! Building the firmware examples and running them under QEMU.

use std::path::PathBuf;
use std::process::Command;

use crate::{root, succeed};

/// The Cortex-M0 of QEMU's `microbit`.
pub const M0: &str = "thumbv6m-none-eabi";

/// The Cortex-M4F of QEMU's `mps2-an386`.
pub const M4: &str = "thumbv7em-none-eabihf";

/// Builds the example `name` and returns the path of its ELF file.
#[track_caller]
pub fn build(name: &str, target: &str) -> PathBuf {
    let target_dir = root("firmware-examples/target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--bin", name, "--target", target, "--target-dir"]);
    succeed(cargo.arg(&target_dir).current_dir(root("firmware-examples")));
    target_dir.join(target).join("release").join(name)
}

/// A command that runs the example `name` and prints its log. Further arguments go to QEMU.
#[track_caller]
pub fn qemu(name: &str, target: &str) -> Command {
    let mut command = Command::new(root("firmware-examples/qemu"));
    command.arg(target).arg(build(name, target));
    command
}

/// Runs the example `name` to its end, and returns its log.
#[track_caller]
pub fn run(name: &str, target: &str) -> String {
    succeed(&mut qemu(name, target))
}
