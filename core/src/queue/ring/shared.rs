//! Ownership of the ring's slots. This and `lender` have the only unsafe code in the crate.
//!
//! Each half counts the values it has passed, wrapping, and publishes that count.
//! The reader owns the slots of the values from `popped` to `pushed`, and the writer
//! owns the rest. A half claims a run of its own slots that does not cross the end
//! of the buffer, and then works through it without looking at the other half.

use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;
use core::slice;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
#[cfg(not(loom))]
pub(super) use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicUsize};

#[cfg(loom)]
pub(super) use loom::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicUsize};

use super::MAX_GAPS;
use crate::buffer::TooSmall;

/// Padding against false sharing between cores. Not on bare metal, where it would only waste RAM.
#[cfg_attr(not(target_os = "none"), repr(align(128)))]
struct OwnLine(AtomicUsize);

// In this order, the fields in use on every push lie within reach of a Cortex-M0's
// short load instructions.
#[repr(C)]
pub(super) struct Shared<T> {
    slots: Range<NonNull<T>>,
    pushed: OwnLine,
    popped: OwnLine,
    pub(super) losses: Losses,
}

// SAFETY: the pointers stand for a `&mut [T]`, and are used only while `split` borrows it.
unsafe impl<T: Send> Send for Shared<T> {}
// SAFETY: a slot is only ever reached through the half that owns it.
unsafe impl<T: Send> Sync for Shared<T> {}

/// A small ring buffer of the gaps that the consumer has not passed. Not relevant to safety.
#[derive(Default)]
#[repr(C)]
pub(super) struct Losses {
    /// Gaps begun by the producer, wrapping.
    pub(super) opened: AtomicU8,
    /// Gaps left behind by the consumer, wrapping.
    pub(super) passed: AtomicU8,
    pub(super) producer_gone: AtomicBool,
    /// Values lost in all gaps, wrapping.
    pub(super) total: AtomicU32,
    gaps: [Gap; MAX_GAPS],
}

#[derive(Default)]
pub(super) struct Gap {
    /// How many values were pushed before it.
    pub(super) at: AtomicUsize,
    /// How many values were lost before it.
    pub(super) lost_before: AtomicU32,
}

impl Losses {
    /// Whether the consumer has a gap ahead of it.
    #[inline(always)]
    pub(super) fn any_waits(&self) -> bool {
        self.opened.load(Relaxed) != self.passed.load(Relaxed)
    }

    pub(super) fn gap(&self, number: u8) -> &Gap {
        const { assert!(MAX_GAPS.is_power_of_two(), "gap numbers wrap at 256") };
        &self.gaps[usize::from(number) % MAX_GAPS]
    }
}

/// One half's place in the ring: the writer's if `WRITES`, else the reader's.
pub(super) struct Half<'a, T, const WRITES: bool> {
    shared: &'a Shared<T>,
    /// Values passed so far.
    count: usize,
    /// What `count` will be at the end of the claimed run.
    limit: usize,
    /// The first slot of the claimed run. The run never passes the end of the slots.
    next: NonNull<T>,
    borrows: PhantomData<&'a mut [T]>,
}

// SAFETY: a half stands for the `&mut [T]` of the slots that it owns.
unsafe impl<T: Send, const WRITES: bool> Send for Half<'_, T, WRITES> {}
// SAFETY: through `&self`, slots are only read.
unsafe impl<T: Send + Sync, const WRITES: bool> Sync for Half<'_, T, WRITES> {}

pub(super) type Writer<'a, T> = Half<'a, T, true>;
pub(super) type Reader<'a, T> = Half<'a, T, false>;

pub(super) fn split<'a, T: Copy>(
    place: &'a mut Option<Shared<T>>,
    slots: &'a mut [T],
    first: usize,
) -> (Writer<'a, T>, Reader<'a, T>) {
    const { assert!(size_of::<T>() > 0, "a ring's values must take up room") };
    let len = slots.len();
    let start = NonNull::from(slots).cast::<T>();
    let shared = &*place.insert(Shared {
        // SAFETY: this is the end of the slice.
        slots: start..unsafe { start.add(len) },
        pushed: OwnLine(AtomicUsize::new(first)),
        popped: OwnLine(AtomicUsize::new(first)),
        losses: Losses::default(),
    });
    (Half::new(shared, first), Half::new(shared, first))
}

impl<'a, T, const WRITES: bool> Half<'a, T, WRITES> {
    fn new(shared: &'a Shared<T>, count: usize) -> Self {
        Self { shared, count, limit: count, next: shared.slots.start, borrows: PhantomData }
    }

