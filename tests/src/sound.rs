//! Sounds to try signal steps on, and a short way to run steps.

use std::process::Command;

use feedline::buffer::Heap;
use feedline::signal::{Chain, Design, Series, Steps};
use rand::RngExt;

/// The samples a second of [`speech`].
pub const RATE_HZ: f64 = 16_000.0;

/// The keys of the log-mel that is measured beside its peers.
pub const LOG_MEL: &str =
    "step = 'log_mel', size = 480, hop = 320, fft = 512, bands = 40, low_hz = 125, high_hz = 7500";

/// The keys of the front end that microWakeWord's models take.
pub const MICROFRONTEND: &str = "step = 'microfrontend', size = 480, hop = 160, bands = 40";

/// Every kind of step, for three channels, both as the first step and after another.
pub const CHAINS: [&str; 16] = [
    "step = 'lowpass', cutoff_hz = 1000, order = 5",
    "step = 'highpass', cutoff_hz = 50, order = 4",
    "step = 'bandpass', low_hz = 300, high_hz = 3400, order = 3",
    "step = 'notch', low_hz = 45, high_hz = 55",
    "step = 'preemphasis'",
    "step = 'decimate', by = 3, taps = 48",
    "step = 'highpass', cutoff_hz = 20; step = 'decimate', by = 2; step = 'decimate', by = 5",
    "step = 'magnitude', keep_axes = true; step = 'lowpass', cutoff_hz = 3000",
    "step = 'log_mel', size = 100, hop = 37, bands = 10",
    "step = 'log_mel', size = 50, hop = 70, bands = 6, preset = 'librosa'; step = 'mfcc', count = 4",
    "step = 'preemphasis'; step = 'log_mel', size = 256, hop = 256, bands = 20, spectrum = 'magnitude'",
    "step = 'decimate', by = 4; step = 'bands', size = 32, hop = 8, edges_hz = [0, 500, 2000], statistics = ['rms']",
    "step = 'statistics', size = 33, hop = 20, statistics = ['mean', 'rms', 'deviation', 'least', 'greatest', 'zero_crossings']",
    "step = 'magnitude'; step = 'statistics', size = 10, hop = 300, statistics = ['deviation', 'greatest']",
    "step = 'microfrontend', size = 100, hop = 37, bands = 7",
    "step = 'preemphasis'; step = 'microfrontend', size = 64, hop = 90, bands = 4",
];

/// What is counted under QEMU, for one channel.
pub const COUNTED: [&str; 6] = [
    LOG_MEL,
    "step = 'lowpass', cutoff_hz = 1000, order = 4",
    "step = 'decimate', by = 3, taps = 48",
    "step = 'log_mel', size = 480, hop = 320, bands = 40, high_hz = 7500; step = 'mfcc', count = 13",
    "step = 'lowpass', cutoff_hz = 1000, order = 8",
    MICROFRONTEND,
];

/// Where Debian's `pocketsphinx-testdata` keeps its recordings.
pub const RECORDINGS: &str = "/usr/share/pocketsphinx/test/data";

/// The samples of one of the [`RECORDINGS`].
pub fn recording(name: &str) -> Vec<i16> {
    let bytes = std::fs::read(format!("{RECORDINGS}/{name}"));
    let bytes = bytes.expect("pocketsphinx-testdata is installed: run tests/setup");
    let header_len = if name.ends_with(".wav") { 44 } else { 0 };
    bytes[header_len..].as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect()
}

/// 9.3 s of three speakers, each scaled so that the loudest sample is `peak` times full scale.
pub fn speech(peak: f64) -> Vec<i16> {
    let names = [
        "librivox/sense_and_sensibility_01_austen_64kb-0880.wav",
        "cards/005.wav",
        "goforward.raw",
    ];
    let scaled = names.map(recording).map(|samples| {
        let loudest = samples.iter().map(|sample| sample.unsigned_abs()).max().expect("samples");
        let factor = peak * 32767.0 / f64::from(loudest);
        samples.into_iter().map(move |sample| (f64::from(sample) * factor).round() as i16)
    });
    scaled.into_iter().flatten().collect()
}

/// White noise at full scale.
pub fn noise(seed: u64, len: usize) -> Vec<i16> {
    let mut random = crate::seeded(seed);
    (0..len).map(|_| random.random()).collect()
}

