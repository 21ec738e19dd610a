//! A description as the file that running firmware loads.

use feedline_core::internal::StoredPlan;
use sha2::{Digest, Sha256};

use super::description::{Description, Number};
use crate::feed::Channel;
use crate::recipe::EventPlan;

/// Hashes of what firmware has compiled in: its frames, its classes, and the form of its model.
pub(super) fn digests(of: &Description) -> [u32; 3] {
    let design = of.steps.as_ref().map(|steps| &steps.design);
    // Floats are in the logs' units, however finely the steps then round them.
    let reading = |channel: &Channel<'_>| {
        let counts_per_unit = if of.reads_counts { channel.scale().counts_per_unit() } else { 0.0 };
        [channel.name().as_bytes().to_vec(), counts_per_unit.to_le_bytes().to_vec()]
    };
    let inputs = design.map_or_else(|| of.channels(), |design| design.channels());
    let frames = inputs.iter().flat_map(reading).chain([of.rate_hz.to_le_bytes().to_vec()]);
    let texts = |texts: &[String]| hash(texts.iter().map(|text| text.as_bytes().to_vec()));
    let classes = [texts(&of.labels), texts(&of.targets)];
    let scores = of.events.as_ref().and_then(|events| events.scores);
    let form = [
        of.quantizer.is_some().into(),
        of.is_channels_first.into(),
        of.state.needs_reset(true).into(),
        of.state.is_streaming().into(),
        scores.map_or(0, |(score_type, _)| score_type as u32 + 1),
        scores.map_or(0, |(_, count)| count as u32),
        of.state.window_input().map_or(0, |index| index as u32 + 1),
    ];
    let numbers =
        |numbers: &[u32]| hash(numbers.iter().map(|number| number.to_le_bytes().to_vec()));
    [hash(frames), numbers(&classes), numbers(&form)]
}

/// With the length of each part, so that no two lists give the same bytes.
fn hash(parts: impl Iterator<Item = Vec<u8>>) -> u32 {
    let with_part = |hash: Sha256, part: Vec<u8>| {
        hash.chain_update((part.len() as u32).to_le_bytes()).chain_update(part)
    };
    let whole = parts.fold(Sha256::new(), with_part).finalize();
    u32::from_le_bytes([whole[0], whole[1], whole[2], whole[3]])
}

pub(super) fn bytes(of: &Description) -> Vec<u8> {
    let design = of.steps.as_ref().map(|steps| &steps.design);
    let scales = |channels: Vec<Channel<'_>>| {
        Vec::from_iter(channels.iter().flat_map(|channel| channel.scale().to_words()))
    };
    let reading_len = if of.reads_counts { 2 } else { 4 };
    let words: Vec<i32> = StoredPlan {
        digests: digests(of),
        contract: of.fingerprint,
        windowing: of.windowing,
        test_digest: of.steps.as_ref().map_or(0, |steps| steps.test_digest),
        test_lens: [of.test_frames.len(), of.test_expected.concat().len()].map(|len| len as u32),
        columns: &scales(of.channels()),
        inputs: &scales(design.map(|design| design.channels()).unwrap_or_default()),
        steps: design.map_or(&[], |design| design.list()),
        events: of
            .events
            .as_ref()
            .map_or(&EventPlan::none(), |events| &events.plan)
            .events()
            .words(),
        alignment: of.joined.as_ref().map_or(&[], |joined| joined.alignment().words()),
        test_frames: &packed(&of.test_frames, reading_len),
        test_expected: &packed(&of.test_expected, of.sample_bytes()),
    }
    .to_words();
    bytemuck::cast_slice(&words).to_vec()
}

/// `bytes` as words, with zeros up to a whole one.
pub(super) fn words_of(bytes: &[u8]) -> Vec<i32> {
    let mut words = vec![0; bytes.len().div_ceil(size_of::<i32>())];
    bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
    words
}

/// The numbers in `rows`, in `len` bytes each.
fn packed(rows: &[Vec<Number>], len: usize) -> Vec<i32> {
    let bytes = rows.iter().flatten().flat_map(|number| {
        let word = match *number {
            Number::Whole(whole) => i32::from(whole).to_le_bytes(),
            Number::Float(float) => float.to_le_bytes(),
        };
        word.into_iter().take(len)
    });
    words_of(&bytes.collect::<Vec<_>>())
}
