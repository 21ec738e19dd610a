//! Dense tensors.

mod builder;
mod ops;

pub use builder::DenseBuilder;

use core::ops::Range;

use super::{AnyValues, DType, FromAny, IntoValues, Scalar, Shape, Store, TensorError, Values};

/// A borrowed tensor with a value at every index, in row-major order.
///
/// `V` is `&[T]`, [`Strings`](super::Strings) or [`AnyValues`].
#[derive(Clone, Copy)]
pub struct Dense<V> {
    values: V,
    shape: Shape,
}

impl<'a, T: Scalar> Dense<&'a [T]> {
    /// The tensor of rank 0 that holds `value`.
    #[inline]
    pub const fn scalar(value: &'a T) -> Self {
        Self { values: core::slice::from_ref(value), shape: Shape::SCALAR }
    }
}

impl<V: Values> Dense<V> {
    /// A tensor of `shape`, which must hold exactly as many values as are given.
    #[inline]
    pub fn new(
        values: impl IntoValues<Values = V>,
        shape: impl Into<Shape>,
    ) -> Result<Self, TensorError> {
        let (values, shape) = (values.into_values(), shape.into());
        TensorError::check_count(shape.count()?, values.len())?;
        Ok(Self { values, shape })
    }

    /// The tensor of rank 1 that holds `values`.
    #[inline]
    pub fn vector(values: impl IntoValues<Values = V>) -> Self {
        let values = values.into_values();
        Self { values, shape: Shape::of([values.len()]) }
    }

    /// For values that are known to fill `shape`.
    #[inline]
    pub(crate) const fn trusted(values: V, shape: Shape) -> Self {
        Self { values, shape }
    }

    /// Makes room for a tensor of `shape` in `out`, and has `fill` add its values, if it has any.
    #[inline]
    pub(crate) fn write<'o, S: Store<Values<'o> = V>>(
        dtype: DType,
        shape: Shape,
        out: &'o mut S,
        fill: impl FnOnce(&mut S) -> Result<(), TensorError>,
    ) -> Result<Self, TensorError> {
        let count = shape.count()?;
        out.reset(dtype)?;
        out.reserve_values(count)?;
        if count > 0 {
            fill(out).inspect_err(|_| out.truncate(0))?;
        }
        Self::new(out.values(), shape)
    }

    /// The values in row-major order.
    #[inline]
    pub fn values(&self) -> V {
        self.values
    }

    /// The size of each dimension.
    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The type of the values.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.values.dtype()
    }

    /// The value at `index`, which has one coordinate for each dimension.
    pub fn get(&self, index: &[usize]) -> Option<V::Item> {
        self.values.item(self.shape.linear_index(index).ok()? as usize)
    }

    /// The tensor at `index` along the first dimension.
    #[inline]
    pub fn row(&self, index: usize) -> Result<Self, TensorError> {
        TensorError::check_index(index, self.shape.dim(0)?)?;
        Ok(Self { shape: self.shape.unbatch()?, ..self.run(index..index + 1) })
    }

    /// Each tensor along the first dimension: TensorFlow's `unstack`.
    pub fn rows(&self) -> Result<impl ExactSizeIterator<Item = Self> + use<V>, TensorError> {
        let (whole, shape) = (*self, self.shape.unbatch()?);
        Ok((0..self.shape.dim(0)?).map(move |row| Self { shape, ..whole.run(row..row + 1) }))
    }

    /// A range of the first dimension, without copying.
    pub fn slice_rows(&self, rows: Range<usize>) -> Result<Self, TensorError> {
        TensorError::check_range(&rows, self.shape.dim(0)?)?;
        Ok(self.run(rows))
    }

    /// Rows that are known to exist.
    #[inline]
    pub(crate) fn run(&self, rows: Range<usize>) -> Self {
        let row_len = self.stride(0);
        let shape = self.shape.with_dim(0, rows.len());
        Self { values: self.values.run(rows.start * row_len..rows.end * row_len), shape }
    }

    /// The tensor with dimensions `outer` to `inner`, which exist, flattened into one.
    pub(crate) fn merge_dims(&self, outer: usize, inner: usize) -> Self {
        let (dims, mut merged) = (self.shape.dims(), self.shape);
        merged.dims_mut().copy_within(inner.., outer);
        merged.dims_mut()[outer] = dims[outer..=inner].iter().product();
        let shape = Shape::within_limit(&merged.dims()[..dims.len() - (inner - outer)]);
        Self { values: self.values, shape }
    }

    /// How many values lie between neighbours along `axis`, which must exist.
    #[inline]
    pub(crate) fn stride(&self, axis: usize) -> usize {
        self.shape.dims()[axis + 1..].iter().product()
    }

    /// The same tensor with its dtype known only at run time.
    #[inline]
    pub fn erase<'a>(self) -> Dense<AnyValues<'a>>
    where
        V: 'a,
    {
        Dense { values: self.values.erase(), shape: self.shape }
    }
}

impl<'a> Dense<AnyValues<'a>> {
    /// The same tensor over `&[T]` or [`Strings`](super::Strings), if that is what it holds.
    #[inline]
    pub fn typed<V: FromAny<'a>>(self) -> Result<Dense<V>, TensorError> {
        Ok(Dense { values: V::from_any(self.values)?, shape: self.shape })
    }
}

impl<V: Values, W: Values> PartialEq<Dense<W>> for Dense<V> {
    fn eq(&self, other: &Dense<W>) -> bool {
        self.shape == other.shape && self.values.erase() == other.values.erase()
    }
}
