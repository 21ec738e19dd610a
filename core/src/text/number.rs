//! Numbers as C's `printf` writes them, built on the exact digits of `core::fmt`.

use core::fmt::{self, Write};
use core::str::FromStr;

use super::{TextError, TextValue};
use crate::wire::Sink;

/// Room for the longest number: 309 digits, the point, and the greatest precision.
type Digits = heapless::String<{ 310 + u8::MAX as usize }>;

/// How to print numbers: the options of `tf.strings.as_string`.
///
/// ```
/// use feedline_core::text::{Notation, NumberFormat};
///
/// assert_eq!(NumberFormat::new().precision(3).of(0.25)?.to_string(), "0.250");
/// let scientific = NumberFormat::new().notation(Notation::Scientific);
/// assert_eq!(scientific.of(1234.5)?.to_string(), "1.234500e+03");
/// # Ok::<(), feedline_core::text::TextError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub struct NumberFormat {
    notation: Notation,
    precision: Option<u8>,
    width: u16,
    fill: Fill,
}

/// How a float is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Notation {
    /// `1234.500000`, as `%f`.
    #[default]
    Fixed,
    /// `1.234500e+03`, as `%e`.
    Scientific,
    /// Whichever suits the number's size, without trailing zeros, as `%g`.
    Shortest,
}

/// How a number is signed and brought up to its width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Fill {
    /// Spaces before it.
    #[default]
    Spaces,
    /// Zeros between its sign and its digits: TensorFlow's `"0"`.
    Zeros,
    /// Spaces after it: `"-"`.
    SpacesAfter,
    /// Spaces before it, and `+` unless it is negative: `"+"`.
    Plus,
    /// Spaces before it, at least one unless it is negative: `" "`.
    SpaceForPlus,
}

impl NumberFormat {
    /// Integers in full, and floats with six decimals.
    pub const fn new() -> Self {
        Self { notation: Notation::Fixed, precision: None, width: 0, fill: Fill::Spaces }
    }

    /// Sets the notation of floats.
    pub const fn notation(self, notation: Notation) -> Self {
        Self { notation, ..self }
    }

    /// Sets the decimals of floats, or their significant digits in [`Notation::Shortest`].
    pub const fn precision(self, digits: u8) -> Self {
        Self { precision: Some(digits), ..self }
    }

    /// Sets the least width. A wider number is never cut.
    pub const fn width(self, width: u16) -> Self {
        Self { width, ..self }
    }

    /// Sets what makes up the width.
    pub const fn fill(self, fill: Fill) -> Self {
        Self { fill, ..self }
    }

    /// `value` in this format. Bools are `true` and `false`, and are not padded.
    ///
    /// Fails if a precision or notation is set for an integer or bool, and for a string, which
    /// need not be UTF-8 and so goes to [`write_string`](Self::write_string).
    pub fn of<'a>(self, value: impl Into<TextValue<'a>>) -> Result<Formatted, TextError> {
        let for_floats = self.precision.is_some() || self.notation != Notation::Fixed;
        let number = match value.into() {
            TextValue::F32(value) => Number::Float(value.into()),
            TextValue::F64(value) => Number::Float(value),
            TextValue::Integer(value) if !for_floats => Number::Integer(value),
            TextValue::Bool(value) if !for_floats => Number::Bool(value),
            TextValue::Bytes(_) => return Err(TextError::NotANumber),
            _ => return Err(TextError::NotAFloat),
        };
        Ok(Formatted { format: self, number })
    }

    /// Writes `string` with spaces to make up the width, which counts bytes. They come before
    /// it, unless the fill is [`Fill::SpacesAfter`]. As in TensorFlow, no other option counts.
    pub fn write_string<S: Sink>(self, string: &[u8], sink: &mut S) -> Result<(), S::Error> {
        let missing = usize::from(self.width).saturating_sub(string.len());
        let (before, after) =
            if self.fill == Fill::SpacesAfter { (0, missing) } else { (missing, 0) };
        super::write(sink, format_args!("{:before$}", ""))?;
        sink.write(string)?;
        super::write(sink, format_args!("{:after$}", ""))
    }

    fn pad(self, negative: bool, digits: &str, f: &mut impl Write) -> fmt::Result {
        let sign = match self.fill {
            _ if negative => "-",
            Fill::Plus => "+",
            Fill::SpaceForPlus => " ",
            _ => "",
        };
        let missing = usize::from(self.width).saturating_sub(sign.len() + digits.len());
        match self.fill {
            Fill::SpacesAfter => write!(f, "{sign}{digits}{:missing$}", ""),
            Fill::Zeros if !matches!(digits, "inf" | "nan") => {
                write!(f, "{sign}{:0>missing$}{digits}", "")
            }
            _ => write!(f, "{:missing$}{sign}{digits}", ""),
        }
    }
}

