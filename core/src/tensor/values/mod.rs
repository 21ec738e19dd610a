//! Flat runs of values, and the stores that they are written to.

mod any;
mod any_list;
mod store;
mod strings;

pub use any::{AnyValue, AnyValues};
pub use any_list::AnyList;
pub use store::{Append, AppendSlots, Store};
pub use strings::{StringList, Strings};

use core::fmt;
use core::ops::Range;

use super::{DType, Scalar, TensorError};

/// A borrowed, flat run of values: `&[T]` for a [`Scalar`], [`Strings`] or [`AnyValues`].
///
/// Every tensor and operation is written once over this trait.
pub trait Values: Copy + fmt::Debug + Run {
    /// One value: `T`, `&[u8]` or [`AnyValue`].
    type Item: Copy + fmt::Debug + PartialEq;

    /// The type of the values.
    fn dtype(&self) -> DType;

    /// How many values there are.
    fn len(&self) -> usize;

    /// Whether there are none.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value at `index`.
    fn item(&self, index: usize) -> Option<Self::Item>;

    /// The values in order.
    #[inline]
    fn items(self) -> impl DoubleEndedIterator<Item = Self::Item> + Clone {
        (0..self.len()).filter_map(move |index| self.item(index))
    }

    /// The values in `range`, without copying.
    #[inline]
    fn slice(&self, range: Range<usize>) -> Option<Self> {
        TensorError::check_range(&range, self.len()).ok().map(|()| self.run(range))
    }

    /// What TensorFlow pads this dtype with: 0, `false` or the empty string.
    fn zero(&self) -> Self::Item;

    /// The same values with their dtype known only at run time.
    fn erase<'a>(self) -> AnyValues<'a>
    where
        Self: 'a;

    /// The same value with its dtype known only at run time.
    ///
    /// No part of the API: stores use it, and every implementation is in this crate.
    #[doc(hidden)]
    fn erase_item<'a>(item: Self::Item) -> AnyValue<'a>
    where
        Self: 'a;
}

/// Seals [`Values`], and slices them where a tensor's invariant keeps the range in bounds.
pub trait Run {
    #[must_use]
    fn run(&self, range: Range<usize>) -> Self;
}

/// [`Values`] that [`AnyValues`] can be turned back into.
pub trait FromAny<'a>: Values {
    /// The same values, if they have this type.
    fn from_any(values: AnyValues<'a>) -> Result<Self, TensorError>;
}

/// [`Values`], or a reference to an array of scalars, so that constructors take `&[1, 2, 3]`.
pub trait IntoValues {
    /// What it stands for.
    type Values: Values;

    /// The values.
    fn into_values(self) -> Self::Values;
}

impl<V: Values> IntoValues for V {
    type Values = V;

    #[inline]
    fn into_values(self) -> V {
        self
    }
}

impl<'a, T: Scalar, const N: usize> IntoValues for &'a [T; N] {
    type Values = &'a [T];

    #[inline]
    fn into_values(self) -> &'a [T] {
        self
    }
}

impl<T: Scalar> Run for &[T] {
    #[inline]
    fn run(&self, range: Range<usize>) -> Self {
        &self[range]
    }
}

impl<T: Scalar> Values for &[T] {
    type Item = T;

    #[inline]
    fn dtype(&self) -> DType {
        T::DTYPE
    }

    #[inline]
    fn len(&self) -> usize {
        <[T]>::len(self)
    }

    #[inline]
    fn item(&self, index: usize) -> Option<T> {
        self.get(index).copied()
    }

    #[inline]
    fn items(self) -> impl DoubleEndedIterator<Item = T> + Clone {
        self.iter().copied()
    }

    #[inline]
    fn zero(&self) -> T {
        T::default()
    }

    #[inline]
    fn erase<'a>(self) -> AnyValues<'a>
    where
        Self: 'a,
    {
        AnyValues::fixed(T::DTYPE, bytemuck::cast_slice(self))
    }

    #[inline]
    fn erase_item<'a>(item: T) -> AnyValue<'a>
    where
        Self: 'a,
    {
        item.into()
    }
}

impl<'a, T: Scalar> FromAny<'a> for &'a [T] {
    #[inline]
    fn from_any(values: AnyValues<'a>) -> Result<Self, TensorError> {
        values.as_slice()
    }
}
