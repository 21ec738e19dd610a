//! `watch` with a model that is too slow: frames are lost, and every one is accounted for.

#![no_std]
#![no_main]

use cortex_m_rt::{entry, exception};
use defmt::{println, unwrap};
use feedline_core::capture::window_crc;
use feedline_core::feed::Feed;
use feedline_core::queue::ring::Ring;
use feedline_firmware::recorded::Player;
use feedline_firmware::watch::{self, Frame};
use feedline_firmware::{board, exit};

/// How many frames come while the model runs; the ring holds fewer.
const MODEL_FRAMES: usize = 90;

static PLAYER: Player = Player::idle();

#[exception]
fn SysTick() {
    PLAYER.tick();
}

#[entry]
fn main() -> ! {
    static mut RING: Ring<[Frame; watch::RING_LEN]> = Ring::new([Frame::ZERO; watch::RING_LEN]);
    static mut STORAGE: watch::Storage = [0; _];

    let mut feed = unwrap!(Feed::new(&watch::RECIPE, STORAGE));
    let (tx, mut rx) = RING.split();
    PLAYER.start(tx);
    board::start_ticks(unwrap!(cortex_m::Peripherals::take()).SYST, 50);

    for _ in 0..12 {
        while !feed.advance(&mut rx) {
            cortex_m::asm::wfi();
        }
        let (window, end) = (feed.window(), rx.delivered());
        println!("window end={} lost={} crc={}", end, window.lost(), window_crc(window.samples()));
        (0..MODEL_FRAMES).for_each(|_| cortex_m::asm::wfi());
    }

    cortex_m::interrupt::disable();
    println!(
        "in={} delivered={} lost={} held={}",
        PLAYER.played(),
        rx.delivered(),
        rx.lost(),
        rx.len()
    );
    exit()
}
