use super::Recipe;
use crate::window::{ModelInput, Quantizer};

impl<F: ?Sized, M: ModelInput, const EVENTS: usize> Recipe<'_, F, M, EVENTS> {
    /// Checks that a model's input tensor takes this recipe's windows.
    ///
    /// `quantizer` is that of an int8 tensor, or `None` for a float one. The shape may be
    /// `[time, channels]` or those two flattened, with dimensions of 1 anywhere.
    pub fn check_input(
        &self,
        shape: &[usize],
        quantizer: Option<Quantizer>,
    ) -> Result<(), Mismatch> {
        self.check_tensor::<false>(shape, quantizer)
    }

    /// As [`check_input`](Self::check_input), for a tensor of `[channels, time]`. Fill such a one
    /// with [`Window::copy_channels_first`](crate::window::Window::copy_channels_first).
    pub fn check_channels_first_input(
        &self,
        shape: &[usize],
        quantizer: Option<Quantizer>,
    ) -> Result<(), Mismatch> {
        self.check_tensor::<true>(shape, quantizer)
    }

    #[inline(always)]
    fn check_tensor<const CHANNELS_FIRST: bool>(
        &self,
        shape: &[usize],
        quantizer: Option<Quantizer>,
    ) -> Result<(), Mismatch> {
        let (size, channels) = (self.windowing().size(), self.channels().len());
        let (outer, inner, turned) = match CHANNELS_FIRST {
            true => (channels, size, Mismatch::TimeMajor),
            false => (size, channels, Mismatch::ChannelMajor),
        };
        let mut dims = shape.iter().copied().filter(|&dim| dim != 1);
        let [first, second, third] = [(); 3].map(|()| dims.next().unwrap_or(1));
        let is = |rows, columns| match rows {
            1 => (first, second) == (columns, 1),
            _ => (first, second, third) == (rows, columns, 1),
        };
        if !is(outer, inner) && !is(1, self.window_len()) {
            return Err(match is(inner, outer) {
                true => turned,
                false => Mismatch::Shape { size, channels },
            });
        }
        if M::IS_INT8 != quantizer.is_some() {
            return Err(Mismatch::Type { recipe_is_int8: M::IS_INT8 });
        }
        let Some(model) = quantizer else { return Ok(()) };
        let bits = |quantizer: Quantizer| (quantizer.scale().to_bits(), quantizer.zero_point());
        let mut used = self.channels().iter().map(|channel| channel.scale().quantizer());
        match used.find(|&recipe| bits(recipe) != bits(model)) {
            Some(recipe) => Err(Mismatch::Quantizer { recipe, model }),
            None => Ok(()),
        }
    }
}

/// A way in which a device would not feed its model what the model was trained on.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Mismatch {
    /// The model's input has another shape than the windows.
    #[error("the model's input does not have the windows' shape, [{size}, {channels}]")]
    Shape {
        /// The frames in a window.
        size: usize,
        /// The channels in a frame.
        channels: usize,
    },
    /// The model's input is `[channels, time]`.
    #[error("the model's input is channel-major, but windows are time-major")]
    ChannelMajor,
    /// The model's input is `[time, channels]`, and was said to be `[channels, time]`.
    #[error("the model's input is time-major, but was said to have its channels first")]
    TimeMajor,
    /// One of the two is int8 and the other float.
    #[error(
        "the model's input is {}",
        if *.recipe_is_int8 { "float, but the windows are int8" } else { "int8, but the windows are float" }
    )]
    Type {
        /// Whether it is the recipe that is int8.
        recipe_is_int8: bool,
    },
    /// The scale or zero point differs, as it does between two conversions of one model.
    #[error(
        "the model's input has scale {} and zero point {}, but the windows have {} and {}",
        .model.scale(), .model.zero_point(), .recipe.scale(), .recipe.zero_point()
    )]
    Quantizer {
        /// What the recipe uses.
        recipe: Quantizer,
        /// What the model wants.
        model: Quantizer,
    },
    /// The test vector did not give the desktop's bytes.
    #[error("the self-test gives other bytes than the desktop's in channel {channel}")]
    SelfTest {
        /// The channel of the first sample that differs, counted from 0.
        channel: usize,
    },
    /// The signal steps are not the desktop's, or the test vector did not give its rows.
    #[error("in the self-test, the signal steps differ from the desktop's")]
    Steps,
    /// The trigger or the detector does not do as the desktop's.
    #[error("in the self-test, the trigger or the detector differs from the desktop's")]
    Events,
}
