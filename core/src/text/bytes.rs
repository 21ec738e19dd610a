//! Joining and cutting byte strings.

use super::TextError;
use crate::wire::Sink;

/// One input of [`join`].
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Operand<'a, T> {
    /// One string, which goes into every result.
    Scalar(T),
    /// A string for each result.
    Each(&'a [T]),
}

/// Joins `operands` position by position, with `separator` between them.
///
/// There are as many results as every [`Operand::Each`] has strings, or one if
/// all operands are scalars.
///
/// ```
/// use feedline_core::buffer::List;
/// use feedline_core::text::{Operand, join};
///
/// let operands = [Operand::Scalar("key"), Operand::Each(&["1", "2"])];
/// for (joined, expected) in join(&operands, b"_")?.zip([b"key_1", b"key_2"]) {
///     let mut key = List::new([0; 8]);
///     joined.write_to(&mut key)?;
///     assert_eq!(*key, *expected);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn join<'a, T: AsRef<[u8]>>(
    operands: &'a [Operand<'a, T>],
    separator: &'a [u8],
) -> Result<impl ExactSizeIterator<Item = Joined<'a, T>>, TextError> {
    let mut results = None;
    for (position, operand) in operands.iter().enumerate() {
        if let Operand::Each(strings) = operand
            && *results.get_or_insert(strings.len()) != strings.len()
        {
            return Err(TextError::OtherShape { operand: position });
        }
    }
    Ok((0..results.unwrap_or(1)).map(move |index| Joined { operands, separator, index }))
}

/// One result of [`join`], not written out yet.
#[derive(Debug)]
pub struct Joined<'a, T> {
    operands: &'a [Operand<'a, T>],
    separator: &'a [u8],
    index: usize,
}

impl<T: AsRef<[u8]>> Joined<'_, T> {
    /// Writes the string. [`measure`](crate::wire::measure) gives its length.
    pub fn write_to<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        for (position, operand) in self.operands.iter().enumerate() {
            if position > 0 {
                sink.write(self.separator)?;
            }
            sink.write(match operand {
                Operand::Scalar(string) => string.as_ref(),
                Operand::Each(strings) => strings[self.index].as_ref(),
            })?;
        }
        Ok(())
    }
}

/// At most `max_len` bytes of `string` from `start`, which counts from the end if negative.
///
/// `usize::MAX` takes the rest. Starting at the very end gives an empty string.
pub fn substring(string: &[u8], start: isize, max_len: usize) -> Result<&[u8], TextError> {
    let from = usize::try_from(start).ok().or_else(|| string.len().checked_add_signed(start));
    let rest = from.and_then(|from| string.get(from..));
    let rest = rest.ok_or(TextError::StartOutside { start, len: string.len() })?;
    Ok(&rest[..max_len.min(rest.len())])
}
