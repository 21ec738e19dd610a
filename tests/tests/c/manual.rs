//! The C and C++ snippets of `docs/c.md`, run on the M4F with TFLite Micro.

use std::fs;
use std::process::Command;

use feedline_tests::firmware::M4;
use feedline_tests::project::assert_says;
use feedline_tests::{blocks, release, root, succeed, watch};

use crate::tools::{example, qemu};

const FLAGS: &str = "-mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard -O2 \
    -ffunction-sections -fno-exceptions -Wall -Wextra -Werror -DTF_LITE_STATIC_MEMORY -DNDEBUG \
    -nostartfiles --specs=nano.specs -Wl,--gc-sections";

fn scores(log: &str) -> Vec<&str> {
    log.lines().filter_map(|line| Some(line.split_once(' ')?.1)).collect()
}

#[test]
#[ignore = "needs QEMU, arm-none-eabi-gcc and TFLite Micro: run tests/run"]
fn the_snippets_give_the_scores_of_the_example_and_a_capture_that_replays() {
    run_snippets(blocks);
}

#[test]
#[ignore = "needs QEMU, arm-none-eabi-gcc, TFLite Micro and git: run tests/run"]
fn so_do_those_of_the_last_release() {
    run_snippets(release::blocks);
}

fn run_snippets(blocks: fn(&str, &str) -> Vec<String>) {
    let (project, examples) = (watch::project(), root("firmware-examples/c"));
    project.write("model.tflite", fs::read(examples.join("classify/model.tflite")).unwrap());
    assert_eq!(project.feedline("export out/recipe.lock --model model.tflite --c .").status, 0);
    let capture = &blocks("docs/c.md", "c")[0];
    let (capture_start, capture_loop) = capture.split_once("\n\n").unwrap();
    project.write("model.inc", &blocks("docs/c.md", "cpp")[0]);
    project.write("capture_start.inc", capture_start);
    project.write("capture_loop.inc", capture_loop);

    // The example's build has compiled TFLite Micro, the library and the board already.
    let classify = example("classify", M4);
    let built = [
        "CMakeFiles/classify.dir/classify/interpreter.cc.obj",
        "CMakeFiles/classify.dir/classify_model.S.obj",
        "CMakeFiles/board.dir/board/board.c.obj",
        "CMakeFiles/watch_counts.dir/watch_counts.S.obj",
        "libtflite_micro.a",
        "feedline/libfeedline.a",
    ];
    let tflm = root("target/tools/tfmicro-0.1.0/submodules/tensorflow");
    let flatbuffers = tflm.join("tensorflow/lite/micro/tools/make/downloads/flatbuffers/include");
    let mut gcc = Command::new("arm-none-eabi-gcc");
    gcc.args(FLAGS.split(' ')).arg("-I.").arg("-T").arg(examples.join("board/link.ld"));
    for folder in [root("core/c/include"), examples.join("board"), examples.join("classify")] {
        gcc.arg("-I").arg(folder);
    }
    gcc.arg("-isystem").arg(tflm).arg("-isystem").arg(flatbuffers);
    gcc.arg(root("tests/c/manual.cc")).arg("input.c");
    gcc.args(built.map(|file| classify.with_file_name(file)));
    succeed(gcc.args(["-lm", "-o", "manual"]).current_dir(project.path("")));

    let mut manual = qemu(&project.path("manual"), M4);
    let log = succeed(manual.args(["-serial", "file:capture"]).current_dir(project.path("")));
    assert_eq!(scores(&log), scores(&succeed(&mut qemu(&classify, M4))));
    let replay = project.feedline("replay out/recipe.lock capture --model model.tflite");
    assert_says(replay.stdout, &["3,500 captured", "69 the same, 0 different"]);
}
