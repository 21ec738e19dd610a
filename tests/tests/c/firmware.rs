//! C firmware under QEMU, beside the Rust firmware and the host.

use std::fs;
use std::path::Path;
use std::process::Command;

use feedline::buffer::Heap;
use feedline::build::Build;
use feedline::device::{Export, Model, Replay};
use feedline::feed::{Feed, Recipe};
use feedline::recipe::Lock;
use feedline::window::Quantizer;
use feedline_tests::firmware::{self, Image, M0, M4};
use feedline_tests::project::{Project, assert_says};
use feedline_tests::{hex, root, sound, succeed, tensorflow, watch};

use crate::tools::{STRICT, example, qemu};

fn run(name: &str, target: &str) -> String {
    succeed(&mut qemu(&example(name, target), target))
}

fn host_windows(model: &Model) -> Vec<Vec<i8>> {
    let lock = Lock::open(watch::project().path("out/recipe.lock")).unwrap();
    let channels = lock.channels(model.quantizer());
    let recipe = Recipe::new(&channels, lock.windowing());
    let mut feed = Feed::new(&recipe, Heap::new()).unwrap();
    let window = |frame| feed.push(frame).then(|| feed.window().samples().to_vec());
    watch::held_out().into_iter().filter_map(window).collect()
}

fn signed(digits: &str) -> Vec<i8> {
    hex(digits).into_iter().map(u8::cast_signed).collect()
}

fn windows(log: &str) -> Vec<Vec<i8>> {
    log.lines().filter_map(|line| line.strip_prefix("window ")).map(signed).collect()
}

/// The names that `nm` lists with `flags`.
fn symbols(file: &Path, flags: &[&str]) -> Vec<String> {
    let mut nm = Command::new("arm-none-eabi-nm");
    let names = succeed(nm.args(["--format=just-symbols", "--demangle"]).args(flags).arg(file));
    names
        .lines()
        .filter(|name| !name.is_empty() && !name.ends_with(':'))
        .map(String::from)
        .collect()
}

#[test]
#[ignore = "needs QEMU and arm-none-eabi-gcc: run tests/run"]
fn watch_makes_the_windows_of_the_host_and_of_the_rust_firmware() {
    let expected = host_windows(&watch::model());
    for target in [M0, M4] {
        let log = run("watch", target);
        assert!(log.ends_with("delivered=3500 lost=0\n"), "{log}");
        assert_eq!(windows(&log), expected, "{target}");
        assert_eq!(windows(&log), firmware::windows(&firmware::run("watch", target)), "{target}");
    }
}

#[test]
#[ignore = "needs QEMU and arm-none-eabi-gcc: run tests/run"]
fn replay_accepts_the_capture() {
    let project = watch::project();
    for target in [M0, M4] {
        let mut capture = qemu(&example("capture", target), target);
        capture.args(["-serial", "file:capture"]).current_dir(project.path(""));
        assert_eq!(succeed(&mut capture), "windows=69 lost=0 dropped=0\n");
        let replay = project.feedline("replay out/recipe.lock capture --model model.tflite");
        assert_says(replay.stdout, &["3,500 captured", "69 the same, 0 different"]);
        assert_eq!(replay.status, 0);
    }
}

#[test]
#[ignore = "needs QEMU, arm-none-eabi-gcc and speech: run tests/run"]
fn speakers_makes_the_windows_of_the_host_and_of_the_rust_firmware_and_its_capture_replays() {
    let (project, examples) = (Project::with([("capture", "")]), root("firmware-examples"));
    let build = Build::open(examples.join("speakers/speakers.toml")).unwrap();
    let lock = build.write(project.path("out")).unwrap().lock;
    let model = Model::open(examples.join("speakers/model.tflite")).unwrap();
    Export::new(&lock, &model).unwrap().check_c(examples.join("c/exported"), "speakers").unwrap();

    let (speech, columns) = (sound::recording("goforward.raw"), lock.channels(model.quantizer()));
    let rows = sound::rows(lock.signal().unwrap(), &speech[..speech.len() / 160 * 160]);
    let scaled = rows.iter().zip(columns.iter().cycle()).map(|(&count, c)| c.scale().apply(count));
    let scaled: Vec<i8> = scaled.collect();
    let expected: Vec<_> = scaled.windows(49 * 40).step_by(5 * 40).collect();
    for target in [M0, M4] {
        assert!(windows(&run("speakers", target)) == expected, "{target}");
        let rust = sound::play(firmware::qemu("speakers", target), &speech);
        assert!(firmware::windows(&rust) == expected, "{target}");

        let mut capture = qemu(&example("speakers-capture", target), target);
        let log = succeed(capture.args(["-serial", "file:capture"]).current_dir(project.path("")));
        assert_eq!(log.lines().last(), Some("lost=0 dropped=0"), "{target}");
        let replay = Replay::run(&lock, project.path("capture"), Some(&model)).unwrap();
        assert!(replay.agrees() && replay.windows_agreeing == expected.len() as u64, "{replay:?}");
    }
}

