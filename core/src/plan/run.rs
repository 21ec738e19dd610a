//! Runs steps over the storage of a chain or a feed, which has [`Steps::storage_len`] words.
//!
//! The storage starts with a word for each step: how many samples that step takes before its next
//! output, or 0 if it has had none yet. Each step's state follows, then the working room, and last
//! the inlet, where a feed collects a block's counts.

use super::layout::{HEADER_LEN, Layout, RECORD_HEADER_LEN, Step};
use super::steps::Steps;
use crate::dsp::arithmetic::{keep_rolled, to_counts};
use crate::stage::block::{Block, convert_all};
use crate::wire::{Cursor, Fault, RestoreError, Sink};

impl Steps<'_> {
    #[inline(always)]
    fn each(&self) -> &[Step] {
        &self.layout.steps[..self.layout.count]
    }

    pub(crate) fn restart(&self, storage: &mut [i32]) {
        storage[..self.layout.state_len].fill(0);
    }

    /// How many more frames it takes to make the next row.
    pub(crate) fn due(&self, storage: &[i32]) -> usize {
        let mut due = 1;
        for (step, &wait) in self.layout.steps.iter().zip(&storage[..self.layout.count]).rev() {
            due = (due - 1) * step.hop + if wait == 0 { step.first_wait } else { wait as usize };
            keep_rolled();
        }
        due
    }

    /// The most frames for the next block, if it is to make no more than `rows` rows.
    pub(crate) fn room(&self, storage: &[i32], rows: usize) -> usize {
        let Layout { makes_features, block_frames, hop, .. } = self.layout;
        // Measuring a stretch takes the block's room, so the block must end with the stretch.
        let rows = if makes_features { 1 } else { rows.min(block_frames) };
        (self.due(storage) + (rows - 1) * hop).min(block_frames)
    }

    /// Where in the storage the counts of the next block may be put.
    #[inline(always)]
    pub(crate) fn inlet_start(&self) -> usize {
        self.layout.state_len + self.layout.values_len + self.layout.spare_len
    }

    /// Runs the steps over the inlet's first `len` frames, and returns how many rows they make.
    #[inline(always)]
    pub(crate) fn run_inlet(&self, storage: &mut [i32], len: usize) -> usize {
        let (storage, inlet) = storage.split_at_mut(self.inlet_start());
        self.run(storage, &bytemuck::cast_slice(inlet)[..len * self.layout.channels], len)
    }

    /// Runs the steps over `len` frames of `counts`, and returns how many rows they make.
    #[inline(never)]
    pub(super) fn run(&self, storage: &mut [i32], counts: &[i16], len: usize) -> usize {
        let layout = &self.layout;
        let (state, rest) = storage.split_at_mut(layout.state_len);
        let (waits, mut state) = state.split_at_mut(layout.count);
        let (values, spare) = rest.split_at_mut(layout.values_len);
        let mut block = Block {
            counts,
            values,
            stride: layout.block_frames,
            channels: layout.channels,
            len,
            features: 1,
            spare,
            is_first: true,
            wait: 1,
        };

        let mut fields_start = HEADER_LEN + RECORD_HEADER_LEN;
        for (step, wait) in layout.steps.iter().zip(waits) {
            let (taken @ 1.., Some(state)) = (block.len, state.split_off_mut(..step.state_len))
            else {
                return 0;
            };
            let fields_end = fields_start + step.fields_len;
            block.is_first = *wait == 0;
            block.wait = if block.is_first { step.first_wait } else { *wait as usize };
            (step.routine)(&self.words[fields_start..fields_end], &mut block, state);
            *wait = (block.wait + block.len * step.hop - taken) as i32;
            fields_start = fields_end + RECORD_HEADER_LEN;
            keep_rolled();
        }
        round_into_rows(&mut block);
        block.len
    }

    /// The `rows` rows that the last block made.
    #[inline]
    pub(crate) fn rows<'s>(&self, storage: &'s [i32], rows: usize) -> &'s [i16] {
        let spare = &storage[self.layout.state_len + self.layout.values_len..];
        &bytemuck::cast_slice(spare)[..rows * self.outputs()]
    }

    /// The part of the state that a capture carries, little-endian.
    pub(crate) fn memory<'s>(&self, storage: &'s [i32]) -> &'s [u8] {
        bytemuck::cast_slice(&storage[..self.memory_len()])
    }

    /// Whether `state`, or its start, could be that of these steps.
    pub(super) fn has_sound_waits(&self, state: &[u8]) -> bool {
        let waits = state.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word) as usize);
        self.each().iter().zip(waits).all(|(step, wait)| wait <= step.first_wait.max(step.hop))
    }

    pub(crate) fn write_state<S: Sink>(
        &self,
        storage: &[i32],
        sink: &mut S,
    ) -> Result<(), S::Error> {
        sink.write_varint(self.digest().into())?;
        sink.write(bytemuck::cast_slice(&storage[..self.layout.state_len]))
    }

    /// Reads what [`write_state`](Self::write_state) wrote, and returns what to [`load`](Self::load).
    pub(crate) fn check_state<'s>(&self, state: &mut Cursor<'s>) -> Result<&'s [u8], RestoreError> {
        state.expect_setting("a checksum of its steps", self.digest().into())?;
        let out_of_range = state.malformed(Fault::OutOfRange);
        let words = state.split(4 * self.layout.state_len as u64)?.rest();
        if self.has_sound_waits(words) { Ok(words) } else { Err(out_of_range.into()) }
    }

    pub(crate) fn load(&self, storage: &mut [i32], checked: &[u8]) {
        self.restart(storage);
        bytemuck::cast_slice_mut(storage)[..checked.len()].copy_from_slice(checked);
    }
}

fn round_into_rows(block: &mut Block<'_>) {
    let rows: &mut [i16] = bytemuck::cast_slice_mut(block.spare);
    if block.channels == 1 || block.stride == 1 {
        let values = &block.values[..block.len * block.channels];
        return convert_all(values, &mut rows[..values.len()], to_counts);
    }
    for channel in 0..block.channels {
        for (row, &value) in block.values[channel * block.stride..][..block.len].iter().enumerate()
        {
            rows[row * block.channels + channel] = to_counts(value);
            keep_rolled();
        }
    }
}
