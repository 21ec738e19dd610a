use core::fmt;
use core::ops::Deref;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::shared::Reader;
use super::{Event, MAX_GAPS};
use crate::buffer::TooSmall;

/// The half of a [`Ring`](super::Ring) that empties it. No method waits.
pub struct Consumer<'a, T> {
    reader: Reader<'a, T>,
    /// The losses that have been handed out as gaps, wrapping.
    reported: u32,
}

impl<'a, T: Copy> Consumer<'a, T> {
    pub(super) fn new(reader: Reader<'a, T>) -> Self {
        Self { reader, reported: 0 }
    }

    /// Takes the next value or gap, if there is one yet.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<Event<T>> {
        match self.lend()? {
            Event::Gap(lost) => Some(Event::Gap(lost)),
            Event::Data(values) => {
                let value = *values.first()?;
                values.commit(1).ok()?;
                Some(Event::Data(value))
            }
        }
    }

    /// Lends the next values, in one piece and without copying, or takes the next gap.
    ///
    /// The piece is never empty, but more may be waiting behind it.
    #[inline(always)]
    pub fn lend(&mut self) -> Option<Event<Filled<'_, 'a, T>>> {
        if self.reader.claimed() == 0 {
            // Claim first: the gaps among the claimed values are then sure to be visible.
            self.reader.claim();
            if self.reader.losses().any_waits()
                && let lost @ 1.. = self.stop_at_gap()
            {
                return Some(Event::Gap(lost));
            }
        }
        (self.reader.claimed() > 0).then_some(Event::Data(Filled(&mut self.reader)))
    }

    /// Takes all that waits, if that is just `len` values in one piece, with no gap ahead.
    ///
    /// `accept` may still decline them, or give what `read` is then called with.
    /// If they were taken, this says whether the ring is now empty.
    #[inline(always)]
    pub(crate) fn take_exactly<A>(
        &mut self,
        len: usize,
        accept: impl FnOnce(&[T]) -> Option<A>,
        read: impl FnOnce(A, &[T]),
    ) -> Option<bool> {
        self.reader.take_exactly(
            len,
            |losses, values| if losses.any_waits() { None } else { accept(values) },
            read,
        )
    }

    /// Ends the claim at the next gap. If that is here, returns its losses not yet reported.
    #[cold]
    fn stop_at_gap(&mut self) -> u32 {
        let losses = self.reader.losses();
        let here = self.reader.count();
        let mut number = losses.passed.load(Relaxed);
        // Read before `opened`, so that if it covers a later gap, that gap is seen too.
        let mut lost_by_here = losses.total.load(Acquire);
        let opened = losses.opened.load(Acquire);

        let first_is_here = losses.gap(number).at.load(Relaxed) == here;
        number = number.wrapping_add(u8::from(first_is_here));
        // A gap can still grow until a value follows it.
        let is_complete = self.reader.claimed() > 0;
        if number != opened {
            let next = losses.gap(number);
            self.reader.shorten_claim(next.at.load(Relaxed).wrapping_sub(here));
            lost_by_here = next.lost_before.load(Relaxed);
        }
        if first_is_here && is_complete {
            losses.passed.store(number, Release);
        }
        if !first_is_here {
            return 0;
        }
        lost_by_here.wrapping_sub(core::mem::replace(&mut self.reported, lost_by_here))
    }

    /// How many values are waiting.
    pub fn len(&self) -> usize {
        self.reader.owned()
    }

    /// Whether no value is waiting. A gap may be.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether over half of the slots are full, or no further gap could be recorded.
    pub(crate) fn is_crowded(&self) -> bool {
        let losses = self.reader.losses();
        let gaps = losses.opened.load(Relaxed).wrapping_sub(losses.passed.load(Relaxed));
        self.len() > self.capacity() / 2 || usize::from(gaps) == MAX_GAPS
    }

    /// How many values the ring can hold.
    pub fn capacity(&self) -> usize {
        self.reader.capacity()
    }

    /// How many values have been taken since the ring was split, wrapping.
    pub fn delivered(&self) -> usize {
        self.reader.count()
    }

    /// How many values have been lost since then, wrapping, counting gaps not reached yet.
    pub fn lost(&self) -> u32 {
        self.reader.losses().total.load(Relaxed)
    }

    /// Whether the producer has been dropped, and every value and gap taken.
    pub fn is_finished(&self) -> bool {
        self.reader.losses().producer_gone.load(Acquire)
            && self.is_empty()
            && self.reported == self.lost()
    }
}

impl<T: Copy> fmt::Debug for Consumer<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Consumer")
            .field("delivered", &self.delivered())
            .field("lost", &self.lost())
            .field("len", &self.len())
            .finish()
    }
}

/// Values on loan from [`Consumer::lend`]. Dropping them leaves them in the ring.
#[must_use = "nothing is taken until the values are committed"]
pub struct Filled<'c, 'a, T>(&'c mut Reader<'a, T>);

impl<T> Filled<'_, '_, T> {
    /// Takes the first `count` values out of the ring, or none if that is more than were lent.
    #[inline(always)]
    pub fn commit(self, count: usize) -> Result<(), TooSmall> {
        self.0.release(count)
    }

    /// Takes none, and lets the next loan include values that have come since.
    pub(crate) fn give_back(self) {
        self.0.shorten_claim(0);
    }
}

impl<T> Deref for Filled<'_, '_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.0.run()
    }
}

impl<T: fmt::Debug> fmt::Debug for Filled<'_, '_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        <[T]>::fmt(self, f)
    }
}
