use core::fmt;
use core::marker::PhantomData;

use super::events::samples_for;
use crate::buffer::TooSmall;
use crate::event::Events;
use crate::signal::Steps;
use crate::structure::TensorSpec;
use crate::tensor::{PartialShape, Shape};
use crate::window::{ModelInput, OnGap, Reading, Scale, WindowError, Windowing};
use crate::wire::{Checksum, Portable};

/// A named channel, and how it is scaled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Channel<'a> {
    scale: Scale,
    name: &'a str,
}

impl<'a> Channel<'a> {
    /// The channel `name`.
    pub const fn new(name: &'a str, scale: Scale) -> Self {
        Self { scale, name }
    }

    /// Its name in the training logs.
    pub const fn name(&self) -> &'a str {
        self.name
    }

    /// How its readings become model input.
    pub const fn scale(&self) -> &Scale {
        &self.scale
    }

    /// A reading as signal steps take it. Counts stay as they are.
    ///
    /// Units, less the mean, are multiplied by the counts per unit in `f32`, and rounded, with ties
    /// to even. What is out of range saturates, and NaN gives 0.
    #[inline(always)]
    pub fn counts<R: Reading>(&self, reading: R) -> i16 {
        reading.to_counts(&self.scale)
    }
}

/// Everything that decides how frames of type `F` become windows of `M`, `i8` or `f32`.
///
/// As a `const`, it stays in flash. It is checked when a [`Feed`](super::Feed) is made of it.
///
/// `EVENTS` is 1 if it has [`Events`], and else 0. It is part of the type so that firmware with no
/// trigger and no detector has none of their code or state.
pub struct Recipe<'a, F: ?Sized, M, const EVENTS: usize = 0> {
    channels: &'a [Channel<'a>],
    windowing: Windowing,
    rate_hz: f32,
    fingerprint: u64,
    /// `channels` if every scale is shallow, and otherwise empty. A scale is shallow if its slope
    /// from counts to int8 is so small that counts need no clamping to avoid overflow.
    pub(super) shallow: &'a [Channel<'a>],
    inputs: &'a [Channel<'a>],
    steps: Option<&'a Steps<'a>>,
    pub(super) test_digest: Option<u32>,
    pub(super) events: [Events<'a>; EVENTS],
    types: PhantomData<fn(&F) -> M>,
}

impl<'a, F: ?Sized, M> Recipe<'a, F, M> {
    /// A recipe for `channels`, in the order that the model takes them.
    pub const fn new(channels: &'a [Channel<'a>], windowing: Windowing) -> Self {
        let mut is_shallow = true;
        let mut rest = channels;
        while let [channel, others @ ..] = rest {
            is_shallow &= channel.scale.is_shallow();
            rest = others;
        }
        let shallow = if is_shallow { channels } else { &[] };
        Self {
            channels,
            windowing,
            rate_hz: 0.0,
            fingerprint: 0,
            shallow,
            inputs: channels,
            steps: None,
            test_digest: None,
            events: [],
            types: PhantomData,
        }
    }

    /// Adds a trigger, a detector or both. With a trigger, the windowing's hop must be the rows from
    /// the one that fires to the window's end, and it must restart at a gap.
    #[must_use]
    pub const fn with_events(self, events: Events<'a>) -> Recipe<'a, F, M, 1> {
        self.with_any_events([events])
    }

    /// As [`with_events`](Self::with_events), for code that serves recipes with and without.
    #[doc(hidden)]
    #[must_use]
    #[inline(always)]
    pub const fn with_any_events<const EVENTS: usize>(
        self,
        events: [Events<'a>; EVENTS],
    ) -> Recipe<'a, F, M, EVENTS> {
        Recipe {
            channels: self.channels,
            windowing: self.windowing,
            rate_hz: self.rate_hz,
            fingerprint: self.fingerprint,
            shallow: self.shallow,
            inputs: self.inputs,
            steps: self.steps,
            test_digest: self.test_digest,
            events,
            types: PhantomData,
        }
    }
}

