//! Sensors with clocks of their own, joined by the aligner that a device runs.

use std::f64::consts::TAU;

use feedline::FindingKind;
use feedline_tests::project::{Project, assert_says, assert_stops};
use feedline_tests::{seeded, succeed, tensorflow};
use rand::RngExt;

use crate::{table, unscaled};

fn recipe(logs: &str, keys: &str, device: &str) -> String {
    format!(
        "{device}
         window = {{ size = 1, hop = 1, on_gap = 'flag' }}
         [input]
         files = ['{logs}acc.csv']
         channels = ['gb', 'a', 'b', 'ga']
         rate_hz = 50
         time = 'us'
         time_unit = 'us'
         {keys}
         join = [{{ files = ['{logs}gyro.csv'], channels = {{ ga = 'a', gb = 'b' }} }}]"
    )
}

#[test]
#[ignore = "needs SciPy: run tests/run"]
fn counts_and_floats_are_numpys_within_one_count() {
    let project = Project::with([("README", "")]);
    succeed(tensorflow("aligned_streams.py").arg(project.path("")));
    let devices = [("device.counts_per_unit = [1, 1, 1, 1]", 0.52), ("", 0.1)];
    for (case, (device, tolerance)) in (0..6).flat_map(|case| devices.map(|of| (case, of))) {
        let method = format!("resample = '{}'", ["linear", "hold"][case % 2]);
        let report = project.build(&recipe(&format!("{case}_"), &method, device)).unwrap();
        let numbers = |line: &str| Vec::from_iter(line.split(' ').map(|it| it.parse().unwrap()));
        let expected: Vec<Vec<f32>> =
            project.read(&format!("{case}_joined.txt")).lines().map(numbers).collect();
        let found = unscaled(&project, "train");
        assert!(found.len() == expected.len() && found.len() > 300, "{case}: {}", found.len());
        let runs = expected.chunk_by(|one, next| one[0] == next[0]).count();
        assert_eq!(report.gaps + 1, runs as u64, "{case}");
        for (row, (found, expected)) in found.iter().zip(&expected).enumerate() {
            let limit = if device.is_empty() { f32::MAX } else { 32768.0 };
            let is_near = |(found, exact): (&f32, &f32)| {
                (found - exact.clamp(-limit, limit - 1.0)).abs() < tolerance
            };
            assert!(
                found.iter().zip(&expected[1..]).all(is_near),
                "{case}, {row}: {found:?}, {expected:?}"
            );
        }
    }
}

/// A log of the same `signal` in both columns, with each row's sampling time and timestamp.
fn log(rows: impl Iterator<Item = (f64, f64)>, signal: impl Fn(f64) -> f64) -> String {
    table("us,a,b", rows.map(|(s, stamp)| format!("{:.0},{1},{1}", 1e6 * stamp, signal(s))))
}

fn even(rate_hz: f64, seconds: std::ops::Range<f64>) -> impl Iterator<Item = (f64, f64)> {
    let rows = (seconds.start * rate_hz) as u64..(seconds.end * rate_hz) as u64;
    rows.map(move |row| (row as f64 / rate_hz, row as f64 / rate_hz))
}

#[test]
fn a_faster_sensor_keeps_what_the_grid_can_hold_and_loses_the_rest() {
    let kept = |s: f64| (TAU * 15.0 * s).sin();
    let acc = log(even(400.0, 0.0..4.0), |s| 9.0 + kept(s) + (TAU * 29.0 * s).cos());
    let project = Project::with([("acc.csv", acc), ("gyro.csv", log(even(50.0, 0.0..4.0), kept))]);
    // The last 8 instants lack the later rows that their filter needs.
    assert_eq!(project.build(&recipe("", "", "")).unwrap().rows, 192);
    for (row, frame) in unscaled(&project, "train").iter().enumerate().skip(8) {
        assert!(
            (f64::from(frame[1]) - 9.0 - kept(row as f64 / 50.0)).abs() < 3e-3,
            "{row}: {frame:?}"
        );
    }
}

/// One alignment serves all logs, so it has to learn that this one's sensor is 3% fast.
#[test]
fn packets_of_a_sensor_that_drifts_stay_with_the_other_sensor() {
    let (mut rng, signal) = (seeded(4), |s: f64| (TAU * s).sin());
    let project = Project::with([("README", "")]);
    for (name, rate_hz, seconds) in [("0", 50.0, 9.0), ("1", 50.0, 8.0), ("2", 51.5, 60.0)] {
        let late: Vec<_> = (0..999).map(|_| rng.random_range(-0.01..0.01)).collect();
        let in_packets = even(rate_hz, 0.0..seconds).enumerate().filter(|(row, _)| row / 5 != 30);
        let stamp = |row: usize| (row / 5 * 5) as f64 / rate_hz + late[row / 5];
        let acc = log(in_packets.map(|(row, (s, _))| (s, stamp(row))), signal);
        project.write(&format!("{name}_acc.csv"), acc);
        project.write(&format!("{name}_gyro.csv"), log(even(50.0, 0.0..seconds), signal));
    }
    assert_eq!(project.build(&recipe("*_", "path_pattern = '{take}_*'", "")).unwrap().gaps, 3);
    let frames = unscaled(&project, "train");
    let apart = frames[frames.len() - 400..].iter().map(|frame| (frame[0] - frame[1]).abs());
    // That is 5 ms. Without learning the drift, they would be 96 ms apart.
    assert!(apart.clone().fold(0.0, f32::max) < 0.032, "{:?}", Vec::from_iter(apart));
}

#[test]
fn a_pause_or_a_late_start_may_be_longer_than_the_clock_can_count() {
    for pause in [100.0, 2200.0, 4295.0, 1e7] {
        let ramp = |s: f64| s % pause;
        let acc = even(50.0, pause..pause + 2.0).chain(even(50.0, 2.0 * pause..2.0 * pause + 2.0));
        let gyro = even(25.0, 0.0..0.5).chain(even(25.0, pause..pause + 2.0));
        let gyro = gyro.chain(even(25.0, 2.0 * pause..2.0 * pause + 2.0));
        let project = Project::with([("acc.csv", log(acc, ramp)), ("gyro.csv", log(gyro, ramp))]);
        let report = project.build(&recipe("", "", "")).unwrap();
        assert_eq!((report.rows, report.gaps), (198, 1), "{pause}");
        for (row, frame) in unscaled(&project, "train").iter().enumerate() {
            let is_right = |value: &f32| (value - (row % 99) as f32 / 50.0).abs() < 1e-4;
            assert!(frame.iter().all(is_right), "{pause}, {row}: {frame:?}");
        }
    }
}

#[test]
fn counts_that_cannot_hold_the_logs_stop_and_so_do_two_sensors_of_one_name() {
    let logs = ["acc.csv", "gyro.csv"].map(|name| (name, log(even(50.0, 0.0..9.0), f64::sin)));
    let project = Project::with(logs);
    let build =
        |counts| project.build(&recipe("", "", &format!("device.counts_per_unit = {counts}")));
    assert_stops(build("[999, 999, 999, 1e5]"), FindingKind::Clipping, &["`ga`", "to 0.32767"]);
    assert_stops(build("[999, 2, 999, 999]"), FindingKind::Rounding, &["`a` loses detail"]);
    let error = project.build(&recipe("", "name = 'sensor2'", "")).unwrap_err();
    assert_says(error, &["two sensors have the name `sensor2`"]);
}
