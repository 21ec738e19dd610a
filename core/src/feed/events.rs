//! What a feed does for a trigger and a detector, and where it keeps their state.

use bytemuck::Pod;

use crate::buffer::{Buffer, TooSmall};
use crate::event::{DetectError, Events, Gate, History, Hold, Scores, Trigger, Word};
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

/// The words that were set aside. They are found only when they are used, which is seldom.
struct Words<'s, B, const EVENTS: usize>(&'s mut Storage<B, EVENTS>);

impl<B: Buffer<Item: Pod>, const EVENTS: usize> Storage<B, EVENTS> {
    fn words(&self) -> &[Word] {
        bytemuck::cast_slice(&self.all.slots()[self.slots().len()..])
    }

    fn words_mut(&mut self) -> &mut [Word] {
        let start = self.slots().len();
        bytemuck::cast_slice_mut(&mut self.all.slots_mut()[start..])
    }
}

impl<B: Buffer<Item: Pod>, const EVENTS: usize> Buffer for Words<'_, B, EVENTS> {
    type Item = Word;

    fn slots(&self) -> &[Word] {
        self.0.words()
    }

    fn slots_mut(&mut self) -> &mut [Word] {
        self.0.words_mut()
    }
}

/// The state of a feed's events, apart from their words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Watch<'a> {
    events: &'a Events<'a>,
    gate: Gate,
    history: History,
    pub hold: Hold,
    /// Whether the detector has had the scores of the current window.
    is_scored: bool,
}

/// The windows of a feed.
type Cut<B, C, const EVENTS: usize> = Windows<Storage<B, EVENTS>, C>;

impl<'a> Watch<'a> {
    pub fn new(events: &'a Events<'a>) -> Self {
        let gate = events.trigger().map_or(Gate::IDLE, Gate::new);
        Self { events, gate, history: History::default(), hold: Hold(0), is_scored: false }
    }

    #[inline(always)]
    pub fn trigger(&self) -> Option<&'a Trigger<'a>> {
        self.events.trigger()
    }

    /// All starts afresh but the hold, which goes by time.
    pub fn gap(&mut self, lost: u32) {
        self.hold.pass(lost);
        *self = Self { hold: self.hold, ..Self::new(self.events) };
    }

    pub fn restart(&mut self) {
        *self = Self::new(self.events);
    }

    /// Takes the level of each row that has just gone into `windows`. Unless a triggered window ends
    /// with the last, it moves the partial window on, to where the next one may end.
    #[inline(always)]
    pub fn follow<B: Buffer<Item: Pod>, C: ChannelCount, const EVENTS: usize>(
        &mut self,
        trigger: &Trigger<'_>,
        windows: &mut Cut<B, C, EVENTS>,
        levels: impl Iterator<Item = u64>,
    ) {
        let (mut queue, mut has_ended) = (Words(windows.storage_mut()), false);
        for level in levels {
            has_ended = self.gate.take(trigger, &mut queue, trigger.fires_at(level));
        }
        if !has_ended {
            windows.put_off_to(self.gate.soonest(trigger));
        }
    }

    /// The rows from the end of the current window to the soonest end of the next, with a trigger.
    pub fn rows_to_next(&self) -> Option<usize> {
        self.trigger().map(|trigger| self.gate.soonest(trigger))
    }

    /// Moves on from the current window, of which there must be one.
    #[inline(never)]
    pub fn leave<B: Buffer<Item: Pod>, C: ChannelCount, const EVENTS: usize>(
        &mut self,
        windows: &mut Cut<B, C, EVENTS>,
    ) {
        self.is_scored = false;
        match self.rows_to_next() {
            Some(rows) => windows.leave_for(rows),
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
        let state = [wait, due, queued, len, next, self.hold.0, self.is_scored.into()];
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
        let history = History { len: up_to(average)?, next: up_to(average - 1)? };
        let (hold, is_scored) = (Hold(up_to(any)?), up_to(1)? == 1);
        let words = state.bytes(self.events.state_len() * size_of::<Word>())?;
        Ok((Self { gate, history, hold, is_scored, ..*self }, words))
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
