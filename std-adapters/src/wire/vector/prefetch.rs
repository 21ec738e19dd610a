//! Brings records into the cache before they are needed.
//!
//! A processor can wait for only so many lines at once. Asking for a long record in one go stalls
//! it, and then leaves the memory idle while it works. Lines that are asked for between short
//! pieces of a checksum or a copy arrive at no cost.

use std::cell::Cell;

use feedline_core::format::example::Varints;

use super::{arch, crc32c};
use crate::wire::{Checksum, Hardware};

/// The bytes in a line of the cache.
const LINE_LEN: usize = 64;

/// Past this many bytes of a record, the processor's own prefetcher takes over.
const MAX_PREFETCH: usize = 4096;

/// How many bytes are checked between two requests. Much shorter pieces slow the checksum down.
const CHECKED_AT_ONCE: usize = 768;

/// How many lines a [`Lookahead`] asks for at a time, and how many bytes it copies in between.
const LINES_AT_ONCE: usize = 8;
const COPIED_AT_ONCE: usize = LINES_AT_ONCE * LINE_LEN;

/// Prefetches the start of `data`, in one go.
#[inline]
pub(crate) fn prefetch<T>(data: &[T]) {
    prefetch_at(data.as_ptr().cast(), size_of_val(data));
}

/// Nothing is read, so these bytes need not exist.
#[inline]
fn prefetch_at(start: *const u8, len: usize) {
    let (first, count) = lines_of(start, len);
    prefetch_lines(first, count);
}

/// The first line that `len` bytes from `start` lie in, and how many of their lines to prefetch.
#[inline]
fn lines_of(start: *const u8, len: usize) -> (*const u8, usize) {
    let lead = start.addr() % LINE_LEN;
    (start.wrapping_sub(lead), (lead + len.min(MAX_PREFETCH)).div_ceil(LINE_LEN))
}

#[inline]
fn prefetch_lines(first: *const u8, count: usize) {
    (0..count).for_each(|line| arch::prefetch(first.wrapping_add(line * LINE_LEN)));
}

/// The checksum of `bytes`, with a call of `before` for each piece.
#[inline(always)]
fn in_pieces(crc: u32, bytes: &[u8], mut before: impl FnMut(&[u8])) -> u32 {
    // A header's checksum is over too soon to hide any waiting.
    if bytes.len() <= size_of::<u64>() {
        return crc32c(crc, bytes);
    }
    bytes.chunks(CHECKED_AT_ONCE).fold(crc, |crc, piece| {
        before(piece);
        crc32c(crc, piece)
    })
}

/// A checksum for a map that is read from start to end. It prefetches what lies a page further on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FetchingOnward;

impl Checksum for FetchingOnward {
    #[inline]
    fn append(&mut self, crc: u32, bytes: &[u8]) -> u32 {
        const PAGE_LEN: usize = 4096;
        in_pieces(crc, bytes, |piece| {
            prefetch_at(piece.as_ptr().wrapping_add(PAGE_LEN), piece.len())
        })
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
        self.ask_for(2 * LINES_AT_ONCE);
    }

    #[inline]
    fn ask_for(&self, lines: usize) {
        let (next, lines) = (self.next.get(), lines.min(self.lines_left.get()));
        prefetch_lines(next, lines);
        self.next.set(next.wrapping_add(lines * LINE_LEN));
        self.lines_left.update(|left| left - lines);
    }
}

impl Checksum for &Lookahead {
    #[inline]
    fn append(&mut self, crc: u32, bytes: &[u8]) -> u32 {
        in_pieces(crc, bytes, |_| self.ask_for(LINES_AT_ONCE))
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
        let (pieces, rest) = bytes.as_chunks::<COPIED_AT_ONCE>();
        let (rooms, last_room) = out.as_chunks_mut();
        for (room, piece) in rooms.iter_mut().zip(pieces) {
            self.ask_for(LINES_AT_ONCE);
            *room = *piece;
        }
        last_room.copy_from_slice(rest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wire::Portable;

    #[test]
    fn working_in_pieces_changes_no_checksum_and_no_copy() {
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
