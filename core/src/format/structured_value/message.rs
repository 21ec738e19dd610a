//! Writing and reading protobuf messages that nest deeply.

use crate::format::tensor_proto::{DecodeError, shape};
use crate::structure::Cause;
use crate::tensor::{DType, PartialShape};
use crate::wire::proto::{self, Value};
use crate::wire::{Cursor, Fault, Malformed, Sink};

/// A sink for nested messages.
///
/// A message is measured before it is written. Measuring one must not measure its children
/// twice in turn, or time would double with each level; so with no sink, this only counts.
pub(crate) struct Nesting<'s, S> {
    sink: Option<&'s mut S>,
    len: usize,
}

impl<'s, S: Sink> Nesting<'s, S> {
    pub(crate) fn new(sink: &'s mut S) -> Self {
        Self { sink: Some(sink), len: 0 }
    }

    /// How many bytes `body` writes.
    pub(crate) fn measure(
        body: impl FnOnce(&mut Self) -> Result<(), S::Error>,
    ) -> Result<usize, S::Error> {
        let mut counter = Self { sink: None, len: 0 };
        body(&mut counter).map(|()| counter.len)
    }

    /// Writes what `body` writes, which is `len` bytes, as field `number`.
    pub(crate) fn sized_message(
        &mut self,
        number: u32,
        len: usize,
        body: impl FnOnce(&mut Self) -> Result<(), S::Error>,
    ) -> Result<(), S::Error> {
        proto::begin(self, number, len)?;
        if self.sink.is_some() {
            return body(self);
        }
        self.len = self.len.saturating_add(len);
        Ok(())
    }

    /// Writes what `body` writes, `times` over.
    pub(crate) fn repeat(
        &mut self,
        times: usize,
        body: impl Fn(&mut Self) -> Result<(), S::Error>,
    ) -> Result<(), S::Error> {
        if self.sink.is_some() {
            return (0..times).try_for_each(|_| body(self));
        }
        self.len = self.len.saturating_add(Self::measure(body)?.saturating_mul(times));
        Ok(())
    }

    /// Writes what `body` writes as field `number`.
    pub(crate) fn message(
        &mut self,
        number: u32,
        body: impl Fn(&mut Self) -> Result<(), S::Error>,
    ) -> Result<(), S::Error> {
        self.sized_message(number, Self::measure(&body)?, body)
    }
}

impl<S: Sink> Sink for Nesting<'_, S> {
    type Error = S::Error;

    fn write(&mut self, bytes: &[u8]) -> Result<(), S::Error> {
        self.len = self.len.saturating_add(bytes.len());
        self.sink.as_mut().map_or(Ok(()), |sink| sink.write(bytes))
    }
}

/// A message whose own fields are well formed. Of a field that comes twice, the last counts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fields<'a>(Cursor<'a>);

impl<'a> Fields<'a> {
    pub(crate) fn new(message: Cursor<'a>) -> Result<Self, Malformed> {
        proto::fields(message).try_for_each(|field| field.map(drop)).map(|()| Self(message))
    }

    pub(crate) fn all(self) -> impl Iterator<Item = (u32, Value<'a>)> + Clone {
        proto::fields(self.0).flatten()
    }

    /// Each string or message in field `number`.
    pub(crate) fn repeated(self, number: u32) -> Repeated<'a> {
        Repeated { number, fields: proto::fields(self.0) }
    }

    /// The string or message in field `number`; empty if there is none.
    pub(crate) fn bytes(self, number: u32) -> Cursor<'a> {
        self.repeated(number).last().unwrap_or(Cursor::new(&[]))
    }

    pub(crate) fn text(self, number: u32) -> Result<&'a str, Malformed> {
        text(self.bytes(number))
    }

    pub(crate) fn varint(self, number: u32) -> u64 {
        let value = |field| match field {
            (found, Value::Varint(value)) if found == number => Some(value),
            _ => None,
        };
        self.all().filter_map(value).last().unwrap_or(0)
    }

    pub(crate) fn shape(self, number: u32) -> Result<PartialShape, Cause> {
        Ok(self
            .repeated(number)
            .try_fold(PartialShape::SCALAR, |start, part| shape::read(part, start))?)
    }
}

/// The iterator of [`Fields::repeated`].
#[derive(Clone)]
pub(crate) struct Repeated<'a> {
    number: u32,
    fields: proto::Fields<'a>,
}

impl<'a> Iterator for Repeated<'a> {
    type Item = Cursor<'a>;

    fn next(&mut self) -> Option<Cursor<'a>> {
        self.fields.find_map(|field| match field {
            Ok((number, Value::Bytes(bytes))) if number == self.number => Some(bytes),
            _ => None,
        })
    }
}

pub(crate) fn text(bytes: Cursor<'_>) -> Result<&str, Malformed> {
    str::from_utf8(bytes.rest()).map_err(|_| bytes.malformed(Fault::NotUtf8))
}

pub(crate) fn dtype(number: u64) -> Result<DType, Cause> {
    DType::from_number(number).ok_or(DecodeError::UnsupportedDType { number }.into())
}

impl From<DecodeError> for Cause {
    fn from(error: DecodeError) -> Self {
        let what = match error {
            DecodeError::Malformed(error) => return error.into(),
            DecodeError::Tensor(error) => return error.into(),
            DecodeError::UnsupportedDType { .. } => {
                "a missing, complex, quantised or resource dtype"
            }
            DecodeError::ContentSize { .. } | DecodeError::OverBudget { .. } => {
                "a tensor whose values do not fill its shape"
            }
        };
        Self::Unsupported { what }
    }
}
