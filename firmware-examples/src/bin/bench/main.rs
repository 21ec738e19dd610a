//! Counts instructions per frame, from the interrupt's push to a finished window.
//!
//! Frames are 6 × i16, windows 128 frames with a hop of 32. These are instructions under
//! QEMU, or cycles with the feature of that name.

#![no_std]
#![no_main]

mod baseline;
mod counter;
mod ours;

use cortex_m_rt::entry;
use defmt::{println, unwrap};
use feedline_core::feed::{Channel, Frame};
use feedline_core::window::{Const, Quantizer, Scale};
use feedline_firmware::{exit, recorded};

use counter::Counter;

const SIZE: usize = 128;
const HOP: usize = 32;
const RING: usize = 64;

const fn channel(name: &str, mean: f32, deviation: f32, counts_per_unit: f32) -> Channel<'_> {
    let scale = Scale::new(mean, deviation).with_counts_per_unit(counts_per_unit);
    Channel::new(name, scale.with_quantizer(Quantizer::new(0.031, -3)))
}

const CHANNELS: [Channel; 6] = [
    channel("ax", -0.01, 0.91, 4096.0),
    channel("ay", 0.38, 0.50, 4096.0),
    channel("az", -0.14, 0.55, 4096.0),
    channel("wx", 0.02, 1.02, 938.7),
    channel("wy", 0.01, 2.55, 938.7),
    channel("wz", 0.01, 1.09, 938.7),
];

/// A frame that can be copied in words, like those that `feedline export` writes.
#[derive(Clone, Copy, Default)]
#[repr(C, align(4))]
struct Aligned([i16; 6]);

impl Frame for Aligned {
    type Reading = i16;
    type Channels = Const<6>;

    fn readings(&self) -> impl AsRef<[i16]> {
        &self.0
    }
}

/// One way to get from an interrupt to windows.
trait Pipeline<F> {
    /// What the interrupts do with the frames that come while the main loop is away.
    fn produce(&mut self, frames: &[F]);

    /// What the main loop does when it wakes. Returns the number of windows made.
    fn consume(&mut self) -> usize;
}

/// Instructions per frame when the main loop wakes once a hop, and after every frame.
fn measure<F>(counter: &Counter, input: &[F; SIZE], mut pipeline: impl Pipeline<F>) -> [u32; 2] {
    const LAPS: usize = 5;
    [HOP, 1].map(|burst| {
        let mut lap = || {
            let bursts = input.chunks_exact(core::hint::black_box(burst));
            bursts.fold(0, |windows, frames| {
                pipeline.produce(frames);
                windows + pipeline.consume()
            })
        };
        lap();
        let (windows, instructions) = counter.count(|| (0..LAPS).map(|_| lap()).sum::<usize>());
        defmt::assert_eq!(windows, LAPS * SIZE / HOP);
        instructions.div_ceil((LAPS * SIZE) as u32)
    })
}

#[entry]
fn main() -> ! {
    let counter = Counter::new(unwrap!(cortex_m::Peripherals::take()).SYST);
    let plain: [[i16; 6]; SIZE] = core::array::from_fn(|i| unwrap!(recorded::counts(300 + i)));
    let aligned = plain.map(Aligned);
    let row = |name: &str, [per_hop, per_frame]: [u32; 2]| {
        println!("{=str} {=u32} ({=u32})", name, per_hop, per_frame);
        per_hop
    };

    let unit = if cfg!(feature = "cycles") { "cycles" } else { "instructions" };
    println!("{=str} per frame; the main loop wakes once a hop (or after every frame)", unit);
    row("raw, feedline:                   ", ours::raw(&counter, &aligned));
    row("raw, heapless:                   ", baseline::raw(&counter, &aligned));
    let feedline = row("int8, feedline:                  ", ours::int8(&counter, &aligned));
    row("int8, feedline, unaligned frames:", ours::int8(&counter, &plain));
    row("int8, feedline, chunked pushes:  ", ours::int8_chunked(&counter, &aligned));
    row("int8, heapless, our arithmetic:  ", baseline::int8_integer(&counter, &aligned));
    row("int8, heapless, float, folded:   ", baseline::int8_float_folded(&counter, &aligned));
    let baseline =
        row("int8, heapless, float:           ", baseline::int8_float(&counter, &aligned));
    println!("int8 feedline={=u32} baseline={=u32}", feedline, baseline);
    exit()
}
