use core::iter;

use super::scratch::{Scratch, decode};
use super::variants::{self, OTHER_KIND};
use super::{field, variant};
use crate::buffer::Buffer;
use crate::format::structured_value::message::{self, Fields, Repeated};
use crate::structure::{Cause, Kind, Layout, Spec, StructureError};
use crate::tensor::{AnyList, AnyTensor, AnyValues, DType, Dense, Store, TensorError};
use crate::wire::proto::Value;
use crate::wire::{Cursor, Malformed};

/// A `CompressedElement` whose block of data is still compressed.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a>(Fields<'a>);

impl<'a> Message<'a> {
    /// Fails unless `bytes` are a message of a known version.
    pub fn new(bytes: &'a [u8]) -> Result<Self, StructureError> {
        let fields = Fields::new(Cursor::new(bytes))?;
        match fields.varint(field::VERSION) {
            0 => Ok(Self(fields)),
            found => Err(Cause::Version { found }.into()),
        }
    }

    /// The block of data, as raw Snappy.
    pub fn compressed(&self) -> &'a [u8] {
        self.0.bytes(field::DATA).rest()
    }

    /// Gives `visit` each flat component of an element of `spec`, having checked that it fits.
    /// `data` is the block, uncompressed.
    pub fn read<W: Buffer<Item = u64>, O: Buffer<Item = u32>>(
        &self,
        spec: Spec<'_>,
        data: &[u8],
        scratch: &mut Scratch<W, O>,
        mut visit: impl FnMut(AnyTensor<'_>),
    ) -> Result<(), StructureError> {
        let mut list =
            TensorList { entries: self.0.repeated(field::METADATA), data: Some(Cursor::new(data)) };
        Reader { scratch, visit: &mut visit }.read_all(spec, &mut list)?;
        match list.data {
            Some(rest) if !rest.is_empty() => {
                Err(Cause::Unsupported { what: "data after the last tensor" }.into())
            }
            _ => Ok(()),
        }
    }
}

/// TensorFlow's `to_tensor_list`, as it is stored.
#[derive(Clone)]
struct TensorList<'a> {
    /// Metadata if there is a block of data, and inside a variant whole `TensorProto`s.
    entries: Repeated<'a>,
    data: Option<Cursor<'a>>,
}

enum Stored<'a> {
    Bare { metadata: Fields<'a>, bytes: Cursor<'a> },
    Proto(Cursor<'a>),
}

impl<'a> TensorList<'a> {
    fn next(&mut self) -> Result<Stored<'a>, Cause> {
        let entry = self.entries.next().ok_or(TensorError::NoInputs)?;
        let Some(data) = &mut self.data else { return Ok(Stored::Proto(entry)) };
        let metadata = Fields::new(entry)?;
        let len =
            sizes(metadata).try_fold(0, |sum, size| size.map(|size| size.saturating_add(sum)));
        let bytes = data.split(len?)?;
        Ok(match message::dtype(metadata.varint(field::DTYPE))? {
            DType::Variant => Stored::Proto(bytes),
            _ => Stored::Bare { metadata, bytes },
        })
    }

    fn next_proto(&mut self) -> Result<Cursor<'a>, Cause> {
        if let Stored::Proto(proto) = self.next()? { Ok(proto) } else { Err(OTHER_KIND) }
    }
}

/// The sizes in a tensor's metadata, packed or not.
fn sizes(metadata: Fields<'_>) -> impl Iterator<Item = Result<u64, Malformed>> {
    metadata.all().filter(|&(number, _)| number == field::SIZES).flat_map(|(_, value)| {
        let (single, mut packed) = match value {
            Value::Bytes(packed) => (None, packed),
            Value::Varint(size) => (Some(Ok(size)), Cursor::new(&[])),
            _ => (None, Cursor::new(&[])),
        };
        single
            .into_iter()
            .chain(iter::from_fn(move || (!packed.is_empty()).then(|| packed.varint())))
    })
}

