//! How a queue keeps one item, in memory and in a snapshot.

use bytemuck::Pod;

use crate::buffer::Buffer;
use crate::wire::{Cursor, Fault, RestoreError, Sink};

/// What a queue's buffer is made of: `T` itself if that is `Copy`, or else `Option<T>`.
pub trait Slot<T>: sealed::Hold<T> {}

impl<T, S: sealed::Hold<T>> Slot<T> for S {}

pub(super) mod sealed {
    pub trait Hold<T> {
        fn holding(item: T) -> Self;
        fn peek(&self) -> Option<&T>;
        fn release(&mut self) -> Option<T>;
    }

    impl<T: Copy> Hold<T> for T {
        #[inline]
        fn holding(item: T) -> T {
            item
        }

        #[inline]
        fn peek(&self) -> Option<&T> {
            Some(self)
        }

        #[inline]
        fn release(&mut self) -> Option<T> {
            Some(*self)
        }
    }

    impl<T> Hold<T> for Option<T> {
        #[inline]
        fn holding(item: T) -> Self {
            Some(item)
        }

        #[inline]
        fn peek(&self) -> Option<&T> {
            self.as_ref()
        }

        #[inline]
        fn release(&mut self) -> Option<T> {
            self.take()
        }
    }
}

/// Doubles the slots of a buffer that can grow, so that growing stays linear in all.
#[cold]
pub(super) fn grow<B: Buffer>(buffer: &mut B, at_least: usize) -> bool {
    let doubled = buffer.slots().len().saturating_mul(2).min(buffer.capacity());
    buffer.grow_to(doubled.max(at_least)).is_ok()
}

/// Writes the size of an item, whether the queue is closed, the count and the items.
pub(super) fn write_items<'a, T: Pod, S: Sink>(
    sink: &mut S,
    closed: bool,
    len: usize,
    slots: impl Iterator<Item = &'a (impl Slot<T> + 'a)>,
) -> Result<(), S::Error> {
    for number in [size_of::<T>(), usize::from(closed), len] {
        sink.write_varint(number as u64)?;
    }
    slots.filter_map(|slot| slot.peek()).try_for_each(|item| sink.write(bytemuck::bytes_of(item)))
}

/// Reads the rest of `state` into the first slots of `buffer`, or changes nothing.
/// Returns whether the queue was closed, and the count.
pub(super) fn read_items<T: Pod, B: Buffer<Item: Slot<T>>>(
    mut state: Cursor<'_>,
    buffer: &mut B,
) -> Result<(bool, usize), RestoreError> {
    state.expect_setting("item size", size_of::<T>() as u64)?;
    let closed = state.count_up_to(1)? == 1;
    let len = state.count_up_to(state.rest().len())?;
    if len.checked_mul(size_of::<T>()) != Some(state.rest().len()) {
        return Err(state.malformed(Fault::OutOfRange).into());
    }
    for slot in buffer.room(len)? {
        *slot = sealed::Hold::holding(bytemuck::pod_read_unaligned(state.bytes(size_of::<T>())?));
    }
    Ok((closed, len))
}
