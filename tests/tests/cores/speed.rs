//! What the README's loop costs with signal steps. Counts under QEMU are the same in every run.

use std::process::Command;

use feedline::device::{Export, Model};
use feedline::window::Quantizer;
use feedline_tests::firmware::{M0, M4, c_example, qemu_of};
use feedline_tests::project::Project;
use feedline_tests::{root, sound, succeed};

const RECIPE: &str = "
    input = { files = ['a.wav'], channels = ['audio'], rate_hz = 16000 }
    signal = [{ step = 'bandpass', low_hz = 300, high_hz = 3400, order = 2 }]
    window = { size = 100, hop = 50 }";

#[test]
#[ignore = "needs QEMU, arm-none-eabi-gcc and speech: run tests/run"]
fn a_band_pass_is_fast_frame_by_frame() {
    let speech = sound::recording("goforward.raw");
    let project = Project::with([("a.wav", sound::wav(&speech))]);
    project.write("counts", bytemuck::cast_slice(&speech));
    let lock = project.build(RECIPE).unwrap().lock;
    let model = Model::new(lock.window_shape(), Some(Quantizer::new(0.06, 0)));
    Export::new(&lock, &model).unwrap().write_c(project.path(""), "input").unwrap();

    let (board, m4) = (root("firmware-examples/c/board"), "-mfpu=fpv4-sp-d16 -mfloat-abi=hard");
    for (target, core, most) in [(M0, "m0".to_owned(), 750), (M4, format!("m4 {m4}"), 280)] {
        let flags = format!("-mcpu=cortex-{core} -O2 -nostartfiles --specs=nano.specs -I.");
        let mut gcc = Command::new("arm-none-eabi-gcc");
        gcc.args(flags.split(' ')).args(["-Wl,--gc-sections", "-DRECORDING=\"counts\"", "input.c"]);
        gcc.arg("-I").arg(&board).arg("-I").arg(root("core/c/include"));
        gcc.arg("-T").args(["link.ld", "board.c", "recording.S"].map(|file| board.join(file)));
        gcc.arg(root("tests/c/frame_bench.c"));
        gcc.arg(c_example("probe-bare", target).with_file_name("feedline/libfeedline.a"));
        succeed(gcc.current_dir(project.path("")));

        let log = succeed(&mut qemu_of(&project.path("a.out"), target));
        let (by_frame, in_blocks) = log.trim().split_once(' ').unwrap();
        println!("{target}: {by_frame} instructions a frame, or {in_blocks} in blocks");
        assert!(by_frame.parse::<u32>().unwrap() <= most, "{target}: {by_frame}");
    }
}
