//! Sets up linking, and turns the held-out subject's recordings into a sensor's counts.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

/// The columns to play, with the counts that the pretended sensor gives for one unit.
const SENSOR: [(&str, f64); 6] =
    [("ax", 4096.0), ("ay", 4096.0), ("az", 4096.0), ("wx", 938.7), ("wy", 938.7), ("wz", 938.7)];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::copy("memory.x", out.join("memory.x"))?;
    println!("cargo::rustc-link-search={}", out.display());
    if env::var("TARGET")?.starts_with("thumbv8m") {
        println!("cargo::rustc-link-arg-bins=--defsym=flash_start=0x10000000");
    }
    println!("cargo::rustc-link-arg-bins=-Tlink.x");
    println!("cargo::rustc-link-arg-bins=-Tdefmt.x");
    println!("cargo::rerun-if-changed=memory.x");
    println!("cargo::rerun-if-changed=watch/watch.csv");

    let mut log = csv::Reader::from_path("watch/watch.csv")?;
    let header = log.headers()?.clone();
    let column = |name| header.iter().position(|cell| cell == name).ok_or("a column is missing");
    let mut counts = Vec::new();
    for row in log.records() {
        let row = row?;
        if &row[column("subject")?] == "8" {
            for (name, counts_per_unit) in SENSOR {
                let units: f64 = row[column(name)?].parse()?;
                counts.extend(((units * counts_per_unit).round() as i16).to_le_bytes());
            }
        }
    }
    Ok(fs::write(out.join("recorded.bin"), counts)?)
}
