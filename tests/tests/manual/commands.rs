//! The manual's shell commands and CMake lines.
//!
//! `device/tutorial.rs` runs the tutorial's, `tests/packages` the README's, and `tests/python`
//! those of pip and `torchrun`.

#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use feedline_tests::project::{Project, assert_says};
use feedline_tests::{blocks, cli, firmware, root, succeed, watch};

/// The one shell block of `page` that contains `words`.
fn block_with(page: &str, words: &str) -> String {
    let mut found = blocks(page, "sh");
    found.retain(|block| block.contains(words));
    assert_eq!(found.len(), 1, "{page}: {words}");
    found.remove(0)
}

/// Runs `script` in `folder`, with this checkout and its command, and returns what it prints.
fn run(script: &str, folder: &Path) -> String {
    let script = script.replace("CHECKOUT", "\"$CHECKOUT\"");
    let script = format!("feedline() {{ \"$FEEDLINE\" \"$@\"; }}\n{script}");
    let mut shell = Command::new("bash");
    shell.args(["-euc", &script]).env("FEEDLINE", cli().get_program()).env("CHECKOUT", root(""));
    succeed(shell.current_dir(folder))
}

#[test]
#[ignore = "needs the Cortex-M targets: run tests/run"]
fn a_new_crate_compiles_with_the_dependency_that_cargo_adds() {
    let library = "#![no_std]\npub use feedline_core::window::Windowing;\n";
    let project = Project::with([("src/lib.rs", library)]);
    let add = block_with("docs/firmware.md", "cargo add");
    let check = format!("cargo check --target {} --target-dir CHECKOUT/target", firmware::M0);
    run(&format!("cargo init --lib --name device --vcs none\n{add}{check}"), &project.path(""));
}

#[test]
#[ignore = "needs a build of its own: run tests/run"]
fn the_mock_sensors_command_runs_its_test() {
    let printed = run(&block_with("docs/firmware.md", "mock_sensor"), &root(""));
    assert_says(printed, &["1 passed"]);
}

#[test]
#[ignore = "needs QEMU, CMake and a C compiler: run tests/run"]
fn the_examples_run_under_qemu() {
    let rust = run(&block_with("docs/firmware.md", "--bin watch"), &root("firmware-examples"));
    assert_says(rust, &["lost=0"]);
    let elements = run(&block_with("docs/structure.md", "--bin elements"), &root(""));
    assert_says(elements, &["element ["]);
    let copy = firmware::copy_checkout("manual").join("firmware-examples/c");
    // The library takes a minute to compile, and other tests have done so there.
    let shared = "--toolchain board/cortex-m4f.cmake -DFEEDLINE_CARGO_DIR=CHECKOUT/core/c/target";
    let commands = block_with("docs/c.md", "--target watch")
        .replace("--toolchain board/cortex-m4f.cmake", shared);
    assert_says(run(&commands, &copy), &["lost=0"]);
}

#[test]
fn the_loaders_command_writes_three_epochs() {
    let project = watch::project();
    run(&block_with("docs/loader.md", "feedline batch"), &project.path(""));
    let batches = project.list("batches").into_iter().filter(|name| name.ends_with(".npz"));
    assert_eq!(batches.count(), 3 * 3);
}

#[test]
#[ignore = "needs CMake and a C compiler: run tests/run"]
fn the_cmake_lines_build_a_program_that_passes_its_self_test() {
    let project = watch::project();
    std::fs::rename(project.path("model.tflite"), project.path("out/model.tflite")).unwrap();
    run(&block_with("docs/c.md", "feedline export"), &project.path(""));

    let main = "#include \"input.h\"
                static input_feed feed;
                int main(void) { return input_init(&feed) || input_self_test(&feed); }\n";
    project.write("src/main.c", main);
    let start = "cmake_minimum_required(VERSION 3.16)
                 project(firmware C)
                 add_executable(firmware src/main.c)";
    let library = format!("\"{}\"", root("core/c").display());
    let lines = blocks("docs/c.md", "cmake").concat().replace("CHECKOUT/core/c", &library);
    project.write("CMakeLists.txt", format!("{start}\n{lines}"));

    // Cargo's work is kept from one run to the next.
    let cargo_dir = format!("-DFEEDLINE_CARGO_DIR={}", root("target/c/manual").display());
    for arguments in [&["-S", ".", "-B", "build", cargo_dir.as_str()][..], &["--build", "build"]] {
        succeed(Command::new("cmake").args(arguments).current_dir(project.path("")));
    }
    succeed(&mut Command::new(project.path("build/firmware")));
}
