use bytemuck::Pod;

use super::{PopError, PushBytesError, slot};
use crate::buffer::{Buffer, TooSmall};
use crate::structure::Element;
use crate::wire::{Cursor, Malformed, RestoreError, Sink, Snapshot};

/// Each element follows its length in bytes.
type Header = [u8; 4];

/// A first-in, first-out queue of byte strings of any size, each kept in one piece.
///
/// Elements are aligned like the buffer's words: a buffer of `u8` packs them tightly,
/// and one of `u64` lets an encoded element be decoded in place.
///
/// ```
/// use feedline_core::queue::{ByteFifo, PushBytesError};
///
/// let mut queue = ByteFifo::new([0u8; 20]);
/// queue.push(b"walk")?;
/// queue.push_with(3, |bytes| Ok::<_, PushBytesError>(bytes.fill(b'z')))?;
/// assert_eq!(queue.push(b"run"), Err(PushBytesError::Full));
/// assert_eq!(queue.pop()?, b"walk");
/// assert_eq!(queue.pop()?, b"zzz");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ByteFifo<B> {
    buffer: B,
    used: Used,
    closed: bool,
}

/// How many words of type `W` an element of `len` bytes takes, with its header.
const fn words_of<W>(len: usize) -> usize {
    len.div_ceil(size_of::<W>()).saturating_add(size_of::<Header>().div_ceil(size_of::<W>()))
}

/// The words in use: `head..end`, then `0..wrapped`.
#[derive(Clone, Copy, Debug)]
struct Used {
    head: usize,
    end: usize,
    wrapped: usize,
    elements: usize,
}

impl Used {
    const fn empty_at(head: usize) -> Self {
        Self { head, end: head, wrapped: 0, elements: 0 }
    }

    /// Takes `words` in one piece from a buffer of `size`, and returns where they start.
    fn claim(&mut self, words: usize, size: usize) -> Option<usize> {
        let edge = if self.wrapped == 0 && words <= size - self.end {
            &mut self.end
        } else if self.elements > 0 && words <= self.head - self.wrapped {
            &mut self.wrapped
        } else {
            return None;
        };
        *edge += words;
        self.elements += 1;
        Some(*edge - words)
    }

    /// Gives up the oldest element, and returns where it still lies in `words`.
    fn pop<'w, W: Pod>(&mut self, words: &'w [W]) -> Option<&'w [u8]> {
        self.elements = self.elements.checked_sub(1)?;
        let bytes: &[u8] = bytemuck::cast_slice(&words[self.head..]);
        let len = u32::from_le_bytes(*bytes.first_chunk()?) as usize;
        self.head += words_of::<W>(len);
        if self.head == self.end {
            (self.head, self.end, self.wrapped) = (0, self.wrapped, 0);
        }
        Some(&bytes[words_of::<W>(0) * size_of::<W>()..][..len])
    }
}

impl<B: Buffer<Item: Pod>> ByteFifo<B> {
    const WORD: usize = size_of::<B::Item>();

    /// An empty queue in `buffer`.
    pub const fn new(buffer: B) -> Self {
        Self { buffer, used: Used::empty_at(0), closed: false }
    }

    /// How many words of the buffer an element of `len` bytes takes.
    ///
    /// Elements do not wrap, so allow for one more than the queue must hold.
    pub const fn stored_len(len: usize) -> usize {
        words_of::<B::Item>(len)
    }

    /// How many elements the queue holds.
    pub const fn len(&self) -> usize {
        self.used.elements
    }

    /// Whether it holds none.
    pub const fn is_empty(&self) -> bool {
        self.used.elements == 0
    }

    /// Whether [`close`](Self::close) has been called.
    pub const fn is_closed(&self) -> bool {
        self.closed
    }

    /// Refuses every later push. What is held can still be popped.
    pub fn close(&mut self) {
        self.closed = true;
    }

    /// Adds a copy of `element`.
    pub fn push(&mut self, element: &[u8]) -> Result<(), PushBytesError> {
        self.push_with(element.len(), |bytes| {
            bytes.copy_from_slice(element);
            Ok(())
        })
    }

    /// Adds copies of as many of `elements` as fit. It fails if any are left, and
    /// `elements` is then those.
    pub fn push_many(&mut self, elements: &mut &[impl AsRef<[u8]>]) -> Result<(), PushBytesError> {
        while let Some((first, rest)) = elements.split_first() {
            self.push(first.as_ref())?;
            *elements = rest;
        }
        Ok(())
    }

    /// Adds the encoding of `element`. In a buffer of `u64`,
    /// [`Encoded`](crate::structure::Encoded) reads it where it lies.
    pub fn push_encoded(&mut self, element: &impl Element) -> Result<(), PushBytesError> {
        self.push_with(element.encoded_len(), |bytes| {
            element.encode(bytes).map(drop).map_err(PushBytesError::TooLarge)
        })
    }

