use super::Values;
use crate::buffer::{Buffer, List};
use crate::tensor::{DType, Scalar, TensorError};

/// Where an operation puts its [`Values`]: a [`List`] of a [`Scalar`], a
/// [`StringList`](super::StringList) or an [`AnyList`](super::AnyList).
///
/// A refused call adds nothing.
pub trait Store: Sealed {
    /// The values as they are lent out.
    type Values<'a>: Values
    where
        Self: 'a;

    /// What has been stored.
    fn values(&self) -> Self::Values<'_>;

    /// Keeps at most the first `len` values.
    fn truncate(&mut self, len: usize);

    /// Empties the store for values of `dtype`. A store of one fixed dtype refuses any other.
    #[inline]
    fn reset(&mut self, dtype: DType) -> Result<(), TensorError> {
        dtype.require(self.values().dtype())?;
        self.truncate(0);
        Ok(())
    }

    /// Makes room for `count` more values; for strings, for their offsets.
    fn reserve_values(&mut self, count: usize) -> Result<(), TensorError>;

    /// Adds `count` times 0, `false` or the empty string.
    fn push_zeros(&mut self, count: usize) -> Result<(), TensorError>;
}

pub trait Sealed {}

/// A [`Store`] that takes values of type `V`: its own type, or any for an
/// [`AnyList`](super::AnyList), which checks the dtype at run time.
pub trait Append<V: Values>: Store {
    /// Adds all of `values`.
    fn push_all(&mut self, values: V) -> Result<(), TensorError>;

    /// Adds `item`, `count` times.
    fn push_repeated(&mut self, item: V::Item, count: usize) -> Result<(), TensorError>;

    /// Adds the items of `values` at `places`, which exist. It may fail part-way.
    #[doc(hidden)]
    #[inline]
    fn push_gathered(
        &mut self,
        values: V,
        mut places: impl ExactSizeIterator<Item = usize>,
    ) -> Result<(), TensorError> {
        places.try_for_each(|place| self.push_all(values.run(place..place + 1)))
    }

    /// Adds `count` values: `items` at their places, which are below `count`, and `fill`
    /// elsewhere. It may fail part-way, or stop with `false` at a place that does not rise.
    #[doc(hidden)]
    #[inline]
    fn push_scattered(
        &mut self,
        count: usize,
        fill: V::Item,
        items: impl Iterator<Item = (usize, V::Item)>,
    ) -> Result<bool, TensorError> {
        let mut written = 0;
        for (place, item) in items {
            let Some(gap) = place.checked_sub(written) else { return Ok(false) };
            self.push_repeated(fill, gap)?;
            self.push_repeated(item, 1)?;
            written = place + 1;
        }
        self.push_repeated(fill, count - written).map(|()| true)
    }
}

/// A [`Store`] into which values of type `T` can be computed or decoded in place.
pub trait AppendSlots<T: Scalar>: Store {
    /// Adds `count` slots and lends them to be filled. They hold stale values until then.
    fn push_slots(&mut self, count: usize) -> Result<&mut [T], TensorError>;
}

impl<B> Sealed for List<B> {}

impl<B: Buffer<Item: Scalar>> Store for List<B> {
    type Values<'a>
        = &'a [B::Item]
    where
        Self: 'a;

    #[inline]
    fn values(&self) -> &[B::Item] {
        self
    }

    #[inline]
    fn truncate(&mut self, len: usize) {
        List::truncate(self, len);
    }

    #[inline]
    fn reserve_values(&mut self, count: usize) -> Result<(), TensorError> {
        Ok(self.reserve(count)?)
    }

    #[inline]
    fn push_zeros(&mut self, count: usize) -> Result<(), TensorError> {
        self.push_repeated(B::Item::default(), count)
    }
}

impl<T: Scalar, B: Buffer<Item = T>> AppendSlots<T> for List<B> {
    #[inline]
    fn push_slots(&mut self, count: usize) -> Result<&mut [T], TensorError> {
        Ok(self.append(count)?)
    }
}

impl<T: Scalar, B: Buffer<Item = T>> Append<&[T]> for List<B> {
    #[inline]
    fn push_all(&mut self, values: &[T]) -> Result<(), TensorError> {
        Ok(self.extend_from_slice(values)?)
    }

    #[inline]
    fn push_repeated(&mut self, item: T, count: usize) -> Result<(), TensorError> {
        self.append(count)?.fill(item);
        Ok(())
    }

    #[inline]
    fn push_gathered(
        &mut self,
        values: &[T],
        places: impl ExactSizeIterator<Item = usize>,
    ) -> Result<(), TensorError> {
        let slots = self.append(places.len())?;
        slots.iter_mut().zip(places).for_each(|(slot, place)| *slot = values[place]);
        Ok(())
    }

    #[inline]
    fn push_scattered(
        &mut self,
        count: usize,
        fill: T,
        items: impl Iterator<Item = (usize, T)>,
    ) -> Result<bool, TensorError> {
        Ok(scatter(self.append(count)?, fill, items))
    }
}

/// Fills `slots` a block at a time, just ahead of the `items`, so that they land in the cache.
/// Returns whether their places rose.
///
/// Out of line, so that a `fill` of 0 does not become a `memset`: that may write past the cache,
/// and every item then misses it.
#[inline(never)]
fn scatter<T: Scalar>(slots: &mut [T], fill: T, items: impl Iterator<Item = (usize, T)>) -> bool {
    const BLOCK: usize = 512;
    let (mut filled, mut next_place) = (0, 0);
    for (place, item) in items {
        if place < next_place {
            return false;
        }
        while place >= filled {
            match slots[filled..].first_chunk_mut::<BLOCK>() {
                Some(block) => block.fill(fill),
                None => slots[filled..].fill(fill),
            }
            filled += BLOCK;
        }
        (slots[place], next_place) = (item, place + 1);
    }
    slots.get_mut(filled..).unwrap_or_default().fill(fill);
    true
}
