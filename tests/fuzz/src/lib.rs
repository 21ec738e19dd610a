//! What the fuzz targets share. `tests/fuzz/run` runs them.

pub mod logs;
pub mod project;
pub mod records;
pub mod specs;

use std::path::{Path, PathBuf};
use std::{env, fs};

use feedline::buffer::{Heap, List, TooSmall};
use feedline::wire::{Checksum, Portable, Sink};

/// Makes a fuzz target of the `seeds` and `check` in scope.
///
/// `seeds` gives valid inputs. `check` panics on a fault, and gives `None` for an input that
/// is refused. A seed that is refused stops the run, since the target would then test little.
#[macro_export]
macro_rules! target {
    () => {
        libfuzzer_sys::fuzz_target!(init: $crate::sow(seeds, check), |input: &[u8]| {
            check(input);
        });
    };
}

/// Moves to an empty folder `files` beside the corpus, and adds the seeds to the corpus.
pub fn sow(seeds: fn() -> Vec<Vec<u8>>, check: fn(&[u8]) -> Option<()>) {
    let scratch = PathBuf::from(env::var_os("FUZZ_SCRATCH").expect("use tests/fuzz/run"));
    let [corpus, files] = ["corpus", "files"].map(|name| scratch.join(name));
    fs::create_dir_all(&corpus).unwrap();
    empty_folder(&files);
    env::set_current_dir(files).unwrap();
    for (number, seed) in seeds().iter().enumerate() {
        assert!(check(seed).is_some(), "seed {number} is refused: {}", seed.escape_ascii());
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}

pub fn empty_folder(path: &Path) {
    if path.exists() {
        fs::remove_dir_all(path).unwrap();
    }
    fs::create_dir_all(path).unwrap();
}

/// Stands between the parts of an input. Unlike a length, it survives insertions.
const SEPARATOR: &[u8] = b"\n--\n";

pub fn join(parts: &[impl AsRef<[u8]>]) -> Vec<u8> {
    parts.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(SEPARATOR)
}

pub fn split(mut input: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(at) = input.windows(SEPARATOR.len()).position(|bytes| bytes == SEPARATOR) {
        parts.push(&input[..at]);
        input = &input[at + SEPARATOR.len()..];
    }
    parts.push(input);
    parts
}

/// The bytes that `write` gives a sink.
pub fn written(write: impl FnOnce(&mut List<Heap<u8>>) -> Result<(), TooSmall>) -> Vec<u8> {
    let mut bytes = List::new(Heap::new());
    write(&mut bytes).unwrap();
    bytes.to_vec()
}

/// The value, or `None` once the error has shown that it prints.
pub fn accepted<T>(result: Result<T, impl ToString>) -> Option<T> {
    result.inspect_err(|error| assert_ne!(error.to_string(), "")).ok()
}

/// A snapshot of `state`, with the right length and checksum.
pub fn snapshot(kind: [u8; 4], version: u8, state: &[u8]) -> Vec<u8> {
    let len = written(|sink| sink.write_varint(state.len() as u64));
    let frame = [b"FLsn", &kind[..], &[version], &len, state].concat();
    [&frame[..], &Portable.append(0, &frame).to_le_bytes()].concat()
}
