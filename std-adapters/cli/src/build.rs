use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use feedline::build::{Build, Class, Report};
use feedline::{Finding, printable};

use crate::print::{self, count};
use crate::progress;

/// Turn sensor logs into standardised, labelled windows for training
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  feedline build watch.toml -o out\n  feedline build watch.toml -o folds --folds subject"
)]
pub struct Args {
    /// The recipe; `feedline init` prints one to start from
    recipe: PathBuf,

    /// The folder for the TFRecord files, recipe.lock and load.py
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// Deal each split's windows in turn to this many files
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    shards: Option<u16>,

    /// Write a build for each value of this column into DIR/VALUE, with that value as its test split
    #[arg(long, value_name = "COLUMN")]
    folds: Option<String>,
}

pub fn run(args: Args) -> feedline::Result<()> {
    let mut build = Build::open(&args.recipe)?.on_progress(progress::of_build());
    if let Some(shards) = args.shards {
        build = build.shards(shards.into());
    }
    let built = match &args.folds {
        None => build.write(&args.output).map(|report| vec![(String::new(), report)]),
        Some(column) => build.write_folds(column, &args.output),
    };

    let (out, folder) = (&mut io::stdout().lock(), printable(&args.output.to_string_lossy()));
    match &built?[..] {
        [(_, report)] => {
            print::warnings(&report.warnings);
            print_classes(report, out)?;
            print_rows(report, out)?;
            writeln!(out, "name of the model's input: {}", report.lock.input_name())?;
            let (files, fingerprint) = (report.written.len(), report.lock.fingerprint());
            Ok(writeln!(out, "wrote {files} files to {folder}, fingerprint {fingerprint:016x}")?)
        }
        folds => {
            print_folds(folds, out)?;
            Ok(writeln!(out, "wrote {} folds to {folder}", folds.len())?)
        }
    }
}

/// The cells of a row of counts. A validation split has a column only if there is one.
fn split_cells<T>(
    report: &Report,
    [train, validation, test]: [T; 3],
) -> impl Iterator<Item = T> + use<T> {
    [Some(train), report.lock.validation_windows().and(Some(validation)), Some(test)]
        .into_iter()
        .flatten()
}

fn totals(Report { lock, .. }: &Report) -> [u64; 3] {
    [lock.train_windows(), lock.validation_windows().unwrap_or(0), lock.test_windows()]
}

const SPLITS: [&str; 3] = ["train", "validation", "test"];

fn print_classes(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let all: u64 = totals(report).iter().sum();
    let row = |label: String, name: &str, windows: [u64; 3]| {
        let share = format!("{:.1}%", 100.0 * windows.iter().sum::<u64>() as f64 / all as f64);
        [label, name.to_owned()]
            .into_iter()
            .chain(split_cells(report, windows.map(count)))
            .chain([share])
            .collect()
    };
    let header = ["label", "class"].into_iter().chain(split_cells(report, SPLITS)).chain(["share"]);
    let mut rows = vec![header.map(String::from).collect()];
    for (label, Class { name, train_windows, validation_windows, test_windows, .. }) in
        report.classes.iter().enumerate()
    {
        rows.push(row(
            label.to_string(),
            name,
            [*train_windows, *validation_windows, *test_windows],
        ));
    }
    rows.push(row(String::new(), "all", totals(report)));
    print::table(out, 2..6, &rows)
}

fn print_folds(folds: &[(String, Report)], out: &mut impl Write) -> io::Result<()> {
    // Print warnings common to all folds once, and the others with their fold's name.
    let said =
        |report: &Report| HashSet::<_>::from_iter(report.warnings.iter().map(Finding::to_string));
    let all = folds.iter().map(|(_, report)| said(report));
    let common = all.reduce(|common, own| &common & &own).unwrap_or_default();
    let is_common = |warning: &&Finding| common.contains(&warning.to_string());
    let mut warnings: Vec<_> = folds[0].1.warnings.iter().filter(is_common).cloned().collect();
    let mut rows =
        vec![["fold"].into_iter().chain(SPLITS).chain(["input name"]).map(String::from).collect()];
    for (value, report) in folds {
        let own = report.warnings.iter().filter(|warning| !is_common(warning));
        warnings.extend(own.map(|warning| warning.clone().in_stage(&format!("fold {value}"))));
        rows.push(
            [value.clone()]
                .into_iter()
                .chain(totals(report).map(count))
                .chain([report.lock.input_name()])
                .collect(),
        );
    }
    print::warnings(&warnings);
    print::table(out, 1..4, &rows)?;
    print_rows(&folds[0].1, out)
}

fn print_rows(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let [size, channels] = report.lock.window_shape();
    let (cadence, mixed) = (print::cadence(&report.lock), count(report.mixed_windows));
    writeln!(out, "\nwindows: [{size}, {channels}] {cadence}; {mixed} with mixed labels")?;
    let fate =
        if report.lock.has_trigger() { "that no trigger caught" } else { "that label no window" };
    for Class { name, events, events_missed, .. } in
        report.classes.iter().filter(|it| it.events > 0)
    {
        let [events, missed] = [*events, *events_missed].map(count);
        writeln!(out, "events of {}: {events}, with {missed} {fate}", feedline::printable(name))?;
    }
    let [rows, left, skipped] =
        [report.rows, report.rows_left_over, report.rows_skipped].map(count);
    let if_any = |number: u64, what: &str| match number {
        0 => String::new(),
        _ => format!(", {} {what}", count(number)),
    };
    let others = if_any(report.rows_not_chosen, "not chosen by `where`")
        + &if_any(report.rows_unlabelled, "in no interval");
    writeln!(out, "rows: {rows} read, {left} left over, {skipped} skipped{others}")?;
    let recordings = count(report.recordings)
        + &if_any(report.short_recordings, "too short for a window")
        + &if_any(report.padded_recordings, "padded");
    writeln!(out, "recordings: {recordings}; gaps: {}", count(report.gaps))?;
    let Some(rate_hz) = report.lock.rate_hz().filter(|_| !report.resampled_from_hz.is_empty())
    else {
        return print::rate(out, report.measured_rate_hz, report.lock.rate_hz());
    };
    let from: Vec<_> = report.resampled_from_hz.iter().map(|hz| format!("{hz:.2} Hz")).collect();
    writeln!(out, "rate: resampled to {rate_hz} Hz, from {}", from.join(" and "))
}
