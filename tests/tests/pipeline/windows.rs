use feedline_core::buffer::TooSmall;
use feedline_core::window::{Const, OnGap, WindowError, Windowing, Windows};
use feedline_core::wire::{RestoreError, Snapshot};
use feedline_tests::{hex, seeded};
use rand::RngExt;

#[derive(Debug, PartialEq)]
struct Seen {
    samples: Vec<u16>,
    lost: u32,
    has_gap: bool,
}

/// Runs of frames, each after a gap of so many frames. The first run has no gap.
type Stream = Vec<(u32, Vec<u16>)>;

fn naive(stream: &Stream, windowing: Windowing, channels: usize) -> Vec<Seen> {
    let (size, hop) = (windowing.size(), windowing.hop());
    let (mut windows, mut frames, mut gaps, mut lost) = (vec![], vec![], vec![], 0);
    for (gap, run) in stream {
        lost += gap;
        match windowing.on_gap() {
            OnGap::Restart => frames.clear(),
            _ => gaps.push(frames.len()),
        }
        for frame in run.chunks(channels) {
            frames.push(frame);
            if let Some(start) = frames.len().checked_sub(size).filter(|start| start % hop == 0) {
                let has_gap = gaps.iter().any(|&at| at > start);
                let lost = std::mem::take(&mut lost);
                windows.push(Seen { samples: frames[start..].concat(), lost, has_gap });
            }
        }
    }
    windows
}

#[test]
fn any_chunking_storage_and_resume_gives_the_naive_windows() {
    let mut rng = seeded(1);
    let mut flagged = 0;
    for _ in 0..2000 {
        let channels = rng.random_range(1..4);
        let on_gap = if rng.random() { OnGap::Restart } else { OnGap::Flag };
        let windowing = Windowing::new(rng.random_range(1..8), rng.random_range(1..11));
        let windowing = windowing.with_on_gap(on_gap);
        let stream: Stream = (0..4)
            .map(|run| {
                let len = rng.random_range(0..25) * channels;
                (run, (0..len).map(|_| rng.random()).collect())
            })
            .collect();

        let storage_len = windowing.window_len(channels) + rng.random_range(0..30);
        let fresh = || {
            Windows::new(windowing, channels, feedline::buffer::Heap::from(vec![0; storage_len]))
        };
        let mut tight = vec![0; storage_len];
        let mut steady = Windows::new(windowing, channels, &mut tight[..]).unwrap();
        let mut resumed = fresh().unwrap();
        let mut seen = Vec::new();
        for (gap, run) in &stream {
            if *gap > 0 {
                steady.gap(*gap);
                resumed.gap(*gap);
            }
            let mut rest = &run[..];
            while !rest.is_empty() {
                // Chunks break anywhere, inside frames too.
                let mut chunk = &rest[..rng.random_range(0..=rest.len())];
                let (mut same_chunk, before) = (chunk, chunk.len());
                let is_whole = steady.advance(&mut chunk);
                rest = &rest[before - chunk.len()..];
                let window = steady.current();
                assert_eq!(window.samples().is_empty(), !is_whole);
                if is_whole {
                    let (lost, has_gap) = (window.lost(), window.has_gap());
                    seen.push(Seen { samples: window.samples().to_vec(), lost, has_gap });
                }

                assert_eq!(resumed.advance(&mut same_chunk), is_whole);
                let mut saved = [0; 128];
                resumed.save(&mut saved).unwrap();
                resumed = fresh().unwrap();
                resumed.restore(&saved).unwrap();
                assert_eq!(resumed.current(), window);
            }
        }
        flagged += seen.iter().filter(|window| window.has_gap).count();
        assert_eq!(seen, naive(&stream, windowing, channels), "{windowing:?}");
    }
    assert!(flagged > 100);
}

#[test]
fn consecutive_windows_share_their_samples_in_place() {
    const WINDOWING: Windowing = Windowing::new(128, 32);
    let mut windows = Windows::new(WINDOWING, Const::<1>, [0u8; WINDOWING.storage_len(1)]).unwrap();
    let (mut input, mut starts) = (&[0; 128 + 6 * 32][..], Vec::new());
    while windows.advance(&mut input) {
        starts.push(windows.current().samples().as_ptr().addr());
    }
    let offsets: Vec<_> = starts.iter().map(|start| start - starts[0]).collect();
    assert_eq!(offsets, [0, 32, 64, 96, 128, 0, 32]);
}

#[test]
fn impossible_settings_are_refused() {
    let new = |size, hop, channels: usize| {
        Windows::new(Windowing::new(size, hop), channels, [0u8; 11]).unwrap_err()
    };
    assert_eq!(new(0, 1, 1), WindowError::ZeroSize);
    assert_eq!(new(1, 0, 1), WindowError::ZeroHop);
    assert_eq!(new(1, 1, 0), WindowError::NoChannels);
    assert_eq!(new(4, 1, 3), WindowError::TooSmall(TooSmall { needed: 12, capacity: 11 }));
    let overflow = TooSmall { needed: usize::MAX, capacity: 11 };
    assert_eq!(new(usize::MAX / 2, 1, 3), WindowError::TooSmall(overflow));
}

#[test]
fn a_snapshot_has_the_documented_bytes_and_needs_the_same_settings() {
    let mut windows = Windows::new(Windowing::new(3, 2), 1, [0i16; 6]).unwrap();
    windows.gap(7);
    assert!(!windows.advance(&mut &[1, -2][..]));
    let mut saved = [0; 64];
    let bytes = windows.save(&mut saved).unwrap();
    let state = hex("0c 03 02 00 01 02 01 03 07 0100 feff");
    assert_eq!(bytes[..bytes.len() - 4], [&b"FLsnwind\x01"[..], &state].concat());

    let mut other = Windows::new(Windowing::new(3, 1), 1, [0i16; 6]).unwrap();
    let refusal = RestoreError::OtherSetting { setting: "window hop", saved: 2, current: 1 };
    assert_eq!(other.restore(bytes), Err(refusal));
}
