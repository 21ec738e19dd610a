//! Parses a capture's records from Examples. `write.rs` is the inverse.

use super::write::Key;
use super::{
    Arrivals, Frames, Scored, VERSION, VERSION_WITH_EVENTS, VERSION_WITH_SENSORS,
    VERSION_WITH_STEPS, WindowMark,
};
use crate::event::Scores;
use crate::feed::Channel;
use crate::format::example::{ExampleView, FeatureView};
use crate::window::{OnGap, Quantizer, Scale, Windowing};
use crate::wire::Malformed;

/// One record of a capture.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum CaptureRecord<'a> {
    /// The device's constants, which are repeated periodically.
    Header(Header<'a>),
    /// A run of frames.
    Frames(Frames<'a>),
    /// A window's scores, and any detection.
    Scored(Scored<'a>),
    /// What joined sensors gave.
    Arrivals(Arrivals<'a>),
}

/// The constants that a device ran with.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Header<'a> {
    /// The fingerprint of the lock that its recipe came from.
    pub fingerprint: u64,
    /// Whether its readings are `i16` counts rather than `f32` units.
    pub reads_counts: bool,
    /// Whether its windows are `i8` rather than `f32`.
    pub makes_int8: bool,
    /// How it cuts the stream.
    pub windowing: Windowing,
    /// The frames a second that its recipe expects.
    pub rate_hz: f32,
    /// The ticks a second of [`Frames::time`]; 0 if it has no clock.
    pub tick_hz: u32,
    /// If it has signal steps: their [digest](crate::signal::Steps::digest), and a checksum of the
    /// scales of their rows.
    pub steps: Option<[u32; 2]>,
    /// The [digests](crate::event::Events::digests) of its trigger and its detector.
    pub events: [u32; 2],
    example: ExampleView<'a>,
}

impl<'a> CaptureRecord<'a> {
    /// Reads the data of one TFRecord record.
    pub fn parse(data: &'a [u8]) -> Result<Self, RecordError> {
        let example = ExampleView::new(data).map_err(RecordError::Malformed)?;
        if example.get("aligner").is_some()
            && ints(example, "feedline_capture")? == [VERSION_WITH_SENSORS as u64]
        {
            let [number, first, digest] = ints(example, "aligner")?.map(|value| value as u32);
            let [memory, bytes] = values(example, "arrivals", |feature| feature.bytes())?;
            return Ok(Self::Arrivals(Arrivals { number, first, digest, memory, bytes }));
        }
        if example.get("feedline_capture").is_some() {
            return Header::parse(example).map(Self::Header);
        }
        if example.get("detector").is_some() {
            return scored(example).map(Self::Scored);
        }
        let ([first], [lost]) = (ints(example, "first")?, ints(example, "lost")?);
        let [readings] = values(example, "readings", |feature| feature.bytes())?;
        let [time, backlog] = ints(example, "time")?.map(|value| value as u32);
        let window = ints(example, "window").ok();
        let window = window.map(|[number, crc]| WindowMark { number, crc: crc as u32 });
        let memory = example.get("memory").and_then(|feature| feature.bytes().next());
        Ok(Self::Frames(Frames { first, lost, readings, time, backlog, window, memory }))
    }
}

impl<'a> Header<'a> {
    fn parse(example: ExampleView<'a>) -> Result<Self, RecordError> {
        let [version] = ints(example, "feedline_capture")?;
        let checksums = |name| ints(example, name).map(|pair| pair.map(|value| value as u32));
        let (steps, events) = match version as i64 {
            VERSION => (None, [0; 2]),
            VERSION_WITH_STEPS => (Some(checksums("steps")?), [0; 2]),
            VERSION_WITH_EVENTS => (checksums("steps").ok(), checksums("events")?),
            _ => return Err(RecordError::UnknownVersion { found: version }),
        };
        let [reading, input] = values(example, "types", |feature| feature.bytes())?;
        let [size, hop, flags_gaps] =
            ints(example, "windowing")?.map(|value| usize::try_from(value).unwrap_or(usize::MAX));
        let on_gap = if flags_gaps == 0 { OnGap::Restart } else { OnGap::Flag };
        let ([fingerprint], [tick_hz]) = (ints(example, "fingerprint")?, ints(example, "tick_hz")?);
        let [rate_hz] = values(example, "rate_hz", |feature| feature.floats())?;
        let header = Self {
            fingerprint,
            reads_counts: reading == b"int16",
            makes_int8: input == b"int8",
            windowing: Windowing::new(size, hop).with_on_gap(on_gap),
            rate_hz,
            tick_hz: tick_hz as u32,
            steps,
            events,
            example,
        };
        header.channels().next().map(|_| header).ok_or(RecordError::Missing { feature: "s00" })
    }

    /// The channels, in the order of a frame's readings.
    pub fn channels(&self) -> impl Iterator<Item = Channel<'a>> + use<'a> {
        let example = self.example;
        (0..Key::MAX_CHANNELS).map_while(move |index| {
            let name = example.get(Key::name(index).as_str())?.bytes().next()?;
            let numbers = example.get(Key::scale(index).as_str())?.floats();
            let [counts_per_unit, mean, deviation, step, zero_point] = exactly(numbers)?;
            let scale = Scale::new(mean, deviation)
                .with_counts_per_unit(counts_per_unit)
                .with_quantizer(Quantizer::new(step, zero_point as i8));
            Some(Channel::new(str::from_utf8(name).ok()?, scale))
        })
    }
}

fn scored(example: ExampleView<'_>) -> Result<Scored<'_>, RecordError> {
    let [number, window, found, hold] = ints(example, "detector")?;
    let scores = match values(example, "scores", |feature| feature.bytes())? {
        [b"int8", bytes] => Scores::Int8(bytes),
        [b"uint8", bytes] => Scores::Uint8(bytes),
        [b"float32", bytes] => Scores::Float32(bytes.as_chunks().0),
        _ => return Err(RecordError::Missing { feature: "scores" }),
    };
    let found = found.checked_sub(1).map(|class| class as usize);
    Ok(Scored { number, window, scores, found, hold: hold as u32 })
}

fn ints<const N: usize>(
    example: ExampleView<'_>,
    name: &'static str,
) -> Result<[u64; N], RecordError> {
    values(example, name, |feature| feature.ints().map(|value| value as u64))
}

fn values<'a, I: Iterator, const N: usize>(
    example: ExampleView<'a>,
    feature: &'static str,
    read: impl FnOnce(FeatureView<'a>) -> I,
) -> Result<[I::Item; N], RecordError> {
    example.get(feature).map(read).and_then(exactly).ok_or(RecordError::Missing { feature })
}

fn exactly<T, const N: usize>(values: impl Iterator<Item = T>) -> Option<[T; N]> {
    let mut list = heapless::Vec::<T, N>::new();
    values.into_iter().try_for_each(|value| list.push(value).ok())?;
    list.into_array().ok()
}

/// Why a record is not one of a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RecordError {
    /// It is not an Example.
    #[error("not a capture's record: {0}")]
    Malformed(Malformed),
    /// It lacks a feature, or has it with other values.
    #[error("not a capture's record: it has no `{feature}`")]
    Missing {
        /// The feature's name.
        feature: &'static str,
    },
    /// A later release wrote it.
    #[error("the capture has layout {found}, which needs a later release")]
    UnknownVersion {
        /// The layout that it has.
        found: u64,
    },
}
