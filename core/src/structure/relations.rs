//! How two specs stand to each other: compatible, subtype, common supertype.

use super::kind::Tag;
use super::packed::Node;
use super::{Cause, Kind, Spec, StructureError};
use crate::buffer::Buffer;

impl Spec<'_> {
    /// Fails, with the place and cause, unless some value could fit both specs.
    ///
    /// The names of tensors are ignored. A spec of ragged rank 0 accepts a dense one, but
    /// not the reverse.
    pub fn check_compatible(self, found: Spec<'_>) -> Result<(), StructureError> {
        if self == found {
            return Ok(());
        }
        for ((_, node), (_, other)) in self.walk().zip(found.walk()) {
            compatible(node, other).map_err(|error| self.error_at(node, error))?;
        }
        Ok(())
    }

    /// Whether [`check_compatible`](Self::check_compatible) succeeds.
    pub fn is_compatible_with(self, found: Spec<'_>) -> bool {
        self.check_compatible(found).is_ok()
    }

    /// Whether this spec is at least as specific as `other`, so that its values fit `other`.
    ///
    /// As in TensorFlow, a tensor without a name is a subtype of one with any.
    pub fn is_subtype_of(self, other: Spec<'_>) -> bool {
        self.walk().zip(other.walk()).all(|((_, node), (_, other))| is_subtype(node, other))
    }

    /// The most specific spec of which both are subtypes: sizes that differ become unknown,
    /// and so do ranks. Fails if anything else differs.
    ///
    /// The result takes no more room than either.
    pub fn common_supertype<'o, B: Buffer<Item = u8> + ?Sized>(
        self,
        other: Spec<'_>,
        out: &'o mut B,
    ) -> Result<Spec<'o>, StructureError> {
        let mut others = other.walk();
        let widen = move |node| {
            let other = others.next().map_or(node, |(_, other)| other);
            Ok((supertype(node, other)?, true))
        };
        self.rewrite(out, |_| true, widen)
    }
}

fn compatible(node: Node<'_>, other: Node<'_>) -> Result<(), StructureError> {
    match (node.kind(), other.kind()) {
        (Kind::Tensor(tensor), Kind::Tensor(found)) => Ok(tensor.check_compatible(&found)?),
        (kind, found) => {
            check_alike(node, other)?;
            Ok(kind.shape().merge(found.shape()).map(drop)?)
        }
    }
}

fn is_subtype(node: Node<'_>, other: Node<'_>) -> bool {
    let is_alike = match (node.kind(), other.kind()) {
        (Kind::Tensor(tensor), Kind::Tensor(found)) if node.name().is_empty() => {
            tensor.check_type(&found).is_ok()
        }
        _ => check_alike(node, other).is_ok(),
    };
    is_alike && node.kind().shape().is_subtype_of(other.kind().shape())
}

fn supertype(node: Node<'_>, other: Node<'_>) -> Result<Kind, StructureError> {
    check_alike(node, other)?;
    let (mut kind, found) = (node.kind(), other.kind());
    match (&mut kind, found) {
        (Kind::TensorArray(array), Kind::TensorArray(found))
            if array.infer_shape != found.infer_shape =>
        {
            array.infer_shape = Some(false);
        }
        // Its rank tells how many row partitions it has, so it must stay known.
        (Kind::Structured { shape, .. }, _) if shape.rank() != found.shape().rank() => {
            shape.merge(found.shape())?;
        }
        _ => {}
    }
    Ok(kind.with_shape(kind.shape().common_supertype(found.shape())))
}

/// Fails if two nodes differ in more than shape. Once it passes, their children pair up.
fn check_alike(node: Node<'_>, other: Node<'_>) -> Result<(), StructureError> {
    match (node.kind(), other.kind()) {
        (Kind::Tensor(tensor), Kind::Tensor(found)) => tensor.check_type(&found)?,
        (Kind::TensorArray(array), Kind::TensorArray(found)) => {
            found.dtype.require(array.dtype)?;
            if array.dynamic_size != found.dynamic_size {
                return Err(Cause::DynamicSize.into());
            }
        }
        (Kind::Structured { splits, .. }, Kind::Structured { splits: found, .. }) => {
            Cause::check_splits(splits, found)?;
        }
        (kind, found) if node.tag() != other.tag() => {
            return Err(Cause::other_kind(&kind, &found).into());
        }
        _ => {}
    }
    if node.name() != other.name() {
        return Err(Cause::OtherName.into());
    }
    check_keys(node, other)
}

fn check_keys(node: Node<'_>, other: Node<'_>) -> Result<(), StructureError> {
    let (expected, found) = (node.child_count(), other.child_count());
    let at = |cause, key| Err(StructureError::new(cause).under_key(key));
    if node.tag() != Tag::NamedTuple && !node.tag().sorts() && expected != found {
        return Err(Cause::Children { expected, found }.into());
    }
    let mut found_keys = Spec(other.0).children().map(|(key, _)| key);
    for (key, _) in Spec(node.0).children() {
        match found_keys.next() {
            Some(found) if found == key => {}
            Some(found) if Spec(other.0).get(key).is_some() => {
                return at(Cause::UnexpectedKey, found);
            }
            _ => return at(Cause::MissingKey, key),
        }
    }
    found_keys.next().map_or(Ok(()), |extra| at(Cause::UnexpectedKey, extra))
}
