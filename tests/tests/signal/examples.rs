//! The keyword and vibration firmware, from recipe to the bytes on both cores.

use feedline::build::Build;
use feedline::device::{Export, Model};
use feedline::recipe::Lock;
use feedline_tests::firmware::{self, Image, M0, M4};
use feedline_tests::project::Project;
use feedline_tests::{root, sound, watch};

/// Builds the example's recipe, and checks that its module is what `export` writes.
fn build(name: &str) -> (Project, Lock, Model) {
    let (project, examples) = (Project::with([("empty", "")]), root("firmware-examples"));
    let build = Build::open(examples.join(format!("{name}/{name}.toml"))).unwrap();
    let lock = build.write(project.path("out")).unwrap().lock;
    let model = Model::open(examples.join(name).join("model.tflite")).unwrap();
    Export::new(&lock, &model).unwrap().check(examples.join(format!("src/{name}.rs"))).unwrap();
    (project, lock, model)
}

/// Both cores make the host's bytes, and those are within a step of the `trained` windows.
fn check(name: &str, lock: &Lock, model: &Model, counts: &[i16], trained: &[Vec<f32>]) {
    let (columns, windowing) = (lock.channels(model.quantizer()), lock.windowing());
    let rows = sound::rows(lock.signal().unwrap(), counts);
    let scaled: Vec<i8> = rows
        .iter()
        .zip(columns.iter().cycle())
        .map(|(&count, column)| column.scale().apply(count))
        .collect();
    let host = Vec::from_iter(
        scaled.windows(windowing.size() * columns.len()).step_by(windowing.hop() * columns.len()),
    );
    for target in [M0, M4] {
        let log = sound::play(firmware::qemu(name, target), counts);
        assert!(log.contains("lost=0") && firmware::windows(&log) == host, "{name} on {target}");
    }
    assert_eq!(host.len(), trained.len());
    for (bytes, floats) in host.iter().zip(trained) {
        let quantized = floats.iter().map(|&value| model.quantizer().unwrap().quantize(value));
        assert!(bytes.iter().zip(quantized).all(|(byte, expected)| byte.abs_diff(expected) <= 1));
    }
}

#[test]
#[ignore = "needs QEMU and speech: run tests/run"]
fn speakers_makes_the_windows_that_were_trained_on() {
    let (project, lock, model) = build("speakers");
    let windows =
        project.windows("train").into_iter().filter(|window| window.file.ends_with("005.wav"));
    let trained: Vec<_> = windows.map(|window| window.x).collect();
    check("speakers", &lock, &model, &sound::recording("cards/005.wav"), &trained);
}

#[test]
#[ignore = "needs QEMU: run tests/run"]
fn vibration_makes_the_windows_that_were_held_out() {
    let (project, lock, model) = build("vibration");
    let counts: Vec<_> =
        watch::held_out()[..500].iter().flat_map(|&[x, y, z, ..]| [x, y, z]).collect();
    let trained: Vec<_> =
        project.windows("test").into_iter().take(6).map(|window| window.x).collect();
    check("vibration", &lock, &model, &counts, &trained);
}

#[test]
#[ignore = "needs the Cortex-M targets: run tests/run"]
fn log_mel_takes_at_most_12_kb_of_flash_and_4_kb_of_ram_and_no_floats() {
    for target in [M0, M4] {
        let [bare, probe] =
            ["probe-bare", "probe-log-mel"].map(|name| Image::of(&firmware::build(name, target)));
        assert!(
            probe.flash - bare.flash <= 12_000 && probe.ram - bare.ram <= 4000,
            "{target}: {}",
            probe.flash - bare.flash
        );
        assert_eq!(
            (probe.size_of("__aeabi_f"), probe.size_of("statistics"), probe.size_of("filter")),
            (None, None, None)
        );
    }
}
