//! Exports a lock and a model to firmware, and checks a device's capture against them.
//!
//! [`Export`] writes the firmware's constants as a Rust module, or for C. [`Replay`] runs what a
//! device captured through the desktop's pipeline, and names whatever differs. [`HostFeed`] is the
//! firmware's feed, for frames of your own.
//!
//! ```
//! use feedline::device::{Export, Model};
//! use feedline::recipe::Lock;
//! use feedline::window::Quantizer;
//!
//! # let dir = tempfile::tempdir()?;
//! # std::env::set_current_dir(&dir)?;
//! # std::fs::write("log.csv", "x\n1\n2\n3\n4\n")?;
//! # std::fs::write("recipe.toml", r#"
//! #     input = { files = ["log.csv"], channels = ["x"], rate_hz = 10 }
//! #     window = { size = 2, hop = 2 }"#)?;
//! # feedline::build::Build::open("recipe.toml")?.write("out")?;
//! let lock = Lock::open("out/recipe.lock")?;
//! let model = Model::new([1, 2, 1], Some(Quantizer::new(0.031, -3))); // or `Model::open`
//! let export = Export::new(&lock, &model)?;
//! assert!(export.module().contains("pub const RECIPE"));
//! # Ok::<(), feedline::Error>(())
//! ```

mod c;
mod cadence;
mod compare;
mod description;
mod detections;
mod dropped;
mod export;
mod fit;
mod follower;
mod host_feed;
mod joined;
mod model;
mod plan_file;
mod plausibility;
mod readings;
mod rejoin;
mod replay;
mod rust;
mod rust_sensors;
mod stream;

pub use crate::run::Inputs;
pub use compare::Difference;
pub use export::Export;
pub use fit::ChannelFit;
pub(crate) use fit::check;
pub use host_feed::{Detection, HostFeed};
pub(crate) use model::ScoreType;
pub use model::{Model, ModelOutput, ModelState, ScoreKind};
pub use rejoin::Rejoin;
pub use replay::{Disagreement, Loss, Replay};
pub use stream::Stream;
pub(crate) use stream::StreamBuilder;
