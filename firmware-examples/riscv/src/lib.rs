//! The little of QEMU's `virt` board that the firmware uses. On a real chip, a HAL does this.

#![no_std]
#![allow(unsafe_code)]

use core::ptr::{with_exposed_provenance, with_exposed_provenance_mut};

use riscv::interrupt::{self, Interrupt};

const CLOCK_HZ: u64 = 10_000_000;
const TIME: usize = 0x0200_bff8;
const ALARM: usize = 0x0200_4000;

/// Raises the timer's interrupt once, a period of `rate_hz` from now.
pub fn set_alarm(rate_hz: u64) {
    // SAFETY: the board has these two registers, and no critical section depends on this source.
    unsafe {
        // Each half takes a load, and the low one may roll over between the two.
        let half = |offset| with_exposed_provenance::<u32>(TIME + offset).read_volatile();
        let now = loop {
            let (high, low) = (half(4), half(0));
            if half(4) == high {
                break u64::from(high) << 32 | u64::from(low);
            }
        };
        with_exposed_provenance_mut::<u64>(ALARM).write_volatile(now + CLOCK_HZ / rate_hz);
        interrupt::enable_interrupt(Interrupt::MachineTimer);
    }
}

/// Lets interrupts in. Call it outside any critical section.
pub fn enable_interrupts() {
    // SAFETY: the firmware calls this once, from `main`.
    unsafe { interrupt::enable() }
}

/// The counts that QEMU put in memory, after a word that says how many there are.
///
/// Give it `-device loader,file=FILE,addr=0x80200000,force-raw=on`. Without that, there are none.
pub fn loaded_counts() -> &'static [i16] {
    const START: usize = 0x8020_0000;
    // SAFETY: the board has many megabytes here, beyond those of `memory.x`, and nothing writes them.
    unsafe {
        let len = with_exposed_provenance::<u32>(START).read() as usize;
        core::slice::from_raw_parts(with_exposed_provenance(START + 4), len.min(1 << 20))
    }
}

/// Any other trap is a fault, such as an instruction that the core lacks.
#[unsafe(export_name = "ExceptionHandler")]
extern "C" fn fault(_: &riscv_rt::TrapFrame) -> ! {
    panic!("exception {}", riscv::register::mcause::read().code())
}
