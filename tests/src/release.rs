//! The last release's manual and examples, beside today's crates.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::{root, succeed};

/// The commit of the last release. Move it forward at each release, with the steps in `released.rs`.
const COMMIT: &str = "d29a343";

/// A folder with that commit's files, but with links to today's crates in place of its own.
///
/// The crates' examples are in `examples`. What was built there earlier is kept. Each suite of tests
/// has a folder of its own, since suites run side by side.
pub fn checkout() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let script = r#"
            git cat-file -e "$1" || { echo 'This needs the history: git fetch --unshallow' >&2; exit 1; }
            mkdir -p "$0/target" "$0/examples" "$0/firmware-examples"
            find "$0/firmware-examples" -mindepth 1 -maxdepth 1 ! -name target -exec rm -r {} +
            git archive "$1" README.md docs firmware-examples tests | tar -xmC "$0"
            git archive "$1" core/examples std-adapters/examples | tar -xmC "$0" --strip-components=1
            ln -sfn "$PWD"/{Cargo.toml,core,alloc-adapters,std-adapters} "$0"
            ln -sfn "$PWD/target/tools" "$0/target""#;
        let program = std::env::current_exe().expect("a test knows its own path");
        let name = program.file_name().expect("a file").to_string_lossy();
        let suite = name.split('-').next().expect("a name before the hash");
        let (folder, mut bash) = (root("target/released").join(suite), Command::new("bash"));
        bash.args(["-eo", "pipefail", "-c", script]).arg(&folder).arg(COMMIT);
        succeed(bash.current_dir(root("")));
        folder
    });
    &FOLDER
}

/// The code blocks of the release's `page` that are marked as `language`.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    crate::blocks(checkout().join(page).to_str().expect("a path in UTF-8"), language)
}
