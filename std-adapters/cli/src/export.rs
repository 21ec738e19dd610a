use std::io::{self, Write};
use std::path::PathBuf;

use feedline::device::{Export, Model};
use feedline::printable;
use feedline::recipe::Lock;

use crate::print::{self, count};

/// Write a lock and a model's input as constants for firmware
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  feedline export out/recipe.lock --model model.tflite --rust src/input.rs"
)]
pub struct Args {
    /// The recipe.lock of the build that the model was trained on
    lock: PathBuf,

    /// The model that the firmware runs
    #[arg(long, value_name = "M.tflite")]
    model: PathBuf,

    /// The Rust module to write
    #[arg(long, value_name = "OUT.rs")]
    rust: PathBuf,

    /// Write nothing, and fail if the module is stale
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> feedline::Result<()> {
    let (lock, model) = (Lock::open(&args.lock)?, Model::open(&args.model)?);
    let export = Export::new(&lock, &model)?;
    let (mut out, module) = (io::stdout().lock(), printable(&args.rust.to_string_lossy()));
    if args.check {
        export.check(&args.rust)?;
        return Ok(writeln!(out, "{module} is current")?);
    }
    export.write(&args.rust)?;

    print::warnings(&export.warnings);
    let mut rows =
        vec![["channel", "clipped", "saturated", "steps per count"].map(String::from).to_vec()];
    rows.extend(export.channels.iter().map(|fit| {
        let steps = fit.steps_per_count.map_or("-".to_owned(), |steps| format!("{steps:.3}"));
        vec![fit.name.clone(), count(fit.clipped), count(fit.saturated), steps]
    }));
    print::table(&mut out, 1..4, &rows)?;
    writeln!(
        out,
        "Of each channel's {} training values: about how many int8 clips, and how many saturate the counts.\n",
        count(export.train_values)
    )?;
    match model.quantizer() {
        Some(input) => {
            let (scale, zero_point) = (input.scale(), input.zero_point());
            writeln!(
                out,
                "model input: int8 {:?}, scale {scale}, zero point {zero_point}",
                model.shape()
            )?;
        }
        None => writeln!(out, "model input: float32 {:?}", model.shape())?,
    }
    let Export { ring_bytes: ring, storage_bytes: window, state_bytes: state, .. } = export;
    writeln!(
        out,
        "RAM: {} bytes (ring {ring}, window {window}, state {state})",
        ring + window + state
    )?;
    Ok(writeln!(out, "wrote {module}, fingerprint {:016x}", lock.fingerprint())?)
}
