use core::iter;

use super::{DecodeError, field, shape};
use crate::buffer::Buffer;
use crate::tensor::{AnyList, AnyValues, DType, Dense, PartialShape, Shape, TensorError};
use crate::wire::proto::{self, Fields, Value};
use crate::wire::{Cursor, Malformed};

/// A budget for [`decode`] that suits input of unknown origin: 16 MiB.
pub const DEFAULT_BUDGET: usize = 16 << 20;

/// Reads a `TensorProto` into `out`, which takes on its dtype.
///
/// A message may list fewer values than its shape holds, and the last then repeats, so a few
/// bytes can ask for gigabytes. `budget` is the most bytes that may be filled in like this.
/// Values that the message does list are not counted.
pub fn decode<'o, W: Buffer<Item = u64>, O: Buffer<Item = u32>>(
    bytes: &[u8],
    mut budget: usize,
    out: &'o mut AnyList<W, O>,
) -> Result<Dense<AnyValues<'o>>, DecodeError> {
    let message = Message::parse(Cursor::new(bytes), &mut budget)?;
    Ok(Dense::write(message.dtype, message.shape, out, |out| message.append_to(out))?)
}

/// A `TensorProto` that has been checked from end to end, and paid for.
pub(super) struct Message<'a> {
    pub(super) dtype: DType,
    pub(super) shape: Shape,
    /// The values that the shape holds.
    pub(super) count: usize,
    /// `tensor_content`. Unless it is empty, it wins over the typed fields.
    content: Cursor<'a>,
    whole: Cursor<'a>,
}

impl<'a> Message<'a> {
    /// Checks `whole`, and takes what it leaves to be filled in out of `budget`.
    pub(super) fn parse(whole: Cursor<'a>, budget: &mut usize) -> Result<Self, DecodeError> {
        let (mut number, mut shape, mut content) = (0, PartialShape::SCALAR, Cursor::new(&[]));
        for field in proto::fields(whole) {
            match field? {
                (field::DTYPE, Value::Varint(value)) => number = value,
                (field::SHAPE, Value::Bytes(message)) => shape = shape::read(message, shape)?,
                (field::CONTENT, Value::Bytes(bytes)) => content = bytes,
                _ => {}
            }
        }
        let dtype = DType::from_number(number).ok_or(DecodeError::UnsupportedDType { number })?;
        let unknown_axis = shape.dims().position(|dim| dim.is_none());
        let not_known =
            unknown_axis.map_or(TensorError::UnknownRank, |axis| TensorError::NotUniform { axis });
        let shape = shape.to_known().ok_or(not_known)?;
        let message = Self { dtype, shape, count: shape.count()?, content, whole };
        if content.is_empty() {
            let needed = message.filling()?;
            *budget = budget
                .checked_sub(needed)
                .ok_or(DecodeError::OverBudget { needed, budget: *budget })?;
        } else {
            let (expected, found) = (message.content_len()?, content.rest().len());
            if expected != found {
                return Err(DecodeError::ContentSize { expected, found });
            }
        }
        Ok(message)
    }

    /// The size that `tensor_content` must have. Strings are all their lengths, then all their bytes.
    fn content_len(&self) -> Result<usize, Malformed> {
        if let Some(size) = self.dtype.size() {
            return Ok(self.count.saturating_mul(size));
        }
        let (mut rest, mut len) = (self.content, 0usize);
        for _ in 0..self.count {
            len = len.saturating_add(rest.count()?);
        }
        Ok(len.saturating_add(rest.offset() - self.content.offset()))
    }

    /// The bytes that the values beyond those in the typed field take.
    fn filling(&self) -> Result<usize, Malformed> {
        let (mut listed, mut last_len) = (0usize, 0);
        for value in self.listed() {
            (listed, last_len) = (listed + 1, value?.string.len());
        }
        let size = self.dtype.size().unwrap_or(last_len + size_of::<u32>());
        Ok(self.count.saturating_sub(listed).saturating_mul(size))
    }

