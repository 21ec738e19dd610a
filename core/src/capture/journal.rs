//! Records what each sensor gave the aligner, so that `feedline replay` can join it again.

use super::outbox::Outlet;
use super::write::{CHANNEL_OVERHEAD, EVENTS_OVERHEAD, HEADER_OVERHEAD, STEPS_OVERHEAD};
use super::{Arrivals, LOSS_FLAG};
use crate::align::Alignment;
use crate::buffer::TooSmall;
use crate::plan::digest::Digest;
use crate::queue::ring::Event;

/// The bytes of arrivals in a record, unless a single frame takes more.
const ARRIVAL_BYTES: usize = 384;

/// A bound on a record's size, without its memory and its arrivals.
const RECORD_OVERHEAD: usize = 144;

/// The aligner's memory at some moment, and the frames and gaps that it has taken since.
#[derive(Debug)]
pub struct Journal<'a> {
    bytes: &'a mut [u8],
    len: usize,
    memory_len: usize,
    /// Room for the capture's header, which these records must not crowd out.
    header_len: usize,
    digest: u32,
    /// Running counts, which wrap: of records, and of whole frames before this record and in all.
    records: u32,
    first: u32,
    frames: u32,
}

impl<'a> Journal<'a> {
    /// The bytes that it needs for itself.
    pub const fn storage_len(alignment: &Alignment<'_>) -> usize {
        let frame = 1 + size_of::<i32>() * (1 + alignment.channels());
        let arrivals = if frame > ARRIVAL_BYTES { frame } else { ARRIVAL_BYTES };
        size_of::<i32>() * alignment.memory_len() + arrivals
    }

    /// The bytes that a capture needs besides its own, for two of these records to wait in.
    pub const fn waiting_len(alignment: &Alignment<'_>) -> usize {
        2 * (Self::storage_len(alignment) + RECORD_OVERHEAD)
    }

    /// A journal in `bytes`, of at least [`storage_len`](Self::storage_len).
    pub fn new(alignment: &Alignment<'_>, bytes: &'a mut [u8]) -> Result<Self, TooSmall> {
        TooSmall::check(Self::storage_len(alignment), bytes.len())?;
        let memory_len = size_of::<i32>() * alignment.memory_len();
        let header_len = HEADER_OVERHEAD + STEPS_OVERHEAD + EVENTS_OVERHEAD;
        let header_len = header_len + alignment.channels() * CHANNEL_OVERHEAD;
        let digest = Digest::of(alignment.words()).0;
        Ok(Self { bytes, len: 0, memory_len, header_len, digest, records: 0, first: 0, frames: 0 })
    }

    /// Starts afresh, under an alignment of the same sensors.
    pub fn restart(&mut self, alignment: &Alignment<'_>) {
        self.digest = Digest::of(alignment.words()).0;
        (self.len, self.records, self.frames) = (0, 0, 0);
    }

    /// Notes that the aligner has made a whole frame.
    pub fn count_frame(&mut self) {
        self.frames = self.frames.wrapping_add(1);
    }

    /// Adds what an aligner with this `memory` is about to take from `sensor`.
    #[inline(never)]
    pub fn add(&mut self, outlet: Outlet<'_>, memory: &[i32], sensor: usize, event: Event<&[i32]>) {
        let (tag, words) = match &event {
            Event::Data(words) => (sensor as u8, bytemuck::cast_slice(words)),
            Event::Gap(lost) => (sensor as u8 | LOSS_FLAG, bytemuck::bytes_of(lost)),
        };
        if self.len + 1 + words.len() > self.bytes.len() {
            self.flush(outlet);
        }
        let memory = if self.len == 0 { bytemuck::cast_slice(memory) } else { &[][..] };
        if self.len == 0 {
            self.first = self.frames;
        }
        for piece in [memory, &[tag], words] {
            self.bytes[self.len..][..piece.len()].copy_from_slice(piece);
            self.len += piece.len();
        }
    }

    /// Writes a record of what it holds. If that does not fit, its number shows that it is missing.
    pub fn flush(&mut self, outlet: Outlet<'_>) {
        let held = &self.bytes[..core::mem::take(&mut self.len)];
        if let Some((memory, arrivals)) = held.split_at_checked(self.memory_len) {
            let Self { records: number, first, digest, .. } = *self;
            let record = Arrivals { number, first, digest, memory, bytes: arrivals };
            outlet.add(&record, held.len() + RECORD_OVERHEAD + self.header_len);
            self.records = number.wrapping_add(1);
        }
    }
}
