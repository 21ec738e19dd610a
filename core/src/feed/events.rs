//! What a feed does for a trigger and a detector, and where it keeps their state.

use bytemuck::Pod;

use super::Frame;
use crate::buffer::{Buffer, TooSmall};
use crate::event::{DetectError, Events, Gate, History, Hold, Levels, Scores, Trigger, Word};
use crate::window::{ChannelCount, Reading, Windows};
use crate::wire::{Cursor, RestoreError, Sink};

/// A feed's storage, less the samples at its end that its events keep their words in.
pub(super) struct Storage<B, const EVENTS: usize> {
    all: B,
    set_aside: [usize; EVENTS],
}

/// The samples of type `M` that hold the state of `events`.
pub(super) const fn samples_for<M>(events: &Events<'_>) -> usize {
    (events.state_len() * size_of::<Word>()).div_ceil(size_of::<M>())
}

impl<B: Buffer, const EVENTS: usize> Storage<B, EVENTS> {
    #[inline(always)]
    pub fn new(all: B, events: &[Events<'_>; EVENTS]) -> Self {
        Self { all, set_aside: events.each_ref().map(samples_for::<B::Item>) }
    }

    pub fn into_all(self) -> B {
        self.all
    }

    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [B::Item] {
        self.all.slots_mut()
    }

    pub fn whole_capacity(&self) -> usize {
        self.all.capacity()
    }

    #[inline(always)]
    fn set_aside(&self) -> usize {
        self.set_aside.first().copied().unwrap_or(0)
    }
}

impl<B: Buffer, const EVENTS: usize> Buffer for Storage<B, EVENTS> {
    type Item = B::Item;

    #[inline(always)]
    fn slots(&self) -> &[B::Item] {
        let all = self.all.slots();
        &all[..all.len().saturating_sub(self.set_aside())]
    }

    #[inline(always)]
    fn slots_mut(&mut self) -> &mut [B::Item] {
        let (set_aside, all) = (self.set_aside(), self.all.slots_mut());
        let len = all.len().saturating_sub(set_aside);
        &mut all[..len]
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        self.all.capacity().saturating_sub(self.set_aside())
    }

    #[inline(always)]
    fn grow_to(&mut self, len: usize) -> Result<(), TooSmall> {
        self.all.grow_to(len.saturating_add(self.set_aside()))
    }
}

impl<B: Buffer<Item: Pod>, const EVENTS: usize> Storage<B, EVENTS> {
    /// The words that were set aside.
    fn words(&self) -> &[Word] {
        bytemuck::cast_slice(&self.all.slots()[self.slots().len()..])
    }

    fn words_mut(&mut self) -> &mut [Word] {
        let start = self.slots().len();
        bytemuck::cast_slice_mut(&mut self.all.slots_mut()[start..])
    }
}

/// The state of a feed's events, apart from their words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Watch<'a> {
    events: &'a Events<'a>,
    /// Those of any trigger. Each row reaches them sooner here.
    pub levels: Levels<'a>,
    gate: Gate,
    /// The rows that the gate has not been told of. Most rows need only be counted here.
    untold: u32,
    /// Whether there are no signal steps, so that those rows are time for the hold too.
    rows_are_frames: bool,
    history: History,
    pub hold: Hold,
    /// Whether the detector has had the scores of the current window.
    is_scored: bool,
}

#[inline(always)]
fn fires<R: Frame + ?Sized>(levels: &Levels<'_>, row: &R) -> bool {
    levels.fire_at(levels.of(row.readings().as_ref().iter().copied()))
}

/// Passes over `skipped` rows, and counts those of the next `most` that come before one that fires.
// Not inlined, so that its loop has all the registers.
#[inline(never)]
fn quiet_rows<'r, R: Frame + ?Sized + 'r>(
    levels: &Levels<'_>,
    mut rows: impl Iterator<Item = &'r R>,
    skipped: u32,
    most: u32,
) -> u32 {
    if most > 0 && skipped > 0 {
        rows.nth(skipped as usize - 1);
    }
    let mut left = most;
    while left > 0 && rows.next().is_some_and(|row| !fires(levels, row)) {
        left -= 1;
    }
    most - left
}

