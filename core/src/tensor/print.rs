//! Tensors as nested lists.

use core::fmt::{self, Display, Write};
use core::ops::Range;

use super::{AnyValue, AnyValues, DType, Dense, Index, Ragged, Sparse, Values};

impl<V: Values, I: Index> Ragged<'_, V, I> {
    /// Prints like the tensor, but with only the first and last `edge` items of a longer list.
    ///
    /// ```
    /// use feedline_core::tensor::Ragged;
    ///
    /// let ragged = Ragged::from_splits(&[1, 2, 3, 4, 5, 6], &[0, 5, 6])?;
    /// assert_eq!(ragged.summary(2).to_string(), "[[1, 2, ..., 4, 5], [6]]");
    /// # Ok::<(), feedline_core::tensor::TensorError>(())
    /// ```
    pub fn summary(&self, edge: usize) -> impl Display {
        fmt::from_fn(move |f| list(f, &self.erase(), 0, 0..self.len(), edge))
    }
}

/// Prints the `items` along dimension `axis`.
fn list<I: Index>(
    f: &mut fmt::Formatter<'_>,
    tensor: &Ragged<'_, AnyValues<'_>, I>,
    axis: usize,
    items: Range<usize>,
    edge: usize,
) -> fmt::Result {
    let is_cut = items.len() > edge.saturating_mul(2);
    let (head, tail) =
        if is_cut { (items.start + edge, items.end - edge) } else { (items.end, items.end) };
    let gap = is_cut.then_some(None);
    let shown = (items.start..head).map(Some).chain(gap).chain((tail..items.end).map(Some));
    f.write_char('[')?;
    for (position, item) in shown.enumerate() {
        f.write_str(if position == 0 { "" } else { ", " })?;
        match item {
            None => f.write_str("...")?,
            Some(item) if axis + 1 == tensor.rank() => {
                tensor.values().item(item).ok_or(fmt::Error)?.fmt(f)?;
            }
            Some(item) => {
                let inner = tensor.level(axis).row(item).ok_or(fmt::Error)?;
                list(f, tensor, axis + 1, inner, edge)?;
            }
        }
    }
    f.write_char(']')
}

/// Numbers print as in Rust, with any width and precision. Strings stand in single quotes,
/// with quotes, backslashes, control characters and bytes that are not UTF-8 escaped.
impl Display for AnyValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.as_values();
        if !matches!(values.dtype(), DType::String | DType::Variant) {
            return fmt::Debug::fmt(self, f);
        }
        f.write_char('\'')?;
        for chunk in values.bytes().utf8_chunks() {
            for c in chunk.valid().chars() {
                if c == '"' { f.write_char(c)? } else { write!(f, "{}", c.escape_debug())? }
            }
            write!(f, "{}", chunk.invalid().escape_ascii())?;
        }
        f.write_char('\'')
    }
}

/// Prints nested lists, such as `[[1, 2], []]`. With `{:.6}`, floats print as in TensorFlow.
impl<V: Values, I: Index> Display for Ragged<'_, V, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.summary(usize::MAX).fmt(f)
    }
}

/// Prints nested lists, such as `[[1, 2], [3, 4]]`.
impl<V: Values> Display for Dense<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Ragged::<V>::new(*self, &[]) {
            Ok(lists) => lists.fmt(f),
            Err(_) => self.values().erase().item(0).ok_or(fmt::Error)?.fmt(f),
        }
    }
}

/// Prints each index and value, such as `{[0, 1]: 7, [1, 2]: 8}`.
impl<V: Values, I: Index> Display for Sparse<'_, V, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('{')?;
        for (entry, (index, value)) in self.erase().entries().enumerate() {
            write!(f, "{}{index:?}: ", if entry == 0 { "" } else { ", " })?;
            value.fmt(f)?;
        }
        f.write_char('}')
    }
}

impl<V: Values> fmt::Debug for Dense<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "dense {} {} {self}", self.dtype(), self.shape())
    }
}

impl<V: Values, I: Index> fmt::Debug for Sparse<'_, V, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sparse {} {} {self}", self.dtype(), self.shape())
    }
}

impl<V: Values, I: Index> fmt::Debug for Ragged<'_, V, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ragged {} {} {self}", self.dtype(), self.shape())
    }
}
