//! Adds noise to copies, at a ratio of RMS values.

use std::ops::Range;

use super::Background;
use super::noise::{Layer, Noise, add_squares};
use crate::Result;
use crate::build::BuildProgress;
use crate::build::augment::{BACKGROUND_STREAM, decibels, uniform};
use crate::build::spool::{Spool, Stretch};
use crate::build::threads::in_order;
use crate::random::Philox;
use crate::recipe::Split;

/// The recordings are divided into this many shares, each with a file of its own.
const SHARES: u64 = 16;

impl Background {
    /// Returns `frames`, with noise in the recordings from `first_copy` on. Their padding gets it too.
    pub fn mix(
        &self,
        frames: &Spool,
        first_copy: usize,
        on_progress: &mut dyn FnMut(BuildProgress),
    ) -> Result<Spool> {
        let noise = self.noise()?;
        let work = |_: &mut (), share: &Range<usize>, emit: &mut dyn FnMut(_) -> _| {
            let mut output = frames.sibling()?;
            for recording in share.clone() {
                // Held-out rows have no say in a copy's level.
                let rms = || rms_of(frames, recording, |stretch| stretch.split == Split::Train);
                let mut layer = match recording.checked_sub(first_copy) {
                    Some(copy) => self.draw(&noise, copy, frames.recording_lens[recording], rms)?,
                    None => None,
                };
                frames.for_each_in(recording..recording + 1, |_, stretch| {
                    let Some(layer) = &mut layer else { return output.write(stretch) };
                    output.write(&Stretch { readings: layer.mix(stretch.readings)?, ..*stretch })
                })?;
            }
            emit((output, frames.recording_lens[share.clone()].iter().sum::<u64>()))
        };
        let (mut parts, mut progress) =
            (Vec::new(), BuildProgress::of_pass("mixing", frames.rows()));
        let take = |(part, rows)| {
            parts.push(part);
            progress.advance(rows as usize, on_progress);
            Ok(())
        };
        in_order(&frames.shares(frames.rows().div_ceil(SHARES)), || Ok(()), work, take)?;
        Spool::joined(frames.folder.clone(), parts)
    }

    pub fn noise(&self) -> Result<Noise<'_>> {
        Noise::new(&self.read.rows)
    }

    /// The noise for recording number `number`, if it is to have any. That has `rows` rows, and the
    /// level that `rms` gives.
    pub fn draw<'a>(
        &self,
        noise: &'a Noise<'a>,
        number: usize,
        rows: u64,
        rms: impl FnOnce() -> Result<f64>,
    ) -> Result<Option<Layer<'a>>> {
        let rng = &mut Philox::with_key(self.seed, BACKGROUND_STREAM | number as u64);
        if uniform(rng) >= self.mixing.share.unwrap_or(1.0) {
            return Ok(None);
        }
        let rms = rms()? / decibels(self.mixing.snr_db, rng);
        noise.layer(rng, rows, rms).map(Some)
    }
}

/// The RMS value of those stretches of `recording` that `count`. Padding never does.
pub(in crate::build) fn rms_of(
    frames: &Spool,
    recording: usize,
    count: impl Fn(&Stretch<'_>) -> bool,
) -> Result<f64> {
    let (mut squares, mut readings) = (0.0, 0);
    frames.for_each_in(recording..recording + 1, |_, stretch| {
        if count(stretch) && !stretch.is_padding {
            squares = add_squares(squares, stretch.readings);
            readings += stretch.readings.len() as u64;
        }
        Ok(())
    })?;
    Ok((squares / readings.max(1) as f64).sqrt())
}
