use crate::buffer::TooSmall;
use crate::format::tfrecord::{self, Payload};
use crate::wire::{Portable, Sink};

/// Which bytes of a circular buffer wait for the sink.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outbox {
    start: usize,
    len: usize,
}

impl Outbox {
    /// The oldest bytes, up to the end of `slots`.
    pub(super) fn front<'s>(&self, slots: &'s [u8]) -> &'s [u8] {
        &slots[self.start..slots.len().min(self.start + self.len)]
    }

    pub(super) fn consume(&mut self, slots: &[u8], count: usize) -> Result<(), TooSmall> {
        TooSmall::check(count, self.front(slots).len())?;
        self.len -= count;
        self.start += count;
        if self.len == 0 || self.start == slots.len() {
            self.start = 0;
        }
        Ok(())
    }

    /// Adds all that `write` writes, or nothing if it does not fit.
    pub(super) fn append(
        &mut self,
        slots: &mut [u8],
        write: impl FnOnce(&mut Tail<'_>) -> Result<(), TooSmall>,
    ) -> bool {
        let mut tail = Tail { slots, outbox: *self };
        write(&mut tail).map(|()| *self = tail.outbox).is_ok()
    }
}

/// Lets another writer add records to a capture's.
#[derive(Debug)]
pub struct Outlet<'c> {
    pub(super) outbox: &'c mut Outbox,
    pub(super) slots: &'c mut [u8],
    pub(super) is_header_due: bool,
}

impl Outlet<'_> {
    /// Adds `record` if it fits. While a header is due, it takes room for both, `with_header_len`.
    pub(super) fn add(self, record: &impl Payload, with_header_len: usize) {
        if !self.is_header_due || self.slots.len() - self.outbox.len >= with_header_len {
            self.outbox.append(self.slots, |tail| tfrecord::write(tail, Portable, record));
        }
    }
}

/// The free bytes after those that wait.
pub(super) struct Tail<'s> {
    slots: &'s mut [u8],
    outbox: Outbox,
}

impl Sink for Tail<'_> {
    type Error = TooSmall;

    // A record is written in many small pieces; inlining each would multiply the code.
    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) -> Result<(), TooSmall> {
        let (capacity, Outbox { start, len }) = (self.slots.len(), self.outbox);
        TooSmall::check(len.saturating_add(bytes.len()), capacity)?;
        let end = (start + len).checked_sub(capacity).unwrap_or(start + len);
        let (before_wrap, after_wrap) = bytes.split_at(bytes.len().min(capacity - end));
        self.slots[end..][..before_wrap.len()].copy_from_slice(before_wrap);
        self.slots[..after_wrap.len()].copy_from_slice(after_wrap);
        self.outbox.len += bytes.len();
        Ok(())
    }
}
