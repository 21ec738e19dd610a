//! The values in an index: `BundleHeaderProto`, `BundleEntryProto` and `TensorSliceProto`.

use super::BundleError;
use crate::format::tensor_proto::{DecodeError, shape};
use crate::tensor::{PartialShape, Shape, TensorError};
use crate::wire::proto::{self, Value};
use crate::wire::{Cursor, Fault, Sink, measure};

/// The version of the format that is read and written.
const VERSION: u64 = 1;

/// What an index says about the whole bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Header {
    /// How many data files there are.
    pub shards: u32,
}

impl Header {
    /// The header of a bundle with `shards` data files.
    pub const fn new(shards: u32) -> Self {
        Self { shards }
    }

    /// Reads the value of the empty key.
    pub fn read(message: Cursor<'_>) -> Result<Self, BundleError> {
        let mut shards = 0;
        for field in proto::fields(message) {
            match field? {
                (1, Value::Varint(count)) => shards = count as u32,
                (2, Value::Varint(1..)) => return Err(BundleError::Unsupported),
                (3, Value::Bytes(version)) => {
                    for field in proto::fields(version) {
                        if matches!(field?, (2, Value::Varint(oldest)) if oldest > VERSION) {
                            return Err(BundleError::Unsupported);
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(Self { shards })
    }

    pub(super) fn write<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        proto::write_varint(sink, 1, self.shards.into())?;
        proto::begin(sink, 3, measure(|sink| proto::write_varint(sink, 1, VERSION)))?;
        proto::write_varint(sink, 1, VERSION)
    }
}

/// What an index says about one tensor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Entry {
    /// The [number](crate::tensor::DType::number) of its dtype, which may be one that we lack.
    pub dtype: u32,
    /// Its shape.
    pub shape: Shape,
    /// The data file that holds it.
    pub shard: u32,
    /// Where it starts in that file.
    pub offset: u64,
    /// How many bytes it takes there.
    pub size: u64,
    /// Its checksum, masked.
    pub crc: u32,
}

impl Entry {
    /// Reads the value of a tensor's key.
    pub fn read(message: Cursor<'_>) -> Result<Self, BundleError> {
        let mut entry = Self::default();
        for field in proto::fields(message) {
            match field? {
                (1, Value::Varint(dtype)) => entry.dtype = dtype as u32,
                (2, Value::Bytes(shape)) => entry.shape = read_shape(shape)?,
                (3, Value::Varint(shard)) => entry.shard = shard as u32,
                (4, Value::Varint(offset)) => entry.offset = offset,
                (5, Value::Varint(size)) => entry.size = size,
                (6, Value::Fixed32(crc)) => entry.crc = crc,
                _ => {}
            }
        }
        Ok(entry)
    }

    /// The slices listed in this entry's `message`. A tensor that has any is stored in pieces,
    /// each with an entry of its own under [`Slice::write_key`].
    pub fn slices<'a>(
        &self,
        message: Cursor<'a>,
    ) -> impl Iterator<Item = Result<Slice, BundleError>> + use<'a> {
        let whole = self.shape;
        proto::fields(message).flatten().filter_map(move |field| match field {
            (7, Value::Bytes(slice)) => Some(Slice::read(slice, whole)),
            _ => None,
        })
    }

    pub(super) fn write<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        proto::write_varint(sink, 1, self.dtype.into())?;
        shape::write(sink, 2, self.shape.into())?;
        for (number, value) in [(3, self.shard.into()), (4, self.offset), (5, self.size)] {
            if value != 0 {
                proto::write_varint(sink, number, value)?;
            }
        }
        proto::write_fixed32(sink, 6, self.crc)
    }
}

fn read_shape(message: Cursor<'_>) -> Result<Shape, BundleError> {
    match shape::read(message, PartialShape::SCALAR).map(|shape| shape.to_known()) {
        Ok(Some(shape)) => Ok(shape),
        Err(DecodeError::Tensor(error)) => Err(error.into()),
        _ => Err(message.malformed(Fault::OutOfRange).into()),
    }
}

/// A box that lies inside a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Slice {
    start: Shape,
    shape: Shape,
    /// A bit for each dimension that is taken whole, which the key spells differently.
    whole_dims: u32,
}

impl Slice {
    fn read(message: Cursor<'_>, whole: Shape) -> Result<Self, BundleError> {
        let (mut slice, mut axis) = (Self { start: whole, shape: whole, whole_dims: 0 }, 0);
        for field in proto::fields(message) {
            let (1, Value::Bytes(extent)) = field? else { continue };
            let (mut start, mut len) = (0, u64::MAX);
            for field in proto::fields(extent) {
                match field? {
                    (1, Value::Varint(value)) => start = value,
                    (2, Value::Varint(value)) => len = value,
                    _ => {}
                }
            }
            let dim = whole.dim(axis)? as u64;
            if len == u64::MAX {
                (len, slice.whole_dims) = (dim, slice.whole_dims | 1 << axis);
            }
            if start.checked_add(len).is_none_or(|end| end > dim) {
                return Err(extent.malformed(Fault::OutOfRange).into());
            }
            slice.start.dims_mut()[axis] = start as usize;
            slice.shape.dims_mut()[axis] = len as usize;
            axis += 1;
        }
        TensorError::check_rank(whole.rank(), axis)?;
        Ok(slice)
    }

    /// The index of its first value in the whole tensor.
    pub fn start(&self) -> &[usize] {
        self.start.dims()
    }

    /// Its own shape.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Writes the key under which this piece of the tensor `name` is stored.
    pub fn write_key<S: Sink>(&self, sink: &mut S, name: &[u8]) -> Result<(), S::Error> {
        sink.write(&[0])?;
        for &byte in name {
            let escaped = [byte, !byte];
            sink.write(&escaped[..if matches!(byte, 0 | 0xff) { 2 } else { 1 }])?;
        }
        match self.shape.rank() {
            0 => sink.write(&[0, 1, 0])?,
            rank => sink.write(&[0, 1, 1, rank as u8])?,
        }
        for (axis, (&start, &len)) in self.start().iter().zip(self.shape.dims()).enumerate() {
            write_ordered(sink, start)?;
            match self.whole_dims >> axis & 1 {
                0 => write_ordered(sink, len)?,
                // A length of -1.
                _ => sink.write(&[0x7f])?,
            }
        }
        Ok(())
    }
}

/// Writes a number so that bytes sort as numbers do: a 1 bit for each byte, a 0, then the value.
fn write_ordered<S: Sink>(sink: &mut S, value: usize) -> Result<(), S::Error> {
    let len = (usize::BITS - value.leading_zeros()) as usize / 7 + 1;
    let marked = ((1u128 << len) - 1) << (7 * len) | value as u128;
    sink.write(&marked.to_be_bytes()[16 - len..])
}
