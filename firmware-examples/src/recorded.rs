//! Smartwatch recordings that stand in for a sensor.

use core::cell::RefCell;

use critical_section::Mutex;
use feedline_core::queue::ring::Producer;

use crate::watch::Frame;

static COUNTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/recorded.bin"));

/// The counts at `index`, as `[ax, ay, az, wx, wy, wz]`, until the recordings end.
pub fn counts(index: usize) -> Option<[i16; 6]> {
    let (frames, _) = COUNTS.as_chunks::<12>();
    frames.get(index).map(|&bytes| bytemuck::cast(bytes))
}

/// The same as a frame of the watch recipe.
pub fn frame(index: usize) -> Option<Frame> {
    counts(index).map(|[ax, ay, az, wx, wy, wz]| Frame { ax, ay, az, wx, wy, wz })
}

/// Plays the recordings into a ring from an interrupt, as `watch` does by hand.
pub struct Player(Mutex<RefCell<(usize, Option<Producer<'static, Frame>>)>>);

impl Player {
    /// A player that has no ring yet.
    pub const fn idle() -> Self {
        Self(Mutex::new(RefCell::new((0, None))))
    }

    /// Gives it the ring to fill.
    pub fn start(&self, tx: Producer<'static, Frame>) {
        critical_section::with(|cs| self.0.replace(cs, (0, Some(tx))));
    }

    /// Pushes the next frame. After the last, it drops its half of the ring.
    pub fn tick(&self) {
        critical_section::with(|cs| match &mut *self.0.borrow_ref_mut(cs) {
            (played, Some(tx)) if let Some(frame) = frame(*played) => {
                tx.push(frame);
                *played += 1;
            }
            (_, tx) => *tx = None,
        });
    }

    /// How many frames it has pushed, kept or not.
    pub fn played(&self) -> usize {
        critical_section::with(|cs| self.0.borrow_ref(cs).0)
    }
}
