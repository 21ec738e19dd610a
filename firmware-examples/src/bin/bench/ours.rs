//! The job done with feedline.

use core::hint::black_box;

use defmt::unwrap;
use feedline_core::feed::{Feed, Frame, Recipe};
use feedline_core::queue::ring::{Consumer, Event, Producer, Ring};
use feedline_core::window::{Const, Windowing, Windows};

use crate::{Aligned, CHANNELS, Counter, HOP, Pipeline, RING, SIZE, measure};

const WINDOWING: Windowing = Windowing::new(SIZE, HOP);

#[inline(never)]
fn interrupt<F: Copy>(tx: &mut Producer<'_, F>, frame: &F) {
    tx.push(*frame);
}

#[inline(never)]
fn fifo_interrupt<F: Copy>(tx: &mut Producer<'_, F>, frames: &[F]) {
    tx.push_slice(frames);
}

struct Ours<'a, F, D, const CHUNKED: bool> {
    tx: Producer<'a, F>,
    rx: Consumer<'a, F>,
    drain: D,
}

impl<F: Copy, D, const CHUNKED: bool> Pipeline<F> for Ours<'_, F, D, CHUNKED>
where
    D: FnMut(&mut Consumer<'_, F>) -> usize,
{
    fn produce(&mut self, frames: &[F]) {
        match CHUNKED {
            true => fifo_interrupt(&mut self.tx, frames),
            false => frames.iter().for_each(|frame| interrupt(&mut self.tx, frame)),
        }
    }

    fn consume(&mut self) -> usize {
        (self.drain)(&mut self.rx)
    }
}

fn run<F: Copy, const CHUNKED: bool>(
    counter: &Counter,
    input: &[F; SIZE],
    drain: impl FnMut(&mut Consumer<'_, F>) -> usize,
) -> [u32; 2] {
    let mut ring = Ring::new([input[0]; RING]);
    let (tx, rx) = ring.split();
    measure(counter, input, Ours::<F, _, CHUNKED> { tx, rx, drain })
}

#[inline(never)]
pub fn raw(counter: &Counter, input: &[Aligned; SIZE]) -> [u32; 2] {
    // Each whole frame is one sample here, so that frames are copied in words.
    let mut storage = [Aligned::default(); WINDOWING.storage_len(1)];
    let mut windows = unwrap!(Windows::new(WINDOWING, Const::<1>, &mut storage));
    run::<_, false>(counter, input, |rx| {
        let mut made = 0;
        while let Some(event) = rx.lend() {
            match event {
                Event::Gap(lost) => windows.gap(lost),
                Event::Data(frames) => {
                    let (count, mut rest) = (frames.len(), &frames[..]);
                    while windows.advance(&mut rest) {
                        black_box(windows.current().samples());
                        made += 1;
                    }
                    unwrap!(frames.commit(count));
                }
            }
        }
        made
    })
}

fn quantized<F: Frame + Copy, const CHUNKED: bool>(
    counter: &Counter,
    input: &[F; SIZE],
) -> [u32; 2] {
    let recipe = const { Recipe::new(&CHANNELS, WINDOWING) };
    let mut storage = [0i8; WINDOWING.storage_len(6)];
    let mut feed = unwrap!(Feed::new(&recipe, &mut storage));
    run::<F, CHUNKED>(counter, input, |rx| {
        let mut made = 0;
        while feed.advance(rx) {
            black_box(feed.window().samples());
            made += 1;
        }
        made
    })
}

#[inline(never)]
pub fn int8<F: Frame + Copy>(counter: &Counter, input: &[F; SIZE]) -> [u32; 2] {
    quantized::<F, false>(counter, input)
}

#[inline(never)]
pub fn int8_chunked(counter: &Counter, input: &[Aligned; SIZE]) -> [u32; 2] {
    quantized::<_, true>(counter, input)
}
