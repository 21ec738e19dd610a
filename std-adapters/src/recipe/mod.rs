//! The recipe that a user writes, and the lock that a build leaves.
//!
//! A recipe says which logs to read and how to cut them. Its [`Lock`] adds what the
//! build measured, and is all that the device side needs.
//!
//! ```
//! # let dir = tempfile::tempdir()?;
//! # std::env::set_current_dir(&dir)?;
//! std::fs::write("walk.csv", "time_ms,ax,label\n0,0.5,walk\n20,0.7,walk\n")?;
//! let recipe = feedline::recipe::suggest(["walk.csv"])?;
//! assert!(recipe.contains(r#"channels = ["ax"]"#) && recipe.contains("rate_hz = 50"));
//! # Ok::<(), feedline::Error>(())
//! ```
#![doc = include_str!("layout.md")]

mod alignment;
mod contract;
mod data_set;
mod events;
mod histogram;
mod input;
mod lock;
pub(crate) mod path_pattern;
mod profile;
mod reading;
mod scale;
mod sensor;
mod settings;
mod values;

pub(crate) use alignment::{AlignmentFacts, SensorFacts};
pub(crate) use contract::Contract;
pub(crate) use data_set::{Annotations, Augment, Mixing, Shares, Split, Splits};
pub(crate) use events::{DetectKeys, EventPlan};
pub(crate) use histogram::{Estimate, Histogram, Tails};
pub(crate) use input::{Input, Join, LabelFrom, Resample};
pub use lock::Lock;
pub(crate) use lock::{ChannelFacts, Contents, FileFacts, SignalFacts};
pub(crate) use path_pattern::PathPattern;
pub(crate) use profile::{Motion, Profile, Profiler};
pub(crate) use scale::Spread;
pub(crate) use sensor::{Counts, HEAVY_SHARE, TOLERATED_ERROR};
pub(crate) use settings::{LabelRule, MAX_WINDOW_SAMPLES, Settings, Short, TargetRule};
pub(crate) use values::{Key, RATES_HZ};

pub use crate::init::suggest;
