use alloc::vec::Vec;

use super::specs::Specs;
use super::{ElementError, State, Tensors, dense_components, stack};
use crate::sequence::{Row, SegmentBatch};
use crate::structure::{Element, ElementBuf, SpecBuf, StructureError, TensorSpec};
use crate::tensor::{AnyTensorBuf, AnyValues, Dense, TensorError};

/// A row of an [`ElementSegmentBatch`]. Its data, state and context are their flat components.
pub type ElementRow<'a, K> = Row<'a, K, Tensors, State, Tensors>;

/// A [`SegmentBatch`] that stacks its rows' tensors, and saves states that a model has stacked.
#[derive(Debug)]
#[must_use = "a batch must be finished, which saves its states"]
pub struct ElementSegmentBatch<'a, K> {
    pub(super) batch: SegmentBatch<'a, K, Tensors, State, Tensors>,
    pub(super) specs: &'a Specs,
}

impl<K> ElementSegmentBatch<'_, K> {
    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.batch.len()
    }

    /// Whether it has no rows, as when no batch is current.
    pub fn is_empty(&self) -> bool {
        self.batch.is_empty()
    }

    /// Its rows, oldest sequence first, with their keys, numbers and lengths.
    pub fn rows(&self) -> impl Iterator<Item = ElementRow<'_, K>> + Clone {
        self.batch.rows()
    }

    /// Each tensor of the steps as `[rows, unroll, ..]`, padded with 0, `false` or `""`.
    /// A sparse entry's time counts from the start of its segment.
    pub fn steps(&self) -> Result<ElementBuf, ElementError> {
        let stacked = stack_each(&self.specs.steps.batch, |index, batched| {
            let pieces = self
                .rows()
                .filter_map(|row| Some((row.data().get(index)?, Some(row.range().start))));
            stack::stack(batched, self.len(), pieces)
        });
        stacked.map_err(ElementError::Steps)
    }

    /// Each tensor of the context as `[rows, ..]`.
    pub fn context(&self) -> Result<ElementBuf, ElementError> {
        let stacked = stack_each(&self.specs.context.batch, |index, batched| {
            let pieces = self.rows().filter_map(|row| Some((row.context().get(index)?, None)));
            stack::stack(batched, self.len(), pieces)
        });
        stacked.map_err(ElementError::Context)
    }

    /// Each tensor of the state as `[rows, ..]`.
    pub fn states(&self) -> Result<ElementBuf, ElementError> {
        let stacked = stack_each(&self.specs.state.batch, |index, batched| {
            let pieces = self.rows().filter_map(|row| Some((row.state().get(index)?, None)));
            stack::stack_dense(batched, self.len(), pieces)
        });
        stacked.map_err(ElementError::State)
    }

    /// Saves `states`, which are nested and shaped like [`states`](Self::states).
    ///
    /// If any is missing, unknown or misshapen, none is saved and the batch stays current.
    pub fn finish(self, states: &impl Element) -> Result<(), ElementError> {
        let mut columns = self.unstack(states).map_err(ElementError::State)?;
        self.batch.finish_in_place(|state| {
            state.clear();
            state.extend(columns.iter_mut().filter_map(Iterator::next).map(Into::into));
        });
        Ok(())
    }

    /// The rows of each tensor in `states`, once all are found to fit.
    fn unstack<'e, E: Element>(
        &self,
        states: &'e E,
    ) -> Result<Vec<impl Iterator<Item = Dense<AnyValues<'e>>> + use<'e, E, K>>, StructureError>
    {
        let (spec, expected) = (self.specs.state.batch.view(), self.len());
        spec.check(states)?;
        let columns = dense_components(states).enumerate().map(|(index, stacked)| {
            let rows = stacked.rows()?;
            match rows.len() {
                found if found == expected => Ok(rows),
                found => Err(spec.locate(index, TensorError::Dim { axis: 0, expected, found })),
            }
        });
        columns.collect()
    }
}

/// The element of `spec` whose tensors `stack` makes, given the index and spec of each.
fn stack_each(
    spec: &SpecBuf,
    stack: impl Fn(usize, TensorSpec) -> Result<AnyTensorBuf, TensorError>,
) -> Result<ElementBuf, StructureError> {
    let components = spec.view().components().enumerate().map(|(index, batched)| {
        stack(index, batched).map_err(|error| spec.view().locate(index, error))
    });
    Ok(ElementBuf::trusting(spec.clone(), components.collect::<Result<_, _>>()?))
}
