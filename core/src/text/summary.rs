use core::fmt::{self, Write};
use core::num::NonZeroUsize;

use super::{TextError, TextValue};

/// Printing recurses once for each dimension.
const MAX_RANK: usize = 64;

/// Values of any shape, which print as in `tf.strings.format`.
///
/// ```
/// use feedline_core::text::Summary;
///
/// let digits = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
/// assert_eq!(Summary::new(&digits, &[10])?.to_string(), "[0 1 2 ... 7 8 9]");
/// assert_eq!(Summary::new(&["a", "b"], &[2, 1])?.to_string(), "[[\"a\"]\n [\"b\"]]");
/// # Ok::<(), feedline_core::text::TextError>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Summary<'a, T> {
    values: &'a [T],
    shape: &'a [usize],
    edge: usize,
}

impl<'a, T: Copy + Into<TextValue<'a>>> Summary<'a, T> {
    /// Row-major `values`, showing three items at each end of a long dimension.
    pub fn new(values: &'a [T], shape: &'a [usize]) -> Result<Self, TextError> {
        let count = shape.iter().try_fold(1, |count: usize, &dim| count.checked_mul(dim));
        if count != Some(values.len()) || shape.len() > MAX_RANK {
            return Err(TextError::BadShape { values: values.len() });
        }
        Ok(Self { values, shape, edge: 3 })
    }

    /// Shows this many items at each end of a dimension; `NonZeroUsize::MAX` shows all.
    pub fn with_edge(self, items: NonZeroUsize) -> Self {
        Self { edge: items.get(), ..self }
    }

    /// Writes `values`, a block that has the dimensions from `axis` on.
    fn write_block(&self, values: &[T], axis: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(&dim) = self.shape.get(axis) else {
            return write!(f, "{}", values[0].into());
        };
        let item_len = values.len() / dim;
        let head = 0..dim.min(self.edge);
        let tail = dim.saturating_sub(self.edge).max(head.end)..dim;
        f.write_char('[')?;
        for index in head.clone().chain(tail.clone()) {
            if index > 0 {
                self.write_spacing(axis, f)?;
            }
            if index == tail.start && index > head.end {
                f.write_str("...")?;
                self.write_spacing(axis, f)?;
            }
            self.write_block(&values[index * item_len..][..item_len], axis + 1, f)?;
        }
        f.write_char(']')
    }

    /// A space between values; between blocks, a line break for each of their dimensions.
    fn write_spacing(&self, axis: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape.len() - axis - 1 {
            0 => f.write_char(' '),
            breaks => write!(f, "{0:\n<breaks$}{0:indent$}", "", indent = axis + 1),
        }
    }
}

impl<'a, T: Copy + Into<TextValue<'a>>> fmt::Display for Summary<'a, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The brackets of an empty shape could be countless.
        if self.values.is_empty() { f.write_str("[]") } else { self.write_block(self.values, 0, f) }
    }
}
