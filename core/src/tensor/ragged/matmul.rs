//! Matrix products.

use super::{Ragged, RaggedBuilder, RowPartition};
use crate::buffer::Buffer;
use crate::tensor::{AppendSlots, Index, PartialShape, Scalar, TensorError};

/// A [`Scalar`] that can be multiplied: an integer, which wraps around, `f32` or `f64`.
pub trait Number: Scalar + Arithmetic {}

pub trait Arithmetic {
    /// `self + a * b`, rounded twice on every target.
    #[must_use]
    fn add_product(self, a: Self, b: Self) -> Self;
}

macro_rules! numbers {
    ($($number:ty),* => $add_product:expr) => {$(
        impl Number for $number {}

        impl Arithmetic for $number {
            #[inline]
            fn add_product(self, a: Self, b: Self) -> Self {
                let add_product: fn(Self, Self, Self) -> Self = $add_product;
                add_product(self, a, b)
            }
        }
    )*};
}

numbers!(i8, i16, i32, i64, u8, u16, u32, u64 => |sum, a, b| sum.wrapping_add(a.wrapping_mul(b)));
numbers!(f32, f64 => |sum, a, b| sum + a * b);

/// Which sides of [`Ragged::matmul`] have their last two dimensions swapped first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Transpose {
    /// `a · b`
    #[default]
    Neither,
    /// `aᵀ · b`
    Left,
    /// `a · bᵀ`
    Right,
    /// `aᵀ · bᵀ`
    Both,
}

impl<T: Number, I: Index> Ragged<'_, &[T], I> {
    /// The matrix product with `other`: of two matrices, or row by row of two batches of them.
    ///
    /// Each matrix must have even rows, but those of a batch may differ from each other.
    /// Two matrices give ragged rank 0. Two batches give 1, or 2 if `other` has ragged
    /// rank 2 or its number of columns can vary.
    pub fn matmul<'o, S: AppendSlots<T>, B: Buffer<Item = I>, const LEVELS: usize>(
        &self,
        other: &Ragged<'_, &[T], I>,
        transpose: Transpose,
        out: &'o mut RaggedBuilder<S, B, LEVELS>,
    ) -> Result<Ragged<'o, S::Values<'o>, I>, TensorError> {
        self.matmul_as::<T, S, B, LEVELS>(other, transpose, out)
    }

    /// As [`matmul`](Self::matmul), but in the wider type `U`, such as `i32` for `i8` inputs:
    /// TensorFlow's `output_type`.
    pub fn matmul_as<'o, U, S, B, const LEVELS: usize>(
        &self,
        other: &Ragged<'_, &[T], I>,
        transpose: Transpose,
        out: &'o mut RaggedBuilder<S, B, LEVELS>,
    ) -> Result<Ragged<'o, S::Values<'o>, I>, TensorError>
    where
        U: Number + From<T>,
        S: AppendSlots<U>,
        B: Buffer<Item = I>,
    {
        TensorError::check_rank(self.rank().clamp(2, 3), self.rank())?;
        TensorError::check_rank(self.rank(), other.rank())?;
        let left = matches!(transpose, Transpose::Left | Transpose::Both);
        let right = matches!(transpose, Transpose::Right | Transpose::Both);
        if self.rank() == 2 {
            let product =
                Product::new(Matrix::new(self, left, 0)?, Matrix::new(other, right, 0)?, 0)?;
            out.start(U::DTYPE, PartialShape::of([Some(product.columns)]), 0)?;
            out.all_or_nothing(0, |out| {
                product.write(&mut out.values)?;
                out.count_flat(product.rows)
            })?;
            return Ok(out.view());
        }
        TensorError::check_dim(0, self.len(), other.len())?;
        let columns =
            other.shape().dim(if right { 1 } else { 2 }).filter(|_| other.ragged_rank < 2);
        out.start(U::DTYPE, PartialShape::of([None, columns]), 1 + usize::from(columns.is_none()))?;
        out.all_or_nothing(0, |out| {
            for (a, b) in self.rows()?.zip(other.rows()?) {
                let product =
                    Product::new(Matrix::new(&a, left, 1)?, Matrix::new(&b, right, 1)?, 1)?;
                product.write(&mut out.values)?;
                if columns.is_some() {
                    out.count_flat(product.rows)?;
                } else {
                    out.copy_level(1, RowPartition::<I>::uniform(product.rows, product.columns)?)?;
                    out.count_flat(product.rows * product.columns)?;
                }
                out.close_level(0)?;
            }
            Ok(())
        })?;
        Ok(out.view())
    }
}

/// One side of a product, after any transposition.
struct Matrix<'a, T> {
    values: &'a [T],
    /// Rows and columns. A ragged matrix without rows does not say how long they are.
    size: [Option<usize>; 2],
    strides: [usize; 2],
}

impl<'a, T: Number> Matrix<'a, T> {
    /// `first_axis` is the number that errors give to the first dimension of `tensor`.
    fn new<I: Index>(
        tensor: &Ragged<'_, &'a [T], I>,
        transpose: bool,
        first_axis: usize,
    ) -> Result<Self, TensorError> {
        let level = tensor.level(0);
        let columns = level.uniform_len().or(level.row(0).map(|row| row.len()));
        level.check_uniform(first_axis + 1, columns.unwrap_or(0))?;
        let (mut size, mut strides) = ([Some(level.len()), columns], [columns.unwrap_or(0), 1]);
        if transpose {
            size.reverse();
            strides.reverse();
        }
        Ok(Self { values: tensor.values(), size, strides })
    }

    #[inline]
    fn at(&self, row: usize, column: usize) -> T {
        self.values[row * self.strides[0] + column * self.strides[1]]
    }
}

/// Two matrices whose sizes agree.
struct Product<'a, T> {
    a: Matrix<'a, T>,
    b: Matrix<'a, T>,
    rows: usize,
    terms: usize,
    columns: usize,
}

impl<'a, T: Number> Product<'a, T> {
    fn new(a: Matrix<'a, T>, b: Matrix<'a, T>, first_axis: usize) -> Result<Self, TensorError> {
        let terms = a.size[1].or(b.size[0]).unwrap_or(0);
        TensorError::check_dim(first_axis, terms, b.size[0].unwrap_or(terms))?;
        Ok(Self { rows: a.size[0].unwrap_or(0), terms, columns: b.size[1].unwrap_or(0), a, b })
    }

    fn write<U: Number + From<T>>(&self, out: &mut impl AppendSlots<U>) -> Result<(), TensorError> {
        let sums = out.push_slots(self.rows.saturating_mul(self.columns))?;
        sums.fill(U::default());
        for (row, sums) in sums.chunks_exact_mut(self.columns.max(1)).enumerate() {
            for term in 0..self.terms {
                let factor = U::from(self.a.at(row, term));
                for (column, sum) in sums.iter_mut().enumerate() {
                    *sum = sum.add_product(factor, self.b.at(term, column).into());
                }
            }
        }
        Ok(())
    }
}
