use crate::buffer::{Buffer, List};
use crate::tensor::{
    AnyList, AnyValues, Index, Scalar, Sparse, SparseBuilder, StringList, Strings, TensorError,
};

/// A [`SparseBuilder`] that a [`SparseTable`](super::SparseTable) can stack its tensors in.
///
/// Every one is. Its dtype must be theirs; it takes on their rank.
pub trait SparseOutput: Stack {}

impl<T: Stack> SparseOutput for T {}

pub trait Stack {
    fn clear(&mut self);

    fn push(&mut self, row: Sparse<'_, AnyValues<'_>>) -> Result<(), TensorError>;
}

macro_rules! stack {
    ($([$($generics:tt)*] $store:ty => $values:ty;)+) => {$(
        impl<$($generics)*, B: Buffer<Item: Index>> Stack for SparseBuilder<$store, B> {
            fn clear(&mut self) {
                SparseBuilder::clear(self);
            }

            fn push(&mut self, row: Sparse<'_, AnyValues<'_>>) -> Result<(), TensorError> {
                if self.is_empty() {
                    self.reset(row.shape())?;
                }
                SparseBuilder::push(self, row.typed::<$values>()?)
            }
        }
    )+};
}

stack! {
    [V: Buffer<Item: Scalar>] List<V> => &[V::Item];
    [V: Buffer<Item = u8>, O: Buffer<Item = u32>] StringList<V, O> => Strings<'_>;
    [W: Buffer<Item = u64>, O: Buffer<Item = u32>] AnyList<W, O> => AnyValues<'_>;
}
