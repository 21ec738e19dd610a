use core::ops::{Deref, Range};

use super::{BatchError, Column, PushBlank, PushRow};

/// Gathers rows in a [`Column`] until they make a batch.
///
/// After each [`push`](Self::push) or [`flush`](Self::flush), ask
/// [`advance`](Self::advance) whether there is one, and read it from
/// [`current`](Self::current). A refused call changes nothing.
#[derive(Clone, Debug)]
pub struct Batcher<C> {
    column: C,
    size: usize,
    remainder: Remainder<C>,
    /// How many rows of the column were pushed, and how many blanks follow them.
    rows: usize,
    blanks: usize,
    phase: Phase,
    dropped: u64,
}

#[derive(Clone, Debug)]
enum Remainder<C> {
    Keep,
    Drop,
    Pad(fn(&mut C) -> Result<(), BatchError>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Gathering,
    /// The batch is complete, and `advance` has not reported it yet.
    Whole,
    /// The batch is the current one, until the next call.
    Current,
}

impl<C: Column> Batcher<C> {
    /// A batcher of `size` rows at a time, which keeps a short last batch.
    pub fn new(size: usize, mut column: C) -> Result<Self, BatchError> {
        if size == 0 {
            return Err(BatchError::ZeroSize);
        }
        column.keep_rows(0);
        let (remainder, phase) = (Remainder::Keep, Phase::Gathering);
        Ok(Self { column, size, remainder, rows: 0, blanks: 0, phase, dropped: 0 })
    }

    /// Drops a short last batch, and counts its rows in [`dropped`](Self::dropped).
    #[must_use]
    pub fn drop_remainder(self) -> Self {
        Self { remainder: Remainder::Drop, ..self }
    }

    /// Fills a short last batch with blank rows, which [`AssembledBatch::mask`] tells apart.
    #[must_use]
    pub fn pad_remainder(self) -> Self
    where
        C: PushBlank,
    {
        Self { remainder: Remainder::Pad(C::push_blank), ..self }
    }

    /// Adds a row.
    #[inline]
    pub fn push<R>(&mut self, row: R) -> Result<(), BatchError>
    where
        C: PushRow<R>,
    {
        self.resume_gathering()?;
        let is_last = self.rows + 1 == self.size;
        let pushed = self.column.push_row(row);
        pushed
            .and_then(|()| if is_last { self.finish(0) } else { Ok(()) })
            .inspect_err(|_| self.column.keep_rows(self.rows))?;
        self.rows += 1;
        Ok(())
    }

    /// Ends the batch short, at the end of the input or of an epoch. More rows may follow.
    pub fn flush(&mut self) -> Result<(), BatchError> {
        if self.resume_gathering().is_err() || self.rows == 0 {
            return Ok(());
        }
        let finished = match self.remainder {
            Remainder::Keep => self.finish(0),
            Remainder::Drop => {
                self.discard();
                Ok(())
            }
            Remainder::Pad(push_blank) => (self.rows..self.size)
                .try_for_each(|_| push_blank(&mut self.column))
                .and_then(|()| self.finish(self.size - self.rows)),
        };
        finished.inspect_err(|_| self.column.keep_rows(self.rows))
    }

    /// Gives up the rows that are held, and counts them as dropped.
    pub fn discard(&mut self) {
        self.dropped += self.len() as u64;
        self.clear();
    }

    /// Says whether a new batch is whole, and makes it the current one.
    #[must_use = "the batch is gone at the next push"]
    #[inline]
    pub fn advance(&mut self) -> bool {
        let is_whole = self.phase == Phase::Whole;
        if is_whole {
            self.phase = Phase::Current;
        }
        is_whole
    }

    /// The batch that [`advance`](Self::advance) has just reported. At any other time it is
    /// unfinished, and none of its rows counts as real.
    #[inline]
    pub fn current(&self) -> AssembledBatch<C::View<'_>> {
        let real_len = if self.phase == Phase::Current { self.rows } else { 0 };
        AssembledBatch { data: self.column.view_rows(), real_len, blanks: self.blanks }
    }

    /// Takes the current batch out of the column with `take`, in place of borrowing it.
    ///
    /// No part of the API: public for `feedline`.
    #[doc(hidden)]
    pub fn take_current<D>(&mut self, take: impl FnOnce(&mut C) -> D) -> Option<AssembledBatch<D>> {
        let batch = (self.phase == Phase::Current).then(|| AssembledBatch {
            data: take(&mut self.column),
            real_len: self.rows,
            blanks: self.blanks,
        });
        batch.inspect(|_| self.clear())
    }

    /// How many rows are held, and not yet part of a batch that was handed out.
    pub fn len(&self) -> usize {
        if self.phase == Phase::Current { 0 } else { self.rows }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many rows have been dropped in all.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    #[inline]
    fn resume_gathering(&mut self) -> Result<(), BatchError> {
        match self.phase {
            Phase::Gathering => {}
            Phase::Whole => return Err(BatchError::Full),
            Phase::Current => self.clear(),
        }
        Ok(())
    }

    fn finish(&mut self, blanks: usize) -> Result<(), BatchError> {
        self.column.finish_rows()?;
        (self.phase, self.blanks) = (Phase::Whole, blanks);
        Ok(())
    }

    fn clear(&mut self) {
        self.column.keep_rows(0);
        (self.phase, self.rows, self.blanks) = (Phase::Gathering, 0, 0);
    }
}

/// The data of one batch, to which it dereferences, and which of its rows are real.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct AssembledBatch<D> {
    data: D,
    real_len: usize,
    blanks: usize,
}

impl<D> AssembledBatch<D> {
    /// How many rows came from the input. Any after them are blank.
    pub const fn real_len(&self) -> usize {
        self.real_len
    }

    /// For each row, whether it is real.
    pub fn mask(&self) -> impl ExactSizeIterator<Item = bool> + use<D> {
        let real_len = self.real_len;
        (0..real_len + self.blanks).map(move |row| row < real_len)
    }

    /// The batch of some of these `rows`, whose data is `piece`.
    ///
    /// No part of the API: public for `feedline-alloc`.
    #[doc(hidden)]
    pub fn with_piece(&self, rows: Range<usize>, piece: D) -> Self {
        let real_len = self.real_len.saturating_sub(rows.start).min(rows.len());
        Self { data: piece, real_len, blanks: rows.len() - real_len }
    }

    /// The data alone.
    pub fn into_data(self) -> D {
        self.data
    }
}

impl<D> Deref for AssembledBatch<D> {
    type Target = D;

    fn deref(&self) -> &D {
        &self.data
    }
}
