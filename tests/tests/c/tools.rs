//! Building C for the host.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use feedline_tests::firmware::cmake;
#[allow(unused_imports, reason = "the suite `stored` shares this file")]
pub use feedline_tests::firmware::{c_example as example, qemu_of as qemu};
use feedline_tests::project::Project;
use feedline_tests::{root, succeed};

pub const STRICT: [&str; 6] =
    ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"];

/// The library for the host, with AddressSanitizer and Rust's own checks in its code too.
static SANITIZED: LazyLock<PathBuf> = LazyLock::new(|| {
    let flags = "-Zsanitizer=address -Zexternal-clangrt -Cdebug-assertions -Copt-level=1";
    let env = [("RUSTC_BOOTSTRAP", "1"), ("RUSTFLAGS", flags)];
    cmake(&root("tests/c"), "host", &[], "feedline", &env).join("feedline/libfeedline.a")
});

/// Compiles `sources` in `project`, with the sanitizers, and returns a command that runs the result.
pub fn host_program(project: &Project, compiler: &str, sources: &[&Path]) -> Command {
    let standard = if compiler == "cc" { "-std=c99" } else { "-std=c++11" };
    let mut build = Command::new(compiler);
    build.args([standard, "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-I."]);
    build.args(STRICT).arg("-I").arg(root("core/c/include")).args(sources).arg(&*SANITIZED);
    succeed(build.args(["-o", "program"]).current_dir(project.path("")));
    let mut program = Command::new(project.path("program"));
    program.current_dir(project.path(""));
    program
}
