//! The calls, on the host under AddressSanitizer and UBSan.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::path::Path;

use feedline::FindingKind;
use feedline::buffer::Heap;
use feedline::device::{Export, Model, Replay};
use feedline::feed::{Feed, Recipe};
use feedline::recipe::Lock;
use feedline::window::{ModelInput, Quantizer, Reading};
use feedline_tests::project::Project;
use feedline_tests::{root, seeded, succeed};
use rand::RngExt;

use crate::tools::host_program;

/// What `export` suggests for these small windows.
const RING_LEN: usize = 16;

/// Random commands for `play.c`, and what it should print by a plain queue and a feed with no ring.
fn script<R: Reading, M: ModelInput + Default>(
    lock: &Lock,
    model: &Model,
    reading: fn(i16) -> R,
) -> (Vec<u8>, String) {
    let channels = lock.channels(model.quantizer());
    let recipe = Recipe::<[R], M>::new(&channels, lock.windowing());
    let mut feed = Feed::new(&recipe, Heap::new()).unwrap();
    let (mut rng, mut commands, mut printed) = (seeded(5), Vec::new(), String::new());
    // A frame that is `None` was lost.
    let (mut queue, mut delivered, mut lost) = (VecDeque::<Option<Vec<R>>>::new(), 0, 0);
    for turn in 0..300 {
        let command = if turn % 3 == 1 { b'a' } else { b"pppbbddl"[rng.random_range(0..8)] };
        let count =
            if command == b'a' { 0 } else { [0, 1, 1, 1, 3, 7, 14][rng.random_range(0..7)] };
        commands.extend([command, count]);
        for _ in 0..count {
            let frame =
                channels.iter().map(|_| reading(rng.random::<i16>() >> rng.random_range(0..8)));
            let frame = Some(frame.collect::<Vec<_>>()).filter(|_| command != b'l');
            commands.extend(frame.iter().flat_map(|frame| bytemuck::cast_slice(frame)));
            let kept = frame.filter(|_| queue.iter().flatten().count() < RING_LEN);
            lost += usize::from(kept.is_none());
            queue.push_back(kept);
        }
        for frame in queue.drain(..if command == b'a' { queue.len() } else { 0 }) {
            let Some(frame) = frame else {
                feed.gap(1);
                continue;
            };
            delivered += 1;
            if feed.push_readings(&frame).unwrap() {
                let window = feed.window();
                let [has_gap, follows] = [window.has_gap(), feed.follows()].map(u8::from);
                let bytes: &[u8] = bytemuck::cast_slice(window.samples());
                let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                printed += &format!("{} {has_gap} {follows} {hex}\n", window.lost());
            }
        }
    }
    let waiting = queue.iter().flatten().count();
    assert!(lost > 50 && printed.lines().count() > 50);
    (commands, printed + &format!("delivered={delivered} waiting={waiting} lost={lost}\n"))
}

fn check_recipe(channels: usize, window: &str, counts_per_unit: Option<f32>, is_int8: bool) {
    let names: Vec<_> = (0..channels).map(|channel| format!("c{channel}")).collect();
    let row =
        |row: usize| (0..channels).map(|c| (row * (c + 3) % 11).to_string()).collect::<Vec<_>>();
    let log: Vec<_> =
        [names.clone()].into_iter().chain((0..40).map(row)).map(|r| r.join(",")).collect();
    let project = Project::with([("log.csv", log.join("\n") + "\n")]);
    let device =
        counts_per_unit.map(|per| format!("device.counts_per_unit = {:?}", vec![per; channels]));
    let recipe = format!(
        "input = {{ files = ['log.csv'], channels = {names:?}, rate_hz = 10 }}\nwindow = {{ {window} }}\n{}",
        device.unwrap_or_default()
    );
    // The readings are random, and have nothing to do with the log.
    let unlike = [FindingKind::CoarseCounts, FindingKind::Implausible, FindingKind::Saturation];
    let lock = project.build(&recipe).unwrap().lock.allowing(unlike);
    let model = Model::new(lock.window_shape(), is_int8.then_some(Quantizer::new(0.04, -7)));
    Export::new(&lock, &model).unwrap().write_c(project.path(""), "input").unwrap();

    let units = |count| f32::from(count) / 1000.0;
    let (commands, expected) = match (lock.reads_counts(), is_int8) {
        (true, true) => script::<i16, i8>(&lock, &model, |count| count),
        (true, false) => script::<i16, f32>(&lock, &model, |count| count),
        (false, true) => script::<f32, i8>(&lock, &model, units),
        (false, false) => script::<f32, f32>(&lock, &model, units),
    };
    let commands = project.write("commands", commands);
    let mut play = host_program(&project, "cc", &[&root("tests/c/play.c"), Path::new("input.c")]);
    assert_eq!(succeed(play.stdin(File::open(&commands).unwrap())), expected, "{recipe}");
    play.arg("capture").stdin(File::open(&commands).unwrap());
    assert_eq!(succeed(&mut play), expected, "{recipe}");
    let replay = Replay::run(&lock, project.path("capture"), Some(&model)).unwrap();
    assert!(replay.agrees() && replay.measured_rate_hz.is_some(), "{recipe}\n{replay:?}");
}

#[test]
#[ignore = "needs CMake: run tests/run"]
fn every_kind_of_feed_makes_the_cores_windows_and_a_capture_that_replays() {
    let windows = ["size = 5, hop = 2", "size = 4, hop = 3, on_gap = 'flag'", "size = 2, hop = 5"];
    for (case, channels) in (1..=10).enumerate() {
        check_recipe(channels, windows[case % 3], Some(1000.0), true);
    }
    // A count of this sensor is many steps.
    check_recipe(3, windows[0], Some(0.5), true);
    check_recipe(3, windows[1], Some(1000.0), false);
    check_recipe(7, windows[0], None, true);
    check_recipe(2, windows[2], None, false);
}

