//! Guesses whether blank lines separate a log's recordings.

use std::collections::BTreeSet;

/// How many groups of blank lines are sampled.
const MAX_PLACES: usize = 4096;

/// Fewer rows than this are too short to be a plausible recording.
const SHORTEST_RECORDING: u64 = 8;

/// The end of a log ends a recording, as if it were this many blank lines.
pub(super) const END: u64 = u64::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct Blanks {
    /// How many times blank lines come between two rows.
    pub breaks: u64,
    /// For each sampled group of blank lines: the number of rows before it, and its length.
    places: Vec<(u64, u64)>,
}

impl Blanks {
    pub(super) fn add(&mut self, rows_before: u64, lines: u64) {
        self.breaks += u64::from(lines != END);
        if self.places.len() < MAX_PLACES {
            self.places.push((rows_before, lines));
        }
    }

    /// How many consecutive blank lines seem to start a recording: the smallest count at which two
    /// thirds of the recordings have a plausible length.
    pub fn between_recordings(&self) -> Option<u64> {
        let leaves_real_ones = |&least: &u64| {
            let ends = self.places.iter().filter(|place| place.1 >= least).map(|place| place.0);
            let ends: Vec<_> = [0].into_iter().chain(ends).collect();
            let real = ends.windows(2).filter(|two| two[1] - two[0] >= SHORTEST_RECORDING).count();
            3 * real >= 2 * (ends.len() - 1)
        };
        let counts: BTreeSet<_> = self.places.iter().map(|place| place.1).collect();
        let least = counts.range(..END).copied().find(leaves_real_ones)?;
        // Return the lowest threshold that splits these logs the same way, as other logs may vary.
        Some(counts.range(..least).next_back().map_or(1, |fewer| fewer + 1))
    }
}
