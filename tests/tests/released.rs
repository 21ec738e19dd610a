//! The last release's examples and the snippets of its manual build and run with today's crates,
//! after the steps in `CHANGELOG.md`.
//!
//! `c/manual.rs` runs its C snippets, and `manual/data_sets.rs` builds its recipes.

use std::process::Command;
use std::{env, fs};

use feedline_tests::firmware::{self, M0, M4};
use feedline_tests::project::assert_says;
use feedline_tests::{cli, python_package, release, root, sound, succeed};

/// The changelog's steps, for the examples. `$LOCKS` has the locks that the release built for them.
/// Their models name no lock.
const UPGRADE: &str = r#"
    cd firmware-examples
    sed -i 's/\bSlot\b/SequenceSlot/g' src/bin/stateful/main.rs
    feedline() { command feedline "$@" --allow unnamed-model; }
    for name in watch compass keywords vibration; do
        feedline export "$LOCKS/$name.lock" --model $name/model.tflite --rust src/$name.rs
    done
    for name in watch keywords; do
        feedline export "$LOCKS/$name.lock" --model $name/model.tflite --c c/exported --name $name
    done
    feedline export "$LOCKS/watch.lock" --model c/classify/model.tflite --c c/exported --name exercise
"#;

/// A crate of the release's examples for the desktop, and of the tests that hold its Rust snippets.
const PROGRAMS: &str = r#"
    package = { name = "released", edition = "2024" }
    workspace = {}
    bin = [
        { name = "released_training_loop", path = "../examples/training_loop.rs" },
        { name = "released_char_model", path = "../examples/char_model/main.rs" },
    ]
    test = [
        { name = "mock_sensor", path = "../examples/mock_sensor.rs" },
        { name = "snippets", path = "snippets.rs" },
    ]

    [dependencies]
    embedded-hal = "1"
    embedded-hal-mock = { version = "0.11", default-features = false, features = ["eh1"] }
    feedline = { path = "../std-adapters" }
    feedline-core = { path = "../core" }
"#;

const SNIPPETS: &str = r#"
    #[path = "../tests/tests/manual/pages.rs"]
    mod pages;
    #[path = "../tests/tests/manual/readme.rs"]
    mod readme;

    type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

    fn in_built_project(snippet: impl FnOnce() -> Result) -> Result {
        snippet()
    }
"#;

/// A command that runs `script` in the release's checkout, with today's command and package.
fn shell(script: &str) -> Command {
    let command = std::path::PathBuf::from(cli().get_program());
    let tools = [command.parent().unwrap().to_owned(), root("target/tools/venv/bin")];
    let path = env::var("PATH").unwrap();
    let path = env::join_paths(tools.into_iter().chain(env::split_paths(&path))).unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", script]).current_dir(release::checkout());
    bash.env("PATH", path).env("LOCKS", root("tests/frozen/examples")).env("TODAY", root(""));
    bash.env("PYTHONPATH", root("std-adapters/python"));
    bash
}

/// One test, since each part changes the checkout for the next.
#[test]
#[ignore = "needs git and the tools of every language: run tests/run"]
fn the_last_releases_programs_work_after_the_changelogs_steps() {
    stale_modules_say_to_export_again();
    succeed(&mut shell(UPGRADE));
    firmware_runs();
    desktop_programs_run();
    python_package();
    python_snippets_run();
    the_tutorial_runs();
}

fn stale_modules_say_to_export_again() {
    let check = shell("cd firmware-examples; cargo check --release --lib").output().unwrap();
    assert!(!check.status.success());
    assert_says(
        String::from_utf8_lossy(&check.stderr),
        &["error[E0277]: this module is from", "export again"],
    );
}

fn firmware_runs() {
    // `compass` needs a sensor to be played to it, and so is only built.
    let rust = format!(
        "cd firmware-examples
         cargo build --release --bin compass
         for name in minimal watch vibration overrun floats embassy heap stateful elements bench; do
             cargo run --release --bin $name
         done
         cargo run --release --bin capture -- -serial null
         cargo run --release --bin resume --target {M0}"
    );
    assert_says(succeed(&mut shell(&rust)), &["delivered=3500 lost=0"]);

    let c = format!(
        "cd firmware-examples/c
         cmake -S . -B out --toolchain board/cortex-m4f.cmake -DFEEDLINE_CARGO_DIR=\"$TODAY/core/c/target\"
         cmake --build out --target watch capture keywords
         for name in watch capture keywords; do ../qemu {M4} out/$name -serial null; done"
    );
    let in_c = succeed(&mut shell(&c));
    assert_says(&in_c, &["delivered=3500 lost=0", "windows=69 lost=0 dropped=0"]);

    let mut keywords = shell(r#"cd firmware-examples; cargo run --release --bin keywords -- "$@""#);
    keywords.arg("keywords");
    let windows = firmware::windows(&sound::play(keywords, &sound::recording("goforward.raw")));
    let last: String = windows.last().unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
    assert_says(in_c, &[&last]);
}

fn desktop_programs_run() {
    let folder = release::checkout().join("programs");
    _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("Cargo.toml"), PROGRAMS).unwrap();
    fs::write(folder.join("snippets.rs"), SNIPPETS).unwrap();
    let script = r#"
        cd programs
        # These share the workspace's compiled dependencies, which have no debug information.
        export CARGO_TARGET_DIR=$PWD/../target CARGO_BUILD_BUILD_DIR=$TODAY/target
        export CARGO_PROFILE_DEV_DEBUG=false
        cp "$TODAY/Cargo.lock" .
        feedline build ../firmware-examples/watch/watch.toml -o out
        cargo test --test mock_sensor --test snippets
        cargo run --bin released_training_loop -- out
        cargo run --bin released_char_model"#;
    assert_says(succeed(&mut shell(script)), &["ok. 1 passed", "ok. 14 passed", "it recites"]);

    // The one Rust snippet that those tests leave to another.
    let bare = |code: &str| code.split_whitespace().collect::<String>();
    let snippet = &release::blocks("docs/firmware.md", "rust")[0];
    assert!(bare(include_str!("device/sources.rs")).contains(&bare(snippet)));
}

fn python_snippets_run() {
    let script = r#"
        sed -i '1i allow = ["unnamed-model"]' firmware-examples/watch/watch.toml
        python -m pytest -q tests/python/test_manual.py
        sed -i 1d firmware-examples/watch/watch.toml
        target/tools/torch/bin/python -m pytest -q tests/python/with_torch/test_adapter.py -k manuals"#;
    assert_eq!(succeed(&mut shell(script)).matches("1 passed").count(), 2);
}

fn the_tutorial_runs() {
    // Its first block installs the tools.
    let script = release::blocks("docs/tutorial.md", "sh")[1..].concat();
    assert_says(succeed(&mut shell(&script)), &["the device computes the desktop's bytes"]);
}
