//! A plan's file: whatever the loader accepts must make a feed that runs.
//!
//! The input is a byte that chooses the firmware, a plan without its checksum, and counts.

#![no_main]

use std::fmt::Write;
use std::fs;
use std::sync::LazyLock;

use feedline::FindingKind;
use feedline::align::Alignment;
use feedline::buffer::Heap;
use feedline::build::Build;
use feedline::device::{Export, Model};
use feedline::feed::{Channel, Feed, StepBuffer};
use feedline::recipe::Lock;
use feedline::update::{Firmware, Plan};
use feedline::window::{Quantizer, Scale};
use feedline::wire::{Checksum, Portable};
use feedline_core::internal::Digest;
use feedline_core::internal::align::Aligner;
use feedline_fuzz::{accepted, join, split};

feedline_fuzz::target!();

/// The storage of every firmware, in samples or words.
const ROOM: usize = 2000;

/// Beyond this many frames for a row, the self-test is only slow.
const MOST_FRAMES_TESTED: usize = 2000;

const INPUT: &str = "files = ['a.csv'], channels = ['x', 'y'], rate_hz = 50, label = 'kind', time = 't', time_unit = 'ms'";
const JOIN: &str = "rate_hz = 25, join = [{ channels = { y = 'y' } }]";
const RECIPES: [&str; 5] = [
    "window = { size = 4, hop = 2 }",
    "window = { size = 4, hop = 9 }\nsignal = [{ step = 'lowpass', cutoff_hz = 5 }, { step = 'decimate', by = 2 }]",
    "window = { size = 4 }\ntrigger = { channels = ['x'], above = 3, before = 1, hold = 2 }",
    "window = { size = 2, hop = 1 }\nsignal = [{ step = 'log_mel', size = 16, hop = 8, bands = 2, low_hz = 1, high_hz = 24 }]
     detect = { classes = [1], average = 3, threshold = 0.5, hold_s = 0.1 }",
    "window = { size = 4, hop = 2 } # joined",
];

/// Each firmware's lock, and its own plan.
static BUILT: LazyLock<Vec<(Lock, Vec<u8>)>> = LazyLock::new(|| {
    let mut log = String::from("t,x,y,kind\n");
    (0..400).for_each(|row| {
        writeln!(log, "{},{},{},{}", 20 * row, row % 7, row % 5, row / 200).unwrap()
    });
    fs::write("a.csv", log).unwrap();
    let build = |keys: &&str| {
        let input =
            if keys.ends_with("joined") { &INPUT.replace("rate_hz = 50", JOIN) } else { INPUT };
        let recipe = format!("input = {{ {input} }}\ndevice.counts_per_unit = [100, 100]\n{keys}");
        let all = || FindingKind::ALL.iter().copied();
        let lock = Build::from_toml(&recipe).unwrap().allowing(all()).write("built").unwrap().lock;
        let model = Model::new(lock.window_shape(), Some(Quantizer::new(0.05, 0)));
        let plan = Export::new(&lock, &model).unwrap().plan();
        (lock, plan)
    };
    RECIPES.iter().map(build).collect()
});

fn seeds() -> Vec<Vec<u8>> {
    let counts: Vec<_> = (0..400u32).map(|at| (at * at / 7) as u8).collect();
    let seed = |(number, (_, plan)): (u8, &(Lock, Vec<u8>))| {
        join(&[&[number], &plan[..plan.len() - 4], &counts])
    };
    (0..).zip(&*BUILT).map(seed).collect()
}

/// The words of `bytes`, with the right length and checksums, for the steps too.
fn mended(bytes: &[u8]) -> Vec<i32> {
    let mut words: Vec<_> =
        bytes.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect();
    let len = words.len() as i32 + 1;
    words.iter_mut().skip(1).take(1).for_each(|word| *word = len);
    if let Some(start) = words.iter().position(|word| word.to_le_bytes() == *b"FLp\x01")
        && let Some(&len) = words.get(start + 1)
        && let Some([steps @ .., checksum]) = words[start..].get_mut(..len as usize)
    {
        *checksum = Digest::of(steps).0 as i32;
    }
    words.push(Portable.append(0, bytemuck::cast_slice(&words)) as i32);
    words
}

fn run<W: StepBuffer>(
    mut feed: Feed<'_, [i16; 2], [i8; ROOM], W, 1>,
    plan: &Plan<'_>,
    counts: &[i16],
) {
    if feed.recipe().steps().is_none_or(|it| it.span().max(it.hop()) <= MOST_FRAMES_TESTED) {
        accepted(plan.self_test(&mut feed));
    }
    for &frame in counts.as_chunks().0 {
        if frame == [0; 2] {
            feed.gap(1);
        } else if feed.push(frame) {
            assert_eq!(feed.window().samples().len(), feed.recipe().window_len());
            let found = accepted(feed.detect(&frame.map(|count| count as i8))).flatten();
            assert!(found.is_none_or(|class| class < 2));
        }
    }
}

/// Each four counts are a frame: its sensor, the step of its time, and its reading.
fn align(alignment: &Alignment<'_>, counts: &[i16]) {
    let (mut aligner, mut time) = (Aligner::new(alignment, Heap::new()).unwrap(), 0i32);
    for &[sensor, step, shift, reading] in counts.as_chunks().0 {
        time = time.wrapping_add(i32::from(step) << (shift & 15));
        aligner.push(sensor as usize % 2, &[time, reading.into()]);
        while let Ok(instant) = aligner.advance() {
            assert_eq!(aligner.read::<i16>(instant).len(), 2);
        }
    }
}

fn check(data: &[u8]) -> Option<()> {
    let [&[number], bytes, counts, ..] = split(data)[..] else { return None };
    let ((lock, own), words) = (BUILT.get(usize::from(number))?, mended(bytes));
    let counts: Vec<_> =
        counts.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect();
    let own: Vec<_> = own.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word)).collect();
    let alignment = own.iter().position(|word| word.to_le_bytes() == *b"FLa\x01");
    let alignment =
        alignment.and_then(|start| Alignment::new(&own[start..][..own[start - 1] as usize]));
    let kernels = Vec::from_iter(lock.signal().iter().flat_map(|design| design.steps().kernels()));
    let firmware = Firmware {
        digests: [2, 3, 4].map(|at| own[at] as u32),
        inputs: &lock.signal().map(|design| design.channels()).unwrap_or_default(),
        columns: &lock.channels(None),
        size: lock.windowing().size(),
        rate_hz: 50.0,
        kernels: &Vec::from_iter(&kernels),
        events: lock.events(),
        alignment: alignment.map(|alignment| (alignment, ROOM)),
        item_lens: [2, 1],
        storage_lens: [ROOM; 2],
    };
    let plan = accepted(Plan::new(bytemuck::cast_slice(&words), &firmware))?;
    let mut channels = [Channel::new("", Scale::IDENTITY); 8];
    let recipe = plan.recipe(&mut channels).unwrap();
    match recipe.steps() {
        Some(_) => run(Feed::with_steps(&recipe, [0; ROOM], [0; ROOM]).unwrap(), &plan, &counts),
        None => run(Feed::new(&recipe, [0; ROOM]).unwrap(), &plan, &counts),
    }
    plan.alignment().inspect(|alignment| align(alignment, &counts));
    Some(())
}
