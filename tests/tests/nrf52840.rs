//! The example for a real chip and its HAL, on Renode.

#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;

use feedline::build::Build;
use feedline::capture::CaptureRecord;
use feedline::device::{Model, Replay};
use feedline::format::tfrecord::Records;
use feedline::wire::Portable;
use feedline_tests::firmware::{self, M4};
use feedline_tests::project::Project;
use feedline_tests::{root, sound, succeed};

/// The samples of one transfer.
const BLOCK: usize = 160;

#[test]
#[ignore = "needs Renode and speech: run tests/run"]
fn the_capture_on_the_uart_has_what_the_microphone_heard_and_replays() {
    let speech = sound::recording("goforward.raw");
    let project = Project::with([("sound", bytemuck::cast_slice(&speech))]);
    let mut renode = Command::new(root("firmware-examples/nrf52840/renode"));
    renode.arg(firmware::build("feedline-nrf52840", M4));
    succeed(renode.args(["sound", "2.5", "capture"]).current_dir(project.path("")));

    // The run may end within a record.
    let (capture, mut heard) = (fs::read(project.path("capture")).unwrap(), Vec::new());
    for record in Records::new(&capture, Portable).map_while(Result::ok) {
        if let CaptureRecord::Frames(run) = CaptureRecord::parse(record.data).unwrap() {
            heard.extend_from_slice(run.readings);
        }
    }
    let samples = heard.len() / 2;
    // Renode says that a transfer has started only as it ends. So the HAL names its second buffer
    // too late, and hands it over once before anything is in it.
    let unfilled: Vec<_> = heard.drain(2 * BLOCK..4 * BLOCK).collect();
    assert_eq!(unfilled, [0; 2 * BLOCK]);
    assert!(samples > 38_000 && bytemuck::cast_slice(&speech).starts_with(&heard), "{samples}");

    let example = root("firmware-examples/speakers");
    let build = Build::open(example.join("speakers.toml")).unwrap();
    let lock = build.write(project.path("out")).unwrap().lock;
    let model = Model::open(example.join("model.tflite")).unwrap();
    let replay = Replay::run(&lock, project.path("capture"), Some(&model)).unwrap();
    replay.verdict().unwrap();
    // A window is 49 rows, of 480 samples every 320, and one comes every 5 rows.
    let windows = (samples - 480 - 48 * 320) / (5 * 320) + 1;
    assert_eq!((replay.windows_agreeing, replay.frames_lost), (windows as u64, 0));
    assert!((replay.measured_rate_hz.unwrap() - sound::RATE_HZ).abs() < 160.0, "{replay:?}");
}
