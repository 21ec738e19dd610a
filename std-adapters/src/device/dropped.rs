//! Counts the windows that the device made while its records were being dropped.

use crate::log::capture::{Join, Run};

pub(super) struct DroppedWindows {
    frames_apart: u64,
    count: u64,
    /// The number of the next window, the frame with which the one before it ended, and the latest.
    next: Option<u64>,
    marked_frame: u64,
    frame: u64,
    has_hole: bool,
}

impl DroppedWindows {
    pub fn new(frames_apart: u64) -> Self {
        Self { frames_apart, count: 0, next: None, marked_frame: 0, frame: 0, has_hole: false }
    }

    pub fn add(&mut self, run: &Run<'_>) {
        if run.join == Join::Begins {
            let (count, next) = (self.total(), (run.first == 0).then_some(0));
            *self = Self { count, next, marked_frame: run.first, ..Self::new(self.frames_apart) };
        }
        self.has_hole |= matches!(run.join, Join::Missing { .. });
        self.frame = run.first.saturating_add(run.frames());
        if let Some(mark) = run.window {
            let by_number =
                self.next.filter(|_| self.has_hole).map(|next| mark.number.saturating_sub(next));
            self.count =
                self.count.saturating_add(by_number.unwrap_or(self.by_frames().saturating_sub(1)));
            (self.next, self.marked_frame) = (Some(mark.number.saturating_add(1)), self.frame);
            self.has_hole = false;
        }
    }

    /// Where no window's number tells, the frames since the last one do.
    fn by_frames(&self) -> u64 {
        if self.has_hole {
            self.frame.saturating_sub(self.marked_frame) / self.frames_apart
        } else {
            0
        }
    }

    pub fn total(&self) -> u64 {
        self.count.saturating_add(self.by_frames())
    }
}
