//! A model's input, outputs and state, whether they were read from a file or described.

mod checks;
mod flatbuffer;
mod graph;
mod operators;
mod scores;
mod tflite;
mod traits;

use std::path::PathBuf;

pub(crate) use traits::ScoreType;
pub use traits::{ModelOutput, ModelState, ScoreKind};

use crate::recipe::Lock;
use crate::window::Quantizer;

/// What feedline needs to know of a model: the input that windows fill, its outputs and its state.
///
/// [`open`](Self::open) reads that from a `.tflite` file. For any other runtime, or before there is
/// a model, describe it with [`new`](Self::new).
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    shape: Vec<usize>,
    quantizer: Option<Quantizer>,
    is_channels_first: bool,
    /// Whether a dimension other than the batch is dynamic.
    has_open_dimension: bool,
    fingerprint: Option<u64>,
    state: ModelState,
    /// The outputs that are not state. `None` if it was described, and not read.
    outputs: Option<Vec<ModelOutput>>,
    path: Option<PathBuf>,
}

impl Model {
    /// A model whose input has `shape`, and is int8 under `quantizer` or else `f32`.
    ///
    /// Whoever describes a model so vouches that it was trained from the lock.
    pub fn new(shape: impl Into<Vec<usize>>, quantizer: Option<Quantizer>) -> Self {
        Self {
            shape: shape.into(),
            quantizer,
            is_channels_first: false,
            has_open_dimension: false,
            fingerprint: None,
            state: ModelState::None,
            outputs: None,
            path: None,
        }
    }

    /// As [`new`](Self::new), for an input that is the windows of `lock`, flattened. That fits
    /// either order of time and channels.
    pub fn for_lock(lock: &Lock, quantizer: Option<Quantizer>) -> Self {
        Self::new([lock.window_shape().iter().product()], quantizer)
    }

    /// Says whether its input is `[channels, time]`, as PyTorch's convolutions take it.
    ///
    /// A file does not show that for certain, so it is never assumed.
    #[must_use]
    pub fn with_channels_first(self, is_channels_first: bool) -> Self {
        Self { is_channels_first, ..self }
    }

    /// Says what it remembers from one window to the next.
    #[must_use]
    pub fn with_state(self, state: ModelState) -> Self {
        Self { state, ..self }
    }

    /// Says that it streams, if `is_streaming`. A file shows that, unless the state is in a fused
    /// layer, which is taken to start afresh with each window.
    #[must_use]
    pub fn with_streaming(self, is_streaming: bool) -> Self {
        let is_news = is_streaming && !self.state.is_streaming();
        if is_news { self.with_state(ModelState::Inside) } else { self }
    }

    /// The shape of its input.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The scale and zero point of its input; `None` if that is `f32`.
    pub fn quantizer(&self) -> Option<Quantizer> {
        self.quantizer
    }

    /// The [contract](Lock::contract) that it was trained under, if its input's name has one.
    pub fn fingerprint(&self) -> Option<u64> {
        self.fingerprint
    }

    /// Whether its input is `[channels, time]`.
    pub fn is_channels_first(&self) -> bool {
        self.is_channels_first
    }

    /// What it remembers from one window to the next.
    pub fn state(&self) -> ModelState {
        self.state
    }

    /// For a model with inputs for its state, which of the interpreter's inputs takes the windows.
    pub fn streaming_input(&self) -> Option<usize> {
        self.state.window_input()
    }

    /// Its outputs, apart from those that are state. A described model has none.
    pub fn outputs(&self) -> &[ModelOutput] {
        self.outputs.as_deref().unwrap_or_default()
    }
}
