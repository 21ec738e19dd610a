//! What a saver of elements accepts, and what its batches look like.

use alloc::vec::Vec;
use core::cell::Cell;

use super::ElementError;
use crate::structure::{Cause, Element, Layout, SpecBuf, StructureError, TensorSpec};
use crate::tensor::{AnyTensor, Index, Sparse, TensorError, Values};

/// The spec of one sequence's steps, context or state, and of a batch of them.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub(super) one: SpecBuf,
    pub(super) batch: SpecBuf,
}

#[derive(Clone, Debug)]
pub(super) struct Specs {
    pub(super) steps: Part,
    pub(super) context: Part,
    pub(super) state: Part,
    pub(super) unroll: usize,
}

impl Specs {
    pub(super) fn new(
        steps: SpecBuf,
        context: SpecBuf,
        initial_state: &impl Element,
        unroll: usize,
    ) -> Result<Self, ElementError> {
        let segment = |_, tensor: TensorSpec| tensor.unbatch()?.batch(Some(unroll));
        let segment = steps.map_tensors(segment).and_then(|segment| stack(&segment));
        Ok(Self {
            steps: Part { batch: segment.map_err(ElementError::Steps)?, one: steps },
            context: Part { batch: stack(&context).map_err(ElementError::Context)?, one: context },
            state: state_part(initial_state).map_err(ElementError::State)?,
            unroll,
        })
    }

    /// How many steps `steps` has: as many as each dense tensor, or else as the longest sparse.
    pub(super) fn count_steps(&self, steps: &impl Element) -> Result<usize, StructureError> {
        let spec = self.steps.one.view();
        spec.check(steps)?;
        let rows = |tensor: AnyTensor<'_>| tensor.shape().dim(0).unwrap_or(0);
        let dense = steps.components().find(|tensor| matches!(tensor, AnyTensor::Dense(_)));
        let count = dense.map(rows).or_else(|| steps.components().map(rows).max()).unwrap_or(0);
        let padded = count.div_ceil(self.unroll).saturating_mul(self.unroll);
        for (index, tensor) in steps.components().enumerate() {
            let checked = match tensor {
                AnyTensor::Sparse(sparse) => check_times(sparse, padded),
                AnyTensor::Sparse32(sparse) => check_times(sparse, padded),
                _ if rows(tensor) == count => Ok(()),
                _ => Err(TensorError::Dim { axis: 0, expected: count, found: rows(tensor) }),
            };
            checked.map_err(|error| spec.locate(index, error))?;
        }
        Ok(count)
    }
}

/// The spec of a batch of `spec`, whose tensors must be sparse, or dense with a known shape.
fn stack(spec: &SpecBuf) -> Result<SpecBuf, StructureError> {
    let in_nests = Cell::new(0);
    let batch = spec.map_tensors(|_, tensor| {
        in_nests.update(|count| count + 1);
        check_stackable(tensor)?;
        tensor.batch(None)
    })?;
    if in_nests.get() < spec.view().components().count() {
        return Err(Cause::NotBatchable { kind: "composite" }.into());
    }
    Ok(batch)
}

fn check_stackable(tensor: TensorSpec) -> Result<(), TensorError> {
    let shape = tensor.shape();
    let rank = shape.rank().ok_or(TensorError::UnknownRank)?;
    match (tensor.layout(), (0..rank).find(|&axis| shape.dim(axis).is_none())) {
        (Layout::Sparse, _) | (Layout::Dense, None) => Ok(()),
        (_, axis) => Err(TensorError::NotUniform { axis: axis.unwrap_or(1) }),
    }
}

/// Every state is dense, and shaped exactly like the initial one.
fn state_part(initial: &impl Element) -> Result<Part, StructureError> {
    let spec = initial.spec();
    spec.check(initial)?;
    let shaped_like = |tensor: AnyTensor<'_>| TensorSpec::dense(tensor.dtype(), tensor.shape());
    let exact: Vec<_> = initial.components().map(shaped_like).collect();
    let one =
        SpecBuf::from(spec).map_tensors(|index, old| Ok(*exact.get(index).unwrap_or(&old)))?;
    one.view().check(initial)?;
    Ok(Part { batch: stack(&one)?, one })
}

/// Fails unless the entries are in order of time, and lie within `steps`.
fn check_times<V: Values, I: Index>(
    sparse: Sparse<'_, V, I>,
    steps: usize,
) -> Result<(), TensorError> {
    sparse.rows()?;
    let entry = sparse.first_entry(steps);
    match sparse.indices().get(entry * sparse.shape().rank()) {
        Some(&time) => {
            Err(TensorError::OutOfBounds { entry, axis: 0, index: time.into(), len: steps })
        }
        None => Ok(()),
    }
}
