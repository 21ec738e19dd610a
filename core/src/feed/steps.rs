//! The signal steps between a feed's frames and its scaling, if it has any.

use core::ops::Range;

use super::frame::Frame;
use super::recipe::Channel;
use crate::buffer::Buffer;
use crate::signal::Steps;
use crate::window::ChannelCount;

/// Where a feed's signal steps keep their state: a [`Buffer`] of `i32`, or [`NoSteps`].
pub trait StepBuffer: Sealed {}

/// The step storage of a feed that scales its frames as they are. It costs nothing.
#[derive(Clone, Copy, Debug)]
pub struct NoSteps;

impl<W: Sealed> StepBuffer for W {}

pub trait Sealed {
    /// A constant, so that a feed has only the code for one case or the other.
    const HAS_STEPS: bool;

    /// The channel-count type of a window, given that of a frame, `C`.
    type Columns<C: ChannelCount>: ChannelCount;

    /// A [`Held`] if there are steps, and otherwise nothing: an array of one or of none.
    type Held: Default + AsRef<[Held]> + AsMut<[Held]>;

    fn words(&self) -> &[i32];
    fn words_mut(&mut self) -> &mut [i32];
}

impl Sealed for NoSteps {
    const HAS_STEPS: bool = false;
    type Columns<C: ChannelCount> = C;
    type Held = [Held; 0];

    fn words(&self) -> &[i32] {
        &[]
    }

    fn words_mut(&mut self) -> &mut [i32] {
        &mut []
    }
}

impl<W: Buffer<Item = i32>> Sealed for W {
    const HAS_STEPS: bool = true;
    type Columns<C: ChannelCount> = usize;
    type Held = [Held; 1];

    fn words(&self) -> &[i32] {
        self.slots()
    }

    fn words_mut(&mut self) -> &mut [i32] {
        self.slots_mut()
    }
}

/// Frames that wait in the steps' inlet.
///
/// Starting the steps costs more than filtering a frame does. So frames that come one by one are
/// collected, but never one that could complete a window.
#[derive(Clone, Copy, Debug, Default)]
pub struct Held {
    pub(super) len: u8,
    /// How many may wait. It is 0 whenever that has yet to be worked out.
    pub(super) limit: u8,
}

impl Held {
    /// More would save little, and put more work between a window's last frame and the window.
    pub(super) const MAX: usize = 15;
}

/// Puts the counts of `frames` at these `places` of the steps' inlet.
#[inline(always)]
pub(super) fn collect<'f, F: Frame + ?Sized + 'f>(
    steps: &Steps<'_>,
    inputs: &[Channel<'_>],
    storage: &mut [i32],
    places: Range<usize>,
    mut frames: impl Iterator<Item = &'f F>,
) {
    // Slicing by a constant count is what lets the loop over a frame unroll.
    let inputs = &inputs[..F::Channels::from_count(inputs.len()).map_or(0, ChannelCount::get)];
    let inlet: &mut [i16] = bytemuck::cast_slice_mut(&mut storage[steps.inlet_start()..]);
    let mut counts = &mut inlet[places.start * inputs.len()..places.end * inputs.len()];
    while let Some(counts) = counts.split_off_mut(..inputs.len())
        && let Some(frame) = frames.next()
    {
        for ((count, &reading), input) in
            counts.iter_mut().zip(frame.readings().as_ref()).zip(inputs)
        {
            *count = input.counts(reading);
        }
    }
}
