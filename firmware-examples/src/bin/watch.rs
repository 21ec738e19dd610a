//! The main job: a timer interrupt fills the ring, and the main loop makes a model's input.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use core::cell::RefCell;

use cortex_m_rt::{entry, exception};
use critical_section::Mutex;
use defmt::{println, unwrap};
use feedline_core::feed::Feed;
use feedline_core::queue::ring::{Producer, Ring};
use feedline_firmware::watch::{self, Frame};
use feedline_firmware::{board, exit, recorded};

/// The interrupt's half of the ring.
static TX: Mutex<RefCell<Option<Producer<'static, Frame>>>> = Mutex::new(RefCell::new(None));

#[exception]
fn SysTick() {
    static mut NEXT: usize = 0;
    // Real firmware reads its sensor here.
    let frame = recorded::frame(*NEXT);
    *NEXT += 1;
    critical_section::with(|cs| match (frame, &mut *TX.borrow_ref_mut(cs)) {
        (Some(frame), Some(tx)) => _ = tx.push(frame),
        // Dropping the producer tells the main loop that the recordings are over.
        (_, tx) => *tx = None,
    });
}

#[entry]
fn main() -> ! {
    static mut RING: Ring<[Frame; watch::RING_LEN]> = Ring::new([Frame::ZERO; watch::RING_LEN]);
    static mut STORAGE: watch::Storage = [0; watch::STORAGE_LEN];

    let mut feed = unwrap!(Feed::new(&watch::RECIPE, STORAGE));
    unwrap!(watch::self_test(&mut feed));
    // With an interpreter, also pass its input tensor's shape and scale to `watch::check_input`.

    let (tx, mut rx) = RING.split();
    critical_section::with(|cs| TX.replace(cs, Some(tx)));
    board::start_ticks(unwrap!(cortex_m::Peripherals::take()).SYST, 50);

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
