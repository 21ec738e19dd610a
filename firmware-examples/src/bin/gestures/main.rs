//! Gestures: a trigger starts each window, MicroFlow runs the model, and the detector reports.
//!
//! It plays the counts that QEMU was given, such as the `played.bin` of `gestures/make_logs.py`.

#![no_std]
#![no_main]

mod input;

use core::cell::RefCell;

use cortex_m_rt::{entry, exception};
use critical_section::Mutex;
use defmt::{println, unwrap};
use feedline_core::feed::Feed;
use feedline_core::queue::ring::{Producer, Ring};
use feedline_firmware::{board, exit};
use input::Frame;
use microflow::buffer::Buffer2D;

#[microflow::model("gestures/model.tflite")]
struct Model;

/// The interrupt's half of the ring.
static TX: Mutex<RefCell<Option<Producer<'static, Frame>>>> = Mutex::new(RefCell::new(None));

/// Real firmware reads its accelerometer here.
#[exception]
fn SysTick() {
    static mut NEXT: usize = 0;
    let counts = board::loaded_counts().as_chunks().0.get(*NEXT);
    *NEXT += 1;
    critical_section::with(|cs| match (counts, &mut *TX.borrow_ref_mut(cs)) {
        (Some(&[ax, ay, az]), Some(tx)) => _ = tx.push(Frame { ax, ay, az }),
        (_, tx) => *tx = None,
    });
}

#[entry]
fn main() -> ! {
    static mut RING: Ring<[Frame; input::RING_LEN]> = Ring::new([Frame::ZERO; _]);
    static mut STORAGE: input::Storage = [0; _];

    let mut feed = unwrap!(Feed::new(&input::RECIPE, STORAGE));
    unwrap!(input::self_test(&mut feed));

    let (tx, mut rx) = RING.split();
    critical_section::with(|cs| TX.replace(cs, Some(tx)));
    board::start_ticks(unwrap!(cortex_m::Peripherals::take()).SYST, 100);

    let mut windows = 0;
    while !rx.is_finished() {
        cortex_m::asm::wfi();
        while feed.advance(&mut rx) {
            let rows: input::Window = unwrap!(feed.window().try_into());
            let scores =
                Model::predict_quantized([Buffer2D::from_fn(|row, axis| [rows[row][axis]])]);
            if let Some(class) = unwrap!(feed.detect(scores.as_slice())) {
                println!("{=str} at frame {}", input::LABELS[class], rx.delivered());
            }
            windows += 1;
        }
    }
    println!("windows={} lost={}", windows, rx.lost());
    exit()
}
