//! What a saver on the heap can hold in its snapshot, beyond plain values.

use alloc::string::String;
use alloc::vec::Vec;

use super::Persist;
use crate::buffer::{Buffer, Heap};
use crate::wire::{Cursor, Fault, RestoreError, Sink};

fn write_items<B, T: Persist<B>, W: Sink>(items: &[T], sink: &mut W) -> Result<(), W::Error> {
    sink.write_varint(items.len() as u64)?;
    items.iter().try_for_each(|item| item.write(sink))
}

impl<X, T: Persist<Heap<X>>> Persist<Heap<X>> for Vec<T> {
    fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
        // Items with no bytes would let a short snapshot ask for any amount of work.
        const { assert!(size_of::<T>() > 0, "the items of a saved vector must have a size") };
        write_items(self, sink)
    }

    fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
        (0..bytes.count_up_to(bytes.rest().len())?).map(|_| T::read(bytes)).collect()
    }
}

impl<X> Persist<Heap<X>> for String {
    fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
        write_items::<Heap<X>, _, _>(self.as_bytes(), sink)
    }

    fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
        let not_text = bytes.malformed(Fault::NotUtf8);
        Ok(Self::from_utf8(Persist::<Heap<X>>::read(bytes)?).map_err(|_| not_text)?)
    }
}

/// A live stream's backlog, with its limit.
impl<B, T: Persist<B> + Default> Persist<B> for Heap<T> {
    fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
        // No limit is written as 0, whatever the word size.
        sink.write_varint(self.capacity().wrapping_add(1) as u64)?;
        write_items(self.slots(), sink)
    }

    fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
        let mut heap = Self::with_limit(bytes.count()?.wrapping_sub(1));
        for slot in heap.room(bytes.count_up_to(bytes.rest().len())?)? {
            *slot = T::read(bytes)?;
        }
        Ok(heap)
    }
}
