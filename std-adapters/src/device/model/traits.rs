//! The parts of a model's description that its input does not show.

use std::fmt;

/// What a model remembers from one window to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelState {
    /// Nothing.
    None,
    /// It streams, and the runtime keeps its state, as for Keras's `stateful=True`.
    Inside,
    /// It streams, and its state is in further inputs, each with an output of the same shape.
    Inputs {
        /// Which of the interpreter's inputs takes the windows.
        windows: usize,
    },
    /// It takes each window by itself, but a fused recurrent layer keeps the state that the last
    /// window left.
    LeftOver,
}

impl ModelState {
    /// Whether the model must see every row once, in order.
    pub fn is_streaming(self) -> bool {
        matches!(self, Self::Inside | Self::Inputs { .. })
    }

    /// Whether to reset the state before a window, given whether that
    /// [`follows`](crate::feed::Feed::follows) the one before.
    pub fn needs_reset(self, follows: bool) -> bool {
        self == Self::LeftOver || self.is_streaming() && !follows
    }

    pub(in crate::device) fn window_input(self) -> Option<usize> {
        if let Self::Inputs { windows } = self { Some(windows) } else { None }
    }
}

/// What the state is, and when to reset it.
impl fmt::Display for ModelState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "none, so it never needs a reset",
            Self::Inside => "inside the model; reset it at the start and after a gap",
            Self::Inputs { .. } => "in its other inputs; reset it at the start and after a gap",
            Self::LeftOver => "left over in a recurrent layer; reset it before every window",
        })
    }
}

/// One output of a model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelOutput {
    /// Its shape.
    pub shape: Vec<usize>,
    /// What its values are as scores, if the operator that makes them tells.
    pub scores: Option<ScoreKind>,
    /// `None` if a detector cannot take its values.
    pub(super) score_type: Option<ScoreType>,
}

/// The forms of a probability that a detector takes: see [`Score`](crate::event::Score).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScoreType {
    Int8,
    Uint8,
    Float32,
}

/// What a model's scores are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScoreKind {
    /// Those of a linear layer. A single one stands for the second class if it is above 0.
    Logits,
    /// Those of a sigmoid or a softmax. A single one does so above a half.
    Probabilities,
}
