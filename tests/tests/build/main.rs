//! From sensor logs to training windows: `build`, `init` and `inspect`.

mod background;
mod commands;
mod copies;
mod data_sets;
mod findings;
mod forms;
mod guesses;
mod joining;
mod labels;
mod leaks;
mod lines;
mod memory;
mod model;
mod output;
mod published;
mod refusals;
mod resampling;
mod scale;
mod sound;
mod time;
mod values;
mod windows;
mod with_tensorflow;

use feedline::recipe::Lock;
use feedline_tests::project::Project;
use feedline_tests::seeded;
use rand::RngExt;

/// The keys for timestamps in the column `t`.
const TIMED: &str = "time = 't'\ntime_unit = 'ms'";

/// Rows of `x,y` that repeat nothing of another seed's.
fn noise(seed: u64, rows: usize) -> Vec<String> {
    let mut rng = seeded(seed);
    let mut reading = || rng.random_range(-99..99);
    (0..rows).map(|_| format!("{},{}", reading(), reading())).collect()
}

/// A log with the columns `t,x,y`.
fn timed(readings: &[String], time_of: impl Fn(i64) -> i64) -> String {
    table(
        "t,x,y",
        (0..).zip(readings).map(|(row, readings)| format!("{},{readings}", time_of(row))),
    )
}

fn table(header: &str, rows: impl IntoIterator<Item = impl ToString>) -> String {
    rows.into_iter().fold(format!("{header}\n"), |text, row| text + &row.to_string() + "\n")
}

/// As [`recipe`], for every `*.csv`, with windows of `size` rows that do not overlap.
fn recipe_of_all(input: &str, size: usize) -> String {
    let window = format!("size = {size}\nhop = {size}");
    recipe(input).replace("log.csv", "*.csv").replace("size = 2\nhop = 2", &window)
}

/// Each window of `split`, back in the logs' units.
fn unscaled(project: &Project, split: &str) -> Vec<Vec<f32>> {
    let lock = Lock::open(project.path("out/recipe.lock")).unwrap();
    let scales: Vec<_> = lock.channels(None).iter().map(|channel| *channel.scale()).collect();
    let unscale = |x: Vec<f32>| {
        x.iter().zip(scales.iter().cycle()).map(|(x, of)| x * of.deviation() + of.mean()).collect()
    };
    project.windows(split).into_iter().map(|window| unscale(window.x)).collect()
}

/// A recipe for `log.csv` with windows of two rows, and further keys for `[input]`.
fn recipe(input: &str) -> String {
    format!(
        "[input]\nfiles = ['log.csv']\nchannels = ['x', 'y']\nrate_hz = 50\n{input}\n\
         [window]\nsize = 2\nhop = 2\n"
    )
}
