use core::fmt;
use core::ops::{Deref, DerefMut};

use super::journal::Journal;
use super::recorder::{Capture, storage_len};
use crate::align::{Alignment, Sensors};
use crate::buffer::{Buffer, TooSmall};
use crate::feed::{Feed, Frame, NoSteps, Recipe, StepBuffer};
use crate::queue::ring::Ring;
use crate::window::ModelInput;

/// The least storage for an [`AlignedCapture`], in bytes.
pub const fn aligned_storage_len<F: Frame, M, const EVENTS: usize>(
    recipe: &Recipe<'_, F, M, EVENTS>,
    alignment: &Alignment<'_>,
) -> usize {
    storage_len(recipe) + Journal::storage_len(alignment) + Journal::waiting_len(alignment)
}

/// A [`Capture`] of joined sensors, which also records each sensor's own frames and times.
///
/// It has all of a capture's methods, such as `window` and `send`.
pub struct AlignedCapture<
    'a,
    F: Frame,
    B: Buffer,
    const SENSORS: usize,
    W: StepBuffer = NoSteps,
    const EVENTS: usize = 0,
> {
    capture: Capture<'a, F, B, &'a mut [u8], W, EVENTS>,
    sensors: Sensors<'a, F, SENSORS>,
    journal: Journal<'a>,
}

impl<'a, F, B, const SENSORS: usize, W: StepBuffer, const EVENTS: usize>
    AlignedCapture<'a, F, B, SENSORS, W, EVENTS>
where
    F: Frame + Copy,
    B: Buffer<Item: ModelInput>,
{
    /// As [`Capture::new`], with `storage` of at least [`aligned_storage_len`] bytes.
    pub fn new(
        feed: Feed<'a, F, B, W, EVENTS>,
        mut sensors: Sensors<'a, F, SENSORS>,
        storage: &'a mut [u8],
        tick_hz: u32,
    ) -> Result<Self, TooSmall> {
        let alignment = sensors.alignment();
        TooSmall::check(aligned_storage_len(feed.recipe(), &alignment), storage.len())?;
        let (own, records) = storage.split_at_mut(Journal::storage_len(&alignment));
        let journal = Journal::new(&alignment, own)?;
        sensors.restart();
        Ok(Self { capture: Capture::new(feed, records, tick_hz)?, sensors, journal })
    }

    /// As [`Sensors::advance`]. `now` is the time in ticks, and may wrap.
    #[must_use = "the window is gone at the next step"]
    pub fn advance(&mut self, now: u32) -> bool {
        let Self { capture, sensors, journal } = self;
        while let Some((lost, frame)) = sensors
            .next(|memory, sensor, event| journal.add(capture.outlet(), memory, sensor, event))
        {
            journal.count_frame();
            // A capture takes its frames and gaps from a ring.
            let mut ring = Ring::new([frame]);
            let (mut tx, mut rx) = ring.split();
            tx.lose(lost);
            tx.push(frame);
            if capture.advance(&mut rx, now) {
                return true;
            }
        }
        false
    }

    /// As [`Capture::flush`].
    pub fn flush(&mut self) {
        self.capture.flush();
        self.journal.flush(self.capture.outlet());
    }

    /// The sensors that it takes its frames from.
    pub fn sensors(&self) -> &Sensors<'a, F, SENSORS> {
        &self.sensors
    }

    /// Ends the capture, and gives the sensors back.
    pub fn into_sensors(self) -> Sensors<'a, F, SENSORS> {
        self.sensors
    }
}

impl<'a, F: Frame, B: Buffer, const SENSORS: usize, W: StepBuffer, const EVENTS: usize> Deref
    for AlignedCapture<'a, F, B, SENSORS, W, EVENTS>
{
    type Target = Capture<'a, F, B, &'a mut [u8], W, EVENTS>;

    fn deref(&self) -> &Self::Target {
        &self.capture
    }
}

impl<F: Frame, B: Buffer, const SENSORS: usize, W: StepBuffer, const EVENTS: usize> DerefMut
    for AlignedCapture<'_, F, B, SENSORS, W, EVENTS>
{
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.capture
    }
}

impl<F: Frame, B: Buffer, const SENSORS: usize, W: StepBuffer, const EVENTS: usize> fmt::Debug
    for AlignedCapture<'_, F, B, SENSORS, W, EVENTS>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AlignedCapture").field(&self.capture).field(&self.sensors).finish()
    }
}