    pub(super) fn losses(&self) -> &'a Losses {
        &self.shared.losses
    }

    pub(super) fn capacity(&self) -> usize {
        self.slots_from(self.shared.slots.start)
    }

    /// How many slots there are from `slot`, which is one of them or their end, to the end.
    #[inline(always)]
    fn slots_from(&self, slot: NonNull<T>) -> usize {
        // SAFETY: both are a whole number of slots before the end, or at it.
        unsafe { self.shared.slots.end.offset_from_unsigned(slot) }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// How many slots this half owns now: free ones for the writer, full ones for the reader.
    #[inline(always)]
    pub(super) fn owned(&self) -> usize {
        // Acquiring the other half's count orders its use of the slots before ours.
        let end = match WRITES {
            true => self.shared.popped.0.load(Acquire).wrapping_add(self.capacity()),
            false => self.shared.pushed.0.load(Acquire),
        };
        end.wrapping_sub(self.count)
    }

    /// Claims the longest run that it can of the slots that this half owns.
    #[inline(always)]
    pub(super) fn claim(&mut self) {
        let owned = self.owned();
        if owned == 0 {
            return;
        }
        if self.next == self.shared.slots.end {
            self.next = self.shared.slots.start;
        }
        self.limit = self.count.wrapping_add(owned.min(self.slots_from(self.next)));
    }

    /// How many slots are left of the claimed run.
    #[inline(always)]
    pub(super) fn claimed(&self) -> usize {
        self.limit.wrapping_sub(self.count)
    }

    /// Keeps at most `len` slots of the claimed run.
    #[inline(always)]
    pub(super) fn shorten_claim(&mut self, len: usize) {
        self.limit = self.count.wrapping_add(self.claimed().min(len));
    }

    /// The claimed run.
    #[inline(always)]
    pub(super) fn run(&self) -> &[T] {
        // SAFETY: the run lies in the initialised slots that `split` borrowed. The other
        // half cannot claim it before `release`, which ends this borrow.
        unsafe { slice::from_raw_parts(self.next.as_ptr(), self.claimed()) }
    }

    /// Hands the first `len` slots of the run to the other half.
    #[inline(always)]
    pub(super) fn release(&mut self, len: usize) -> Result<(), TooSmall> {
        TooSmall::check(len, self.claimed())?;
        // SAFETY: `len` slots are claimed, so this stays within the slots or at their end.
        self.next = unsafe { self.next.add(len) };
        self.count = self.count.wrapping_add(len);
        let published = if WRITES { &self.shared.pushed } else { &self.shared.popped };
        published.0.store(self.count, Release);
        Ok(())
    }
}

impl<T> Writer<'_, T> {
    /// The claimed run, for writing.
    #[inline(always)]
    pub(super) fn run_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `run`, and `&mut self` makes this the only borrow.
        unsafe { slice::from_raw_parts_mut(self.next.as_ptr(), self.claimed()) }
    }

    /// The `len` slots after the next `skipped`, or as many as come before the end of the buffer.
    /// `None` unless there are some, and all are free.
    pub(super) fn ahead(&self, skipped: usize, len: usize) -> Option<NonNull<[T]>> {
        let free = self.owned().checked_sub(skipped)?;
        let (from, skipped) = match skipped.checked_sub(self.slots_from(self.next)) {
            Some(past_the_end) => (self.shared.slots.start, past_the_end),
            None => (self.next, skipped),
        };
        // SAFETY: no more are skipped than the buffer has, so this is within it or at its end.
        let first = unsafe { from.add(skipped) };
        let len = len.min(self.slots_from(first));
        (1..=free).contains(&len).then_some(NonNull::slice_from_raw_parts(first, len))
    }

    /// Whether `slot` is one of this ring's.
    pub(super) fn has(&self, slot: NonNull<T>) -> bool {
        self.shared.slots.contains(&slot)
    }
}

impl<T> Reader<'_, T> {
    /// Takes all full slots if there are just `len` in one run, and says if none came since.
    ///
    /// `accept` may decline them, or give what `read` is then called with. For a caller who
    /// can guess `len`, this saves the arithmetic of a claim.
    #[inline(always)]
    pub(super) fn take_exactly<A>(
        &mut self,
        len: usize,
        accept: impl FnOnce(&Losses, &[T]) -> Option<A>,
        read: impl FnOnce(A, &[T]),
    ) -> Option<bool> {
        let (shared, count) = (self.shared, self.count.wrapping_add(len));
        if shared.pushed.0.load(Acquire) != count {
            return None;
        }
        let mut first = self.next;
        if first == shared.slots.end {
            core::hint::cold_path();
            first = shared.slots.start;
        }
        // A ring that holds a value has a slot, so there is one at `first`.
        if len != 1 && len > self.slots_from(first) {
            return None;
        }
        // SAFETY: `len` slots from `first` are in the buffer, and the reader owns them until
        // it publishes `count`.
        let run = unsafe { slice::from_raw_parts(first.as_ptr(), len) };
        let accepted = accept(&shared.losses, run)?;
        // SAFETY: this is the end of `run`.
        let next = unsafe { first.add(len) };
        (self.next, self.count, self.limit) = (next, count, count);
        read(accepted, run);
        shared.popped.0.store(count, Release);
        Some(shared.pushed.0.load(Relaxed) == count)
    }
}
