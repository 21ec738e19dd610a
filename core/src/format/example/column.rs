use core::fmt;

use super::FeatureKind;
use crate::buffer::{Buffer, List};
use crate::tensor::{
    AnyList, AnyValues, DType, Dense, Index, Ragged, RowPartition, Shape, Store, TensorError,
    Values,
};

/// What a [`Parser`](super::Parser) reads into one [`FeatureColumn`].
///
/// | Constructor | Each record has | The column's shape |
/// |---|---|---|
/// | [`fixed`](Self::fixed) | a feature of `shape` | `[rows, shape…]` |
/// | [`varying`](Self::varying) | any number of items of `shape` | `[rows, ?, shape…]` |
/// | `fixed`, then [`per_step`](Self::per_step) | steps of `shape` | `[rows, ?, shape…]` |
/// | `varying`, then `per_step` | steps of any number of items | `[rows, ?, ?, shape…]` |
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ColumnSpec<'a> {
    pub(super) name: &'a str,
    pub(super) kind: FeatureKind,
    pub(super) shape: Shape,
    pub(super) varying: bool,
    pub(super) per_step: bool,
    pub(super) optional: bool,
    pub(super) default: Option<AnyValues<'a>>,
}

impl<'a> ColumnSpec<'a> {
    /// A feature with exactly the values of `shape`: TensorFlow's `FixedLenFeature`.
    pub fn fixed(name: &'a str, kind: FeatureKind, shape: impl Into<Shape>) -> Self {
        Self {
            name,
            kind,
            shape: shape.into(),
            varying: false,
            per_step: false,
            optional: false,
            default: None,
        }
    }

    /// A feature with any number of items of `shape`. A record without it has none.
    pub fn varying(name: &'a str, kind: FeatureKind, shape: impl Into<Shape>) -> Self {
        Self { varying: true, ..Self::fixed(name, kind, shape) }
    }

    /// Reads a SequenceExample's feature list, in which each step is such a feature.
    ///
    /// A list of fixed steps must be present, unless it is [`optional`](Self::optional).
    #[must_use]
    pub fn per_step(self) -> Self {
        Self { per_step: true, ..self }
    }

    /// Gives a record that lacks the feature list no steps: TensorFlow's `allow_missing`.
    #[must_use]
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    /// Stands in for a fixed feature that is missing or has no kind: all its values, or one
    /// for them all. An empty list is not missing.
    #[must_use]
    pub fn with_default(self, values: impl Values + 'a) -> Self {
        Self { default: Some(values.erase()), ..self }
    }

    /// The number of `?` dimensions.
    fn ragged_rank(&self) -> usize {
        usize::from(self.varying) + usize::from(self.per_step)
    }
}

/// One feature of a batch, in the caller's buffers.
///
/// Values lie in `words`, and strings need `offsets` too, as in an [`AnyList`]. Each `?`
/// dimension needs a buffer of splits, with a slot for each of its lists and one more.
// This is not a `RaggedBuilder`, which checks each list that it closes against a shape, and takes a
// fixed row only by copying it. The parser decodes in place, and has counted the values already.
pub struct FeatureColumn<W, O, S> {
    pub(super) values: AnyList<W, O>,
    /// Outermost first.
    pub(super) splits: [List<S>; 2],
    pub(super) rows: usize,
    /// Items of `item_shape`, which each hold `item_len` values.
    pub(super) items: usize,
    pub(super) item_len: usize,
    item_shape: Shape,
    ragged_rank: usize,
    pub(super) lookup: super::locate::Lookup,
}

impl<W, O, S> FeatureColumn<W, O, S>
where
    W: Buffer<Item = u64>,
    O: Buffer<Item = u32>,
    S: Buffer<Item: Index>,
{
    /// A column that is empty until a [`Parser`](super::Parser) fills it.
    pub fn new(words: W, offsets: O, splits: [S; 2]) -> Self {
        Self {
            values: AnyList::new(DType::F32, words, offsets),
            splits: splits.map(List::new),
            rows: 0,
            items: 0,
            item_len: 1,
            item_shape: Shape::SCALAR,
            ragged_rank: 0,
            lookup: Default::default(),
        }
    }

    /// The rows so far. A fixed feature has ragged rank 0, so its
    /// [`flat_values`](Ragged::flat_values) are the dense batch. Any other becomes a padded
    /// batch with [`to_dense`](Ragged::to_dense), or a sparse one with
    /// [`to_sparse`](Ragged::to_sparse).
    pub fn view(&self) -> Result<Ragged<'_, AnyValues<'_>, S::Item>, TensorError> {
        let flat = self.flat_values()?;
        let partition = |depth: usize| RowPartition::from_splits(&self.splits[depth]);
        match self.ragged_rank {
            0 => Ragged::new(flat, &[]),
            1 => Ragged::new(flat, &[partition(0)?]),
            _ => Ragged::new(flat, &[partition(0)?, partition(1)?]),
        }
    }

    /// The rows so far, if all have one shape. That is quicker than a ragged [`view`](Self::view).
    ///
    /// No part of the API: public for the `feedline` crate.
    #[doc(hidden)]
    #[inline]
    pub fn as_dense(&self) -> Option<Dense<AnyValues<'_>>> {
        self.flat_values().ok().filter(|_| self.ragged_rank == 0)
    }

    #[inline]
    fn flat_values(&self) -> Result<Dense<AnyValues<'_>>, TensorError> {
        Dense::new(self.values.values(), self.item_shape.batch(self.items)?)
    }

    /// Keeps at most the first `rows` rows.
    pub fn truncate(&mut self, rows: usize) {
        self.rows = self.rows.min(rows);
        self.items = self.rows;
        for splits in &mut self.splits[..self.ragged_rank] {
            splits.truncate(self.items + 1);
            self.items = splits.last().map_or(0, |&end| end.into() as usize);
        }
        self.values.truncate(self.items * self.item_len);
    }

    /// Empties the column for `spec`.
    pub(super) fn reset(&mut self, spec: &ColumnSpec<'_>) -> Result<(), TensorError> {
        (self.rows, self.items, self.ragged_rank) = (0, 0, 0);
        self.values.reset(spec.kind.dtype())?;
        (self.item_shape, self.item_len) = (spec.shape, spec.shape.count()?);
        (0..=spec.ragged_rank()).try_fold(spec.shape, |shape, _| shape.batch(0))?;
        if let Some(default) = spec.default {
            default.dtype().require(spec.kind.dtype())?;
            if default.len() != 1 {
                TensorError::check_count(self.item_len, default.len())?;
            }
        }
        for depth in 0..spec.ragged_rank() {
            self.splits[depth].clear();
            self.close(depth, 0)?;
        }
        self.ragged_rank = spec.ragged_rank();
        Ok(())
    }

    /// Ends a list at `depth`, after `end` items of the next dimension.
    #[inline]
    pub(super) fn close(&mut self, depth: usize, end: usize) -> Result<(), TensorError> {
        let end = end.try_into().map_err(|_| TensorError::TooLarge { limit: i32::MAX as usize })?;
        Ok(self.splits[depth].push(end)?)
    }
}

impl<W, O, S> fmt::Debug for FeatureColumn<W, O, S>
where
    W: Buffer<Item = u64>,
    O: Buffer<Item = u32>,
    S: Buffer<Item: Index>,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FeatureColumn").field(&self.view()).finish()
    }
}
