//! The grid of even instants, and which sensor must give a frame before the next can be read.

use core::fmt;
use core::ops::Deref;

use bytemuck::{Pod, Zeroable};

use super::alignment::{self, Alignment, GRID_LEN, TRACK_LEN};
use super::clock::since;
use super::track::{Arrival, Track};
use crate::buffer::{Buffer, TooSmall};
use crate::window::Reading;

/// A silent sensor's frames are forgotten once they are this old, before their times seem to wrap.
const STALE_TICKS: i32 = 1 << 30;

/// Starting just below half a tick rounds each instant to the nearest.
const FIRST_FRACTION: u32 = u32::MAX / 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Grid {
    /// The next instant, and its fraction of a tick.
    time: u32,
    fraction: u32,
    /// How many instants were passed over since the last frame.
    lost: u32,
    has_begun: u16,
    is_broken: u16,
}

impl Grid {
    fn move_by(&mut self, distance: u64) {
        let next = (u64::from(self.time) << 32 | u64::from(self.fraction)).wrapping_add(distance);
        (self.time, self.fraction) = ((next >> 32) as u32, next as u32);
    }

    /// Passes over the instants before `time`, if there are any.
    fn skip_to(&mut self, time: u32, period: u64) {
        if let ticks @ 1.. = since(time, self.time) {
            let instants = (((ticks as u64) << 32) - u64::from(self.fraction)).div_ceil(period);
            self.move_by(instants * period);
            self.lost = self.lost.saturating_add(instants as u32);
        }
    }
}

/// An instant that all sensors cover.
#[derive(Clone, Copy, Debug)]
pub struct Instant {
    /// Its time, in ticks.
    pub time: u32,
    /// How many instants are missing before it. At a gap in any sensor, that is at least 1.
    pub lost: u32,
}

/// Puts sensors on a grid, by an alignment whose words are in `W`, with all its state in `B`.
///
/// It asks for one frame at a time, so what it makes depends on each sensor's frames and times, and
/// not on when they arrived.
pub struct Aligner<W, B> {
    words: W,
    sensors: usize,
    storage: B,
}

impl<'a, B: Buffer<Item = i32>> Aligner<&'a [i32], B> {
    /// An aligner over `storage`, of at least [`Alignment::storage_len`] words.
    pub fn new(alignment: &Alignment<'a>, storage: B) -> Result<Self, TooSmall> {
        let mut aligner = Self { words: &[], sensors: 0, storage };
        aligner.load(alignment).map(|()| aligner)
    }

    /// Starts afresh under `alignment`, or changes nothing.
    pub fn load(&mut self, alignment: &Alignment<'a>) -> Result<(), TooSmall> {
        self.storage.grow_to(alignment.storage_len())?;
        self.storage.slots_mut()[..alignment.memory_len()].fill(0);
        (self.words, self.sensors) = (alignment.words(), alignment.sensor_count());
        Ok(())
    }

    /// The alignment that it follows.
    pub fn alignment(&self) -> Alignment<'a> {
        Alignment::constant(self.words)
    }

    /// The same aligner, with a copy of its words.
    pub fn into_owned<W: From<&'a [i32]>>(self) -> Aligner<W, B> {
        Aligner { words: self.words.into(), sensors: self.sensors, storage: self.storage }
    }
}

impl<W: Deref<Target = [i32]>, B: Buffer<Item = i32>> Aligner<W, B> {
    /// The words in a frame of `sensor`, or 0 if there is no such sensor.
    pub fn frame_len<R: Reading>(&self, sensor: usize) -> usize {
        let sensor = alignment::sensors(&self.words).nth(sensor);
        sensor.map_or(0, |sensor| alignment::frame_len::<R>(sensor.places.len()))
    }

    /// The most words that its storage can have.
    pub fn capacity(&self) -> usize {
        self.storage.capacity()
    }

    /// The storage has the grid, each track's state, a whole frame, and each track's history.
    fn parts(&mut self) -> (&mut Grid, &mut [i32], impl Iterator<Item = Track<'_>>) {
        let (grid, rest) = self.storage.slots_mut().split_at_mut(GRID_LEN);
        let (mut states, rest) = rest.split_at_mut(self.sensors * TRACK_LEN);
        let (frame, mut histories) = rest.split_at_mut(self.words[1] as usize);
        let tracks = alignment::sensors(&self.words).map_while(move |sensor| {
            let state = &mut bytemuck::cast_slice_mut(states.split_off_mut(..TRACK_LEN)?)[0];
            let history = histories.split_off_mut(..sensor.history_len())?;
            Some(Track { sensor, state, history })
        });
        (&mut bytemuck::cast_slice_mut(grid)[0], frame, tracks)
    }

