//! Where one sequence is cut, and how far it has come.

use core::ops::Range;

use super::input::Extent;
use super::{SaverError, Settings};

/// Positions count steps from the start of the sequence, in 64 bits since a stream may never end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Progress {
    /// The position of the first step that its data still holds.
    pub(super) first_held: u64,
    /// The position of its next segment.
    pub(super) position: u64,
    /// The position after the last step that it has been given.
    pub(super) given: u64,
    /// A later position at which a segment must end and the state start afresh.
    pub(super) gap: Option<u64>,
    /// Whether the next segment is the first after a gap.
    pub(super) follows_gap: bool,
    /// How many steps count; `None` until a live stream ends.
    pub(super) total_len: Option<u64>,
    /// The number of its next segment.
    pub(super) number: u64,
    /// How many segments it has. It is settled only as a segment enters a batch,
    /// so that ending a stream cannot change a row that the caller has seen.
    pub(super) count: Option<u64>,
}

impl Progress {
    pub(super) const START: Self = Self {
        first_held: 0,
        position: 0,
        given: 0,
        gap: None,
        follows_gap: false,
        total_len: None,
        number: 0,
        count: None,
    };

    pub(super) fn new(extent: Extent, settings: &Settings) -> Result<Self, SaverError> {
        let unroll = settings.unroll;
        match extent {
            Extent::Live { capacity } if capacity < unroll => {
                Err(SaverError::BacklogTooSmall { needed: unroll, capacity })
            }
            Extent::Live { .. } => Ok(Self::START),
            Extent::Whole { steps: 0, .. } => Err(SaverError::NoSteps),
            Extent::Whole { steps, len } if len > steps => {
                Err(SaverError::LengthBeyondSteps { len, steps })
            }
            Extent::Whole { steps, .. } if !settings.pad && steps % unroll != 0 => {
                Err(SaverError::NeedsPadding { steps, unroll })
            }
            Extent::Whole { steps, len } => {
                Ok(Self { given: steps as u64, total_len: Some(len as u64), ..Self::START })
            }
        }
    }

    #[inline]
    pub(super) fn is_live(&self) -> bool {
        self.total_len.is_none()
    }

    /// How many steps it holds that have not been delivered.
    #[inline]
    pub(super) fn waiting(&self) -> u64 {
        self.given - self.position
    }

    /// Whether no step that is yet to come could belong to the next segment.
    #[inline]
    pub(super) fn is_ready(&self, unroll: usize) -> bool {
        !self.is_live() || self.gap.is_some() || self.waiting() >= unroll as u64
    }

    /// Passes the gap if every step before it has been delivered, and says whether it did.
    #[inline]
    pub(super) fn pass_gap(&mut self) -> bool {
        let reached = self.gap.take_if(|gap| *gap == self.position).is_some();
        self.follows_gap |= reached;
        reached
    }

    /// Settles the count, if the length has become known.
    #[inline]
    pub(super) fn enter_batch(&mut self, unroll: usize) {
        if self.count.is_none() && !self.is_live() {
            let segments = |from: u64, to: u64| (to - from).div_ceil(unroll as u64);
            let gap = self.gap.unwrap_or(self.given);
            let left = segments(self.position, gap) + segments(gap, self.given);
            // A stream that ends with nothing waiting still gets a last segment, an empty one.
            self.count = Some(self.number + left.max(1));
        }
    }

    /// How many steps at the front of its data have been delivered.
    #[inline]
    pub(super) fn offset(&self) -> usize {
        (self.position - self.first_held) as usize
    }

    /// Where the next segment lies in the data.
    #[inline]
    pub(super) fn range(&self, unroll: usize) -> Range<usize> {
        let start = self.offset();
        let before_cut = self.gap.unwrap_or(self.given) - self.position;
        start..start + before_cut.min(unroll as u64) as usize
    }

    /// How many steps of the next segment count.
    #[inline]
    pub(super) fn len(&self, unroll: usize) -> usize {
        let counted = self.total_len.unwrap_or(self.given).saturating_sub(self.position);
        counted.min(self.range(unroll).len() as u64) as usize
    }

    #[inline]
    pub(super) fn is_last(&self) -> bool {
        self.count == Some(self.number + 1)
    }

    /// Moves on to the following segment, and returns how many steps this one had.
    #[inline]
    pub(super) fn leave_batch(&mut self, unroll: usize) -> u64 {
        let steps = self.range(unroll).len() as u64;
        self.position += steps;
        self.number += 1;
        self.follows_gap = false;
        steps
    }
}
