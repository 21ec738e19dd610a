use core::fmt;

use super::{Channel, Frame, Mismatch, Recipe, RecipeError};
use crate::buffer::Buffer;
use crate::queue::ring::{Consumer, Event};
use crate::window::{ChannelCount, ModelInput, Reading, Scale, Window, Windows};
use crate::wire::{Cursor, RestoreError, Sink, Snapshot};

/// Scales frames of type `F` once each, straight into sliding windows kept in `B`.
pub struct Feed<'a, F: Frame + ?Sized, B: Buffer> {
    recipe: &'a Recipe<'a, F, B::Item>,
    windows: Windows<B, F::Channels>,
}

impl<'a, F: Frame + ?Sized, B: Buffer<Item: ModelInput>> Feed<'a, F, B> {
    /// A feed over `storage`, which should have [`Recipe::storage_len`] samples.
    ///
    /// On a small chip, lend the storage: an unoptimised build copies an array that is passed
    /// by value across the stack many times.
    #[inline]
    pub fn new(recipe: &'a Recipe<'a, F, B::Item>, storage: B) -> Result<Self, RecipeError> {
        let expected = recipe.channels().len();
        let count =
            F::Channels::from_count(expected).ok_or(RecipeError::ChannelCount { expected })?;
        if let Some(channel) = recipe.channels().iter().position(|c| !c.scale().is_valid()) {
            return Err(RecipeError::Scale { channel });
        }
        let windows = Windows::new(recipe.windowing(), count, storage);
        Ok(Self { recipe, windows: windows.map_err(RecipeError::Window)? })
    }

    /// The window that the last step made whole. If it made none, the window is empty.
    #[inline]
    pub fn window(&self) -> Window<'_, B::Item> {
        self.windows.current()
    }

    /// Notes that `lost` frames are missing here. A ring's gaps are noted without this.
    pub fn gap(&mut self, lost: u32) {
        self.windows.gap(lost);
    }

    /// Drops the window in the making, as at the start of a new recording.
    pub fn restart(&mut self) {
        self.windows.restart();
    }

    /// The recipe that it follows.
    pub fn recipe(&self) -> &'a Recipe<'a, F, B::Item> {
        self.recipe
    }

    /// Scales frames into place up to the end of a window, and returns how many it took.
    #[inline(always)]
    fn fill<'f>(&mut self, frames: impl ExactSizeIterator<Item = &'f F>) -> usize
    where
        F: 'f,
    {
        // Slicing by a constant count is what lets the loop over a frame unroll.
        let channels = &self.recipe.channels()[..self.windows.channels()];
        let is_shallow = !is_integer::<F::Reading, B::Item>() || self.recipe.is_shallow;
        self.windows.fill(
            frames.len(),
            #[inline(always)]
            |slots| match is_shallow {
                true => scale(channels, frames, slots, Scale::apply_shallow),
                false => scale_coarse(channels, frames, slots),
            },
        )
    }
}

const fn is_integer<R: Reading, M: ModelInput>() -> bool {
    R::IS_COUNTS && M::IS_INT8
}

