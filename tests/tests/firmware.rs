//! The firmware examples under QEMU, beside the same pipeline on the host.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};

use feedline::buffer::Heap;
use feedline::capture::{CaptureRecord, window_crc};
use feedline::feed::{Channel, Feed, Recipe};
use feedline::format::tfrecord::Records;
use feedline::recipe::Lock;
use feedline::wire::Portable;
use feedline_tests::firmware::{self, Image, M0, M4};
use feedline_tests::project::{Project, assert_says};
use feedline_tests::{root, succeed, watch};
use serde_json::json;

/// The host's int8 windows of the held-out subject, one ending at every frame from the 100th.
fn at_every_frame(project: &Project) -> Vec<Vec<i8>> {
    let lock = Lock::open(project.path("out/recipe.lock")).unwrap();
    let channels = lock.channels(watch::model().quantizer());
    let recipe = Recipe::new(&channels, feedline::window::Windowing::new(100, 1));
    let mut feed = Feed::new(&recipe, Heap::new()).unwrap();
    let window = |frame| feed.push(frame).then(|| feed.window().samples().to_vec());
    watch::held_out().into_iter().filter_map(window).collect()
}

fn host_windows() -> Vec<Vec<i8>> {
    at_every_frame(&watch::project()).into_iter().step_by(50).collect()
}

/// Each number that follows `key=` in a log.
fn numbers(log: &str, key: &str) -> Vec<u32> {
    let values =
        log.split_whitespace().filter_map(|word| word.strip_prefix(key)?.strip_prefix('='));
    values.map(|value| value.parse().unwrap()).collect()
}

fn checksums(windows: &[Vec<i8>]) -> Vec<u32> {
    windows.iter().map(|window| window_crc(window)).collect()
}

#[test]
fn the_hosts_int8_windows_are_within_a_step_of_those_trained_on() {
    let (project, input) = (watch::project(), watch::model().quantizer().unwrap());
    let (device, trained) = (at_every_frame(&project), project.windows("test"));
    assert_eq!(trained.len(), 63);
    for (number, window) in trained.iter().enumerate() {
        // A recording of 500 rows makes nine windows.
        for (&x, &sample) in window.x.iter().zip(&device[number / 9 * 500 + number % 9 * 50]) {
            let steps = (x / input.scale()).round() + f32::from(input.zero_point());
            assert!((steps.clamp(-128.0, 127.0) - f32::from(sample)).abs() <= 1.0);
        }
    }
}

#[test]
#[ignore = "needs QEMU: run tests/run"]
fn minimal_makes_the_windows_that_its_recipe_describes() {
    // A tick adds 64 counts to x, which is 1/16 g, 1/8 of a deviation and so one step.
    // Likewise it takes one step from z. Both start at their means, which are the zero point.
    let window = |first: i8| (first..first + 4).flat_map(|tick| [-3 + tick, -3 - tick]).collect();
    let expected = [0, 2, 4].map(window).map(|samples: Vec<_>| format!("{samples:?} lost=0\n"));
    for target in [M0, M4] {
        assert_eq!(firmware::run("minimal", target), expected.concat(), "{target}");
    }
}

#[test]
#[ignore = "needs QEMU: run tests/run"]
fn watch_makes_the_hosts_windows_byte_for_byte() {
    let expected = host_windows();
    for target in [M0, M4] {
        let log = firmware::run("watch", target);
        assert_eq!(firmware::windows(&log), expected, "{target}");
        assert!(log.ends_with("delivered=3500 lost=0\n"));
    }
}

