//! The self-test for a feed with signal steps. Steps have state, so repeating the input does not
//! repeat the output, as the plain self-test assumes.

use super::{Channel, Mismatch, Queued, Recipe, steps};
use crate::plan::digest::Digest;
use crate::window::{ModelInput, Reading};

/// Restarts the steps, calls `each` with their first `rows` rows, and returns the digest of those.
///
/// The first frame in `slots` is repeated until the first row is complete, which tests silence.
/// After that, frames are picked pseudo-randomly, which tests all frequencies.
fn play<F: Queued + ?Sized, M, const EVENTS: usize>(
    recipe: &Recipe<'_, F, M, EVENTS>,
    storage: &mut [i32],
    slots: &[F::Slot],
    mut rows: usize,
    mut each: impl FnMut(&[i16]),
) -> u32 {
    let Some(steps) = recipe.steps() else { return 0 };
    steps.restart(storage);
    let (channels, len) = (steps.channels(), F::slots_per_frame(steps.channels()));
    let (choices, mut held, mut seed) = (slots.len() / len, steps.span(), 1u32);
    let mut frames = core::iter::from_fn(|| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let choice = if held > 0 { 0 } else { ((seed >> 24) as usize * choices) >> 8 };
        held = held.saturating_sub(1);
        F::frames(&slots[choice * len..], channels).next()
    });
    let mut digest = Digest(steps.digest());
    while rows > 0 && choices > 0 {
        let len = steps.room(storage, 1);
        steps::collect(steps, recipe.inputs(), storage, 0..len, &mut frames);
        let made = steps.run_inlet(storage, len);
        if made > 0 {
            let counts = steps.rows(storage, made);
            digest = counts.iter().fold(digest, |digest, &count| digest.with(count.into()));
            each(counts);
            rows -= 1;
        }
    }
    digest.0
}

pub(super) fn run<F: Queued + ?Sized, M: ModelInput, const EVENTS: usize>(
    recipe: &Recipe<'_, F, M, EVENTS>,
    storage: &mut [i32],
    slots: &[F::Slot],
    mut expected: &[M],
) -> Result<(), Mismatch> {
    let (columns, mut first_wrong, mut has_run) = (recipe.channels(), None, false);
    let digest = play(recipe, storage, slots, expected.len() / columns.len(), |row| {
        let wanted = expected.split_off(..row.len()).unwrap_or_default();
        let is_wrong = |((column, &count), wanted): ((&Channel<'_>, &i16), &M)| {
            bytemuck::bytes_of(&column.scale().apply::<i16, M>(count)) != bytemuck::bytes_of(wanted)
        };
        first_wrong =
            first_wrong.or_else(|| columns.iter().zip(row).zip(wanted).position(is_wrong));
        has_run = true;
    });
    match first_wrong {
        _ if !has_run || recipe.test_digest.is_some_and(|expected| expected != digest) => {
            Err(Mismatch::Steps)
        }
        Some(channel) => Err(Mismatch::SelfTest { channel }),
        None => Ok(()),
    }
}

impl<R: Reading, M> Recipe<'_, [R], M> {
    /// Calls `each` with the first `rows` unscaled rows that the self-test makes from `readings`.
    /// Returns the digest to pass to [`with_test_digest`](Self::with_test_digest).
    #[doc(hidden)]
    pub fn test_rows(
        &self,
        storage: &mut [i32],
        readings: &[R],
        rows: usize,
        each: impl FnMut(&[i16]),
    ) -> u32 {
        play(self, storage, readings, rows, each)
    }
}