impl<'a, F: ?Sized, M, const EVENTS: usize> Recipe<'a, F, M, EVENTS> {
    /// Puts signal steps first. A frame then has the channels `inputs`, and it is the rows of
    /// `steps` that are scaled and cut into windows.
    ///
    /// Of an input's scale, only the mean and the counts per unit matter: see [`Channel::counts`].
    #[must_use]
    pub const fn with_steps(self, inputs: &'a [Channel<'a>], steps: &'a Steps<'a>) -> Self {
        Self { inputs, steps: Some(steps), ..self }
    }

    /// Gives the self-test a checksum of the steps and their unscaled output, so that it detects
    /// differences too small to change a scaled value.
    #[must_use]
    pub const fn with_test_digest(self, digest: u32) -> Self {
        Self { test_digest: Some(digest), ..self }
    }

    /// Says how many frames a second the model was trained on.
    #[must_use]
    pub const fn with_rate_hz(self, rate_hz: f32) -> Self {
        Self { rate_hz, ..self }
    }

    /// Says which lock the recipe came from.
    #[must_use]
    pub const fn with_fingerprint(self, fingerprint: u64) -> Self {
        Self { fingerprint, ..self }
    }

    /// The channels of a frame. Without signal steps, they are those of a window.
    pub const fn inputs(&self) -> &'a [Channel<'a>] {
        self.inputs
    }

    /// The signal steps, if there are any.
    pub const fn steps(&self) -> Option<&'a Steps<'a>> {
        self.steps
    }

    /// The trigger and the detector, if there is either.
    pub const fn events(&self) -> Option<&Events<'a>> {
        self.events.as_slice().first()
    }

    /// The channels of a window.
    pub const fn channels(&self) -> &'a [Channel<'a>] {
        self.channels
    }

    /// How the stream is cut.
    pub const fn windowing(&self) -> Windowing {
        self.windowing
    }

    /// Frames a second; 0 if it was not given.
    pub const fn rate_hz(&self) -> f32 {
        self.rate_hz
    }

    /// The fingerprint of the lock; 0 if it was not given.
    pub const fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The shape of a window: `[time, channel]`.
    pub const fn shape(&self) -> Shape {
        Shape::of([self.windowing.size(), self.channels.len()])
    }

    /// The type and shape of a window's [`view`](crate::window::Window::view).
    pub const fn spec(&self) -> TensorSpec
    where
        M: ModelInput,
    {
        TensorSpec::dense(M::DTYPE, PartialShape::known(self.shape()))
    }

    /// The samples in a window. Without events, that is also the least storage that works.
    pub const fn window_len(&self) -> usize {
        self.windowing.window_len(self.channels.len())
    }

    /// The storage to give a feed, in samples: [`Windowing::storage_len`], and room for the state
    /// of any events.
    pub const fn storage_len(&self) -> usize {
        let for_events =
            if let Some(events) = self.events() { samples_for::<M>(events) } else { 0 };
        self.windowing.storage_len(self.channels.len()).saturating_add(for_events)
    }

    /// Whether any trigger is for these windows, and for rows that `are_counts` or not.
    #[inline(always)]
    pub(crate) fn fits_trigger(&self, are_counts: bool) -> bool {
        self.events().and_then(Events::trigger).is_none_or(|trigger| {
            let size = trigger.before() + trigger.onward();
            self.windowing == Windowing::new(size, trigger.onward()).with_on_gap(OnGap::Restart)
                && (trigger.width(), trigger.takes_counts()) == (self.channels.len(), are_counts)
        })
    }

    /// A checksum of the numbers in every scale.
    #[doc(hidden)]
    pub fn scales_crc(&self) -> u32 {
        self.channels.iter().fold(0, |crc, Channel { scale, .. }| {
            let quantizer = scale.quantizer();
            let floats =
                [scale.mean(), scale.deviation(), scale.counts_per_unit(), quantizer.scale()];
            let crc = Portable.append(crc, bytemuck::bytes_of(&floats));
            Portable.append(crc, &quantizer.zero_point().to_le_bytes())
        })
    }
}

impl<F: ?Sized, M, const EVENTS: usize> Clone for Recipe<'_, F, M, EVENTS> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: ?Sized, M, const EVENTS: usize> Copy for Recipe<'_, F, M, EVENTS> {}

impl<F: ?Sized, M, const EVENTS: usize> fmt::Debug for Recipe<'_, F, M, EVENTS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recipe")
            .field("steps", &self.steps)
            .field("channels", &self.channels)
            .field("windowing", &self.windowing)
            .field("events", &self.events())
            .field("rate_hz", &self.rate_hz)
            .field("fingerprint", &format_args!("{:016x}", self.fingerprint))
            .finish()
    }
}

#[cfg(feature = "defmt")]
impl<F: ?Sized, M, const EVENTS: usize> defmt::Format for Recipe<'_, F, M, EVENTS> {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(
            f,
            "Recipe {{ steps: {}, channels: {}, windowing: {}, rate_hz: {}, fingerprint: {=u64:016x} }}",
            self.steps,
            self.channels,
            self.windowing,
            self.rate_hz,
            self.fingerprint,
        );
    }
}

/// Why a feed cannot follow a recipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RecipeError {
    /// A frame does not have one reading for each channel.
    #[error("a frame must have {expected} readings, one for each channel")]
    ChannelCount {
        /// How many channels the recipe has.
        expected: usize,
    },
    /// A scale has a number that is not finite, or a divisor that is not above 0.
    #[error("channel {channel} must be scaled by finite numbers above 0")]
    Scale {
        /// The channel, counted from 0.
        channel: usize,
    },
    /// The windows cannot be made.
    #[error("{0}")]
    Window(WindowError),
    /// The signal steps take or make other channels than the recipe has.
    #[error("the signal steps take or make other channels than the recipe has")]
    Steps,
    /// A recipe with signal steps was given no storage for them, or one without was given some.
    #[error("a recipe with signal steps takes `Feed::with_steps`, and any other `Feed::new`")]
    Constructor,
    /// The signal steps' storage is too small. The numbers count words.
    #[error("no room for the signal steps: {0}")]
    StepStorage(TooSmall),
    /// The trigger is for other rows or other windows than the recipe has.
    #[error("the trigger is for other rows or windows than the recipe has")]
    Trigger,
}
