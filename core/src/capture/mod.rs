//! What a device saw and produced, as TFRecord, for `feedline replay` and `feedline build`.
//!
//! A [`Capture`] wraps a feed, and records the raw frames, the losses and a checksum of each
//! window, and what any detector is given and finds. The records wait in its buffer until a sink takes them. If the sink is too slow, whole
//! records are dropped and counted; sampling never waits.
//!
//! ```
//! use feedline_core::capture::{self, Capture, CaptureRecord};
//! use feedline_core::feed::{Channel, Feed, Recipe};
//! use feedline_core::format::tfrecord::Records;
//! use feedline_core::queue::ring::Ring;
//! use feedline_core::window::{Scale, Windowing};
//! use feedline_core::wire::Portable;
//!
//! const RECIPE: Recipe<[i16; 1], f32> =
//!     Recipe::new(&[Channel::new("x", Scale::IDENTITY)], Windowing::new(2, 2));
//! let mut ring = Ring::new([[0]; 8]);
//! let (mut tx, mut rx) = ring.split();
//! let feed = Feed::new(&RECIPE, [0.0; RECIPE.storage_len()])?;
//! let mut capture = Capture::new(feed, [0; capture::storage_len(&RECIPE)], 1000)?;
//!
//! tx.push_slice(&[[7], [8]]);
//! let now_ms = 40;
//! while capture.advance(&mut rx, now_ms) {
//!     assert_eq!(capture.window().samples(), [7.0, 8.0]);
//! }
//!
//! let last = Records::new(capture.pending(), Portable).last().unwrap()?;
//! let CaptureRecord::Frames(frames) = CaptureRecord::parse(last.data)? else { unreachable!() };
//! assert_eq!(frames.readings, [7, 0, 8, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![doc = include_str!("layout.md")]

mod aligned;
pub(crate) mod journal;
pub(crate) mod outbox;
mod read;
mod recorder;
mod write;

pub use aligned::{AlignedCapture, aligned_storage_len};
pub use read::{CaptureRecord, Header, RecordError};
pub use recorder::{Capture, storage_len, storage_len as storage_len_with_steps};

use crate::event::Scores;
use crate::queue::ring::Event;
use crate::window::ModelInput;
use crate::wire::{Checksum, Portable};

/// The layout of the records, which the header states.
const VERSION: i64 = 1;

/// The layout for feeds with signal steps, which adds fields to both kinds of record.
const VERSION_WITH_STEPS: i64 = 2;

/// The layout for feeds with events, which may have steps or not. It adds records of scores.
const VERSION_WITH_EVENTS: i64 = 3;

/// The layout that records of joined sensors state, beside a header of any layout.
const VERSION_WITH_SENSORS: i64 = 3;

/// Marks an arrival as a loss, in the byte that numbers its sensor.
const LOSS_FLAG: u8 = 0x80;

/// A run of frames with no gap in it. A run ends wherever a window does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Frames<'a> {
    /// How many frames the feed took before these. A jump means that records are missing.
    pub first: u64,
    /// How many frames were lost before these, on their way from the sensor to the feed.
    pub lost: u64,
    /// The readings, little-endian, frame after frame.
    pub readings: &'a [u8],
    /// The device's clock when the run ended.
    pub time: u32,
    /// How many more frames were waiting in the ring at that time.
    pub backlog: u32,
    /// The window that the last frame completed, if any.
    pub window: Option<WindowMark>,
    /// The signal steps' state after the last frame, sent with some runs. It lets a reader that
    /// has missed frames resynchronise.
    pub memory: Option<&'a [u8]>,
}

/// What a capture keeps of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct WindowMark {
    /// How many windows came before it.
    pub number: u64,
    /// The [`window_crc`] of its samples.
    pub crc: u32,
}

/// What a detector was given for one window, and what it made of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Scored<'a> {
    /// How many times it had been given scores before. A jump means that records are missing.
    pub number: u64,
    /// The window's [number](WindowMark::number).
    pub window: u64,
    /// The model's scores.
    #[doc(hidden)]
    pub scores: Scores<'a>,
    /// The class that it detected, if any.
    pub found: Option<usize>,
    /// The frames for which it would not fire afterwards.
    pub hold: u32,
}

/// The frames and losses of joined sensors, in the order in which they were joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Arrivals<'a> {
    /// How many such records came before, wrapping. A jump means that some are missing.
    pub number: u32,
    /// How many whole frames had been made before, wrapping.
    pub first: u32,
    /// A checksum of the alignment.
    pub digest: u32,
    /// The aligner's state at the start, which lets a reader resynchronise.
    pub memory: &'a [u8],
    /// For each: a byte for its sensor, and then its time and readings, or how many were lost.
    pub bytes: &'a [u8],
}

impl<'a> Arrivals<'a> {
    /// Takes one off the front of `bytes`, given the words in each sensor's frames.
    #[doc(hidden)]
    pub fn next(
        bytes: &mut &'a [u8],
        frame_len: impl Fn(usize) -> usize,
    ) -> Option<(usize, Event<&'a [u8]>)> {
        let tag = *bytes.split_off_first()?;
        let sensor = usize::from(tag & !LOSS_FLAG);
        let event = match tag & LOSS_FLAG {
            0 => Event::Data(bytes.split_off(..size_of::<i32>() * frame_len(sensor))?),
            _ => Event::Gap(bytemuck::pod_read_unaligned(bytes.split_off(..size_of::<u32>())?)),
        };
        Some((sensor, event))
    }
}

/// The CRC-32C of a window's samples, little-endian.
pub fn window_crc<M: ModelInput>(samples: &[M]) -> u32 {
    Portable.append(0, bytemuck::cast_slice(samples))
}
