//! Brings records into the cache before they are needed.
//!
//! A processor can wait for only so many lines at once. Asking for a long record in one go stalls
//! it, and then leaves the memory idle while it works. Lines that are asked for a few at a
//! time, inside the loop of a checksum or a copy, arrive at no cost.

use std::cell::Cell;

use feedline_core::format::example::Varints;

use super::{arch, crc32c, crc32c_with, with_wide_vectors};
use crate::wire::{Checksum, Hardware};

/// The bytes in a line of the cache.
const LINE_LEN: usize = 64;

/// Past this many bytes of a record, the processor's own prefetcher takes over.
const MAX_PREFETCH: usize = 4096;

/// From this many bytes on, a record is more than the processor can wait for at once.
pub(crate) const LONG_RECORD: usize = 2048;

/// How many lines a [`Lookahead`] asks for between two steps of parsing.
const LINES_AT_ONCE: usize = 8;

/// Prefetches the start of `data`, in one go.
#[inline]
pub(crate) fn prefetch<T>(data: &[T]) {
    let (first, count) = lines_of(data.as_ptr().cast(), size_of_val(data));
    prefetch_lines(first, count);
}

/// Prefetches the first and last line of `data`, for the sake of their pages. Looking up a page
/// stalls the processor, but several that are asked for together take little longer than one.
#[inline]
pub(crate) fn prefetch_ends(data: &[u8]) {
    [data.first(), data.last()].into_iter().flatten().for_each(|byte| arch::prefetch(byte));
}

/// The first line that `len` bytes from `start` lie in, and how many of their lines to prefetch.
#[inline]
fn lines_of(start: *const u8, len: usize) -> (*const u8, usize) {
    let lead = if len == 0 { 0 } else { start.addr() % LINE_LEN };
    (start.wrapping_sub(lead), (lead + len.min(MAX_PREFETCH)).div_ceil(LINE_LEN))
}

#[inline]
fn prefetch_lines(first: *const u8, count: usize) {
    (0..count).for_each(|line| arch::prefetch(first.wrapping_add(line * LINE_LEN)));
}

/// A checksum for a map that is read from start to end. It prefetches what lies a page further on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FetchingOnward;

impl Checksum for FetchingOnward {
    #[inline]
    fn append(&mut self, crc: u32, bytes: &[u8]) -> u32 {
        const PAGE_LEN: usize = 4096;
        // A header's checksum is over too soon to hide any waiting.
        if bytes.len() <= size_of::<u64>() {
            return crc32c(crc, bytes);
        }
        let next = bytes.as_ptr().wrapping_add(PAGE_LEN).into();
        let lookahead = Lookahead { next, lines_left: (bytes.len() / LINE_LEN + 1).into() };
        let crc = (&lookahead).append(crc, bytes);
        lookahead.ask_for(usize::MAX);
        crc
    }
}

/// Checks and decodes records as [`Hardware`] does, and meanwhile prefetches a later one.
#[derive(Default)]
pub(crate) struct Lookahead {
    /// The next line to ask for. Nothing is read through this pointer.
    next: Cell<*const u8>,
    lines_left: Cell<usize>,
}

impl Lookahead {
    /// Begins to prefetch `record`, after asking for what is left of the one before.
    #[inline]
    pub fn turn_to(&self, record: &[u8]) {
        self.ask_for(usize::MAX);
        let (first, count) = lines_of(record.as_ptr(), record.len());
        self.next.set(first);
        self.lines_left.set(count);
        // A short record is asked for whole, since parsing may offer no other chance.
        if record.len() < LONG_RECORD {
            self.ask_for(2 * LINES_AT_ONCE);
        }
    }

    #[inline]
    fn ask_for(&self, lines: usize) {
        // A count that is known when compiling needs no loop.
        match self.take(lines) {
            (next, taken) if taken == lines => prefetch_lines(next, lines),
            (next, taken) => prefetch_lines(next, taken),
        }
    }

    /// The next `lines` lines to ask for, or as many as are left.
    #[inline]
    fn take(&self, lines: usize) -> (*const u8, usize) {
        let (next, lines) = (self.next.get(), lines.min(self.lines_left.get()));
        self.next.set(next.wrapping_add(lines * LINE_LEN));
        self.lines_left.update(|left| left - lines);
        (next, lines)
    }
}

impl Checksum for &Lookahead {
    #[inline]
    fn append(&mut self, crc: u32, bytes: &[u8]) -> u32 {
        // One line fewer than are checked, so that some are left to ask for while copying.
        crc32c_with(crc, bytes, |lines| self.ask_for(lines - 1))
    }
}

impl Varints for &Lookahead {
    #[inline]
    fn count(&self, bytes: &[u8]) -> usize {
        Hardware.count(bytes)
    }

    #[inline]
    fn decode(&self, bytes: &[u8], out: &mut [i64]) -> bool {
        self.ask_for(LINES_AT_ONCE);
        Hardware.decode(bytes, out)
    }

    #[inline]
    fn copy_floats(&self, bytes: &[u8], out: &mut [u8]) {
        let (next, lines) = self.take(bytes.len() / LINE_LEN);
        let (front, rest) = bytes.split_at(lines * LINE_LEN);
        let (front_room, rest_room) = out.split_at_mut(front.len());
        let pairs = front_room.as_chunks_mut::<LINE_LEN>().0.iter_mut().zip(front.as_chunks().0);
        with_wide_vectors(
            #[inline(always)]
            || {
                for (index, (room, line)) in pairs.enumerate() {
                    arch::prefetch(next.wrapping_add(index * LINE_LEN));
                    *room = *line;
                }
            },
        );
        self.ask_for(LINES_AT_ONCE);
        rest_room.copy_from_slice(rest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Portable;

    #[test]
    fn prefetching_changes_no_checksum_and_no_copy() {
        let bytes: Vec<u8> = (0..5000u32).map(|i| ((i * i) >> 5) as u8).collect();
        let lookahead = Lookahead::default();
        for len in (0..1600).chain([4999]) {
            let (bytes, start) = (&bytes[len % 2..][..len], len as u32);
            lookahead.turn_to(bytes);
            let expected = Portable.append(start, bytes);
            assert_eq!(FetchingOnward.append(start, bytes), expected, "{len}");
            assert_eq!((&lookahead).append(start, bytes), expected, "{len}");
            let mut copy = vec![0; len];
            (&lookahead).copy_floats(bytes, &mut copy);
            assert_eq!(copy, bytes);
        }
    }
}
