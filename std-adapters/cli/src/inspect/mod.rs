mod checkpoint;
mod lock;
mod log;
mod records;

use std::io;
use std::path::PathBuf;

use feedline::checkpoint::is_checkpoint;
use feedline::format::tfrecord::is_tfrecord;
use feedline::{Error, ErrorKind};

/// Say what a sensor log, TFRecord file, lock or checkpoint holds
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  feedline inspect walk.csv --plot walk.svg\n  feedline inspect out/train.tfrecord --json"
)]
pub struct Args {
    /// The file, or a checkpoint's prefix
    path: PathBuf,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Draw a log's channels over time, with its labels and gaps
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
}

pub fn run(Args { path, json, plot }: Args) -> feedline::Result<()> {
    let out = &mut io::stdout().lock();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let run = if name.ends_with(".lock") {
        lock::run
    } else if name.ends_with(".toml") {
        let error = Error::new(ErrorKind::Config, "a recipe holds no data").in_file(path);
        return Err(error.with_remedy("build it, and inspect the `recipe.lock` that it leaves"));
    } else if is_checkpoint(&path) {
        checkpoint::run
    // The name speaks for a file that is empty, or damaged at its start.
    } else if is_tfrecord(&path) || name.contains(".tfrecord") {
        records::run
    } else {
        return log::run(&path, json, plot.as_deref(), out);
    };
    if plot.is_some() {
        return Err(Error::new(ErrorKind::Config, "only a sensor log can be plotted").in_file(path));
    }
    run(&path, json, out)
}
