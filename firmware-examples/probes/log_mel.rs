//! The keyword example's log-mel alone, so that its flash can be measured.

#![no_std]
#![no_main]

use core::hint::black_box;

use cortex_m_rt::entry;
use feedline_core::signal::Chain;
#[path = "../src/speakers.rs"]
mod speakers;

use speakers::{STEPS, StepStorage};

#[entry]
fn main() -> ! {
    static mut STORAGE: StepStorage = [0; _];
    if let Ok(mut chain) = Chain::new(&STEPS, STORAGE) {
        while chain.advance(black_box(&mut &[0; 0][..])) {
            black_box(chain.current());
        }
    }
    loop {
        cortex_m::asm::wfi();
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    cortex_m::asm::udf()
}
