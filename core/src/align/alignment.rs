//! The words that say how sensors are put on a grid, and their check.
//!
//! | Words | Hold |
//! |---|---|
//! | 0 | [`MARK`], which has the version |
//! | 1 | the channels of a whole frame |
//! | 2, 3 | the grid's period: whole ticks, and 32 bits of fraction |
//! | then, for each sensor | the fields of a [`Sensor`] |

use super::clock::MAX_PERIOD;
use crate::stage::fields::Fields;
use crate::window::Reading;

/// An alignment's first word: the bytes `FLa`, and its version.
pub const MARK: i32 = i32::from_le_bytes(*b"FLa\x01");

/// The most sensors on one grid.
pub const MAX_SENSORS: usize = 64;

/// The most ticks in the grid's period, or in a sensor's patience. It is far enough below 2³¹ that
/// wrapping times can be compared.
pub const MAX_TICKS: u32 = 1 << 28;

/// The bits of a tap that lie below 1.
pub const TAP_BITS: u32 = 30;

const HEADER_LEN: usize = 4;
const MAX_CHANNELS: usize = 256;
const MAX_REACH: usize = 1 << 17;

/// The words of the grid's state, and of each sensor's.
pub(super) const GRID_LEN: usize = 4;
pub(super) const TRACK_LEN: usize = 8;

/// The words of a frame of `channels` readings: its time, and then those, packed.
pub(super) const fn frame_len<R: Reading>(channels: usize) -> usize {
    1 + (channels * size_of::<R>()).div_ceil(size_of::<i32>())
}

/// How a sensor is read between two of its frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Between {
    /// On the line between them.
    Linear = 0,
    /// As the earlier one.
    Hold = 1,
    /// As the nearer one.
    Nearest = 2,
}

/// One sensor's fields, in the order of its words.
#[derive(Clone, Copy, Debug)]
pub struct Sensor<'a> {
    /// A [`Between`].
    pub(super) between: i32,
    /// The most ticks from one timestamp to the next that are no gap.
    pub patience: u32,
    /// The time from one of its frames to the next, in the units of a `SteadyClock`.
    pub(super) period: u32,
    /// Whether its frames come in packets, and so need that clock.
    pub(super) has_packets: bool,
    /// A table: the place of each of its readings in a whole frame.
    pub places: &'a [i32],
    /// A table: the taps of a symmetric low-pass, from the one beside the middle outwards. The
    /// middle tap is what they lack of 1.
    pub taps: &'a [i32],
}

impl<'a> Sensor<'a> {
    const fn read(fields: &mut Fields<'a>) -> Self {
        let [between, patience, period, has_packets] = fields.numbers();
        let (patience, period, has_packets) = (patience as u32, period as u32, has_packets != 0);
        Self {
            between,
            patience,
            period,
            has_packets,
            places: fields.words(),
            taps: fields.words(),
        }
    }

    /// How many frames decide its readings at an instant.
    pub const fn history_frames(&self) -> usize {
        2 * self.taps.len() + 2
    }

    /// The words of those frames. There is room for floats, so that one size serves any reading.
    pub(super) const fn history_len(&self) -> usize {
        self.history_frames() * frame_len::<f32>(self.places.len())
    }

    /// Whether `other` is this sensor, but for the drift of its oscillator.
    fn is_like(&self, other: &Self) -> bool {
        (self.places, self.has_packets) == (other.places, other.has_packets)
            && self.period.abs_diff(other.period) <= self.period / 10
    }

    const fn is_valid(&self) -> bool {
        self.between as u32 <= Between::Nearest as u32
            && self.patience <= MAX_TICKS
            && self.period <= MAX_PERIOD
            && self.taps.len() <= MAX_REACH
    }
}

/// How sensors with clocks of their own become whole frames. `feedline export` writes one.
#[derive(Clone, Copy, Debug)]
pub struct Alignment<'a> {
    words: &'a [i32],
    sensors: usize,
    history_len: usize,
}

impl<'a> Alignment<'a> {
    /// Checks that `words` are an alignment. No words can cause a panic.
    pub const fn new(words: &'a [i32]) -> Option<Self> {
        let &[MARK, channels, period, _, ref records @ ..] = words else { return None };
        let channels = channels as usize;
        if channels == 0 || channels > MAX_CHANNELS || period < 1 || period as u32 > MAX_TICKS {
            return None;
        }
        let (mut fields, mut sensors, mut history_len) = (Fields::new(records), 0, 0);
        let (mut is_placed, mut placed) = ([false; MAX_CHANNELS], 0);
        while !fields.is_empty() {
            let sensor = Sensor::read(&mut fields);
            let mut places = sensor.places;
            while let &[place, ref rest @ ..] = places {
                if place as usize >= channels || is_placed[place as usize] {
                    return None;
                }
                (is_placed[place as usize], placed, places) = (true, placed + 1, rest);
            }
            if !sensor.is_valid() || sensors == MAX_SENSORS {
                return None;
            }
            (sensors, history_len) = (sensors + 1, history_len + sensor.history_len());
        }
        if placed < channels || !fields.were_exact() {
            return None;
        }
        Some(Self { words, sensors, history_len })
    }

    /// As [`new`](Self::new), for a `const`.
    ///
    /// # Panics
    /// Where `new` fails.
    pub const fn constant(words: &'a [i32]) -> Self {
        Self::new(words).expect("this alignment is damaged or of a later release; export again")
    }

    /// How many sensors it has.
    pub const fn sensor_count(&self) -> usize {
        self.sensors
    }

    /// The readings in a whole frame.
    pub const fn channels(&self) -> usize {
        self.words[1] as usize
    }

    /// The storage that its state takes, in `i32` words.
    pub const fn storage_len(&self) -> usize {
        self.memory_len() + self.channels() + self.history_len
    }

    /// As [`storage_len`](Self::storage_len), with room for the somewhat longer filters that a
    /// [plan](crate::update) may bring.
    pub const fn roomy_storage_len(&self) -> usize {
        self.storage_len() + self.history_len / 8
    }

    /// Whether `other` puts the same sensors on the same grid.
    pub(crate) fn has_sensors_of(&self, other: &Self) -> bool {
        (self.sensors, period(self.words)) == (other.sensors, period(other.words))
            && self.sensors().zip(other.sensors()).all(|(own, other)| own.is_like(&other))
    }

    /// The words of state that are not readings or their times.
    pub(crate) const fn memory_len(&self) -> usize {
        GRID_LEN + self.sensors * TRACK_LEN
    }

    /// Each sensor's fields.
    #[doc(hidden)]
    pub fn sensors(&self) -> impl Iterator<Item = Sensor<'a>> + use<'a> {
        sensors(self.words)
    }

    /// Its words.
    #[doc(hidden)]
    pub const fn words(&self) -> &'a [i32] {
        self.words
    }
}

/// The sensors in the `words` of an alignment.
pub(super) fn sensors(words: &[i32]) -> impl Iterator<Item = Sensor<'_>> {
    let mut fields = Fields::new(&words[HEADER_LEN..]);
    core::iter::from_fn(move || (!fields.is_empty()).then(|| Sensor::read(&mut fields)))
}

/// The grid's period in the `words` of an alignment, in ticks with 32 bits of fraction.
pub(super) fn period(words: &[i32]) -> u64 {
    u64::from(words[2] as u32) << 32 | u64::from(words[3] as u32)
}
