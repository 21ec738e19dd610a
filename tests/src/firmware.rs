//! Building the firmware examples and running them under QEMU.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use object::{Object, ObjectSection, ObjectSymbol};

use crate::{root, succeed};

/// The Cortex-M0 of QEMU's `microbit`.
pub const M0: &str = "thumbv6m-none-eabi";

/// The Cortex-M4F of QEMU's `mps2-an386`.
pub const M4: &str = "thumbv7em-none-eabihf";

/// The Cortex-M33 of QEMU's `mps2-an505`.
pub const M33: &str = "thumbv8m.main-none-eabihf";

/// Builds the example `name` and returns the path of its ELF file.
#[track_caller]
pub fn build(name: &str, target: &str) -> PathBuf {
    build_with(name, target, "")
}

/// As [`build`], with the crate's `features`.
#[track_caller]
pub fn build_with(name: &str, target: &str, features: &str) -> PathBuf {
    let folder = match name {
        "feedline-nrf52840" => "nrf52840",
        _ if target.starts_with("riscv") => "riscv",
        _ => "",
    };
    let target_dir = root("firmware-examples/target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--bin", name, "--features", features, "--target", target]);
    cargo.arg("--target-dir").arg(&target_dir);
    succeed(cargo.current_dir(root("firmware-examples").join(folder)));
    target_dir.join(target).join("release").join(name)
}

/// Builds `target` of the CMake project in `source`, and returns the folder that it is built in.
pub fn cmake(
    source: &Path,
    name: &str,
    options: &[String],
    target: &str,
    env: &[(&str, &str)],
) -> PathBuf {
    let folder = root("target/c").join(name);
    // Tests share the folder, also those of other processes.
    let turn = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("turn")));
    let turn = turn.expect("a folder to build in");
    turn.lock().expect("a file that can be locked");
    succeed(Command::new("cmake").arg("-S").arg(source).arg("-B").arg(&folder).args(options));
    let mut build = Command::new("cmake");
    succeed(build.arg("--build").arg(&folder).args(["--target", target]).envs(env.iter().copied()));
    folder
}

/// CMake's options for `core`, which is [`M0`], [`M4`] or the name of a toolchain file.
pub fn cmake_options(core: &str) -> Vec<String> {
    let file = match core {
        M0 => "cortex-m0",
        M4 => "cortex-m4f",
        _ => core,
    };
    let board = root("firmware-examples/c/board");
    vec![
        format!("-DCMAKE_TOOLCHAIN_FILE={}/{file}.cmake", board.display()),
        // The bundle is built there too.
        format!("-DFEEDLINE_CARGO_DIR={}", root("core/c/target").display()),
    ]
}

/// Builds the C example `name` for `core`, as [`cmake_options`] names it.
pub fn c_example(name: &str, core: &str) -> PathBuf {
    cmake(&root("firmware-examples/c"), core, &cmake_options(core), name, &[]).join(name)
}

/// A command that runs `elf` on the board of `core`. Further arguments go to QEMU.
pub fn qemu_of(elf: &Path, core: &str) -> Command {
    let mut command = Command::new(root("firmware-examples/qemu"));
    command.arg(core).arg(elf);
    command
}

/// A command that runs the example `name` and prints its log. Further arguments go to QEMU.
#[track_caller]
pub fn qemu(name: &str, target: &str) -> Command {
    qemu_of(&build(name, target), target)
}

/// Runs the example `name` to its end, and returns its log.
#[track_caller]
pub fn run(name: &str, target: &str) -> String {
    succeed(&mut qemu(name, target))
}

/// A copy of the checkout in `target/NAME`, for work that exports over the firmware's files.
///
/// Only `firmware-examples` is copied. The rest is linked, and what was built there is kept.
pub fn copy_checkout(name: &str) -> PathBuf {
    let copy = root("target").join(name);
    let script = r#"
        mkdir -p "$0/target" "$0/firmware-examples"
        ln -sfn "$PWD"/{Cargo.toml,core,alloc-adapters,std-adapters,tests} "$0"
        ln -sfn "$PWD/target/tools" "$0/target"
        find "$0/firmware-examples" -mindepth 1 -maxdepth 1 ! -name target -exec rm -r {} +
        find firmware-examples -mindepth 1 -maxdepth 1 ! -name target \
            -exec cp -R {} "$0/firmware-examples" \;"#;
    succeed(Command::new("bash").args(["-ec", script]).arg(&copy).current_dir(root("")));
    copy
}

/// The int8 windows in the log of `watch`.
pub fn windows(log: &str) -> Vec<Vec<i8>> {
    let lists = log.lines().filter_map(|line| line.strip_prefix("window "));
    let bytes = lists.map(|list| serde_json::from_str::<Vec<u8>>(list).expect("a list of bytes"));
    bytes.map(|bytes| bytes.into_iter().map(u8::cast_signed).collect()).collect()
}

/// What an ELF file takes up on a chip, in bytes.
#[derive(Debug)]
pub struct Image {
    /// Code, constants and the first values of statics.
    pub flash: u64,
    /// Statics.
    pub ram: u64,
    symbols: Vec<(String, u64)>,
}

impl Image {
    /// Reads the file at `path`.
    pub fn of(path: &Path) -> Self {
        let bytes = fs::read(path).expect("a built example");
        let elf = object::File::parse(&*bytes).expect("an ELF file");
        let size = |name| elf.section_by_name(name).map_or(0, |section| section.size());
        let symbols = elf.symbols().map(|s| (s.name().unwrap_or_default().to_owned(), s.size()));
        Self {
            flash: [".vector_table", ".text", ".rodata", ".data"].map(size).iter().sum(),
            ram: [".data", ".bss", ".uninit"].map(size).iter().sum(),
            symbols: symbols.filter(|&(_, size)| size > 0).collect(),
        }
    }

    /// The size of all symbols with `part` in their names, if there are any.
    pub fn size_of(&self, part: &str) -> Option<u64> {
        let matching = self.symbols.iter().filter(|(name, _)| name.contains(part));
        matching.map(|&(_, size)| size).reduce(|a, b| a + b)
    }
}
