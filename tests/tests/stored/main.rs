//! What earlier releases stored still opens, whole. The samples in `tests/frozen` are never written
//! again.

mod builds;
mod checkpoints;
mod elements;
mod events;
mod feeds;
mod languages;
mod queues;
mod savers;
mod updates;

#[allow(dead_code, reason = "the C library's own suite uses the rest")]
#[path = "../c/tools.rs"]
mod c;

use feedline::wire::Snapshot;
use feedline_tests::root;

/// `stage`, restored from the snapshot `name`.
fn resumed<S: Snapshot>(name: &str, mut stage: S) -> S {
    let bytes = std::fs::read(root(&format!("tests/frozen/snapshots/{name}-v1.bin"))).unwrap();
    assert_eq!(stage.restore(&bytes), Ok(&[][..]));
    stage
}