#[inline(always)]
fn scale<'f, F: Frame + ?Sized + 'f, M>(
    channels: &[Channel<'_>],
    frames: impl Iterator<Item = &'f F>,
    slots: &mut [M],
    apply: impl Fn(&Scale, F::Reading) -> M,
) {
    let mut rest = slots;
    for frame in frames {
        let Some(slots) = rest.split_off_mut(..channels.len()) else { break };
        let readings = frame.readings();
        for ((slot, &reading), channel) in slots.iter_mut().zip(readings.as_ref()).zip(channels) {
            *slot = apply(channel.scale(), reading);
        }
    }
}

// Few sensors are this coarse, so their code is kept out of everyone else's loop.
#[inline(never)]
fn scale_coarse<'f, F: Frame + ?Sized + 'f, M: ModelInput>(
    channels: &[Channel<'_>],
    frames: impl Iterator<Item = &'f F>,
    slots: &mut [M],
) {
    // Hiding the channel count stops the loop from unrolling, which saves flash.
    scale(core::hint::black_box(channels), frames, slots, Scale::apply);
}

impl<F: Frame + Copy, B: Buffer<Item: ModelInput>> Feed<'_, F, B> {
    /// Takes frames and gaps from the ring until a window is whole, and says whether one is.
    ///
    /// If not, the ring was empty.
    #[inline]
    #[must_use = "the window is gone at the next step"]
    pub fn advance(&mut self, ring: &mut Consumer<'_, F>) -> bool {
        self.advance_watched(ring, |_| ())
    }

    /// As [`advance`](Self::advance), showing `watch` whatever is taken.
    #[inline(always)]
    pub(crate) fn advance_watched(
        &mut self,
        ring: &mut Consumer<'_, F>,
        mut watch: impl FnMut(Event<&[F]>),
    ) -> bool {
        self.windows.leave_window();
        while let Some(event) = ring.lend() {
            match event {
                Event::Gap(lost) => {
                    watch(Event::Gap(lost));
                    self.gap(lost);
                }
                Event::Data(frames) => {
                    let taken = self.fill(frames.iter());
                    watch(Event::Data(&frames[..taken]));
                    if frames.commit(taken).is_ok() && self.windows.is_whole() {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// Takes one frame that did not come through a ring, and says whether a window is whole.
    #[inline]
    #[must_use = "the window is gone at the next step"]
    pub fn push(&mut self, frame: F) -> bool {
        self.windows.leave_window();
        self.fill([&frame].into_iter());
        self.windows.is_whole()
    }

    /// Checks that `frames`, repeated to fill a window, give `expected`, likewise repeated.
    ///
    /// Run at boot with a vector from the desktop, it shows that this build on this chip
    /// computes the same bytes. It restarts the feed.
    pub fn self_test(&mut self, frames: &[F], expected: &[B::Item]) -> Result<(), Mismatch> {
        self.restart();
        let _ = frames.iter().cycle().any(|&frame| self.push(frame));
        let mut expected = expected.iter().map(bytemuck::bytes_of).cycle();
        let samples = self.window().samples();
        let agreeing =
            samples.iter().take_while(|&s| Some(bytemuck::bytes_of(s)) == expected.next());
        let agreeing = agreeing.count();
        self.restart();
        match agreeing == self.recipe.window_len() {
            true => Ok(()),
            false => Err(Mismatch::SelfTest { channel: agreeing % self.windows.channels() }),
        }
    }
}

impl<R: Reading, B: Buffer<Item: ModelInput>> Feed<'_, [R], B> {
    /// Takes one frame whose length is known only now, and says whether a window is whole.
    #[inline]
    pub fn push_readings(&mut self, readings: &[R]) -> Result<bool, RecipeError> {
        if readings.len() != self.windows.channels() {
            return Err(RecipeError::ChannelCount { expected: self.windows.channels() });
        }
        self.windows.leave_window();
        self.fill([readings].into_iter());
        Ok(self.windows.is_whole())
    }
}

impl<F: Frame + ?Sized, B: Buffer<Item: ModelInput>> Snapshot for Feed<'_, F, B> {
    const KIND: [u8; 4] = *b"feed";
    const VERSION: u8 = 1;

    fn write_state<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        sink.write_varint(self.recipe.scales_crc().into())?;
        self.windows.write_state(sink)
    }

    fn read_state(&mut self, _: u8, mut state: Cursor<'_>) -> Result<(), RestoreError> {
        // The frames held are scaled already, so they are of no use under other scales.
        state.expect_setting("a checksum of its scales", self.recipe.scales_crc().into())?;
        self.windows.read_state(1, state)
    }
}

impl<F: Frame + ?Sized, B: Buffer> fmt::Debug for Feed<'_, F, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Feed").field("recipe", self.recipe).field("windows", &self.windows).finish()
    }
}
