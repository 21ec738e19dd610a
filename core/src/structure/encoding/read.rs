use core::{fmt, iter};

use super::{DENSE, END, MAGIC, RAGGED, RAGGED_32, SPARSE, SPARSE_32, VERSION, padding};
use crate::structure::{Cause, Element, Spec, StructureError};
use crate::tensor::{
    AnyTensor, AnyValues, DType, Dense, Index, MAX_RAGGED_RANK, MAX_RANK, Ragged, RowPartition,
    Scalar, Shape, Sparse, Strings, Values,
};
use crate::wire::{Cursor, Fault, Sink};

/// An element that is read in place, from the bytes of [`Element::encode`].
///
/// The bytes describe each tensor but not the nesting, and carry no checksum. Keep them in
/// a TFRecord where they may be damaged.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Encoded<'a> {
    spec: Spec<'a>,
    bytes: &'a [u8],
}

impl<'a> Encoded<'a> {
    /// Fails unless `bytes` are exactly one element, and it fits `spec`.
    ///
    /// They must be aligned for the widest number in them; [`Aligned`](super::Aligned) always is.
    pub fn new(spec: Spec<'a>, bytes: &'a [u8]) -> Result<Self, StructureError> {
        let (mut reader, mut damage) = (Reader::new(bytes)?, None);
        let next = || reader.component().unwrap_or_else(|cause| damage.replace(cause).and(None));
        let fit = spec.check_components(iter::from_fn(next));
        match damage {
            Some(cause) => Err(cause.into()),
            None if !reader.0.is_empty() => {
                Err(Cause::Unsupported { what: "bytes after the end of an element" }.into())
            }
            None => fit.map(|()| Self { spec, bytes }),
        }
    }

    /// The components, for as long as the bytes are borrowed.
    pub fn into_components(self) -> impl Iterator<Item = AnyTensor<'a>> {
        let mut reader = Reader::new(self.bytes).ok();
        iter::from_fn(move || reader.as_mut()?.component().ok()?).fuse()
    }
}

impl Element for Encoded<'_> {
    fn spec(&self) -> Spec<'_> {
        self.spec
    }

    fn components(&self) -> impl Iterator<Item = AnyTensor<'_>> {
        self.into_components()
    }

    fn write_to<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        sink.write(self.bytes)
    }
}

impl fmt::Debug for Encoded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.spec)?;
        f.debug_list().entries(self.components()).finish()
    }
}

struct Reader<'a>(Cursor<'a>);

impl<'a> Reader<'a> {
    fn new(bytes: &'a [u8]) -> Result<Self, Cause> {
        let mut input = Cursor::new(bytes);
        if input.array()? != MAGIC {
            return Err(Cause::Unsupported { what: "bytes that are not an encoded element" });
        }
        match input.array()? {
            [VERSION] => Ok(Self(input)),
            [found] => Err(Cause::Version { found: found.into() }),
        }
    }

    fn component(&mut self) -> Result<Option<AnyTensor<'a>>, Cause> {
        let unknown = self.0.malformed(Fault::OutOfRange);
        let [form] = self.0.array()?;
        if form == END {
            return Ok(None);
        }
        let [dtype] = self.0.array()?;
        let dtype = DType::from_number(dtype.into()).ok_or(unknown)?;
        Ok(Some(match form {
            DENSE => AnyTensor::Dense(self.dense(dtype)?),
            SPARSE => AnyTensor::Sparse(self.sparse(dtype)?),
            SPARSE_32 => AnyTensor::Sparse32(self.sparse(dtype)?),
            RAGGED => AnyTensor::Ragged(self.ragged(dtype)?),
            RAGGED_32 => AnyTensor::Ragged32(self.ragged(dtype)?),
            _ => return Err(unknown.into()),
        }))
    }

    fn dense(&mut self, dtype: DType) -> Result<Dense<AnyValues<'a>>, Cause> {
        let shape = self.shape()?;
        Ok(Dense::new(self.values(dtype, shape.count()?)?, shape)?)
    }

    fn sparse<I: Index>(&mut self, dtype: DType) -> Result<Sparse<'a, AnyValues<'a>, I>, Cause> {
        let (shape, entries) = (self.shape()?, self.0.count()?);
        let indices = self.numbers(entries.saturating_mul(shape.rank()))?;
        Ok(Sparse::new(indices, self.values(dtype, entries)?, shape)?)
    }

    fn ragged<I: Index>(&mut self, dtype: DType) -> Result<Ragged<'a, AnyValues<'a>, I>, Cause> {
        let mut partitions = [RowPartition::uniform(0, 0)?; MAX_RAGGED_RANK];
        let partitions = &mut partitions[..self.0.count_up_to(MAX_RAGGED_RANK)?];
        for partition in &mut *partitions {
            let rows = self.0.count()?;
            *partition = match self.0.count()?.checked_sub(1) {
                Some(row_len) => RowPartition::uniform(rows, row_len)?,
                None => RowPartition::from_splits(self.numbers(rows.saturating_add(1))?)?,
            };
        }
        Ok(Ragged::new(self.dense(dtype)?, partitions)?)
    }

    fn shape(&mut self) -> Result<Shape, Cause> {
        let mut shape = Shape::new(&[0; MAX_RANK][..self.0.count_up_to(MAX_RANK)?])?;
        for size in shape.dims_mut() {
            *size = self.0.count()?;
        }
        Ok(shape)
    }

    fn values(&mut self, dtype: DType, count: usize) -> Result<AnyValues<'a>, Cause> {
        if let Some(size) = dtype.size() {
            self.align(size)?;
            return Ok(AnyValues::from_bytes(dtype, self.0.bytes(count.saturating_mul(size))?)?);
        }
        let strings = if count == 1 {
            let len = self.0.count()?;
            Strings::one(self.0.bytes(len)?)
        } else {
            let offsets: &[u32] = self.numbers(count.saturating_add(1))?;
            Strings::new(self.0.bytes(offsets[count] as usize)?, offsets)?
        };
        Ok(if dtype == DType::Variant { AnyValues::variants(strings) } else { strings.erase() })
    }

    fn numbers<T: Scalar>(&mut self, count: usize) -> Result<&'a [T], Cause> {
        Ok(self.values(T::DTYPE, count)?.as_slice()?)
    }

    fn align(&mut self, size: usize) -> Result<(), Cause> {
        let not_zeros = self.0.malformed(Fault::OutOfRange);
        let padding = self.0.bytes(padding(self.0.offset(), size))?;
        if padding.iter().all(|&byte| byte == 0) { Ok(()) } else { Err(not_zeros.into()) }
    }
}
