use alloc::vec::Vec;

use super::{Element, Encoded, Spec, SpecBuf, StructureError};
use crate::buffer::{Buffer, Heap};
use crate::tensor::{AnyTensor, AnyTensorBuf};

/// An [`Element`] that owns its spec and components.
#[derive(Clone, Debug, PartialEq)]
pub struct ElementBuf {
    spec: SpecBuf,
    components: Vec<AnyTensorBuf>,
}

impl ElementBuf {
    /// Fails, with the place and cause, unless `components` fit `spec`.
    pub fn new(
        spec: impl Into<SpecBuf>,
        components: Vec<AnyTensorBuf>,
    ) -> Result<Self, StructureError> {
        let element = Self::trusting(spec, components);
        element.spec().check_components(element.components())?;
        Ok(element)
    }

    /// Skips the check, like [`ElementView::trusting`](super::ElementView::trusting).
    pub fn trusting(spec: impl Into<SpecBuf>, components: Vec<AnyTensorBuf>) -> Self {
        Self { spec: spec.into(), components }
    }

    /// A copy of any element. Panics where [`AnyTensorBuf::try_copy_of`] gives an error.
    pub fn copy_of(element: &impl Element) -> Self {
        Self::trusting(element.spec(), element.components().map(Into::into).collect())
    }

    /// A copy of the element that [`Encoded::new`] reads, from bytes at any alignment.
    pub fn decode(spec: impl Into<SpecBuf>, bytes: &[u8]) -> Result<Self, StructureError> {
        let (spec, mut words) = (spec.into(), Heap::<u64>::new());
        let words = words.room(bytes.len().div_ceil(size_of::<u64>()))?;
        let aligned = &mut bytemuck::cast_slice_mut(words)[..bytes.len()];
        aligned.copy_from_slice(bytes);
        let components = Encoded::new(spec.view(), aligned)?.into_components();
        let components = components.map(AnyTensorBuf::try_copy_of).collect::<Result<_, _>>()?;
        Ok(Self { spec, components })
    }

    /// The spec and the components.
    pub fn into_parts(self) -> (SpecBuf, Vec<AnyTensorBuf>) {
        (self.spec, self.components)
    }
}

impl Element for ElementBuf {
    fn spec(&self) -> Spec<'_> {
        self.spec.view()
    }

    fn components(&self) -> impl Iterator<Item = AnyTensor<'_>> {
        self.components.iter().map(AnyTensorBuf::view)
    }
}
