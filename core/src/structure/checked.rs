//! Closures, generators and scans whose results are held to a spec.

use super::{Element, Spec, StoredSpec, StructureError};
use crate::buffer::Buffer;

/// The items of `generator`, each checked against `spec`: TensorFlow's `from_generator`.
///
/// An item that does not fit becomes an error in its place.
pub fn checked<I: IntoIterator<Item: Element>>(
    spec: Spec<'_>,
    generator: I,
) -> impl Iterator<Item = Result<I::Item, StructureError>> {
    generator.into_iter().map(move |item| spec.check(&item).map(|()| item))
}

/// `function`, with each result checked against `spec`: TensorFlow's `py_function`.
pub fn checked_fn<T, U: Element, E: From<StructureError>>(
    spec: Spec<'_>,
    mut function: impl FnMut(T) -> Result<U, E>,
) -> impl FnMut(T) -> Result<U, E> {
    move |input| {
        let output = function(input)?;
        spec.check(&output)?;
        Ok(output)
    }
}

/// A running state whose spec widens to the common supertype after each step.
///
/// Its shapes may change from step to step. Its dtypes, kinds and nesting may not.
///
/// ```
/// use feedline_core::structure::{Scan, StructureError};
///
/// let mut sum = Scan::new(0i32, [0; 64])?;
/// let mut add = |item| sum.step(|&sum| Ok::<_, StructureError>((sum + item, sum)));
/// assert_eq!([add(5)?, add(6)?, add(7)?], [0, 5, 11]);
/// assert_eq!(*sum.state(), 18);
/// # Ok::<(), StructureError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scan<S, B> {
    state: S,
    spec: StoredSpec<B>,
}

impl<S: Element, B: Buffer<Item = u8>> Scan<S, B> {
    /// Starts from `state`. `buffer` needs twice the [`Spec::storage_len`] of its spec.
    pub fn new(state: S, mut buffer: B) -> Result<Self, StructureError> {
        buffer.room(2 * state.spec().storage_len())?;
        Ok(Self { spec: StoredSpec::new(state.spec(), buffer)?, state })
    }

    /// Takes one step, in which `function` gives the next state and an output. If it fails,
    /// or the next state is refused, the state stays as it was.
    pub fn step<U, E: From<StructureError>>(
        &mut self,
        function: impl FnOnce(&S) -> Result<(S, U), E>,
    ) -> Result<U, E> {
        let (state, output) = function(&self.state)?;
        self.spec.widen(state.spec())?;
        self.state = state;
        Ok(output)
    }

    /// The output of one [`step`](Self::step) for each of `items`.
    pub fn over<T, U, E: From<StructureError>>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut function: impl FnMut(&S, T) -> Result<(S, U), E>,
    ) -> impl Iterator<Item = Result<U, E>> {
        items.into_iter().map(move |item| self.step(|state| function(state, item)))
    }

    /// The state after the last step.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// The most specific spec that every state so far fits.
    pub fn state_spec(&self) -> Spec<'_> {
        self.spec.view()
    }
}
