//! Sensor logs and recipes: `inspect`, `init` and `build`.
//!
//! The input is a log, and perhaps the lines of a recipe. With none, the suggested one is built.

#![no_main]

use std::fs;

use feedline::FindingKind;
use feedline::build::{Build, Report};
use feedline::checkpoint::Checkpoint;
use feedline::format::tfrecord::Reader;
use feedline::log::LogSummary;
use feedline::recipe::{Lock, suggest};
use feedline_fuzz::logs::{self, table};
use feedline_fuzz::{accepted, join, split};

feedline_fuzz::target!();

/// The fuzzer's lines come after this, and may name no more files, so no other is read.
const RECIPE_START: &str = "[input]\nfiles = [\"log\"]\n";

const JOINED: &str = r#"channels = ["x", "g"]
    target = "y"
    rate_hz = 50
    time = "t"
    time_unit = "ms"
    where = { s = 0 }
    join = [{ where = { s = 1 }, channels = { g = "x" } }]
    [window]
    size = 3
    hop = 1
    short = "pad"
    [split]
    by_time = { validation = 0.3 }
    [augment]
    copies = 1
    noise = 0.1
    shift_s = 0.02"#;

const FILTERED: &str = r#"channels = ["x"]
    rate_hz = 50
    [[signal]]
    step = "lowpass"
    cutoff_hz = 5
    [[signal]]
    step = "statistics"
    size = 2
    hop = 1
    statistics = ["mean"]
    [window]
    size = 2
    hop = 1"#;

const TRIGGERED: &str = r#"channels = ["x"]
    rate_hz = 10
    label = "kind"
    [window]
    size = 3
    [trigger]
    channels = ["x"]
    above = 2
    before = 1
    hold = 1
    strongest = ["1"]
    [detect]
    classes = ["1"]
    average = 2"#;

fn seeds() -> Vec<Vec<u8>> {
    let recipe = r#"channels = ["x"]
        rate_hz = 10
        time = "t"
        time_unit = "ms"
        jitter = 0.5
        label = "kind"
        recording = "who"
        bad_rows = "skip"
        separator = ","
        decimal = "."
        header_line = 1
        [window]
        size = 2
        hop = 1
        [split]
        by = "who"
        test = ["1"]
        [device]
        counts_per_unit = [100]"#;
    let mut seeds = logs::of_every_form();
    seeds.extend([
        join(&[&logs::labelled(), recipe]),
        join(&[&table("x\n", |n| format!("{}\n", n * n % 5)), FILTERED]),
        join(&[&table("x,kind\n", |n| format!("{},{}\n", n * n % 5, n / 3 % 2)), TRIGGERED]),
        join(&[&table("t,s,x,y\n", |n| format!("{n}0,{},{},{n}\n", n % 2, n % 3)), JOINED]),
    ]);
    seeds
}

fn check(input: &[u8]) -> Option<()> {
    let parts = split(input);
    fs::write("log", parts[0]).unwrap();
    // It may also be the state file of a folder of checkpoints.
    accepted(Checkpoint::open("log"));
    if let Some(summary) = accepted(LogSummary::of("log")) {
        assert!(summary.columns.iter().all(|column| column.bad_cells <= summary.rows));
        accepted(summary.plot());
    }
    let build = match parts[1..] {
        [] => {
            fs::write("recipe.toml", accepted(suggest(["log"]))?).unwrap();
            let build = Build::open("recipe.toml").expect("a suggested recipe is valid");
            return match build.write("out") {
                Err(error) if error.findings().next().is_some() => None,
                built => check_output(&built.expect("only a finding stops a suggested recipe")),
            };
        }
        [lines] => {
            let recipe = [RECIPE_START, str::from_utf8(lines).ok()?].concat();
            let table = recipe.parse::<toml::Table>().unwrap_or_default();
            (table.to_string().matches("files").count() <= 1).then_some(())?;
            fs::write("recipe.toml", recipe).unwrap();
            accepted(Build::open("recipe.toml"))?
        }
        _ => return None,
    };

    // Allowing findings reaches more code. A wrong rate could be resampled for minutes.
    let kinds = FindingKind::ALL.iter().copied().filter(|&kind| kind != FindingKind::Rate);
    check_output(&accepted(build.allowing(kinds).write("out"))?)
}

fn check_output(report: &Report) -> Option<()> {
    assert_eq!(Lock::open("out/recipe.lock").unwrap().fingerprint(), report.lock.fingerprint());
    let mut windows = 0;
    for path in report.written.iter().filter(|path| path.extension() == Some("tfrecord".as_ref())) {
        let mut reader = Reader::open(path).unwrap();
        while reader.advance().unwrap() {
            windows += 1;
        }
    }
    assert_eq!(
        windows,
        report.lock.train_windows()
            + report.lock.validation_windows().unwrap_or(0)
            + report.lock.test_windows()
    );
    Some(())
}
