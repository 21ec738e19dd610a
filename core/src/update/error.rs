use crate::buffer::TooSmall;

/// Why firmware cannot follow a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PlanError {
    /// Its bytes do not start at a multiple of 4, so its tables cannot be used where they are.
    #[error("a plan must start at an address that is a multiple of 4")]
    Misaligned,
    /// The bytes are not a plan, or not just one, or do not match its checksum.
    #[error("the plan is damaged, or cut short")]
    Damaged,
    /// A later release wrote it.
    #[error("the plan has version {found}, which needs a later release")]
    UnknownVersion {
        /// The version that it has.
        found: u8,
    },
    /// It is for other channels, counts to a unit, sensors or rates.
    #[error("the plan is for other frames")]
    Frames,
    /// Its windows have other rows or columns.
    #[error("the plan is for windows of another shape")]
    Shape,
    /// It has other classes or targets, or has them in another order.
    #[error("the plan is for other classes")]
    Classes,
    /// Its model has another type, layout or state, and so must be run by other code.
    #[error("the plan is for another form of model")]
    Model,
    /// It has a step or a trigger that this firmware has no code for, or only one of the two has
    /// signal steps, or a detector.
    #[error("the plan needs other code than this firmware has")]
    Code,
    /// Storage is too small: the feed's, in samples, or that of the steps or the sensors, in words.
    #[error("no room for the plan: {0}")]
    Storage(TooSmall),
}
