//! Specs as TensorFlow 1 gave them: a dtype, a shape and a class for each leaf.

use core::iter;

use super::{ArraySpec, Cause, Kind, Layout, Spec, StructureError, TensorSpec, Writer};
use crate::buffer::Buffer;
use crate::tensor::{DType, PartialShape, TensorError};

/// One leaf of `output_types`, `output_shapes` and `output_classes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Legacy<'a> {
    /// The type of the values; `variant` for a kind that has none.
    pub dtype: DType,
    /// The shape. That of a tensor array starts with `dynamic_size` and `infer_shape`, as 0,
    /// 1 or unknown.
    pub shape: PartialShape,
    /// The kind of leaf.
    pub class: LegacyClass<'a>,
}

/// The class of a [`Legacy`] leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum LegacyClass<'a> {
    /// A dense tensor.
    Dense,
    /// A sparse tensor.
    Sparse,
    /// A tensor array.
    TensorArray,
    /// Any other kind stands for itself, and overrides dtype and shape.
    Spec(Spec<'a>),
}

impl<'a> Spec<'a> {
    /// The legacy form of each leaf of this spec's lists, tuples and dicts.
    pub fn to_legacy(self) -> impl Iterator<Item = Result<Legacy<'a>, StructureError>> {
        let mut walk = self.walk();
        iter::from_fn(move || {
            let (_, node) = walk.find(|(_, node)| !node.kind().is_nest())?;
            walk.skip_children();
            Some(Legacy::of(Spec(node.split_tree().0)).map_err(|error| self.error_at(node, error)))
        })
    }

    /// The spec with the lists, tuples and dicts of `nesting`, whose leaves, whatever they
    /// are, give way to `leaves`.
    pub fn from_legacy<B: Buffer<Item = u8> + ?Sized>(
        nesting: Spec<'_>,
        leaves: &[Legacy<'_>],
        out: &'a mut B,
    ) -> Result<Self, StructureError> {
        let (expected, found) = (nesting.to_legacy().count(), leaves.len());
        if expected != found {
            return Err(Cause::Components { expected, found }.into());
        }
        let mut out = Writer::new(out);
        fill(nesting, &mut leaves.iter(), &mut out)?;
        Ok(out.finish())
    }
}

fn fill<'l, B: Buffer<Item = u8> + ?Sized>(
    nesting: Spec<'_>,
    leaves: &mut impl Iterator<Item = &'l Legacy<'l>>,
    out: &mut Writer<'_, B>,
) -> Result<(), StructureError> {
    if !nesting.kind().is_nest() {
        return Ok(leaves.next().map_or(Ok(()), |leaf| leaf.write(out))?);
    }
    let mut node = out.open(nesting.kind(), nesting.name())?;
    for (key, child) in nesting.children() {
        out.child(&mut node, key)?;
        fill(child, leaves, out).map_err(|error| nesting.error_at(child.root(), error))?;
    }
    Ok(out.close(node)?)
}

impl<'a> Legacy<'a> {
    fn of(leaf: Spec<'a>) -> Result<Self, TensorError> {
        let (dtype, shape, class) = match leaf.kind() {
            Kind::Tensor(TensorSpec { layout, dtype, shape }) => match layout {
                Layout::Dense => (dtype, shape, LegacyClass::Dense),
                Layout::Sparse => (dtype, shape, LegacyClass::Sparse),
                Layout::Ragged { .. } => (dtype, shape, LegacyClass::Spec(leaf)),
            },
            Kind::TensorArray(array) => {
                let shape = array.element_shape.batch(array.infer_shape.map(usize::from))?;
                let shape = shape.batch(array.dynamic_size.map(usize::from))?;
                (array.dtype, shape, LegacyClass::TensorArray)
            }
            _ => (DType::Variant, PartialShape::SCALAR, LegacyClass::Spec(leaf)),
        };
        Ok(Self { dtype, shape, class })
    }

    fn write<B: Buffer<Item = u8> + ?Sized>(&self, out: &mut Writer<'_, B>) -> Result<(), Cause> {
        let Self { dtype, shape, class } = *self;
        let flag = |axis| shape.dim(axis).map(|size| size != 0);
        let kind = match class {
            LegacyClass::Dense => TensorSpec::dense(dtype, shape).into(),
            LegacyClass::Sparse => TensorSpec::sparse(dtype, shape).into(),
            LegacyClass::TensorArray => Kind::TensorArray(ArraySpec {
                dtype,
                element_shape: shape.unbatch()?.unbatch()?,
                dynamic_size: flag(0),
                infer_shape: flag(1),
            }),
            LegacyClass::Spec(spec) => return out.copy(spec),
        };
        out.leaf(kind, "")
    }
}
