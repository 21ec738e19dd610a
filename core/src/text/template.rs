//! Templates known only at run time, and printing into a sink.

use core::fmt::{self, Display, Write};

use super::TextError;
use crate::wire::Sink;

const PLACEHOLDER: &str = "{}";

/// `template` with each `{}` replaced by the next of `arguments`, ready to print.
///
/// An argument is never searched for placeholders. [`TextValue`](super::TextValue) and
/// [`Summary`](super::Summary) print values as TensorFlow does.
pub fn format<'a>(
    template: &'a str,
    arguments: &'a [&'a dyn Display],
) -> Result<impl Display + fmt::Debug + 'a, TextError> {
    let placeholders = template.matches(PLACEHOLDER).count();
    if placeholders != arguments.len() {
        return Err(TextError::ArgumentCount { placeholders, arguments: arguments.len() });
    }
    Ok(fmt::from_fn(move |f| {
        for (position, piece) in template.split(PLACEHOLDER).enumerate() {
            f.write_str(piece)?;
            arguments.get(position).map_or(Ok(()), |argument| write!(f, "{argument}"))?;
        }
        Ok(())
    }))
}

/// Prints `text` into `sink`. [`measure`](crate::wire::measure) gives the room it needs.
pub fn write<S: Sink>(sink: &mut S, text: impl Display) -> Result<(), S::Error> {
    let mut printer = Printer { sink, result: Ok(()) };
    // By `Display`'s contract, printing fails only if the sink does, and the printer keeps why.
    let _ = write!(printer, "{text}");
    printer.result
}

struct Printer<'a, S: Sink> {
    sink: &'a mut S,
    result: Result<(), S::Error>,
}

impl<S: Sink> Write for Printer<'_, S> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.sink.write(text.as_bytes()).map_err(|error| {
            self.result = Err(error);
            fmt::Error
        })
    }
}
