//! What a batch is gathered in, and the columns of plain values.

use super::BatchError;
use crate::buffer::{Buffer, List};
use crate::structure::Element;
use crate::tensor::AnyTensor;

/// Where a [`Batcher`](super::Batcher) gathers rows. A tuple of columns is a column.
pub trait Column {
    /// The rows, as they are lent out.
    type View<'a>
    where
        Self: 'a;

    /// Keeps at most the first `rows` rows, and nothing of a refused one.
    fn keep_rows(&mut self, rows: usize);

    /// Does what had to wait for the last row, such as padding to the longest.
    fn finish_rows(&mut self) -> Result<(), BatchError> {
        Ok(())
    }

    /// The rows, once they are finished.
    fn view_rows(&self) -> Self::View<'_>;
}

/// A [`Column`] that takes rows of type `R`.
pub trait PushRow<R>: Column {
    /// Adds `row`. After a failure, [`keep_rows`](Column::keep_rows) removes any trace.
    fn push_row(&mut self, row: R) -> Result<(), BatchError>;
}

/// A [`Column`] that can fill up a short batch.
pub trait PushBlank: Column {
    /// Adds a row that is zero or empty.
    fn push_blank(&mut self) -> Result<(), BatchError>;
}

impl<B: Buffer> Column for List<B> {
    type View<'a>
        = &'a [B::Item]
    where
        Self: 'a;

    #[inline]
    fn keep_rows(&mut self, rows: usize) {
        self.truncate(rows);
    }

    #[inline]
    fn view_rows(&self) -> &[B::Item] {
        self
    }
}

impl<T: Copy, B: Buffer<Item = T>> PushRow<T> for List<B> {
    #[inline]
    fn push_row(&mut self, row: T) -> Result<(), BatchError> {
        Ok(self.push(row)?)
    }
}

impl<B: Buffer<Item: Default>> PushBlank for List<B> {
    fn push_blank(&mut self) -> Result<(), BatchError> {
        Ok(self.push(B::Item::default())?)
    }
}

macro_rules! tuple {
    ($($index:tt $column:ident $row:ident),+) => {
        impl<$($column: Column),+> Column for ($($column,)+) {
            type View<'a> = ($($column::View<'a>,)+) where Self: 'a;

            #[inline]
            fn keep_rows(&mut self, rows: usize) {
                $(self.$index.keep_rows(rows);)+
            }

            #[inline]
            fn finish_rows(&mut self) -> Result<(), BatchError> {
                $(self.$index.finish_rows().map_err(|error| error.in_column($index))?;)+
                Ok(())
            }

            #[inline]
            fn view_rows(&self) -> Self::View<'_> {
                ($(self.$index.view_rows(),)+)
            }
        }

        impl<$($row, $column: PushRow<$row>),+> PushRow<($($row,)+)> for ($($column,)+) {
            #[inline]
            fn push_row(&mut self, row: ($($row,)+)) -> Result<(), BatchError> {
                $(self.$index.push_row(row.$index).map_err(|error| error.in_column($index))?;)+
                Ok(())
            }
        }

        /// Each column takes one of the element's flat components.
        impl<'e, E: Element, $($column: PushRow<AnyTensor<'e>>),+> PushRow<&'e E> for ($($column,)+) {
            fn push_row(&mut self, element: &'e E) -> Result<(), BatchError> {
                let mut components = element.components();
                $(
                    let component = components.next().ok_or(BatchError::Misfit)?;
                    self.$index.push_row(component).map_err(|error| error.in_column($index))?;
                )+
                if components.next().is_none() { Ok(()) } else { Err(BatchError::Misfit) }
            }
        }

        impl<$($column: PushBlank),+> PushBlank for ($($column,)+) {
            fn push_blank(&mut self) -> Result<(), BatchError> {
                $(self.$index.push_blank().map_err(|error| error.in_column($index))?;)+
                Ok(())
            }
        }
    };
}

tuple!(0 C0 R0);
tuple!(0 C0 R0, 1 C1 R1);
tuple!(0 C0 R0, 1 C1 R1, 2 C2 R2);
tuple!(0 C0 R0, 1 C1 R1, 2 C2 R2, 3 C3 R3);
tuple!(0 C0 R0, 1 C1 R1, 2 C2 R2, 3 C3 R3, 4 C4 R4);
tuple!(0 C0 R0, 1 C1 R1, 2 C2 R2, 3 C3 R3, 4 C4 R4, 5 C5 R5);
