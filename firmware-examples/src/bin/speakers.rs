//! Sound arrives in blocks, as DMA delivers it, and the main loop makes log-mel.
//!
//! It plays the samples that QEMU was given: see `board::loaded_counts`.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use core::cell::RefCell;

use cortex_m_rt::{entry, exception};
use critical_section::Mutex;
use defmt::{println, unwrap};
use feedline_core::feed::Feed;
use feedline_core::queue::ring::{Producer, Ring};
use feedline_firmware::speakers::{self, Frame};
use feedline_firmware::{board, exit};

/// 10 ms of sound.
const BLOCK: usize = 160;

/// The interrupt's half of the ring.
static TX: Mutex<RefCell<Option<Producer<'static, Frame>>>> = Mutex::new(RefCell::new(None));

/// On real hardware, this is the interrupt that says that half of the DMA's buffer is full.
#[exception]
fn SysTick() {
    static mut NEXT: usize = 0;
    let block = board::loaded_counts().as_chunks::<BLOCK>().0.get(*NEXT);
    *NEXT += 1;
    critical_section::with(|cs| match (block, &mut *TX.borrow_ref_mut(cs)) {
        // What does not fit is counted as lost, and the steps start afresh after it.
        (Some(block), Some(tx)) => _ = tx.push_slice(&block.map(|audio| Frame { audio })),
        (_, tx) => *tx = None,
    });
}

#[entry]
fn main() -> ! {
    static mut RING: Ring<[Frame; speakers::RING_LEN]> = Ring::new([Frame::ZERO; _]);
    static mut STORAGE: speakers::Storage = [0; _];
    static mut STEP_STORAGE: speakers::StepStorage = [0; _];

    let mut feed = unwrap!(Feed::with_steps(&speakers::RECIPE, STORAGE, STEP_STORAGE));
    unwrap!(speakers::self_test(&mut feed));

    let (tx, mut rx) = RING.split();
    critical_section::with(|cs| TX.replace(cs, Some(tx)));
    board::start_ticks(unwrap!(cortex_m::Peripherals::take()).SYST, 100);

    while !rx.is_finished() {
        cortex_m::asm::wfi();
        while feed.advance(&mut rx) {
            // Real firmware runs its model here.
            println!("window {=[u8]}", bytemuck::cast_slice(feed.window().samples()));
        }
    }
    println!("delivered={} lost={}", rx.delivered(), rx.lost());
    exit()
}
