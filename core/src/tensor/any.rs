use core::fmt;

use super::{AnyValues, DType, Dense, Index, PartialShape, Ragged, Sparse, Values};

/// A borrowed tensor whose kind, dtype and index width are known only at run time.
///
/// Any view becomes one with `into`, without copying.
#[derive(Clone, Copy, PartialEq)]
pub enum AnyTensor<'a> {
    /// A dense tensor.
    Dense(Dense<AnyValues<'a>>),
    /// A sparse tensor with 64-bit indices.
    Sparse(Sparse<'a, AnyValues<'a>, i64>),
    /// A sparse tensor with 32-bit indices.
    Sparse32(Sparse<'a, AnyValues<'a>, i32>),
    /// A ragged tensor with 64-bit splits.
    Ragged(Ragged<'a, AnyValues<'a>, i64>),
    /// A ragged tensor with 32-bit splits.
    Ragged32(Ragged<'a, AnyValues<'a>, i32>),
}

/// Evaluates `$body` with `$view` bound to whichever view `$any` holds.
macro_rules! with_view {
    ($any:expr, $view:ident => $body:expr) => {
        match $any {
            AnyTensor::Dense($view) => $body,
            AnyTensor::Sparse($view) => $body,
            AnyTensor::Sparse32($view) => $body,
            AnyTensor::Ragged($view) => $body,
            AnyTensor::Ragged32($view) => $body,
        }
    };
}

impl<'a> AnyTensor<'a> {
    /// Every value that is stored, in order.
    pub fn values(&self) -> AnyValues<'a> {
        with_view!(self, view => view.values())
    }

    /// The type of the values.
    pub fn dtype(&self) -> DType {
        self.values().dtype()
    }

    /// The shape, in which only ragged dimensions are unknown.
    #[allow(clippy::useless_conversion, reason = "only a ragged shape is partial already")]
    pub fn shape(&self) -> PartialShape {
        with_view!(self, view => view.shape().into())
    }
}

impl<'a, V: Values + 'a> From<Dense<V>> for AnyTensor<'a> {
    fn from(dense: Dense<V>) -> Self {
        Self::Dense(dense.erase())
    }
}

impl<'a, V: Values + 'a, I: Index> From<Sparse<'a, V, I>> for AnyTensor<'a> {
    fn from(sparse: Sparse<'a, V, I>) -> Self {
        I::any_sparse(sparse.erase())
    }
}

impl<'a, V: Values + 'a, I: Index> From<Ragged<'a, V, I>> for AnyTensor<'a> {
    fn from(ragged: Ragged<'a, V, I>) -> Self {
        I::any_ragged(ragged.erase())
    }
}

/// Picks the variant of [`AnyTensor`] for an index width.
pub trait Variants: Sized {
    fn any_sparse<'a>(sparse: Sparse<'a, AnyValues<'a>, Self>) -> AnyTensor<'a>;

    fn any_ragged<'a>(ragged: Ragged<'a, AnyValues<'a>, Self>) -> AnyTensor<'a>;
}

macro_rules! variants {
    ($index:ty => $sparse:ident, $ragged:ident) => {
        impl Variants for $index {
            fn any_sparse<'a>(sparse: Sparse<'a, AnyValues<'a>, Self>) -> AnyTensor<'a> {
                AnyTensor::$sparse(sparse)
            }

            fn any_ragged<'a>(ragged: Ragged<'a, AnyValues<'a>, Self>) -> AnyTensor<'a> {
                AnyTensor::$ragged(ragged)
            }
        }
    };
}

variants!(i32 => Sparse32, Ragged32);
variants!(i64 => Sparse, Ragged);

impl fmt::Display for AnyTensor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_view!(self, view => fmt::Display::fmt(view, f))
    }
}

impl fmt::Debug for AnyTensor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_view!(self, view => fmt::Debug::fmt(view, f))
    }
}
