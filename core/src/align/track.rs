//! One sensor's latest frames, and its readings between two of them.
//!
//! A low-pass needs frames on either side of the one that it is for. So the two that can be read
//! between, the *earlier* and the *later*, lie as far behind the newest as the filter reaches.

use bytemuck::{Pod, Zeroable};

use super::alignment::{Between, Sensor, TAP_BITS, TRACK_LEN};
use super::clock::{SteadyClock, since};
use crate::dsp::arithmetic::add_product;
use crate::window::Reading;

/// The bits of a share of the way from one frame to the next.
pub const SHARE_BITS: u32 = 30;

/// The bits that a filtered count has below 1.
const FRACTION_BITS: u32 = 8;

/// A steady clock that is this many times a sensor's patience from the timestamps has lost them.
const MOST_ASTRAY: u32 = 4;

const _: () = assert!(size_of::<State>() == TRACK_LEN * size_of::<i32>());

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct State {
    clock: SteadyClock,
    /// The slot of the newest frame. Older ones follow it, round the end.
    newest: u32,
    /// How many slots have frames that came since the last gap.
    held: u32,
}

/// How a frame follows the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    InTime,
    AfterGap,
    /// The clock has been set back, or has wrapped during a pause.
    Backwards,
}

pub(super) struct Track<'a> {
    pub sensor: Sensor<'a>,
    pub state: &'a mut State,
    pub history: &'a mut [i32],
}

