use super::Dense;
use crate::tensor::open_row::open_row_methods;
use crate::tensor::values::Run;
use crate::tensor::{Append, DType, Shape, Store, TensorError, Values};

/// Stacks rows of one shape into a dense tensor.
///
/// Either [`push`](Self::push) a whole row, or add its values piece by piece and
/// then [`close_row`](Self::close_row).
///
/// ```
/// use feedline_core::buffer::List;
/// use feedline_core::tensor::{Dense, DenseBuilder};
///
/// let mut batch = DenseBuilder::new(List::new([0; 4]), [2])?;
/// batch.push(Dense::vector(&[1, 2]))?;
/// batch.append(&[3, 4])?;
/// batch.close_row()?;
/// assert_eq!(batch.view().to_string(), "[[1, 2], [3, 4]]");
/// # Ok::<(), feedline_core::tensor::TensorError>(())
/// ```
#[derive(Clone, Debug)]
pub struct DenseBuilder<S> {
    values: S,
    /// The closed rows, then the shape of one.
    shape: Shape,
    row_len: usize,
    /// The most rows whose shape is still valid. It matters when rows hold nothing.
    max_rows: usize,
}

impl<S: Store> DenseBuilder<S> {
    /// An empty builder of rows of `row_shape`, in `values`.
    pub fn new(mut values: S, row_shape: impl Into<Shape>) -> Result<Self, TensorError> {
        let row_shape = row_shape.into();
        let (shape, row_len) = (row_shape.batch(0)?, row_shape.count()?);
        let extent: usize = row_shape.dims().iter().map(|&dim| dim.max(1)).product();
        values.truncate(0);
        Ok(Self { values, shape, row_len, max_rows: isize::MAX as usize / extent })
    }

    /// The number of closed rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.shape.dims()[0]
    }

    /// Adds a whole row. A refused row adds nothing, and none may be open.
    #[inline]
    pub fn push<V: Values>(&mut self, row: Dense<V>) -> Result<(), TensorError>
    where
        S: Append<V>,
    {
        TensorError::check_count(0, self.open_len())?;
        TensorError::check_dims(&self.shape.dims()[1..], row.shape.dims())?;
        self.values.push_all(row.values)?;
        self.close_row().inspect_err(|_| self.truncate(self.len()))
    }

    open_row_methods!();

    /// Ends the open row, which must have exactly the values that its shape needs.
    #[inline]
    pub fn close_row(&mut self) -> Result<(), TensorError> {
        TensorError::check_count(self.row_len, self.open_len())?;
        if self.len() == self.max_rows {
            return Err(TensorError::OVERFLOW);
        }
        self.shape.dims_mut()[0] += 1;
        Ok(())
    }

    /// Keeps at most the first `rows` rows, and drops the open one.
    pub fn truncate(&mut self, rows: usize) {
        self.shape = self.shape.with_dim(0, rows.min(self.len()));
        self.values.truncate(self.closed_len());
    }

    /// Removes every row, and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// The closed rows.
    #[inline]
    pub fn view(&self) -> Dense<S::Values<'_>> {
        Dense { values: self.values.values().run(0..self.closed_len()), shape: self.shape }
    }

    #[inline]
    fn closed_len(&self) -> usize {
        self.len() * self.row_len
    }
}
