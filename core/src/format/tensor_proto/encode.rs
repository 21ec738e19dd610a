use super::{field, shape};
use crate::tensor::{AnyValues, DType, Dense, Shape, Values};
use crate::wire::{Sink, measure, proto, varint_len};

/// Writes `tensor` as a `TensorProto`.
pub fn encode<S: Sink, V: Values>(sink: &mut S, tensor: Dense<V>) -> Result<(), S::Error> {
    write(sink, tensor.values().erase(), tensor.shape())
}

/// How many bytes [`encode`] writes.
pub fn encoded_len<V: Values>(tensor: Dense<V>) -> usize {
    measure(|sink| encode(sink, tensor))
}

fn write<S: Sink>(sink: &mut S, values: AnyValues<'_>, shape: Shape) -> Result<(), S::Error> {
    write_header(sink, values.dtype(), shape)?;
    match values.as_strings() {
        _ if values.is_empty() => Ok(()),
        Err(_) => proto::write_bytes(sink, field::CONTENT, values.bytes()),
        Ok(strings) if values.dtype() == DType::String => {
            strings.items().try_for_each(|string| proto::write_bytes(sink, field::STRINGS, string))
        }
        Ok(variants) => {
            let mut lengths = variants.items().map(|variant| variant.len() as u64);
            let lengths_len: usize = lengths.clone().map(varint_len).sum();
            proto::begin(sink, field::CONTENT, lengths_len + variants.bytes().len())?;
            lengths.try_for_each(|len| sink.write_varint(len))?;
            sink.write(variants.bytes())
        }
    }
}

/// Writes an `int64` tensor of `shape` that is not in memory as one.
pub(super) fn write_int64s<S: Sink>(
    sink: &mut S,
    shape: Shape,
    mut numbers: impl Iterator<Item = i64>,
) -> Result<(), S::Error> {
    write_header(sink, DType::I64, shape)?;
    let len = shape.dims().iter().copied().fold(size_of::<i64>(), usize::saturating_mul);
    if len > 0 {
        proto::begin(sink, field::CONTENT, len)?;
    }
    numbers.try_for_each(|number| sink.write(&number.to_le_bytes()))
}

fn write_header<S: Sink>(sink: &mut S, dtype: DType, shape: Shape) -> Result<(), S::Error> {
    proto::write_varint(sink, field::DTYPE, dtype.number().into())?;
    shape::write(sink, field::SHAPE, shape.into())
}
