use core::fmt;
use core::ops::Range;

use super::{FromAny, Run, Strings, Values};
use crate::tensor::{DType, Scalar, TensorError, with_scalar};

/// [`Values`] whose dtype is known only at run time, as they come from a file or a spec.
///
/// [`Values::erase`] makes them from typed values, and [`as_slice`](Self::as_slice) and
/// [`as_strings`](Self::as_strings) lead back. None of these copies.
#[derive(Clone, Copy)]
pub struct AnyValues<'a> {
    dtype: DType,
    /// For a dtype of fixed size, one string of valid, aligned values.
    data: Strings<'a>,
}

impl<'a> AnyValues<'a> {
    /// No values.
    pub const fn empty(dtype: DType) -> Self {
        match dtype.size() {
            Some(_) => Self::fixed(dtype, &[]),
            None => Self::varying(dtype, Strings::EMPTY),
        }
    }

    /// The little-endian values in `bytes`, which must be aligned for `dtype`.
    /// For a dtype whose size varies, all of `bytes` is one value.
    pub fn from_bytes(dtype: DType, bytes: &'a [u8]) -> Result<Self, TensorError> {
        let size = dtype.size().unwrap_or(1);
        if !bytes.len().is_multiple_of(size) {
            return Err(TensorError::Indivisible { len: bytes.len(), by: size });
        }
        if !bytes.is_empty() && !bytes.as_ptr().addr().is_multiple_of(size) {
            return Err(TensorError::Misaligned);
        }
        check_bits(dtype, bytes)?;
        Ok(Self::fixed(dtype, bytes))
    }

    /// Values of [`DType::Variant`], from the serialised form of each.
    pub const fn variants(serialised: Strings<'a>) -> Self {
        Self::varying(DType::Variant, serialised)
    }

    #[inline]
    pub(super) const fn fixed(dtype: DType, bytes: &'a [u8]) -> Self {
        Self { dtype, data: Strings::one(bytes) }
    }

    #[inline]
    pub(super) const fn varying(dtype: DType, data: Strings<'a>) -> Self {
        Self { dtype, data }
    }

    /// The values' bytes, back to back: numbers little-endian, strings bare.
    #[inline]
    pub const fn bytes(&self) -> &'a [u8] {
        self.data.bytes()
    }

    /// The values, if they are of type `T`.
    #[inline]
    pub fn as_slice<T: Scalar>(&self) -> Result<&'a [T], TensorError> {
        self.dtype.require(T::DTYPE)?;
        // The cast fails only for no bytes at all, which may lie at any address.
        Ok(bytemuck::checked::try_cast_slice(self.bytes()).unwrap_or_default())
    }

    /// The values, if they are strings or variants.
    #[inline]
    pub fn as_strings(&self) -> Result<Strings<'a>, TensorError> {
        match self.dtype.size() {
            None => Ok(self.data),
            Some(_) => Err(TensorError::DType { expected: DType::String, found: self.dtype }),
        }
    }
}

/// Fails if `bytes` hold a pattern that is no value of `dtype`.
pub(super) fn check_bits(dtype: DType, bytes: &[u8]) -> Result<(), TensorError> {
    let invalid = (dtype == DType::Bool).then(|| bytes.iter().position(|&byte| byte > 1));
    invalid.flatten().map_or(Ok(()), |position| Err(TensorError::NotBool { position }))
}

impl Run for AnyValues<'_> {
    #[inline]
    fn run(&self, range: Range<usize>) -> Self {
        let data = match self.dtype.size() {
            Some(size) => Strings::one(&self.bytes()[range.start * size..range.end * size]),
            None => self.data.run(range),
        };
        Self { dtype: self.dtype, data }
    }
}

impl<'a> Values for AnyValues<'a> {
    type Item = AnyValue<'a>;

    #[inline]
    fn dtype(&self) -> DType {
        self.dtype
    }

    #[inline]
    fn len(&self) -> usize {
        match self.dtype.size() {
            // Sizes are powers of two, and the Cortex-M0 cannot divide.
            Some(size) => self.bytes().len() >> size.trailing_zeros(),
            None => self.data.len(),
        }
    }

    #[inline]
    fn item(&self, index: usize) -> Option<AnyValue<'a>> {
        (index < self.len()).then(|| AnyValue::new(self.dtype, self.run(index..index + 1).bytes()))
    }

    #[inline]
    fn zero(&self) -> AnyValue<'a> {
        AnyValue { dtype: self.dtype, number: 0, string: &[] }
    }

    #[inline]
    fn erase<'b>(self) -> AnyValues<'b>
    where
        Self: 'b,
    {
        self
    }

    #[inline]
    fn erase_item<'b>(item: AnyValue<'a>) -> AnyValue<'b>
    where
        Self: 'b,
    {
        item
    }
}

impl<'a> FromAny<'a> for AnyValues<'a> {
    fn from_any(values: Self) -> Result<Self, TensorError> {
        Ok(values)
    }
}

/// Compares as the typed values do, so NaN differs from itself.
impl PartialEq for AnyValues<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.dtype == other.dtype
            && match self.dtype {
                DType::F32 => self.as_slice::<f32>() == other.as_slice(),
                DType::F64 => self.as_slice::<f64>() == other.as_slice(),
                _ => self.data == other.data,
            }
    }
}

impl fmt::Debug for AnyValues<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.dtype)?;
        f.debug_list().entries(self.items()).finish()
    }
}

/// One of [`AnyValues`]. Make it with `from`, of a scalar or a string.
#[derive(Clone, Copy)]
pub struct AnyValue<'a> {
    dtype: DType,
    /// A `u64`, so that its first bytes are aligned for every dtype.
    number: u64,
    string: &'a [u8],
}

impl<'a> AnyValue<'a> {
    #[inline]
    fn new(dtype: DType, bytes: &'a [u8]) -> Self {
        match dtype.size() {
            Some(_) => Self::number(dtype, bytes),
            None => Self { dtype, number: 0, string: bytes },
        }
    }

    #[inline]
    fn number(dtype: DType, bytes: &[u8]) -> Self {
        let number = bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
        Self { dtype, number, string: &[] }
    }

    /// This value as a run of one, which tells its dtype, bytes and typed value.
    #[inline]
    pub fn as_values(&self) -> AnyValues<'_> {
        let number = |size| &bytemuck::bytes_of(&self.number)[..size];
        AnyValues::fixed(self.dtype, self.dtype.size().map_or(self.string, number))
    }

    /// The value, if it is of type `T`.
    pub fn get<T: Scalar>(&self) -> Result<T, TensorError> {
        self.as_values().as_slice().map(|values| values[0])
    }
}

impl<T: Scalar> From<T> for AnyValue<'_> {
    #[inline]
    fn from(value: T) -> Self {
        Self::number(T::DTYPE, bytemuck::bytes_of(&value))
    }
}

impl<'a> From<&'a [u8]> for AnyValue<'a> {
    #[inline]
    fn from(string: &'a [u8]) -> Self {
        Self::new(DType::String, string)
    }
}

impl<'a> From<&'a str> for AnyValue<'a> {
    fn from(string: &'a str) -> Self {
        string.as_bytes().into()
    }
}

impl PartialEq for AnyValue<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.as_values() == other.as_values()
    }
}

impl fmt::Debug for AnyValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_scalar!(
            self.dtype,
            T => self.get::<T>().map_err(|_| fmt::Error)?.fmt(f),
            _ => write!(f, "\"{}\"", self.string.escape_ascii())
        )
    }
}