    /// Adds an element of `len` bytes that `fill` writes in place. If that fails,
    /// nothing is added.
    pub fn push_with<E: From<PushBytesError>>(
        &mut self,
        len: usize,
        fill: impl FnOnce(&mut [u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (start, used) = self.find_room(len)?;
        fill(self.begin_element(start, len))?;
        self.used = used;
        Ok(())
    }

    /// The oldest element, which stays in the queue.
    pub fn peek(&self) -> Option<&[u8]> {
        self.used.clone().pop(self.buffer.slots())
    }

    /// Removes the oldest element, and lends it until the queue is next used.
    pub fn pop(&mut self) -> Result<&[u8], PopError> {
        self.pop_exact(1)?.next().ok_or(PopError::NotYet { ready: 0 })
    }

    /// Removes `count` elements, or none, and lends them all until the queue is next used.
    /// Those not taken from the iterator stay in the queue.
    ///
    /// If this gives [`NotYet`](PopError::NotYet) while a push gives
    /// [`Full`](PushBytesError::Full), so many of this size do not fit: ask for fewer.
    pub fn pop_exact(
        &mut self,
        count: usize,
    ) -> Result<impl ExactSizeIterator<Item = &[u8]>, PopError> {
        if count > self.len() {
            let most = self.buffer.capacity() / Self::stored_len(0);
            return Err(PopError::too_few(count, self.len(), most, self.closed));
        }
        let (words, used) = (self.buffer.slots(), &mut self.used);
        Ok((0..count).map(move |_| used.pop(words).unwrap_or_default()))
    }

    /// As [`pop_exact`](Self::pop_exact), but a closed queue gives up its last few too.
    pub fn pop_up_to(
        &mut self,
        count: usize,
    ) -> Result<impl ExactSizeIterator<Item = &[u8]>, PopError> {
        let is_last = self.closed && !self.is_empty();
        self.pop_exact(if is_last { count.min(self.len()) } else { count })
    }

    /// Drops all that is held, and returns how many elements that was.
    pub fn clear(&mut self) -> usize {
        core::mem::replace(&mut self.used, Used::empty_at(0)).elements
    }

    /// Where an element of `len` bytes would start, and what would then be in use.
    fn find_room(&mut self, len: usize) -> Result<(usize, Used), PushBytesError> {
        if self.closed {
            return Err(PushBytesError::Closed);
        }
        let (words, capacity) = (Self::stored_len(len), self.buffer.capacity());
        let in_bytes = |words: usize| words.saturating_mul(Self::WORD);
        TooSmall::check(len, u32::MAX as usize)
            .and(TooSmall::check(in_bytes(words), in_bytes(capacity)))
            .map_err(PushBytesError::TooLarge)?;
        loop {
            let (mut used, size) = (self.used, self.buffer.slots().len());
            if let Some(start) = used.claim(words, size) {
                return Ok((start, used));
            }
            if size == capacity {
                return Err(PushBytesError::Full);
            }
            let needed = self.straighten().saturating_add(words).clamp(size + 1, capacity);
            if !slot::grow(&mut self.buffer, needed) {
                let out_of_memory = TooSmall { needed: in_bytes(words), capacity: in_bytes(size) };
                let never = self.is_empty().then_some(PushBytesError::TooLarge(out_of_memory));
                return Err(never.unwrap_or(PushBytesError::Full));
            }
        }
    }

    /// Moves the elements to the start of the buffer, and returns where they end.
    fn straighten(&mut self) -> usize {
        let Used { head, end, wrapped, elements } = self.used;
        self.buffer.slots_mut()[..end].rotate_left(head);
        self.used = Used { head: 0, end: end - head + wrapped, wrapped: 0, elements };
        self.used.end
    }

    fn begin_element(&mut self, start: usize, len: usize) -> &mut [u8] {
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.buffer.slots_mut()[start..]);
        bytes[..size_of::<Header>()].copy_from_slice(&(len as u32).to_le_bytes());
        &mut bytes[words_of::<B::Item>(0) * Self::WORD..][..len]
    }

    /// Lays out the elements of a snapshot from `head` on, or returns `None` if they do
    /// not fit in `size` words that way.
    fn lay_out(
        mut state: Cursor<'_>,
        (head, size): (usize, usize),
        mut place: impl FnMut(usize, &[u8]),
    ) -> Result<Option<Used>, Malformed> {
        let mut used = Used::empty_at(if state.is_empty() { 0 } else { head.min(size) });
        while !state.is_empty() {
            let len = state.count_up_to(u32::MAX as usize)?;
            let element = state.bytes(len)?;
            let Some(start) = used.claim(Self::stored_len(len), size) else { return Ok(None) };
            place(start, element);
        }
        Ok(Some(used))
    }
}

impl<B: Buffer<Item: Pod>> Snapshot for ByteFifo<B> {
    const KIND: [u8; 4] = *b"byfi";
    const VERSION: u8 = 1;

    fn write_state<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        sink.write_varint(u64::from(self.closed))?;
        sink.write_varint(self.used.head as u64)?;
        let mut rest = self.used;
        while let Some(element) = rest.pop(self.buffer.slots()) {
            sink.write_varint(element.len() as u64)?;
            sink.write(element)?;
        }
        Ok(())
    }

    fn read_state(&mut self, _: u8, mut state: Cursor<'_>) -> Result<(), RestoreError> {
        let (closed, head) = (state.count_up_to(1)? == 1, state.count()?);
        let packed = Self::lay_out(state, (0, usize::MAX), |_, _| ())?;
        self.buffer.room(packed.map_or(usize::MAX, |used| used.end))?;

        // From the old head, the queue is full at the same moments as the saved one.
        // Another buffer may need the elements packed at its start instead.
        let size = self.buffer.slots().len();
        let head = Self::lay_out(state, (head, size), |_, _| ())?.map_or(0, |_| head);
        let used = Self::lay_out(state, (head, size), |start, element| {
            self.begin_element(start, element.len()).copy_from_slice(element);
        })?;
        (self.used, self.closed) = (used.unwrap_or(Used::empty_at(0)), closed);
        Ok(())
    }
}
