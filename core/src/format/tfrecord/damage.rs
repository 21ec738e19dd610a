use core::fmt;
use core::ops::AddAssign;

use super::Position;

/// Bytes that are not a good record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Damage {
    /// Where a record should have started.
    pub position: Position,
    /// The check that failed.
    pub kind: DamageKind,
}

/// The check that a record failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum DamageKind {
    /// The input ends inside the record.
    Truncated,
    /// The checksum of the length is wrong.
    CorruptLength,
    /// The checksum of the data is wrong.
    CorruptData,
    /// The record is longer than the reader accepts.
    TooLarge {
        /// The bytes of data that it says it has.
        len: u64,
        /// The most that the reader accepts.
        limit: usize,
    },
}

/// What a reader has passed over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Losses {
    /// Damaged stretches. Each held one record or, if lengths were destroyed, several.
    pub stretches: u64,
    /// The bytes in those stretches.
    pub bytes: u64,
}

impl AddAssign for Losses {
    fn add_assign(&mut self, more: Self) {
        self.stretches += more.stretches;
        self.bytes += more.bytes;
    }
}

impl fmt::Display for DamageKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated => f.write_str("truncated: the input ends inside this record"),
            Self::CorruptLength => f.write_str("corrupt: the length's checksum does not match"),
            Self::CorruptData => f.write_str("corrupt: the data's checksum does not match"),
            Self::TooLarge { len, limit } => {
                write!(f, "the record claims {len} bytes, above the limit of {limit}")
            }
        }
    }
}

impl core::error::Error for DamageKind {}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { index, offset } = self.position;
        write!(f, "record {index} at byte {offset}: {}", self.kind)
    }
}

impl core::error::Error for Damage {}
