use core::marker::PhantomData;

use bytemuck::Pod;

use super::slot::sealed::Hold;
use super::slot::{self, Slot};
use super::{Queue, Store};
use crate::buffer::Buffer;
use crate::wire::{Cursor, RestoreError, Sink, Snapshot};

/// A first-in, first-out [`Queue`] that holds as many items as its buffer has [`Slot`]s.
///
/// ```
/// use feedline_core::queue::{Fifo, Queue};
///
/// let mut frames = Fifo::new([[0i16; 3]; 8]);
/// frames.push([1, 2, 3])?;
///
/// // What is not `Copy` goes in `Option`s.
/// let mut names = Fifo::new([const { None }; 8]);
/// names.push(String::from("walk"))?;
/// assert_eq!(names.pop()?, "walk");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fifo<T, B> {
    buffer: B,
    /// The slot of the oldest item.
    head: usize,
    len: usize,
    closed: bool,
    item: PhantomData<fn() -> T>,
}

impl<T, B: Buffer<Item: Slot<T>>> Fifo<T, B> {
    /// An empty queue in `buffer`.
    pub const fn new(buffer: B) -> Self {
        Self { buffer, head: 0, len: 0, closed: false, item: PhantomData }
    }

    /// The slot `offset` places after the head. The Cortex-M0 has no division for `%`.
    #[inline]
    fn slot_at(&self, offset: usize) -> usize {
        let before_wrap = self.buffer.slots().len() - self.head;
        if offset < before_wrap { self.head + offset } else { offset - before_wrap }
    }

    #[cold]
    fn grow(&mut self) -> bool {
        let grown = slot::grow(&mut self.buffer, self.len.saturating_add(1));
        if grown {
            self.buffer.slots_mut()[..self.len].rotate_left(self.head);
            self.head = 0;
        }
        grown
    }
}

impl<T, B: Buffer<Item: Slot<T>>> Store<T> for Fifo<T, B> {
    #[inline]
    fn make_room(&mut self) -> bool {
        self.len < self.buffer.slots().len() || (self.len < self.capacity() && self.grow())
    }

    #[inline]
    fn put(&mut self, item: T) {
        let tail = self.slot_at(self.len);
        self.buffer.slots_mut()[tail] = Hold::holding(item);
        self.len += 1;
    }

    #[inline]
    fn put_some(&mut self, items: &mut impl Iterator<Item = T>) -> bool {
        let tail = self.slot_at(self.len);
        let end = if tail < self.head { self.head } else { self.buffer.slots().len() };
        let free = self.buffer.slots_mut()[tail..end].iter_mut();
        let count = free.zip(items).map(|(slot, item)| *slot = Hold::holding(item)).count();
        self.len += count;
        count > 0
    }

    #[inline]
    fn take_into(&mut self, count: usize, out: &mut impl Extend<T>) {
        let (head, count) = (self.head, count.min(self.len));
        (self.head, self.len) = (self.slot_at(count), self.len - count);
        let (after_wrap, before_wrap) = self.buffer.slots_mut().split_at_mut(head);
        let first = count.min(before_wrap.len());
        for run in [&mut before_wrap[..first], &mut after_wrap[..count - first]] {
            out.extend(run.iter_mut().map(|slot| slot.release().expect("it holds an item")));
        }
    }

    #[inline]
    fn take(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        let head = self.head;
        self.head = self.slot_at(1);
        self.buffer.slots_mut()[head].release()
    }
}

impl<T, B: Buffer<Item: Slot<T>>> Queue<T> for Fifo<T, B> {
    fn capacity(&self) -> usize {
        self.buffer.capacity()
    }

    fn len(&self) -> usize {
        self.len
    }

    fn min_after_pop(&self) -> usize {
        0
    }

    fn is_closed(&self) -> bool {
        self.closed
    }

    fn close(&mut self) {
        self.closed = true;
    }

    fn clear(&mut self) -> usize {
        core::iter::from_fn(|| self.take()).count()
    }
}

impl<T: Pod, B: Buffer<Item: Slot<T>>> Snapshot for Fifo<T, B> {
    const KIND: [u8; 4] = *b"fifo";
    const VERSION: u8 = 1;

    fn write_state<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        let oldest_first = (0..self.len).map(|offset| &self.buffer.slots()[self.slot_at(offset)]);
        slot::write_items::<T, S>(sink, self.closed, self.len, oldest_first)
    }

    fn read_state(&mut self, _: u8, state: Cursor<'_>) -> Result<(), RestoreError> {
        (self.closed, self.len) = slot::read_items::<T, B>(state, &mut self.buffer)?;
        self.head = 0;
        Ok(())
    }
}