/// The windows of a feed.
type Cut<B, C, const EVENTS: usize> = Windows<Storage<B, EVENTS>, C>;

impl<'a> Watch<'a> {
    pub fn new(events: &'a Events<'a>, rows_are_frames: bool) -> Self {
        let gate = events.trigger().map_or(Gate::IDLE, Gate::new);
        let (history, hold) = Default::default();
        let levels = events.trigger().map(Trigger::levels).unwrap_or_default();
        Self { events, levels, gate, untold: 0, rows_are_frames, history, hold, is_scored: false }
    }

    fn trigger(&self) -> Option<&'a Trigger<'a>> {
        self.events.trigger()
    }

    /// All starts afresh but the hold, which goes by time.
    pub fn gap(&mut self, lost: u32) {
        self.hold.pass(lost.saturating_add(self.untold * u32::from(self.rows_are_frames)));
        *self = Self { hold: self.hold, ..Self::new(self.events, self.rows_are_frames) };
    }

    pub fn restart(&mut self) {
        *self = Self::new(self.events, self.rows_are_frames);
    }

    /// Whether `row` would start a window, if it came next.
    #[inline(always)]
    pub fn is_fired_by<R: Frame + ?Sized>(&self, row: &R) -> bool {
        self.untold >= self.gate.wait && self.levels.are_set() && fires(&self.levels, row)
    }

    /// Takes the first `count` of `rows`, which have just gone into `windows`. Afterwards, those
    /// have a whole window only if a triggered one ends with the last row.
    #[inline(always)]
    pub fn follow<
        'r,
        R: Frame + ?Sized + 'r,
        B: Buffer<Item: Pod>,
        C: ChannelCount,
        const EVENTS: usize,
    >(
        &mut self,
        windows: &mut Cut<B, C, EVENTS>,
        mut rows: impl Iterator<Item = &'r R> + Clone,
        mut count: u32,
    ) {
        let mut has_opened = false;
        loop {
            let held = self.gate.wait.saturating_sub(self.untold).min(count);
            let quiet = held + quiet_rows(&self.levels, rows.clone(), held, count - held);
            self.untold += quiet;
            if quiet == count {
                break;
            }
            self.open(windows.storage_mut());
            rows.nth(quiet as usize);
            (count, has_opened) = (count - quiet - 1, true);
            self.untold += 1;
        }
        if has_opened || windows.is_whole() {
            self.settle(windows);
        }
    }

    /// As [`follow`](Self::follow), for one row that does not fire.
    #[inline(always)]
    pub fn pass_quiet_row<B: Buffer<Item: Pod>, C: ChannelCount, const EVENTS: usize>(
        &mut self,
        windows: &mut Cut<B, C, EVENTS>,
    ) {
        self.untold += 1;
        if windows.is_whole() {
            self.settle(windows);
        }
    }

    #[cold]
    #[inline(never)]
    fn open<B: Buffer<Item: Pod>, const EVENTS: usize>(
        &mut self,
        storage: &mut Storage<B, EVENTS>,
    ) {
        let (Some(trigger), queue) = (self.trigger(), storage.words_mut()) else { return };
        self.tell_gate(queue);
        self.gate.open(trigger, queue);
    }

    /// Moves the partial window on to where the next triggered one may end, unless one ends here.
    #[cold]
    #[inline(never)]
    fn settle<B: Buffer<Item: Pod>, C: ChannelCount, const EVENTS: usize>(
        &mut self,
        windows: &mut Cut<B, C, EVENTS>,
    ) {
        let has_ended = self.tell_gate(windows.storage_mut().words_mut());
        if let Some(trigger) = self.trigger().filter(|_| !has_ended) {
            windows.put_off_to(self.gate.soonest(trigger));
        }
    }

    /// Says whether a window ends with the rows that the gate had not been told of.
    fn tell_gate(&mut self, queue: &mut [Word]) -> bool {
        let rows = core::mem::take(&mut self.untold);
        self.hold.pass(if self.rows_are_frames { rows } else { 0 });
        self.gate.pass(rows, queue)
    }

