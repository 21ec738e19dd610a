//! Collects samples into stretches (analysis frames), and computes a row of features from each.

use super::arithmetic::{IS_SMALL_CORE, Sample, bit_len, keep_rolled};
use super::block::{Block, copy_channel};
use super::{Features, Fft, FftPasses, Step};
use crate::buffer::move_to_front;

/// The const parameters select the code that a step needs, so that firmware links nothing else.
pub(super) fn run<S: Sample, P: FftPasses, const MAGNITUDES: bool, const STATISTICS: bool>(
    step: &Step<'_>,
    block: &mut Block<'_>,
    state: &mut [i32],
) {
    let Step::Features(features) = step else { return };
    gather::<S>(features, block, state);
    let stretches: &mut [S] = bytemuck::cast_slice_mut(state);
    if block.len < block.wait {
        block.len = 0;
        return;
    }

    let (band_count, per_channel) = (features.band_count(), features.per_channel());
    for channel in 0..block.channels {
        let padded = &mut stretches[channel * features.padded_size()..][..features.padded_size()];
        let row = &mut block.spare[channel * per_channel..][..per_channel];
        let (levels, statistics) = row.split_at_mut(band_count);
        if let Some(bands) = &features.bands {
            // The block's samples have been copied out, so its buffer can hold the spectrum.
            let bins = &mut block.values.as_chunks_mut().0[..=padded.len() / 2];
            let peak = peak_bits::<S>(bytemuck::cast_slice(padded));
            let exponent =
                Fft::trusted(bands.twiddles).run::<S, P>(padded, peak, bands.window, bins);
            bands.measure::<P, MAGNITUDES>(bins, exponent, channel, levels);
        }
        let stretch = &mut padded[..features.size];
        if STATISTICS {
            features.statistics.measure(stretch, statistics);
        }
        if features.hop < features.size {
            move_to_front(stretch, features.size - features.hop);
        }
    }
    block.features = per_channel;
    block.take_row_from_spare(block.channels * per_channel);
}

/// Appends the block to each channel's partial stretch. A block never crosses a stretch's end.
#[inline(never)]
fn gather<S: Sample>(features: &Features<'_>, block: &mut Block<'_>, stretches: &mut [i32]) {
    // With a hop above the size, some samples fall between stretches.
    let passed_over = block.wait.saturating_sub(features.size);
    let Some(len @ 1..) = block.len.checked_sub(passed_over) else { return };
    for channel in 0..block.channels {
        let start = channel * features.padded_size() + features.size.saturating_sub(block.wait);
        if S::ARE_COUNTS {
            let slots = &mut bytemuck::cast_slice_mut(stretches)[start..][..len];
            let counts = &block.counts[passed_over * block.channels + channel..];
            match block.channels {
                1 if IS_SMALL_CORE => slots.copy_from_slice(&counts[..len]),
                channels => copy_channel(counts, channels, slots, |count| count),
            }
        } else {
            stretches[start..][..len].copy_from_slice(&block.channel(channel)[passed_over..]);
        }
        keep_rolled();
    }
}

/// The bit length of the largest sample in `words`, excluding sign. A word may pack two `i16`s.
#[inline(never)]
fn peak_bits<S: Sample>(words: &[u32]) -> u32 {
    // `word ^ word << 1` marks where adjacent bits differ. The highest mark is the lowest sign bit.
    let mut changes = 0;
    for group in words.as_chunks::<8>().0 {
        changes = group.iter().fold(changes, |changes, word| changes | word ^ word << 1);
        keep_rolled();
    }
    bit_len(if S::ARE_COUNTS { (changes | changes >> 16) & 0xffff } else { changes } >> 1)
}
