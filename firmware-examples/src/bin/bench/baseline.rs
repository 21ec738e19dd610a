//! The job as it is usually written: a `heapless` queue, and a window shifted at each hop.

use core::hint::black_box;

use heapless::spsc::{Consumer, Producer, Queue};

use crate::{Aligned, CHANNELS, Counter, HOP, Pipeline, RING, SIZE, measure};

#[inline(never)]
fn interrupt(tx: &mut Producer<'_, Aligned>, frame: &Aligned) {
    let _ = tx.enqueue(*frame);
}

struct Usual<'a, T, S> {
    tx: Producer<'a, Aligned>,
    rx: Consumer<'a, Aligned>,
    scale: S,
    window: &'a mut [T; SIZE],
    len: usize,
}

impl<T: Copy, S: Fn(Aligned) -> T> Pipeline<Aligned> for Usual<'_, T, S> {
    fn produce(&mut self, frames: &[Aligned]) {
        frames.iter().for_each(|frame| interrupt(&mut self.tx, frame));
    }

    fn consume(&mut self) -> usize {
        let mut made = 0;
        while let Some(frame) = self.rx.dequeue() {
            self.window[self.len] = (self.scale)(frame);
            self.len += 1;
            if self.len == SIZE {
                black_box(&self.window[..]);
                made += 1;
                self.window.copy_within(HOP.., 0);
                self.len -= HOP;
            }
        }
        made
    }
}

fn run<T: Copy + Default>(
    counter: &Counter,
    input: &[Aligned; SIZE],
    scale: impl Fn(Aligned) -> T,
) -> [u32; 2] {
    let mut queue = Queue::<Aligned, RING>::new();
    let (tx, rx) = queue.split();
    let window = &mut [T::default(); SIZE];
    measure(counter, input, Usual { tx, rx, scale, window, len: 0 })
}

#[inline(never)]
pub fn raw(counter: &Counter, input: &[Aligned; SIZE]) -> [u32; 2] {
    run(counter, input, |frame| frame)
}

#[inline(never)]
pub fn int8_integer(counter: &Counter, input: &[Aligned; SIZE]) -> [u32; 2] {
    run(counter, input, |Aligned(counts)| -> [i8; 6] {
        core::array::from_fn(|i| CHANNELS[i].scale().apply(counts[i]))
    })
}

/// Counts to units, units to standard scores, scores to steps, as a tutorial has it.
#[inline(never)]
pub fn int8_float(counter: &Counter, input: &[Aligned; SIZE]) -> [u32; 2] {
    run(counter, input, |Aligned(counts)| -> [i8; 6] {
        core::array::from_fn(|i| {
            let scale = CHANNELS[i].scale();
            let score =
                (f32::from(counts[i]) / scale.counts_per_unit() - scale.mean()) / scale.deviation();
            let steps = round(score / scale.quantizer().scale());
            (steps + i32::from(scale.quantizer().zero_point())).clamp(-128, 127) as i8
        })
    })
}

/// The same with the three steps folded by hand into one product and one sum.
#[inline(never)]
pub fn int8_float_folded(counter: &Counter, input: &[Aligned; SIZE]) -> [u32; 2] {
    let lines = CHANNELS.map(|channel| {
        let scale = channel.scale();
        let steps_per_unit = 1.0 / (scale.deviation() * scale.quantizer().scale());
        let offset = f32::from(scale.quantizer().zero_point()) - scale.mean() * steps_per_unit;
        (steps_per_unit / scale.counts_per_unit(), offset)
    });
    run(counter, input, |Aligned(counts)| -> [i8; 6] {
        core::array::from_fn(|i| {
            round(f32::from(counts[i]) * lines[i].0 + lines[i].1).clamp(-128, 127) as i8
        })
    })
}

/// Much cheaper than `roundf`, which neither core has an instruction for.
fn round(value: f32) -> i32 {
    (value + 0.5f32.copysign(value)) as i32
}
