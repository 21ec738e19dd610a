//! Queues in fixed memory, and producers to fill them.
//!
//! | Type | Holds | Gives |
//! |---|---|---|
//! | [`Fifo`] | values | the oldest |
//! | [`ShuffleQueue`] | values | one at random |
//! | [`ByteFifo`] | byte strings of any size, such as encoded elements | the oldest |
//! | [`EpochProducer`] | a list or a range | each row once an epoch, shuffled or in order |
//! | [`ring`] | `Copy` values that an interrupt pushes | the oldest, and where any were lost |
//!
//! ```
//! use feedline_core::queue::{Fifo, PopError, EpochProducer, PushError, Queue};
//!
//! let mut words = EpochProducer::items(["to", "be"])?.epochs(2)?;
//! let mut queue = Fifo::new([""; 3]);
//! for word in words.by_ref().take(3) {
//!     queue.push(word)?;
//! }
//! assert_eq!(queue.push("be"), Err(PushError::Full("be")));
//! assert!(queue.pop_exact(2)?.eq(["to", "be"]));
//!
//! queue.close();
//! assert!(queue.pop_up_to(2)?.eq(["to"]));
//! assert_eq!(queue.pop(), Err(PopError::Closed { left: 0 }));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bytes;
mod error;
mod fifo;
mod producer;
pub mod ring;
mod shuffle;
mod slot;

pub use bytes::ByteFifo;
pub use error::{PopError, PushBytesError, PushError, SettingError};
pub use fifo::Fifo;
pub use producer::{Beside, EpochProducer, Items, Rows};
pub use shuffle::ShuffleQueue;
pub use slot::Slot;

use core::marker::PhantomData;

use sealed::Store;

mod sealed {
    /// What differs between kinds of queue. [`Queue`](super::Queue) adds the rules.
    pub trait Store<T> {
        /// Makes room for one more item, if there can be any.
        fn make_room(&mut self) -> bool;

        /// Stores `item` in the room that was made.
        fn put(&mut self, item: T);

        /// Stores one of `items` in the room that was made, or more if that is quicker.
        /// Returns whether there was any.
        #[inline]
        fn put_some(&mut self, items: &mut impl Iterator<Item = T>) -> bool {
            items.next().map(|item| self.put(item)).is_some()
        }

        /// Removes the next item, if there is one.
        fn take(&mut self) -> Option<T>;

        /// Moves the next `count` items, which must exist, to `out`.
        #[inline]
        fn take_into(&mut self, count: usize, out: &mut impl Extend<T>) {
            out.extend((0..count).map_while(|_| self.take()));
        }
    }
}

/// What [`Fifo`] and [`ShuffleQueue`] can do. Nothing here waits.
pub trait Queue<T>: Store<T> + Sized {
    /// The most items that the queue can hold.
    fn capacity(&self) -> usize;

    /// How many it holds.
    fn len(&self) -> usize;

    /// How many items must stay behind while the queue is open.
    fn min_after_pop(&self) -> usize;

    /// Whether [`close`](Self::close) has been called.
    fn is_closed(&self) -> bool;

    /// Refuses every later push, and lets all that is held be popped.
    ///
    /// No push is ever left waiting here, so there is none to cancel. To give up
    /// what is held as well, [`clear`](Self::clear) the queue.
    fn close(&mut self);

    /// Whether it holds nothing.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many items can be popped now.
    #[inline]
    fn ready_len(&self) -> usize {
        if self.is_closed() { self.len() } else { self.len().saturating_sub(self.min_after_pop()) }
    }

    /// Adds `item`, or hands it back.
    #[inline]
    fn push(&mut self, item: T) -> Result<(), PushError<T>> {
        if self.is_closed() {
            return Err(PushError::Closed(item));
        }
        if !self.make_room() {
            return Err(PushError::Full(item));
        }
        self.put(item);
        Ok(())
    }

    /// Adds as many of `items` as fit. It fails if any are left, and they stay in `items`.
    #[inline]
    fn push_many(&mut self, items: &mut impl ExactSizeIterator<Item = T>) -> Result<(), PushError> {
        if self.is_closed() && items.len() > 0 {
            return Err(PushError::Closed(()));
        }
        while items.len() > 0 {
            if !self.make_room() {
                return Err(PushError::Full(()));
            }
            if !self.put_some(items) {
                break;
            }
        }
        Ok(())
    }

    /// Removes one item.
    #[inline]
    fn pop(&mut self) -> Result<T, PopError> {
        self.pop_exact(1)?.next().ok_or(PopError::NotYet { ready: 0 })
    }

    /// Removes `count` items, or none.
    #[inline]
    fn pop_exact(&mut self, count: usize) -> Result<Popped<'_, T, Self>, PopError> {
        let ready = self.ready_len();
        if count <= ready {
            return Ok(Popped { queue: self, left: count, item: PhantomData });
        }
        let most = self.capacity() - self.min_after_pop();
        Err(PopError::too_few(count, ready, most, self.is_closed()))
    }

    /// As [`pop_exact`](Self::pop_exact), but a closed queue gives up its last few too.
    #[inline]
    fn pop_up_to(&mut self, count: usize) -> Result<Popped<'_, T, Self>, PopError> {
        let is_last = self.is_closed() && !self.is_empty();
        self.pop_exact(if is_last { count.min(self.len()) } else { count })
    }

    /// Drops all that is held, and returns how many items that was.
    fn clear(&mut self) -> usize;
}

/// Items on their way out of a [`Queue`]. Those not taken from it stay in the queue.
#[derive(Debug)]
#[must_use = "items leave the queue only as this is iterated"]
pub struct Popped<'q, T, Q> {
    queue: &'q mut Q,
    left: usize,
    item: PhantomData<fn() -> T>,
}

impl<T, Q: Queue<T>> Popped<'_, T, Q> {
    /// Moves the items to `out` in runs, which is quicker than iterating.
    ///
    /// No part of the API: public for `feedline`.
    #[doc(hidden)]
    #[inline]
    pub fn move_to(self, out: &mut impl Extend<T>) {
        self.queue.take_into(self.left, out);
    }
}

impl<T, Q: Queue<T>> Iterator for Popped<'_, T, Q> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.left = self.left.checked_sub(1)?;
        self.queue.take()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<T, Q: Queue<T>> ExactSizeIterator for Popped<'_, T, Q> {}
