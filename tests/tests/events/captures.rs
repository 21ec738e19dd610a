//! Captures of a device with a trigger and a detector, through `replay`.

use feedline::buffer::Heap;
use feedline::capture::{self, Capture, CaptureRecord};
use feedline::device::{Disagreement, Replay};
use feedline::feed::{Feed, Recipe, StepBuffer};
use feedline::format::tfrecord::{self, Records};
use feedline::queue::ring::Ring;
use feedline::recipe::Lock;
use feedline::wire::{IoSink, Portable};
use feedline_tests::project::{Project, assert_says};
use feedline_tests::seeded;
use rand::RngExt;

use crate::naive;

const TRIGGER: &str =
    "window.size = 20\n[trigger]\nchannels = ['x', 'y']\nabove = 1.5\nbefore = 6\nhold = 5\n";
const HOPS: &str = "window = { size = 20, hop = 9 }\n";
const STEPS: &str =
    "signal = [{ step = 'highpass', cutoff_hz = 1 }, { step = 'decimate', by = 2 }]\n";
const DETECT: &str = "[detect]\nclasses = ['a', 'b']\naverage = 3\nthreshold = 0.6\nhold_s = 0.7";

fn lock(keys: &[&str]) -> Lock {
    let keys = ["device.counts_per_unit = [100, 100, 100]\n", &keys.concat()].concat();
    naive::lock(&keys).allowing([feedline::FindingKind::Implausible])
}

/// A capture, and how many windows and detections the device made.
struct Played {
    bytes: Vec<u8>,
    windows: u64,
    detections: u64,
}

/// Says for which blocks of ten frames the sensor fails, or the link.
type When = fn(usize) -> bool;

fn play(lock: &Lock, is_lost: When, is_stalled: When) -> Played {
    let columns = lock.channels(None);
    let rows = Recipe::new(&columns, lock.windowing())
        .with_rate_hz(100.0)
        .with_fingerprint(lock.contract());
    let recipe = rows.with_events(lock.events().unwrap());
    let Some(design) = lock.signal() else {
        return record(Feed::new(&recipe, Heap::new()).unwrap(), is_lost, is_stalled);
    };
    let (inputs, steps) = (design.channels(), design.steps());
    let recipe = recipe.with_steps(&inputs, &steps);
    record(Feed::with_steps(&recipe, Heap::new(), Heap::new()).unwrap(), is_lost, is_stalled)
}

fn record<W: StepBuffer>(
    feed: Feed<'_, [i16; 3], Heap<f32>, W, 1>,
    is_lost: When,
    is_stalled: When,
) -> Played {
    let mut storage = vec![0; capture::storage_len(feed.recipe())];
    let mut capture = Capture::new(feed, &mut storage[..], 0).unwrap();
    let (mut ring, mut random) = (Ring::new([[0; 3]; 16]), seeded(3));
    let ((mut tx, mut rx), mut played) =
        (ring.split(), Played { bytes: Vec::new(), windows: 0, detections: 0 });
    for (number, block) in naive::bursts(&mut random, 10_000).chunks(10).enumerate() {
        match is_lost(number) {
            true => tx.lose(10),
            false => _ = tx.push_slice(block),
        }
        loop {
            let has_window = capture.advance(&mut rx, 0);
            if has_window {
                played.windows += 1;
                played.detections +=
                    u64::from(capture.detect(&random.random::<[i8; 4]>()).unwrap().is_some());
            }
            while !is_stalled(number) && !capture.pending().is_empty() {
                played.bytes.extend(capture.pending());
                capture.consume(capture.pending().len()).unwrap();
            }
            if !has_window {
                break;
            }
        }
    }
    played
}

fn replay(lock: &Lock, bytes: &[u8]) -> Replay {
    Replay::run(lock, Project::with([("capture", bytes)]).path("capture"), None).unwrap()
}

const RECIPES: [&[&str]; 4] =
    [&[TRIGGER, DETECT], &[STEPS, TRIGGER, DETECT], &[HOPS, DETECT], &[STEPS, HOPS, DETECT]];

