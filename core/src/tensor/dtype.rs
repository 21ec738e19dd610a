use core::fmt;

/// The type of a tensor's values, numbered as in TensorFlow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum DType {
    /// `f32`.
    F32 = 1,
    /// `f64`.
    F64 = 2,
    /// `i32`.
    I32 = 3,
    /// `u8`.
    U8 = 4,
    /// `i16`.
    I16 = 5,
    /// `i8`.
    I8 = 6,
    /// A byte string, which need not be UTF-8.
    String = 7,
    /// `i64`.
    I64 = 9,
    /// `bool`.
    Bool = 10,
    /// [`Bf16`](super::Bf16).
    Bf16 = 14,
    /// `u16`.
    U16 = 17,
    /// [`F16`](super::F16).
    F16 = 19,
    /// TensorFlow's opaque value, carried like a string that holds its serialised form.
    Variant = 21,
    /// `u32`.
    U32 = 22,
    /// `u64`.
    U64 = 23,
}

impl DType {
    const ALL: [Self; 15] = {
        use DType::*;
        [F32, F64, I32, U8, I16, I8, String, I64, Bool, Bf16, U16, F16, Variant, U32, U64]
    };

    /// The number in TensorFlow's `DataType`.
    pub const fn number(self) -> u32 {
        self as u32
    }

    /// The dtype with this number. Complex, quantised and resource types have none.
    pub fn from_number(number: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|dtype| u64::from(dtype.number()) == number)
    }

    /// TensorFlow's name, such as `float32`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::F32 => "float32",
            Self::F64 => "float64",
            Self::I32 => "int32",
            Self::U8 => "uint8",
            Self::I16 => "int16",
            Self::I8 => "int8",
            Self::String => "string",
            Self::I64 => "int64",
            Self::Bool => "bool",
            Self::Bf16 => "bfloat16",
            Self::U16 => "uint16",
            Self::F16 => "float16",
            Self::Variant => "variant",
            Self::U32 => "uint32",
            Self::U64 => "uint64",
        }
    }

    /// The dtype with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|dtype| dtype.name() == name)
    }

    /// The bytes in one value, unless they vary.
    #[inline]
    pub const fn size(self) -> Option<usize> {
        match self {
            Self::Bool | Self::I8 | Self::U8 => Some(1),
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => Some(2),
            Self::I32 | Self::U32 | Self::F32 => Some(4),
            Self::I64 | Self::U64 | Self::F64 => Some(8),
            Self::String | Self::Variant => None,
        }
    }

    #[inline]
    pub(crate) fn require(self, expected: Self) -> Result<(), super::TensorError> {
        if self == expected {
            Ok(())
        } else {
            Err(super::TensorError::DType { expected, found: self })
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
