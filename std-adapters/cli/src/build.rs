use std::io::{self, Write};
use std::path::PathBuf;

use feedline::build::{Build, Report};
use feedline::printable;
use indicatif::ProgressBar;

use crate::print::{self, count};

/// Turn sensor logs into standardised, labelled windows for training
#[derive(clap::Args)]
#[command(after_help = "Example:\n  feedline build watch.toml -o out")]
pub struct Args {
    /// The recipe; `feedline init` prints one to start from
    recipe: PathBuf,

    /// The folder for the TFRecord files, recipe.lock and load.py
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// Deal each split's windows in turn to this many files
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    shards: Option<u16>,
}

pub fn run(args: Args) -> feedline::Result<()> {
    // The bar draws itself only on a terminal. The logs are read twice.
    let bar = ProgressBar::no_length();
    let mut build = Build::open(&args.recipe)?.on_progress(|progress| {
        bar.set_length(progress.total.unwrap_or(progress.rows) * 2);
        bar.set_position(progress.total.unwrap_or(0) + progress.rows);
    });
    if let Some(shards) = args.shards {
        build = build.shards(shards.into());
    }
    let report = build.write(&args.output);
    bar.finish_and_clear();
    let report = report?;

    print::warnings(&report.warnings);
    let mut out = io::stdout().lock();
    print_report(&report, &mut out)?;
    let (files, folder) = (report.written.len(), printable(&args.output.to_string_lossy()));
    Ok(writeln!(
        out,
        "wrote {files} files to {folder}, fingerprint {:016x}",
        report.lock.fingerprint()
    )?)
}

fn print_report(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let row = |label: String, name: &str, train, test| {
        vec![label, name.to_owned(), count(train), count(test)]
    };
    let mut rows = vec![["label", "class", "train", "test"].map(String::from).to_vec()];
    let classes = report.classes.iter().enumerate();
    rows.extend(classes.map(|(label, class)| {
        row(label.to_string(), &class.name, class.train_windows, class.test_windows)
    }));
    rows.push(row(String::new(), "all", report.lock.train_windows(), report.lock.test_windows()));
    print::table(out, 2..4, &rows)?;

    let [size, channels] = report.lock.window_shape();
    let (hop, mixed) = (report.lock.windowing().hop(), count(report.mixed_windows));
    writeln!(out, "\nwindows: [{size}, {channels}] every {hop} rows; {mixed} with mixed labels")?;
    let [rows, left, skipped] =
        [report.rows, report.rows_left_over, report.rows_skipped].map(count);
    writeln!(out, "rows: {rows} read, {left} left over, {skipped} skipped")?;
    writeln!(out, "recordings: {}; gaps: {}", count(report.recordings), count(report.gaps))?;
    print::rate(out, report.measured_rate_hz, report.lock.rate_hz())
}
