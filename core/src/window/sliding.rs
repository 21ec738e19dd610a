use core::fmt;

use bytemuck::Pod;

use super::{ChannelCount, OnGap, Window, WindowError, Windowing};
use crate::buffer::{Buffer, move_to_front};
use crate::wire::{Cursor, Fault, RestoreError, Sink, Snapshot};

/// Cuts a stream of frames into whole windows, each one contiguous slice.
///
/// The windows do not depend on how the stream was chunked.
#[derive(Clone)]
pub struct Windows<B, C = usize> {
    storage: B,
    channels: C,
    // The fields of a `Windowing`, stored separately so that `follows` fits in its padding.
    size: usize,
    hop: usize,
    on_gap: OnGap,
    /// Whether the partial window starts one hop after the one before, with no gap since.
    follows: bool,
    /// Where the next frame goes, in samples. The partial window ends here.
    end: usize,
    /// The frames still to come before a window is whole; 0 while one is current.
    due: usize,
    /// The frames from the latest gap to the end of the partial window, up to its size.
    since_gap: usize,
    /// The frames lost since the window before.
    lost: u32,
}

impl<B: Buffer<Item: Copy>, C: ChannelCount> Windows<B, C> {
    /// Windows over `storage`, which should have [`Windowing::storage_len`] samples.
    pub fn new(windowing: Windowing, channels: C, mut storage: B) -> Result<Self, WindowError> {
        match (windowing.size(), windowing.hop(), channels.get()) {
            (0, ..) => return Err(WindowError::ZeroSize),
            (_, 0, _) => return Err(WindowError::ZeroHop),
            (.., 0) => return Err(WindowError::NoChannels),
            _ => {}
        }
        let wanted = windowing.storage_len(channels.get()).min(storage.capacity());
        let len = wanted.max(windowing.window_len(channels.get()));
        storage.grow_to(len).map_err(WindowError::TooSmall)?;
        let (size, hop, on_gap) = (windowing.size(), windowing.hop(), windowing.on_gap());
        let (follows, end, due, since_gap, lost) = (false, 0, size, size, 0);
        Ok(Self { storage, channels, size, hop, on_gap, follows, end, due, since_gap, lost })
    }

    /// Takes frames off the front of `samples` until a window is whole, and says whether one is.
    ///
    /// If not, all that is left in `samples` is any part of a frame.
    #[must_use = "the window is gone at the next step"]
    #[inline]
    pub fn advance(&mut self, samples: &mut &[B::Item]) -> bool {
        let channels = self.channels.get();
        self.leave_window();
        loop {
            let offered = samples.len() / channels;
            let copy = |slots: &mut [B::Item]| slots.copy_from_slice(&samples[..slots.len()]);
            let taken = match offered {
                // With the count a constant, the compiler drops the call to `memcpy`.
                1 if let Some(slots) = self.next_place(B::slots_mut) => {
                    copy(slots);
                    1
                }
                _ => self.fill(offered, copy),
            };
            *samples = &samples[taken * channels..];
            if taken == offered || self.is_whole() {
                return self.is_whole();
            }
        }
    }

    /// Takes up to `offered` frames, never past the end of a window, and returns how many.
    /// `write` puts them in place, unless they fall between windows.
    #[inline(always)]
    pub(crate) fn fill(&mut self, offered: usize, write: impl FnOnce(&mut [B::Item])) -> usize {
        if self.due > self.size {
            let passed_over = offered.min(self.due - self.size);
            self.due -= passed_over;
            return passed_over;
        }
        let frames = offered.min(self.due);
        let (start, len) = (self.end, frames * self.channels.get());
        self.end += len;
        self.due -= frames;
        write(&mut self.storage.slots_mut()[start..][..len]);
        frames
    }

    #[inline(always)]
    pub(crate) fn is_whole(&self) -> bool {
        self.due == 0
    }

    /// Counts one frame as taken and gives its slots, if it belongs to the partial window.
    /// `slots_of` gives the storage's slots, and may give more after them where that is quicker.
    #[inline(always)]
    pub(crate) fn next_place(
        &mut self,
        slots_of: impl FnOnce(&mut B) -> &mut [B::Item],
    ) -> Option<&mut [B::Item]> {
        if self.due.wrapping_sub(1) >= self.size {
            return None;
        }
        self.due -= 1;
        let (slots, start, len) = (slots_of(&mut self.storage), self.end, self.channels.get());
        // In this form, an array's bounds take one comparison.
        assert!(len <= slots.len() && start <= slots.len() - len);
        self.end += len;
        Some(&mut slots[start..][..len])
    }

    /// The frames still to come before the next window is whole.
    pub(crate) fn due(&self) -> usize {
        if self.is_whole() { self.hop } else { self.due }
    }

    /// Whether the window starts one hop after the one before, with no frame missing since.
    pub fn follows(&self) -> bool {
        self.follows && self.is_whole()
    }

    #[inline(always)]
    pub(crate) fn channels(&self) -> usize {
        self.channels.get()
    }

