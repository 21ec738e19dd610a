/// How a [`StateSaver`](super::StateSaver) cuts and batches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct Settings {
    pub(super) unroll: usize,
    pub(super) batch_size: usize,
    pub(super) small_batches: SmallBatches,
    pub(super) pad: bool,
    pub(super) unique_keys: bool,
}

/// When a batch may have fewer rows than the batch size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum SmallBatches {
    /// Never. The sequences that cannot fill a last batch stay, and are counted.
    Never = 0,
    /// Once the saver is closed, so that every step is delivered. The default.
    AfterClose = 1,
    /// Whenever a segment is ready, so that a silent stream holds up no other.
    Always = 2,
}

impl Settings {
    /// Segments of `steps` steps, one to a batch.
    pub const fn unroll(steps: usize) -> Self {
        Self {
            unroll: steps,
            batch_size: 1,
            small_batches: SmallBatches::AfterClose,
            pad: true,
            unique_keys: false,
        }
    }

    /// Sets how many segments make a batch.
    pub const fn batch_size(self, rows: usize) -> Self {
        Self { batch_size: rows, ..self }
    }

    /// Sets when a batch may be smaller than that.
    pub const fn small_batches(self, when: SmallBatches) -> Self {
        Self { small_batches: when, ..self }
    }

    /// With `false`, refuses a whole sequence whose last segment would need padding.
    pub const fn pad(self, pad: bool) -> Self {
        Self { pad, ..self }
    }

    /// With `true`, lets sequences share a key, and prints each key with `#` and its
    /// insertion index. Live streams are found by key, so theirs must differ until they end.
    pub const fn unique_keys(self, unique_keys: bool) -> Self {
        Self { unique_keys, ..self }
    }
}
