//! Joins sensors that have clocks of their own into whole frames, on one grid of even instants.
//!
//! Each sensor's interrupt pushes frames with their times into an [`Inlet`]. In the main loop,
//! [`Sensors`] low-passes those that are faster than the grid, interpolates, and gives a feed the
//! result. `feedline build` joins logs by the same code, and `feedline export` writes the
//! [`Alignment`], with a `SensorStorage` that makes both ends.
//!
//! ```
//! use feedline_core::align::{Alignment, Inlet, Sensors, ring_len};
//! use feedline_core::feed::{Channel, Feed, Recipe};
//! use feedline_core::queue::ring::Ring;
//! use feedline_core::window::{Scale, Windowing};
//!
//! # const WORDS: &[i32] = &[0x0161_4c46, 2, 100, 0, 0, 190, 6400, 0, 1, 0, 0, 0, 380, 12800, 0, 1, 1, 0];
//! # const CHANNELS: &[Channel] = &[Channel::new("x", Scale::IDENTITY), Channel::new("y", Scale::IDENTITY)];
//! # const RECIPE: Recipe<[i16; 2], f32> = Recipe::new(CHANNELS, Windowing::new(2, 2));
//! // Two sensors of one channel each, on a grid with a period of 100 microseconds.
//! const ALIGNMENT: Alignment = Alignment::constant(WORDS);
//! let mut rings = [(); 2].map(|()| Ring::new([0; ring_len::<i16>(1, 8)]));
//! let [(x, x_rx), (y, y_rx)] = rings.each_mut().map(Ring::split);
//! let [mut x, mut y] = [x, y].map(Inlet::new);
//! let mut storage = [0; ALIGNMENT.storage_len()];
//! let mut sensors = Sensors::new(&ALIGNMENT, &mut storage, [x_rx, y_rx], |all| [all[0], all[1]])?;
//! let mut feed = Feed::new(&RECIPE, [0.0; RECIPE.storage_len()])?;
//!
//! x.push([1], 0); // in one interrupt
//! x.push([2], 100);
//! y.push([10], 0); // in another
//! y.push([30], 200);
//! assert!(sensors.advance(&mut feed));
//! assert_eq!(feed.window().samples(), [1.0, 10.0, 2.0, 20.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![doc = include_str!("layout.md")]

pub(crate) mod aligner;
pub(crate) mod alignment;
pub(crate) mod clock;
pub(crate) mod sensors;
pub(crate) mod track;

pub use alignment::Alignment;
pub use sensors::{Inlet, Sensors, ring_len};
