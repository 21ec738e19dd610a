//! Logs that other crates decode: FLAC, Ogg Vorbis, MP3 and Parquet.

#![no_main]

use std::process::Command;
use std::{fs, panic};

use feedline::log::LogSummary;
use feedline_fuzz::accepted;

feedline_fuzz::target!();

const WRITE_SEEDS: &str = "
import numpy as np, pyarrow as pa, pyarrow.parquet as pq, soundfile
tone = np.sin(np.arange(700)) / 2
for kind in ['flac', 'ogg', 'mp3']:
    soundfile.write(f'seed.{kind}', tone, 8000)
times = (20 * np.arange(8)).astype('datetime64[ms]')
table = pa.table({'t': times, 'x': tone[:8], 'n': [3, 1] * 4, 'kind': ['a'] * 4 + ['b'] * 4})
for codec in ['none', 'snappy', 'zstd']:
    pq.write_table(table, f'seed.{codec}', compression=codec, store_schema=False)";

fn seeds() -> Vec<Vec<u8>> {
    // Those crates may panic, which feedline turns into an error. The fuzzer's own hook would abort
    // first. Without it, only a panic that reaches the caller is a fault.
    drop(panic::take_hook());

    let python = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/tools/venv/bin/python");
    assert!(Command::new(python).args(["-c", WRITE_SEEDS]).status().unwrap().success());
    fs::read_dir(".").unwrap().map(|file| fs::read(file.unwrap().path()).unwrap()).collect()
}

fn check(log: &[u8]) -> Option<()> {
    fs::write("log", log).unwrap();
    accepted(LogSummary::of("log")).map(drop)
}
