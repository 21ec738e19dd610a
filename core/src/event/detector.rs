//! From a model's scores, window after window, to the few detections that a device reports.

use bytemuck::Pod;

use super::{Word, get};
use crate::plan::digest::Digest;

/// Averages each class's latest scores, and fires when the highest mean reaches a threshold.
///
/// It works in integers, in which a probability of 1 is [`ONE`](Self::ONE). The words are: how many
/// scores are averaged; the frames for which nothing fires after a detection; the threshold; the
/// number of labels; and the classes that may fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Detector<'a> {
    average: u32,
    hold: u32,
    threshold: u32,
    labels: usize,
    classes: &'a [i32],
}

/// The class whose mean is the highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leader {
    /// Its place among the labels.
    pub class: usize,
    /// The sum of its latest scores.
    pub sum: u32,
}

/// Where a detector is in its words of history, which have each class's sum and then its scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct History {
    /// How many scores each class has, up to the number that are averaged.
    pub(crate) len: u32,
    /// Where the next one goes.
    pub(crate) next: u32,
}

/// The frames for which nothing fires yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hold(pub u32);

impl Hold {
    /// Notes that the time of `frames` frames has passed.
    #[inline(always)]
    pub fn pass(&mut self, frames: u32) {
        self.0 = self.0.saturating_sub(frames);
    }
}

impl<'a> Detector<'a> {
    /// A probability of 1.
    pub const ONE: u32 = 1 << 24;

    /// The most scores in an average. Their sum then fits 32 bits.
    pub const MAX_AVERAGE: u32 = 255;

    #[doc(hidden)]
    pub const fn new(words: &'a [i32]) -> Option<Self> {
        let &[average, hold, threshold, labels @ 1..=0xffff, ref classes @ ..] = words else {
            return None;
        };
        let (average, hold, threshold) = (average as u32, hold as u32, threshold as u32);
        let mut is_sound = matches!(average, 1..=Self::MAX_AVERAGE)
            && threshold <= Self::ONE
            && classes.len() <= labels as usize;
        let mut rest = classes;
        while let [class, others @ ..] = rest {
            (is_sound, rest) = (is_sound && (*class as u32) < labels as u32, others);
        }
        let labels = labels as usize;
        if is_sound { Some(Self { average, hold, threshold, labels, classes }) } else { None }
    }

    /// How many scores a mean is of.
    pub const fn average(&self) -> usize {
        self.average as usize
    }

    /// The labels that the model tells apart.
    pub const fn labels(&self) -> usize {
        self.labels
    }

    /// The classes that may fire, by their places among the labels.
    pub fn classes(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.classes.iter().map(|&class| class as usize)
    }

    /// This detector with another threshold, of at most [`ONE`](Self::ONE).
    #[doc(hidden)]
    #[must_use]
    pub fn with_threshold(self, threshold: u32) -> Self {
        Self { threshold: threshold.min(Self::ONE), ..self }
    }

    /// The words that its [`History`] needs.
    #[doc(hidden)]
    pub const fn history_len(&self) -> usize {
        self.classes.len() * (1 + self.average as usize)
    }

    /// Adds a window's scores to the history in `words`. Returns the leader, once there are enough.
    ///
    /// A model of two labels may give a single score, which is that of the second.
    #[doc(hidden)]
    #[inline]
    pub fn add(
        &self,
        history: &mut History,
        words: &mut [Word],
        scores: Scores<'_>,
    ) -> Result<Option<Leader>, DetectError> {
        let is_single = scores.len() == 1 && self.labels == 2 && self.classes == [1];
        if scores.len() != self.labels && !is_single {
            return Err(DetectError::Scores { expected: self.labels });
        }
        Ok(self.add_with(history, words, |class| scores.get(if is_single { 0 } else { class })))
    }

    #[inline(always)]
    pub(super) fn add_with(
        &self,
        history: &mut History,
        mut words: &mut [Word],
        mut score_of: impl FnMut(usize) -> u32,
    ) -> Option<Leader> {
        let History { len, next } = *history;
        let mut leader = None::<Leader>;
        for class in self.classes() {
            let (total, latest) = words.split_off_mut(..=self.average())?.split_first_mut()?;
            let (place, score) = (latest.get_mut(next as usize)?, score_of(class));
            // After a gap the words still have old scores, which must not count.
            let kept = if len == 0 { 0 } else { get(*total) };
            let oldest = if len < self.average { 0 } else { get(*place) };
            let sum = kept.wrapping_sub(oldest).wrapping_add(score);
            (*total, *place) = (sum.to_le_bytes(), score.to_le_bytes());
            if leader.is_none_or(|leader| sum > leader.sum) {
                leader = Some(Leader { class, sum });
            }
        }
        history.len = (len + 1).min(self.average);
        history.next = if next + 1 < self.average { next + 1 } else { 0 };
        leader.filter(|_| history.len == self.average)
    }

