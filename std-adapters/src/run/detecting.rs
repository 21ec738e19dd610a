//! Runs a recipe's detector over scores that come later than their windows.

use crate::event::{Detector, History, Hold, Leader, Scores, Word};
use crate::{Error, Result};

/// When a window ended, as far as a detector must know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Moment {
    /// How many recordings have begun, and how many gaps there have been.
    pub recordings: u64,
    pub gaps: u64,
    /// The frames since the recording began, with those that were lost.
    pub frames: u64,
}

impl Moment {
    pub fn restart(&mut self) {
        (self.recordings, self.frames) = (self.recordings + 1, 0);
    }

    pub fn gap(&mut self, lost: u64) {
        (self.gaps, self.frames) = (self.gaps + 1, self.frames.saturating_add(lost));
    }
}

/// A detector's first half: each class's mean.
#[derive(Clone, Debug, Default)]
pub(crate) struct Averaging {
    history: History,
    words: Vec<Word>,
    last: Moment,
}

impl Averaging {
    /// Takes the scores of the window that ended `at`, and returns the leader if there is one yet.
    pub fn add(
        &mut self,
        detector: &Detector<'_>,
        at: Moment,
        scores: Scores<'_>,
    ) -> Result<Option<Leader>> {
        if (at.recordings, at.gaps) != (self.last.recordings, self.last.gaps) {
            self.history = History::default();
        }
        self.last = at;
        self.words.resize(detector.history_len(), [0; 4]);
        detector.add(&mut self.history, &mut self.words, scores).map_err(Error::data)
    }
}

/// Its second half: the threshold and the hold. A sweep has one for each threshold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Holding {
    hold: Hold,
    since: Moment,
}

impl Holding {
    /// A hold that has `frames` left `at` this moment.
    pub fn new(frames: u32, at: Moment) -> Self {
        Self { hold: Hold(frames), since: at }
    }

    /// The frames that are left of the hold `at` this moment.
    pub fn left(&mut self, at: Moment) -> u32 {
        let passed = match at.recordings == self.since.recordings {
            true => at.frames.saturating_sub(self.since.frames),
            false => u64::MAX,
        };
        self.hold.pass(passed.try_into().unwrap_or(u32::MAX));
        self.since = at;
        self.hold.0
    }

    /// Whether `leader` fires `at` this moment.
    pub fn fires(&mut self, detector: &Detector<'_>, at: Moment, leader: Leader) -> bool {
        self.left(at);
        detector.fires(leader, &mut self.hold)
    }
}
