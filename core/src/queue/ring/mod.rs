//! A ring that an interrupt fills and the main loop empties.
//!
//! There is one [`Producer`] and one [`Consumer`], and neither ever waits. When the
//! ring is full, new values are lost and counted, and the consumer meets a
//! [`Event::Gap`] at the very place in the stream where they are missing. A ring over
//! N slots holds N values. It uses only atomic loads and stores, so it runs on a
//! Cortex-M0.
//!
//! ```
//! use feedline_core::queue::ring::{Event, Ring};
//!
//! let mut ring = Ring::new([0; 2]);
//! let (mut tx, mut rx) = ring.split();
//! for value in 1..=4 {
//!     tx.push(value);
//! }
//! assert_eq!(rx.pop(), Some(Event::Data(1)));
//! tx.push(5);
//!
//! assert_eq!(rx.pop(), Some(Event::Data(2)));
//! assert_eq!(rx.pop(), Some(Event::Gap(2)));
//! assert_eq!(rx.pop(), Some(Event::Data(5)));
//! assert_eq!(rx.pop(), None);
//! ```
//!
//! Splitting a ring that lives in a `static` gives halves that are `'static` and
//! `Send`, so the producer can be handed to an interrupt like any other resource.

mod consumer;
#[allow(unsafe_code)]
mod lender;
mod loans;
#[cfg(all(test, loom))]
mod loom_tests;
mod producer;
#[allow(unsafe_code)]
mod shared;
#[cfg(all(test, not(loom)))]
mod tests;

pub use consumer::{Consumer, Filled};
pub use lender::{Lender, Loan};
#[doc(hidden)]
pub use loans::Loans;
pub use producer::{Producer, Vacant};

use core::fmt;

use crate::buffer::Buffer;
use shared::Shared;

/// How many gaps can wait for the consumer.
///
/// While this many wait, the producer keeps losing values into the last one even if
/// slots are free, so that the place of every loss stays exact.
pub const MAX_GAPS: usize = 4;

/// What the consumer meets next in the stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
// A tag of this size keeps a value aligned with the count, so that it is copied in words.
#[repr(u32)]
pub enum Event<T> {
    /// A value, or a run of values.
    Data(T),
    /// This many values were lost here. A gap that is still growing comes in pieces.
    Gap(u32),
}

/// The slots of a ring and the state that its two halves share.
pub struct Ring<B: Buffer> {
    slots: B,
    shared: Option<Shared<B::Item>>,
}

impl<B: Buffer<Item: Copy>> Ring<B> {
    /// A ring over an array or a borrowed slice, whose contents do not matter.
    pub const fn new(slots: B) -> Self {
        Self { slots, shared: None }
    }

    /// Starts the ring, empty, and returns its halves.
    pub fn split(&mut self) -> (Producer<'_, B::Item>, Consumer<'_, B::Item>) {
        self.split_from(0)
    }

    /// Counts from `first`, so that tests can start just before the counters wrap.
    fn split_from(&mut self, first: usize) -> (Producer<'_, B::Item>, Consumer<'_, B::Item>) {
        // The slots cannot move later. A buffer with no limit keeps those that it has.
        let _ = self.slots.grow_to(self.slots.capacity());
        let (writer, reader) = shared::split(&mut self.shared, self.slots.slots_mut(), first);
        (Producer::new(writer), Consumer::new(reader))
    }
}

impl<B: Buffer> fmt::Debug for Ring<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ring").field("capacity", &self.slots.capacity()).finish_non_exhaustive()
    }
}
