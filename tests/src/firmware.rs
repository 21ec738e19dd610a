//! Building the firmware examples and running them under QEMU.

use std::path::{Path, PathBuf};
use std::process::Command;

use object::{Object, ObjectSection, ObjectSymbol};

use crate::{root, succeed};

/// The Cortex-M0 of QEMU's `microbit`.
pub const M0: &str = "thumbv6m-none-eabi";

/// The Cortex-M4F of QEMU's `mps2-an386`.
pub const M4: &str = "thumbv7em-none-eabihf";

/// Builds the example `name` and returns the path of its ELF file.
#[track_caller]
pub fn build(name: &str, target: &str) -> PathBuf {
    let target_dir = root("firmware-examples/target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--bin", name, "--target", target, "--target-dir"]);
    succeed(cargo.arg(&target_dir).current_dir(root("firmware-examples")));
    target_dir.join(target).join("release").join(name)
}

/// A command that runs the example `name` and prints its log. Further arguments go to QEMU.
#[track_caller]
pub fn qemu(name: &str, target: &str) -> Command {
    let mut command = Command::new(root("firmware-examples/qemu"));
    command.arg(target).arg(build(name, target));
    command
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
        let bytes = std::fs::read(path).expect("a built example");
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
