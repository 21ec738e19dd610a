//! Predicts the rows at which a device's windows end, once their phase is known.

use crate::buffer::Heap;
use crate::log::Break;
use crate::recipe::Lock;
use crate::run::{Firing, Values};
use crate::window::{Const, OnGap, Windows};
use crate::{Error, Result};

pub(super) struct Cadence {
    pace: Pace,
    is_known: bool,
}

enum Pace {
    /// Windows of placeholders, which end where the device's do.
    Hops(Windows<Heap<u8>, Const<1>>),
    Triggered(Firing),
}

impl Cadence {
    pub fn new(lock: &Lock) -> Result<Self> {
        let pace = match Firing::of(lock) {
            Some(firing) => Pace::Triggered(firing),
            None => Pace::Hops(
                Windows::new(lock.windowing(), Const, Heap::new()).map_err(Error::config)?,
            ),
        };
        Ok(Self { pace, is_known: false })
    }

    pub fn resume(&mut self, after: Break, is_at_boot: bool) {
        let restarts = match (&mut self.pace, after) {
            (_, Break::None) => return,
            (Pace::Hops(windows), Break::Gap) => {
                windows.gap(1);
                windows.windowing().on_gap() == OnGap::Restart
            }
            (Pace::Hops(windows), Break::Recording) => {
                windows.restart();
                true
            }
            (Pace::Triggered(firing), _) => {
                firing.restart();
                true
            }
        };
        self.is_known = if after == Break::Gap { self.is_known || restarts } else { is_at_boot };
    }

    /// Takes a row, and says whether a window is known to end with it. Unless the row `is_true`,
    /// only its place is the device's, and not its values.
    pub fn step(&mut self, row: Values<'_>, is_true: bool) -> bool {
        let mut has_ended = false;
        match &mut self.pace {
            Pace::Hops(windows) => has_ended = windows.advance(&mut &[0][..]),
            Pace::Triggered(firing) if is_true => {
                firing.push(row, |_, _| has_ended = true);
                self.is_known |= firing.is_settled();
            }
            Pace::Triggered(_) => {}
        }
        has_ended && self.is_known
    }

    /// Whether it is known that no window ends with the latest row, which `was_due` or not.
    pub fn rules_out_window(&self, was_due: bool) -> bool {
        match &self.pace {
            Pace::Triggered(firing) if !self.is_known => firing.could_end_here() == Some(false),
            _ => self.is_known && !was_due,
        }
    }

    /// If the phase is unknown, sets it from a window that the device has just made.
    pub fn learn(&mut self) {
        match &mut self.pace {
            _ if self.is_known => return,
            Pace::Hops(windows) => {
                windows.restart();
                while !windows.advance(&mut &[0][..]) {}
            }
            Pace::Triggered(firing) if firing.could_end_here() == Some(true) => {
                firing.follow_window();
            }
            Pace::Triggered(_) => return,
        }
        self.is_known = true;
    }
}
