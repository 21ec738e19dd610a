//! Storage on the heap.
//!
//! ```
//! use feedline_alloc::buffer::{Heap, List, TooSmall};
//!
//! let mut list = List::new(Heap::with_limit(1000));
//! list.extend_from_slice(&[1u8; 600])?;
//! assert_eq!(list.reserve(600), Err(TooSmall { needed: 1200, capacity: 1000 }));
//! # Ok::<(), TooSmall>(())
//! ```

use alloc::vec::Vec;

pub use feedline_core::buffer::*;

/// A [`Buffer`] that grows as it is needed. Running out of memory is [`TooSmall`].
#[derive(Clone, Debug)]
pub struct Heap<T> {
    slots: Vec<T>,
    limit: usize,
}

impl<T> Heap<T> {
    /// A buffer with no limit. It allocates nothing until it is used.
    pub const fn new() -> Self {
        Self::with_limit(usize::MAX)
    }

    /// A buffer that grows to at most `limit` slots.
    pub const fn with_limit(limit: usize) -> Self {
        Self { slots: Vec::new(), limit }
    }

    /// The first `len` slots, or all if there are fewer.
    pub fn into_vec(mut self, len: usize) -> Vec<T> {
        self.slots.truncate(len);
        self.slots
    }
}

impl<T> Default for Heap<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> From<Vec<T>> for Heap<T> {
    /// A buffer with no limit, whose first slots are the vector's items.
    fn from(slots: Vec<T>) -> Self {
        Self { slots, limit: usize::MAX }
    }
}

impl<T: Default> Buffer for Heap<T> {
    type Item = T;

    #[inline]
    fn slots(&self) -> &[T] {
        &self.slots
    }

    #[inline]
    fn slots_mut(&mut self) -> &mut [T] {
        &mut self.slots
    }

    fn capacity(&self) -> usize {
        self.limit
    }

    #[cold]
    fn grow_to(&mut self, len: usize) -> Result<(), TooSmall> {
        TooSmall::check(len, self.limit)?;
        let have = self.slots.len();
        if len > have {
            // Doubling keeps many small steps linear in all.
            let target = len.max(have.saturating_mul(2)).min(self.limit);
            let out_of_memory = |_| TooSmall { needed: len, capacity: have };
            self.slots.try_reserve_exact(target - have).map_err(out_of_memory)?;
            self.slots.resize_with(target, T::default);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_impossible_size_is_an_error() {
        let needed = usize::MAX / 2;
        assert_eq!(Heap::<u64>::new().room(needed), Err(TooSmall { needed, capacity: 0 }));
    }
}
