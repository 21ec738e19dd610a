//! What the examples share: exported recipes, recordings to play, and QEMU's boards.

#![no_std]

pub mod board;
pub mod compass;
pub mod joined;
pub mod recorded;
pub mod speakers;
pub mod vibration;
pub mod watch;

use cortex_m_semihosting::debug;
use defmt_semihosting as _;

/// Ends the run with status 0.
pub fn exit() -> ! {
    if cfg!(feature = "report-stack") {
        defmt::println!("stack={=usize}", board::stack_used());
    }
    stop(debug::EXIT_SUCCESS)
}

fn stop(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}

// Printing the message would link `core::fmt`. Use defmt's `unwrap!` and `assert!` for detail.
#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    if let Some(place) = info.location() {
        defmt::error!("panic at {=str}:{=u32}", place.file(), place.line());
    }
    stop(debug::EXIT_FAILURE)
}
