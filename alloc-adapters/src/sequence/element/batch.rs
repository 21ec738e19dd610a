use alloc::vec::Vec;

use super::specs::Specs;
use super::stack::{self, Piece};
use super::{ElementError, Tensors};
use crate::sequence::{Batch, Row};
use crate::structure::{Element, ElementBuf, SpecBuf, StructureError};
use crate::tensor::{AnyTensor, AnyTensorBuf, TensorError};

/// A row of an [`ElementBatch`]. Its data, state and context are their flat components.
pub type ElementRow<'a, K> = Row<'a, K, Tensors, Tensors, Tensors>;

/// A [`Batch`] that stacks its rows' tensors, and saves states that a model has stacked.
#[derive(Debug)]
#[must_use = "a batch must be finished, which saves its states"]
pub struct ElementBatch<'a, K> {
    pub(super) batch: Batch<'a, K, Tensors, Tensors, Tensors>,
    pub(super) specs: &'a Specs,
}

impl<K> ElementBatch<'_, K> {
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
        let start = |row: ElementRow<'_, K>| Some(row.range().start);
        self.stack(&self.specs.steps.batch, |row| row.data(), start).map_err(ElementError::Steps)
    }

    /// Each tensor of the context as `[rows, ..]`.
    pub fn context(&self) -> Result<ElementBuf, ElementError> {
        let stacked = self.stack(&self.specs.context.batch, |row| row.context(), |_| None);
        stacked.map_err(ElementError::Context)
    }

    /// Each tensor of the state as `[rows, ..]`.
    pub fn states(&self) -> Result<ElementBuf, ElementError> {
        let stacked = self.stack(&self.specs.state.batch, |row| row.state(), |_| None);
        stacked.map_err(ElementError::State)
    }

    /// Saves `states`, which are nested and shaped like [`states`](Self::states).
    ///
    /// If any is missing, unknown or misshapen, none is saved and the batch stays current.
    pub fn finish(self, states: &impl Element) -> Result<(), ElementError> {
        let rows = self.unstack(states).map_err(ElementError::State)?;
        Ok(self.batch.finish_with(rows)?)
    }

    fn unstack(&self, states: &impl Element) -> Result<Vec<Tensors>, StructureError> {
        let spec = self.specs.state.batch.view();
        spec.check(states)?;
        let room = spec.components().count();
        let mut rows: Vec<Tensors> = (0..self.len()).map(|_| Vec::with_capacity(room)).collect();
        for (index, tensor) in states.components().enumerate() {
            let AnyTensor::Dense(stacked) = tensor else { unreachable!("the spec is all dense") };
            let (pieces, expected) = (stacked.rows()?, self.len());
            if pieces.len() != expected {
                let error = TensorError::Dim { axis: 0, expected, found: pieces.len() };
                return Err(spec.locate(index, error));
            }
            for (row, piece) in rows.iter_mut().zip(pieces) {
                row.push(AnyTensor::Dense(piece).into());
            }
        }
        Ok(rows)
    }

    /// Stacks each of the `tensors` of every row, from the step that `start` gives, or whole.
    fn stack<'s>(
        &'s self,
        spec: &SpecBuf,
        tensors: impl Fn(ElementRow<'s, K>) -> &'s Tensors,
        start: impl Fn(ElementRow<'s, K>) -> Option<usize>,
    ) -> Result<ElementBuf, StructureError> {
        let components = spec.view().components().enumerate().map(|(index, batched)| {
            let pieces = self.rows().filter_map(|row| {
                let tensor = tensors(row).get(index).map(AnyTensorBuf::view)?;
                Some(Piece { tensor, start: start(row) })
            });
            stack::stack(batched, self.len(), pieces)
                .map_err(|error| spec.view().locate(index, error))
        });
        Ok(ElementBuf::trusting(spec.clone(), components.collect::<Result<_, _>>()?))
    }
}
