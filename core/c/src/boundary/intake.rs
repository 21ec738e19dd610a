//! The interrupt's end of the ring, with its types erased.

use core::ffi::c_void;
use core::num::NonZero;
use core::ptr;

use feedline_core::queue::ring::{Loans, Producer};

use super::memory::list;
use crate::layout::Layout;
use crate::status::Status;

pub trait Intake {
    unsafe fn push_block(&mut self, frames: *const c_void, count: usize) -> Status;
    /// The first slot and the length of a loan: of the `next` frames after those that are on loan,
    /// or else of all that are free in one piece.
    fn lend(&mut self, next: Option<usize>) -> (*mut c_void, usize);
    fn commit(&mut self, frames: usize) -> Status;
    fn lose(&mut self, frames: u32);
}

pub struct Typed<F: Layout + ?Sized> {
    pub ring: Producer<'static, F::Slot>,
    pub channels: NonZero<usize>,
    loans: Loans,
}

impl<F: Layout + ?Sized> Typed<F> {
    pub fn new(ring: Producer<'static, F::Slot>, channels: NonZero<usize>) -> Self {
        Self { ring, channels, loans: Loans::default() }
    }

    #[inline(always)]
    pub fn slots_per_frame(&self) -> NonZero<usize> {
        F::slots_per_frame(self.channels)
    }

    #[inline(always)]
    pub unsafe fn push(&mut self, frame: *const c_void) -> Status {
        // SAFETY: the caller gives one frame.
        match unsafe { list(frame.cast(), self.slots_per_frame().get()) } {
            Ok(frame) if F::push(&mut self.ring, frame) => Status::Ok,
            Ok(_) => Status::Full,
            Err(error) => error,
        }
    }
}

impl<F: Layout + ?Sized> Intake for Typed<F> {
    unsafe fn push_block(&mut self, frames: *const c_void, count: usize) -> Status {
        let len = self.slots_per_frame().get();
        // SAFETY: the caller gives `count` frames.
        match unsafe { list(frames.cast(), count.saturating_mul(len)) } {
            Ok(slots) if self.ring.push_frames(slots, len) == 0 => Status::Ok,
            Ok(_) => Status::Full,
            Err(error) => error,
        }
    }

    fn lend(&mut self, next: Option<usize>) -> (*mut c_void, usize) {
        let slots = match next.map(|frames| frames.saturating_mul(self.slots_per_frame().get())) {
            Some(len) => self.loans.lend(&self.ring, len),
            None => Some(self.loans.lend_afresh(&mut self.ring)),
        };
        slots.map_or((ptr::null_mut(), 0), |slots| (slots.as_ptr().cast(), slots.len()))
    }

    fn commit(&mut self, frames: usize) -> Status {
        let slots = frames.saturating_mul(self.slots_per_frame().get());
        match self.loans.commit(&mut self.ring, slots) {
            Ok(true) => Status::Ok,
            Ok(false) => {
                self.ring.lose(frames as u32);
                Status::Full
            }
            Err(_) => Status::Short,
        }
    }

    fn lose(&mut self, frames: u32) {
        self.ring.lose(frames);
    }
}
