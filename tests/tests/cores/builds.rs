//! CMake's reading of flags, the plain Makefile and the Arduino bundle.

use std::process::Command;

use feedline_tests::firmware::{M4, M33, c_example, cmake, cmake_options, qemu_of};
use feedline_tests::project::{Project, assert_says};
use feedline_tests::{root, succeed};

/// A cross compiler with no flags of its own.
fn bare_options() -> Vec<String> {
    cmake_options("gcc")
}

#[test]
#[ignore = "needs QEMU and arm-none-eabi-gcc: run tests/run"]
fn flags_on_an_interface_target_count_and_four_routines_are_enough() {
    let folder = cmake(&root("tests/c/flags"), "flags", &bare_options(), "strict", &[]);
    // Of 20,000 frames: windows of 100 every 50, and of 49 rows every 5, with a row every 320.
    assert_eq!(succeed(&mut qemu_of(&folder.join("strict"), M4)), format!("windows={}", 399 + 3));
}

#[test]
#[ignore = "needs arm-none-eabi-gcc: run tests/run"]
fn one_library_for_two_cores_is_refused() {
    let project = Project::with([("", ""); 0]);
    let mut configure = Command::new("cmake");
    configure.arg("-S").arg(root("tests/c/flags")).args(bare_options()).arg("-DOTHER_CORE=ON");
    succeed(configure.current_dir(project.path("")));
    let mut build = Command::new("cmake");
    let built = build.args(["--build", "."]).current_dir(project.path("")).output().unwrap();
    assert!(!built.status.success());
    assert_says(String::from_utf8_lossy(&built.stderr), &[M4, "thumbv6m-none-eabi"]);
}

#[test]
#[ignore = "needs QEMU, make and arm-none-eabi-gcc: run tests/run"]
fn the_makefile_builds_the_firmware_that_cmake_does() {
    let (expected, project) = (c_example("watch", M4), Project::with([("", ""); 0]));
    let mut make = Command::new("make");
    make.arg(format!("OUT={}", project.path("out").display()));
    make.arg(format!("CARGO_DIR={}", root("core/c/target").display()));
    succeed(make.current_dir(root("firmware-examples/c")));
    let [made, expected] =
        [project.path("out/watch"), expected].map(|elf| succeed(&mut qemu_of(&elf, M4)));
    assert!(made == expected);
}

#[test]
#[ignore = "needs more targets and their C compilers: run tests/run"]
fn the_bundle_claims_the_architectures_that_it_has_and_its_archives_link() {
    let (project, examples) = (Project::with([("", ""); 0]), root("firmware-examples/c"));
    let mut bundle = Command::new(root("core/c/bundle"));
    succeed(bundle.arg(project.path("")).args([M33, "riscv32imc-unknown-none-elf"]));
    assert_says(
        project.read("library.properties"),
        &["\narchitectures=esp32,renesas_portenta,stm32\n"],
    );

    // The flags of STM32duino's Cortex-M33 boards, and of the ESP32-C3.
    let arm = "arm-none-eabi-gcc -mcpu=cortex-m33 -mfpu=fpv4-sp-d16 -mfloat-abi=hard";
    let riscv = "riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32 --specs=picolibc.specs";
    for (compiler, folder) in [(arm, "cortex-m33/fpv4-sp-d16-hard"), (riscv, "esp32c3")] {
        let mut words = compiler.split(' ');
        let mut gcc = Command::new(words.next().unwrap());
        gcc.args(words).args([
            "-DWITH_FEED",
            "-Isrc",
            "-nostartfiles",
            "-Wl,--gc-sections,-e,firmware",
        ]);
        gcc.arg("-I").arg(examples.join("board")).arg(examples.join("probe.c"));
        gcc.arg(examples.join("exported/watch.c")).arg(format!("-Lsrc/{folder}")).arg("-lfeedline");
        succeed(gcc.current_dir(project.path("")));
    }
}
