//! How frames are stored in a ring: one per slot, or one reading per slot.

use core::num::NonZero;
use core::sync::atomic::{Ordering, compiler_fence};

use bytemuck::Pod;
use feedline_core::feed::{Feed, Frame, Mismatch, StepBuffer};
use feedline_core::queue::ring::{Consumer, Producer};
use feedline_core::window::{ModelInput, Reading};

/// A feed over the caller's storage.
pub type Running<F, M, W, const EVENTS: usize> = Feed<'static, F, &'static mut [M], W, EVENTS>;

/// A type of frame. Each method is the core's for that type.
pub trait Layout: Frame + 'static {
    type Slot: Pod;

    fn slots_per_frame(channels: NonZero<usize>) -> NonZero<usize>;

    fn push(ring: &mut Producer<'_, Self::Slot>, frame: &[Self::Slot]) -> bool;

    fn advance<M: ModelInput, W: StepBuffer, const EVENTS: usize>(
        feed: &mut Running<Self, M, W, EVENTS>,
        ring: &mut Consumer<'_, Self::Slot>,
    ) -> bool;

    fn self_test<M: ModelInput, W: StepBuffer, const EVENTS: usize>(
        feed: &mut Running<Self, M, W, EVENTS>,
        frames: &[Self::Slot],
        expected: &[M],
    ) -> Result<(), Mismatch>;
}

/// A common number of channels, for which the loops unroll as they do in Rust firmware.
impl<const N: usize> Layout for [i16; N] {
    type Slot = Self;

    fn slots_per_frame(_: NonZero<usize>) -> NonZero<usize> {
        NonZero::<usize>::MIN
    }

    #[inline(always)]
    fn push(ring: &mut Producer<'_, Self>, frame: &[Self]) -> bool {
        // A Cortex-M0 (detected by its lack of atomics) cannot copy unaligned data by words.
        if cfg!(target_has_atomic = "8") {
            return ring.push_frame_with(1, |slots| slots.copy_from_slice(frame));
        }
        ring.push_frame_with(1, |slots| copy(slots.as_flattened_mut(), frame.as_flattened()))
    }

    #[inline(always)]
    fn advance<M: ModelInput, W: StepBuffer, const EVENTS: usize>(
        feed: &mut Running<Self, M, W, EVENTS>,
        ring: &mut Consumer<'_, Self>,
    ) -> bool {
        feed.advance(ring)
    }

    fn self_test<M: ModelInput, W: StepBuffer, const EVENTS: usize>(
        feed: &mut Running<Self, M, W, EVENTS>,
        frames: &[Self],
        expected: &[M],
    ) -> Result<(), Mismatch> {
        feed.self_test(frames, expected)
    }
}

/// Any number of channels.
impl<R: Reading> Layout for [R] {
    type Slot = R;

    fn slots_per_frame(channels: NonZero<usize>) -> NonZero<usize> {
        channels
    }

    #[inline(always)]
    fn push(ring: &mut Producer<'_, R>, frame: &[R]) -> bool {
        ring.push_frame_with(frame.len(), |slots| copy(slots, frame))
    }

    #[inline(always)]
    fn advance<M: ModelInput, W: StepBuffer, const EVENTS: usize>(
        feed: &mut Running<Self, M, W, EVENTS>,
        ring: &mut Consumer<'_, R>,
    ) -> bool {
        feed.advance_readings(ring)
    }

    fn self_test<M: ModelInput, W: StepBuffer, const EVENTS: usize>(
        feed: &mut Running<Self, M, W, EVENTS>,
        frames: &[R],
        expected: &[M],
    ) -> Result<(), Mismatch> {
        feed.self_test_readings(frames, expected)
    }
}

/// Copies with an inline loop. For so few bytes, `memcpy` is slower: it often goes byte by byte.
#[inline(always)]
fn copy<R: Copy>(slots: &mut [R], readings: &[R]) {
    for (slot, reading) in slots.iter_mut().zip(readings) {
        *slot = *reading;
        // This keeps the compiler from turning the loop into a call to `memcpy`.
        compiler_fence(Ordering::Release);
    }
}
