//! The values in a saver, as bytes for its snapshot.

use super::Live;
use crate::buffer::{Buffer, TooSmall};
use crate::wire::{Cursor, Fault, RestoreError, Sink};

/// A key, state, context or store of steps that a saver's snapshot can hold.
///
/// Numbers, arrays, tuples and `heapless` strings have it; so do `Vec` and `String`
/// in a saver on the heap. `B` is the saver's buffer of slots, and is there only
/// so that the alloc layer can add those. Implement it for any `B`:
///
/// ```
/// use feedline_core::sequence::Persist;
/// use feedline_core::wire::{Cursor, RestoreError, Sink};
///
/// struct Lstm { hidden: [f32; 8], cell: [f32; 8] }
///
/// impl<B> Persist<B> for Lstm {
///     fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
///         Persist::<B>::write(&(self.hidden, self.cell), sink)
///     }
///
///     fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
///         Persist::<B>::read(bytes).map(|(hidden, cell)| Self { hidden, cell })
///     }
/// }
/// ```
pub trait Persist<B>: Sized {
    /// Writes the value, the same on any word size.
    fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error>;

    /// Reads what [`write`](Self::write) wrote.
    fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError>;
}

macro_rules! persist_numbers {
    ($($number:ty),+) => {$(
        impl<B> Persist<B> for $number {
            fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
                sink.write(&self.to_le_bytes())
            }

            fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
                Ok(Self::from_le_bytes(bytes.array()?))
            }
        }
    )+};
}

persist_numbers!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

macro_rules! persist_tuples {
    ($(($($field:tt $name:ident),*))+) => {$(
        #[allow(unused_variables, reason = "the empty tuple has no bytes")]
        impl<B, $($name: Persist<B>),*> Persist<B> for ($($name,)*) {
            fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
                $(self.$field.write(sink)?;)*
                Ok(())
            }

            fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
                Ok(($($name::read(bytes)?,)*))
            }
        }
    )+};
}

persist_tuples!(() (0 T, 1 U) (0 T, 1 U, 2 V) (0 T, 1 U, 2 V, 3 X));

impl<B> Persist<B> for usize {
    fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
        sink.write_varint(*self as u64)
    }

    fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
        Ok(bytes.count()?)
    }
}

impl<B> Persist<B> for bool {
    fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
        sink.write(&[u8::from(*self)])
    }

    fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
        Ok(bytes.count_up_to(1)? == 1)
    }
}

impl<B, T: Persist<B>, const N: usize> Persist<B> for [T; N] {
    fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
        self.iter().try_for_each(|item| item.write(sink))
    }

    fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
        let mut items = heapless::Vec::<T, N>::new();
        while !items.is_full() {
            items.extend([T::read(bytes)?]);
        }
        items.into_array().map_err(|items| TooSmall { needed: N, capacity: items.len() }.into())
    }
}

impl<B, const N: usize> Persist<B> for heapless::String<N> {
    fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
        sink.write_varint(self.len() as u64)?;
        sink.write(self.as_bytes())
    }

    fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
        let (not_text, len) = (bytes.malformed(Fault::NotUtf8), bytes.count()?);
        let text = str::from_utf8(bytes.bytes(len)?).map_err(|_| not_text)?;
        Ok(text.try_into().map_err(|_| TooSmall { needed: len, capacity: N })?)
    }
}

impl<B, L: Buffer + Persist<B>> Persist<B> for Live<L> {
    fn write<W: Sink>(&self, sink: &mut W) -> Result<(), W::Error> {
        self.backlog.write(sink)?;
        sink.write_varint(self.len as u64)
    }

    fn read(bytes: &mut Cursor<'_>) -> Result<Self, RestoreError> {
        let backlog = L::read(bytes)?;
        Ok(Self { len: bytes.count_up_to(backlog.slots().len())?, backlog })
    }
}
