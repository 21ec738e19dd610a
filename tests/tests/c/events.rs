//! Triggers and detectors from C: on the host under sanitizers, and on both cores.

use std::fmt::Write;
use std::process::Command;

use feedline::device::{Export, HostFeed, Inputs, Model};
use feedline::recipe::Lock;
use feedline::window::Quantizer;
use feedline_tests::firmware::{M0, M4};
use feedline_tests::project::Project;
use feedline_tests::{root, sound, succeed};

use crate::tools::{example, host_program, qemu};

const RECIPE: &str = "
    input = { files = ['log.csv'], channels = ['x', 'y', 'z'], rate_hz = 100, label = 'label' }
    scale = { mean = 0, deviation = 0.5 }
    device.counts_per_unit = [32768, 32768, 32768]
    detect = { classes = ['a', 'b'], average = 2, threshold = 0.6, hold_s = 0.3 }";

const TRIGGER: &str =
    "window.size = 12\ntrigger = { channels = ['x', 'z'], above = 0.55, before = 4, hold = 3 }";

/// What the boards have, for the host.
const BOARD: &str = r#"
    #include <stdio.h>
    #include <stdlib.h>
    #include "board.h"
    void print(const char *text) { fputs(text, stdout); }
    void print_number(const char *before, uint32_t number) { printf("%s%u", before, number); }
    void require(feedline_status status) { if (status) exit(1); }
    int main(void) { firmware(); }
"#;

/// What `events.c` prints for one feed. The host's feed is held to a naive model elsewhere.
fn expected(lock: &Lock, model: &Model, frames: &[[i16; 3]]) -> String {
    let (mut feed, mut log) = (HostFeed::new(lock, Some(model)).unwrap(), String::new());
    for (at, frame) in frames.iter().enumerate() {
        if frame[0] == i16::MIN {
            feed.lose(9).unwrap();
            continue;
        }
        let found = match feed.push_counts(frame).unwrap() {
            Inputs::Int8(window) if !window.is_empty() => feed.detect(&window[..3]),
            Inputs::Float(window) if !window.is_empty() => feed.detect(&window[..3]),
            _ => continue,
        };
        let label = found.unwrap().first().map_or("", |it| &lock.labels()[it.class]);
        writeln!(log, "window {at}{label}").unwrap();
    }
    log
}

#[test]
#[ignore = "needs QEMU, CMake and arm-none-eabi-gcc: run tests/run"]
fn the_host_and_both_cores_make_the_desktops_windows_and_detections() {
    let noise: Vec<i16> = sound::noise(5, 3 * 1500).iter().map(|count| count / 2).collect();
    let mut frames = noise.as_chunks::<3>().0.to_vec();
    let row = |(at, frame): (usize, &[i16; 3])| {
        let [x, y, z] = frame.map(|count| f32::from(count) / 32768.0);
        format!("{x},{y},{z},{}\n", ["a", "b", "none"][at / 500])
    };
    let log = "x,y,z,label\n".to_owned() + &frames.iter().enumerate().map(row).collect::<String>();
    frames.iter_mut().step_by(211).for_each(|frame| frame[0] = i16::MIN);
    let project = Project::with([
        ("log.csv", log.as_bytes()),
        ("board.c", BOARD.as_bytes()),
        ("counts", bytemuck::cast_slice(&frames)),
    ]);
    let board = root("firmware-examples/c/board");
    project.write("board.h", std::fs::read(board.join("board.h")).unwrap());
    let recording = std::fs::read_to_string(board.join("recording.S")).unwrap();
    project.write("recording.S", format!("#define RECORDING \"counts\"\n{recording}"));

    let (int8, steps) =
        (Some(Quantizer::new(0.01, 0)), "signal = [{ step = 'lowpass', cutoff_hz = 45 }]");
    for (keys, quantizer) in [
        ([TRIGGER, ""], int8),
        ([TRIGGER, steps], None),
        (["window = { size = 9, hop = 4 }", steps], int8),
    ] {
        let lock = project.build(&[RECIPE, keys[0], keys[1]].join("\n")).unwrap().lock;
        let model = Model::for_lock(&lock, quantizer);
        Export::new(&lock, &model).unwrap().write_c(project.path(""), "input").unwrap();
        let expected = expected(&lock, &model, &frames).repeat(2);
        assert!(expected.contains("a\n") && expected.contains("b\n"), "{keys:?}");

        let (program, input, recording) =
            (root("tests/c/events.c"), "input.c".as_ref(), "recording.S".as_ref());
        let on_host = succeed(&mut host_program(
            &project,
            "cc",
            &[&program, input, recording, "board.c".as_ref()],
        ));
        assert_eq!(on_host, expected, "{keys:?}");
        for (target, flags) in
            [(M0, "-mcpu=cortex-m0"), (M4, "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard")]
        {
            let mut gcc = Command::new("arm-none-eabi-gcc");
            gcc.args(flags.split(' ')).args(
                "-O2 -nostartfiles --specs=nano.specs -Wl,--gc-sections -I. -o firmware".split(' '),
            );
            gcc.arg("-I").arg(root("core/c/include")).arg("-T").arg(board.join("link.ld"));
            gcc.args([&*program, input, recording, &board.join("board.c")]);
            gcc.arg(example("probe-bare", target).with_file_name("feedline/libfeedline.a"));
            succeed(gcc.current_dir(project.path("")));
            assert_eq!(
                succeed(&mut qemu(&project.path("firmware"), target)),
                expected,
                "{keys:?}, {target}"
            );
        }
    }
}
