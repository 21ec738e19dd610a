//! The watch pipeline, which is sent the plan of another lock while it runs.
//!
//! QEMU stands in for the radio: see `board::loaded_counts`. With no plan there, it goes on as it was.

#![no_std]
#![no_main]

use cortex_m_rt::{entry, exception};
use defmt::{println, unwrap};
use feedline_core::feed::Feed;
use feedline_core::queue::ring::Ring;
use feedline_firmware::recorded::Player;
use feedline_firmware::watch::{self, Frame};
use feedline_firmware::{board, exit};

static PLAYER: Player = Player::idle();

#[exception]
fn SysTick() {
    PLAYER.tick();
}

#[entry]
fn main() -> ! {
    static mut RING: Ring<[Frame; watch::RING_LEN]> = Ring::new([Frame::ZERO; _]);
    static mut STORAGE: watch::Storage = [0; _];

    let (mut plan, mut recipe, mut channels) = (None, watch::RECIPE, watch::PLAN_CHANNELS);
    let mut feed = unwrap!(Feed::new(&recipe, &mut *STORAGE));
    let (tx, mut rx) = RING.split();
    PLAYER.start(tx);
    board::start_ticks(unwrap!(cortex_m::Peripherals::take()).SYST, 50);

    let mut windows = 0;
    while !rx.is_finished() {
        cortex_m::asm::wfi();
        while feed.advance(&mut rx) {
            println!("window {=[u8]}", bytemuck::cast_slice(feed.window().samples()));
            windows += 1;
            if windows != 3 {
                continue;
            }
            // Check a signature first: the plan's own checksum only finds damage.
            match watch::load_plan(&feed, bytemuck::cast_slice(board::loaded_counts())) {
                Ok(checked) => {
                    let plan = plan.insert(checked);
                    recipe = unwrap!(plan.recipe(&mut channels));
                    feed = unwrap!(Feed::new(&recipe, &mut *STORAGE));
                    unwrap!(plan.self_test(&mut feed));
                    println!("following {=u64:016x}", plan.fingerprint());
                }
                Err(error) => println!("refused: {}", error),
            }
        }
    }
    exit()
}
