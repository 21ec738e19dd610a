//! `TensorShapeProto`, which other formats embed too.

use super::DecodeError;
use crate::tensor::{MAX_RANK, PartialShape, TensorError};
use crate::wire::proto::{self, Value};
use crate::wire::{Cursor, Fault, Sink, measure};

const DIM: u32 = 2;
const UNKNOWN_RANK: u32 = 3;
const DIM_SIZE: u32 = 1;

/// How a size that is not known is spelled.
const UNKNOWN_SIZE: u64 = -1i64 as u64;

/// Writes `shape` as field `number` of a message.
pub(crate) fn write<S: Sink>(
    sink: &mut S,
    number: u32,
    shape: PartialShape,
) -> Result<(), S::Error> {
    proto::begin(sink, number, measure(|sink| write_fields(sink, shape)))?;
    write_fields(sink, shape)
}

/// Writes `shape` as a message of its own.
pub(crate) fn write_fields<S: Sink>(sink: &mut S, shape: PartialShape) -> Result<(), S::Error> {
    if shape.rank().is_none() {
        return proto::write_varint(sink, UNKNOWN_RANK, 1);
    }
    for size in shape.dims().map(|dim| dim.map_or(UNKNOWN_SIZE, |size| size as u64)) {
        // Protobuf leaves out a field that is 0.
        let len =
            if size == 0 { 0 } else { measure(|sink| proto::write_varint(sink, DIM_SIZE, size)) };
        proto::begin(sink, DIM, len)?;
        if size != 0 {
            proto::write_varint(sink, DIM_SIZE, size)?;
        }
    }
    Ok(())
}

/// Reads a shape message on top of `shape`, which is `SCALAR` at first: protobuf joins
/// the parts of a message that comes more than once.
pub(crate) fn read(message: Cursor<'_>, shape: PartialShape) -> Result<PartialShape, DecodeError> {
    let mut dims: [_; MAX_RANK] = core::array::from_fn(|axis| shape.dim(axis));
    let (mut rank, mut has_rank) = (shape.dims().len(), shape.rank().is_some());
    for field in proto::fields(message) {
        match field? {
            (DIM, Value::Bytes(dim)) => {
                let size = read_size(dim)?;
                if let Some(slot) = dims.get_mut(rank) {
                    *slot = size;
                }
                rank += 1;
            }
            (UNKNOWN_RANK, Value::Varint(flag)) => has_rank = flag == 0,
            _ => {}
        }
    }
    match (has_rank, rank) {
        (true, _) => {
            Ok(PartialShape::new(dims.get(..rank).ok_or(TensorError::TooManyDims { rank })?)?)
        }
        (false, 0) => Ok(PartialShape::UNKNOWN),
        (false, _) => Err(message.malformed(Fault::OutOfRange).into()),
    }
}

fn read_size(dim: Cursor<'_>) -> Result<Option<usize>, DecodeError> {
    let mut size = 0;
    for field in proto::fields(dim) {
        if let (DIM_SIZE, Value::Varint(value)) = field? {
            size = value;
        }
    }
    match isize::try_from(size) {
        Ok(size) => Ok(Some(size as usize)),
        Err(_) if size == UNKNOWN_SIZE => Ok(None),
        Err(_) => Err(dim.malformed(Fault::OutOfRange).into()),
    }
}
