//! The self-test of a trigger and a detector: made-up rows and scores, and a digest of the outcome.

use super::{Events, Gate, History, Hold, Word};
use crate::dsp::arithmetic::keep_rolled;
use crate::plan::digest::Digest;
use crate::window::Reading;

/// Enough for the average of most detectors to fill, and for its oldest scores to leave.
const ROUNDS: u32 = 48;

impl Events<'_> {
    /// Whether this build gives the digest that the desktop did. It overwrites `state`.
    pub(crate) fn passes_test<R: Reading>(&self, state: &mut [Word]) -> bool {
        self.words.last() == Some(&(self.test::<R>(state) as i32))
    }

    /// The digest of the words, and of what they make of rows of `R`. `state` has room for both.
    #[doc(hidden)]
    pub fn test<R: Reading>(&self, state: &mut [Word]) -> u32 {
        let (queue, words) = state.split_at_mut(self.queue_len());
        let mut digest = Digest::of(&self.digests().map(u32::cast_signed));
        let mut seed = 1u32;
        let mut draw = || {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            seed
        };
        let (mut gate, mut history, mut hold) = (Gate::IDLE, History::default(), Hold(0));
        for round in 0..ROUNDS {
            if let Some(trigger) = &self.trigger {
                // Values of every size, so that some rows fire and some do not.
                let value = || R::from_count((draw() >> 16) as i16 >> (round % 16));
                let level =
                    trigger.levels().of(core::iter::repeat_with(value).take(trigger.width()));
                gate.take(trigger, queue, trigger.levels().fire_at(level));
                digest = digest.with((level ^ level >> 32) as i32).with(gate.due as i32);
            }
            if let Some(detector) = &self.detector
                && let Some(leader) = detector.add_with(&mut history, words, |_| draw() >> 8)
            {
                let fired = if detector.fires(leader, &mut hold) { leader.class + 1 } else { 0 };
                digest = digest.with(leader.sum as i32).with(fired as i32);
            }
            keep_rolled();
        }
        digest.0
    }
}
