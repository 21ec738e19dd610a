use super::scanner::{Found, Scanner};
use super::{Damage, Losses, Position, Record, record_len};
use crate::buffer::{Buffer, TooSmall};
use crate::wire::Checksum;

/// The records of a slice. After an error it goes on with the next good record.
#[derive(Clone, Debug)]
#[must_use = "an iterator does nothing until it is stepped"]
pub struct Records<'a, C> {
    bytes: &'a [u8],
    scanner: Scanner<C>,
}

impl<'a, C: Checksum> Records<'a, C> {
    /// Reads `bytes` from their start.
    pub fn new(bytes: &'a [u8], checksum: C) -> Self {
        Self { bytes, scanner: Scanner::new(checksum, usize::MAX) }
    }

    /// What has been passed over so far.
    pub fn losses(&self) -> Losses {
        self.scanner.losses
    }
}

impl<'a, C: Checksum> Iterator for Records<'a, C> {
    type Item = Result<Record<'a>, Damage>;

    fn next(&mut self) -> Option<Self::Item> {
        let found = self.scanner.next(self.bytes, true).transpose()?;
        Some(found.map(|Found { position, data }| Record { data: &self.bytes[data], position }))
    }
}

/// Reads records from chunks that break anywhere.
///
/// The buffer must hold [`record_len`] of the longest record. After an error,
/// [`advance`](Self::advance) goes on with the next good record, so a listener who
/// joins a stream part-way gets one error and then every whole record.
///
/// ```
/// use feedline_core::format::tfrecord::Decoder;
/// use feedline_core::wire::Portable;
///
/// let stream = b"\x03\0\0\0\0\0\0\0\xb0\x99\x49\x0eabc\x6e\x57\xf1\x21";
/// let mut decoder = Decoder::new([0; 64], Portable)?;
/// let mut count = 0;
/// for mut chunk in stream.chunks(5) {
///     while !chunk.is_empty() {
///         chunk = decoder.push(chunk)?;
///         while decoder.advance()? {
///             assert_eq!(decoder.current().data, b"abc");
///             count += 1;
///         }
///     }
/// }
/// decoder.close();
/// assert_eq!((decoder.advance()?, count), (false, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Decoder<B, C> {
    buffer: B,
    /// How many of the buffer's slots hold input.
    len: usize,
    closed: bool,
    scanner: Scanner<C>,
    current: Found,
}

impl<B: Buffer<Item = u8>, C: Checksum> Decoder<B, C> {
    /// A decoder at the start of a stream. Fails if not even an empty record fits `buffer`.
    pub fn new(buffer: B, checksum: C) -> Result<Self, TooSmall> {
        TooSmall::check(record_len(0), buffer.capacity())?;
        let scanner = Scanner::new(checksum, buffer.capacity());
        Ok(Self { buffer, len: 0, closed: false, scanner, current: Found::default() })
    }

    /// Refuses records with more than `limit` bytes of data, as well as those that do not fit.
    pub fn set_limit(&mut self, limit: usize) {
        self.scanner.limit = limit.min(self.scanner.window - record_len(0));
    }

    /// Takes as much of `chunk` as fits, and returns the rest.
    ///
    /// Once `advance` has returned `false` there is room for at least one byte,
    /// unless a buffer that should grow cannot.
    pub fn push<'c>(&mut self, chunk: &'c [u8]) -> Result<&'c [u8], TooSmall> {
        let room = self.room(chunk.len())?;
        let (taken, rest) = chunk.split_at(room.len());
        room.copy_from_slice(taken);
        self.commit(taken.len());
        Ok(rest)
    }

    /// Lends room for up to `len` bytes, to read into. [`commit`](Self::commit) adds them.
    pub fn room(&mut self, len: usize) -> Result<&mut [u8], TooSmall> {
        self.current = Found::default();
        let start = core::mem::take(&mut self.scanner.start);
        if start > 0 {
            self.buffer.slots_mut().copy_within(start..self.len, 0);
            self.len -= start;
        }
        let end = self.len.saturating_add(len).min(self.scanner.window);
        Ok(&mut self.buffer.room(end)?[self.len..])
    }

    /// Adds the first `len` bytes of the [`room`](Self::room) that was lent.
    pub fn commit(&mut self, len: usize) {
        self.len = self.len.saturating_add(len).min(self.buffer.slots().len());
    }

    /// Says that the input has ended, so that an unfinished record is an error.
    pub fn close(&mut self) {
        self.closed = true;
    }

    /// Expects the next record at `position`, and is open again.
    ///
    /// If that byte is not among those held, it must be the next one pushed.
    ///
    /// No part of the API: public for `feedline`.
    #[doc(hidden)]
    pub fn skip_to(&mut self, position: Position) {
        let held = (self.len - self.scanner.start) as u64;
        let ahead = position.offset.checked_sub(self.scanner.position.offset);
        let start = self.scanner.start + ahead.map_or(held, |ahead| ahead.min(held)) as usize;
        (self.closed, self.current) = (false, Found::default());
        self.scanner.restart(start, position);
    }

    /// Steps to the next record. `false` means that more input is needed or, once closed, the end.
    #[inline]
    pub fn advance(&mut self) -> Result<bool, Damage> {
        self.current = Found::default();
        let found = self.scanner.next(&self.buffer.slots()[..self.len], self.closed)?;
        Ok(found.map(|found| self.current = found).is_some())
    }

    /// The record that `advance` stepped to. It is empty once more input has been offered.
    #[inline]
    pub fn current(&self) -> Record<'_> {
        let Found { position, data } = self.current.clone();
        Record { data: &self.buffer.slots()[data], position }
    }

    /// Where the next record is expected.
    pub fn position(&self) -> Position {
        self.scanner.position
    }

    /// What has been passed over so far.
    pub fn losses(&self) -> Losses {
        self.scanner.losses
    }
}
