//! A device on the host: the core's ring, feed and capture, with the watch's constants.

use std::sync::LazyLock;

use feedline::buffer::Heap;
use feedline::capture::Capture;
use feedline::device::Replay;
use feedline::feed::{Channel, Feed, Recipe};
use feedline::queue::ring::Ring;
use feedline::recipe::Lock;
use feedline::window::Windowing;
use feedline_tests::project::Project;
use feedline_tests::watch;

use crate::exported;

pub type Counts = [i16; 6];

/// The watch's lock.
pub static LOCK: LazyLock<Lock> =
    LazyLock::new(|| Lock::open(watch::project().path("out/recipe.lock")).unwrap());

/// What the held-out subject did: seven exercises of 500 frames.
pub static HELD_OUT: LazyLock<Vec<Counts>> = LazyLock::new(watch::held_out);

pub struct Device {
    pub channels: Vec<Channel<'static>>,
    pub windowing: Windowing,
    pub period_ms: u32,
    /// How many bytes its sink takes in a period.
    pub sink_rate: usize,
}

/// What came of a run.
pub struct Captured {
    pub bytes: Vec<u8>,
    pub windows: Vec<Vec<i8>>,
    pub dropped: u64,
}

impl Device {
    pub fn honest() -> Self {
        Self {
            channels: exported::RECIPE.channels().to_vec(),
            windowing: exported::RECIPE.windowing(),
            period_ms: 20,
            sink_rate: usize::MAX,
        }
    }

    pub fn play(&self, frames: &[Counts]) -> Captured {
        self.run(frames.iter().copied().map(Some))
    }

    /// A frame that is `None` is one that the sensor failed to give.
    pub fn run(&self, frames: impl IntoIterator<Item = Option<Counts>>) -> Captured {
        let recipe = Recipe::<Counts, i8>::new(&self.channels, self.windowing)
            .with_rate_hz(50.0)
            .with_fingerprint(exported::FINGERPRINT);
        let feed = Feed::new(&recipe, Heap::new()).unwrap();
        let storage = vec![0; feedline::capture::storage_len(&recipe)];
        let mut storage = storage.into_boxed_slice();
        let mut capture = Capture::new(feed, &mut storage[..], 1000).unwrap();
        let mut ring = Ring::new([[0; 6]; 8]);
        let (mut tx, mut rx) = ring.split();

        let (mut bytes, mut windows) = (Vec::new(), Vec::new());
        let mut send = |capture: &mut Capture<_, _, _>, limit: usize| {
            for _ in 0..2 {
                let piece = &capture.pending()[..capture.pending().len().min(limit / 2)];
                bytes.extend(piece);
                capture.consume(piece.len()).unwrap();
            }
        };
        // The clock wraps in the first second.
        let mut now = u32::MAX - 500;
        for frame in frames {
            match frame {
                Some(frame) => assert!(tx.push(frame)),
                None => tx.lose(1),
            }
            now = now.wrapping_add(self.period_ms);
            while capture.advance(&mut rx, now) {
                windows.push(capture.window().samples().to_vec());
            }
            send(&mut capture, self.sink_rate);
        }
        send(&mut capture, usize::MAX);
        capture.flush();
        send(&mut capture, usize::MAX);
        Captured { bytes, windows, dropped: capture.dropped() }
    }
}

pub fn try_replay(capture: &[u8]) -> feedline::Result<Replay> {
    let folder = Project::with([("capture", capture)]);
    Replay::run(&LOCK, folder.path("capture"), Some(&watch::model()))
}

#[track_caller]
pub fn replay(capture: &[u8]) -> Replay {
    try_replay(capture).unwrap()
}

/// The data of each record, with the offset at which the record ends.
pub fn records(mut file: &[u8]) -> Vec<(&[u8], usize)> {
    let (mut records, len) = (Vec::new(), file.len());
    while let Some((header, rest)) = file.split_first_chunk::<12>() {
        let (data, rest) =
            rest.split_at(u64::from_le_bytes(*header.first_chunk().unwrap()) as usize);
        file = &rest[4..];
        records.push((data, len - file.len()));
    }
    records
}
