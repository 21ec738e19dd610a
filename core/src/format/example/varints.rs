use crate::wire::{Cursor, Portable};

/// A way to decode a packed list of int64s. This is the seam for vector instructions.
pub trait Varints {
    /// How many varints end in `bytes`.
    fn count(&self, bytes: &[u8]) -> usize {
        bytes.iter().filter(|&&byte| byte < 0x80).count()
    }

    /// Fills `out` from `bytes`, and returns whether they were exactly that many varints.
    #[must_use]
    fn decode(&self, bytes: &[u8], out: &mut [i64]) -> bool;
}

impl Varints for Portable {
    #[inline]
    fn decode(&self, bytes: &[u8], out: &mut [i64]) -> bool {
        let mut input = Cursor::new(bytes);
        let all = out.iter_mut().all(|slot| input.varint().map(|int| *slot = int as i64).is_ok());
        all && input.is_empty()
    }
}
