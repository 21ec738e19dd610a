//! Events: windows that a trigger starts, and a detector that turns scores into reports.
//!
//! Both are designed on the desktop, from `[trigger]` and `[detect]` in a recipe, and come as one
//! array of words. A [`Feed`](crate::feed::Feed) whose recipe has these [`Events`] runs them:
//! `advance` gives only triggered windows, and `detect` takes the model's scores.
#![doc = include_str!("layout.md")]

mod detector;
mod self_test;
mod trigger;

pub use detector::{DetectError, Score};
#[doc(hidden)]
pub use detector::{Detector, History, Hold, Leader, Scores};
#[doc(hidden)]
pub use trigger::{Gate, Levels, Trigger};

/// A word of state. It is bytes, so that it can lie anywhere in a feed's storage.
#[doc(hidden)]
pub type Word = [u8; 4];

/// A recipe's trigger and detector, of which either may be missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Events<'a> {
    words: &'a [i32],
    trigger: Option<Trigger<'a>>,
    detector: Option<Detector<'a>>,
}

impl<'a> Events<'a> {
    /// Neither a trigger nor a detector.
    #[doc(hidden)]
    pub const NONE: Self = Self { words: &[], trigger: None, detector: None };

    /// `None` unless `words` are laid out as above. No words can cause a panic.
    pub const fn new(words: &'a [i32]) -> Option<Self> {
        let &[len, trigger_len, ref fields @ .., _] = words else { return None };
        let Some((of_trigger, of_detector)) = fields.split_at_checked(trigger_len as usize) else {
            return None;
        };
        let (trigger, detector) = (Trigger::new(of_trigger), Detector::new(of_detector));
        let is_sound = len as usize == words.len()
            && trigger.is_none() == of_trigger.is_empty()
            && detector.is_none() == of_detector.is_empty();
        if is_sound { Some(Self { words, trigger, detector }) } else { None }
    }

    /// As [`new`](Self::new), for a `const`, where damaged words are an error at compile time.
    ///
    /// # Panics
    /// Where `new` fails.
    pub const fn constant(words: &'a [i32]) -> Self {
        Self::new(words).expect("this trigger or detector is damaged; export again")
    }

    /// The words that it was made of.
    #[doc(hidden)]
    pub const fn words(&self) -> &'a [i32] {
        self.words
    }

    /// What starts a window, if they do not come at every hop.
    #[doc(hidden)]
    pub const fn trigger(&self) -> Option<&Trigger<'a>> {
        self.trigger.as_ref()
    }

    /// What turns scores into detections.
    #[doc(hidden)]
    pub const fn detector(&self) -> Option<&Detector<'a>> {
        self.detector.as_ref()
    }

    /// A checksum of the trigger and one of the detector, by which captures and snapshots name
    /// them. That of a missing one is 0.
    #[doc(hidden)]
    pub fn digests(&self) -> [u32; 2] {
        [self.trigger.map_or(0, |it| it.digest()), self.detector.map_or(0, |it| it.digest())]
    }

    /// The words of state: the trigger's, and then the detector's.
    #[doc(hidden)]
    pub const fn state_len(&self) -> usize {
        self.queue_len() + if let Some(it) = &self.detector { it.history_len() } else { 0 }
    }

    pub(crate) const fn queue_len(&self) -> usize {
        if let Some(trigger) = &self.trigger { trigger.queue_len() } else { 0 }
    }
}

/// Reads a word of state.
#[inline(always)]
const fn get(word: Word) -> u32 {
    u32::from_le_bytes(word)
}
