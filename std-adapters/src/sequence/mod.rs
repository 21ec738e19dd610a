//! [`feedline_alloc::sequence`], fed from an iterator and its threads.
//!
//! ```
//! use feedline::buffer::Heap;
//! use feedline::iter::Dataset;
//! use feedline::sequence::{Segments, Sequence, Settings, StateSaver};
//!
//! let load = |id: u32| Ok(Sequence::new(id, vec![[0.5f32; 6]; 90]));
//! let recordings = (0..10).map(Ok).parallel_map(3, load)?.prefetch(100)?;
//! let saver = StateSaver::new(Settings::unroll(20).batch_size(4), 0.0, Heap::new())?;
//!
//! let mut segments = Segments::new(recordings, saver);
//! while segments.advance()? {
//!     let add = |sum: f32, step: &[f32; 6]| sum + step[0];
//!     segments.current().finish(|row| row.steps().iter().fold(*row.state(), add));
//! }
//! assert_eq!(segments.saver().counts().steps_delivered, 900);
//! # Ok::<(), feedline::Error>(())
//! ```

mod saver;
mod segments;

pub use feedline_alloc::sequence::*;
pub use saver::Saver;
pub use segments::Segments;
