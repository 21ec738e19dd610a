//! Plain Rust types as elements.

use core::{array, iter};

use super::build::Draft;
use super::{Element, Kind, Spec, StructureError, TensorSpec};
use crate::tensor::{
    AnyTensor, AnyValues, Bf16, Dense, F16, PartialShape, Scalar, Shape, TensorError, Values,
};

/// A Rust type whose spec is known at compile time, and whose components are dense.
///
/// Scalars, nested arrays of them, and tuples of up to twelve plain types are plain.
/// [`plain!`](super::plain!) makes a struct so. Nothing is looked up at run time, so a loop
/// over the parts compiles to copies of known size.
///
/// ```
/// use feedline_core::structure::Plain;
///
/// type Sample = ([[i16; 6]; 100], u8);
/// assert_eq!(Sample::SPEC.to_string(), "(int16 [100,6], uint8 [])");
/// ```
pub trait Plain: Sized {
    /// The spec of every value of this type.
    const SPEC: Spec<'static>;

    /// The flat components, without copying.
    fn parts(&self) -> impl Iterator<Item = Dense<AnyValues<'_>>>;

    /// The value made of the next runs in `parts`, one for each component.
    fn from_parts<'a>(parts: &mut impl Iterator<Item = AnyValues<'a>>)
    -> Result<Self, TensorError>;

    /// The value that `element` holds, if it fits [`SPEC`](Self::SPEC).
    fn from_element(element: &impl Element) -> Result<Self, StructureError> {
        Self::SPEC.check(element)?;
        Ok(Self::from_parts(&mut element.components().map(|component| component.values()))?)
    }
}

impl<P: Plain> Element for P {
    #[inline]
    fn spec(&self) -> Spec<'_> {
        P::SPEC
    }

    #[inline]
    fn components(&self) -> impl Iterator<Item = AnyTensor<'_>> {
        self.parts().map(AnyTensor::Dense)
    }
}

/// A scalar, or arrays nested around one: a single dense tensor.
pub trait Block: Sized {
    type Scalar: Scalar;

    const SHAPE: Shape;

    /// How many scalars it holds.
    const LEN: usize;

    fn flatten(blocks: &[Self]) -> &[Self::Scalar];

    /// From exactly `LEN` scalars.
    fn from_flat(scalars: &[Self::Scalar]) -> Self;
}

impl<T: Block, const N: usize> Block for [T; N] {
    type Scalar = T::Scalar;

    const SHAPE: Shape = match T::SHAPE.batch(N) {
        Ok(shape) => shape,
        Err(_) => panic!("too many dimensions"),
    };
    const LEN: usize = N * T::LEN;

    #[inline]
    fn flatten(blocks: &[Self]) -> &[T::Scalar] {
        T::flatten(blocks.as_flattened())
    }

    #[inline]
    fn from_flat(scalars: &[T::Scalar]) -> Self {
        array::from_fn(|index| T::from_flat(&scalars[index * T::LEN..][..T::LEN]))
    }
}

/// The `const` spec of a draft that depends on type parameters.
///
/// No array length may depend on those, so it takes the first of a few sizes that is
/// enough. Only that one reaches the binary.
macro_rules! generic_spec {
    ($draft:expr) => {
        match $draft.storage_len() {
            ..=32 => const { &$draft.pack::<32>() }.spec(),
            ..=128 => const { &$draft.pack::<128>() }.spec(),
            ..=512 => const { &$draft.pack::<512>() }.spec(),
            _ => const { &$draft.pack::<8192>() }.spec(),
        }
    };
}

const fn block_draft<B: Block>() -> Draft<'static> {
    let spec = TensorSpec::dense(B::Scalar::DTYPE, PartialShape::known(B::SHAPE));
    Draft { kind: Kind::Tensor(spec), name: "", children: &[] }
}

