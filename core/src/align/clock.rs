//! Gives each frame of a packet a time of its own.
//!
//! Frames that share a timestamp were still sampled evenly. Their packet's time says only when they
//! arrived, and wanders, so it is used to steer a steady clock.

use bytemuck::{Pod, Zeroable};

/// The bits of a period that lie below one tick.
pub const PERIOD_BITS: u32 = 6;

pub(super) const MAX_PERIOD: u32 = 1 << 30;

/// The clock makes up its distance from the packets' times over this many packets.
const STEERING_PACKETS: i64 = 32;

/// It learns a sensor's drift this slowly, which is the fastest that does not overshoot.
const LEARNING_PACKETS: i64 = 4 * STEERING_PACKETS * STEERING_PACKETS;

/// The ticks from `earlier` to `later` on a clock that wraps. They are negative if it is earlier.
pub(super) const fn since(later: u32, earlier: u32) -> i32 {
    later.wrapping_sub(earlier).cast_signed()
}

/// A clock that ticks evenly from frame to frame, and stays near their timestamps.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SteadyClock {
    /// The latest frame's timestamp.
    pub(super) stamp: u32,
    /// That frame's time by this clock, and its fraction of a tick.
    time: u32,
    fraction: u32,
    /// How much longer the sensor's period is than the nominal one, and the step to the next frame.
    drift: i32,
    step: u32,
    /// The frames since the latest packet began.
    frames: u32,
}

impl SteadyClock {
    /// The time of a frame after a gap, which is its `stamp`. `period` is the nominal one.
    /// The drift is kept.
    pub fn start(&mut self, stamp: u32, period: u32) -> u32 {
        let step = period.wrapping_add_signed(self.drift);
        *self = Self { stamp, time: stamp, fraction: 0, drift: self.drift, step, frames: 0 };
        stamp
    }

    /// The time of the next frame, which has this `stamp`.
    pub fn next(&mut self, stamp: u32, period: u32) -> u32 {
        let elapsed = self.fraction.wrapping_add(self.step);
        self.time = self.time.wrapping_add(elapsed >> PERIOD_BITS);
        self.fraction = elapsed % (1 << PERIOD_BITS);
        self.frames = self.frames.saturating_add(1);
        let is_new_packet = stamp.wrapping_sub(self.stamp) > period >> (PERIOD_BITS + 2);
        self.stamp = stamp;
        if is_new_packet {
            let frames = i64::from(core::mem::take(&mut self.frames));
            let late = (i64::from(since(stamp, self.time)) << PERIOD_BITS) / frames;
            let period = i64::from(period);
            let within = |most: i64, change: i64| change.max(-most).min(most);
            let drift = within(period / 8, i64::from(self.drift) + late / LEARNING_PACKETS);
            self.step = (period + drift + within(period / 4, late / STEERING_PACKETS)) as u32;
            self.drift = drift as i32;
        }
        self.time
    }
}