#[test]
#[ignore = "needs CMake: run tests/run"]
fn wrong_arguments_are_refused_and_each_status_has_its_own_words() {
    let (project, exported) = (Project::with([("", ""); 0]), root("firmware-examples/c/exported"));
    std::fs::copy(exported.join("watch.h"), project.path("watch.h")).unwrap();
    let sources = [&*root("tests/c/misuse.c"), &exported.join("watch.c")];
    let printed = succeed(&mut host_program(&project, "cc", &sources));
    let texts: Vec<_> = printed.lines().collect();
    let ["not a status of feedline", known @ .., "not a status of feedline"] = &texts[..] else {
        panic!("{printed}")
    };
    assert_eq!(HashSet::<&&str>::from_iter(known).len(), known.len());
}

#[test]
#[ignore = "needs CMake: run tests/run"]
fn two_loans_can_be_out_in_cache_lines_of_their_own() {
    let (project, exported) = (Project::with([("", ""); 0]), root("firmware-examples/c/exported"));
    std::fs::copy(exported.join("watch.h"), project.path("watch.h")).unwrap();
    succeed(&mut host_program(
        &project,
        "cc",
        &[&root("tests/c/dma.c"), &exported.join("watch.c")],
    ));
}

#[test]
#[ignore = "needs CMake: run tests/run"]
fn a_header_has_its_models_layout_and_says_when_to_reset_it() {
    let (project, mut sources) = (Project::with([("", ""); 0]), vec![root("tests/c/any_model.c")]);
    for (name, export) in feedline_tests::any_model::exports() {
        let [_, source] = export.write_c(project.path(""), name).unwrap();
        sources.push(source);
    }
    let sources: Vec<_> = sources.iter().map(|source| &**source).collect();
    assert_eq!(
        succeed(&mut host_program(&project, "cc", &sources)),
        feedline_tests::any_model::PRINTED
    );
    // Firmware that would copy a window as it is must not compile.
    assert!(!project.read("turned.h").contains("turned_window("));
}

/// Between them, these have every kind of step.
#[test]
#[ignore = "needs CMake: run tests/run"]
fn signal_steps_pass_the_self_test_and_make_a_capture_that_replays() {
    let filters = "{ step = 'highpass', cutoff_hz = 2, order = 2 }, { step = 'decimate', by = 2 }";
    let spread = "{ step = 'statistics', size = 8, hop = 4, statistics = ['mean', 'deviation'] }";
    let mel = "{ step = 'log_mel', size = 32, hop = 8, bands = 4, low_hz = 5, high_hz = 45 }";
    let cases = [
        (
            "['x', 'y', 'z']",
            format!("{filters}, {{ step = 'magnitude', keep_axes = true }}, {spread}"),
            "device.counts_per_unit = [9, 9, 9]",
        ),
        (
            "['x']",
            format!("{{ step = 'preemphasis' }}, {mel}, {{ step = 'mfcc', count = 3 }}"),
            "device.counts_per_unit = [9]",
        ),
        (
            "['x', 'y']",
            "{ step = 'bands', size = 16, hop = 8, edges_hz = [5, 20, 45] }".to_owned(),
            "",
        ),
        (
            "['x', 'y']",
            "{ step = 'microfrontend', size = 64, hop = 16, bands = 3, low_hz = 5, high_hz = 45 }"
                .to_owned(),
            "device.counts_per_unit = [9, 9]\nscale = { mean = 12, deviation = 4 }",
        ),
    ];
    let mut rng = seeded(6);
    let rows =
        (0..600).map(|_| [(); 3].map(|()| rng.random_range(-99..99).to_string()).join(",") + "\n");
    let project = Project::with([("log.csv", "x,y,z\n".to_owned() + &rows.collect::<String>())]);
    for (channels, steps, device) in cases {
        let recipe = format!(
            "input = {{ files = ['log.csv'], channels = {channels}, rate_hz = 100 }}
             signal = [{steps}]\nwindow = {{ size = 2, hop = 2 }}\n{device}"
        );
        let lock = project.build(&recipe).unwrap().lock;
        let model = Model::new(lock.window_shape(), Some(Quantizer::new(0.04, -7)));
        Export::new(&lock, &model).unwrap().write_c(project.path(""), "input").unwrap();

        let mut commands = Vec::new();
        for _ in 0..60 {
            commands.extend([b'b', 10]);
            for _ in 0..10 * lock.signal().unwrap().inputs().len() {
                let reading = rng.random_range(-99i16..99);
                match lock.reads_counts() {
                    true => commands.extend((9 * reading).to_le_bytes()),
                    false => commands.extend(f32::from(reading).to_le_bytes()),
                }
            }
            commands.extend([b'a', 0]);
        }
        let commands = project.write("commands", commands);
        let mut play =
            host_program(&project, "cc", &[&root("tests/c/play.c"), Path::new("input.c")]);
        let plain = succeed(play.stdin(File::open(&commands).unwrap()));
        assert_eq!(succeed(play.arg("capture").stdin(File::open(&commands).unwrap())), plain);
        let replay = Replay::run(&lock, project.path("capture"), Some(&model)).unwrap();
        assert!(replay.agrees() && replay.windows_agreeing > 10, "{recipe}\n{replay:?}");
    }
}