#[test]
fn every_window_and_detection_agrees_also_after_the_sensor_loses_frames() {
    for keys in RECIPES {
        let lock = lock(keys);
        let Played { bytes, windows, detections } =
            play(&lock, |block| block % 70 == 33, |_| false);
        let replay = replay(&lock, &bytes);
        assert!(replay.agrees() && detections > 20, "{replay:?}");
        assert_eq!((replay.windows_agreeing, replay.scores_agreeing), (windows, windows));
        assert_eq!(replay.detections.iter().sum::<u64>(), detections);
    }
}

#[test]
fn a_listener_who_joins_late_or_misses_records_falls_in_step() {
    for keys in RECIPES {
        let lock = lock(keys);
        let Played { bytes: whole, windows, .. } = play(&lock, |block| block % 90 == 60, |_| false);
        let stalled = play(&lock, |block| block % 90 == 60, |block| block % 200 > 170).bytes;
        let damaged = [&whole[..20_000], &whole[21_000..50_000], &whole[50_050..]].concat();
        for bytes in [&whole[7001..], &stalled, &damaged] {
            let replay = replay(&lock, bytes);
            assert!(replay.agrees() && replay.scores_unchecked > 0, "{keys:?}: {replay:?}");
            assert!(
                replay.windows_agreeing.min(replay.scores_agreeing) > windows * 2 / 3,
                "{replay:?}"
            );
        }
    }
}

#[test]
fn a_rare_trigger_is_checked_though_the_capture_starts_late() {
    let lock = lock(&[STEPS, &TRIGGER.replace("1.5", "3.9")]);
    let columns = lock.channels(None);
    let (design, frames) = (lock.signal().unwrap(), naive::bursts(&mut seeded(1), 4000));
    let (inputs, steps) = (design.channels(), design.steps());
    let rows = Recipe::<_, f32>::new(&columns, lock.windowing())
        .with_rate_hz(100.0)
        .with_fingerprint(lock.contract());
    let recipe = rows.with_steps(&inputs, &steps).with_events(lock.events().unwrap());
    let feed = Feed::with_steps(&recipe, Heap::new(), Heap::new()).unwrap();
    let mut capture = Capture::new(feed, [0; 1 << 16], 0).unwrap();
    let mut ring = Ring::new([[0; 3]; 4]);
    let (mut tx, mut rx) = ring.split();
    for (at, frame) in frames.into_iter().enumerate() {
        tx.push(if (3900..3904).contains(&at) { [900; 3] } else { frame.map(|count| count / 8) });
        while capture.advance(&mut rx, 0) {}
    }
    let replay = replay(&lock, &capture.pending()[3000..]);
    assert_eq!(
        (replay.windows_agreeing, replay.windows_unchecked, replay.windows_differing),
        (1, 0, 0)
    );
}

/// The headers of `first`, in place of those of `second`: a device that is not what it says.
fn disguised(first: &[u8], second: &[u8]) -> Vec<u8> {
    let header = Records::new(first, Portable).next().unwrap().unwrap().data;
    let mut bytes = Vec::new();
    for record in Records::new(second, Portable) {
        let data = record.unwrap().data;
        let is_header = matches!(CaptureRecord::parse(data), Ok(CaptureRecord::Header(_)));
        tfrecord::write(&mut IoSink(&mut bytes), Portable, if is_header { header } else { data })
            .unwrap();
    }
    bytes
}

#[test]
fn a_device_with_another_trigger_or_detector_is_caught_by_its_word_and_by_its_deeds() {
    let ours = lock(&[TRIGGER, DETECT]);
    let honest = play(&ours, |_| false, |_| false).bytes;
    let others = [
        ("trigger", "1.5", "1.9"),
        ("trigger", "1.5", "1.1"),
        ("detector", "0.6", "0.7"),
        ("detector", "0.7", "0.6"),
    ];
    for (setting, from, to) in others {
        let bytes =
            play(&lock(&[&[TRIGGER, DETECT].concat().replace(from, to)]), |_| false, |_| false)
                .bytes;
        assert_says(&replay(&ours, &bytes).differences[0], &[setting, "the device has checksum"]);

        let bytes = disguised(&honest, &bytes);
        for bytes in [&bytes, &bytes[9000..]] {
            let replay = replay(&ours, bytes);
            let is_of_detector =
                matches!(replay.first_disagreement.unwrap(), Disagreement::Detection { .. });
            assert!(replay.differences.is_empty() && !replay.agrees(), "{replay:?}");
            assert_eq!(is_of_detector, setting == "detector", "{replay:?}");
        }
    }
}
