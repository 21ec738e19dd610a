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
        let noise = Noise::new(&self.read.rows)?;
        let work = |_: &mut (), share: &Range<usize>, emit: &mut dyn FnMut(_) -> _| {
            let mut output = frames.sibling()?;
            for recording in share.clone() {
                let mut layer = match recording.checked_sub(first_copy) {
                    Some(copy) => self.draw(&noise, copy, frames, recording)?,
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

    /// The noise for copy number `copy`, which is `recording` of `frames`, if it is to have any.
    fn draw<'a>(
        &self,
        noise: &'a Noise<'a>,
        copy: usize,
        frames: &Spool,
        recording: usize,
    ) -> Result<Option<Layer<'a>>> {
        let rng = &mut Philox::with_key(self.seed, BACKGROUND_STREAM | copy as u64);
        if uniform(rng) >= self.mixing.share.unwrap_or(1.0) {
            return Ok(None);
        }
        let rms = rms_in_train(frames, recording)? / decibels(self.mixing.snr_db, rng);
        noise.layer(rng, frames.recording_lens[recording], rms).map(Some)
    }
}

/// Held-out rows have no say in a copy's level, and nor has padding.
fn rms_in_train(frames: &Spool, recording: usize) -> Result<f64> {
    let (mut squares, mut count) = (0.0, 0);
    frames.for_each_in(recording..recording + 1, |_, stretch| {
        if stretch.split == Split::Train && !stretch.is_padding {
            squares = add_squares(squares, stretch.readings);
            count += stretch.readings.len() as u64;
        }
        Ok(())
    })?;
    Ok((squares / count.max(1) as f64).sqrt())
}
