//! The element encoding: a stored format, whose arrays are aligned so that they decode as views.
//!
//! ```text
//! element     "FLe", version (1), components, END
//! component   form, dtype, then by form:
//!   dense     shape, values
//!   sparse    shape, entries, indices, values
//!   ragged    ragged rank, partitions outermost first, flat shape, values
//! shape       rank, sizes
//! partition   rows, then 0 and the splits, or the uniform row length plus 1
//! values      numbers; or one string as length and bytes; or offsets (u32) and bytes
//! ```
//!
//! Counts are varints. Zeros pad each array to a multiple of its item size from the start.

mod read;
mod write;

pub use read::Encoded;
pub(super) use write::write;

use core::ops::{Deref, DerefMut};

use crate::buffer::Buffer;

const MAGIC: [u8; 3] = *b"FLe";
const VERSION: u8 = 1;

// The forms.
const END: u8 = 0;
const DENSE: u8 = 1;
const SPARSE: u8 = 2;
const SPARSE_32: u8 = 3;
const RAGGED: u8 = 4;
const RAGGED_32: u8 = 5;

/// `N` bytes that start at a multiple of 8, so that an element in them decodes in place.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub struct Aligned<const N: usize>([u8; N]);

impl<const N: usize> Aligned<N> {
    /// Zeroed bytes.
    pub const fn new() -> Self {
        Self([0; N])
    }
}

impl<const N: usize> Default for Aligned<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> Buffer for Aligned<N> {
    type Item = u8;

    fn slots(&self) -> &[u8] {
        &self.0
    }

    fn slots_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

impl<const N: usize> Deref for Aligned<N> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl<const N: usize> DerefMut for Aligned<N> {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

/// The zeros between `offset` and an array of items of `size`, which is a power of two.
const fn padding(offset: usize, size: usize) -> usize {
    offset.wrapping_neg() & (size - 1)
}
