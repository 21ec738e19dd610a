//! The main job on RISC-V: a timer interrupt fills the ring, and the main loop makes windows.
//!
//! It plays the frames that QEMU was given: see `loaded_counts`.

#![no_std]
#![no_main]

#[path = "../../../src/watch.rs"]
mod watch;

use core::cell::RefCell;

use critical_section::Mutex;
use feedline_core::queue::ring::{Producer, Ring};
use feedline_riscv as board;
use riscv::interrupt::Interrupt;
use semihosting::println;
use watch::Frame;

const RATE_HZ: u64 = 50;

/// How many frames have been played, and the interrupt's half of the ring.
static SENSOR: Mutex<RefCell<(usize, Option<Producer<'static, Frame>>)>> =
    Mutex::new(RefCell::new((0, None)));

#[riscv_rt::core_interrupt(Interrupt::MachineTimer)]
fn on_timer() {
    board::set_alarm(RATE_HZ);
    critical_section::with(|cs| {
        let (played, tx) = &mut *SENSOR.borrow_ref_mut(cs);
        // Real firmware reads its sensor here.
        match (board::loaded_counts().as_chunks().0.get(*played), tx) {
            (Some(&[ax, ay, az, wx, wy, wz]), Some(tx)) => {
                tx.push(Frame { ax, ay, az, wx, wy, wz });
                *played += 1;
            }
            // Dropping the producer tells the main loop that the recordings are over.
            (_, tx) => *tx = None,
        }
    });
}

#[riscv_rt::entry]
fn main() -> ! {
    let mut storage = [0; watch::STORAGE_LEN];
    let mut feed = watch::Feed::new(&watch::RECIPE, &mut storage).unwrap();
    watch::self_test(&mut feed).unwrap();

    let ring = riscv::singleton!(: Ring<[Frame; watch::RING_LEN]> = Ring::new([Frame::ZERO; _]));
    let (tx, mut rx) = ring.unwrap().split();
    critical_section::with(|cs| SENSOR.replace(cs, (0, Some(tx))));
    board::set_alarm(RATE_HZ);
    board::enable_interrupts();

    while !rx.is_finished() {
        riscv::asm::wfi();
        while feed.advance(&mut rx) {
            // Real firmware runs its model here.
            println!("window {:?}", bytemuck::cast_slice::<_, u8>(feed.window().samples()));
        }
    }
    println!("delivered={} lost={}", rx.delivered(), rx.lost());
    semihosting::process::exit(0)
}