/// How many entries of a tensor list `spec` takes.
fn listed_len(spec: Spec<'_>) -> usize {
    let children = || spec.children().map(|(_, child)| listed_len(child)).sum::<usize>();
    match spec.kind() {
        Kind::Structured { .. } => children() + 1,
        kind => kind.component().map_or_else(children, |_| 1),
    }
}

struct Reader<'r, W, O> {
    scratch: &'r mut Scratch<W, O>,
    visit: &'r mut dyn FnMut(AnyTensor<'_>),
}

impl<W: Buffer<Item = u64>, O: Buffer<Item = u32>> Reader<'_, W, O> {
    fn read_all(
        &mut self,
        spec: Spec<'_>,
        list: &mut TensorList<'_>,
    ) -> Result<(), StructureError> {
        match (listed_len(spec), list.entries.clone().count()) {
            (expected, found) if expected == found => self.read(spec, list),
            (expected, found) => Err(Cause::Components { expected, found }.into()),
        }
    }

    fn read(&mut self, spec: Spec<'_>, list: &mut TensorList<'_>) -> Result<(), StructureError> {
        let kind = spec.kind();
        let tensor = match (kind, kind.component()) {
            (_, None) => return self.read_children(spec, list),
            (Kind::Optional, _) => return self.read_optional(spec, list.next_proto()?),
            (Kind::Structured { .. }, Some(outline)) => {
                // TensorFlow lists the shape after the fields, and we before.
                let mut fields = list.clone();
                (1..listed_len(spec)).try_for_each(|_| list.next().map(drop))?;
                (self.visit)(self.scratch.outline(&outline, list.next_proto()?)?);
                return self.read_children(spec, &mut fields);
            }
            (Kind::TensorArray(array), Some(stack)) => {
                stack.assemble(&[self.scratch.stack(array, list.next_proto()?)?])?
            }
            (_, Some(tensor)) => match tensor.layout() {
                Layout::Dense => {
                    let dense = dense(list.next()?, &mut self.scratch.values)?.into();
                    tensor.check(&dense).map(|()| dense)?
                }
                Layout::Sparse => self.scratch.sparse(&tensor, list.next_proto()?)?,
                Layout::Ragged { .. } => self.scratch.ragged(&tensor, list.next_proto()?, Ok)?,
            },
        };
        (self.visit)(tensor);
        Ok(())
    }

    fn read_children(
        &mut self,
        spec: Spec<'_>,
        list: &mut TensorList<'_>,
    ) -> Result<(), StructureError> {
        spec.children().enumerate().try_for_each(|(position, (key, child))| {
            self.read(child, list).map_err(|error| error.under(&spec.kind(), position, key))
        })
    }

    fn read_optional(&mut self, spec: Spec<'_>, proto: Cursor<'_>) -> Result<(), StructureError> {
        let [mut optional] = variants::read(proto, variant::OPTIONAL)?;
        let is_present = optional.metadata.array()? != [0];
        (self.visit)(Dense::scalar(&is_present).into());
        let mut list = TensorList { entries: optional.tensors, data: None };
        spec.children()
            .filter(|_| is_present)
            .try_for_each(|(_, child)| self.read_all(child, &mut list))
    }
}

fn dense<'o, W: Buffer<Item = u64>, O: Buffer<Item = u32>>(
    stored: Stored<'_>,
    out: &'o mut AnyList<W, O>,
) -> Result<Dense<AnyValues<'o>>, Cause> {
    let (metadata, mut bytes) = match stored {
        Stored::Proto(proto) => return decode(proto, out),
        Stored::Bare { metadata, bytes } => (metadata, bytes),
    };
    let dtype = message::dtype(metadata.varint(field::DTYPE))?;
    let shape = metadata.shape(field::SHAPE)?.to_known().ok_or(TensorError::UnknownRank)?;
    out.reset(dtype)?;
    if let Some(size) = dtype.size() {
        TensorError::check_count(shape.count()?.saturating_mul(size), bytes.rest().len())?;
        out.push_unaligned(bytes.rest())?;
    } else {
        for size in sizes(metadata) {
            out.push_copies(bytes.split(size?)?.rest(), 1)?;
        }
    }
    Ok(Dense::new(out.values(), shape)?)
}
