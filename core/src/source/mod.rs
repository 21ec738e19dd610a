//! Sensors: from a bus to the ring, with every failure turned into a gap.
//!
//! A [`Source`] gives frames, a [`Sampler`] moves them into a ring, and a [`Pace`]
//! finds missed frames from timestamps. With the feature `embedded-hal`, `Registers`
//! is a ready source for a sensor that is read as one burst over I2C or SPI. Any
//! driver crate plugs in through [`from_fn`]:
//!
//! ```
//! use feedline_core::queue::ring::{Event, Ring};
//! use feedline_core::source::{self, Sampler};
//!
//! # struct Driver(u8);
//! # impl Driver {
//! #     fn acceleration(&mut self) -> Result<(i16, i16, i16), &'static str> {
//! #         self.0 += 1;
//! #         if self.0 == 1 { Ok((1, 2, 3)) } else { Err("no acknowledge") }
//! #     }
//! # }
//! # let mut driver = Driver(0);
//! let mut sampler = Sampler::new(source::from_fn(|| {
//!     driver.acceleration().map(|(x, y, z)| Some([x, y, z]))
//! }));
//! let mut ring = Ring::new([[0; 3]; 8]);
//! let (mut tx, mut rx) = ring.split();
//!
//! sampler.sample(&mut tx); // in a timer's or data-ready interrupt
//! sampler.sample(&mut tx);
//! assert_eq!(rx.pop(), Some(Event::Data([1, 2, 3])));
//! assert_eq!(rx.pop(), Some(Event::Gap(1)));
//! assert_eq!((sampler.errors(), sampler.last_error()), (1, Some(&"no acknowledge")));
//! ```

mod pace;
#[cfg(feature = "embedded-hal")]
mod registers;

pub use pace::Pace;
#[cfg(feature = "embedded-hal")]
pub use registers::{Axis, ByteOrder, I2cBus, Registers, SpiBus};

use core::fmt;

use crate::queue::ring::Producer;

/// Something that gives frames when asked.
pub trait Source {
    /// One reading of every channel.
    type Frame: Copy;

    /// Why a read can fail.
    type Error;

    /// The next frame, or `None` if the sensor has no new one yet.
    fn read(&mut self) -> Result<Option<Self::Frame>, Self::Error>;

    /// Turns each frame into another, such as the named frame of an exported recipe.
    fn map<F: Copy, M: FnMut(Self::Frame) -> F>(self, convert: M) -> Map<Self, M>
    where
        Self: Sized,
    {
        Map { source: self, convert }
    }
}

/// A source that calls `read`.
pub const fn from_fn<F: Copy, E, R: FnMut() -> Result<Option<F>, E>>(read: R) -> FromFn<R> {
    FromFn(read)
}

/// The source of [`from_fn`].
pub struct FromFn<R>(R);

impl<F: Copy, E, R: FnMut() -> Result<Option<F>, E>> Source for FromFn<R> {
    type Frame = F;
    type Error = E;

    fn read(&mut self) -> Result<Option<F>, E> {
        (self.0)()
    }
}

impl<R> fmt::Debug for FromFn<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FromFn").finish_non_exhaustive()
    }
}

/// The source of [`Source::map`]. To name it in a `static`, let `M` be a `fn` pointer.
pub struct Map<S, M> {
    source: S,
    convert: M,
}

impl<S: Source, F: Copy, M: FnMut(S::Frame) -> F> Source for Map<S, M> {
    type Frame = F;
    type Error = S::Error;

    fn read(&mut self) -> Result<Option<F>, S::Error> {
        Ok(self.source.read()?.map(&mut self.convert))
    }
}

impl<S: fmt::Debug, M> fmt::Debug for Map<S, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Map").field("source", &self.source).finish_non_exhaustive()
    }
}

/// Moves frames from a [`Source`] into a ring, and keeps count of its errors.
#[derive(Debug)]
pub struct Sampler<S: Source> {
    source: S,
    errors: u32,
    last_error: Option<S::Error>,
}

impl<S: Source> Sampler<S> {
    /// A sampler of `source`.
    pub const fn new(source: S) -> Self {
        Self { source, errors: 0, last_error: None }
    }

    /// Reads once. A failed read becomes a gap of one frame.
    ///
    /// Returns whether the source gave a frame. Do not loop on that: a source that cannot tell
    /// a new frame from an old one, such as `Registers`, always gives one.
    pub fn sample(&mut self, ring: &mut Producer<'_, S::Frame>) -> bool {
        match self.source.read() {
            Ok(frame) => frame.map(|frame| ring.push(frame)).is_some(),
            Err(error) => {
                ring.lose(1);
                self.errors = self.errors.wrapping_add(1);
                self.last_error = Some(error);
                false
            }
        }
    }

    /// Empties a sensor's FIFO: reads until the source has no frame or fails, or `limit` times.
    ///
    /// Returns how many frames it gave. With `Registers`, let `limit` be the FIFO's level.
    pub fn sample_up_to(&mut self, limit: usize, ring: &mut Producer<'_, S::Frame>) -> usize {
        (0..limit).take_while(|_| self.sample(ring)).count()
    }

    /// How many reads have failed, wrapping.
    pub fn errors(&self) -> u32 {
        self.errors
    }

    /// Why the latest of them failed.
    pub fn last_error(&self) -> Option<&S::Error> {
        self.last_error.as_ref()
    }
}
