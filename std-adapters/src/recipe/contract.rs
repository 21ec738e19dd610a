//! The contract: the part of a lock that a trained model depends on.
//!
//! The hop, the detector, the sensor's settings and which logs were held out are no part of it, so they can
//! change without training again.

use sha2::{Digest, Sha256};

use super::lock::Contents;

/// What the first five bytes of a contract are hashes of. The last three cover the scale as well.
const PARTS: [&str; 5] = [
    "the channels",
    "`rate_hz`",
    "the signal steps or their counts to a unit",
    "the window's `size` or the trigger",
    "the classes or targets",
];

/// A hash with a byte for each part, so that a model's name can tell which part has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Contract(pub u64);

impl Contract {
    /// What a model's input is called before the contract's 16 hex digits.
    pub const NAME_PREFIX: &str = "feedline_";

    pub fn of(lock: &Contents) -> Self {
        let input = &lock.recipe.input;
        let steps = lock.signal.iter().flat_map(|signal| {
            let inputs = signal.design.inputs();
            let counts = inputs.iter().map(|input| input.counts_per_unit().to_bits());
            let has_offsets = inputs.iter().any(|input| input.offset() != 0.0);
            let offsets =
                inputs.iter().filter(move |_| has_offsets).map(|input| input.offset().to_bits());
            counts.chain(offsets).chain([signal.design.steps().digest()])
        });
        let scales = lock.channels.iter().map(|facts| facts.scale());
        let size = lock.recipe.windowing().size() as u32;
        let trigger = lock.recipe.trigger.iter();
        let trigger =
            trigger.flat_map(|keys| [numbers(keys.contract(size)), texts(&keys.channels)]);
        let parts = [
            texts(&input.channels),
            numbers([input.rate_hz.unwrap_or(0.0) as f32].map(f32::to_bits)),
            numbers(steps),
            [numbers([size])].into_iter().chain(trigger).flatten().collect(),
            [texts(&lock.labels), texts(input.targets())].concat(),
            numbers(scales.flat_map(|scale| [scale.mean(), scale.deviation()].map(f32::to_bits))),
        ]
        .map(Sha256::digest);
        let whole = Sha256::digest(parts.concat());
        let bytes = parts[..PARTS.len()].iter().map(|part| part[0]).chain(whole).take(8);
        Self(bytes.fold(0, |hash, byte| hash << 8 | u64::from(byte)))
    }

    /// What differs between two unequal contracts, unless they have nothing in common.
    pub fn differences(self, other: Self) -> Option<String> {
        let bytes = self.0.to_be_bytes().into_iter().zip(other.0.to_be_bytes());
        let differing = PARTS.into_iter().zip(bytes).filter(|(_, (ours, theirs))| ours != theirs);
        let parts: Vec<_> = differing.map(|(part, _)| part).collect();
        match parts.len() {
            0 => Some(
                "the scale, which is measured on the train rows unless [scale] gives it".to_owned(),
            ),
            count if count < PARTS.len() => Some(parts.join(", and ")),
            _ => None,
        }
    }
}

fn numbers(numbers: impl IntoIterator<Item = u32>) -> Vec<u8> {
    numbers.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// With their number and lengths, so that no two lists give the same bytes.
fn texts(texts: &[String]) -> Vec<u8> {
    let lens = [texts.len()].into_iter().chain(texts.iter().map(String::len));
    [numbers(lens.map(|len| len as u32)), texts.concat().into_bytes()].concat()
}
