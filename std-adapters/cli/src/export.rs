use std::io::{self, Write};
use std::path::PathBuf;

use feedline::device::{Export, ModelState};
use feedline::printable;
use feedline::recipe::Lock;

use crate::allow::Allow;
use crate::model::ModelFlags;
use crate::print::{self, count};

/// Write a lock and a model's input as constants for firmware
#[derive(clap::Args)]
#[command(after_help = "Examples:
  feedline export out/recipe.lock --model model.tflite --rust src/input.rs
  feedline export out/recipe.lock --model model.tflite --c src
  feedline export out/recipe.lock --model model.tflite --plan update.plan
  feedline export out/recipe.lock --input float32 --c src
  feedline export out/recipe.lock --input int8 --scale 0.05 --zero-point 3 --rust src/input.rs")]
#[command(group = clap::ArgGroup::new("language").required(true).multiple(true))]
#[command(mut_group(ModelFlags::GROUP, |group| group.required(true)))]
pub struct Args {
    /// The recipe.lock of the build that the model was trained on
    lock: PathBuf,

    #[command(flatten)]
    model: ModelFlags,

    /// The Rust module to write
    #[arg(long, value_name = "OUT.rs", group = "language")]
    rust: Option<PathBuf>,

    /// The folder to write a C header and source file into
    #[arg(long, value_name = "DIR", group = "language")]
    c: Option<PathBuf>,

    /// The plan to write, which running firmware can load. Its checksum is no signature
    #[arg(long, value_name = "OUT.plan", group = "language")]
    plan: Option<PathBuf>,

    /// What the two C files are called, and everything in them starts with
    #[arg(long, default_value = "input", requires = "c")]
    name: String,

    /// Write nothing, and fail if what is there is stale
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    allow: Allow,
}

/// `FEEDLINE_FEED_BYTES`, and those of steps and events, on a Cortex-M: more than Rust's state takes.
fn c_state_bytes(lock: &Lock) -> usize {
    280 + lock.signal().map_or(0, |_| 240) + lock.events().map_or(0, |_| 184)
}

/// Writes or checks the files, and returns their paths.
fn write_or_check(export: &Export, args: &Args) -> feedline::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    if let Some(folder) = &args.c {
        paths.extend(match args.check {
            true => export.check_c(folder, &args.name)?,
            false => export.write_c(folder, &args.name)?,
        });
    }
    if let Some(path) = &args.rust {
        if args.check { export.check(path) } else { export.write(path) }?;
        paths.push(path.clone());
    }
    if let Some(path) = &args.plan {
        if args.check { export.check_plan(path) } else { export.write_plan(path) }?;
        paths.push(path.clone());
    }
    Ok(paths)
}

pub fn run(args: Args) -> feedline::Result<()> {
    args.model.check_usage();
    let lock = args.allow.open(&args.lock)?;
    let model = args.model.open(&lock)?.expect("clap requires one");
    let export = Export::new(&lock, &model)?;
    let paths = write_or_check(&export, &args)?;
    let files: Vec<_> = paths.iter().map(|path| printable(&path.to_string_lossy())).collect();
    let mut out = io::stdout().lock();
    print::warnings(&export.warnings);
    if args.check {
        return Ok(files.iter().try_for_each(|file| writeln!(out, "{file} is current"))?);
    }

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
    if model.is_channels_first() {
        writeln!(
            out,
            "it has its channels first: fill it with `copy_window` in C, or `copy_channels_first` in Rust"
        )?;
    }
    if let Some(index) = model.streaming_input() {
        writeln!(out, "it is input {index} of a streaming model")?;
    }
    if model.state() != ModelState::None {
        writeln!(out, "model state: {}, as `needs_reset` says", model.state())?;
    }
    let Export { ring_bytes: ring, storage_bytes: window, .. } = export;
    let state = if args.c.is_some() { c_state_bytes(&lock) } else { export.state_bytes };
    let parts = [
        ("sensors", export.sensor_bytes),
        ("ring", ring),
        ("signal steps", export.step_bytes),
        ("window", window),
        ("state", state),
    ];
    let used = parts.iter().filter(|(_, bytes)| *bytes > 0);
    let listed = Vec::from_iter(used.map(|(part, bytes)| format!("{part} {bytes}"))).join(", ");
    writeln!(out, "RAM: {} bytes ({listed})", parts.iter().map(|(_, bytes)| bytes).sum::<usize>())?;
    Ok(writeln!(out, "wrote {}, contract {:016x}", files.join(" and "), lock.contract())?)
}
