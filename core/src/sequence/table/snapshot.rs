use super::record::{KIND, LEN};
use super::storage::Usage;
use super::{Handle, SparseTable, TableSlot};
use crate::buffer::Buffer;
use crate::sequence::Persist;
use crate::wire::{Cursor, Fault, Malformed, RestoreError, Sink, Snapshot};

/// Handles that were good when the table was saved are good in the restored one.
impl<H: Buffer<Item = TableSlot>, W: Buffer<Item = u64>> Snapshot for SparseTable<H, W> {
    const KIND: [u8; 4] = *b"sptb";
    const VERSION: u8 = 1;

    fn write_state<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        let words = self.words.slots();
        self.slots.slots()[..self.usage.slots].iter().try_for_each(|slot| {
            let record = slot.start.map(|at| &words[at + KIND..at + words[at + LEN] as usize]);
            let record = record.unwrap_or_default();
            sink.write_varint(slot.generation.into())?;
            sink.write_varint(record.len() as u64)?;
            sink.write(bytemuck::cast_slice(record))
        })
    }

    fn read_state(&mut self, _: u8, mut bytes: Cursor<'_>) -> Result<(), RestoreError> {
        let (mut trial, mut slots, mut words) = (bytes, 0, 0);
        while !trial.is_empty() {
            let (_, record) = read_slot(&mut trial)?;
            slots += 1;
            words += if record.is_empty() { 0 } else { KIND + record.len() / 8 };
        }
        let last_slot = u32::try_from(slots).map_err(|_| trial.malformed(Fault::OutOfRange))?;
        self.slots.room(slots)?;
        self.words.room(words)?;

        self.usage = Usage { slots, ..Usage::default() };
        for at in 0..last_slot {
            let (generation, record) = read_slot(&mut bytes)?;
            let slot = &mut self.slots.slots_mut()[at as usize];
            *slot = TableSlot { generation, ..TableSlot::EMPTY };
            if record.is_empty() {
                slot.next_free = self.usage.free_slot.replace(at);
            } else {
                let words = &mut self.place(at as usize, KIND + record.len() / 8)[KIND..];
                bytemuck::cast_slice_mut(words).copy_from_slice(record);
            }
        }
        Ok(())
    }
}

/// Reads a slot's generation and the bytes of its record, of which a free slot has none.
fn read_slot<'a>(bytes: &mut Cursor<'a>) -> Result<(u32, &'a [u8]), Malformed> {
    let generation = bytes.count_up_to(u32::MAX as usize)? as u32;
    let words = bytes.count()?;
    Ok((generation, bytes.bytes(words.saturating_mul(8))?))
}

impl<B> Persist<B> for Handle {
    fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
        Persist::<B>::write(&(self.slot, self.generation), sink)
    }

    fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
        Persist::<B>::read(bytes).map(|(slot, generation)| Self { slot, generation })
    }
}
