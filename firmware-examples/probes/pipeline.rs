//! Ring, scaling and window, and nothing else.

#![no_std]
#![no_main]

use core::hint::black_box;

use feedline_core::feed::{Channel, Feed, Recipe};
use feedline_core::queue::ring::{Consumer, Producer, Ring};
use feedline_core::window::{Scale, Windowing};

type Frame = [i16; 6];
type Slots = [Frame; 64];
type Storage = [i8; RECIPE.storage_len()];

const CHANNEL: Channel = Channel::new("ax", Scale::new(0.0, 64.0));
const RECIPE: Recipe<Frame, i8> = Recipe::new(&[CHANNEL; 6], Windowing::new(128, 32));

/// The RAM beyond the two buffers. The test reads the size of this symbol.
#[used]
static STATE: [u8; STATE_LEN] = [0; STATE_LEN];
const STATE_LEN: usize = size_of::<Ring<Slots>>() - size_of::<Slots>()
    + size_of::<Producer<Frame>>()
    + size_of::<Consumer<Frame>>()
    + size_of::<Feed<Frame, &mut Storage>>();

#[inline(never)]
fn interrupt(tx: &mut Producer<'_, Frame>, frame: &Frame) {
    tx.push(*frame);
}

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RING: Ring<Slots> = Ring::new([[0; 6]; 64]);
    static mut STORAGE: Storage = [0; RECIPE.storage_len()];
    let (mut tx, mut rx) = RING.split();
    // Hiding the recipe from the optimiser keeps every path, so this is the most it can cost.
    let Ok(mut feed) = Feed::new(black_box(&RECIPE), STORAGE) else { cortex_m::asm::udf() };
    loop {
        interrupt(black_box(&mut tx), black_box(&[0; 6]));
        while feed.advance(&mut rx) {
            black_box(feed.window());
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    cortex_m::asm::udf()
}
