use std::io::{self, Write};
use std::path::PathBuf;

/// Print a commented recipe to start from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  feedline init logs/*.csv > recipe.toml")]
pub struct Args {
    /// Sensor logs or captures, by their paths from where the recipe will be saved
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
}

pub fn run(args: Args) -> feedline::Result<()> {
    Ok(io::stdout().write_all(feedline::recipe::suggest(&args.logs)?.as_bytes())?)
}
