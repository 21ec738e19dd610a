use alloc::format;
use core::hash::Hash;

use super::{ElementSaver, Slots};
use crate::sequence::Persist;
use crate::structure::{Element, ElementBuf, ElementView, Layout, TensorSpec, Width, spec};
use crate::tensor::{AnyTensorBuf, DType, PartialShape};
use crate::wire::{Checksum, Cursor, Fault, Portable, RestoreError, Sink, Snapshot};

/// A checksum of its specs, then the state of a [`StateSaver`](crate::sequence::StateSaver).
impl<K: Persist<Slots<K>> + Hash> Snapshot for ElementSaver<K> {
    const KIND: [u8; 4] = *b"elsv";
    const VERSION: u8 = 1;

    fn write_state<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        sink.write_varint(self.specs_checksum())?;
        self.saver.write_state(sink)
    }

    fn read_state(&mut self, version: u8, mut state: Cursor<'_>) -> Result<(), RestoreError> {
        state.expect_setting("a checksum of its specs", self.specs_checksum())?;
        self.saver.read_state(version, state)
    }
}

impl<K> ElementSaver<K> {
    fn specs_checksum(&self) -> u64 {
        let specs = &self.specs;
        let text = format!("{} {} {}", specs.steps.one, specs.context.one, specs.state.one);
        Portable.append(0, text.as_bytes()).into()
    }
}

/// Its dtype and layout, which decoding must be told, then its encoding as an element.
impl<B> Persist<B> for AnyTensorBuf {
    fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
        let tensor = [self.view()];
        let element = ElementView::trusting(spec!(none()), &tensor);
        let (layout, ragged_rank) = match TensorSpec::of(&tensor[0]).layout() {
            Layout::Dense => (0, 0),
            Layout::Sparse => (1, 0),
            Layout::Ragged { ragged_rank, splits: Width::I32 } => (2, ragged_rank),
            Layout::Ragged { ragged_rank, splits: Width::I64 } => (3, ragged_rank),
        };
        let dtype = tensor[0].dtype().number() as usize;
        for number in [dtype, layout, ragged_rank, element.encoded_len()] {
            sink.write_varint(number as u64)?;
        }
        element.write_to(sink)
    }

    fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
        let unsound = bytes.malformed(Fault::OutOfRange);
        let dtype = DType::from_number(bytes.varint()?).ok_or(unsound)?;
        let (layout, ragged_rank, len) = (bytes.count_up_to(3)?, bytes.count()?, bytes.count()?);
        let (shape, encoded) = (PartialShape::UNKNOWN, bytes.bytes(len)?);
        let spec = match layout {
            0 => Ok(TensorSpec::dense(dtype, shape)),
            1 => Ok(TensorSpec::sparse(dtype, shape)),
            2 => TensorSpec::ragged(dtype, shape, ragged_rank, Width::I32),
            _ => TensorSpec::ragged(dtype, shape, ragged_rank, Width::I64),
        };
        let element = spec.and_then(|spec| ElementBuf::decode(spec, encoded)).ok();
        Ok(element.and_then(|element| element.into_parts().1.pop()).ok_or(unsound)?)
    }
}
