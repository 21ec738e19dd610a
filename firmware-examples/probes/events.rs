//! Counts the instructions that a trigger adds to a frame, and those of a detector for a window.

#![no_std]
#![no_main]

#[path = "../src/bin/bench/counter.rs"]
mod counter;

use core::hint::black_box;

use counter::Counter;
use defmt::{println, unwrap};
use feedline_core::event::Events;
use feedline_core::feed::{Feed, Recipe};
use feedline_core::queue::ring::Ring;
use feedline_firmware::watch::{self, Frame};
use feedline_firmware::{exit, recorded};

const FRAMES: usize = 1000;

/// The watch's windows, of 100 rows every 50.
const PLAIN: Recipe<'static, Frame, i8> = watch::RECIPE;

/// The same, started where the squares of the three accelerations add up to `least`. Then the mean of
/// 7 scores for each of four classes.
#[rustfmt::skip]
const fn events(least: i32) -> [i32; 25] {
    [25, 14, 50, 50, 50, 1, least, 0, -1, -1, 1, 1, 1, 0, 0, 0, 7, 50, 1 << 23, 4, 0, 1, 2, 3, 0]
}

/// At 1.2 g a window is nearly always open. At 11 g none is, so every row's level is needed.
const WITH_EVENTS: Recipe<'static, Frame, i8, 1> =
    PLAIN.with_events(Events::constant(&events(24_159_192)));
const AT_REST: Recipe<'static, Frame, i8, 1> =
    PLAIN.with_events(Events::constant(&events(i32::MAX)));

/// The instructions for a frame that comes with `block - 1` others, and how many windows there were.
#[inline(always)]
fn play<const EVENTS: usize>(
    counter: &Counter,
    recipe: &'static Recipe<'static, Frame, i8, EVENTS>,
    block: usize,
) -> (u32, u32) {
    let (mut ring, mut storage) = (Ring::new([Frame::ZERO; 50]), [0; WITH_EVENTS.storage_len()]);
    let ((mut tx, mut rx), mut feed) = (ring.split(), unwrap!(Feed::new(recipe, &mut storage)));
    let (windows, instructions) = counter.count(|| {
        let mut windows = 0;
        for first in (0..FRAMES).step_by(block) {
            (first..first + block).filter_map(recorded::frame).for_each(|frame| _ = tx.push(frame));
            while feed.advance(&mut rx) {
                black_box(feed.window().samples());
                windows += 1;
            }
        }
        windows
    });
    (instructions / FRAMES as u32, windows)
}

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut STORAGE: [i8; WITH_EVENTS.storage_len()] = [0; _];
    let counter = Counter::new(unwrap!(cortex_m::Peripherals::take()).SYST);
    for block in black_box([1, 50]) {
        let (plain, _) = play(&counter, &PLAIN, block);
        for recipe in black_box([&WITH_EVENTS, &AT_REST]) {
            let (triggered, windows) = play(&counter, recipe, block);
            println!("block={} trigger={} windows={}", block, triggered - plain, windows);
        }
    }

    let (mut feed, mut most) = (unwrap!(Feed::new(&WITH_EVENTS, STORAGE)), 0);
    for round in 0..20 {
        while !feed.push(Frame { ax: 9000, ..Frame::ZERO }) {}
        let scores = black_box([-128, -100, round, 6 * round]);
        most = most.max(counter.count(|| unwrap!(feed.detect::<i8>(&scores))).1);
    }
    println!("detector={}", most);
    exit()
}
