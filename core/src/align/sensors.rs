//! The way from each sensor's interrupt, through a ring of its own, to the aligner and a feed.

use core::fmt;
use core::marker::PhantomData;
use core::ops::Deref;

use super::aligner::{Aligner, Instant};
use super::alignment::{Alignment, frame_len};
use crate::buffer::{Buffer, TooSmall};
use crate::feed::{Feed, Frame, StepBuffer};
use crate::queue::ring::{Consumer, Event, Producer};
use crate::window::{ModelInput, Reading};

/// Where one sensor's interrupt pushes its frames, of type `F`. No method waits or panics.
pub struct Inlet<'a, F> {
    ring: Producer<'a, i32>,
    frame: PhantomData<fn(F)>,
}

impl<'a, F: Frame> Inlet<'a, F> {
    /// An inlet to `ring`, which must have [`ring_len`] words for some number of frames.
    pub fn new(ring: Producer<'a, i32>) -> Self {
        Self { ring, frame: PhantomData }
    }

    /// Adds `frame`, or counts it as lost if the ring is full. Returns whether it was kept.
    ///
    /// `time` is in microseconds, by a clock that all sensors share, and may wrap. Give all frames
    /// of a packet that packet's time.
    #[inline]
    pub fn push(&mut self, frame: F, time: u32) -> bool {
        push_timed(&mut self.ring, frame.readings().as_ref(), time)
    }

    /// Records that `count` frames are missing here, as after a bus error.
    pub fn lose(&mut self, count: u32) {
        self.ring.lose(count);
    }

    /// How many frames have been lost, wrapping.
    pub fn lost(&self) -> u32 {
        self.ring.lost()
    }
}

/// The words of a ring for this many `frames` of `channels` readings, each with its time.
pub const fn ring_len<R: Reading>(channels: usize, frames: usize) -> usize {
    frames.saturating_mul(frame_len::<R>(channels))
}

/// Adds `readings` and their `time` to a sensor's `ring`, or counts them as lost.
#[inline]
pub fn push_timed<R: Reading>(ring: &mut Producer<'_, i32>, readings: &[R], time: u32) -> bool {
    ring.push_frame_with(frame_len::<R>(readings.len()), |words| {
        words[0] = time.cast_signed();
        let slots = bytemuck::cast_slice_mut::<_, R>(&mut words[1..]);
        slots.iter_mut().zip(readings).for_each(|(slot, reading)| *slot = *reading);
    })
}

impl<W: Deref<Target = [i32]>, B: Buffer<Item = i32>> Aligner<W, B> {
    /// Takes from the sensors' `rings` what the next instant needs, and gives that if it can.
    ///
    /// `watch` is shown the aligner's memory and each frame or gap, before that is taken.
    pub fn pull<R: Reading>(
        &mut self,
        rings: &mut [Consumer<'_, i32>],
        mut watch: impl FnMut(&[i32], usize, Event<&[i32]>),
    ) -> Option<Instant> {
        loop {
            let needed = match self.advance() {
                Ok(instant) => return Some(instant),
                Err(needed) => needed,
            };
            // While one sensor is silent, the others' oldest frames are of no use. Taking them
            // keeps their rings from overflowing, so all is ready when it is back.
            if !self.take::<R>(rings, needed, &mut watch)
                && !self.take::<R>(rings, rings.iter().position(Consumer::is_crowded)?, &mut watch)
            {
                return None;
            }
        }
    }

    /// Takes the next frame or gap of `sensor`, and says whether there was one.
    #[inline(never)]
    fn take<R: Reading>(
        &mut self,
        rings: &mut [Consumer<'_, i32>],
        sensor: usize,
        watch: &mut impl FnMut(&[i32], usize, Event<&[i32]>),
    ) -> bool {
        let len = self.frame_len::<R>(sensor);
        match rings.get_mut(sensor).and_then(Consumer::lend) {
            Some(Event::Gap(lost)) => {
                watch(self.memory(), sensor, Event::Gap(lost));
                self.lose(sensor);
                true
            }
            Some(Event::Data(words)) if words.len() >= len => {
                watch(self.memory(), sensor, Event::Data(&words[..len]));
                self.push(sensor, &words[..len]);
                words.commit(len).is_ok()
            }
            _ => false,
        }
    }
}

/// The main loop's end of `N` sensors, whose frames it joins into whole ones of type `F`.
pub struct Sensors<'a, F: Frame, const N: usize> {
    aligner: Aligner<&'a [i32], &'a mut [i32]>,
    rings: [Consumer<'a, i32>; N],
    whole: fn(&[F::Reading]) -> F,
}

impl<'a, F: Frame + Copy, const N: usize> Sensors<'a, F, N> {
    /// Joins the frames in `rings`, which are in the order of the alignment's sensors.
    ///
    /// `storage` needs [`Alignment::storage_len`] words. `whole` makes a frame of its readings.
    pub fn new(
        alignment: &Alignment<'a>,
        storage: &'a mut [i32],
        rings: [Consumer<'a, i32>; N],
        whole: fn(&[F::Reading]) -> F,
    ) -> Result<Self, TooSmall> {
        TooSmall::check(alignment.sensor_count(), N)?;
        Ok(Self { aligner: Aligner::new(alignment, storage)?, rings, whole })
    }

    /// Gives `feed` whole frames and gaps until a window is whole, and says whether one is.
    ///
    /// If not, a sensor's next frame has yet to come.
    #[must_use = "the window is gone at the next step"]
    pub fn advance<B: Buffer<Item: ModelInput>, W: StepBuffer, const EVENTS: usize>(
        &mut self,
        feed: &mut Feed<'_, F, B, W, EVENTS>,
    ) -> bool {
        while let Some((lost, frame)) = self.next(|_, _, _| ()) {
            if lost > 0 {
                feed.gap(lost);
            }
            if feed.push(frame) {
                return true;
            }
        }
        false
    }

    /// Starts afresh under the `alignment` of a [plan](crate::update::Plan::alignment). The frames
    /// that wait in the rings are kept.
    pub fn load(&mut self, alignment: &Alignment<'a>) -> Result<(), TooSmall> {
        TooSmall::check(alignment.sensor_count(), N)?;
        self.aligner.load(alignment)
    }

    pub(crate) fn alignment(&self) -> Alignment<'a> {
        self.aligner.alignment()
    }

    pub(crate) fn restart(&mut self) {
        self.aligner.restart();
    }

    /// The next whole frame, after how many are missing before it.
    pub(crate) fn next(
        &mut self,
        watch: impl FnMut(&[i32], usize, Event<&[i32]>),
    ) -> Option<(u32, F)> {
        let instant = self.aligner.pull::<F::Reading>(&mut self.rings, watch)?;
        Some((instant.lost, (self.whole)(self.aligner.read(instant))))
    }

    /// How many frames each sensor has lost, wrapping: to a full ring, or as it has reported.
    pub fn lost(&self) -> [u32; N] {
        self.rings.each_ref().map(Consumer::lost)
    }
}

impl<F> fmt::Debug for Inlet<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inlet").field("lost", &self.ring.lost()).finish_non_exhaustive()
    }
}

impl<F: Frame, const N: usize> fmt::Debug for Sensors<'_, F, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sensors").field("rings", &self.rings).finish_non_exhaustive()
    }
}
