use core::marker::PhantomData;
use core::ops::Range;

use super::SettingError;
use crate::random::{Permutation, Philox};
use crate::wire::{Cursor, Fault, RestoreError, Sink, Snapshot};

/// An iterator that gives every row of a list or a range once in each epoch.
///
/// Shuffling needs no table, and the order depends only on the seed and the epoch.
///
/// ```
/// use feedline_core::queue::EpochProducer;
///
/// let names = ["walk", "run", "sit"];
/// let mut rows = EpochProducer::items(names)?.beside([4, 3, 3])?.shuffle(7).epochs(2)?;
/// assert!(rows.by_ref().take(3).all(|(name, len)| name.len() == len));
/// assert_eq!((rows.epoch(), rows.count()), (1, 3));
/// # Ok::<(), feedline_core::queue::SettingError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an iterator does nothing until it is stepped"]
pub struct EpochProducer<R> {
    rows: R,
    len: u64,
    epochs: Option<u64>,
    /// The seed, and the order of this epoch.
    shuffled: Option<(u64, Permutation)>,
    epoch: u64,
    position: u64,
}

/// What an [`EpochProducer`] reads: a range, [`Items`], or a list [`Beside`] one of these.
pub trait Rows: sealed::Sealed {
    /// What one row is.
    type Row;

    /// The row at `index`, if there is one.
    fn row(&self, index: u64) -> Option<Self::Row>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Range<u64> {}
    impl<L, T> Sealed for super::Items<L, T> {}
    impl<R, L, T> Sealed for super::Beside<R, L, T> {}
}

/// The [`Rows`] of a list `L` of `T`, which are cloned as they are produced.
#[derive(Clone, Debug)]
pub struct Items<L, T>(L, PhantomData<fn() -> T>);

/// The rows `R`, each paired with the item at its place in a list `L` of `T`.
#[derive(Clone, Debug)]
pub struct Beside<R, L, T>(R, Items<L, T>);

impl Rows for Range<u64> {
    type Row = u64;

    fn row(&self, index: u64) -> Option<u64> {
        self.start.checked_add(index).filter(|row| *row < self.end)
    }
}

impl<L: AsRef<[T]>, T: Clone> Rows for Items<L, T> {
    type Row = T;

    fn row(&self, index: u64) -> Option<T> {
        self.0.as_ref().get(usize::try_from(index).ok()?).cloned()
    }
}

impl<R: Rows, L: AsRef<[T]>, T: Clone> Rows for Beside<R, L, T> {
    type Row = (R::Row, T);

    fn row(&self, index: u64) -> Option<Self::Row> {
        self.0.row(index).zip(self.1.row(index))
    }
}

impl EpochProducer<Range<u64>> {
    /// One epoch of the numbers in `range`, which must not be empty.
    pub fn range(range: Range<u64>) -> Result<Self, SettingError> {
        Self::new(range.end.saturating_sub(range.start), range)
    }
}

impl<L: AsRef<[T]>, T: Clone> EpochProducer<Items<L, T>> {
    /// One epoch of the items in an array, slice or vector, which must not be empty.
    pub fn items(list: L) -> Result<Self, SettingError> {
        Self::new(list.as_ref().len() as u64, Items(list, PhantomData))
    }
}

impl<R: Rows> EpochProducer<R> {
    fn new(len: u64, rows: R) -> Result<Self, SettingError> {
        if len == 0 {
            return Err(SettingError::NoRows);
        }
        Ok(Self { rows, len, epochs: Some(1), shuffled: None, epoch: 0, position: 0 })
    }

    /// Pairs each row with the item at the same place in `list`, which must be as long.
    pub fn beside<L: AsRef<[T]>, T: Clone>(
        self,
        list: L,
    ) -> Result<EpochProducer<Beside<R, L, T>>, SettingError> {
        let Self { rows, len, epochs, shuffled, epoch, position } = self;
        let found = list.as_ref().len() as u64;
        if found != len {
            return Err(SettingError::UnequalLengths { expected: len, found });
        }
        let rows = Beside(rows, Items(list, PhantomData));
        Ok(EpochProducer { rows, len, epochs, shuffled, epoch, position })
    }

    /// Ends after `count` epochs, which must be at least 1.
    pub fn epochs(self, count: u64) -> Result<Self, SettingError> {
        if count == 0 {
            return Err(SettingError::NoEpochs);
        }
        Ok(Self { epochs: Some(count), ..self })
    }

    /// Never ends.
    pub fn forever(self) -> Self {
        Self { epochs: None, ..self }
    }

    /// Gives each epoch a random order of its own.
    pub fn shuffle(self, seed: u64) -> Self {
        Self { shuffled: Some((seed, self.order(seed))), ..self }
    }

    /// The epoch of the next row, counted from 0.
    pub const fn epoch(&self) -> u64 {
        self.epoch
    }

    fn order(&self, seed: u64) -> Permutation {
        Permutation::new(&mut Philox::for_epoch(seed, self.epoch), self.len)
    }

    fn go_to(&mut self, epoch: u64, position: u64) {
        (self.epoch, self.position) = (epoch, position);
        self.shuffled = self.shuffled.map(|(seed, _)| (seed, self.order(seed)));
    }

    fn settings(&self) -> [(&'static str, u64); 3] {
        let seed = self.shuffled.map(|(seed, _)| seed);
        [("rows", self.len), ("shuffling", seed.is_some().into()), ("seed", seed.unwrap_or(0))]
    }
}

impl<R: Rows> Iterator for EpochProducer<R> {
    type Item = R::Row;

    fn next(&mut self) -> Option<R::Row> {
        if self.epochs.is_some_and(|epochs| self.epoch >= epochs) {
            return None;
        }
        let index = match &self.shuffled {
            Some((_, order)) => order.get(self.position)?,
            None => self.position,
        };
        self.position += 1;
        if self.position == self.len {
            self.go_to(self.epoch.wrapping_add(1), 0);
        }
        self.rows.row(index)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.epochs.and_then(|epochs| {
            let rows = u128::from(epochs.saturating_sub(self.epoch)) * u128::from(self.len);
            usize::try_from(rows.saturating_sub(self.position.into())).ok()
        });
        (left.unwrap_or(usize::MAX), left)
    }
}

/// The number of epochs is not saved, so a run can be resumed and made longer.
impl<R: Rows> Snapshot for EpochProducer<R> {
    const KIND: [u8; 4] = *b"prod";
    const VERSION: u8 = 1;

    fn write_state<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        self.settings().into_iter().try_for_each(|(_, value)| sink.write_varint(value))?;
        sink.write_varint(self.epoch)?;
        sink.write_varint(self.position)
    }

    fn read_state(&mut self, _: u8, mut state: Cursor<'_>) -> Result<(), RestoreError> {
        for (name, value) in self.settings() {
            state.expect_setting(name, value)?;
        }
        let (epoch, out_of_range) = (state.varint()?, state.malformed(Fault::OutOfRange));
        let position = Some(state.varint()?).filter(|&at| at < self.len).ok_or(out_of_range)?;
        self.go_to(epoch, position);
        Ok(())
    }
}