/// The items of `Plain` for a [`Block`]. A blanket impl would shut out users' generic types.
macro_rules! plain_block {
    () => {
        const SPEC: Spec<'static> = generic_spec!(block_draft::<Self>());

        #[inline]
        fn parts(&self) -> impl Iterator<Item = Dense<AnyValues<'_>>> {
            let values = Self::flatten(array::from_ref(self));
            iter::once_with(move || Dense::trusted(values.erase(), Self::SHAPE))
        }

        #[inline]
        fn from_parts<'a>(
            parts: &mut impl Iterator<Item = AnyValues<'a>>,
        ) -> Result<Self, TensorError> {
            let scalars = parts.next().ok_or(TensorError::NoInputs)?.as_slice()?;
            TensorError::check_count(Self::LEN, scalars.len())?;
            Ok(Self::from_flat(scalars))
        }
    };
}

impl<T: Block, const N: usize> Plain for [T; N] {
    plain_block!();
}

macro_rules! scalars {
    ($($scalar:ty),*) => {$(
        impl Block for $scalar {
            type Scalar = Self;

            const SHAPE: Shape = Shape::SCALAR;
            const LEN: usize = 1;

            #[inline]
            fn flatten(blocks: &[Self]) -> &[Self] {
                blocks
            }

            #[inline]
            fn from_flat(scalars: &[Self]) -> Self {
                scalars[0]
            }
        }

        impl Plain for $scalar {
            plain_block!();
        }
    )*};
}

scalars!(bool, i8, i16, i32, i64, u8, u16, u32, u64, F16, Bf16, f32, f64);

/// Implements `Plain` for the tuple of these types, and for each shorter one.
macro_rules! tuples {
    () => {};
    ($($T:ident $value:ident),+) => {
        impl<$($T: Plain),+> Plain for ($($T,)+) {
            const SPEC: Spec<'static> =
                generic_spec!(Draft { kind: Kind::Tuple, name: "", children: &[$(("", $T::SPEC)),+] });

            #[inline]
            fn parts(&self) -> impl Iterator<Item = Dense<AnyValues<'_>>> {
                let ($($value,)+) = self;
                iter::empty()$(.chain($value.parts()))+
            }

            #[inline]
            fn from_parts<'a>(
                parts: &mut impl Iterator<Item = AnyValues<'a>>,
            ) -> Result<Self, TensorError> {
                Ok(($($T::from_parts(parts)?,)+))
            }
        }

        tuples!(@shorter $($T $value),+);
    };
    (@shorter $First:ident $first:ident $(, $T:ident $value:ident)*) => { tuples!($($T $value),*); };
}

tuples!(A a, B b, C c, D d, E e, F f, G g, H h, I i, J j, K k, L l);

/// Defines a struct of [`Plain`](crate::structure::Plain) fields, and makes it plain too.
/// Its spec is a named tuple.
///
/// ```
/// use feedline_core::structure::{Plain, plain};
///
/// plain! {
///     #[derive(Clone, Copy)]
///     pub struct Reading {
///         pub accel: [i16; 3],
///         pub time: u32,
///     }
/// }
/// assert_eq!(Reading::SPEC.to_string(), "Reading(accel: int16 [3], time: uint32 [])");
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __plain {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),+ $(,)?
    }) => {
        $(#[$meta])*
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $type),+
        }

        impl $crate::structure::Plain for $name {
            const SPEC: $crate::structure::Spec<'static> = $crate::__spec!(named_tuple(
                $name, $($field: of(<$type as $crate::structure::Plain>::SPEC)),+
            ));

            #[inline]
            fn parts(
                &self,
            ) -> impl Iterator<Item = $crate::tensor::Dense<$crate::tensor::AnyValues<'_>>> {
                ::core::iter::empty()$(.chain($crate::structure::Plain::parts(&self.$field)))+
            }

            #[inline]
            fn from_parts<'a>(
                parts: &mut impl Iterator<Item = $crate::tensor::AnyValues<'a>>,
            ) -> ::core::result::Result<Self, $crate::tensor::TensorError> {
                Ok(Self { $($field: $crate::structure::Plain::from_parts(parts)?),+ })
            }
        }
    };
}
