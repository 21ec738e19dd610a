use std::fmt;

use feedline_alloc::batch::{Batcher, Column, Columns, PushBlank};

use super::Stack;

/// How elements of type `T` are batched. A plain number converts to [`Batching::new`].
///
/// ```
/// use feedline::batch::Batching;
/// use feedline::iter::Dataset;
///
/// let words = ["a", "long", "be", "line", "of"].map(Ok).into_iter();
/// let short_and_long = Batching::by_length([3], [3, 2], |word: &&str| word.len());
/// let mut batches = words.batch(short_and_long)?;
/// assert_eq!(*batches.next().unwrap()?, ["long", "line"]);
/// assert_eq!(*batches.next().unwrap()?, ["a", "be", "of"]);
/// # Ok::<(), feedline::Error>(())
/// ```
#[must_use]
pub struct Batching<T, C = Stack<T>> {
    /// One for each bucket. Without boundaries there is one bucket.
    pub(super) sizes: Vec<usize>,
    pub(super) boundaries: Vec<usize>,
    pub(super) pads_to_boundaries: bool,
    pub(super) length: Option<Length<T>>,
    pub(crate) column: C,
    pub(super) remainder: Remainder<C>,
}

pub(super) type Length<T> = Box<dyn FnMut(&T) -> usize + Send>;

pub(super) enum Remainder<C> {
    Keep,
    Drop,
    /// Holds [`Batcher::pad_remainder`], which not every column has.
    Pad(fn(Batcher<C>) -> Batcher<C>),
}

impl<T> Batching<T> {
    /// Batches of `size` elements, each a `Vec<T>`. A short last batch is kept.
    pub fn new(size: usize) -> Self {
        Self {
            sizes: vec![size],
            boundaries: Vec::new(),
            pads_to_boundaries: false,
            length: None,
            column: Stack::new(),
            remainder: Remainder::Keep,
        }
    }

    /// Batches of elements of like `length`, sorted into [`Buckets`](crate::batch::Buckets) by
    /// `boundaries`. `sizes` has a batch size for each bucket, so one more than those.
    ///
    /// A full bucket is given at once, and the others at the end, shortest lengths first.
    pub fn by_length(
        boundaries: impl Into<Vec<usize>>,
        sizes: impl Into<Vec<usize>>,
        length: impl FnMut(&T) -> usize + Send + 'static,
    ) -> Self {
        let length: Option<Length<T>> = Some(Box::new(length));
        Self { sizes: sizes.into(), boundaries: boundaries.into(), length, ..Self::new(1) }
    }

    /// Assembles each batch as one [`ElementBatch`](crate::batch::ElementBatch) of tensors.
    pub fn columns(self, columns: Columns) -> Batching<T, Columns> {
        let Self { sizes, boundaries, pads_to_boundaries, length, remainder, .. } = self;
        let remainder = match remainder {
            Remainder::Keep => Remainder::Keep,
            Remainder::Drop => Remainder::Drop,
            Remainder::Pad(_) => Remainder::Pad(Batcher::pad_remainder),
        };
        Batching { sizes, boundaries, pads_to_boundaries, length, column: columns, remainder }
    }
}

impl<T> Batching<T, Columns> {
    /// Pads each bucket to its greatest length, not to the largest in the batch, so that a
    /// model sees few shapes. An element that reaches the last boundary is an error.
    pub fn pad_to_boundaries(self) -> Self {
        Self { pads_to_boundaries: true, ..self }
    }
}

impl<T, C: Column> Batching<T, C> {
    /// Drops a short last batch, and counts its elements as dropped.
    pub fn drop_remainder(self) -> Self {
        Self { remainder: Remainder::Drop, ..self }
    }

    /// Fills a short last batch with blank rows, which [`mask`](crate::batch::AssembledBatch::mask)
    /// tells apart. In a `Vec<T>` they are `T::default()`.
    /// For a type that has no default, set the [`columns`](Batching::columns) first.
    pub fn pad_remainder(self) -> Self
    where
        C: PushBlank,
    {
        Self { remainder: Remainder::Pad(Batcher::pad_remainder), ..self }
    }
}

impl<T> From<usize> for Batching<T> {
    fn from(size: usize) -> Self {
        Self::new(size)
    }
}

impl<T, C> fmt::Debug for Batching<T, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut batching = f.debug_struct("Batching");
        batching.field("sizes", &self.sizes).field("boundaries", &self.boundaries);
        batching.finish_non_exhaustive()
    }
}
