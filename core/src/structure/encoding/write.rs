use super::{DENSE, END, MAGIC, RAGGED, RAGGED_32, SPARSE, SPARSE_32, VERSION, padding};
use crate::tensor::{AnyTensor, AnyValues, Dense, Index, Ragged, Shape, Sparse, Values};
use crate::wire::Sink;

pub(in crate::structure) fn write<'a, S: Sink>(
    mut components: impl Iterator<Item = AnyTensor<'a>>,
    sink: &mut S,
) -> Result<(), S::Error> {
    let mut out = Writer { sink, offset: 0 };
    out.write(&MAGIC)?;
    out.write(&[VERSION])?;
    components.try_for_each(|component| out.component(&component))?;
    out.write(&[END])
}

/// A sink that knows how far it has come, and so can align.
struct Writer<'s, S> {
    sink: &'s mut S,
    offset: usize,
}

impl<S: Sink> Sink for Writer<'_, S> {
    type Error = S::Error;

    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<(), S::Error> {
        self.offset = self.offset.wrapping_add(bytes.len());
        self.sink.write(bytes)
    }
}

impl<S: Sink> Writer<'_, S> {
    fn component(&mut self, component: &AnyTensor<'_>) -> Result<(), S::Error> {
        let dtype = component.dtype().number() as u8;
        let mut begin = |form| self.write(&[form, dtype]);
        match component {
            AnyTensor::Dense(dense) => begin(DENSE).and_then(|()| self.dense(dense)),
            AnyTensor::Sparse(sparse) => begin(SPARSE).and_then(|()| self.sparse(sparse)),
            AnyTensor::Sparse32(sparse) => begin(SPARSE_32).and_then(|()| self.sparse(sparse)),
            AnyTensor::Ragged(ragged) => begin(RAGGED).and_then(|()| self.ragged(ragged)),
            AnyTensor::Ragged32(ragged) => begin(RAGGED_32).and_then(|()| self.ragged(ragged)),
        }
    }

    fn dense(&mut self, dense: &Dense<AnyValues<'_>>) -> Result<(), S::Error> {
        self.shape(&dense.shape())?;
        self.values(dense.values())
    }

    fn sparse<I: Index>(&mut self, sparse: &Sparse<'_, AnyValues<'_>, I>) -> Result<(), S::Error> {
        self.shape(&sparse.shape())?;
        self.count(sparse.len())?;
        self.values(sparse.indices().erase())?;
        self.values(sparse.values())
    }

    fn ragged<I: Index>(&mut self, ragged: &Ragged<'_, AnyValues<'_>, I>) -> Result<(), S::Error> {
        self.count(ragged.ragged_rank())?;
        for partition in ragged.partitions() {
            self.count(partition.len())?;
            self.count(partition.uniform_len().map_or(0, |len| len + 1))?;
            if let Some(splits) = partition.stored_splits() {
                self.values(splits.erase())?;
            } else if partition.uniform_len().is_none() {
                self.align(size_of::<I>())?;
                partition.splits().try_for_each(|split| self.write(bytemuck::bytes_of(&split)))?;
            }
        }
        self.dense(&ragged.flat_values())
    }

    fn shape(&mut self, shape: &Shape) -> Result<(), S::Error> {
        self.count(shape.rank())?;
        shape.dims().iter().try_for_each(|&size| self.count(size))
    }

    fn values(&mut self, values: AnyValues<'_>) -> Result<(), S::Error> {
        match values.as_strings() {
            Err(_) => self.align(values.dtype().size().unwrap_or(1))?,
            Ok(strings) if strings.len() == 1 => self.count(strings.bytes().len())?,
            Ok(strings) => {
                // Several strings have `u32` offsets already, so these cannot overflow.
                let mut end = 0u32;
                self.align(size_of::<u32>())?;
                self.write(&end.to_le_bytes())?;
                for string in strings.items() {
                    end += string.len() as u32;
                    self.write(&end.to_le_bytes())?;
                }
            }
        }
        self.write(values.bytes())
    }

    fn count(&mut self, count: usize) -> Result<(), S::Error> {
        self.write_varint(count as u64)
    }

    fn align(&mut self, size: usize) -> Result<(), S::Error> {
        self.write(&[0; 8][..padding(self.offset, size)])
    }
}
