//! The watch pipeline under Embassy: a task awaits each window.

#![no_std]
#![no_main]

use cortex_m_rt::exception;
use defmt::{println, unwrap};
use embassy_executor::Spawner;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;
use feedline_core::capture::window_crc;
use feedline_core::feed::Feed;
use feedline_core::queue::ring::{Consumer, Ring};
use feedline_core::window::Window;
use feedline_firmware::recorded::Player;
use feedline_firmware::watch::{self, Frame};
use feedline_firmware::{board, exit};

static PLAYER: Player = Player::idle();
static PUSHED: Signal<CriticalSectionRawMutex, ()> = Signal::new();

#[exception]
fn SysTick() {
    PLAYER.tick();
    PUSHED.signal(());
}

/// The next window, or `None` at the end of the stream. Dropping the future loses nothing.
async fn next_window<'f>(
    feed: &'f mut watch::Feed<'_>,
    rx: &mut Consumer<'_, Frame>,
) -> Option<Window<'f, watch::Input>> {
    while !feed.advance(rx) {
        if rx.is_finished() {
            return None;
        }
        PUSHED.wait().await;
    }
    Some(feed.window())
}

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let ring = cortex_m::singleton!(: Ring<[Frame; watch::RING_LEN]> = Ring::new([Frame::ZERO; _]));
    let (tx, mut rx) = unwrap!(ring).split();
    let mut storage = [0; watch::STORAGE_LEN];
    let mut feed = unwrap!(Feed::new(&watch::RECIPE, &mut storage));
    PLAYER.start(tx);
    // Far faster than life, because QEMU spins through the executor's sleep.
    board::start_ticks(unwrap!(cortex_m::Peripherals::take()).SYST, 10_000);

    while let Some(window) = next_window(&mut feed, &mut rx).await {
        println!("window crc={}", window_crc(window.samples()));
    }
    exit()
}
