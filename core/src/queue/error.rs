use core::fmt;

use crate::buffer::TooSmall;

/// Why a push was refused, with the item that was offered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum PushError<T = ()> {
    /// There is no room until something is popped.
    Full(T),
    /// The queue takes nothing more.
    Closed(T),
}

impl<T> PushError<T> {
    /// The item that was refused.
    pub fn into_item(self) -> T {
        let (Self::Full(item) | Self::Closed(item)) = self;
        item
    }
}

impl<T> fmt::Display for PushError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full(_) => "the queue is full",
            Self::Closed(_) => "the queue is closed",
        })
    }
}

impl<T: fmt::Debug> core::error::Error for PushError<T> {}

/// Why a [`ByteFifo`](super::ByteFifo) refused an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PushBytesError {
    /// There is no room until something is popped.
    Full,
    /// The queue takes nothing more.
    Closed,
    /// The element would not fit even if the queue were empty. The numbers are bytes.
    TooLarge(TooSmall),
}

impl fmt::Display for PushBytesError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full => PushError::Full(()).fmt(f),
            Self::Closed => PushError::Closed(()).fmt(f),
            Self::TooLarge(error) => write!(f, "the element can never fit: {error}"),
        }
    }
}

impl core::error::Error for PushBytesError {}

/// Why nothing was popped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PopError {
    /// Too few items are ready until more are pushed or the queue is closed.
    NotYet {
        /// How many are.
        ready: usize,
    },
    /// The queue is closed, and too few items are left.
    Closed {
        /// How many are; a smaller request can still have them.
        left: usize,
    },
    /// So many can never be ready at once while the queue is open.
    TooLarge {
        /// How many were asked for.
        count: usize,
        /// The most that can be ready.
        most: usize,
    },
}

impl PopError {
    /// Why `count` items cannot come from a queue that has `ready`, and never more than `most`.
    #[inline]
    pub(super) fn too_few(count: usize, ready: usize, most: usize, closed: bool) -> Self {
        match closed {
            true => Self::Closed { left: ready },
            false if count > most => Self::TooLarge { count, most },
            false => Self::NotYet { ready },
        }
    }
}

impl fmt::Display for PopError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotYet { ready } => write!(f, "the queue has only {ready} ready so far"),
            Self::Closed { left } => write!(f, "the queue is closed with {left} left"),
            Self::TooLarge { count, most } => {
                write!(f, "{count} asked of a queue that never has more than {most} ready")
            }
        }
    }
}

impl core::error::Error for PopError {}

/// Settings with which a queue or a producer could never work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SettingError {
    /// A shuffle queue would have to keep all that it can hold.
    MinNotBelowCapacity {
        /// How many items were to stay behind.
        min_after_pop: usize,
        /// How many fit.
        capacity: usize,
    },
    /// A producer's list or range is empty.
    NoRows,
    /// A producer was asked for zero epochs.
    NoEpochs,
    /// Parallel lists differ in length.
    UnequalLengths {
        /// The length of those before.
        expected: u64,
        /// The length of this one.
        found: u64,
    },
}

impl fmt::Display for SettingError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MinNotBelowCapacity { min_after_pop, capacity } => {
                write!(f, "min_after_pop is {min_after_pop}, not below the capacity of {capacity}")
            }
            Self::NoRows => f.write_str("there is nothing to produce: the list or range is empty"),
            Self::NoEpochs => f.write_str("the number of epochs must be at least 1"),
            Self::UnequalLengths { expected, found } => {
                write!(f, "a list of {found} cannot go beside {expected} rows")
            }
        }
    }
}

impl core::error::Error for SettingError {}
