use super::BatchError;

/// Sorts lengths into buckets, so that rows of like length share a batch and need
/// little padding. Keep one [`Batcher`](super::Batcher) for each.
///
/// ```
/// use feedline_core::batch::Buckets;
///
/// let buckets = Buckets::new([10, 20])?;
/// assert_eq!([9, 10, 19, 20].map(|len| buckets.index_of(len)), [0, 1, 1, 2]);
/// assert_eq!((buckets.count(), buckets.longest(1), buckets.longest(2)), (3, Some(19), None));
/// # Ok::<(), feedline_core::batch::BatchError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Buckets<B> {
    boundaries: B,
}

impl<B: AsRef<[usize]>> Buckets<B> {
    /// A first bucket, and one more from each of `boundaries` on. They must rise from 1.
    pub fn new(boundaries: B) -> Result<Self, BatchError> {
        let mut steps = [0].iter().chain(boundaries.as_ref()).zip(boundaries.as_ref());
        match steps.position(|(before, boundary)| boundary <= before) {
            Some(position) => Err(BatchError::Boundary { position }),
            None => Ok(Self { boundaries }),
        }
    }

    /// How many buckets there are.
    pub fn count(&self) -> usize {
        self.boundaries.as_ref().len() + 1
    }

    /// The bucket for a row of `len`.
    #[inline]
    pub fn index_of(&self, len: usize) -> usize {
        self.boundaries.as_ref().partition_point(|&boundary| boundary <= len)
    }

    /// The greatest length in the bucket at `index`. The last has none.
    pub fn longest(&self, index: usize) -> Option<usize> {
        self.boundaries.as_ref().get(index)?.checked_sub(1)
    }
}
