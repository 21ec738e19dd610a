//! Every way to fill a ring, and nothing else. If one could panic, a panic would be linked.

#![no_std]
#![no_main]

use core::hint::black_box;

use feedline_core::queue::ring::{Producer, Ring};

#[inline(never)]
fn interrupt(tx: &mut Producer<'_, [i16; 6]>, frames: &[[i16; 6]]) {
    tx.push(black_box([0; 6]));
    black_box(tx.try_push(black_box([0; 6])).is_ok());
    tx.push_slice(frames);
    black_box(black_box(tx.lend()).commit(black_box(1)).is_ok());
    tx.lose(black_box(1));
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut slots = [[0; 6]; 50];
    let mut ring = Ring::new(black_box(&mut slots[..]));
    let (mut tx, _rx) = ring.split();
    loop {
        interrupt(black_box(&mut tx), black_box(&[]));
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    cortex_m::asm::udf()
}
