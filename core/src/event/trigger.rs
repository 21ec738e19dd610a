//! Which rows start a window, and with which rows those windows end.

use super::{Word, get};
use crate::dsp::arithmetic::keep_rolled;
use crate::plan::digest::Digest;
use crate::window::{Reading, Scale};

/// No window has more rows than this, which keeps all sums of rows within 32 bits.
const MAX_ROWS: u32 = 1 << 24;

/// Starts a window wherever a row's level is in a range.
///
/// A row's level is the weighted sum of the squares of its values. The words are: the window's
/// rows before the row that fires; its other rows; the rows until the next may fire; whether values
/// are counts; the least and the greatest level that fires, in two words each; and the weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Trigger<'a> {
    words: &'a [i32],
    levels: Levels<'a>,
    before: u32,
    onward: u32,
    hold: u32,
    takes_counts: bool,
}

/// The part of a trigger that every row needs: which rows fire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Levels<'a> {
    /// Without the zeros at their end, which would cost time and add nothing.
    weights: &'a [i32],
    /// In two words each, since a `u64` would raise the alignment of every feed, even without events.
    least: [i32; 2],
    /// The greatest level that fires, less the least.
    reach: [i32; 2],
}

impl<'a> Trigger<'a> {
    pub(super) const fn new(words: &'a [i32]) -> Option<Self> {
        let &[before, onward, hold, takes_counts, a, b, c, d, ref weights @ ..] = words else {
            return None;
        };
        let (before, onward, hold) = (before as u32, onward as u32, hold as u32);
        if before >= MAX_ROWS || onward == 0 || onward > MAX_ROWS || hold == 0 {
            return None;
        }
        let (least, takes_counts) = ([a, b], takes_counts != 0);
        let Some(reach) = joined([c, d]).checked_sub(joined(least)) else { return None };
        let mut weights = weights;
        while let [others @ .., 0] = weights
            && !others.is_empty()
        {
            weights = others;
        }
        let levels = Levels { weights, least, reach: [reach as i32, (reach >> 32) as i32] };
        Some(Self { words, levels, before, onward, hold, takes_counts })
    }

    /// The rows of a window that come before the one that fires.
    pub const fn before(&self) -> usize {
        self.before as usize
    }

    /// The rows of a window from the one that fires to its end.
    pub const fn onward(&self) -> usize {
        self.onward as usize
    }

    /// The rows from one that fires to the next that can.
    pub const fn hold(&self) -> usize {
        self.hold as usize
    }

    /// Whether it takes rows of counts rather than of floats.
    pub const fn takes_counts(&self) -> bool {
        self.takes_counts
    }

    /// The values in a row.
    pub const fn width(&self) -> usize {
        self.words.len() - 8
    }

    /// Which rows fire.
    #[doc(hidden)]
    pub const fn levels(&self) -> Levels<'a> {
        self.levels
    }

    /// The words that a [`Gate`] needs for the windows that are open beside the oldest.
    #[doc(hidden)]
    pub const fn queue_len(&self) -> usize {
        ((self.onward - 1) / self.hold) as usize
    }

    pub(super) fn digest(&self) -> u32 {
        Digest::of(self.words).0
    }
}

impl Levels<'_> {
    /// Whether these are a trigger's. The default are none's.
    #[inline(always)]
    pub(crate) fn are_set(&self) -> bool {
        !self.weights.is_empty()
    }

    /// The level of `row`. That of floats is the bits of their sum, which are in the sums' order.
    #[inline(always)]
    pub fn of<R: Reading>(&self, row: impl IntoIterator<Item = R>) -> u64 {
        let terms = row.into_iter().zip(self.weights);
        if R::IS_COUNTS {
            return terms.fold(0u64, |sum, (value, &weight)| {
                let count = i32::from(value.to_counts(&Scale::IDENTITY));
                sum.wrapping_add(u64::from((count * count) as u32) * u64::from(weight as u32))
            });
        }
        let chosen = terms.filter(|&(_, &weight)| weight != 0);
        let units = chosen.map(|(value, _)| value.to_float(&Scale::IDENTITY));
        units.fold(0f32, |sum, units| sum + units * units).to_bits().into()
    }

    /// Whether a row of this level fires, if any row can.
    #[inline(always)]
    pub fn fire_at(&self, level: u64) -> bool {
        level.wrapping_sub(joined(self.least)) <= joined(self.reach)
    }

    /// A measure of `level` that is greater for a row that fires more clearly.
    pub fn strength(&self, level: u64) -> u64 {
        if self.least == [0; 2] { !level } else { level }
    }
}

#[inline(always)]
const fn joined([low, high]: [i32; 2]) -> u64 {
    (high as u32 as u64) << 32 | low as u32 as u64
}

/// A trigger's state: which windows are open, and when the next row can fire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gate {
    /// The rows to come that cannot fire.
    pub(crate) wait: u32,
    /// The rows until the oldest open window ends; 0 if none is open.
    pub(crate) due: u32,
    /// How many more are open. The queue has the rows from each one's end to the next one's.
    pub(crate) queued: u32,
}

impl Gate {
    /// The state at the start, and after a gap.
    pub const fn new(trigger: &Trigger<'_>) -> Self {
        Self { wait: trigger.before, due: 0, queued: 0 }
    }

    /// The state when no row has fired for long.
    pub const IDLE: Self = Self { wait: 0, due: 0, queued: 0 };

    /// Takes a row, and says whether a window ends with it. `queue` has [`Trigger::queue_len`] words.
    pub fn take(&mut self, trigger: &Trigger<'_>, queue: &mut [Word], fires: bool) -> bool {
        if fires && self.wait == 0 {
            self.open(trigger, queue);
        }
        self.pass(1, queue)
    }

    /// Takes `rows` rows that open no window, and says whether one ends with them.
    pub(crate) fn pass(&mut self, rows: u32, queue: &mut [Word]) -> bool {
        let has_ended = self.due > 0 && rows >= self.due;
        (self.wait, self.due) = (self.wait.saturating_sub(rows), self.due.saturating_sub(rows));
        if has_ended {
            self.close(queue);
        }
        has_ended
    }

    /// The fewest rows with which the next window can end.
    pub(crate) fn soonest(&self, trigger: &Trigger<'_>) -> usize {
        (if self.due > 0 { self.due.min(trigger.onward) } else { trigger.onward }) as usize
    }

    /// Opens a window for the next row, which fires.
    pub(crate) fn open(&mut self, trigger: &Trigger<'_>, queue: &mut [Word]) {
        self.wait = trigger.hold;
        if self.due == 0 {
            self.due = trigger.onward;
        } else if let Some([earlier @ .., newest]) = queue.get_mut(..=self.queued as usize) {
            let mut distance = trigger.onward.wrapping_sub(self.due);
            for &word in &*earlier {
                distance = distance.wrapping_sub(get(word));
                keep_rolled();
            }
            *newest = distance.to_le_bytes();
            self.queued += 1;
        }
    }

    fn close(&mut self, queue: &mut [Word]) {
        let mut next = [0; 4];
        // Each word moves up by one, and the first comes out.
        for word in queue.iter_mut().take(self.queued as usize).rev() {
            core::mem::swap(word, &mut next);
            keep_rolled();
        }
        (self.due, self.queued) = (get(next), self.queued.saturating_sub(1));
    }
}
