//! Keyword spotting on an nRF52840-DK: from a PDM microphone, by DMA, to log-mel windows, and to
//! their capture on the board's serial port at 1,000,000 baud.
//!
//! Wire the microphone's clock to P0.26, its data to P0.27 and its channel select to ground.
//! `cargo run --release` flashes it through probe-rs.

#![no_std]
#![no_main]

#[path = "../../src/speakers.rs"]
mod speakers;

use defmt::{info, unwrap, warn};
use embassy_executor::{InterruptExecutor, Spawner};
use embassy_nrf::config::{HfclkSource, LfclkSource};
use embassy_nrf::interrupt::{InterruptExt, Priority};
use embassy_nrf::pdm::{self, Pdm, SamplerState};
use embassy_nrf::uarte::{self, UarteTx};
use embassy_nrf::{bind_interrupts, interrupt, peripherals};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;
use embassy_time::{Instant, TICK_HZ};
use feedline_core::capture::Capture;
use feedline_core::feed::Feed;
use feedline_core::queue::ring::{Producer, Ring};
use speakers::Frame;
use {defmt_rtt as _, panic_probe as _};

/// 10 ms of sound.
const BLOCK: usize = 160;

/// A fifth of a second of records, which wait while the model runs.
const CAPTURE_LEN: usize = 8 << 10;

/// The UART takes 5 ms to send this many bytes, and frames wait in the ring meanwhile.
const MOST_TO_SEND: usize = 512;

bind_interrupts!(struct Interrupts {
    PDM => pdm::InterruptHandler<peripherals::PDM>;
    UARTE0 => uarte::InterruptHandler<peripherals::UARTE0>;
});

static PUSHED: Signal<CriticalSectionRawMutex, ()> = Signal::new();

/// Runs `listen` ahead of `main`, so that DMA gets its next buffer however long the model takes.
static URGENT: InterruptExecutor = InterruptExecutor::new();

#[allow(unsafe_code)]
#[interrupt]
fn EGU1_SWI1() {
    // SAFETY: this is the interrupt that the executor was started on, and only that enables it.
    unsafe { URGENT.on_interrupt() }
}

#[embassy_executor::task]
async fn listen(mut microphone: Pdm<'static>, mut tx: Producer<'static, Frame>) {
    // The HAL takes turns between two buffers of ours, which DMA fills a word at a time.
    let mut buffers = [0u32; BLOCK];
    let push = |block: &[i16; BLOCK]| {
        // What does not fit is counted as lost, and the steps start afresh after it.
        tx.push_slice(bytemuck::cast_slice(block));
        PUSHED.signal(());
        SamplerState::Sampled
    };
    unwrap!(microphone.run_task_sampler(bytemuck::cast_mut(&mut buffers), push).await);
}

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    // With the crystals, the microphone's rate is the one that the model was trained on.
    let mut clocks = embassy_nrf::config::Config::default();
    clocks.hfclk_source = HfclkSource::ExternalXtal;
    clocks.lfclk_source = LfclkSource::ExternalXtal;
    let chip = embassy_nrf::init(clocks);

    let (mut storage, mut step_storage) = ([0; speakers::STORAGE_LEN], [0; _]);
    let mut feed: speakers::Feed =
        unwrap!(Feed::with_steps(&speakers::RECIPE, &mut storage, &mut step_storage));
    unwrap!(speakers::self_test(&mut feed));
    let mut records = [0; CAPTURE_LEN];
    let mut capture = unwrap!(Capture::new(feed, &mut records, TICK_HZ as u32));

    let mut serial = uarte::Config::default();
    serial.baudrate = uarte::Baudrate::Baud1m;
    let mut uart = UarteTx::new(chip.UARTE0, Interrupts, chip.P0_06, serial);

    // 1.28 MHz over 80 is 16 kHz.
    let (frequency, ratio) = (pdm::Frequency::_1280k, pdm::Ratio::Ratio80);
    let sampling = pdm::Config { frequency, ratio, ..Default::default() };
    let microphone = Pdm::new(chip.PDM, Interrupts, chip.P0_26, chip.P0_27, sampling);

    let ring =
        cortex_m::singleton!(: Ring<[Frame; speakers::RING_LEN]> = Ring::new([Frame::ZERO; _]));
    let (tx, mut rx) = unwrap!(ring).split();
    interrupt::EGU1_SWI1.set_priority(Priority::P6);
    URGENT.start(interrupt::EGU1_SWI1).spawn(unwrap!(listen(microphone, tx)));
    info!("listening");

    loop {
        while capture.advance(&mut rx, Instant::now().as_ticks() as u32) {
            // Real firmware runs its model here, on `capture.window().samples()`.
            if let lost @ 1.. = capture.window().lost() {
                warn!("{} frames were lost", lost);
            }
        }
        match capture.pending().len().min(MOST_TO_SEND) {
            0 => PUSHED.wait().await,
            count => {
                unwrap!(uart.write(&capture.pending()[..count]).await);
                unwrap!(capture.consume(count));
            }
        }
    }
}
