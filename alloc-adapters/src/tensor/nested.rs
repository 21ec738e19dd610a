//! Tensors from nested lists.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Bf16, Bytes, Content, F16, Strings, TensorError};

/// A value, or lists of values nested to one depth: arrays, slices and vectors of a
/// [`Scalar`](super::Scalar), `&str` or `String`.
pub trait Nested<T: Content>: Walk<T> {}

impl<T: Content, N: Walk<T> + ?Sized> Nested<T> for N {}

pub trait Walk<T: Content> {
    const RANK: usize;

    /// Tells `visitor` of everything in `self`, which lies inside `depth` lists.
    fn walk(&self, depth: usize, visitor: &mut impl Visitor<T>) -> Result<(), TensorError>;
}

pub trait Visitor<T: Content> {
    fn value(&mut self, one: T::Values<'_>) -> Result<(), TensorError>;

    /// A list of `len` items, inside `depth` others, has ended.
    fn list(&mut self, depth: usize, len: usize) -> Result<(), TensorError>;
}

macro_rules! leaves {
    ($($leaf:ty => $content:ty),*; $one:expr) => {$(
        impl Walk<$content> for $leaf {
            const RANK: usize = 0;

            fn walk(&self, _: usize, visitor: &mut impl Visitor<$content>) -> Result<(), TensorError> {
                visitor.value($one(self))
            }
        }
    )*};
}

leaves!(i8 => i8, i16 => i16, i32 => i32, i64 => i64, bool => bool; core::slice::from_ref);
leaves!(u8 => u8, u16 => u16, u32 => u32, u64 => u64; core::slice::from_ref);
leaves!(F16 => F16, Bf16 => Bf16, f32 => f32, f64 => f64; core::slice::from_ref);
leaves!(&str => Bytes, String => Bytes; one_string);

fn one_string(text: &str) -> Strings<'_> {
    Strings::one(text.as_bytes())
}

macro_rules! lists {
    ($(($($generics:tt)*) $list:ty),*) => {$(
        impl<T: Content, N: Walk<T>, $($generics)*> Walk<T> for $list {
            const RANK: usize = N::RANK + 1;

            fn walk(&self, depth: usize, visitor: &mut impl Visitor<T>) -> Result<(), TensorError> {
                self.iter().try_for_each(|item| item.walk(depth + 1, visitor))?;
                visitor.list(depth, self.len())
            }
        }
    )*};
}

lists!(() [N], () &[N], () Vec<N>, (const LEN: usize) [N; LEN]);

/// A [`DenseBuf`](crate::tensor::DenseBuf) from a literal: `dense![[1, 2], [3, 4]]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __dense {
    ($($items:tt)*) => {
        $crate::tensor::DenseBuf::from_nested(&[$($items)*]).expect("a literal has even rows")
    };
}

/// A [`RaggedBuf`](crate::tensor::RaggedBuf) with 64-bit splits from a literal:
/// `ragged![[1, 2], [], [3]]`.
#[doc(hidden)]
#[macro_export]
macro_rules! __ragged {
    (@list $([$($items:tt)*]),+ $(,)?) => { &[$($crate::__ragged!(@list $($items)*)),+][..] };
    (@list $($values:expr),* $(,)?) => { &[$($values),*][..] };
    ($([$($items:tt)*]),+ $(,)?) => {
        $crate::tensor::RaggedBuf::<_, i64>::from_nested($crate::__ragged!(@list $([$($items)*]),+))
            .expect("a literal fits in memory")
    };
}
