//! Loans that do not borrow their producer, so that several can be out at once.

use core::fmt;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use super::{Loans, Producer};

/// A [`Producer`] for double buffering: DMA fills one [`Loan`] while the next waits its turn.
///
/// ```
/// use feedline_core::queue::ring::{Event, Lender, Ring};
///
/// let mut ring = Ring::new([0i16; 6]);
/// let (tx, mut rx) = ring.split();
/// let mut lender = Lender::new(tx);
/// let mut filling = lender.lend(2).unwrap();
/// let next = lender.lend(2).unwrap();
///
/// // In the interrupt that says that DMA has gone on to the next.
/// filling.copy_from_slice(&[7, 8]);
/// lender.commit(filling);
/// let (filling, next) = (next, lender.lend(2).unwrap());
///
/// assert_eq!(rx.pop(), Some(Event::Data(7)));
/// # assert!(lender.commit(filling) && lender.commit(next));
/// ```
///
/// Give every loan back, in the order of lending. One that is discarded, comes out of turn or meets
/// [four waiting gaps](super::MAX_GAPS) is counted as lost. So are those that are out behind it,
/// and no more are lent until they are back.
#[derive(Debug)]
pub struct Lender<'a, T: Copy> {
    tx: Producer<'a, T>,
    loans: Loans,
}

impl<'a, T: Copy> Lender<'a, T> {
    /// Takes over a ring's producer.
    pub fn new(tx: Producer<'a, T>) -> Self {
        Self { tx, loans: Loans::default() }
    }

    /// Lends the `len` slots after those that are on loan, if they are free. If not, let DMA fill
    /// a spare buffer, and [`lose`](Self::lose) that when its turn comes.
    ///
    /// A loan stops at the end of the ring. Make the ring a multiple of `len`, and none is shorter.
    pub fn lend(&mut self, len: usize) -> Option<Loan<'a, T>> {
        self.loans.lend(&self.tx, len).map(|slots| Loan { slots, borrows: PhantomData })
    }

    /// Adds the oldest loan to the ring, or counts it as lost. Returns whether it was kept.
    pub fn commit(&mut self, loan: Loan<'a, T>) -> bool {
        // Only the slots that come back may go to the consumer: those of other loans are in use.
        if self.tx.0.ahead(0, loan.slots.len()) != Some(loan.slots) {
            self.discard(loan);
            return false;
        }
        let kept = self.loans.commit(&mut self.tx, loan.slots.len()) == Ok(true);
        if !kept {
            self.lose_slots(loan.slots.len());
        }
        kept
    }

    /// Takes back a loan whose transfer failed, and counts it as lost.
    pub fn discard(&mut self, loan: Loan<'a, T>) {
        // Another ring's loan frees no slot of this one.
        if self.tx.0.has(loan.slots.cast()) && self.loans.discard(loan.slots.len()).is_ok() {
            self.lose_slots(loan.slots.len());
        }
    }

    /// As [`Producer::lose`]. The gap comes before the loans that are out.
    pub fn lose(&mut self, count: u32) {
        self.tx.lose(count);
    }

    fn lose_slots(&mut self, len: usize) {
        self.lose(u32::try_from(len).unwrap_or(u32::MAX));
    }
}

/// Free slots on loan from a [`Lender`].
#[must_use = "the ring takes nothing more until the loan is committed or discarded"]
pub struct Loan<'a, T> {
    slots: NonNull<[T]>,
    borrows: PhantomData<&'a mut [T]>,
}

// SAFETY: a loan stands for the `&mut [T]` of its slots.
unsafe impl<T: Send> Send for Loan<'_, T> {}
// SAFETY: through `&self`, slots are only read.
unsafe impl<T: Sync> Sync for Loan<'_, T> {}

impl<T> Deref for Loan<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the slots were free and in no other loan. Until this one is given back, its
        // lender neither lends them again nor hands them to the consumer, and it never writes any.
        unsafe { self.slots.as_ref() }
    }
}

impl<T> DerefMut for Loan<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `&mut self` makes this the only borrow.
        unsafe { self.slots.as_mut() }
    }
}

impl<T> fmt::Debug for Loan<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loan").field("len", &self.slots.len()).finish()
    }
}