    /// Whether the mean of `leader` reaches the threshold.
    #[doc(hidden)]
    #[inline]
    pub fn is_reached_by(&self, leader: Leader) -> bool {
        leader.sum >= self.threshold * self.average
    }

    /// Whether `leader` fires. If it does, the hold begins.
    #[doc(hidden)]
    #[inline]
    pub fn fires(&self, leader: Leader, hold: &mut Hold) -> bool {
        let fires = hold.0 == 0 && self.is_reached_by(leader);
        if fires {
            hold.0 = self.hold;
        }
        fires
    }

    pub(super) fn digest(&self) -> u32 {
        let numbers = [self.average, self.hold, self.threshold, self.labels as u32];
        numbers.iter().fold(Digest::of(self.classes), |digest, &it| digest.with(it as i32)).0
    }
}

/// A probability as a model gives it: an `f32`, or 256ths in a `u8`, or those less 128 in an `i8`.
///
/// TFLite's softmax and sigmoid always have these scales.
pub trait Score: Pod + sealed::Score {}

impl Score for i8 {}
impl Score for u8 {}
impl Score for f32 {}

mod sealed {
    use super::Scores;

    pub trait Score: Sized {
        fn erased(scores: &[Self]) -> Scores<'_>;
    }

    impl Score for i8 {
        fn erased(scores: &[Self]) -> Scores<'_> {
            Scores::Int8(bytemuck::cast_slice(scores))
        }
    }

    impl Score for u8 {
        fn erased(scores: &[Self]) -> Scores<'_> {
            Scores::Uint8(scores)
        }
    }

    impl Score for f32 {
        fn erased(scores: &[Self]) -> Scores<'_> {
            Scores::Float32(bytemuck::cast_slice(scores))
        }
    }
}

/// The bytes of one window's scores, of any type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Scores<'a> {
    /// 256ths, less 128.
    Int8(&'a [u8]),
    /// 256ths.
    Uint8(&'a [u8]),
    /// Little-endian.
    Float32(&'a [Word]),
}

impl<'a> Scores<'a> {
    /// Those of `scores`.
    pub fn of<S: Score>(scores: &'a [S]) -> Self {
        S::erased(scores)
    }

    #[inline(always)]
    fn len(self) -> usize {
        match self {
            Self::Int8(bytes) | Self::Uint8(bytes) => bytes.len(),
            Self::Float32(words) => words.len(),
        }
    }

    /// The score at `place`, in the detector's units.
    #[inline(always)]
    fn get(self, place: usize) -> u32 {
        const STEP: u32 = Detector::ONE / 256;
        match self {
            Self::Int8(bytes) => u32::from(bytes[place] ^ 0x80) * STEP,
            Self::Uint8(bytes) => u32::from(bytes[place]) * STEP,
            Self::Float32(words) => from_float(get(words[place])),
        }
    }
}

/// The float with these `bits`, rounded down and kept from 0 to 1. NaN gives 0.
///
/// It works on the bits, so that a core with no FPU links no float code for it.
#[inline]
fn from_float(bits: u32) -> u32 {
    const FRACTION_BITS: u32 = 23;
    const EXPONENT_OF_HALF: u32 = 126;
    let significand = bits & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    match EXPONENT_OF_HALF.checked_sub(bits >> FRACTION_BITS) {
        Some(halvings) => significand.checked_shr(halvings).unwrap_or(0),
        None if bits <= f32::INFINITY.to_bits() => Detector::ONE,
        None => 0,
    }
}

/// Why scores were refused. The detector is then as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum DetectError {
    /// The recipe has no `[detect]`.
    #[error("the recipe has no detector")]
    NoDetector,
    /// The last step made no window, or its scores have been given already.
    #[error("no window waits for scores")]
    NoWindow,
    /// There are too many scores, or too few.
    #[error("the detector takes {expected} scores, one for each label")]
    Scores {
        /// The number of labels.
        expected: usize,
    },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_become_what_float_arithmetic_makes_of_them() {
        let edges = [0.0, -0.0, 1e-40, 0.5, 0.9, 1.0, 1.5, -0.3, f32::INFINITY, f32::NAN];
        let spread = (0..u32::MAX).step_by(65_521).map(f32::from_bits);
        for score in spread.chain(edges) {
            let expected = (f64::from(score).clamp(0.0, 1.0) * f64::from(Detector::ONE)) as u32;
            assert_eq!(from_float(score.to_bits()), expected, "{score}");
        }
    }
}
