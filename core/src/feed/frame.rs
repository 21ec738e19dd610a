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
