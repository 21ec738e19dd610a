//! The same firmware on every core.

use feedline_tests::firmware::{self, M4, M33, c_example, qemu_of};
use feedline_tests::{sound, succeed, watch};

const RISC_V: [&str; 2] = ["riscv32imc-unknown-none-elf", "riscv32imac-unknown-none-elf"];

/// The other Arm cores, with their Rust targets.
const ARM: [(&str, &str); 3] = [("cortex-m7", M4), ("cortex-m33", M33), ("cortex-m55", M33)];

fn all_in_rust() -> impl Iterator<Item = (&'static str, &'static str)> {
    ARM.into_iter().chain(RISC_V.map(|target| (target, target)))
}

fn in_rust(name: &str, (core, target): (&str, &str), counts: &[i16]) -> String {
    sound::play(qemu_of(&firmware::build(name, target), core), counts)
}

fn in_c(name: &str, core: &str) -> String {
    succeed(&mut qemu_of(&c_example(name, core), core))
}

#[test]
#[ignore = "needs QEMU and more targets: run tests/run"]
fn rust_makes_the_same_windows_of_frames_from_an_interrupt() {
    let (expected, frames) = (firmware::run("watch", M4), watch::held_out());
    assert_eq!(firmware::windows(&expected).len(), 69);
    for core in all_in_rust() {
        assert!(in_rust("watch", core, frames.as_flattened()) == expected, "{core:?}");
    }
}

#[test]
#[ignore = "needs QEMU, more targets and speech: run tests/run"]
fn every_signal_step_makes_the_same_rows() {
    let speech = sound::speech(1.0)[9000..12_000].to_vec();
    let counts = [speech, sound::square(3, 1500), sound::noise(5, 1500)].concat();
    let checksums = |core| {
        let log = in_rust("probe-steps", core, &counts);
        Vec::from_iter(log.split_whitespace().step_by(2).map(str::to_owned))
    };
    let expected = checksums((M4, M4));
    assert!(expected.len() > sound::CHAINS.len() && !expected.contains(&"0".to_owned()));
    for core in all_in_rust() {
        assert_eq!(checksums(core), expected, "{core:?}");
    }
}

#[test]
#[ignore = "needs QEMU, more targets, their C compilers and speech: run tests/run"]
fn c_makes_the_same_windows_with_and_without_steps() {
    for name in ["watch", "speakers"] {
        let expected = in_c(name, M4);
        assert!(expected.matches("window ").count() > 10);
        for core in ["cortex-m7", "cortex-m33", "cortex-m55", "rv32imc", "rv32imac"] {
            assert!(in_c(name, core) == expected, "{name} on {core}");
        }
    }
}

// Instruction counts under QEMU are the same in every run, so these are not timings.
#[test]
#[ignore = "needs QEMU, more targets and speech: run tests/run"]
fn a_hop_takes_no_more_instructions_on_the_m33_and_m55_than_on_the_m4f() {
    let hop = |core| in_c("speakers-bench", core).trim()["hop=".len()..].parse::<u32>().unwrap();
    let [m4, m33, m55] = [M4, "cortex-m33", "cortex-m55"].map(hop);
    assert!(m33 <= m4 && m55 <= m4, "{m4}, {m33}, {m55}");
}
