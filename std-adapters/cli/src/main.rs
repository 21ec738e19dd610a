//! The `feedline` command: arguments and printing. The work is done by the library.

use clap::Parser;

/// One input pipeline, from a sensor's interrupt to a training batch.
#[derive(Parser)]
#[command(name = "feedline", version, arg_required_else_help = true)]
struct Cli {}

fn main() {
    Cli::parse();
}
