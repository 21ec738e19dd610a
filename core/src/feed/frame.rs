use crate::window::{ChannelCount, Const, Reading};

/// One reading of every channel.
///
/// Arrays are frames, and so are slices where the channels are counted at run time.
/// `feedline export` writes a struct with a named field for each channel, so that two
/// axes cannot be swapped by their position.
pub trait Frame {
    /// `i16` counts or `f32` units.
    type Reading: Reading;

    /// How many channels there are: a [`Const`], or `usize` for any number.
    type Channels: ChannelCount;

    /// The readings, in the order of the recipe's channels.
    fn readings(&self) -> impl AsRef<[Self::Reading]>;
}

impl<R: Reading, const N: usize> Frame for [R; N] {
    type Reading = R;
    type Channels = Const<N>;

    #[inline(always)]
    fn readings(&self) -> impl AsRef<[R]> {
        self
    }
}

impl<R: Reading> Frame for [R] {
    type Reading = R;
    type Channels = usize;

    #[inline(always)]
    fn readings(&self) -> impl AsRef<[R]> {
        self
    }
}

/// How frames are stored in a ring: one per slot or, for slice frames, one reading per slot.
pub(crate) trait Queued: Frame {
    /// What the ring's slots hold.
    type Slot: Copy;

    /// How many slots a frame of `channels` readings takes.
    fn slots_per_frame(channels: usize) -> usize;

    /// The whole frames in `slots`.
    fn frames<'s>(
        slots: &'s [Self::Slot],
        channels: usize,
    ) -> impl Iterator<Item = &'s Self> + Clone
    where
        Self: 's;
}

impl<F: Frame + Copy> Queued for F {
    type Slot = F;

    #[inline(always)]
    fn slots_per_frame(_: usize) -> usize {
        1
    }

    #[inline(always)]
    fn frames<'s>(slots: &'s [F], _: usize) -> impl Iterator<Item = &'s F> + Clone
    where
        F: 's,
    {
        slots.iter()
    }
}

impl<R: Reading> Queued for [R] {
    type Slot = R;

    #[inline(always)]
    fn slots_per_frame(channels: usize) -> usize {
        channels.max(1)
    }

    #[inline(always)]
    fn frames<'s>(mut slots: &'s [R], channels: usize) -> impl Iterator<Item = &'s [R]> + Clone
    where
        R: 's,
    {
        // `chunks_exact` would divide, which a Cortex-M0 does in software.
        core::iter::from_fn(move || slots.split_off(..Self::slots_per_frame(channels)))
    }
}