/// A square wave at full scale, which stays at each extreme for `half_period` samples.
pub fn square(half_period: usize, len: usize) -> Vec<i16> {
    (0..len).map(|at| [i16::MAX, i16::MIN][at / half_period % 2]).collect()
}

/// A recipe's `signal` key, from the keys of each step, with semicolons between steps.
pub fn signal_key(steps: &str) -> String {
    format!("signal = [{{ {} }}]", steps.replace(';', " }, { "))
}

/// The design of `steps`, as for [`signal_key`], for `channels` of audio.
pub fn design(steps: &str, channels: usize) -> feedline::Result<Design> {
    let inputs: Vec<_> = (0..channels).map(|n| Series::new(format!("c{n}"), 32768.0)).collect();
    Design::parse(&signal_key(steps), RATE_HZ, &inputs)
}

/// A plan as `core/src/plan/layout.md` describes it, of steps that are each a kind and its fields.
pub fn plan(channels: i32, steps: &[(i32, &[i32])]) -> Vec<i32> {
    let records =
        steps.iter().flat_map(|&(kind, fields)| [&[kind, fields.len() as i32], fields].concat());
    let records: Vec<_> = records.collect();
    let header =
        [i32::from_le_bytes(*b"FLp\x01"), records.len() as i32 + 5, channels, checksum(&records)];
    sealed([&header[..], &records, &[0]].concat())
}

/// `plan`, with its last word made the checksum of the others.
pub fn sealed(mut plan: Vec<i32>) -> Vec<i32> {
    plan.pop();
    plan.push(checksum(&plan));
    plan
}

fn checksum(words: &[i32]) -> i32 {
    let add = |sum: u32, word: &i32| (sum ^ *word as u32).wrapping_mul(0x0100_0193).rotate_left(13);
    words.iter().fold(0x811c_9dc5, add) as i32
}

/// All the rows that `counts` make, by the portable code.
pub fn rows(design: &Design, mut counts: &[i16]) -> Vec<i16> {
    let steps = Steps::new(design.inputs().len(), design.list()).expect("designed steps run");
    let mut chain = Chain::new(&steps, Heap::new()).expect("room on the heap");
    let mut rows = Vec::new();
    while chain.advance(&mut counts) {
        rows.extend(chain.current());
    }
    rows
}

/// Runs `firmware` under QEMU with `counts` in its flash, where `loaded_counts` finds them.
pub fn play(mut firmware: Command, counts: &[i16]) -> String {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    let bytes = [&(counts.len() as u32).to_le_bytes(), bytemuck::cast_slice(counts)].concat();
    std::fs::write(&file, bytes).expect("a writable file");
    let is_riscv = firmware.get_args().any(|word| word.to_string_lossy().starts_with("riscv32"));
    let address = if is_riscv { "0x80200000" } else { "0x20000" };
    let loader = format!("loader,file={},addr={address},force-raw=on", file.path().display());
    crate::succeed(firmware.args(["-device", &loader]))
}

/// For each of [`COUNTED`] and then [`CHAINS`]: the rows' checksum, and the instructions that it took.
pub fn on_the_chip(target: &str, counts: &[i16]) -> Vec<(u32, u32)> {
    let log = play(crate::firmware::qemu("probe-steps", target), counts);
    let number = |text: &str| text.parse().expect("a number");
    let pairs = log.lines().map(|line| line.split_once(' ').expect("two numbers"));
    pairs.map(|(crc, instructions)| (number(crc), number(instructions))).collect()
}

/// A WAV file of 16-bit samples at [`RATE_HZ`].
pub fn wav(samples: &[i16]) -> Vec<u8> {
    let (len, rate) = (size_of_val(samples) as u32, RATE_HZ as u32);
    let format: [u32; 5] = [16, 0x0001_0001, rate, 2 * rate, 0x0010_0002];
    let (riff_len, format) = ((36 + len).to_le_bytes(), bytemuck::cast_slice(&format));
    [
        b"RIFF",
        &riff_len[..],
        b"WAVEfmt ",
        format,
        b"data",
        &len.to_le_bytes(),
        bytemuck::cast_slice(samples),
    ]
    .concat()
}