#[test]
#[ignore = "needs QEMU: run tests/run"]
fn a_starved_main_loop_accounts_for_every_frame_and_no_window_spans_a_loss() {
    let expected = checksums(&at_every_frame(&watch::project()));
    for target in [M0, M4] {
        let log = firmware::run("overrun", target);
        let (windows, totals) = log.split_once("in=").unwrap();
        let played: u32 = totals.split(' ').next().unwrap().parse().unwrap();
        let [delivered, lost, held] =
            ["delivered", "lost", "held"].map(|key| numbers(totals, key)[0]);
        assert!(lost > 0 && held > 0 && played == delivered + lost + held, "{log}");

        let [ends, losses, found] = ["end", "lost", "crc"].map(|key| numbers(windows, key));
        let lost_by = |window| losses[..=window].iter().sum::<u32>();
        let recorded =
            (0..12).map(|window| expected[(ends[window] + lost_by(window) - 100) as usize]);
        assert_eq!(found, recorded.collect::<Vec<_>>(), "{target}");
    }
}

#[test]
#[ignore = "needs QEMU: run tests/run"]
fn embassy_the_heap_and_resets_change_no_window() {
    let windows = host_windows();
    let batches: Vec<_> = windows.chunks_exact(3).map(<[_]>::concat).collect();
    for target in [M0, M4] {
        assert_eq!(numbers(&firmware::run("embassy", target), "crc"), checksums(&windows));
        assert_eq!(numbers(&firmware::run("heap", target), "crc"), checksums(&batches));
    }
    let log = firmware::run("resume", M0);
    assert_eq!(numbers(&log, "frame"), [0, 1237, 2474]);
    assert_eq!(numbers(&log, "crc"), checksums(&windows));
    let program_len = Image::of(&firmware::build("resume", M0)).flash;
    assert!(u64::from(numbers(&log, "from")[0]) >= program_len, "it erased its own code");
}

#[test]
#[ignore = "needs QEMU: run tests/run"]
fn floats_are_those_of_the_formula_with_and_without_an_fpu() {
    let lock = Lock::open(watch::project().path("out/recipe.lock")).unwrap();
    let (channels, input) = (lock.channels(None), watch::model().quantizer().unwrap());
    let standardise = |(count, channel): (i16, &Channel<'_>)| {
        let scale = channel.scale();
        (f32::from(count) / scale.counts_per_unit() - scale.mean()) / scale.deviation()
    };
    let readings = watch::held_out().into_iter().flatten().zip(channels.iter().cycle());
    let floats: Vec<_> = readings.map(standardise).collect();
    let quantise = |x: &f32| ((x / input.scale()).round() + f32::from(input.zero_point())) as i8;
    let int8: Vec<_> = floats.iter().map(quantise).collect();
    let floats: Vec<_> = floats.windows(600).step_by(300).map(window_crc).collect();
    let int8: Vec<_> = int8.windows(600).step_by(300).map(window_crc).collect();
    for target in [M0, M4] {
        let log = firmware::run("floats", target);
        assert_eq!(numbers(&log, "counts_to_float"), floats, "{target}");
        assert_eq!(numbers(&log, "float_to_float"), floats, "{target}");
        assert_eq!(numbers(&log, "float_to_int8"), int8, "{target}");
    }
}

