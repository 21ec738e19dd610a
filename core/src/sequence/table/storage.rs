//! Where a table's records lie: back to back, with holes that are closed when room runs short.

use core::ops::Range;

use super::record::{LEN, SLOT};
use super::{Handle, SparseTable, TableError};
use crate::buffer::{Buffer, TooSmall};

/// Room for one handle in a [`SparseTable`].
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct TableSlot {
    /// How many tensors have left this slot, which tells an old handle from a new one.
    pub(super) generation: u32,
    /// Where its record starts, if it has one.
    pub(super) start: Option<usize>,
    /// The next free slot, if it is free.
    pub(super) next_free: Option<u32>,
    /// Set for a moment, to find a handle that is given twice.
    pub(super) marked: bool,
}

impl TableSlot {
    /// An unused slot: `[TableSlot::EMPTY; 8]` is room for eight handles.
    pub const EMPTY: Self = Self { generation: 0, start: None, next_free: None, marked: false };
}

/// What is in use of a table's two buffers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    pub(super) tensors: usize,
    /// The slots from here on have never been used.
    pub(super) slots: usize,
    pub(super) free_slot: Option<u32>,
    /// The words of the tensors that are held.
    pub(super) words: usize,
    /// Where the last record ends.
    pub(super) end: usize,
}

impl<H: Buffer<Item = TableSlot>, W: Buffer<Item = u64>> SparseTable<H, W> {
    /// Where the record of `handle` lies, unless the handle is stale.
    pub(super) fn locate(&self, handle: Handle) -> Option<Range<usize>> {
        let slot = self.slots.slots()[..self.usage.slots].get(handle.slot as usize)?;
        let start = slot.start.filter(|_| slot.generation == handle.generation)?;
        Some(start..start + self.words.slots()[start + LEN] as usize)
    }

    /// Makes sure that `tensors` more records, of `words` in all, can be allocated.
    pub(super) fn reserve(&mut self, tensors: usize, words: usize) -> Result<(), TableError> {
        let slots = self.usage.tensors.saturating_add(tensors);
        TooSmall::check(slots, u32::MAX as usize).map_err(TableError::Slots)?;
        self.slots.room(slots).map_err(TableError::Slots)?;
        let Usage { end, words: held, .. } = self.usage;
        if held <= end / 2 || self.words.room(end.saturating_add(words)).is_err() {
            self.close_holes();
        }
        self.words.room(self.usage.end.saturating_add(words)).map(drop).map_err(TableError::Words)
    }

    /// A handle and its record of `len` words, for which room has been reserved.
    pub(super) fn allocate(&mut self, len: usize) -> (Handle, &mut [u64]) {
        let (slots, usage) = (self.slots.slots_mut(), &mut self.usage);
        let at = usage.free_slot.unwrap_or_else(|| {
            slots[usage.slots] = TableSlot::EMPTY;
            usage.slots += 1;
            usage.slots as u32 - 1
        });
        usage.free_slot = slots[at as usize].next_free.take();
        let handle = Handle { slot: at, generation: slots[at as usize].generation };
        (handle, self.place(at as usize, len))
    }

    /// Gives slot `at` a record of `len` words, behind all others.
    pub(super) fn place(&mut self, at: usize, len: usize) -> &mut [u64] {
        let start = self.usage.end;
        self.slots.slots_mut()[at].start = Some(start);
        self.usage.tensors += 1;
        self.usage.words += len;
        self.usage.end += len;
        let record = &mut self.words.slots_mut()[start..start + len];
        (record[SLOT], record[LEN]) = (at as u64, len as u64);
        record
    }

    /// Frees `handle`, if it is not stale.
    pub(super) fn release(&mut self, handle: Handle) -> Option<()> {
        self.usage.words -= self.locate(handle)?.len();
        self.usage.tensors -= 1;
        self.slots.slots_mut()[handle.slot as usize] = TableSlot {
            generation: handle.generation.wrapping_add(1),
            next_free: self.usage.free_slot.replace(handle.slot),
            ..TableSlot::EMPTY
        };
        Some(())
    }

    fn close_holes(&mut self) {
        let (slots, words) = (self.slots.slots_mut(), self.words.slots_mut());
        let (mut from, mut to) = (0, 0);
        while from < self.usage.end {
            let (slot, len) = (&mut slots[words[from + SLOT] as usize], words[from + LEN] as usize);
            if slot.start == Some(from) {
                words.copy_within(from..from + len, to);
                slot.start = Some(to);
                to += len;
            }
            from += len;
        }
        self.usage.end = to;
    }
}