#[test]
#[ignore = "needs QEMU, arm-none-eabi-gcc and TensorFlow: run tests/run"]
fn tflite_micro_on_the_chip_gives_the_scores_of_the_reference_kernels() {
    let path = root("firmware-examples/c/classify/model.tflite");
    let input = host_windows(&Model::open(&path).unwrap()).concat();
    let project = Project::with([("windows", bytemuck::cast_slice(&input))]);
    let expected =
        succeed(tensorflow("reference_scores.py").arg(path).arg(project.path("windows")));

    let log = run("classify", M4);
    let (labels, scores): (Vec<_>, Vec<_>) = log.lines().filter_map(|l| l.split_once(' ')).unzip();
    assert_eq!(scores, expected.lines().collect::<Vec<_>>());

    let lock = Lock::open(watch::project().path("out/recipe.lock")).unwrap();
    let label = |scores: &str| {
        let scores = signed(scores);
        &lock.labels()[scores.iter().position(|score| Some(score) == scores.iter().max()).unwrap()]
    };
    assert_eq!(labels, expected.lines().map(label).collect::<Vec<_>>());
    assert_eq!(labels.len(), 69);
}

// Instruction counts under QEMU are the same in every run, so these are not timings.
#[test]
#[ignore = "needs QEMU and arm-none-eabi-gcc: run tests/run"]
fn c_takes_at_most_a_quarter_more_instructions_than_rust() {
    let counts = |log: &str| -> Vec<u32> {
        let row = log.lines().find_map(|line| line.strip_prefix("int8, feedline:")).unwrap();
        row.split([' ', '(', ')']).filter_map(|count| count.parse().ok()).collect()
    };
    for target in [M0, M4] {
        let (c, rust) = (counts(&run("bench", target)), counts(&firmware::run("bench", target)));
        assert!(4 * c[0] <= 5 * rust[0] && 4 * c[1] <= 5 * rust[1], "{target}: {c:?}, {rust:?}");

        let rust =
            sound::play(firmware::qemu("probe-hop", target), &sound::recording("goforward.raw"));
        let [c, rust] = [run("speakers-bench", target), rust]
            .map(|log| log.trim()["hop=".len()..].parse::<u32>().unwrap());
        println!("{target}: a hop takes {c} from C, and {rust} from Rust");
        assert!(4 * c <= 5 * rust, "{target}: {c}, {rust}");
    }
}

#[test]
#[ignore = "needs arm-none-eabi-gcc: run tests/run"]
fn a_feed_is_small_and_brings_no_heap_no_messages_and_no_routine_of_the_c_library() {
    for target in [M0, M4] {
        let [bare, feed] = ["probe-bare", "probe-feed"].map(|name| example(name, target));
        let flash = Image::of(&feed).flash - Image::of(&bare).flash;
        println!("{target}: {flash} bytes of flash");
        assert!(flash <= 6400, "{target}: {flash}");

        let with_capture = example("capture", target);
        let is_unwanted = |name: &&String| {
            ["malloc", "core::fmt", "nwind"].iter().any(|part| name.contains(part))
        };
        assert_eq!(symbols(&with_capture, &[]).iter().find(is_unwanted), None);
        assert!(!fs::read(with_capture).unwrap().windows(7).any(|text| text == b"mod.rs\0"));

        let archive = feed.with_file_name("feedline/libfeedline.a");
        let exported = symbols(&archive, &["--extern-only", "--defined-only"]);
        assert!(exported.contains(&"feedline_push".to_owned()));
        assert_eq!(exported.iter().find(|name| !name.starts_with("feedline_")), None);
    }
}

