//! Turning TensorFlow's variants into sparse, ragged and stacked tensors.

use core::fmt;

use super::variant;
use super::variants::{self, OTHER_KIND, Variant};
use crate::buffer::Buffer;
use crate::format::tensor_proto;
use crate::structure::{ArraySpec, Cause, Layout, StructureError, TensorSpec, Width, smallest};
use crate::tensor::{
    AnyList, AnyTensor, AnyValues, Append, DType, Dense, MAX_RAGGED_RANK, MAX_RANK, Shape, Store,
    TensorError, Values,
};
use crate::wire::Cursor;

type Part<'a> = Dense<AnyValues<'a>>;
type Shapes = heapless::Vec<Shape, MAX_RAGGED_RANK>;

/// Room for one component while it is read: TensorFlow's bytes are not aligned.
#[derive(Clone)]
pub struct Scratch<W, O> {
    pub(super) values: AnyList<W, O>,
    /// Indices or splits.
    numbers: AnyList<W, O>,
}

impl<W: Buffer<Item = u64>, O: Buffer<Item = u32>> Scratch<W, O> {
    /// Scratch space in two lists of any dtype, each large enough for any one component.
    pub fn new([values, numbers]: [AnyList<W, O>; 2]) -> Self {
        Self { values, numbers }
    }

    pub(super) fn sparse(
        &mut self,
        spec: &TensorSpec,
        proto: Cursor<'_>,
    ) -> Result<AnyTensor<'_>, StructureError> {
        let [indices, values, shape] =
            variants::read(proto, variant::TENSOR)?.map(|mut part| part.tensors.next());
        let shapes = self.gather(DType::I64, [indices, shape].into_iter().flatten())?;
        let values = decode(values.ok_or(OTHER_KIND)?, &mut self.values)?;
        let mut parts = parts(values, self.numbers.values(), &shapes)?;
        parts.swap(0, shapes.len().min(1));
        spec.assemble(&parts)
    }

    /// The ragged tensor whose flat values are what `flat` makes of the stored ones.
    pub(super) fn ragged<'s>(
        &'s mut self,
        spec: &TensorSpec,
        proto: Cursor<'_>,
        flat: impl FnOnce(Part<'s>) -> Result<Part<'s>, TensorError>,
    ) -> Result<AnyTensor<'s>, StructureError> {
        let [Variant { tensors, .. }] = variants::read(proto, variant::RAGGED)?;
        let (found, values) = tensors.clone().enumerate().last().ok_or(OTHER_KIND)?;
        let (expected, splits) = match spec.layout() {
            Layout::Ragged { ragged_rank, splits } => (ragged_rank, splits),
            _ => (0, Width::I64),
        };
        if expected != found {
            return Err(TensorError::RaggedRank { expected, found }.into());
        }
        let shapes = self.gather(splits.dtype(), tensors.take(found))?;
        let values = flat(decode(values, &mut self.values)?)?;
        spec.assemble(&parts(values, self.numbers.values(), &shapes)?)
    }

    /// The component of a structured tensor, from a tensor of its shape.
    pub(super) fn outline(
        &mut self,
        spec: &TensorSpec,
        proto: Cursor<'_>,
    ) -> Result<AnyTensor<'_>, StructureError> {
        self.ragged(spec, proto, |trues| {
            let mut dims = [0; MAX_RANK + 1];
            dims[..trues.shape().rank()].copy_from_slice(trues.shape().dims());
            Dense::new(AnyValues::empty(DType::Bool), Shape::new(&dims[..=trues.shape().rank()])?)
        })
    }

    /// The tensors of a `TensorList`, stacked.
    pub(super) fn stack(&mut self, spec: ArraySpec, proto: Cursor<'_>) -> Result<Part<'_>, Cause> {
        let [mut list] = variants::read(proto, variant::LIST)?;
        if list.metadata.varint()? != 0 {
            return Err(Cause::Unsupported { what: "a tensor array with unwritten slots" });
        }
        let (mut row_shape, mut rows) = (spec.element_shape, 0);
        self.values.reset(spec.dtype)?;
        for row in list.tensors {
            let row = decode(row, &mut self.numbers)?;
            (row_shape, rows) = (row_shape.merge(row.shape())?, rows + 1);
            self.values.push_all(row.values())?;
        }
        Ok(Dense::new(self.values.values(), smallest(row_shape).batch(rows)?)?)
    }

    /// Joins the values of `protos` in `numbers`, and returns their shapes.
    fn gather<'p>(
        &mut self,
        dtype: DType,
        protos: impl Iterator<Item = Cursor<'p>>,
    ) -> Result<Shapes, Cause> {
        let mut shapes = Shapes::new();
        self.numbers.reset(dtype)?;
        for proto in protos {
            let tensor = decode(proto, &mut self.values)?;
            self.numbers.push_all(tensor.values())?;
            shapes.push(tensor.shape()).map_err(|_| Cause::TOO_MANY_DIMS)?;
        }
        Ok(shapes)
    }
}

impl<W, O> fmt::Debug for Scratch<W, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Scratch")
    }
}

/// `values`, and then the tensors of `shapes` that lie back to back in `numbers`.
fn parts<'a>(
    values: Part<'a>,
    numbers: AnyValues<'a>,
    shapes: &Shapes,
) -> Result<heapless::Vec<Part<'a>, MAX_RANK>, Cause> {
    let (mut parts, mut start) = (heapless::Vec::from_array([values]), 0);
    for &shape in shapes {
        let end = start + shape.count()?;
        let part = Dense::new(numbers.slice(start..end).ok_or(OTHER_KIND)?, shape)?;
        parts.push(part).map_err(|_| Cause::TOO_MANY_DIMS)?;
        start = end;
    }
    Ok(parts)
}

/// TensorFlow lists every value here, so there is no budget for filling in.
pub(super) fn decode<'o, W: Buffer<Item = u64>, O: Buffer<Item = u32>>(
    proto: Cursor<'_>,
    out: &'o mut AnyList<W, O>,
) -> Result<Dense<AnyValues<'o>>, Cause> {
    Ok(tensor_proto::decode(proto.rest(), 0, out)?)
}
