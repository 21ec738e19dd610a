//! Locks and captures of version 3, and a feed's snapshot of version 2.

use std::fs;

use feedline::FindingKind;
use feedline::buffer::Heap;
use feedline::device::Replay;
use feedline::feed::{Feed, Recipe};
use feedline::recipe::Lock;
use feedline::wire::Snapshot;
use feedline_tests::root;

fn lock(name: &str) -> Lock {
    let lock = Lock::open(root(&format!("tests/frozen/{name}.lock"))).unwrap();
    lock.allowing([FindingKind::Implausible])
}

fn replay(name: &str) -> Replay {
    let capture = root(&format!("tests/frozen/{name}.capture"));
    let replay = Replay::run(&lock(name), capture, None).unwrap();
    assert!(replay.agrees() && replay.windows_unchecked == 0, "{name}: {replay:?}");
    replay
}

/// The counts here and below are those that the device kept as it recorded.
#[test]
fn a_lock_and_a_capture_with_steps_a_trigger_and_a_detector() {
    let replay = replay("events/v3");
    assert_eq!((replay.frames, replay.frames_lost), (590, 10));
    assert_eq!((replay.windows_agreeing, replay.scores_agreeing), (10, 10));
    assert_eq!(replay.detections.iter().sum::<u64>(), 5);
}

#[test]
fn a_lock_and_a_capture_of_two_sensors() {
    let replay = replay("joined/v3");
    assert_eq!(replay.windows_agreeing, 5);
    assert_eq!(replay.rejoin.unwrap().frames_agreeing, replay.frames);
}

#[test]
fn locks_and_captures_with_the_other_kinds_of_step() {
    assert_eq!(replay("signal/v3-mfcc").windows_agreeing, 5);
    assert_eq!(replay("signal/v3-microfrontend").windows_agreeing, 4);
}

/// It was saved with a trigger open, scores in the detector, and frames waiting for the steps.
#[test]
fn a_feed_goes_on_as_one_that_was_never_stopped() {
    let lock = lock("events/v3");
    let (columns, design) = (lock.channels(None), lock.signal().unwrap());
    let (inputs, steps) = (design.channels(), design.steps());
    let recipe = Recipe::<[i16; 3], f32>::new(&columns, lock.windowing())
        .with_steps(&inputs, &steps)
        .with_events(lock.events().unwrap());
    let new = || Feed::with_steps(&recipe, Heap::new(), Heap::new()).unwrap();
    let play = |feed: &mut Feed<'_, _, Heap<f32>, Heap<_>, 1>, times: std::ops::Range<i16>| {
        let made = times.filter_map(|time| {
            let loud = if time % 50 < 6 { 300 } else { 0 };
            feed.push([loud + time % 7, time % 11, 1]).then(|| {
                let found = feed.detect(&[0.9f32, 0.1, 0.0, 0.0]).unwrap();
                (time, feed.window().samples().to_vec(), found)
            })
        });
        made.collect::<Vec<_>>()
    };

    let (mut twin, mut resumed) = (new(), new());
    play(&mut twin, 0..163);
    let bytes = fs::read(root("tests/frozen/snapshots/feed-with-events-v2.bin")).unwrap();
    assert_eq!(resumed.restore(&bytes), Ok(&[][..]));
    let expected = play(&mut twin, 163..400);
    assert!(expected.iter().any(|made| made.2.is_some()));
    assert_eq!(play(&mut resumed, 163..400), expected);
}
