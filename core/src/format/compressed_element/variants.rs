//! Reading the variants in a `TensorProto` where they lie.

use super::{field, variant};
use crate::format::structured_value::message::{Fields, Repeated};
use crate::structure::Cause;
use crate::tensor::DType;
use crate::wire::Cursor;

pub(super) const OTHER_KIND: Cause =
    Cause::Unsupported { what: "a tensor of another kind than the spec has here" };

/// One `VariantTensorDataProto`.
#[derive(Clone)]
pub(super) struct Variant<'a> {
    pub(super) metadata: Cursor<'a>,
    pub(super) tensors: Repeated<'a>,
}

/// The variants of a `TensorProto` that holds exactly `N`, all of the type `type_name`.
pub(super) fn read<'a, const N: usize>(
    tensor: Cursor<'a>,
    type_name: &str,
) -> Result<[Variant<'a>; N], Cause> {
    let tensor = Fields::new(tensor)?;
    let count = tensor.shape(field::SHAPE)?.to_known().and_then(|shape| shape.count().ok());
    if tensor.varint(field::DTYPE) != DType::Variant.number().into() || count != Some(N) {
        return Err(OTHER_KIND);
    }
    // They are either listed, or joined in the content after all their lengths.
    let (mut listed, mut lengths) =
        (tensor.repeated(field::VARIANTS), tensor.bytes(field::CONTENT));
    let mut joined = (!lengths.is_empty()).then_some(lengths);
    if let Some(joined) = &mut joined {
        (0..N).try_for_each(|_| joined.varint().map(drop))?;
    }
    let mut variants = [tensor; N];
    for variant in &mut variants {
        *variant = Fields::new(match &mut joined {
            Some(joined) => joined.split(lengths.varint()?)?,
            None => listed.next().ok_or(OTHER_KIND)?,
        })?;
        if variant.text(variant::TYPE_NAME)? != type_name {
            return Err(OTHER_KIND);
        }
    }
    Ok(variants.map(|variant| Variant {
        metadata: variant.bytes(variant::METADATA),
        tensors: variant.repeated(variant::TENSORS),
    }))
}
