use core::fmt;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::MAX_GAPS;
use super::shared::Writer;
use crate::buffer::TooSmall;

/// The half of a [`Ring`](super::Ring) that fills it. No method waits or panics.
pub struct Producer<'a, T>(pub(super) Writer<'a, T>);

impl<'a, T: Copy> Producer<'a, T> {
    pub(super) fn new(writer: Writer<'a, T>) -> Self {
        Self(writer)
    }

    /// Adds `value`, or counts it as lost if the ring is full. Returns whether it was kept.
    #[inline(always)]
    pub fn push(&mut self, value: T) -> bool {
        let kept = self.try_push(value).is_ok();
        if !kept {
            self.lose(1);
        }
        kept
    }

    /// Adds `value`, or hands it back if the ring is full. For callers who will try again.
    #[inline(always)]
    pub fn try_push(&mut self, value: T) -> Result<(), T> {
        if self.0.claimed() == 0 {
            self.claim();
        }
        let Some(slot) = self.0.run_mut().first_mut() else { return Err(value) };
        *slot = value;
        self.0.release(1).map_err(|_| value)
    }

    /// Adds as many of `values` as fit and counts the rest as lost. Returns how many it kept.
    #[inline]
    pub fn push_slice(&mut self, values: &[T]) -> usize {
        values.len() - self.push_frames(values, 1)
    }

    /// As [`push_slice`](Self::push_slice), for frames that are `frame_len` values each: see
    /// [`push_frame`](Self::push_frame). Returns how many frames it lost.
    #[doc(hidden)]
    #[inline]
    pub fn push_frames(&mut self, values: &[T], frame_len: usize) -> usize {
        let mut rest = values;
        // The free slots are in at most two runs, either side of the buffer's end.
        for _ in 0..2 {
            let mut slots = self.lend();
            let (fitting, others) = rest.split_at(rest.len().min(slots.len()));
            slots[..fitting.len()].copy_from_slice(fitting);
            if slots.commit(fitting.len()).is_ok() {
                rest = others;
            }
            if rest.is_empty() {
                return 0;
            }
        }
        let lost = rest.len() / frame_len.max(1);
        self.lose(u32::try_from(lost).unwrap_or(u32::MAX));
        lost
    }

    /// Adds all of `readings`, or counts one frame as lost. Returns whether they were kept.
    ///
    /// This is for frames whose length is known only at run time. Their ring holds readings,
    /// in a whole number of frames' worth of slots, while its losses count frames.
    #[inline]
    pub fn push_frame(&mut self, readings: &[T]) -> bool {
        self.push_frame_with(readings.len(), |slots| slots.copy_from_slice(readings))
    }

    /// As [`push_frame`](Self::push_frame), with `write` to fill the frame's `len` slots.
    #[doc(hidden)]
    #[inline(always)]
    pub fn push_frame_with(&mut self, len: usize, write: impl FnOnce(&mut [T])) -> bool {
        if self.0.claimed() < len {
            self.claim();
        }
        let Some(slots) = self.0.run_mut().get_mut(..len) else {
            self.lose(1);
            return false;
        };
        write(slots);
        self.0.release(len).is_ok()
    }

    /// Lends the next free slots, in one piece, for DMA or a sensor's FIFO to fill.
    ///
    /// There are none if the ring is full. The piece stops at the end of the buffer, so
    /// more may be free once it is committed. Until then, every loan starts at the same slot.
    /// To have two out at once, make a [`Lender`](super::Lender) of this producer.
    ///
    /// On a core with a data cache, such as a Cortex-M7, put the slots in memory that is not
    /// cached. Otherwise, give DMA only whole cache lines, and invalidate them both before
    /// it starts and before the commit.
    #[inline]
    pub fn lend(&mut self) -> Vacant<'_, 'a, T> {
        self.claim();
        Vacant(&mut self.0)
    }

    /// Records that `count` values are missing at this place in the stream.
    ///
    /// Call it for losses outside the ring, such as a bus error or a sensor's overrun.
    #[cold]
    pub fn lose(&mut self, count: u32) {
        if count == 0 {
            return;
        }
        let losses = self.0.losses();
        let (opened, total) = (losses.opened.load(Relaxed), losses.total.load(Relaxed));
        let last_is_here = opened != losses.passed.load(Acquire)
            && losses.gap(opened.wrapping_sub(1)).at.load(Relaxed) == self.0.count();
        if !last_is_here {
            // There is a free entry: while all are in use, `claim` lets no new value in.
            losses.gap(opened).at.store(self.0.count(), Relaxed);
            losses.gap(opened).lost_before.store(total, Relaxed);
            losses.opened.store(opened.wrapping_add(1), Release);
        }
        losses.total.store(total.wrapping_add(count), Release);
        self.0.shorten_claim(0);
    }

    /// How many values have been lost since the ring was split, wrapping.
    pub fn lost(&self) -> u32 {
        self.0.losses().total.load(Relaxed)
    }

    /// How many values the ring can hold.
    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }

    // Not inlined: single pushes call this only about once per trip around the ring.
    #[cold]
    pub(super) fn claim(&mut self) {
        let losses = self.0.losses();
        let waiting = losses.opened.load(Relaxed).wrapping_sub(losses.passed.load(Acquire));
        if usize::from(waiting) < MAX_GAPS {
            self.0.claim();
        }
    }
}

impl<T> Drop for Producer<'_, T> {
    fn drop(&mut self) {
        self.0.losses().producer_gone.store(true, Release);
    }
}

impl<T: Copy> fmt::Debug for Producer<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Producer").field("lost", &self.lost()).finish_non_exhaustive()
    }
}

/// Free slots on loan from [`Producer::lend`]. Dropping them adds nothing to the ring.
#[must_use = "nothing is added until the slots are committed"]
pub struct Vacant<'p, 'a, T>(&'p mut Writer<'a, T>);

impl<T> Vacant<'_, '_, T> {
    /// Adds the first `count` slots to the ring, or none if that is more than were lent.
    #[inline]
    pub fn commit(self, count: usize) -> Result<(), TooSmall> {
        self.0.release(count)
    }
}

impl<T> Deref for Vacant<'_, '_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.0.run()
    }
}

impl<T> DerefMut for Vacant<'_, '_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        self.0.run_mut()
    }
}

impl<T> fmt::Debug for Vacant<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Vacant").field("len", &self.len()).finish()
    }
}
