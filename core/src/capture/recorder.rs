use core::fmt;
use core::marker::PhantomData;

use super::outbox::{Outbox, Outlet};
use super::write::{
    CHANNEL_OVERHEAD, Constants, EVENTS_OVERHEAD, FRAMES_OVERHEAD, HEADER_OVERHEAD, Key,
    SCORED_OVERHEAD, STEPS_OVERHEAD,
};
use super::{Frames, Scored, WindowMark, window_crc};
use crate::buffer::{Buffer, TooSmall};
use crate::event::{DetectError, Events, Score, Scores};
use crate::feed::{Channel, Feed, Frame, NoSteps, Queued, Recipe, StepBuffer};
use crate::format::tfrecord;
use crate::queue::ring::{Consumer, Event};
use crate::signal::Steps;
use crate::window::{ModelInput, Reading, Window};
use crate::wire::Portable;

/// The most frames in a record, and so the most unrecorded frames at a power cut.
const RUN_FRAMES: usize = 32;

/// The minimum run size with signal steps. Their frames are often small and frequent, so longer
/// runs reduce the per-record overhead on the link.
const LONG_RUN_BYTES: usize = 512;

/// How many runs come between two headers.
const RUNS_PER_HEADER: u8 = 16;

/// The least storage for a capture under `recipe`, in bytes: a header and three runs of frames.
///
/// More storage tolerates longer stalls of the sink.
pub const fn storage_len<F: Frame + ?Sized, M, const EVENTS: usize>(
    recipe: &Recipe<'_, F, M, EVENTS>,
) -> usize {
    least_storage::<F>(recipe.inputs(), recipe.steps(), recipe.events())
}

