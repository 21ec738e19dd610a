//! The least firmware: a timer interrupt fills the ring, and the main loop prints int8 windows.
//!
//! The recipe is written by hand, so that all is in one file. `watch.rs` uses an exported one.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use core::cell::RefCell;

use cortex_m_rt::{entry, exception};
use critical_section::Mutex;
use defmt::{println, unwrap};
use feedline_core::feed::{Channel, Feed, Recipe};
use feedline_core::queue::ring::{Producer, Ring};
use feedline_core::window::{Quantizer, Scale, Windowing};
use feedline_firmware::{board, exit};

/// The sensor's counts, in the order of the recipe's channels.
type Frame = [i16; 2];

const RECIPE: Recipe<Frame, i8> = Recipe::new(
    &[Channel::new("x", scale(0.0, 0.5)), Channel::new("z", scale(1.0, 0.25))],
    Windowing::new(4, 2),
);

/// For a sensor with 1,024 counts to a g, and a model whose input has steps of 0.125 from -3.
const fn scale(mean: f32, deviation: f32) -> Scale {
    let model_input = Quantizer::new(0.125, -3);
    Scale::new(mean, deviation).with_counts_per_unit(1024.0).with_quantizer(model_input)
}

/// The interrupt's half of the ring.
static TX: Mutex<RefCell<Option<Producer<'static, Frame>>>> = Mutex::new(RefCell::new(None));

#[exception]
fn SysTick() {
    static mut TICK: i16 = 0;
    // Real firmware reads its sensor here.
    let frame = [64 * *TICK, 1024 - 32 * *TICK];
    *TICK += 1;
    critical_section::with(|cs| {
        if let Some(tx) = &mut *TX.borrow_ref_mut(cs) {
            tx.push(frame);
        }
    });
}

#[entry]
fn main() -> ! {
    // `entry` turns these into `&'static mut`. The ring holds what comes while the model runs.
    static mut RING: Ring<[Frame; 8]> = Ring::new([[0; _]; _]);
    static mut STORAGE: [i8; RECIPE.storage_len()] = [0; _];

    let mut feed = unwrap!(Feed::new(&RECIPE, STORAGE));
    let (tx, mut rx) = RING.split();
    critical_section::with(|cs| TX.replace(cs, Some(tx)));
    board::start_ticks(unwrap!(cortex_m::Peripherals::take()).SYST, 50);

    for _ in 0..3 {
        while !feed.advance(&mut rx) {
            cortex_m::asm::wfi();
        }
        // Real firmware runs its model here.
        println!("{} lost={}", feed.window().samples(), feed.window().lost());
    }
    exit()
}
