use core::ops::Range;

use crate::buffer::{Buffer, List};
use crate::tensor::{
    AnyList, AnyValues, Append, DType, Scalar, Store, StringList, Strings, TensorError, Values,
};

/// Every [`Store`], as something that can take its own values.
///
/// The bound `for<'a> Append<Self::Values<'a>>` would say the same, but the compiler
/// then asks for `'static` buffers.
pub trait Restack: Append<Self::Nothing> {
    type Nothing: Values;

    /// No values.
    fn nothing(dtype: DType) -> Self::Nothing;

    /// Adds a range of the values in `source`.
    fn copy_from(&mut self, source: &Self, range: Range<usize>) -> Result<(), TensorError>;

    /// Adds the first value of `source`, `count` times.
    fn repeat_first(&mut self, source: &Self, count: usize) -> Result<(), TensorError>;
}

macro_rules! restack_methods {
    ($values:ty) => {
        #[inline]
        fn copy_from(&mut self, source: &Self, range: Range<usize>) -> Result<(), TensorError> {
            let out_of_range = TensorError::OutOfRange { index: range.end, len: range.start };
            self.push_all(source.values().slice(range).ok_or(out_of_range)?)
        }

        #[inline]
        fn repeat_first(&mut self, source: &Self, count: usize) -> Result<(), TensorError> {
            let first = source.values().item(0).ok_or(TensorError::NoInputs)?;
            Append::<$values>::push_repeated(self, first, count)
        }
    };
}

impl<T: Scalar, B: Buffer<Item = T>> Restack for List<B> {
    type Nothing = &'static [T];

    fn nothing(_: DType) -> Self::Nothing {
        &[]
    }

    restack_methods!(&[T]);
}

impl<B: Buffer<Item = u8>, O: Buffer<Item = u32>> Restack for StringList<B, O> {
    type Nothing = Strings<'static>;

    fn nothing(_: DType) -> Self::Nothing {
        Strings::EMPTY
    }

    restack_methods!(Strings<'_>);
}

impl<W: Buffer<Item = u64>, O: Buffer<Item = u32>> Restack for AnyList<W, O> {
    type Nothing = AnyValues<'static>;

    fn nothing(dtype: DType) -> Self::Nothing {
        AnyValues::empty(dtype)
    }

    restack_methods!(AnyValues<'_>);
}