#[inline(always)]
const fn least_storage<F: Frame + ?Sized>(
    mut inputs: &[Channel<'_>],
    steps: Option<&Steps<'_>>,
    events: Option<&Events<'_>>,
) -> usize {
    let mut len = HEADER_OVERHEAD
        + 2 * FRAMES_OVERHEAD
        + 3 * run_len(frame_len::<F>(inputs), steps.is_some());
    if let Some(steps) = steps {
        len += STEPS_OVERHEAD + size_of::<i32>() * steps.memory_len();
    }
    if let Some(events) = events {
        len += EVENTS_OVERHEAD;
        if let Some(detector) = events.detector() {
            len += SCORED_OVERHEAD + size_of::<f32>() * detector.labels();
        }
    }
    while let [channel, rest @ ..] = inputs {
        len += CHANNEL_OVERHEAD + channel.name().len();
        inputs = rest;
    }
    len
}

const fn frame_len<F: Frame + ?Sized>(inputs: &[Channel<'_>]) -> usize {
    inputs.len() * size_of::<F::Reading>()
}

#[inline(always)]
const fn run_len(frame_len: usize, has_steps: bool) -> usize {
    let len = RUN_FRAMES * frame_len;
    if has_steps && len < LONG_RUN_BYTES { LONG_RUN_BYTES } else { len }
}

/// A [`Feed`] whose input and output are recorded in the bytes of `S`.
pub struct Capture<
    'a,
    F: Frame + ?Sized,
    B: Buffer,
    S,
    W: StepBuffer = NoSteps,
    const EVENTS: usize = 0,
> {
    feed: Feed<'a, F, B, W, EVENTS>,
    log: Log<'a, F, B::Item, S, W, EVENTS>,
    scoring: [Scoring; EVENTS],
}

#[derive(Clone, Copy, Default)]
struct Scoring {
    /// How many times the detector has been given scores.
    count: u64,
    /// Whether the current window's record was dropped. Its scores would only keep others out.
    is_window_dropped: bool,
}

struct Log<'a, F: ?Sized, M, S, W: StepBuffer, const EVENTS: usize> {
    constants: Constants<'a, F, M, W, EVENTS>,
    /// The current run's readings, followed by the outbox of records that are waiting to be sent.
    storage: S,
    outbox: Outbox,
    /// The number of frames in the current run.
    held: usize,
    /// Running totals. `frames` excludes the current run.
    frames: u64,
    lost: u64,
    windows: u64,
    dropped: u64,
    runs_until_header: u8,
    /// Whether to send the steps' state with the next window, so that a reader can resynchronise.
    /// Set after a header or a dropped record.
    owes_memory: bool,
    /// The time of the latest step, and the wrapping count of frames that had reached the ring.
    time: u32,
    arrived: u32,
}

impl<'a, F, B, S, W: StepBuffer, const EVENTS: usize> Capture<'a, F, B, S, W, EVENTS>
where
    F: Frame + ?Sized,
    B: Buffer<Item: ModelInput>,
    S: Buffer<Item = u8>,
{
    /// Restarts `feed` and records it in `storage`, of at least [`storage_len`] bytes.
    ///
    /// `tick_hz` is the rate of the clock given to [`advance`](Self::advance), or 0 if there
    /// is none. A capture takes up to 256 channels.
    pub fn new(
        mut feed: Feed<'a, F, B, W, EVENTS>,
        mut storage: S,
        tick_hz: u32,
    ) -> Result<Self, TooSmall> {
        let constants = Constants { recipe: feed.recipe(), tick_hz, step_storage: PhantomData };
        TooSmall::check(constants.inputs().len(), Key::MAX_CHANNELS)?;
        storage.grow_to(least_storage::<F>(
            constants.inputs(),
            feed.steps(),
            feed.recipe().events(),
        ))?;
        feed.restart();
        let log = Log {
            constants,
            storage,
            outbox: Outbox::default(),
            held: 0,
            frames: 0,
            lost: 0,
            windows: 0,
            dropped: 0,
            runs_until_header: 0,
            owes_memory: false,
            time: 0,
            arrived: 0,
        };
        Ok(Self { feed, log, scoring: [Scoring::default(); EVENTS] })
    }

    /// As [`Feed::window`].
    pub fn window(&self) -> Window<'_, B::Item> {
        self.feed.window()
    }

    /// The wrapped feed.
    pub fn feed(&self) -> &Feed<'a, F, B, W, EVENTS> {
        &self.feed
    }

    /// As [`Feed::detect`], and records the scores and the outcome.
    pub fn detect<T: Score>(&mut self, scores: &[T]) -> Result<Option<usize>, DetectError> {
        self.detect_any(Scores::of(scores))
    }

    /// As [`detect`](Self::detect), for scores whose type is known only at run time.
    #[doc(hidden)]
    pub fn detect_any(&mut self, scores: Scores<'_>) -> Result<Option<usize>, DetectError> {
        let found = self.feed.detect_any(scores)?;
        for Scoring { count, is_window_dropped } in &mut self.scoring {
            let (window, hold) = (self.log.windows - 1, self.feed.hold());
            if !*is_window_dropped {
                self.log.add(&Scored { number: *count, window, scores, found, hold });
            }
            *count += 1;
        }
        Ok(found)
    }

    /// Where records of other kinds go.
    #[doc(hidden)]
    pub fn outlet(&mut self) -> Outlet<'_> {
        let (run_len, Log { storage, outbox, runs_until_header, .. }) =
            (self.log.run_len(), &mut self.log);
        Outlet {
            outbox,
            slots: &mut storage.slots_mut()[run_len..],
            is_header_due: *runs_until_header == 0,
        }
    }

    /// Whether its storage would do for a feed of `recipe`.
    #[doc(hidden)]
    pub fn has_room_for(&self, recipe: &Recipe<'_, F, B::Item, EVENTS>) -> bool {
        storage_len(recipe) <= self.log.storage.slots().len()
    }

    /// A new capture of what `remake` makes of its feed, after the bytes that are still pending.
    #[doc(hidden)]
    #[must_use]
    pub fn with_feed(
        self,
        remake: impl FnOnce(Feed<'a, F, B, W, EVENTS>) -> Feed<'a, F, B, W, EVENTS>,
    ) -> Self {
        let (feed, old) = (remake(self.feed), self.log);
        let log = Log {
            constants: Constants { recipe: feed.recipe(), ..old.constants },
            held: 0,
            frames: 0,
            lost: 0,
            windows: 0,
            dropped: old.dropped + old.held as u64,
            runs_until_header: 0,
            ..old
        };
        Self { feed, log, scoring: [Scoring::default(); EVENTS] }
    }

    /// Writes a record of any frames and losses not yet recorded. Call it before stopping.
    pub fn flush(&mut self) {
        self.log.end_run(None, None);
    }

    /// The next bytes for the sink, in one piece. More may follow once they are consumed.
    pub fn pending(&self) -> &[u8] {
        self.log.outbox.front(&self.log.storage.slots()[self.log.run_len()..])
    }

    /// Says that the sink has taken `count` of the [`pending`](Self::pending) bytes.
    pub fn consume(&mut self, count: usize) -> Result<(), TooSmall> {
        self.log.outbox.consume(&self.log.storage.slots()[self.log.run_len()..], count)
    }

    /// How many frames the feed took that are in no record, because the sink was too slow.
    pub fn dropped(&self) -> u64 {
        self.log.dropped
    }

    /// Calls `write` with up to `limit` pending bytes. It must send all that it is given.
    ///
    /// This is for a UART that can only block, like those of `embassy-rp` and `embassy-nrf`.
    /// `limit` bounds how long the main loop blocks, while frames wait in the ring.
    pub fn send_with<E>(
        &mut self,
        mut limit: usize,
        mut write: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        while let count @ 1.. = self.pending().len().min(limit) {
            write(&self.pending()[..count])?;
            limit -= self.consume(count).map_or(limit, |()| count);
        }
        Ok(())
    }

    /// Writes pending bytes for as long as `sink` can take them without blocking.
    ///
    /// A UART with no FIFO takes one byte a call, so do not sleep while any are pending.
    /// The traits are those of `embedded-io` 0.7. Any other sink can use [`pending`](Self::pending).
    #[cfg(feature = "embedded-io")]
    pub fn send<U>(&mut self, sink: &mut U) -> Result<(), U::Error>
    where
        U: embedded_io::Write + embedded_io::WriteReady,
    {
        while !self.pending().is_empty() && sink.write_ready()? && self.send_some(sink)? {}
        Ok(())
    }

    /// Writes every pending byte, blocking if `sink` does. Meanwhile frames wait in the ring.
    ///
    /// The trait is that of `embedded-io` 0.7.
    #[cfg(feature = "embedded-io")]
    pub fn send_all<U: embedded_io::Write>(&mut self, sink: &mut U) -> Result<(), U::Error> {
        while !self.pending().is_empty() && self.send_some(sink)? {}
        sink.flush()
    }

    fn step(&mut self, ring: &mut Consumer<'_, F::Slot>, now: u32) -> bool
    where
        F: Queued,
    {
        let log = &mut self.log;
        log.time = now;
        let channels = log.constants.inputs().len();
        let waiting = ring.len() / F::slots_per_frame(channels);
        log.arrived = (log.frames as u32).wrapping_add((log.held + waiting) as u32);
        let is_whole = self.feed.advance_watched(ring, |event| match event {
            Event::Data(slots) => F::frames(slots, channels).for_each(|frame| log.push(frame)),
            Event::Gap(lost) => log.gap(lost),
        });
        if is_whole {
            let (crc, dropped) = (window_crc(self.feed.window().samples()), log.dropped);
            log.end_run(Some(WindowMark { number: log.windows, crc }), self.feed.memory());
            log.windows += 1;
            self.scoring.iter_mut().for_each(|it| it.is_window_dropped = log.dropped > dropped);
        } else if log.waits_for_trigger_with_memory() {
            log.end_run(None, self.feed.memory());
        }
        is_whole
    }

    #[cfg(feature = "embedded-io")]
    fn send_some<U: embedded_io::Write>(&mut self, sink: &mut U) -> Result<bool, U::Error> {
        let written = sink.write(self.pending())?;
        Ok(written > 0 && self.consume(written).is_ok())
    }
}

impl<
    F: Frame + Copy,
    B: Buffer<Item: ModelInput>,
    S: Buffer<Item = u8>,
    W: StepBuffer,
    const EVENTS: usize,
> Capture<'_, F, B, S, W, EVENTS>
{
    /// As [`Feed::advance`]. `now` is the time in ticks, and may wrap.
    #[must_use = "the window is gone at the next step"]
    pub fn advance(&mut self, ring: &mut Consumer<'_, F>, now: u32) -> bool {
        self.step(ring, now)
    }
}

impl<
    R: Reading,
    B: Buffer<Item: ModelInput>,
    S: Buffer<Item = u8>,
    W: StepBuffer,
    const EVENTS: usize,
> Capture<'_, [R], B, S, W, EVENTS>
{
    /// As [`Feed::advance_readings`]. `now` is the time in ticks, and may wrap.
    #[must_use = "the window is gone at the next step"]
    pub fn advance_readings(&mut self, ring: &mut Consumer<'_, R>, now: u32) -> bool {
        self.step(ring, now)
    }
}

impl<F: Frame + ?Sized, M: ModelInput, S: Buffer<Item = u8>, W: StepBuffer, const EVENTS: usize>
    Log<'_, F, M, S, W, EVENTS>
{
    #[inline(always)]
    fn frame_len(&self) -> usize {
        frame_len::<F>(self.constants.inputs())
    }

    #[inline(always)]
    fn run_len(&self) -> usize {
        run_len(self.frame_len(), W::HAS_STEPS)
    }

    fn push(&mut self, frame: &F) {
        let is_full = match W::HAS_STEPS {
            true => (self.held + 1) * self.frame_len() > self.run_len(),
            false => self.held == RUN_FRAMES,
        };
        // A full run is written only when another frame arrives, since its last frame could have
        // ended a window, whose mark belongs in the same record.
        if is_full {
            self.end_run(None, None);
        }
        let (readings, len) = (frame.readings(), self.frame_len());
        let slots = &mut self.storage.slots_mut()[self.held * len..][..len];
        let bytes: &[u8] = bytemuck::cast_slice(readings.as_ref());
        slots.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = *byte);
        self.held += 1;
    }

    /// Whether to send the steps' state now. The next triggered window may be far off, and a reader
    /// that had to wait for it could not check it. Runs stay at least half full.
    #[inline(always)]
    fn waits_for_trigger_with_memory(&self) -> bool {
        self.constants.recipe.events().and_then(Events::trigger).is_some()
            && self.owes_memory
            && 2 * self.held * self.frame_len() >= self.run_len()
    }

    /// Adds a record of scores. If it does not fit, its number shows that it is missing.
    fn add(&mut self, scored: &Scored<'_>) {
        let run_len = self.run_len();
        let slots = &mut self.storage.slots_mut()[run_len..];
        self.outbox.append(slots, |tail| tfrecord::write(tail, Portable, scored));
    }

    fn gap(&mut self, lost: u32) {
        if self.held > 0 {
            self.end_run(None, None);
        }
        self.lost += u64::from(lost);
    }

    #[inline(never)]
    fn end_run(&mut self, window: Option<WindowMark>, memory: Option<&[u8]>) {
        let (frame_len, run_len) = (self.frame_len(), self.run_len());
        let (run, slots) = self.storage.slots_mut().split_at_mut(run_len);
        let end = self.frames + self.held as u64;
        let frames = Frames {
            first: self.frames,
            lost: self.lost,
            readings: &run[..self.held * frame_len],
            time: self.time,
            backlog: (self.arrived.wrapping_sub(end as u32) as i32).max(0) as u32,
            window,
            memory: None,
        };

        if self.runs_until_header == 0
            && self.outbox.append(slots, |tail| tfrecord::write(tail, Portable, &self.constants))
        {
            self.runs_until_header = RUNS_PER_HEADER;
            self.owes_memory = W::HAS_STEPS;
        }
        let memory = memory.filter(|_| W::HAS_STEPS && self.owes_memory);
        // Drop runs while a header is due, or a slow sink might never have room for the header.
        if self.runs_until_header > 0
            && self
                .outbox
                .append(slots, |tail| tfrecord::write(tail, Portable, &Frames { memory, ..frames }))
        {
            self.runs_until_header -= 1;
            self.owes_memory &= memory.is_none();
        } else {
            self.owes_memory = W::HAS_STEPS;
            self.dropped += self.held as u64;
        }
        (self.frames, self.held) = (end, 0);
    }
}

impl<F: Frame + ?Sized, B: Buffer, S, W: StepBuffer, const EVENTS: usize> fmt::Debug
    for Capture<'_, F, B, S, W, EVENTS>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Capture")
            .field("feed", &self.feed)
            .field("windows", &self.log.windows)
            .field("dropped", &self.log.dropped)
            .finish_non_exhaustive()
    }
}