#[test]
#[ignore = "needs arm-none-eabi-gcc: run tests/run"]
fn firmware_links_only_the_kernels_of_its_steps() {
    let library = example("probe-bare", M0).with_file_name("feedline/libfeedline.a");
    let (examples, sound) = (root("firmware-examples/c"), sound::wav(&sound::noise(1, 20_000)));
    let input = "input = { files = ['a.wav'], channels = ['audio'], rate_hz = 16000 }";
    let cases = [
        ("step = 'bandpass', low_hz = 300, high_hz = 3400", "feedline_filter_first", 17_800),
        (sound::LOG_MEL, "feedline_power_bands_first", 28_000),
    ];
    for (steps, kernel, most_flash) in cases {
        let project = Project::with([("a.wav", &sound)]);
        let recipe = [input, &sound::signal_key(steps), "window = { size = 49, hop = 5 }"];
        let lock = project.build(&recipe.join("\n")).unwrap().lock;
        let model = Model::new(lock.window_shape(), Some(Quantizer::new(0.03, 0)));
        // The probe takes any export that has this name.
        Export::new(&lock, &model).unwrap().write_c(project.path("exported"), "watch").unwrap();
        fs::copy(examples.join("probe.c"), project.path("probe.c")).unwrap();

        let mut gcc = Command::new("arm-none-eabi-gcc");
        gcc.args(
            "-mcpu=cortex-m0 -O2 -nostartfiles --specs=nano.specs -Wl,--gc-sections".split(' '),
        );
        gcc.arg("-I").arg(examples.join("board")).arg("-I").arg(root("core/c/include"));
        gcc.arg("-T").arg(examples.join("board/link.ld")).arg(examples.join("board/board.c"));
        gcc.args(["-DWITH_FEED", "probe.c", "exported/watch.c", "-o", "probe"]).arg(&library);
        succeed(gcc.current_dir(project.path("")));

        let (probe, is_kernel) = (project.path("probe"), |name: &String| {
            name.ends_with("_first") || name.ends_with("_later")
        });
        assert_eq!(Vec::from_iter(symbols(&probe, &[]).into_iter().filter(is_kernel)), [kernel]);
        let flash = Image::of(&probe).flash;
        println!("{steps}: {flash} bytes of flash");
        assert!(flash <= most_flash, "{steps}: {flash}");
    }
}

#[test]
#[ignore = "needs QEMU and arm-none-eabi-gcc: run tests/run"]
fn firmware_builds_from_the_bundle_with_no_cargo() {
    let project = Project::with([("counts", bytemuck::cast_slice(&watch::held_out()))]);
    succeed(Command::new(root("core/c/bundle")).arg(project.path("feedline")).args([M0, M4]));
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::split_paths(&path).filter(|folder| !folder.join("cargo").exists());
    let path = std::env::join_paths(path).unwrap();
    let examples = root("firmware-examples/c");

    let m4 = "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard -Lfeedline/src/cortex-m4/fpv4-sp-d16-hard";
    for (target, flags) in [(M0, "-mcpu=cortex-m0 -Lfeedline/src/cortex-m0"), (M4, m4)] {
        let mut gcc = Command::new("arm-none-eabi-gcc");
        gcc.env_clear().env("PATH", &path).current_dir(project.path("")).args(flags.split(' '));
        gcc.args([
            "-Os",
            "-nostartfiles",
            "-Wl,--gc-sections",
            "-Ifeedline/src",
            "-DRECORDING=\"counts\"",
        ]);
        gcc.arg("-I").arg(examples.join("board")).arg("-T").arg(examples.join("board/link.ld"));
        gcc.args(
            ["watch.c", "exported/watch.c", "board/board.c", "board/recording.S"]
                .map(|file| examples.join(file)),
        );
        succeed(gcc.args(["-lfeedline", "-o", "watch"]));
        let log = succeed(&mut qemu(&project.path("watch"), target));
        assert_eq!(windows(&log), host_windows(&watch::model()), "{target}");
    }

    // There is no Arduino core here, so the sketch is only compiled, against its declarations.
    let mut sketch = Command::new("arm-none-eabi-g++");
    sketch
        .args(["-std=c++11", "-fsyntax-only", "-Ifeedline/src", "-I"])
        .arg(root("tests/c/arduino"));
    sketch.args(STRICT).args(["-x", "c++", "feedline/examples/WatchWindows/WatchWindows.ino"]);
    succeed(sketch.current_dir(project.path("")));
}
