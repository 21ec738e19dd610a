//! Cycles on an emulated Cortex-M0+, beside `heapless` and TFLite Micro's microfrontend.
//!
//! It needs Node.js, and installs the emulator, rp2040js, from npm.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use feedline_tests::firmware::{self, M0};
use feedline_tests::{root, sound, succeed};

/// Where the firmware looks for its counts.
const COUNTS_ADDRESS: usize = 0x2_0000;

/// Two seconds of speech, which make this many hops of 320 samples.
const HOPS: usize = 100;

/// The log of `elf`, with `counts` in its flash.
fn run(elf: &Path, counts: &[i16]) -> String {
    let (folder, image) = (root("target/peers/m0plus"), tempfile::NamedTempFile::new().unwrap());
    succeed(Command::new("arm-none-eabi-objcopy").arg("-Obinary").arg(elf).arg(image.path()));
    let mut flash = fs::read(&image).unwrap();
    assert!(flash.len() <= COUNTS_ADDRESS);
    flash.resize(COUNTS_ADDRESS, 0);
    flash.extend((counts.len() as u32).to_le_bytes());
    flash.extend(bytemuck::cast_slice(counts));
    fs::write(&image, flash).unwrap();

    // Rust logs through defmt, and C prints text.
    let script = r#"node "$1" "$2" "$3" |
        if grep -q _defmt_version_ "$4"; then "$0" -e "$4" --log-format '{s}'; else cat; fi"#;
    let mut bash = Command::new("bash");
    bash.args(["-eo", "pipefail", "-c", script]).arg(root("target/tools/bin/defmt-print"));
    bash.arg(root("tests/benches/peers/m0plus.mjs"));
    succeed(
        bash.arg(folder.join("node_modules/rp2040js/dist/esm/index.js")).args([image.path(), elf]),
    )
}

fn ours(name: &str) -> PathBuf {
    firmware::build_with(name, M0, "cycles")
}

/// Cycles a sample, from a peer's line: a name, its cycles and its samples.
fn per_sample(line: &str) -> f64 {
    let numbers: Vec<f64> = line.split(' ').skip(1).map(|word| word.parse().unwrap()).collect();
    numbers[0] / numbers[1]
}

fn main() {
    let mut npm = Command::new("npm");
    npm.args([
        "install",
        "--no-audit",
        "--no-fund",
        "--ignore-scripts",
        "rp2040js@1.4.3",
        "--prefix",
    ]);
    succeed(npm.arg(root("target/peers/m0plus")));
    print!("{}", run(&ours("bench"), &[]));

    let counts = &sound::speech(1.0)[8000..][..160 + HOPS * 320];
    let log = run(&ours("probe-steps"), counts);
    let cycles = |steps| {
        let line = log.lines().nth(sound::COUNTED.iter().position(|&each| each == steps).unwrap());
        line.unwrap().split_once(' ').unwrap().1.parse::<usize>().unwrap()
    };

    // The peer counts at the better of two optimisation levels.
    let mut best = [f64::MAX; 2];
    for level in ["2", "3"] {
        let mut build = Command::new(root("tests/benches/peers/build"));
        let built = succeed(build.args([M0, level, "-DCOUNT_CYCLES"]));
        let elf = built.lines().find(|elf| elf.contains("/microfrontend-")).unwrap();
        for (best, line) in best.iter_mut().zip(run(elf.as_ref(), counts).lines()) {
            *best = best.min(per_sample(line));
        }
    }
    let (log_mel, whole) = (cycles(sound::LOG_MEL), cycles(sound::MICROFRONTEND));
    println!("a hop to log-mel: {}; microfrontend {:.0}", log_mel / HOPS, best[0] * 320.0);
    println!(
        "a hop of 160 with noise reduction and PCAN: {}; the original {:.0}",
        whole / (2 * HOPS - 1),
        best[1] * 160.0
    );
}
