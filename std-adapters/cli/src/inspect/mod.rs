mod lock;
mod log;

use std::io;
use std::path::PathBuf;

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
    let run = match () {
        _ if path.extension().is_some_and(|extension| extension == "lock") => lock::run,
        _ => return log::run(&path, json, plot.as_deref(), out),
    };
    if plot.is_some() {
        return Err(Error::new(ErrorKind::Config, "only a sensor log can be plotted").in_file(path));
    }
    run(&path, json, out)
}
