//! What feedline's other crates need of this one. It is no part of the API, and changes freely.
//!
//! Methods cannot be gathered here, so those that are only for them are hidden where they stand.

/// For the derives of an exported frame, whose crate need not depend on it.
pub use bytemuck;

pub use crate::capture::journal::Journal;
pub use crate::capture::outbox::Outlet;
pub use crate::dsp::bands::COUNTS_PER_DOUBLING;
pub use crate::dsp::logarithm::{LOG_OF_ZERO, LOGS};
pub use crate::dsp::passes::FftPasses;
pub use crate::format::example::varints::join_sevens;
pub use crate::format::tfrecord::scanner::starts_with_record;
pub use crate::plan::digest::Digest;
pub use crate::plan::layout::{HEADER_LEN, Layout, MARK};
pub use crate::plan::list::{Kernel, Kind};
pub use crate::structure::structured::{check_field, partition_outer};
pub use crate::update::file::Stored as StoredPlan;
pub use crate::window::lent::by_channel;
pub use crate::wire::checksum::{Checksummed, mask};

/// The aligner, which the desktop and the C library drive themselves.
pub mod align {
    pub use crate::align::aligner::{Aligner, Instant};
    pub use crate::align::alignment::{Between, MARK, MAX_SENSORS, MAX_TICKS, TAP_BITS};
    pub use crate::align::clock::{PERIOD_BITS, SteadyClock};
    pub use crate::align::sensors::push_timed;
    pub use crate::align::track::SHARE_BITS;
}
