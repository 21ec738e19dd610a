//! Which rows start a window, and with which rows those windows end.

use super::{Word, get};
use crate::buffer::Buffer;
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
    weights: &'a [i32],
    least: u64,
    greatest: u64,
    before: u32,
    onward: u32,
    hold: u32,
    takes_counts: bool,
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
        let (least, greatest, takes_counts) = (joined(a, b), joined(c, d), takes_counts != 0);
        Some(Self { words, weights, least, greatest, before, onward, hold, takes_counts })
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
        self.weights.len()
    }

    /// The level of a row of `width` values, which must be [`width`](Self::width).
    ///
    /// That of floats is the bits of their sum, since those are in the same order as the sums.
    #[doc(hidden)]
    #[inline(always)]
    pub fn level<R: Reading>(&self, width: usize, row: impl IntoIterator<Item = R>) -> u64 {
        // Slicing by a constant count is what lets the loop unroll.
        let terms = row.into_iter().zip(&self.weights[..width]);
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
    #[doc(hidden)]
    #[inline(always)]
    pub fn fires_at(&self, level: u64) -> bool {
        self.least <= level && level <= self.greatest
    }

    /// A measure of `level` that is greater for a row that fires more clearly.
    #[doc(hidden)]
    pub fn strength(&self, level: u64) -> u64 {
        if self.least == 0 { !level } else { level }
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

const fn joined(low: i32, high: i32) -> u64 {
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
    #[inline(always)]
    pub fn take(
        &mut self,
        trigger: &Trigger<'_>,
        queue: &mut (impl Buffer<Item = Word> + ?Sized),
        fires: bool,
    ) -> bool {
        if self.wait > 0 {
            self.wait -= 1;
        } else if fires {
            core::hint::cold_path();
            self.open(trigger, queue.slots_mut());
        }
        match self.due {
            0 => false,
            1 => {
                core::hint::cold_path();
                self.close(queue.slots_mut());
                true
            }
            _ => {
                self.due -= 1;
                false
            }
        }
    }

    /// The fewest rows with which the next window can end.
    #[inline(always)]
    pub(crate) fn soonest(&self, trigger: &Trigger<'_>) -> usize {
        (if self.due > 0 { self.due.min(trigger.onward) } else { trigger.onward }) as usize
    }

    #[inline(never)]
    fn open(&mut self, trigger: &Trigger<'_>, queue: &mut [Word]) {
        self.wait = trigger.hold - 1;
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

    #[inline(never)]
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
