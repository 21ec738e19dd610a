//! As `probe-steps` for Cortex-M: for each list of steps, the rows' checksum and their instructions.

#![no_std]
#![no_main]

use feedline_core::signal::{self, Chain, Steps};
use feedline_core::wire::{Checksum, Portable};
use riscv::register::minstret;

const LISTS: &[Steps] = include!("../../probes/tables.in");

#[riscv_rt::entry]
fn main() -> ! {
    let mut storage = [0; 2048];
    for steps in LISTS {
        let mut chain = Chain::new(steps, &mut storage).unwrap();
        let (mut counts, mut crc, mut instructions) = (feedline_riscv::loaded_counts(), 0, 0);
        while counts.len() >= steps.channels() {
            let start = minstret::read();
            let _ = chain.advance(&mut counts);
            instructions += minstret::read().wrapping_sub(start);
            crc = Portable.append(crc, bytemuck::cast_slice(chain.current()));
        }
        semihosting::println!("{crc} {instructions}");
    }
    semihosting::process::exit(0)
}
