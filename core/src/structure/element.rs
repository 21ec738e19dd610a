//! Elements: a spec, and the flat list of tensors that it describes.

use super::kind::Tag;
use super::packed::Node;
use super::spec::Walk;
use super::{Cause, Spec, StructureError, TensorSpec, encoding};
use crate::buffer::{Buffer, List, TooSmall};
use crate::tensor::AnyTensor;
use crate::wire::{Sink, measure};

/// A nested value, seen as its spec and its flat components.
///
/// Every [`Plain`](super::Plain) type is one, and so are [`ElementView`] and
/// [`Encoded`](super::Encoded).
pub trait Element {
    /// The spec that the components fit.
    fn spec(&self) -> Spec<'_>;

    /// The tensors, in the order of [`Spec::components`].
    fn components(&self) -> impl Iterator<Item = AnyTensor<'_>>;

    /// The tensor directly under `key`, in a dict or named tuple.
    fn field(&self, key: &str) -> Option<AnyTensor<'_>> {
        let child = self.spec().get(key)?.root();
        if !matches!(child.tag(), Tag::Dense | Tag::Sparse | Tag::Ragged) {
            return None;
        }
        let mut places = Places::new(self.spec());
        self.components()
            .find(|component| places.next(component).is_some_and(|(node, _)| node.is(child)))
    }

    /// Exactly how many bytes the encoding takes.
    fn encoded_len(&self) -> usize {
        measure(|sink| self.write_to(sink))
    }

    /// Writes the encoding at the start of `out`, and returns its bytes, which
    /// [`Encoded::new`](super::Encoded::new) reads in place.
    fn encode<'o, B>(&self, out: &'o mut B) -> Result<&'o [u8], TooSmall>
    where
        B: Buffer<Item = u8> + ?Sized,
    {
        let mut bytes = List::new(out);
        bytes.reserve(self.encoded_len())?;
        self.write_to(&mut bytes)?;
        Ok(bytes.into_slice())
    }

    /// Writes the encoding to a sink, such as a serial port, with no buffer between.
    fn write_to<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        encoding::write(self.components(), sink)
    }
}

/// An element whose spec and components are borrowed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ElementView<'a> {
    spec: Spec<'a>,
    components: &'a [AnyTensor<'a>],
}

impl<'a> ElementView<'a> {
    /// Fails, with the place and cause, unless `components` fit `spec`.
    pub fn new(spec: Spec<'a>, components: &'a [AnyTensor<'a>]) -> Result<Self, StructureError> {
        spec.check_components(components.iter().copied())?;
        Ok(Self { spec, components })
    }

    /// Skips the check, for components that are known to fit. If they do not, whatever
    /// uses the element may give an error or a wrong answer, but will not panic.
    pub const fn trusting(spec: Spec<'a>, components: &'a [AnyTensor<'a>]) -> Self {
        Self { spec, components }
    }

    pub(crate) const fn into_parts(self) -> (Spec<'a>, &'a [AnyTensor<'a>]) {
        (self.spec, self.components)
    }
}

impl Element for ElementView<'_> {
    fn spec(&self) -> Spec<'_> {
        self.spec
    }

    fn components(&self) -> impl Iterator<Item = AnyTensor<'_>> {
        self.components.iter().copied()
    }
}

impl Spec<'_> {
    /// Fails, with the place and cause, unless `element` has this nesting and fits.
    pub fn check(self, element: &impl Element) -> Result<(), StructureError> {
        self.check_compatible(element.spec())?;
        self.check_components(element.components())
    }

    /// Fails unless `components` are the flat components of a value that fits. A wrong
    /// number of them is reported before anything else.
    pub fn check_components<'t>(
        self,
        components: impl IntoIterator<Item = AnyTensor<'t>>,
    ) -> Result<(), StructureError> {
        let (mut places, mut first_misfit) = (Places::new(self), Ok(()));
        let (mut expected, mut found) = (0, 0);
        for component in components {
            found += 1;
            let Some((node, spec)) = places.next(&component) else { continue };
            expected += 1;
            if first_misfit.is_ok() {
                first_misfit = check(node, spec, &component).map_err(|e| self.error_at(node, e));
            }
        }
        expected += core::iter::from_fn(|| places.0.next_component()).count();
        if expected != found {
            return Err(Cause::Components { expected, found }.into());
        }
        first_misfit
    }
}

fn check(
    node: Node<'_>,
    spec: TensorSpec,
    component: &AnyTensor<'_>,
) -> Result<(), StructureError> {
    spec.check(component)?;
    // An array's tensors are stacked, which a spec of unknown rank cannot say.
    if let (Tag::TensorArray, AnyTensor::Dense(stack)) = (node.tag(), component) {
        stack.shape().unbatch()?;
    }
    Ok(())
}

/// Tells where in a spec each of an element's components stands.
struct Places<'a>(Walk<'a>);

impl<'a> Places<'a> {
    fn new(spec: Spec<'a>) -> Self {
        Self(spec.walk())
    }

    /// The node and spec of the next component, which decides the way on from an optional.
    fn next(&mut self, component: &AnyTensor<'_>) -> Option<(Node<'a>, TensorSpec)> {
        let (node, spec) = self.0.next_component()?;
        if node.tag() == Tag::Optional && component.values().as_slice() == Ok(&[false]) {
            self.0.skip_children();
        }
        Some((node, spec))
    }
}
