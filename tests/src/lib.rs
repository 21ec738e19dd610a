//! What the scenarios and benchmarks share.
//!
//! A test that needs more than Rust is marked `#[ignore = "needs …"]`, so that plain
//! `cargo test` lists it as not run. `tests/run` installs the tools and runs them all.

pub mod any_model;
pub mod firmware;
pub mod joined;
pub mod project;
pub mod release;
pub mod sound;
pub mod watch;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Once;

use rand::SeedableRng;

/// A path from the root of the repository.
pub fn root(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("tests/ has a parent").join(path)
}

/// The text of each code block of `page` that is marked as `language`.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let (text, marker) = (std::fs::read_to_string(root(page)).unwrap(), format!("{language}\n"));
    let code = text.split("```").skip(1).step_by(2);
    code.filter_map(|block| block.strip_prefix(&marker)).map(str::to_owned).collect()
}

/// A generator for test cases that owes nothing to the code under test.
pub fn seeded(seed: u64) -> rand_xoshiro::Xoshiro256PlusPlus {
    SeedableRng::seed_from_u64(seed)
}

/// The bytes that `text` spells in hex, with any white space left out.
pub fn hex(text: &str) -> Vec<u8> {
    let digits: String = text.split_whitespace().collect();
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).expect("hex digits");
    (0..digits.len()).step_by(2).map(byte).collect()
}

/// A command that runs `script`, from `tests/tensorflow/`, with the pinned TensorFlow.
pub fn tensorflow(script: &str) -> Command {
    let python = root("target/tools/venv/bin/python");
    assert!(python.exists(), "TensorFlow is not installed: run tests/setup");
    let mut command = Command::new(python);
    command.arg(root("tests/tensorflow").join(script)).env("TF_CPP_MIN_LOG_LEVEL", "2");
    command
}

/// A command that runs the `feedline` binary, built from this checkout.
pub fn cli() -> Command {
    static BUILD: Once = Once::new();
    let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
    BUILD.call_once(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--workspace", "--bin", "feedline", "--profile", profile]);
        succeed(cargo.current_dir(root("")));
    });
    // Tests and benchmarks run from `deps/`, which is beside the binary.
    let this = std::env::current_exe().expect("a test knows its own path");
    Command::new(this.parent().expect("a folder").with_file_name("feedline"))
}

/// Builds the Python package, and returns the `PYTHONPATH` that imports it.
pub fn python_package() -> PathBuf {
    succeed(&mut Command::new(root("tests/python/develop")));
    root("std-adapters/python")
}

/// The most memory that this process has held, in MiB. Linux only.
pub fn peak_mib() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).expect("a peak");
    peak.trim_end_matches("kB").trim().parse::<f64>().expect("a number") / 1024.0
}

/// Runs `command` and returns its standard output. Panics with all it printed if it fails.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let (stdout, stderr) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
    assert!(status.success(), "{command:?} ended with {status}\n{stdout}\n{stderr}");
    stdout.into_owned()
}
