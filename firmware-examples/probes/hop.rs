//! Counts instructions for each hop of `speakers`, as `c/speakers_bench.c` does from C.

#![no_std]
#![no_main]

#[path = "../src/bin/bench/counter.rs"]
mod counter;

use defmt::{println, unwrap};
use feedline_core::feed::Feed;
use feedline_core::queue::ring::Ring;
use feedline_firmware::speakers::{self, Frame};
use feedline_firmware::{board, exit};

const BLOCK: usize = 160;
const HOPS: usize = 50;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RING: Ring<[Frame; speakers::RING_LEN]> = Ring::new([Frame::ZERO; _]);
    static mut STORAGE: speakers::Storage = [0; _];
    static mut STEP_STORAGE: speakers::StepStorage = [0; _];

    let counter = counter::Counter::new(unwrap!(cortex_m::Peripherals::take()).SYST);
    let mut feed = unwrap!(Feed::with_steps(&speakers::RECIPE, STORAGE, STEP_STORAGE));
    let (mut tx, mut rx) = RING.split();
    let mut blocks = board::loaded_counts().as_chunks::<BLOCK>().0.iter();
    let mut hops = || {
        for block in blocks.by_ref().take(2 * HOPS) {
            tx.push_slice(&block.map(|audio| Frame { audio }));
            while feed.advance(&mut rx) {}
        }
    };
    hops();
    println!("hop={}", counter.count(hops).1 / HOPS as u32);
    exit()
}