    fn listed(&self) -> Listed<'a> {
        Listed { dtype: self.dtype, fields: proto::fields(self.whole), packed: Cursor::new(&[]) }
    }

    /// Adds the values to `out`, which has their dtype.
    pub(super) fn append_to<W: Buffer<Item = u64>, O: Buffer<Item = u32>>(
        &self,
        out: &mut AnyList<W, O>,
    ) -> Result<(), TensorError> {
        if !self.content.is_empty() {
            if self.dtype.size().is_some() {
                return out.push_unaligned(self.content.rest());
            }
            return self.content_strings().try_for_each(|string| out.push_copies(string, 1));
        }
        let mut push = |item: Item<'_>, count| match self.dtype.size() {
            Some(size) => out.push_copies(&item.number.to_le_bytes()[..size], count),
            None => out.push_copies(item.string, count),
        };
        let (mut missing, mut last) = (self.count, Item::default());
        for item in self.listed().map_while(Result::ok).take(self.count) {
            push(item, 1)?;
            (missing, last) = (missing - 1, item);
        }
        push(last, missing)
    }

    fn content_strings(&self) -> impl Iterator<Item = &'a [u8]> {
        let (mut lengths, mut bytes) = (self.content, self.content);
        (0..self.count).for_each(|_| _ = bytes.varint());
        (0..self.count).map_while(move |_| bytes.bytes(lengths.count().ok()?).ok())
    }

    /// The values of a message whose dtype is `int64`.
    pub(super) fn int64s(&self) -> impl Iterator<Item = i64> + use<'a> {
        let content = self.content.rest().as_chunks().0.iter().copied().map(i64::from_le_bytes);
        let mut given =
            content.chain(self.listed().map_while(Result::ok).map(|item| item.number as i64));
        let mut last = 0;
        let repeating = iter::repeat_with(move || {
            last = given.next().unwrap_or(last);
            last
        });
        repeating.take(self.count)
    }
}

/// One value of a typed field: the bits of a number, or a string.
#[derive(Clone, Copy, Default)]
struct Item<'a> {
    number: u64,
    string: &'a [u8],
}

/// The values in the typed field for `dtype`, whether packed or not.
struct Listed<'a> {
    dtype: DType,
    fields: Fields<'a>,
    /// What is left of the packed run that is being read.
    packed: Cursor<'a>,
}

impl<'a> Listed<'a> {
    fn field_number(&self) -> u32 {
        match self.dtype {
            DType::F32 => field::FLOATS,
            DType::F64 => field::DOUBLES,
            DType::I8 | DType::I16 | DType::I32 | DType::U8 | DType::U16 => field::INTS,
            DType::String => field::STRINGS,
            DType::I64 => field::INT64S,
            DType::Bool => field::BOOLS,
            DType::F16 | DType::Bf16 => field::HALVES,
            DType::Variant => field::VARIANTS,
            DType::U32 => field::UINT32S,
            DType::U64 => field::UINT64S,
        }
    }

    fn read(&mut self) -> Result<Option<Item<'a>>, Malformed> {
        let number = loop {
            if !self.packed.is_empty() {
                break match self.dtype {
                    DType::F32 => u32::from_le_bytes(self.packed.array()?).into(),
                    DType::F64 => u64::from_le_bytes(self.packed.array()?),
                    _ => self.packed.varint()?,
                };
            }
            let Some((number, value)) = self.fields.next().transpose()? else {
                return Ok(None);
            };
            match (self.dtype, value) {
                _ if number != self.field_number() => {}
                (DType::String | DType::Variant, Value::Bytes(string)) => {
                    return Ok(Some(Item { number: 0, string: string.rest() }));
                }
                (_, Value::Bytes(packed)) => self.packed = packed,
                (DType::F32, Value::Fixed32(bits)) => break bits.into(),
                (DType::F64, Value::Fixed64(bits)) => break bits,
                (DType::F32 | DType::F64 | DType::String | DType::Variant, _) => {}
                (_, Value::Varint(number)) => break number,
                _ => {}
            }
        };
        let number = if self.dtype == DType::Bool { number.min(1) } else { number };
        Ok(Some(Item { number, string: &[] }))
    }
}

impl<'a> Iterator for Listed<'a> {
    type Item = Result<Item<'a>, Malformed>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
