//! Protobuf's wire format, without schemas or generated code.
//!
//! No part of the API: public for tests that spell messages field by field.
//!
//! ```
//! use feedline_core::buffer::List;
//! use feedline_core::wire::Cursor;
//! use feedline_core::wire::proto::{self, Value};
//!
//! let mut message = List::new([0; 8]);
//! proto::write_varint(&mut message, 1, 150)?;
//! assert_eq!(*message, [0x08, 0x96, 0x01]);
//!
//! for field in proto::fields(Cursor::new(&message)) {
//!     assert!(matches!(field?, (1, Value::Varint(150))));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use super::{Cursor, Fault, Malformed, Sink, varint_len};

const VARINT: u64 = 0;
const FIXED64: u64 = 1;
const BYTES: u64 = 2;
const START_GROUP: u64 = 3;
const END_GROUP: u64 = 4;
const FIXED32: u64 = 5;

const MAX_FIELD_NUMBER: u64 = (1 << 29) - 1;
const MAX_GROUP_DEPTH: usize = 64;

/// A field's value, by wire type. A reader skips a field whose type it does not expect.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    /// An integer, bool or enum.
    Varint(u64),
    /// A `fixed32` or the bits of a `float`.
    Fixed32(u32),
    /// A `fixed64` or the bits of a `double`.
    Fixed64(u64),
    /// A string, a nested message or a packed list.
    Bytes(Cursor<'a>),
    /// A group, already skipped: TensorFlow's messages have none.
    Group,
}

/// The fields of `message` as (number, value), in the order stored.
#[inline]
pub fn fields(message: Cursor<'_>) -> Fields<'_> {
    Fields(message)
}

/// The iterator of [`fields`]. It ends after its first error.
#[derive(Clone, Debug)]
pub struct Fields<'a>(Cursor<'a>);

impl<'a> Iterator for Fields<'a> {
    type Item = Result<(u32, Value<'a>), Malformed>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.0.is_empty() {
            return None;
        }
        Some(read_field(&mut self.0).inspect_err(|_| self.0 = Cursor::new(&[])))
    }
}

#[inline]
fn read_field<'a>(input: &mut Cursor<'a>) -> Result<(u32, Value<'a>), Malformed> {
    let bad_tag = input.malformed(Fault::BadTag);
    let value = match read_tag(input)? {
        (number, START_GROUP) => (number, skip_group(input, number).map(|()| Value::Group)?),
        (_, END_GROUP) => return Err(bad_tag),
        (number, wire_type) => (number, read_value(input, wire_type)?),
    };
    Ok(value)
}

#[inline]
fn read_tag(input: &mut Cursor<'_>) -> Result<(u32, u64), Malformed> {
    let bad_tag = input.malformed(Fault::BadTag);
    let tag = input.varint()?;
    match (tag >> 3, tag & 7) {
        (number @ 1..=MAX_FIELD_NUMBER, wire_type @ ..=FIXED32) => Ok((number as u32, wire_type)),
        _ => Err(bad_tag),
    }
}

#[inline]
fn read_value<'a>(input: &mut Cursor<'a>, wire_type: u64) -> Result<Value<'a>, Malformed> {
    match wire_type {
        VARINT => input.varint().map(Value::Varint),
        FIXED32 => input.array().map(u32::from_le_bytes).map(Value::Fixed32),
        FIXED64 => input.array().map(u64::from_le_bytes).map(Value::Fixed64),
        _ => input.varint().and_then(|len| input.split(len)).map(Value::Bytes),
    }
}

#[cold]
fn skip_group(input: &mut Cursor<'_>, number: u32) -> Result<(), Malformed> {
    let mut open = heapless::Vec::<u32, MAX_GROUP_DEPTH>::from_array([number]);
    while !open.is_empty() {
        let start = *input;
        match read_tag(input)? {
            (number, START_GROUP) => {
                open.push(number).map_err(|_| start.malformed(Fault::TooDeep))?;
            }
            (number, END_GROUP) if open.pop() == Some(number) => {}
            (_, END_GROUP) => return Err(start.malformed(Fault::BadTag)),
            (_, wire_type) => _ = read_value(input, wire_type)?,
        }
    }
    Ok(())
}

#[inline]
const fn tag(number: u32, wire_type: u64) -> u64 {
    (number as u64) << 3 | wire_type
}

/// Writes an integer field. Cast a negative number through `i64`.
#[inline]
pub fn write_varint<S: Sink>(sink: &mut S, number: u32, value: u64) -> Result<(), S::Error> {
    sink.write_varint(tag(number, VARINT))?;
    sink.write_varint(value)
}

/// Writes a `fixed32` field, or the bits of a `float`.
pub fn write_fixed32<S: Sink>(sink: &mut S, number: u32, value: u32) -> Result<(), S::Error> {
    sink.write_varint(tag(number, FIXED32))?;
    sink.write(&value.to_le_bytes())
}

/// Writes a string or bytes field.
#[inline]
pub fn write_bytes<S: Sink>(sink: &mut S, number: u32, bytes: &[u8]) -> Result<(), S::Error> {
    begin(sink, number, bytes.len())?;
    sink.write(bytes)
}

/// Begins a nested message or packed list, whose `len` bytes the caller writes next.
#[inline]
pub fn begin<S: Sink>(sink: &mut S, number: u32, len: usize) -> Result<(), S::Error> {
    sink.write_varint(tag(number, BYTES))?;
    sink.write_varint(len as u64)
}

/// The size of a field that [`begin`] starts, with its `len` bytes.
#[inline]
pub const fn nested_len(number: u32, len: usize) -> usize {
    len.saturating_add(varint_len(tag(number, BYTES)) + varint_len(len as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_error(bytes: &[u8]) -> Option<(usize, Fault)> {
        fields(Cursor::new(bytes)).find_map(Result::err).map(|error| (error.offset, error.fault))
    }

    #[test]
    fn nested_groups_are_skipped_whole() {
        let mut fields = fields(Cursor::new(&[0x0b, 0x13, 0x08, 0x01, 0x14, 0x0c, 0x10, 0x07]));
        assert!(matches!(fields.next(), Some(Ok((1, Value::Group)))));
        assert!(matches!(fields.next(), Some(Ok((2, Value::Varint(7))))));
        assert!(fields.next().is_none());
    }

    #[test]
    fn bad_fields_name_their_offset() {
        assert_eq!(first_error(&[0x08, 0x01, 0x00]), Some((2, Fault::BadTag)));
        assert_eq!(first_error(&[0x0e]), Some((0, Fault::BadTag)));
        assert_eq!(first_error(&[0x0c]), Some((0, Fault::BadTag)));
        assert_eq!(first_error(&[0x0b, 0x14]), Some((1, Fault::BadTag)));
        assert_eq!(first_error(&[0x0a, 0x05, 0x00]), Some((2, Fault::Truncated)));
        assert_eq!(first_error(&[0x0b; 100]), Some((64, Fault::TooDeep)));
    }
}
