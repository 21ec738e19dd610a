//! Files of records, with checksums that a fuzzer would never guess.

use feedline::format::example::{Example, Feature, SequenceExample};
use feedline::format::tfrecord::{self, Payload};
use feedline::wire::Portable;

use crate::written;

/// A TFRecord file with a record for each of `payloads`.
pub fn file(payloads: &[impl Payload]) -> Vec<u8> {
    written(|sink| payloads.iter().try_for_each(|data| tfrecord::write(sink, Portable, data)))
}

pub fn bytes(payload: &impl Payload) -> Vec<u8> {
    written(|sink| payload.write_to(sink))
}

/// An Example and a SequenceExample with every kind of feature, and varints of every length.
pub fn examples() -> [Vec<u8>; 2] {
    let long: Vec<i64> = (0..80).map(|shift| 3i64.rotate_left(shift)).collect();
    let features = [
        ("f", Feature::Floats(&[0.5, -2.0])),
        ("i", Feature::Ints(&[0, 1])),
        ("l", Feature::Ints(&long)),
        ("n", Feature::Ints(&[2])),
        ("s", Feature::Bytes(&[b"ab", b""])),
        ("z", Feature::Ints(&[0, 2])),
    ];
    let ints = [Feature::Ints(&[1, 300]), Feature::Ints(&[-1, 0])];
    let lists = [("i", &ints[..]), ("f", &[features[0].1]), ("s", &[features[4].1])];
    [bytes(&Example::new(&features)), bytes(&SequenceExample::new(&features, &lists))]
}
