//! Specs derived from another with the same nesting: batched, unbatched, loosened.

use super::packed::{Node, key_len, node_len, put, rewrite_node, text, write_key};
use super::{Cause, Kind, Spec, StructureError, TensorSpec, Width};
use crate::buffer::Buffer;
use crate::tensor::{MAX_RANK, PartialShape, TensorError};

/// A node's new kind, and whether it keeps its name.
type Edit = Result<(Kind, bool), StructureError>;

impl<'a> Spec<'a> {
    /// The spec of `rows` such values, stacked; `None` if their number varies.
    ///
    /// Tensors lose their names. Optionals, tensor arrays and iterators are refused.
    pub fn batch<'o, B: Buffer<Item = u8> + ?Sized>(
        self,
        rows: Option<usize>,
        out: &'o mut B,
    ) -> Result<Spec<'o>, StructureError> {
        self.reshape(out, |tensor| tensor.batch(rows), |shape| shape.batch(rows))
    }

    /// The spec of one row of such a value. A scalar has no rows.
    pub fn unbatch<'o, B: Buffer<Item = u8> + ?Sized>(
        self,
        out: &'o mut B,
    ) -> Result<Spec<'o>, StructureError> {
        self.reshape(out, TensorSpec::unbatch, PartialShape::unbatch)
    }

    /// The most general spec that is compatible: the tensors in its nests lose shape and name.
    pub fn most_general<'o, B: Buffer<Item = u8> + ?Sized>(
        self,
        out: &'o mut B,
    ) -> Result<Spec<'o>, StructureError> {
        self.rewrite(out, Kind::is_nest, |node| match node.kind() {
            kind @ Kind::Tensor(_) => Ok((kind.with_shape(PartialShape::UNKNOWN), false)),
            kind => Ok((kind, true)),
        })
    }

    /// This spec with [`TensorSpec::to_ragged`] applied to the tensors in its nests.
    pub fn to_ragged<'o, B: Buffer<Item = u8> + ?Sized>(
        self,
        splits: Width,
        out: &'o mut B,
    ) -> Result<Spec<'o>, StructureError> {
        self.map_tensors(out, |_, tensor| Ok(tensor.to_ragged(splits)))
    }

    /// This spec with each tensor in its lists, tuples and dicts replaced by what `map` gives
    /// for its index among the [`components`](Self::components) and its spec.
    ///
    /// A tensor keeps its name while it stays dense. Errors are given their path.
    pub fn map_tensors<'o, B: Buffer<Item = u8> + ?Sized>(
        self,
        out: &'o mut B,
        map: impl Fn(usize, TensorSpec) -> Result<TensorSpec, StructureError>,
    ) -> Result<Spec<'o>, StructureError> {
        let (map, mut next) = (&map, 0);
        self.rewrite(out, Kind::is_nest, move |node| {
            let (kind, index) = (node.kind(), next);
            if !kind.is_nest() {
                next += Spec(node.split_tree().0).components().count();
            }
            let Kind::Tensor(tensor) = kind else { return Ok((kind, true)) };
            let mapped = map(index, tensor)?;
            Ok((mapped.into(), mapped.layout == tensor.layout))
        })
    }

    fn reshape<'o, B: Buffer<Item = u8> + ?Sized>(
        self,
        out: &'o mut B,
        tensor: impl Fn(&TensorSpec) -> Result<TensorSpec, StructureError>,
        shape: impl Fn(&PartialShape) -> Result<PartialShape, TensorError>,
    ) -> Result<Spec<'o>, StructureError> {
        let enters = |kind: &Kind| !matches!(kind, Kind::Dataset(_));
        self.rewrite(out, enters, |node| match node.kind() {
            Kind::Tensor(spec) => Ok((tensor(&spec)?.into(), false)),
            Kind::Dataset(old) => Ok((Kind::Dataset(shape(&old)?), true)),
            Kind::Structured { shape: old, splits } => match shape(&old)? {
                shape if shape.rank() == Some(MAX_RANK) => Err(Cause::TOO_MANY_DIMS.into()),
                shape => Ok((Kind::Structured { shape, splits }, true)),
            },
            Kind::Optional | Kind::TensorArray(_) | Kind::Iterator => {
                Err(Cause::NotBatchable { kind: node.tag().name() }.into())
            }
            kind => Ok((kind, true)),
        })
    }

    /// Copies this spec to `out` with each node edited. Below a kind that it does not enter,
    /// nothing changes. A first pass measures, so that a refusal writes nothing.
    pub(super) fn rewrite<'o, B: Buffer<Item = u8> + ?Sized>(
        self,
        out: &'o mut B,
        enters: impl Fn(&Kind) -> bool,
        edit: impl FnMut(Node<'a>) -> Edit + Clone,
    ) -> Result<Spec<'o>, StructureError> {
        let mut len = 0;
        self.for_each_edit(&enters, edit.clone(), |edited| {
            len += edited.len();
            Ok(())
        })?;
        let (out, mut end) = (out.room(len)?, 0);
        self.for_each_edit(&enters, edit, |edited| {
            // Only an edit that answers differently the second time can overrun.
            let mut free = &mut out.room(end + edited.len())?[end..];
            end += free.len();
            if let Some(key) = edited.key {
                free = write_key(free, key);
            }
            put(rewrite_node(free, edited.node, &edited.kind, edited.name), edited.unentered);
            Ok(())
        })?;
        Ok(Spec(&out[..end]))
    }

    fn for_each_edit(
        self,
        enters: impl Fn(&Kind) -> bool,
        mut edit: impl FnMut(Node<'a>) -> Edit,
        mut visit: impl FnMut(Edited<'a>) -> Result<(), StructureError>,
    ) -> Result<(), StructureError> {
        let (mut walk, mut has_key) = (self.walk(), false);
        while let Some((key, node)) = walk.next() {
            let (kind, keeps_name) = edit(node).map_err(|error| self.error_at(node, error))?;
            let name = if keeps_name { node.name() } else { "" };
            let unentered = if enters(&kind) { &[] } else { walk.skip_children() };
            visit(Edited { key: has_key.then(|| text(key)), node, kind, name, unentered })?;
            has_key = true;
        }
        Ok(())
    }
}

/// A node as it is to be written.
struct Edited<'a> {
    /// The top has none.
    key: Option<&'a str>,
    node: Node<'a>,
    kind: Kind,
    name: &'a str,
    /// Descendants that are copied as they are.
    unentered: &'a [u8],
}

impl Edited<'_> {
    fn len(&self) -> usize {
        self.key.map_or(0, key_len) + node_len(&self.kind, self.name) + self.unentered.len()
    }
}