/// A number with its [`NumberFormat`], ready to print.
#[derive(Clone, Copy, Debug)]
pub struct Formatted {
    format: NumberFormat,
    number: Number,
}

#[derive(Clone, Copy, Debug)]
enum Number {
    Bool(bool),
    Integer(i128),
    Float(f64),
}

impl fmt::Display for Formatted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let NumberFormat { notation, precision, .. } = self.format;
        let mut digits = Digits::new();
        let negative = match self.number {
            Number::Bool(value) => return write!(f, "{value}"),
            Number::Integer(value) => {
                write!(digits, "{}", value.unsigned_abs())?;
                value < 0
            }
            Number::Float(value) => {
                write_float(value.abs(), notation, precision.unwrap_or(6).into(), &mut digits)?;
                // Processors disagree on the sign of the NaN that they compute.
                value.is_sign_negative() && !value.is_nan()
            }
        };
        self.format.pad(negative, &digits, f)
    }
}

/// Writes a float that is not negative into `out`, which is empty.
fn write_float(value: f64, notation: Notation, precision: usize, out: &mut Digits) -> fmt::Result {
    if !value.is_finite() {
        return out.write_str(if value.is_nan() { "nan" } else { "inf" });
    }
    let exponent = match notation {
        Notation::Fixed => return write!(out, "{value:.precision$}"),
        Notation::Scientific => Some(write_mantissa(value, precision, out)?),
        Notation::Shortest => write_shortest(value, precision.saturating_sub(1), out)?,
    };
    exponent.map_or(Ok(()), |exponent| write!(out, "e{exponent:+03}"))
}

/// Writes what stands before the `e` in scientific notation, and returns what stands after it.
fn write_mantissa(value: f64, decimals: usize, out: &mut Digits) -> Result<isize, fmt::Error> {
    write!(out, "{value:.decimals$e}")?;
    let (mantissa, exponent) = out.split_once('e').ok_or(fmt::Error)?;
    let (len, exponent) = (mantissa.len(), exponent.parse().map_err(|_| fmt::Error)?);
    out.truncate(len);
    Ok(exponent)
}

/// Writes `decimals + 1` significant digits as `%g` does, and returns any exponent still due.
fn write_shortest(
    value: f64,
    decimals: usize,
    out: &mut Digits,
) -> Result<Option<isize>, fmt::Error> {
    let exponent = write_mantissa(value, decimals, out)?;
    let fixed_decimals = decimals.checked_add_signed(-exponent).filter(|_| exponent >= -4);
    if let Some(decimals) = fixed_decimals {
        out.clear();
        write!(out, "{value:.decimals$}")?;
    }
    if out.contains('.') {
        out.truncate(out.trim_end_matches('0').trim_end_matches('.').len());
    }
    Ok(fixed_decimals.is_none().then_some(exponent))
}

/// Writes `value` with `few` significant digits if those give it back, or else with `many`.
pub(super) fn round_trip_text<T>(value: T, [few, many]: [u8; 2], f: &mut impl Write) -> fmt::Result
where
    T: Copy + Into<f64> + FromStr + PartialEq,
{
    let with = |digits| Formatted {
        format: NumberFormat::new().notation(Notation::Shortest).precision(digits),
        number: Number::Float(value.into()),
    };
    let mut short = heapless::String::<32>::new();
    write!(short, "{}", with(few))?;
    if short.parse().ok() == Some(value) {
        f.write_str(&short)
    } else {
        write!(f, "{}", with(many))
    }
}