    /// Moves on from the current window, if there is one.
    #[inline(always)]
    pub(crate) fn leave_window(&mut self) {
        if self.is_whole() {
            self.slide();
        }
    }

    #[inline(never)]
    fn slide(&mut self) {
        let (size, hop) = (self.size, self.hop);
        let kept = self.windowing().overlap() * self.channels.get();
        let fresh = size.min(hop) * self.channels.get();
        let slots = self.storage.slots_mut();
        if fresh > slots.len() - self.end {
            move_to_front(&mut slots[..self.end], kept);
            self.end = kept;
        }
        self.due = hop;
        self.follows = true;
        self.since_gap = self.since_gap.saturating_add(hop).min(size);
        self.lost = 0;
    }

    /// Moves the partial window on, if need be, so that it takes `due` more frames, of at most a
    /// window's size. Its oldest frames drop out.
    pub(crate) fn put_off_to(&mut self, due: usize) {
        self.due = self.due.max(due);
        let (channels, slots) = (self.channels.get(), self.storage.slots_mut());
        if self.due * channels > slots.len() - self.end {
            let kept = (self.size - self.due) * channels;
            move_to_front(&mut slots[..self.end], kept);
            self.end = kept;
        }
    }

    /// Moves on from the current window, to one that ends `due` frames later.
    pub(crate) fn leave_for(&mut self, due: usize) {
        self.lost = 0;
        self.put_off_to(due);
    }

    pub(crate) fn into_storage(self) -> B {
        self.storage
    }

    pub(crate) fn storage(&self) -> &B {
        &self.storage
    }

    #[inline(always)]
    pub(crate) fn storage_mut(&mut self) -> &mut B {
        &mut self.storage
    }

    /// The window that the last step made whole. If it made none, the window is empty.
    #[inline]
    pub fn current(&self) -> Window<'_, B::Item> {
        let continues = self.follows && self.hop <= self.size;
        Window {
            samples: if self.is_whole() { self.held() } else { &[] },
            channels: self.channels.get(),
            continues,
            new_frames: if continues { self.hop } else { self.since_gap },
            lost: self.lost,
            has_gap: self.since_gap < self.size,
        }
    }

    /// The samples of the partial window.
    #[inline]
    fn held(&self) -> &[B::Item] {
        let len = self.size.saturating_sub(self.due) * self.channels.get();
        &self.storage.slots()[self.end - len..self.end]
    }

    /// Notes that `lost` frames are missing here, and does as [`Windowing::on_gap`] says.
    pub fn gap(&mut self, lost: u32) {
        self.leave_window();
        self.lost = self.lost.saturating_add(lost);
        self.follows = false;
        match self.on_gap {
            OnGap::Restart => self.restart(),
            OnGap::Flag => self.since_gap = self.due.min(self.size),
        }
    }

    /// Discards the partial window, as at the start of a new recording.
    pub fn restart(&mut self) {
        self.leave_window();
        self.follows = false;
        self.end = 0;
        self.due = self.size;
        self.since_gap = self.due;
    }

    /// How the stream is cut.
    pub fn windowing(&self) -> Windowing {
        Windowing::new(self.size, self.hop).with_on_gap(self.on_gap)
    }

    fn settings(&self) -> [(&'static str, u64); 5] {
        [
            ("window size", self.size as u64),
            ("window hop", self.hop as u64),
            ("on_gap", self.on_gap as u64),
            ("channel count", self.channels.get() as u64),
            ("sample size", size_of::<B::Item>() as u64),
        ]
    }
}

impl<B: Buffer<Item: Pod>, C: ChannelCount> Snapshot for Windows<B, C> {
    const KIND: [u8; 4] = *b"wind";
    const VERSION: u8 = 1;

    fn write_state<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        let place = [self.due as u64, self.since_gap as u64, self.lost.into()];
        for number in self.settings().map(|(_, value)| value).into_iter().chain(place) {
            sink.write_varint(number)?;
        }
        sink.write(bytemuck::cast_slice(self.held()))
    }

    fn read_state(&mut self, _: u8, mut state: Cursor<'_>) -> Result<(), RestoreError> {
        for (name, value) in self.settings() {
            state.expect_setting(name, value)?;
        }
        let size = self.size;
        let due = state.count_up_to(size.max(self.hop))?;
        let since_gap = state.count_up_to(size)?;
        let lost = state.count_up_to(u32::MAX as usize)? as u32;
        let end = size.saturating_sub(due) * self.channels.get();
        let held: &mut [u8] = bytemuck::cast_slice_mut(&mut self.storage.slots_mut()[..end]);
        if held.len() != state.rest().len() {
            return Err(state.malformed(Fault::OutOfRange).into());
        }
        held.copy_from_slice(state.rest());
        (self.end, self.due, self.since_gap, self.lost) = (end, due, since_gap, lost);
        self.follows = false;
        Ok(())
    }
}

impl<B, C> fmt::Debug for Windows<B, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Windows")
            .field("windowing", &Windowing::new(self.size, self.hop).with_on_gap(self.on_gap))
            .field("due", &self.due)
            .finish_non_exhaustive()
    }
}