impl Track<'_> {
    pub fn is_empty(&self) -> bool {
        self.state.held == 0
    }

    pub fn clear(&mut self) {
        self.state.held = 0;
    }

    /// Whether its state could have been reached by pushing frames.
    pub fn is_sound(&self) -> bool {
        let slots = self.sensor.history_frames() as u32;
        self.state.newest < slots && self.state.held <= slots
    }

    /// The time of a frame with this `stamp`. After a gap, the frames before it are forgotten.
    pub fn time_of(&mut self, stamp: u32) -> (u32, Arrival) {
        let Sensor { patience, period, has_packets, .. } = self.sensor;
        let elapsed = since(stamp, self.state.clock.stamp);
        if !self.is_empty() && elapsed as u32 <= patience {
            let time = match has_packets {
                false => self.state.clock.start(stamp, period),
                true => self.state.clock.next(stamp, period),
            };
            if since(stamp, time).unsigned_abs() <= MOST_ASTRAY * patience {
                return (time, Arrival::InTime);
            }
        }
        let arrival = match elapsed {
            _ if self.is_empty() => Arrival::InTime,
            ..0 => Arrival::Backwards,
            0.. => Arrival::AfterGap,
        };
        self.clear();
        (self.state.clock.start(stamp, period), arrival)
    }

    /// Adds a frame with these packed `readings`, in place of the oldest.
    pub fn push(&mut self, time: u32, readings: &[i32]) {
        let (slots, len) = (self.sensor.history_frames() as u32, 1 + self.sensor.places.len());
        self.state.newest = self.state.newest.checked_sub(1).unwrap_or(slots - 1);
        self.state.held = slots.min(self.state.held + 1);
        let slot = &mut self.history[self.state.newest as usize * len..][..len];
        slot[0] = time.cast_signed();
        slot[1..].iter_mut().zip(readings).for_each(|(word, packed)| *word = *packed);
    }

    /// The frame that came `age` before the newest. The first since a gap stands for all before it.
    #[inline(always)]
    fn frame(&self, age: usize) -> &[i32] {
        let (slots, len) = (self.sensor.history_frames(), 1 + self.sensor.places.len());
        let slot = self.state.newest as usize + age.min(self.state.held as usize - 1);
        &self.history[slot.checked_sub(slots).unwrap_or(slot) * len..][..len]
    }

    /// The times of the earlier frame and the later one. It must not be empty.
    pub fn span(&self) -> [u32; 2] {
        let reach = self.sensor.taps.len();
        [self.frame(reach + 1)[0] as u32, self.frame(reach)[0] as u32]
    }

    /// Whether it has all the frames that it needs for `time`.
    pub fn reaches(&self, time: u32) -> bool {
        self.state.held as usize > self.sensor.taps.len() && since(self.span()[1], time) >= 0
    }

    /// The age of the last frame at or before `time`, and the share of the way to the next.
    pub fn place_of(&self, time: u32) -> (usize, i32) {
        let ([earlier, later], reach) = (self.span(), self.sensor.taps.len());
        let (passed, apart) = (time.wrapping_sub(earlier), later.wrapping_sub(earlier));
        match passed < apart {
            true => (reach + 1, ((u64::from(passed) << SHARE_BITS) / u64::from(apart)) as i32),
            false => (reach, 0),
        }
    }

    /// Puts its readings at `time` in their places in a whole `frame`.
    pub fn read<R: Reading>(&self, time: u32, frame: &mut [R]) {
        const NEAREST: i32 = Between::Nearest as i32;
        const HOLD: i32 = Between::Hold as i32;
        let (age, share) = self.place_of(time);
        let (age, share) = match self.sensor.between {
            NEAREST => (age - usize::from(share > 1 << (SHARE_BITS - 1)), 0),
            HOLD => (age, 0),
            _ => (age, share),
        };
        for (channel, &place) in self.sensor.places.iter().enumerate() {
            let place = bytemuck::bytes_of_mut(&mut frame[place as usize]);
            match R::IS_COUNTS {
                true => place.copy_from_slice(&self.counts(channel, age, share).to_le_bytes()),
                false => place.copy_from_slice(&self.units(channel, age, share).to_le_bytes()),
            }
        }
    }

    fn counts(&self, channel: usize, age: usize, share: i32) -> i16 {
        let from = self.filtered_counts(channel, age);
        let mut sum = (i64::from(from) << SHARE_BITS) + (1 << (SHARE_BITS + FRACTION_BITS - 1));
        if share > 0 {
            let rise = self.filtered_counts(channel, age - 1).wrapping_sub(from);
            sum = add_product(sum, rise, share);
        }
        (sum >> (SHARE_BITS + FRACTION_BITS)).clamp(i16::MIN.into(), i16::MAX.into()) as i16
    }

    /// Summing differences from the middle frame gives a gain of exactly 1.
    fn filtered_counts(&self, channel: usize, age: usize) -> i32 {
        let at = |age| i32::from(bytemuck::cast_slice::<_, i16>(&self.frame(age)[1..])[channel]);
        let middle = at(age);
        let mut sum = i64::from(middle) << TAP_BITS;
        for (&tap, distance) in self.sensor.taps.iter().zip(1..) {
            sum = add_product(sum, tap, at(age - distance) + at(age + distance) - 2 * middle);
        }
        (sum >> (TAP_BITS - FRACTION_BITS)) as i32
    }

    fn units(&self, channel: usize, age: usize, share: i32) -> f32 {
        let from = self.filtered_units(channel, age);
        if share == 0 {
            return from;
        }
        let share = share as f32 * (1.0 / (1 << SHARE_BITS) as f32);
        finite_or(from + (self.filtered_units(channel, age - 1) - from) * share, from)
    }

    /// The order of the sum is fixed, so every core gets the same bits.
    fn filtered_units(&self, channel: usize, age: usize) -> f32 {
        let at = |age| f32::from_bits(self.frame(age)[1 + channel] as u32);
        let (middle, mut sum) = (at(age), 0.0);
        for (&tap, distance) in self.sensor.taps.iter().zip(1..) {
            sum += tap as f32 * ((at(age - distance) - middle) + (at(age + distance) - middle));
        }
        finite_or(middle + sum * (1.0 / (1 << TAP_BITS) as f32), middle)
    }
}

/// Keeps a sum that overflows, or a neighbour that is no number, out of the result.
fn finite_or(value: f32, otherwise: f32) -> f32 {
    if value.is_finite() { value } else { otherwise }
}