#[test]
#[ignore = "needs QEMU: run tests/run"]
fn a_magnetometer_on_i2c_is_captured_over_a_uart_and_replayed() {
    let project = Project::with([("capture", "")]);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let monitor = format!("tcp:{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut qemu, _) = listener.accept().unwrap();
        writeln!(qemu, "{}", json!({ "execute": "qmp_capabilities" })).unwrap();
        for (axis, field) in [("mag-x", 20_000), ("mag-y", 10_000), ("mag-z", 40_000)] {
            let set =
                json!({ "path": "/machine/peripheral/mag", "property": axis, "value": field });
            writeln!(qemu, "{}", json!({ "execute": "qom-set", "arguments": set })).unwrap();
        }
        writeln!(qemu, "{}", json!({ "execute": "cont" })).unwrap();
        BufReader::new(qemu).lines().map_while(Result::ok).for_each(drop);
    });
    let mut qemu = firmware::qemu("compass", M4);
    qemu.args(["-S", "-qmp", &monitor, "-serial", "file:capture", "-icount", "sleep=on"]);
    assert_says(succeed(qemu.current_dir(project.path(""))), &["delivered=300 lost=0 dropped=0"]);

    // 0.2, 0.1 and 0.4 gauss, at the data sheet's 1,100, 1,100 and 980 counts to a gauss.
    let frame = [220i16, 110, 392].map(i16::to_le_bytes).concat();
    let (capture, mut readings) = (fs::read(project.path("capture")).unwrap(), Vec::new());
    for record in Records::new(&capture, Portable) {
        if let CaptureRecord::Frames(run) = CaptureRecord::parse(record.unwrap().data).unwrap() {
            readings.extend_from_slice(run.readings);
        }
    }
    assert_eq!(readings, frame.repeat(300));

    for name in ["compass.csv", "compass.toml", "model.tflite"] {
        fs::copy(root("firmware-examples/compass").join(name), project.path(name)).unwrap();
    }
    assert_eq!(project.feedline("build compass.toml -o out").status, 0);
    // The emulated field never changes, and the ticks depend on how busy the host is.
    let replay = "replay out/recipe.lock capture --model model.tflite --allow device-rate";
    assert_says(project.feedline(replay).stderr, &["`x` is stuck at 220"]);
    let replay = project.feedline(&format!("{replay} --allow stuck-sensor"));
    assert_says(&replay.stdout, &["17 the same, 0 different", "Hz measured"]);
    assert_eq!(replay.status, 0, "{}", replay.stderr);
}

// Instruction counts under QEMU are the same in every run, so these are not timings.
#[test]
#[ignore = "needs QEMU: run tests/run"]
fn bench_counts_far_fewer_instructions_than_the_baseline() {
    for (target, times_fewer) in [(M0, 25.0), (M4, 2.5)] {
        let log = firmware::run("bench", target);
        let [ours, baseline] = ["feedline", "baseline"].map(|key| f64::from(numbers(&log, key)[0]));
        assert!(ours * times_fewer <= baseline, "{log}");
        let count = |row| log.split(row).nth(1)?.split_whitespace().next()?.parse::<u32>().ok();
        let each_frame = |row| log.split(row).nth(1)?.split(['(', ')']).nth(1)?.parse::<u32>().ok();
        let [ours, heapless] = ["int8, feedline:", "our arithmetic:"].map(each_frame);
        assert!(ours.unwrap() < heapless.unwrap(), "{log}");
        assert!(count("raw, feedline:").unwrap() < count("raw, heapless:").unwrap(), "{log}");
    }
}

// Instruction counts under QEMU are the same in every run, so these are not timings.
#[test]
#[ignore = "needs QEMU: run tests/run"]
fn a_trigger_and_a_detector_take_few_instructions() {
    let log = firmware::run("probe-events", M4);
    let (trigger, windows) = (numbers(&log, "trigger"), numbers(&log, "windows"));
    // One by one and then in blocks, each with windows nearly always open and then with none.
    assert_eq!(trigger.len(), 4);
    assert!(trigger.iter().all(|&count| count <= 40), "{log}");
    assert!(windows[0] > 10 && windows[1] == 0 && numbers(&log, "detector")[0] <= 400, "{log}");
}

#[test]
#[ignore = "needs the Cortex-M targets: run tests/run"]
fn ring_scaling_and_window_are_small_and_a_push_cannot_panic() {
    for target in [M0, M4] {
        let [bare, pipeline, push, elements, events] =
            ["probe-bare", "probe-pipeline", "probe-push", "elements", "probe-events"]
                .map(|name| Image::of(&firmware::build(name, target)));
        assert!(pipeline.flash - bare.flash <= 4096, "{target}: {}", pipeline.flash - bare.flash);
        assert!(pipeline.size_of("STATE").unwrap() <= 128);
        assert!(pipeline.size_of("panic").is_some() && push.size_of("panic").is_none());

        // Firmware pays only for what it uses.
        for module in ["tensor", "structure"] {
            assert!(elements.size_of(module).is_some() && pipeline.size_of(module).is_none());
        }
        assert!(events.size_of("Watch").is_some() && pipeline.size_of("event").is_none());
    }
}