    /// With a trigger, the fewest rows with which another window can end.
    pub fn rows_to_next(&self) -> Option<usize> {
        let trigger = self.trigger()?;
        let to_fire = self.gate.wait.saturating_sub(self.untold) as usize;
        Some(match self.gate.due {
            0 => to_fire.saturating_add(trigger.onward()),
            due => due.saturating_sub(self.untold).max(1) as usize,
        })
    }

    /// Moves on from the current window, of which there must be one.
    #[inline(never)]
    pub fn leave<B: Buffer<Item: Pod>, C: ChannelCount, const EVENTS: usize>(
        &mut self,
        windows: &mut Cut<B, C, EVENTS>,
    ) {
        self.is_scored = false;
        match self.trigger() {
            Some(trigger) => windows.leave_for(self.gate.soonest(trigger)),
            None => windows.leave_window(),
        }
    }

    #[inline]
    pub fn detect<B: Buffer<Item: Pod>, C: ChannelCount, const EVENTS: usize>(
        &mut self,
        windows: &mut Cut<B, C, EVENTS>,
        scores: Scores<'_>,
    ) -> Result<Option<usize>, DetectError> {
        let detector = self.events.detector().ok_or(DetectError::NoDetector)?;
        if self.is_scored || !windows.is_whole() {
            return Err(DetectError::NoWindow);
        }
        let words = windows.storage_mut().words_mut();
        let history = words.len() - detector.history_len();
        let leader = detector.add(&mut self.history, &mut words[history..], scores)?;
        self.is_scored = true;
        let fired = leader.filter(|&leader| detector.fires(leader, &mut self.hold));
        Ok(fired.map(|leader| leader.class))
    }

    /// Runs the self-test, which restarts the events.
    pub fn passes_test<R: Reading, B: Buffer<Item: Pod>, const EVENTS: usize>(
        &mut self,
        storage: &mut Storage<B, EVENTS>,
    ) -> bool {
        self.restart();
        self.events.passes_test::<R>(storage.words_mut())
    }

    pub fn write_state<B: Buffer<Item: Pod>, S: Sink, const EVENTS: usize>(
        &self,
        storage: &Storage<B, EVENTS>,
        sink: &mut S,
    ) -> Result<(), S::Error> {
        let (Gate { wait, due, queued }, History { len, next }) = (self.gate, self.history);
        let state = [wait, due, queued, self.untold, len, next, self.hold.0, self.is_scored.into()];
        for number in self.events.digests().into_iter().chain(state) {
            sink.write_varint(number.into())?;
        }
        sink.write(storage.words().as_flattened())
    }

    /// Reads what [`write_state`](Self::write_state) wrote. Returns that state, and its words.
    pub fn check_state<'s>(
        &self,
        state: &mut Cursor<'s>,
    ) -> Result<(Self, &'s [u8]), RestoreError> {
        let [trigger, detector] = self.events.digests();
        state.expect_setting("a checksum of its trigger", trigger.into())?;
        state.expect_setting("a checksum of its detector", detector.into())?;
        let mut up_to = |most: usize| state.count_up_to(most).map(|number| number as u32);
        let (any, average) =
            (u32::MAX as usize, self.events.detector().map_or(1, |it| it.average()));
        let gate =
            Gate { wait: up_to(any)?, due: up_to(any)?, queued: up_to(self.events.queue_len())? };
        let untold = up_to(self.trigger().map_or(0, |it| it.before() + it.onward()))?;
        let history = History { len: up_to(average)?, next: up_to(average - 1)? };
        let (hold, is_scored) = (Hold(up_to(any)?), up_to(1)? == 1);
        let words = state.bytes(self.events.state_len() * size_of::<Word>())?;
        Ok((Self { gate, untold, history, hold, is_scored, ..*self }, words))
    }

    pub fn load<B: Buffer<Item: Pod>, const EVENTS: usize>(
        &mut self,
        storage: &mut Storage<B, EVENTS>,
        (checked, words): (Self, &[u8]),
    ) {
        *self = checked;
        storage.words_mut().as_flattened_mut().copy_from_slice(words);
    }
}
