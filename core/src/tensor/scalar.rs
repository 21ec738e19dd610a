use core::fmt;

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

use super::any::Variants;
use super::{DType, TensorError};

/// A Rust type that a tensor can hold: `bool`, an integer of 8 to 64 bits, or a float.
pub trait Scalar:
    NoUninit + CheckedBitPattern + Default + PartialEq + fmt::Debug + Send + Sync + Sealed
{
    /// The dtype of this type.
    const DTYPE: DType;
}

pub trait Sealed {}

macro_rules! scalars {
    ($($scalar:ty => $dtype:ident),*) => {$(
        impl Sealed for $scalar {}

        impl Scalar for $scalar {
            const DTYPE: DType = DType::$dtype;
        }
    )*};
}

scalars!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, u8 => U8, u16 => U16, u32 => U32);
scalars!(u64 => U64, bool => Bool, F16 => F16, Bf16 => Bf16, f32 => F32, f64 => F64);

/// The width of sparse indices and ragged splits: `i64` as in files, or `i32` to halve the room.
pub trait Index:
    Scalar + Pod + Ord + Into<i64> + TryFrom<usize> + TryFrom<i64> + Cast + Variants
{
}

/// Conversions of numbers that are known to be in range.
pub trait Cast: Copy + 'static {
    /// The splits of no rows.
    const ZERO: &[Self];

    /// The largest count that both this type and `isize` hold.
    const LIMIT: usize;

    fn as_usize(self) -> usize;

    fn from_usize(count: usize) -> Self;

    /// Fails unless `count` is in range.
    #[inline]
    fn admit(count: usize) -> Result<usize, TensorError> {
        if count <= Self::LIMIT {
            Ok(count)
        } else {
            Err(TensorError::TooLarge { limit: Self::LIMIT })
        }
    }
}

macro_rules! indices {
    ($($index:ty => $limit:expr),*) => {$(
        impl Index for $index {}

        impl Cast for $index {
            const ZERO: &[Self] = &[0];
            const LIMIT: usize = $limit as usize;

            #[inline]
            fn as_usize(self) -> usize {
                self as usize
            }

            #[inline]
            fn from_usize(count: usize) -> Self {
                count as Self
            }
        }
    )*};
}

indices!(i32 => i32::MAX, i64 => isize::MAX);

/// An IEEE half-precision float, stored and carried but not computed with. Compares by bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct F16(u16);

/// The upper half of an `f32`, stored and carried but not computed with. Compares by bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Bf16(u16);

macro_rules! carried_floats {
    ($($float:ident),*) => {$(
        impl $float {
            /// The float with this bit pattern.
            pub const fn from_bits(bits: u16) -> Self {
                Self(bits)
            }

            /// The bit pattern.
            pub const fn to_bits(self) -> u16 {
                self.0
            }
        }

        impl fmt::Debug for $float {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f32::from(*self).fmt(f)
            }
        }
    )*};
}

carried_floats!(F16, Bf16);

impl From<F16> for f32 {
    fn from(F16(bits): F16) -> Self {
        const SMALLEST: f32 = 1.0 / (1 << 24) as f32;
        let (exponent, fraction) = (u32::from(bits >> 10 & 0x1f), bits & 0x3ff);
        let widened = |exponent: u32| Self::from_bits(exponent << 23 | u32::from(fraction) << 13);
        let magnitude = match exponent {
            0 => Self::from(fraction) * SMALLEST,
            0x1f => widened(0xff),
            _ => widened(exponent + (127 - 15)),
        };
        if bits & 0x8000 == 0 { magnitude } else { -magnitude }
    }
}

impl From<Bf16> for f32 {
    fn from(Bf16(bits): Bf16) -> Self {
        Self::from_bits(u32::from(bits) << 16)
    }
}

/// Evaluates `$fixed` with `$T` as the [`Scalar`] of `$dtype`, or `$varying` if it has none.
macro_rules! with_scalar {
    ($dtype:expr, $T:ident => $fixed:expr, _ => $varying:expr) => {
        with_scalar!(@ $dtype, $T, $fixed, $varying,
            Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64,
            F16 $crate::tensor::F16, Bf16 $crate::tensor::Bf16, F32 f32, F64 f64)
    };
    (@ $dtype:expr, $T:ident, $fixed:expr, $varying:expr, $($name:ident $scalar:ty),*) => {
        match $dtype {
            $($crate::tensor::DType::$name => {
                type $T = $scalar;
                $fixed
            })*
            $crate::tensor::DType::String | $crate::tensor::DType::Variant => $varying,
        }
    };
}

pub(crate) use with_scalar;
