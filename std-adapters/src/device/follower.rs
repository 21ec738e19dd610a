//! Follows a device through the frames of its capture, which may start late and have holes.

use super::cadence::Cadence;
use crate::Result;
use crate::feed::Channel;
use crate::log::Break;
use crate::log::capture::{Join, Run};
use crate::recipe::Lock;
use crate::run::{Cutter, InputSample, Stepper, Values};
use crate::window::Windowing;

/// The runner's two halves, and what is known of where the device's windows end.
pub(super) struct Follower<M> {
    stepper: Stepper,
    /// It has a hop of 1, and so a window for every end that the device's may have.
    cutter: Cutter<M>,
    cadence: Cadence,
    /// How many more frames must pass before rows are the device's. `None` while the state of its
    /// signal steps is unknown.
    warming: Option<usize>,
    has_steps: bool,
    window: Vec<M>,
}

/// What came between `run` and the one before, as the device's feed saw it. A hole in the capture
/// is as good as a new recording.
pub(super) fn break_before(run: &Run<'_>) -> Break {
    match run.join {
        Join::Follows { lost: 0 } => Break::None,
        Join::Follows { .. } => Break::Gap,
        Join::Begins | Join::Missing { .. } => Break::Recording,
    }
}

impl<M: InputSample> Follower<M> {
    /// `columns` are those of the lock's windows, with the device's quantiser.
    pub fn new(lock: &Lock, columns: &[Channel<'_>]) -> Result<Self> {
        let (windowing, design) = (lock.windowing(), lock.signal());
        let at_every_row = Windowing::new(windowing.size(), 1).with_on_gap(windowing.on_gap());
        Ok(Self {
            stepper: Stepper::new(lock.contents.recipe.input.channels.len(), design),
            cutter: Cutter::new(columns, at_every_row, design, None)?,
            cadence: Cadence::new(lock)?,
            warming: None,
            has_steps: design.is_some(),
            window: Vec::new(),
        })
    }

    /// Call it before the frames of `run`. The device restarts its steps at boot and after a loss,
    /// so their state is known there.
    pub fn start(&mut self, run: &Run<'_>) {
        let after = break_before(run);
        self.stepper.resume(after);
        self.cutter.resume(after);
        self.cadence.resume(after, run.first == 0);
        self.warming = match after {
            Break::None => self.warming,
            Break::Recording if self.has_steps && run.first > 0 => None,
            Break::Gap | Break::Recording => Some(0),
        };
        self.window.clear();
    }

    /// Takes one frame, and says whether a window of the device is known to end with it. If it
    /// `is_last` of its run, any window that could end here is kept.
    pub fn push(&mut self, frame: Values<'_>, is_last: bool) -> Result<bool> {
        let Some(warming) = &mut self.warming else { return Ok(false) };
        *warming = warming.saturating_sub(1);
        let row = self.stepper.push(frame);
        if *warming == 0 {
            self.cutter.push(row.values, row.frames, |window, _| {
                self.window.extend_from_slice(if is_last { window.samples() } else { &[] });
                Ok(())
            })?;
        }
        Ok(row.values.len() > 0 && self.cadence.step(row.values, *warming == 0))
    }

    /// The window that ends with the run, or nothing if its frames are not all known.
    pub fn window(&self) -> &[M] {
        &self.window
    }

    /// Whether it is known that no window ends with the run, whose last frame `was_due` or not.
    pub fn rules_out_window(&self, was_due: bool) -> bool {
        self.cadence.rules_out_window(was_due)
    }

    /// Call it after a run, which may have the state of the device's steps. Once that is known, a
    /// window at the run's end gives the phase of its windows.
    pub fn catch_up(&mut self, run: &Run<'_>) {
        self.warming = self.warming.or_else(|| self.stepper.recall(run.memory?));
        if self.warming.is_some() && run.window.is_some() {
            self.cadence.learn();
        }
    }
}
