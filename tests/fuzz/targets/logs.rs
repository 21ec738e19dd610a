//! Sensor logs and recipes: `inspect`, `init` and `build`.
//!
//! The input is a log, and perhaps the lines of a recipe. With none, the suggested one is built.

#![no_main]

use std::fs;

use feedline::build::Build;
use feedline::format::tfrecord::Reader;
use feedline::log::Summary;
use feedline::recipe::{Lock, suggest};
use feedline_fuzz::{accepted, join, split};

feedline_fuzz::target!();

/// The fuzzer's lines come after this, and may not set `test_files`, so no other file is read.
const RECIPE_START: &str = "[input]\nfiles = [\"log\"]\n";

fn seeds() -> Vec<Vec<u8>> {
    let log = |header: &str, row: fn(u32) -> String| {
        header.to_owned() + &(0..8).map(row).collect::<String>()
    };
    let labelled = log("t,x,kind,who\n", |n| format!("{n}00,{n}.5,\"a {}\",{}\n", n / 6, n / 4));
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
    let phone = log("From my phone\r\n\r\nTime (s);x\r\n", |n| format!("{n},00;−{n},81\r\n"));
    vec![
        join(&[&labelled, recipe]),
        log("# note\nwhen\tx\n", |n| format!("2024-05-01T10:00:0{n}.0Z\t0.{n}e1\n")).into(),
        log("time,x\n", |n| format!("23:59:5{n},{n}.25\n")).into(),
        ["\u{feff}", &phone].concat().encode_utf16().flat_map(u16::to_le_bytes).collect(),
        phone.into(),
    ]
}

fn check(input: &[u8]) -> Option<()> {
    let parts = split(input);
    fs::write("log", parts[0]).unwrap();
    if let Some(summary) = accepted(Summary::of("log")) {
        assert!(summary.columns.iter().all(|column| column.bad_cells <= summary.rows));
        accepted(summary.plot());
    }
    let build = match parts[1..] {
        [] => {
            fs::write("recipe.toml", accepted(suggest(["log"]))?).unwrap();
            Build::open("recipe.toml").expect("a suggested recipe is valid")
        }
        [lines] => {
            let recipe = [RECIPE_START, str::from_utf8(lines).ok()?].concat();
            let table = recipe.parse::<toml::Table>().unwrap_or_default();
            table
                .get("split")
                .is_none_or(|split| split.get("test_files").is_none())
                .then_some(())?;
            fs::write("recipe.toml", recipe).unwrap();
            accepted(Build::open("recipe.toml"))?
        }
        _ => return None,
    };

    let report = accepted(build.write("out"))?;
    assert_eq!(Lock::open("out/recipe.lock").unwrap().fingerprint(), report.lock.fingerprint());
    let mut windows = 0;
    for path in report.written.iter().filter(|path| path.extension() == Some("tfrecord".as_ref())) {
        let mut reader = Reader::open(path).unwrap();
        while reader.advance().unwrap() {
            windows += 1;
        }
    }
    assert_eq!(windows, report.lock.train_windows() + report.lock.test_windows());
    Some(())
}
