//! The flash, static RAM and stack of whole firmwares, in bytes.

use std::path::Path;

use feedline_tests::firmware::{self, Image, M0, M4};
use feedline_tests::{root, sound, watch};

const BOTH: &[&str] = &[M0, M4];
const IN_RUST: [(&str, &[&str]); 14] = [
    ("minimal", BOTH),
    ("watch", BOTH),
    ("speakers", BOTH),
    ("vibration", BOTH),
    ("overrun", BOTH),
    ("embassy", BOTH),
    ("heap", BOTH),
    ("stateful", BOTH),
    ("streams", BOTH),
    ("batches", BOTH),
    ("elements", BOTH),
    ("resume", &[M0]),
    ("capture", &[M4]),
    ("compass", &[M4]),
];
const IN_C: [(&str, &[&str]); 4] =
    [("watch", BOTH), ("capture", BOTH), ("speakers", BOTH), ("classify", &[M4])];

/// Runs `elf` over `speech`. A recording that it has in flash is not its to pay for.
fn cells(elf: &Path, target: &str, speech: &[i16]) -> String {
    let log = sound::play(firmware::qemu_of(elf, target), speech);
    let (_, stack) = log.rsplit_once("stack=").expect("the stack's depth");
    let (bytes, frames) = (std::fs::read(elf).unwrap(), watch::held_out());
    let recordings = [frames.as_flattened(), speech].map(bytemuck::cast_slice::<_, u8>);
    let is_in_flash = |recording: &&[u8]| bytes.windows(recording.len()).any(|at| at == *recording);
    let recorded: usize = recordings.into_iter().filter(is_in_flash).map(<[u8]>::len).sum();
    let Image { flash, ram, .. } = Image::of(elf);
    format!("{} | {ram} | {}", flash - recorded as u64, stack.trim())
}

fn main() {
    let speech = sound::recording("goforward.raw");
    let row = |title: String, targets: &[&str], build: &dyn Fn(&str) -> std::path::PathBuf| {
        let [m0, m4] = [M0, M4].map(|target| match targets.contains(&target) {
            true => cells(&build(target), target, &speech),
            false => "| |".into(),
        });
        println!("| {title} | {m0} | {m4} |");
    };
    println!("| Example | M0 flash | RAM | stack | M4F flash | RAM | stack |");
    for (name, targets) in IN_RUST {
        row(format!("`{name}`"), targets, &|target| {
            firmware::build_with(name, target, "report-stack")
        });
    }
    for (name, targets) in IN_C {
        row(format!("`{name}`, in C"), targets, &|target| {
            let options =
                [firmware::cmake_options(target), vec!["-DREPORT_STACK=ON".into()]].concat();
            let (source, folder) = (root("firmware-examples/c"), format!("stack-{target}"));
            firmware::cmake(&source, &folder, &options, name, &[]).join(name)
        });
    }
    for target in [M0, M4] {
        let [bare, pipeline] =
            ["probe-bare", "probe-pipeline"].map(|name| Image::of(&firmware::build(name, target)));
        let (flash, ram) =
            (pipeline.flash - bare.flash, pipeline.size_of("STATE").expect("the state"));
        println!(
            "ring, scaling and window on {target}: {flash} of flash, {ram} of RAM beyond their buffers"
        );
    }
}
