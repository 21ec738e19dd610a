//! Dividing a batch among replicas, as `tf.distribute` does.

use alloc::vec::Vec;
use core::iter::repeat_n;
use core::ops::Range;

use super::unbatch::row_count;
use super::{AssembledBatch, ElementBatch};
use crate::structure::{Cause, Element, ElementBuf, Kind, Layout, Spec, SpecBuf, StructureError};
use crate::tensor::{AnyTensor, AnyTensorBuf, SparseBuf, TensorError};

/// Every replica gets a piece, even an empty one, so their number is bounded.
const MAX_REPLICAS: usize = 1 << 16;

/// A batch that can be divided among replicas.
///
/// ```
/// use feedline_alloc::batch::Distribute;
///
/// assert_eq!(vec![1, 2, 3, 4].distribute(3)?, [&[1, 2][..], &[3, 4], &[]]);
/// # Ok::<(), feedline_alloc::structure::StructureError>(())
/// ```
pub trait Distribute: Sized {
    /// A copy of the rows in one piece for each of `replicas`, of `len / replicas` rows rounded
    /// up. The last pieces may be short or empty. [`SpecBuf::per_replica`] describes them.
    fn distribute(&self, replicas: usize) -> Result<Vec<Self>, StructureError>;
}

/// The rows that each of `replicas` gets of `len`.
///
/// No part of the API: public for `feedline`.
#[doc(hidden)]
pub fn replica_rows(
    len: usize,
    replicas: usize,
) -> Result<impl Iterator<Item = Range<usize>>, StructureError> {
    let each = len.div_ceil(check(replicas)?);
    let edge = move |replica: usize| replica.saturating_mul(each).min(len);
    Ok((0..replicas).map(move |replica| edge(replica)..edge(replica + 1)))
}

fn check(replicas: usize) -> Result<usize, Cause> {
    let is_possible = (1..=MAX_REPLICAS).contains(&replicas);
    is_possible.then_some(replicas).ok_or(Cause::Replicas { found: replicas })
}

impl SpecBuf {
    /// The spec of such a batch once it is [distributed](Distribute): the same nests, with a
    /// per-replica spec in place of each tensor. Its rows are known if they divide evenly.
    pub fn per_replica(&self, replicas: usize) -> Result<Self, StructureError> {
        repeat_leaves(piece_spec(self.view(), replicas)?.view(), replicas)
    }
}

/// The spec of any one replica's piece of a `batch`.
fn piece_spec(batch: Spec<'_>, replicas: usize) -> Result<SpecBuf, StructureError> {
    check(replicas)?;
    let rows = batch.components().find_map(|tensor| tensor.shape().dim(0));
    let rows = rows.filter(|rows| rows.is_multiple_of(replicas)).map(|rows| rows / replicas);
    SpecBuf::build(|out| batch.unbatch(out))?.batch(rows)
}

fn repeat_leaves(spec: Spec<'_>, replicas: usize) -> Result<SpecBuf, StructureError> {
    if !spec.kind().is_nest() {
        return SpecBuf::new(Kind::PerReplica, "", repeat_n(("", spec.into()), replicas));
    }
    let children = spec.children().map(|(key, child)| Ok((key, repeat_leaves(child, replicas)?)));
    SpecBuf::new(spec.kind(), spec.name(), children.collect::<Result<Vec<_>, StructureError>>()?)
}

impl<T: Clone> Distribute for Vec<T> {
    fn distribute(&self, replicas: usize) -> Result<Vec<Self>, StructureError> {
        Ok(replica_rows(self.len(), replicas)?.map(|rows| self[rows].to_vec()).collect())
    }
}

/// Each piece has its own part of the mask.
impl<D: Distribute> Distribute for AssembledBatch<D> {
    fn distribute(&self, replicas: usize) -> Result<Vec<Self>, StructureError> {
        let pieces = replica_rows(self.mask().len(), replicas)?.zip(D::distribute(self, replicas)?);
        Ok(pieces.map(|(rows, piece)| self.with_piece(rows, piece)).collect())
    }
}

/// Padded tensors keep the padding of the whole batch.
impl Distribute for ElementBatch {
    fn distribute(&self, replicas: usize) -> Result<Vec<Self>, StructureError> {
        let len = row_count(self)?;
        let piece = |(rows, element): (Range<usize>, _)| {
            let of_rows = |lengths: &Vec<i64>| {
                let per_row = lengths.len().checked_div(len).unwrap_or(0);
                lengths[rows.start * per_row..rows.end * per_row].to_vec()
            };
            let lengths = self.lengths.iter().map(|lengths| lengths.as_ref().map(of_rows));
            Self { element, lengths: lengths.collect() }
        };
        Ok(replica_rows(len, replicas)?
            .zip(self.element.distribute(replicas)?)
            .map(piece)
            .collect())
    }
}

/// Every component is cut along its first dimension, which must be the same for all.
impl Distribute for ElementBuf {
    fn distribute(&self, replicas: usize) -> Result<Vec<Self>, StructureError> {
        let spec = piece_spec(self.spec(), replicas)?;
        let piece = |rows: Range<usize>| {
            let tensors = self.components().zip(spec.view().components()).enumerate();
            let components = tensors.map(|(index, (tensor, wanted))| {
                slice_rows(tensor, rows.clone(), wanted.layout())
                    .map_err(|error| self.spec().locate(index, error))
            });
            Ok(Self::trusting(spec.clone(), components.collect::<Result<_, StructureError>>()?))
        };
        replica_rows(row_count(self)?, replicas)?.map(piece).collect()
    }
}

fn slice_rows(
    tensor: AnyTensor<'_>,
    rows: Range<usize>,
    layout: Layout,
) -> Result<AnyTensorBuf, TensorError> {
    AnyTensorBuf::try_copy_of(match (tensor, layout) {
        (AnyTensor::Dense(dense), _) => dense.slice_rows(rows)?.into(),
        // A spec of ragged rank 0 becomes dense when its rows are taken.
        (AnyTensor::Ragged(flat), Layout::Dense) => flat.flat_values().slice_rows(rows)?.into(),
        (AnyTensor::Ragged32(flat), Layout::Dense) => flat.flat_values().slice_rows(rows)?.into(),
        (AnyTensor::Ragged(ragged), _) => ragged.slice_rows(rows)?.into(),
        (AnyTensor::Ragged32(ragged), _) => ragged.slice_rows(rows)?.into(),
        (AnyTensor::Sparse(sparse), _) => {
            return SparseBuf::build(|out| sparse.slice_rows(rows, out)).map(AnyTensorBuf::Sparse);
        }
        (AnyTensor::Sparse32(sparse), _) => {
            return SparseBuf::build(|out| sparse.slice_rows(rows, out))
                .map(AnyTensorBuf::Sparse32);
        }
    })
}
