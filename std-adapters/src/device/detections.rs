//! Checks a capture's detections, by giving its scores to the desktop's detector.

use crate::Result;
use crate::capture::Scored;
use crate::event::Detector;
use crate::log::capture::{Join, Run};
use crate::run::{Averaging, Holding, Moment};

pub(super) struct DetectorCheck<'a> {
    detector: Detector<'a>,
    averaging: Averaging,
    holding: Holding,
    /// The end of the latest run, and the number of the window that it completed.
    now: Moment,
    window: Option<u64>,
    /// The number of the next scores, if the detector's hold is known.
    next: Option<u64>,
    /// How many more scores must come before the means are the device's.
    lacking: usize,
}

impl<'a> DetectorCheck<'a> {
    pub fn new(detector: Detector<'a>) -> Self {
        let (averaging, holding, now) = Default::default();
        Self { detector, averaging, holding, now, window: None, next: None, lacking: 0 }
    }

    pub fn add(&mut self, run: &Run<'_>) {
        match run.join {
            Join::Begins => {
                self.now.restart();
                (self.next, self.lacking) = ((run.first == 0).then_some(0), 0);
            }
            Join::Follows { lost: 1.. } | Join::Missing { lost: 1.., .. } => {
                self.now.gap(0);
                self.lacking = 0;
            }
            _ => {}
        }
        self.now.frames = run.first.saturating_add(run.frames()).saturating_add(run.lost);
        self.window = run.window.map(|mark| mark.number);
    }

    /// Whether the device found what the desktop does. `None` if earlier scores are missing.
    pub fn check(&mut self, scored: &Scored<'_>) -> Result<Option<bool>> {
        let (detector, now) = (&self.detector, self.now);
        let is_timed = self.window == Some(scored.window);
        let is_next = is_timed && self.next == Some(scored.number);
        if !is_next {
            (self.averaging, self.lacking) = (Averaging::default(), detector.average());
        }
        self.next = scored.number.checked_add(1).filter(|_| is_timed);
        self.lacking = self.lacking.saturating_sub(1);

        let leader = self.averaging.add(detector, now, scored.scores)?;
        let found = leader.filter(|&leader| self.holding.fires(detector, now, leader));
        let outcome = (found.map(|leader| leader.class), self.holding.left(now));
        self.holding = Holding::new(scored.hold, now);
        Ok((is_next && self.lacking == 0).then_some(outcome == (scored.found, scored.hold)))
    }
}
