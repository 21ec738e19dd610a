//! How a feed's state is saved and restored.

use super::Feed;
use crate::buffer::Buffer;
use crate::feed::steps::Held;
use crate::feed::{Frame, StepBuffer};
use crate::window::ModelInput;
use crate::wire::{Cursor, RestoreError, Sink, Snapshot};

impl<F: Frame + ?Sized, B: Buffer<Item: ModelInput>, W: StepBuffer, const EVENTS: usize> Snapshot
    for Feed<'_, F, B, W, EVENTS>
{
    const KIND: [u8; 4] = *b"feed";
    const VERSION: u8 = 2;

    fn write_state<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        sink.write_varint(self.recipe.scales_crc().into())?;
        if let Some(steps) = self.steps() {
            let storage = self.step_storage.words();
            steps.write_state(storage, sink)?;
            sink.write_varint(self.held() as u64)?;
            let inlet: &[u8] = bytemuck::cast_slice(&storage[steps.inlet_start()..]);
            sink.write(&inlet[..self.held() * steps.channels() * size_of::<i16>()])?;
        }
        self.watch.iter().try_for_each(|watch| watch.write_state(self.windows.storage(), sink))?;
        self.windows.write_state(sink)
    }

    fn read_state(&mut self, version: u8, mut state: Cursor<'_>) -> Result<(), RestoreError> {
        // The saved frames are already scaled, so they are valid only with the same scales.
        state.expect_setting("a checksum of its scales", self.recipe.scales_crc().into())?;
        let words = self.steps().map_or(Ok(&[][..]), |steps| steps.check_state(&mut state))?;
        let has_held = W::HAS_STEPS && version > 1;
        let len = if has_held { state.count_up_to(Held::MAX)? } else { 0 };
        let frame_bytes = self.frame_len() * size_of::<i16>();
        let counts = state.split((len * frame_bytes) as u64)?.rest();
        let checked = self.watch.first().map(|watch| watch.check_state(&mut state)).transpose()?;
        self.windows.read_state(1, state)?;
        if let Some((watch, checked)) = self.watch.first_mut().zip(checked) {
            watch.load(self.windows.storage_mut(), checked);
        }
        if let Some(steps) = self.steps() {
            let storage = self.step_storage.words_mut();
            steps.load(storage, words);
            // No feed saves more than may wait, but any bytes can be given a checksum.
            let limit = match self.windows.is_whole() {
                true => 0,
                false => Self::most_held(steps, storage, self.windows.due()),
            };
            let held = Held { len: limit.min(len as u8), limit };
            let counts = &counts[..usize::from(held.len) * frame_bytes];
            let inlet: &mut [u8] = bytemuck::cast_slice_mut(&mut storage[steps.inlet_start()..]);
            inlet[..counts.len()].copy_from_slice(counts);
            self.held.as_mut().fill(held);
        }
        Ok(())
    }
}
