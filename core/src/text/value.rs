use core::fmt::{self, Write};

use super::number::round_trip_text;

/// A value that the text helpers can print. Numbers, bools and strings convert to it.
///
/// It prints as it does inside `tf.strings.format`: bools as `0` and `1`, floats
/// with enough digits to be read back, and strings quoted and escaped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum TextValue<'a> {
    /// A bool.
    Bool(bool),
    /// An integer of any width and sign.
    Integer(i128),
    /// A 32-bit float.
    F32(f32),
    /// A 64-bit float.
    F64(f64),
    /// A byte string.
    Bytes(&'a [u8]),
}

macro_rules! value_from {
    ($($variant:ident: $($source:ty),+;)+) => {$($(
        impl<'a> From<$source> for TextValue<'a> {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)+};
}

value_from! {
    Bool: bool;
    Integer: i8, i16, i32, i64, u8, u16, u32, u64;
    F32: f32;
    F64: f64;
    Bytes: &'a [u8];
}

impl From<usize> for TextValue<'_> {
    fn from(value: usize) -> Self {
        Self::Integer(value as i128)
    }
}

impl<'a> From<&'a str> for TextValue<'a> {
    fn from(value: &'a str) -> Self {
        Self::Bytes(value.as_bytes())
    }
}

impl fmt::Display for TextValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool(value) => write!(f, "{}", u8::from(value)),
            Self::Integer(value) => write!(f, "{value}"),
            Self::F32(value) => round_trip_text(value, [6, 9], f),
            Self::F64(value) => round_trip_text(value, [15, 17], f),
            Self::Bytes(bytes) => write_quoted(bytes, f),
        }
    }
}

/// Writes a C string literal, leaving whole UTF-8 characters as they are.
fn write_quoted(bytes: &[u8], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_char('"')?;
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '\t' | '\r' | '\n' | '"' | '\'' | '\\' => write!(f, "{}", c.escape_default())?,
                _ if c.is_ascii_control() => write!(f, "\\{:03o}", u32::from(c))?,
                _ => f.write_char(c)?,
            }
        }
        chunk.invalid().iter().try_for_each(|byte| write!(f, "\\{byte:03o}"))?;
    }
    f.write_char('"')
}
