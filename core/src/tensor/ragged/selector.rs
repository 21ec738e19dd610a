use core::ops::Range;

use rand_core::Rng;

use super::{MAX_RAGGED_RANK, Ragged, RowPartition};
use crate::buffer::{Buffer, List};
use crate::random::shuffle;
use crate::tensor::{Dense, Index, IntoValues, TensorError, Values};

/// Picks random items from each row of a batch, as for masked language modelling.
///
/// ```
/// use feedline_core::random::Philox;
/// use feedline_core::tensor::{Ragged, RandomItemSelector};
///
/// // 101 and 102 mark the start and the end, and must stay.
/// let tokens = Ragged::from_splits(&[101, 7, 8, 9, 102], &[0, 5])?;
/// let selector = RandomItemSelector::new(0.5, 10, &[101, 102])?;
///
/// let (mut scratch, mut mask) = ([0; 5], [false; 5]);
/// let mask = selector.select(&tokens, 1, &mut Philox::new(1), &mut scratch, &mut mask)?;
/// assert_eq!(mask.values().iter().filter(|&&picked| picked).count(), 2);
/// assert!(!mask.values()[0] && !mask.values()[4]);
/// # Ok::<(), feedline_core::tensor::TensorError>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RandomItemSelector<V> {
    rate: f32,
    max_per_row: usize,
    unselectable: V,
}

impl<V: Values> RandomItemSelector<V> {
    /// A selector that picks `rate` of each row's selectable items, rounded up, and at most
    /// `max_per_row`. An item that holds any of the `unselectable` ids is never picked.
    ///
    /// As in TensorFlow the product is an `f32`, so 0.15 of 100 items is 16.
    pub fn new(
        rate: f32,
        max_per_row: usize,
        unselectable: impl IntoValues<Values = V>,
    ) -> Result<Self, TensorError> {
        if !(0.0..=1.0).contains(&rate) {
            return Err(TensorError::Rate);
        }
        Ok(Self { rate, max_per_row, unselectable: unselectable.into_values() })
    }

    /// A mask over the dimensions of `ids` up to `axis`, true for each item picked along it.
    ///
    /// `mask` needs a slot for every item along `axis`, and `scratch` for those of one row.
    pub fn select<'a, I, P, M>(
        &self,
        ids: &Ragged<'a, V, I>,
        axis: usize,
        rng: &mut impl Rng,
        scratch: &mut P,
        mask: &'a mut M,
    ) -> Result<Ragged<'a, &'a [bool], I>, TensorError>
    where
        I: Index,
        P: Buffer<Item = usize> + ?Sized,
        M: Buffer<Item = bool> + ?Sized,
    {
        ids.check_axis(axis)?;
        self.unselectable.dtype().require(ids.dtype())?;
        let depth = axis.checked_sub(1).ok_or(TensorError::BatchAxis)?;
        let mut partitions = [RowPartition::EMPTY; MAX_RAGGED_RANK];
        for (depth, partition) in partitions[..axis].iter_mut().enumerate() {
            *partition = ids.level(depth).admitted()?;
        }
        let mask = mask.room(partitions[depth].items_len())?;
        mask.fill(false);

        let under = |item: usize, axes: Range<usize>| {
            axes.fold(item..item + 1, |items, depth| ids.level(depth).span(items))
        };
        let is_selectable = |&item: &usize| {
            let mut own = ids.values().run(under(item, axis..ids.rank() - 1)).items();
            own.all(|id| self.unselectable.items().all(|unselectable| unselectable != id))
        };
        let mut candidates = List::new(scratch);
        // Rows that hold nothing are not bounded by memory.
        let rows = if mask.is_empty() { 0 } else { ids.len() };
        for row in 0..rows {
            let mut items = under(row, 0..axis).filter(is_selectable);
            candidates.clear();
            candidates.reserve(items.clone().count())?;
            items.try_for_each(|item| candidates.push(item))?;
            shuffle(rng, &mut candidates);
            let share = libm::ceilf(candidates.len() as f32 * self.rate) as usize;
            candidates.iter().take(share.min(self.max_per_row)).for_each(|&item| mask[item] = true);
        }
        Ragged::new(Dense::vector(&*mask), &partitions[..axis])
    }
}