    /// Moves to the next instant that all sensors cover, or says whose frame it needs first.
    pub fn advance(&mut self) -> Result<Instant, usize> {
        let period = alignment::period(&self.words);
        self.begin()?;
        let (grid, _, tracks) = self.parts();
        for mut track in tracks.filter(|track| !track.is_empty()) {
            let [earlier, later] = track.span();
            if since(later, grid.time) < -STALE_TICKS {
                track.clear();
            } else {
                grid.skip_to(earlier, period);
            }
        }
        let (grid, _, mut tracks) = self.parts();
        if let Some(needed) = tracks.position(|track| !track.reaches(grid.time)) {
            return Err(needed);
        }
        let instant = Instant { time: grid.time, lost: grid.lost.max(grid.is_broken.into()) };
        (grid.lost, grid.is_broken) = (0, 0);
        grid.move_by(period);
        Ok(instant)
    }

    /// Starts the grid where the last sensor starts, unless it has begun.
    fn begin(&mut self) -> Result<(), usize> {
        let (grid, _, tracks) = self.parts();
        if grid.has_begun == 0 {
            for (sensor, track) in tracks.enumerate() {
                let [start, _] = if track.is_empty() { return Err(sensor) } else { track.span() };
                if sensor == 0 || since(start, grid.time) > 0 {
                    grid.time = start;
                }
            }
            (grid.fraction, grid.has_begun) = (FIRST_FRACTION, 1);
        }
        Ok(())
    }

    /// The whole frame at the `instant` that [`advance`](Self::advance) has just given.
    pub fn read<R: Reading>(&mut self, instant: Instant) -> &[R] {
        let (_, words, tracks) = self.parts();
        let channels = words.len();
        let frame = &mut bytemuck::cast_slice_mut(words)[..channels];
        tracks.for_each(|track| track.read(instant.time, frame));
        frame
    }

    /// Where that `instant` is among the frames of `sensor`: how many were pushed after the last one
    /// at or before it, and its share of the way to the next.
    pub fn place_of(&mut self, instant: Instant, sensor: usize) -> (usize, i32) {
        self.parts().2.nth(sensor).map_or((0, 0), |track| track.place_of(instant.time))
    }

    /// Takes a `frame` of `sensor`: its timestamp, and then its readings, packed.
    ///
    /// One that was not asked for may push out the frames that the next instant needs, which is
    /// then lost.
    pub fn push(&mut self, sensor: usize, frame: &[i32]) {
        let (grid, _, tracks) = self.parts();
        let (Some(mut track), [stamp, readings @ ..]) = ({ tracks }.nth(sensor), frame) else {
            return;
        };
        let (time, arrival) = track.time_of(stamp.cast_unsigned());
        track.push(time, readings);
        grid.is_broken |= u16::from(arrival != Arrival::InTime);
        if arrival == Arrival::Backwards {
            grid.has_begun = 0;
            let others = self.parts().2.enumerate().filter(|(other, _)| *other != sensor);
            others.for_each(|(_, mut track)| track.clear());
        }
    }

    /// Notes that frames of `sensor` are missing here.
    pub fn lose(&mut self, sensor: usize) {
        let (grid, _, tracks) = self.parts();
        grid.is_broken = 1;
        tracks.skip(sensor).take(1).for_each(|mut track| track.clear());
    }

    /// Forgets the grid and all frames, as at the start of a new recording.
    pub fn restart(&mut self) {
        let len = self.memory().len();
        self.storage.slots_mut()[..len].fill(0);
    }

    /// The state that a capture carries. The rest is frames, which later ones replace.
    pub fn memory(&self) -> &[i32] {
        &self.storage.slots()[..GRID_LEN + self.sensors * TRACK_LEN]
    }

    /// Goes on from `memory`, with the frames that it has. If that cannot be its memory, it restarts
    /// and returns false.
    pub fn recall(&mut self, memory: &[i32]) -> bool {
        let fits = memory.len() == self.memory().len();
        if fits {
            self.storage.slots_mut()[..memory.len()].copy_from_slice(memory);
        }
        let is_sound = fits && self.parts().2.all(|track| track.is_sound());
        if !is_sound {
            self.restart();
        }
        is_sound
    }
}

impl<W, B> fmt::Debug for Aligner<W, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Aligner").field("sensors", &self.sensors).finish_non_exhaustive()
    }
}
