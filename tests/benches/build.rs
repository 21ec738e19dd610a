//! `build` on the whole smartwatch set: its windows beside NumPy's, and its cost at ten times the rows.

use std::env;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use feedline::build::Build;
use feedline::window::Moments;
use feedline_tests::{peak_mib, succeed, tensorflow, watch};

/// Runs in a process of its own, so that the peak memory is the build's.
fn measure(recipe: &Path) {
    let run = |_| {
        let start = Instant::now();
        let report = Build::open(recipe).unwrap().write(recipe.with_file_name("out")).unwrap();
        (start.elapsed(), report.rows)
    };
    let (fastest, rows) = (0..3).map(run).min().unwrap();
    let seconds = fastest.as_secs_f64();
    println!("{rows:>8} rows: {seconds:.2} s, {:.1} MiB at the peak", peak_mib());
}

/// 0 to 999 in turn have mean 499.5 and variance (1000² - 1) / 12, whatever is added to them.
fn a_billion_rows() {
    let offset = black_box(1e6);
    let moments: Moments = (0..1_000_000_000).map(|row| offset + f64::from(row % 1000)).collect();
    let mean = moments.mean() / (offset + 499.5) - 1.0;
    let deviation = moments.deviation() / (999_999.0f64 / 12.0).sqrt() - 1.0;
    println!(
        "a billion rows: relative error {mean:.0e} in the mean, {deviation:.0e} in the deviation"
    );
}

fn main() {
    if let Some(recipe) = env::args().find(|argument| argument.ends_with(".toml")) {
        return measure(recipe.as_ref());
    }
    let project = watch::whole_set();
    let (log, recipe) = (project.read("watch.csv"), project.path("recipe.toml"));
    let build = || print!("{}", succeed(Command::new(env::current_exe().unwrap()).arg(&recipe)));
    build();
    print!("{}", succeed(tensorflow("check_windows.py").arg(&recipe).arg(project.path("out"))));

    let (header, rows) = log.split_once('\n').unwrap();
    project.write("watch.csv", format!("{header}\n{}", rows.repeat(10)));
    build();
    a_billion_rows();
}
