//! The account of a producer's loans, which a `Lender` and the C library both keep.

use core::ptr::NonNull;

use super::Producer;
use crate::buffer::TooSmall;

/// The slots that are on loan from a producer. They follow each other, and come back in that order.
///
/// The ring has no holes. So once a loan cannot be added, neither can those that are out behind it.
#[derive(Debug, Default)]
pub struct Loans {
    /// What the producer's count is if the oldest loan starts at its next slot.
    first: usize,
    len: usize,
}

impl Loans {
    /// Forgets all loans, and lends the producer's next free slots that are in one piece.
    pub fn lend_afresh<T: Copy>(&mut self, tx: &mut Producer<'_, T>) -> NonNull<[T]> {
        let slots = NonNull::from(&mut *tx.lend());
        *self = Self { first: tx.0.count(), len: slots.len() };
        slots
    }

    /// Lends the `len` free slots after those on loan, or as many as come before the buffer's end.
    pub fn lend<T: Copy>(&mut self, tx: &Producer<'_, T>, len: usize) -> Option<NonNull<[T]>> {
        if self.len == 0 {
            self.first = tx.0.count();
        }
        let slots = tx.0.ahead(self.len, len).filter(|_| self.first == tx.0.count())?;
        self.len += slots.len();
        Some(slots)
    }

    /// Takes back the oldest `len` slots, and says whether they were added to the ring. If not,
    /// it is for the caller to count them as lost.
    pub fn commit<T: Copy>(
        &mut self,
        tx: &mut Producer<'_, T>,
        mut len: usize,
    ) -> Result<bool, TooSmall> {
        let is_next = self.first == tx.0.count();
        self.discard(len)?;
        // The slots are in at most two runs, either side of the buffer's end. Nothing is claimed
        // while the list of gaps is full, which can only hold for the first.
        while is_next && len > 0 {
            tx.claim();
            let run = len.min(tx.0.claimed());
            if run == 0 || tx.0.release(run).is_err() {
                break;
            }
            len -= run;
        }
        Ok(len == 0)
    }

    /// Takes back `len` slots, and adds nothing.
    pub(super) fn discard(&mut self, len: usize) -> Result<(), TooSmall> {
        TooSmall::check(len, self.len)?;
        (self.first, self.len) = (self.first.wrapping_add(len), self.len - len);
        Ok(())
    }
}
