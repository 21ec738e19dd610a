use core::fmt;

use bytemuck::Pod;

use super::{ChannelCount, OnGap, WindowError, Windowing};
use crate::buffer::Buffer;
use crate::wire::{Cursor, Fault, RestoreError, Sink, Snapshot};

/// Cuts a stream of frames into whole windows, each one contiguous slice.
///
/// The windows do not depend on how the stream was chunked.
#[derive(Clone)]
pub struct Windows<B, C = usize> {
    storage: B,
    channels: C,
    windowing: Windowing,
    /// Where the next frame goes, in samples. The window in the making ends here.
    end: usize,
    /// The frames still to come before a window is whole; 0 while one is current.
    due: usize,
    /// The frames from the latest gap to the end of the window in the making, up to its size.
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
        let size = windowing.size();
        Ok(Self { storage, channels, windowing, end: 0, due: size, since_gap: size, lost: 0 })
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
            let taken = self.fill(offered, |slots| slots.copy_from_slice(&samples[..slots.len()]));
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
        if self.due > self.windowing.size() {
            let passed_over = offered.min(self.due - self.windowing.size());
            self.due -= passed_over;
            return passed_over;
        }
        match offered.min(self.due) {
            // A main loop that keeps up brings one frame at a time. With the count a
            // constant, the compiler drops the set-up of a loop or a `memcpy`.
            1 => self.append(1, write),
            frames => self.append(frames, write),
        }
    }

    #[inline(always)]
    fn append(&mut self, frames: usize, write: impl FnOnce(&mut [B::Item])) -> usize {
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
        let (size, hop) = (self.windowing.size(), self.windowing.hop());
        let kept = self.windowing.overlap() * self.channels.get();
        let fresh = size.min(hop) * self.channels.get();
        let slots = self.storage.slots_mut();
        if fresh > slots.len() - self.end {
            move_to_front(&mut slots[..self.end], kept);
            self.end = kept;
        }
        self.due = hop;
        self.since_gap = self.since_gap.saturating_add(hop).min(size);
        self.lost = 0;
    }

    /// The window that the last step made whole. If it made none, the window is empty.
    #[inline]
    pub fn current(&self) -> Window<'_, B::Item> {
        Window {
            samples: if self.is_whole() { self.held() } else { &[] },
            lost: self.lost,
            has_gap: self.since_gap < self.windowing.size(),
        }
    }

    /// The samples of the window in the making.
    #[inline]
    fn held(&self) -> &[B::Item] {
        let len = self.windowing.size().saturating_sub(self.due) * self.channels.get();
        &self.storage.slots()[self.end - len..self.end]
    }

    /// Notes that `lost` frames are missing here, and does as [`Windowing::on_gap`] says.
    pub fn gap(&mut self, lost: u32) {
        self.leave_window();
        self.lost = self.lost.saturating_add(lost);
        match self.windowing.on_gap() {
            OnGap::Restart => self.restart(),
            OnGap::Flag => self.since_gap = self.due.min(self.windowing.size()),
        }
    }

    /// Drops the window in the making, as at the start of a new recording.
    pub fn restart(&mut self) {
        self.leave_window();
        self.end = 0;
        self.due = self.windowing.size();
        self.since_gap = self.due;
    }

    /// How the stream is cut.
    pub fn windowing(&self) -> Windowing {
        self.windowing
    }

    fn settings(&self) -> [(&'static str, u64); 5] {
        [
            ("window size", self.windowing.size() as u64),
            ("window hop", self.windowing.hop() as u64),
            ("on_gap", self.windowing.on_gap() as u64),
            ("channel count", self.channels.get() as u64),
            ("sample size", size_of::<B::Item>() as u64),
        ]
    }
}

/// Moves the last `len` of `slots`, which must not be all, to the front.
///
/// `copy_within` would link `memmove`, which is 1.5 KiB of a Cortex-M's flash.
fn move_to_front<T: Copy>(mut slots: &mut [T], len: usize) {
    let distance = slots.len() - len;
    while slots.len() > distance {
        let (front, rest) = slots.split_at_mut(distance);
        let piece = distance.min(rest.len());
        front[..piece].copy_from_slice(&rest[..piece]);
        // There is one round unless storage is tight, so unrolling would only cost flash.
        slots = core::hint::black_box(rest);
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
        let size = self.windowing.size();
        let due = state.count_up_to(size.max(self.windowing.hop()))?;
        let since_gap = state.count_up_to(size)?;
        let lost = state.count_up_to(u32::MAX as usize)? as u32;
        let end = size.saturating_sub(due) * self.channels.get();
        let held: &mut [u8] = bytemuck::cast_slice_mut(&mut self.storage.slots_mut()[..end]);
        if held.len() != state.rest().len() {
            return Err(state.malformed(Fault::OutOfRange).into());
        }
        held.copy_from_slice(state.rest());
        (self.end, self.due, self.since_gap, self.lost) = (end, due, since_gap, lost);
        Ok(())
    }
}

impl<B, C> fmt::Debug for Windows<B, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Windows")
            .field("windowing", &self.windowing)
            .field("due", &self.due)
            .finish_non_exhaustive()
    }
}

/// One window, lent by the stage that made it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Window<'a, T> {
    samples: &'a [T],
    lost: u32,
    has_gap: bool,
}

impl<'a, T> Window<'a, T> {
    /// The samples, frame after frame: a model's `[time, channel]` input.
    pub fn samples(&self) -> &'a [T] {
        self.samples
    }

    /// How many frames were lost between the end of the window before and the end of this one.
    pub fn lost(&self) -> u32 {
        self.lost
    }

    /// Whether frames are missing inside this window, which takes [`OnGap::Flag`].
    pub fn has_gap(&self) -> bool {
        self.has_gap
    }
}
