//! Which frames each row shows. This is the desktop's only arithmetic of positions.

use std::collections::VecDeque;
use std::ops::Range;

use crate::signal::{Design, Steps};

/// Where a row or a window came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    /// The frames that it shows, which decide its label.
    pub frames: Range<u64>,
    /// How many frames had come when it was complete. A decimator's delay puts this after its end.
    pub taken: u64,
    /// Whether no restart or gap has come since the one before.
    pub follows: bool,
    /// For a triggered window, what started it.
    pub fired: Option<Fired>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fired {
    /// The middle of the frames that the row which fired shows.
    pub frame: u64,
    /// It is greater for a trigger that fired more clearly.
    pub strength: u64,
}

/// The frames and rows since the last restart.
#[derive(Clone, Debug)]
pub(super) struct Timeline {
    /// Only their timing is asked for, so they have no words.
    steps: Option<Steps<'static>>,
    pub frames: u64,
    pub rows: u64,
    /// Where the steps restarted, from the oldest that is still of interest. It is never empty.
    starts: VecDeque<Start>,
}

/// The numbers of the first frame and the first row after a restart or a gap.
#[derive(Clone, Copy, Debug, Default)]
struct Start {
    frame: u64,
    row: u64,
}

impl Timeline {
    pub fn new(design: Option<&Design>) -> Self {
        let steps = design.map(|design| Steps::checked_before(&[], design.steps().layout()));
        Self { steps, frames: 0, rows: 0, starts: [Start::default()].into() }
    }

    pub fn restart(&mut self) {
        self.starts.clear();
        (self.frames, self.rows) = (0, 0);
        self.gap();
    }

    pub fn gap(&mut self) {
        // Frames that made no row need not be remembered.
        self.starts.pop_back_if(|start| start.row == self.rows);
        self.starts.push_back(Start { frame: self.frames, row: self.rows });
    }

    /// Forgets what only the rows before `row` need.
    pub fn forget_before(&mut self, row: u64) {
        while self.starts.get(1).is_some_and(|next| next.row <= row) {
            self.starts.pop_front();
        }
    }

    pub fn place_of(&self, row: u64) -> Place {
        let start = self.starts[self.starts.partition_point(|start| start.row <= row) - 1];
        let nth = row - start.row;
        let (shown, taken) = match &self.steps {
            Some(steps) => {
                (steps.frames_shown(nth), steps.span() as u64 + nth * steps.hop() as u64)
            }
            None => (nth..nth + 1, nth + 1),
        };
        Place {
            frames: start.frame + shown.start..start.frame + shown.end,
            taken: start.frame + taken,
            follows: nth > 0,
            fired: None,
        }
    }
}
